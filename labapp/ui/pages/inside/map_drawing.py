"""Maps as pictures, or as grids of numbers where there is room."""

import math

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from labapp.engine.arrays import Array
from labapp.engine.graph import INPUT
from labapp.teaching.explainers.maps import Window
from labapp.ui.drawing.maps import picture_image
from labapp.ui.drawing.painting import (
    CENTRE,
    SMALL,
    as_image,
    draw_text,
    heat_pixels,
    limit_of,
    pen,
)
from labapp.ui.drawing.theme import look
from labapp.ui.pages.inside.picture import Target, draw_cell, draw_layer_name, fitted, whole
from labapp.ui.pages.inside.stepper import Stepper

LARGEST_CELL, LEAST_FOR_NUMBERS = 52, 26  # pixels
PALER = 2.2  # behind numbers, so that they can be read
TITLE = 17
STRIP, LOW_STRIP = 58, 21  # the height of the row of layers, with and without their pictures


def as_maps(values: Array) -> Array:
    """A flat list is folded into a near-square, filled out with NaN."""
    if values.ndim == 3:
        return values
    width = values.size if values.size <= 5 else math.ceil(math.sqrt(values.size))
    return np.append(values, [np.nan] * (-values.size % width)).reshape(-1, width, 1)


def draw_numbers(
    painter: QPainter, room: QRectF, values: Array, is_picture: bool = False, is_table: bool = False
) -> QRectF:
    """The first map of (height, width, channels), as large as fits. Returns where it lies.

    The cells of a table need not be square, which leaves room for its numbers.
    """
    height, width = values.shape[:2]
    cell = min(room.width() / width, room.height() / height, LARGEST_CELL)
    across = min(room.width() / width, LARGEST_CELL) if is_table else cell
    place = QRectF(0, 0, across * width, cell * height)
    place.moveCenter(room.center())
    if is_picture:
        painter.drawImage(place, picture_image(values))
        return place
    plane = np.nan_to_num(values[..., 0])
    has_numbers = cell >= 12 and across >= 20 if is_table else cell >= LEAST_FOR_NUMBERS
    limit = limit_of(plane) * (PALER if has_numbers else 1)
    painter.drawImage(place, as_image(heat_pixels(plane, limit)))
    for (row, column), value in np.ndenumerate(values[..., 0]) if has_numbers else ():
        if not np.isnan(value):
            box = QRectF(place.left() + column * across, place.top() + row * cell, across, cell)
            text = fitted(value if across > 44 else round(value, 2), across - 1)
            colour = look.colours.muted if text == "0" else look.colours.ink
            draw_text(painter, box.adjusted(0, -2, 0, 2), text, colour, SMALL, align=CENTRE)
    return place


def outline(painter: QPainter, place: QRectF, shape: tuple[int, ...], window: Window) -> QRectF:
    across, down = place.width() / shape[1], place.height() / shape[0]
    box = QRectF(
        window.left * across, window.top * down, window.width * across, window.height * down
    )
    box.translate(place.topLeft())
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for colour, width in ((look.colours.panel, 4), (look.colours.accent, 2)):
        painter.setPen(pen(colour, width))
        painter.drawRect(box)
    return box


def draw_strip(painter: QPainter, room: QRectF, stepper: Stepper) -> list[Target]:
    """Every layer in small, in a row, to show where the pass has come to."""
    trace, targets, with_steps = stepper.trace, [], {step.layer_id for step in stepper.steps}
    stages = [stage for stage in trace.plan[:-1] if stage.id in with_steps]
    width = min(room.width() / len(stages), 88)
    for place, stage in enumerate(stages):
        left = room.center().x() + (place - len(stages) / 2) * width
        box = QRectF(left + 1, 1, width - 2, room.height() - 2)
        held, name = stepper.held(stage.id), trace.work.analysis.names[stage.id]
        draw_cell(painter, box, held.is_in_play, held.is_gradient)
        draw_layer_name(painter, QRectF(left, box.bottom() - 17, width, 15), name)
        if held.reached.any() and room.height() > LOW_STRIP:
            is_picture = stage.id == INPUT and stage.shape.is_maps
            maps = as_maps(trace.at_word(held.values))
            first = 0 if is_picture else stepper.focus_in(stage.id).unit % maps.shape[-1]
            draw_numbers(painter, box.adjusted(4, 4, -4, -17), maps[..., first:], is_picture)
        targets.append(whole(box, stepper.go_to_nearest, held.holds))
    return targets
