"""What the pictures of the pass share: their widget, their marks, and what a click chooses."""

import re
from collections.abc import Callable, Iterable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from labapp.teaching.explainers.explanation import number
from labapp.ui.drawing.painting import (
    SMALL,
    cell_at,
    cut_short,
    draw_box,
    draw_note,
    pen,
    smooth_painter,
    text_width,
)
from labapp.ui.drawing.theme import look
from labapp.ui.pages.inside.stepper import Stepper
from labapp.ui.widgets.formula import zoom_for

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


def fitted(value: float, width: float, bold: bool = False) -> str:
    """Rounded until it fits, since a number that is cut reads as another one."""
    ways = [short(value), *(number(round(value, places)) for places in (3, 2, 1, 0))]
    ways = [way for each in ways for way in (each, re.sub(r"^(−?)0\.", r"\1.", each))]
    return next((way for way in ways if text_width(way, SMALL, bold) < width), "")


def tone_of(is_gradient: bool) -> str:
    return look.colours.held_out if is_gradient else look.colours.accent


def draw_cell(painter: QPainter, box: QRectF, is_lit: bool, is_gradient: bool = False) -> None:
    colours = look.colours
    outline = pen(tone_of(is_gradient), 2) if is_lit else pen(colours.edge)
    draw_box(painter, box, colours.tint if is_lit else colours.panel, 5, outline)


def draw_layer_name(painter: QPainter, box: QRectF, name: str) -> None:
    """If it must be cut, it keeps the number that tells it from other layers of its kind."""
    kind = name.rstrip("0123456789").rstrip()
    count = name.removeprefix(kind)
    width = int(box.width()) - text_width(count, SMALL) - 1
    draw_note(painter, box, cut_short(kind, width, SMALL) + count)


class PassPicture(QWidget):
    """With room to spare, all of it is drawn larger. Subclasses work in the units of `room`."""

    def __init__(self, stepper: Stepper, name: str) -> None:
        super().__init__()
        self.stepper = stepper
        self.setAccessibleName(name)
        self.setMinimumSize(280, 110)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        stepper.changed.connect(self.update)

    def needs(self) -> QSize:
        """The size that other parts of the page should fold to give it."""
        raise NotImplementedError

    @property
    def zoom(self) -> float:
        return zoom_for(self.size(), self.needs().expandedTo(QSize(560, 460)))

    @property
    def room(self) -> QRectF:
        return QRectF(QPointF(), self.size().toSizeF() / self.zoom)

    def point_of(self, event: QMouseEvent) -> QPointF:
        return event.position() / self.zoom

    def paintEvent(self, event: QPaintEvent) -> None:
        with smooth_painter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
            painter.scale(self.zoom, self.zoom)
            self.draw(painter)

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError
