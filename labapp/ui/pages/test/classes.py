"""For classification: the confusion matrix, and precision and recall."""

import math
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from labapp.data.dataset import Dataset
from labapp.engine.arrays import Array
from labapp.project.naming import spelled_out
from labapp.project.work import Work
from labapp.tasks import ClassTask, Task
from labapp.tasks.metrics import ACCURACY
from labapp.tasks.mistakes import Confusion
from labapp.ui.drawing.painting import (
    CENTRE,
    LEFT,
    RIGHT,
    SMALL,
    cell_at,
    draw_bar,
    draw_box,
    draw_caption,
    draw_name,
    draw_note,
    draw_text,
    pen,
    text_width,
    widest,
)
from labapp.ui.drawing.theme import look
from labapp.ui.pages.test.examiner import ReportView
from labapp.ui.state.moment import Moment
from labapp.words import counted

LINE = 15  # pixels: the least that a line of text, or a cell, needs


def _draw_upward(
    painter: QPainter, rect: QRectF, text: str, draw: Callable[[QPainter, QRectF, str], None]
) -> None:
    painter.save()
    painter.translate(rect.bottomLeft())
    painter.rotate(-90)
    draw(painter, QRectF(0, 0, rect.height(), rect.width()), text)
    painter.restore()


class ClassView(ReportView):
    needs = (ClassTask,)
    task: ClassTask

    def refresh(self, moment: Moment) -> None:
        self.known = len(self.task.classes)  # training never met the classes after these
        self.confusion = Confusion(self.report.network, len(self.dataset.classes))

    def class_name(self, index: int) -> str:
        name = spelled_out(self.dataset, self.dataset.classes[index])
        return f"(new) {name}" if index >= self.known else name

    def classes_that_fit(self, dataset: Dataset, room: float) -> tuple[Array, str]:
        """As many as stay legible, and what to say if that is not all."""
        is_known = np.arange(len(dataset.classes)) < self.known
        every = np.flatnonzero(is_known | (self.confusion.truly > 0))
        shown = self.confusion.most_confused(every, max(2, int(room // LINE)))
        cut = f"the {len(shown)} most confused of {len(every):,}; enlarge for more"
        return shown, cut if len(shown) < len(every) else ""


class Grid(NamedTuple):
    area: QRectF
    down: Array  # the true class of each row
    across: Array  # the predicted class of each column
    are_names_turned: bool
    remark: str

    def cell(self, row: int, column: int) -> QRectF:
        width, height = self.area.width() / len(self.across), self.area.height() / len(self.down)
        return QRectF(self.area.x() + column * width, self.area.y() + row * height, width, height)


class ConfusionView(ClassView):
    title = "Confusion matrix"

    @classmethod
    def heading(cls, work: Work) -> str:
        answered = work.task.answered
        return cls.title if answered == Task.answered else f"Confusion by {answered}"

    def grid(self, dataset: Dataset) -> Grid:
        width, height = self.width(), self.height()
        longest = widest(map(self.class_name, range(len(dataset.classes))), SMALL) + 8
        left = LINE + min(longest, width * 0.3)
        flat_room = (width - left) / self.known
        turned = flat_room < min(longest - 6, 56)
        top = LINE + (min(longest, height * 0.24, 84) if turned else LINE + 2)
        area = QRectF(left, top, width - left - 2, height - top - LINE - 2)
        down, remark = self.classes_that_fit(dataset, min(area.width(), area.height()))
        # A class that training never met is never predicted, so it has no column.
        across = down[down < self.known] if down[0] < self.known else np.arange(1)
        return Grid(area, down, across, turned, remark)

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        colours, dataset, counts = look.colours, moment.dataset, self.confusion.counts
        grid, truly = self.grid(dataset), self.confusion.truly
        area = grid.area
        draw_note(painter, QRectF(area.left(), 0, area.width(), LINE), "the network says")
        _draw_upward(painter, QRectF(0, area.top(), LINE, area.height()), "truly", draw_note)
        for column, predicted in enumerate(grid.across):
            cell, name = grid.cell(0, column), self.class_name(predicted)
            room = QRectF(cell.left(), LINE, cell.width(), area.top() - LINE - 3)
            if grid.are_names_turned:
                _draw_upward(painter, room, name, draw_name)
            else:
                draw_name(painter, room, name, CENTRE)
        painter.fillRect(area, colours.well)
        for row, true in enumerate(grid.down):
            cell = grid.cell(row, 0)
            room = QRectF(LINE, cell.top(), area.left() - LINE - 5, cell.height())
            draw_name(painter, room, self.class_name(true), RIGHT)
            for column in np.flatnonzero(counts[true, grid.across]).tolist():
                count, is_right = counts[true, grid.across[column]], true == grid.across[column]
                self._draw_cell(painter, grid.cell(row, column), count, truly[true], is_right)
            painter.fillRect(QRectF(area.x(), round(cell.y()), area.width(), 1), colours.panel)
        for column in range(len(grid.across)):
            x = round(grid.cell(0, column).x())
            painter.fillRect(QRectF(x, area.y(), 1, area.height()), colours.panel)
        if (opened := self.examiner.cell) and opened[0] in grid.down and opened[1] in grid.across:
            place = grid.down.tolist().index(opened[0]), grid.across.tolist().index(opened[1])
            draw_box(painter, grid.cell(*place), QColor(0, 0, 0, 0), 2, pen(colours.ink, 2))
        draw_caption(painter, rect, grid.remark or "click a cell to list its examples")

    def _draw_cell(
        self, painter: QPainter, cell: QRectF, count: int, of: int, is_right: bool
    ) -> None:
        shade = QColor(look.colours.accent if is_right else look.colours.bad)
        shade.setAlphaF(0.14 + 0.42 * math.sqrt(count / of))
        painter.fillRect(cell, shade)
        thousands = [f"{count / 1000:.1f}k"] if count >= 1000 else []
        for text, size in product([f"{count:,}", *thousands], (15, 12, 10, 9)):
            if text_width(text, size, bold=True) < cell.width() - 1 and size + 4 <= cell.height():
                draw_text(painter, cell, text, size=size, bold=True, align=CENTRE)
                break

    def _cell_at(self, point: QPointF, dataset: Dataset) -> tuple[int, int] | None:
        grid = self.grid(dataset)
        if not grid.area.contains(point):
            return None
        row, column = cell_at(grid.area, (len(grid.down), len(grid.across)), point)
        return int(grid.down[row]), int(grid.across[column])

    def describe(self, point: QPointF, moment: Moment) -> str | None:
        dataset = moment.dataset
        if (cell := self._cell_at(point, dataset)) is None:
            return None
        true, predicted = (dataset.classes[index] for index in cell)
        text = f"{counted(self.confusion.counts[cell], self.task.answered)} of {true} called {predicted}"
        is_new = cell[0] >= self.known
        return f"{text}\nTraining never met {true}." if is_new else text

    def click(self, point: QPointF, moment: Moment) -> None:
        if cell := self._cell_at(point, moment.dataset):
            self.examiner.open_cell(None if cell == self.examiner.cell else cell)


class PerClassView(ClassView):
    title = "Precision and recall"

    def _lines(self, dataset: Dataset) -> tuple[list[tuple[int, QRectF]], str]:
        top, room = 2 * LINE + 4, self.height() - 3 * LINE - 6
        shown, remark = self.classes_that_fit(dataset, room)
        height = min(room / len(shown), 72)
        first = QRectF(4, top, self.width() - 8, height)
        return [(k, first.translated(0, i * height)) for i, k in enumerate(shown.tolist())], remark

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        lines, remark = self._lines(moment.dataset)
        names = [self.class_name(index) for index, _ in lines]
        left = 4 + min(widest(names, SMALL) + 8, rect.width() * 0.34)
        width = (rect.width() - left) / 2
        for (_, line), name in zip(lines, names, strict=True):
            draw_name(painter, QRectF(4, line.top(), left - 8, line.height()), name)
        for x, title, meaning, shares in (
            (left, "Precision", "right when said", self.confusion.precision),
            (left + width, "Recall", "found when true", self.confusion.recall),
        ):
            draw_text(painter, QRectF(x, 2, width, LINE), title, bold=True)
            draw_note(painter, QRectF(x, 2 + LINE, width, LINE), meaning, LEFT)
            for index, line in lines:
                room, share = QRectF(x, line.top(), width - 8, line.height()), shares[index]
                draw_text(painter, room, ACCURACY.text(share, 0), size=SMALL, align=RIGHT)
                thickness = min(line.height() - 6, 14)
                bar = QRectF(x, line.center().y() - thickness / 2, width - 42, thickness)
                draw_bar(painter, bar, bar.width() * share, look.class_colour(index))
        draw_caption(painter, rect, remark)

    def describe(self, point: QPointF, moment: Moment) -> str | None:
        confusion = self.confusion
        for index, line in self._lines(moment.dataset)[0]:
            if line.contains(point):
                right = confusion.right[index]
                return (
                    f"{moment.dataset.classes[index]}\n"
                    f"Precision: said {counted(confusion.called[index], 'time')}, {right:,} right\n"
                    f"Recall: true of {counted(confusion.truly[index], self.task.answered)}, "
                    f"{right:,} found"
                )
        return None
