"""What a network that predicts several numbers says about the chosen row."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.data.tables.names import with_unit
from labapp.tasks.several_numbers import SeveralNumbers
from labapp.ui.drawing.painting import (
    LEFT,
    RIGHT,
    draw_caption,
    draw_name,
    draw_note,
    draw_text,
    widest,
)
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import View
from labapp.words import brief

LINE, TALLEST_LINE, BETWEEN = 16, 44, 12
HEADINGS = ("predicted", "true")


class TargetOutputsView(View):
    title = "This example"
    needs = (SeveralNumbers,)

    def refresh(self, moment: Moment) -> None:
        example = self.document.example
        values = moment.answer_to(example)
        self.note = "typed" if example.row is None else f"row {example.row + 1:,}"
        names = map(with_unit, self.task.output_names(len(values)))
        truths = [brief(each, 4) for each in example.answer or ()] or ["–"] * len(values)
        self.lines = [*zip(names, (brief(each, 4) for each in values), truths, strict=True)]

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        rect = rect.adjusted(4, 0, -4, 0)
        room = int(rect.height() // LINE) - 1
        lines = self.lines if len(self.lines) <= room else self.lines[: max(1, room - 1)]
        _, *columns = zip(*lines, strict=True)
        predicted_width, true_width = (
            widest([heading, *cells], 12) + BETWEEN
            for heading, cells in zip(HEADINGS, columns, strict=True)
        )
        is_cut = len(lines) < len(self.lines)
        height = min(TALLEST_LINE, (rect.height() - LINE * (1 + is_cut)) / len(lines))
        top = QRectF(rect.left(), 0, rect.width(), LINE)
        draw_note(painter, top.adjusted(0, 0, -true_width, 0), HEADINGS[0], RIGHT)
        draw_note(painter, top, HEADINGS[1], RIGHT)
        for index, (name, predicted, true) in enumerate(lines):
            line = QRectF(rect.left(), LINE + index * height, rect.width(), height)
            draw_note(painter, line, true, RIGHT, 12)
            line.adjust(0, 0, -true_width, 0)
            draw_text(painter, line, predicted, None, 12, True, RIGHT)
            draw_name(painter, line.adjusted(0, 0, -predicted_width, 0), name, LEFT, 12)
        if is_cut:
            draw_caption(painter, rect, f"and {len(self.lines) - len(lines):,} more")
