"""What the pictures of the pass share: their widget, their marks, and what a click chooses."""

from collections.abc import Callable, Iterable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from labapp.teaching.explainers.explanation import number
from labapp.ui.drawing.painting import CENTRE, cell_at, draw_box, draw_text, pen
from labapp.ui.drawing.theme import look
from labapp.ui.pages.inside.stepper import Stepper

# Where a click counts, the rows and columns that lie there, and what takes the row and column.
Target = tuple[QRectF, tuple[int, ...], Callable[[int, int], object]]


def pick_at(targets: Iterable[Target], point: QPointF) -> bool:
    """Whether there was anything to choose there."""
    for place, shape, pick in targets:
        if place.contains(point):
            pick(*cell_at(place, shape, point))
            return True
    return False


def whole(box: QRectF, action: Callable[..., object], *arguments: object) -> Target:
    """A target that does the same wherever it is clicked."""
    return box, (1, 1), lambda *_: action(*arguments)


def short(value: float) -> str:
    """To fit in a circle."""
    if np.isnan(value):
        return "–"
    if abs(value) < 0.1:
        return number(value, 1 if abs(value) < 0.001 else 2)
    return number(round(value, 2) if abs(value) < 10 else value, 3)


def tone_of(is_gradient: bool) -> str:
    return look.colours.held_out if is_gradient else look.colours.accent


def draw_cell(painter: QPainter, box: QRectF, is_lit: bool, is_gradient: bool = False) -> None:
    colours = look.colours
    outline = pen(tone_of(is_gradient), 2) if is_lit else pen(colours.edge)
    draw_box(painter, box, colours.tint if is_lit else colours.panel, 5, outline)


def draw_caption(painter: QPainter, box: QRectF, text: str) -> None:
    draw_text(painter, box, text, look.colours.muted, 11, align=CENTRE)


class PassPicture(QWidget):
    def __init__(self, stepper: Stepper, name: str, least_height: int) -> None:
        super().__init__()
        self.stepper = stepper
        self.setAccessibleName(name)
        self.setMinimumSize(300, least_height)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        stepper.changed.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw(painter)

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError
