"""One map as a picture, or as a grid of numbers where there is room."""

import math
from collections.abc import Callable, Iterable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from labapp.engine.arrays import Array
from labapp.teaching.explainers.maps import Window
from labapp.ui.drawing.maps import picture_image
from labapp.ui.drawing.painting import (
    CENTRE,
    as_image,
    cell_at,
    draw_text,
    heat_pixels,
    limit_of,
    pen,
)
from labapp.ui.drawing.theme import look
from labapp.ui.pages.inside.lit_diagram import short

LARGEST_CELL, ROOMY_CELL, LEAST_FOR_NUMBERS = 52, 40, 22  # pixels
PALER = 2.2  # behind numbers, so that they can be read
TITLE = 17
# Where a click counts, the rows and columns that lie there, and what takes the row and column.
Target = tuple[QRectF, tuple[int, ...], Callable[[int, int], None]]


def pick_at(targets: Iterable[Target], point: QPointF) -> bool:
    """Whether there was anything to choose there."""
    for place, shape, pick in targets:
        if place.contains(point):
            pick(*cell_at(place, shape, point))
            return True
    return False


def as_maps(values: Array) -> Array:
    """A flat list is folded into a near-square, filled out with NaN."""
    if values.ndim == 3:
        return values
    width = values.size if values.size <= 5 else math.ceil(math.sqrt(values.size))
    return np.append(values, [np.nan] * (-values.size % width)).reshape(-1, width, 1)


def draw_numbers(
    painter: QPainter,
    room: QRectF,
    values: Array,
    is_picture: bool = False,
    limit: float | None = None,
) -> QRectF:
    """The first map of (height, width, channels), as large as fits. Returns where it lies."""
    height, width = values.shape[:2]
    cell = min(room.width() / width, room.height() / height, LARGEST_CELL)
    place = QRectF(0, 0, cell * width, cell * height)
    place.moveCenter(room.center())
    if is_picture:
        painter.drawImage(place, picture_image(values))
        return place
    plane, has_numbers = np.nan_to_num(values[..., 0]), cell >= LEAST_FOR_NUMBERS
    limit = (limit or limit_of(plane)) * (PALER if has_numbers else 1)
    painter.drawImage(place, as_image(heat_pixels(plane, limit)))
    for (row, column), value in np.ndenumerate(values[..., 0]) if has_numbers else ():
        if not np.isnan(value):
            box = QRectF(place.left() + column * cell - 3, place.top() + row * cell, cell + 6, cell)
            text = short(value if cell > ROOMY_CELL else round(value, 2))
            colour = look.colours.faint if text == "0" else look.colours.ink
            draw_text(painter, box, text, colour, 11 if cell > ROOMY_CELL else 9, align=CENTRE)
    return place


def outline(painter: QPainter, place: QRectF, shape: tuple[int, ...], window: Window) -> QRectF:
    cell = place.width() / shape[1]
    box = QRectF(*(cell * each for each in (window.left, window.top, window.width, window.height)))
    box.translate(place.topLeft())
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for colour, width in ((look.colours.panel, 4), (look.colours.accent, 2)):
        painter.setPen(pen(colour, width))
        painter.drawRect(box)
    return box
