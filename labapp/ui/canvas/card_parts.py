"""What the pictures on all kinds of card share."""

from collections.abc import Callable

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.data.dataset import Dataset
from labapp.project.naming import caption, class_names
from labapp.tasks import ClassTask
from labapp.ui.drawing.class_bars import draw_class_bars, draw_class_columns
from labapp.ui.drawing.painting import (
    CENTRE,
    LEFT,
    SMALL,
    draw_box,
    draw_note,
    draw_text,
    fitting_size,
)
from labapp.ui.drawing.theme import look
from labapp.ui.state.document import Document

# Draws a layer of the document, and returns the text for the line below the picture.
Picture = Callable[[QPainter, QRectF, Document, str], str]


def note(painter: QPainter, line: QRectF, text: str) -> None:
    draw_note(painter, line, text, LEFT, SMALL if line.height() > 16 else 10)


def waiting(painter: QPainter, rect: QRectF) -> None:
    draw_box(painter, rect, look.colours.well, 6)
    draw_text(painter, rect, "not running yet", look.colours.faint, SMALL, align=CENTRE)


def split_sizes(dataset: Dataset) -> str:
    train, held_out = (
        f"{len(part) / 1000:.0f}k" if len(part) >= 10_000 else f"{len(part):,}"
        for part in (dataset.split.train, dataset.split.held_out)
    )
    return f"{train} train · {held_out} held out" if dataset.split.rows else "no data: typed in"


def answer(painter: QPainter, rect: QRectF, document: Document, id: str) -> str:
    dataset, example, moment = document.work.dataset, document.example, document.moment
    if moment is None:
        waiting(painter, rect)
    elif isinstance(moment.task, ClassTask):
        names = class_names(dataset)
        is_upright = rect.height() / 15 < len(names) <= rect.width() / (8 * max(map(len, names)))
        bars = draw_class_columns if is_upright else draw_class_bars
        bars(painter, rect, names, moment.answer_to(example), example.answer)
    else:
        predicted = moment.task.value_text(moment.answer_to(example))
        size = fitting_size(predicted, rect.width(), (22, 16, 12), bold=True)
        above = rect.adjusted(0, 0, 0, -16)
        draw_text(painter, above, predicted, size=size, bold=True, align=CENTRE)
        draw_note(painter, rect.adjusted(0, 30, 0, 0), dataset.target.name, size=12)
    return caption(dataset, example)
