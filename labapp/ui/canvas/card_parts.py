"""What the pictures on all kinds of card share."""

from collections.abc import Callable

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.data.dataset import Dataset
from labapp.ui.drawing.painting import CENTRE, draw_box, draw_text
from labapp.ui.drawing.theme import look
from labapp.ui.state.document import Document

# Draws in the first rectangle, and may add a line in the second.
Picture = Callable[[QPainter, QRectF, QRectF, Document, str], None]


def note(painter: QPainter, footer: QRectF, text: str) -> None:
    draw_text(painter, footer, text, look.colours.muted, 11 if footer.height() > 16 else 10)


def waiting(painter: QPainter, rect: QRectF) -> None:
    draw_box(painter, rect, look.colours.well, 6)
    draw_text(painter, rect, "not running yet", look.colours.faint, 11, align=CENTRE)


def split_sizes(dataset: Dataset) -> str:
    train, held_out = (
        f"{len(part) / 1000:.0f}k" if len(part) >= 10_000 else f"{len(part):,}"
        for part in (dataset.split.train, dataset.split.held_out)
    )
    return f"{train} train · {held_out} held out" if dataset.split.rows else "no data: typed in"
