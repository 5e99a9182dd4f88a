"""For classification: the confusion matrix, and precision and recall."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize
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
    room_for_names,
    text_width,
)
from labapp.ui.drawing.theme import look
from labapp.ui.pages.test.examiner import GrowingView, ReportView
from labapp.ui.state.moment import Moment
from labapp.words import counted

LINE = 15  # pixels: the least that a line of text needs
CELL_WIDTH = 24  # the least that a count needs
FEW_CLASSES = 4  # with more, the zeros would hide the mistakes


class ClassView(ReportView):
    needs = (ClassTask,)
    task: ClassTask

    def refresh(self, moment: Moment) -> None:
        self.known = len(self.task.classes)  # training never met the classes after these
        self.confusion = Confusion(self.report.network, len(self.dataset.classes))

    def class_name(self, index: int) -> str:
        name = spelled_out(self.dataset, self.dataset.classes[index])
        return f"(new) {name}" if index >= self.known else name

    def class_names(self) -> tuple[str, ...]:
        return tuple(map(self.class_name, range(len(self.dataset.classes))))

    def classes_that_fit(self, dataset: Dataset, room: float) -> tuple[Array, str]:
        """As many as there is `room` for, and what to say if that is not all."""
        is_known = np.arange(len(dataset.classes)) < self.known
        every = np.flatnonzero(is_known | (self.confusion.truly > 0))
        shown = self.confusion.most_confused(every, max(2, int(room)))
        cut = f"the {len(shown)} most confused of {len(every):,}; enlarge for more"
        return shown, cut if len(shown) < len(every) else ""


class Grid(NamedTuple):
    area: QRectF
    down: Array  # the true class of each row
    across: Array  # the predicted class of each column
    names: tuple[str, ...]
    column_names: tuple[str, ...]  # numbers, if the names would not fit
    size: int  # of the names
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
        size = 15 if min(self.width() / 1.3, self.height()) > 360 else 12
        grid = self._grid(dataset, self.class_names(), self.class_names(), size)
        cell = grid.cell(0, 0)
        needed = room_for_names(grid.names, cell.width() - 6, size)
        if needed.width() <= cell.width() and needed.height() <= 4 * size:
            return grid
        numbers = tuple(str(index + 1) for index in range(len(grid.names)))
        keyed = tuple(f"{name} [{each}]" for name, each in zip(grid.names, numbers, strict=True))
        return self._grid(dataset, keyed, tuple(f"[{each}]" for each in numbers), SMALL)

    def _grid(
        self, dataset: Dataset, names: tuple[str, ...], column_names: tuple[str, ...], size: int
    ) -> Grid:
        beside = room_for_names(names, self.width() * (0.3 if len(names) < 7 else 0.5), size)
        left = LINE + beside.width() + 8
        width = self.width() - left - 2
        column_width = max(width / self.known, CELL_WIDTH)
        top = LINE + room_for_names(column_names, column_width - 6, size).height() + 4
        area = QRectF(left, top, width, self.height() - top - LINE - 2)
        room = min(width / CELL_WIDTH, area.height() / max(beside.height(), LINE))
        down, remark = self.classes_that_fit(dataset, room)
        # A class that training never met is never predicted, so it has no column.
        across = down[down < self.known] if down[0] < self.known else np.arange(1)
        return Grid(area, down, across, names, column_names, size, remark)

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        colours, dataset, counts = look.colours, moment.dataset, self.confusion.counts
        grid, truly = self.grid(dataset), self.confusion.truly
        area = grid.area
        draw_note(painter, QRectF(area.left(), 0, area.width(), LINE), "the network says")
        painter.rotate(-90)
        draw_note(painter, QRectF(-area.bottom(), 0, area.height(), LINE), "truly")
        painter.rotate(90)
        for column, predicted in enumerate(grid.across):
            cell = grid.cell(0, column)
            room = QRectF(int(cell.left()), LINE, int(cell.width()), area.top() - LINE - 3)
            draw_name(painter, room, grid.column_names[predicted], CENTRE, grid.size)
        painter.fillRect(area, colours.well)
        for row, true in enumerate(grid.down):
            cell = grid.cell(row, 0)
            room = QRectF(LINE, cell.top(), area.left() - LINE - 5, cell.height())
            draw_name(painter, room, grid.names[true], RIGHT, grid.size)
            is_written = (counts[true, grid.across] > 0) | (len(grid.down) <= FEW_CLASSES)
            for column in np.flatnonzero(is_written).tolist():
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
        shade.setAlphaF(0.14 + 0.42 * math.sqrt(count / of) if count else 0)
        painter.fillRect(cell, shade)
        thousands = [f"{count / 1000:.1f}k", f"{count / 1000:.0f}k"] if count >= 1000 else []
        # The size follows the cell, so that the counts are alike unless one is too long.
        largest = int(min(max(min(cell.width() / 3.4, cell.height() / 2.4), SMALL), 30))
        for text, size in product([f"{count:,}", *thousands], range(largest, SMALL - 1, -1)):
            if text_width(text, size, bold=True) < cell.width() - 1:
                ink = look.colours.ink if count else look.colours.muted
                draw_text(painter, cell, text, ink, size, bold=bool(count), align=CENTRE)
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


class PerClassView(ClassView, GrowingView):
    title = "Precision and recall"

    def _names(self) -> QSize:
        return room_for_names(self.class_names(), min(max(self.area.width() - 215, 60), 190), 12)

    def _lines(self, dataset: Dataset) -> tuple[list[tuple[int, QRectF]], str]:
        top, room = 2 * LINE + 4, self.area.height() - 3 * LINE - 6
        shown, remark = self.classes_that_fit(dataset, room / max(self._names().height(), LINE))
        height = min(room / len(shown), 72)
        first = QRectF(4, top, self.area.width() - 8, height)
        return [(k, first.translated(0, i * height)) for i, k in enumerate(shown.tolist())], remark

    def draw_zoomed(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        lines, remark = self._lines(moment.dataset)
        left = self._names().width() + 12
        width = (rect.width() - left) / 2
        for index, line in lines:
            beside = QRectF(4, line.top(), left - 8, line.height())
            draw_name(painter, beside, self.class_name(index), size=12)
        for x, title, meaning, shares in (
            (left, "Precision", "right when said", self.confusion.precision),
            (left + width, "Recall", "found when true", self.confusion.recall),
        ):
            draw_text(painter, QRectF(x, 2, width, LINE), title, bold=True)
            draw_note(painter, QRectF(x, 2 + LINE, width, LINE), meaning, LEFT)
            for index, line in lines:
                room, share = QRectF(x, line.top(), width - 8, line.height()), shares[index]
                draw_text(painter, room, ACCURACY.text(share, 0), align=RIGHT)
                thickness = min(line.height() - 6, 14)
                bar = QRectF(x, line.center().y() - thickness / 2, width - 46, thickness)
                draw_bar(painter, bar, bar.width() * share, look.class_colour(index))
        draw_caption(painter, rect, remark)

    def describe(self, point: QPointF, moment: Moment) -> str | None:
        confusion = self.confusion
        for index, line in self._lines(moment.dataset)[0]:
            if line.contains(point / self.zoom):
                right = confusion.right[index]
                return (
                    f"{moment.dataset.classes[index]}\n"
                    f"Precision: said {counted(confusion.called[index], 'time')}, {right:,} right\n"
                    f"Recall: true of {counted(confusion.truly[index], self.task.answered)}, "
                    f"{right:,} found"
                )
        return None
