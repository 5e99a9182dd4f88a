"""Drawing pictures, and stacks of feature maps."""

import math
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QImage, QPainter

from labapp.engine.arrays import Array
from labapp.ui.drawing.painting import (
    as_image,
    draw_heat_map,
    heat_pixels,
    limit_of,
    packed,
    round_up,
)
from labapp.ui.drawing.theme import look

GAPS = ((48, 4), (16, 2), (4, 1))  # between tiles: the least side of a tile, and the gap for it


def picture_pixels(pictures: Array) -> Array:
    """(..., 1 or 3), as bytes or from 0 to 1 -> the 32-bit pixels of a QImage"""
    if pictures.dtype != np.uint8:
        pictures = np.fmin(np.fmax(pictures, 0), 1) * 255 + 0.5  # these two drop NaN
    return packed(np.broadcast_to(pictures, (*pictures.shape[:-1], 3)))


def picture_image(picture: Array) -> QImage:
    """(height, width, 1 or 3), as bytes or from 0 to 1."""
    if picture.dtype != np.uint8:
        return as_image(picture_pixels(picture))
    height, width, channels = picture.shape  # Qt reads bytes as they are, which a full grid needs
    kind = QImage.Format.Format_Grayscale8 if channels == 1 else QImage.Format.Format_RGB888
    return QImage(picture.tobytes(), width, height, width * channels, kind).copy()


def filter_pixels(W: Array, in_colour: bool) -> tuple[Array, float]:
    """(filters, height, width, channels) -> tiles for each channel, or one set in colour.

    Also returns the weight at the scale's end, which a few large ones may not stretch.
    """
    sizes = np.abs(W)
    limit = round_up(float(min(sizes.max(), 4 * sizes.mean())))
    if in_colour:
        return picture_pixels(0.5 + W / (2 * limit))[None], limit
    return heat_pixels(W.transpose(3, 0, 1, 2), limit), limit


def room_for(rect: QRectF, side: float) -> int:
    """How many tiles fit, at this many pixels a side."""
    return max(1, int(rect.width() // side)) * max(1, int(rect.height() // side))


def list_shape(rect: QRectF, count: int) -> tuple[int, int]:
    """The rows and columns to fold a flat list into: nearly square cells, and if possible none spare."""
    ideal = min(count, math.sqrt(count * rect.height() / max(rect.width(), 1)))
    near = range(math.ceil(ideal / 1.5), math.floor(ideal * 1.5) + 1)
    exact = (rows for rows in near if rows and count % rows == 0)
    rows = min(exact, key=lambda rows: abs(rows - ideal), default=max(1, round(ideal)))
    columns = math.ceil(count / rows)
    return math.ceil(count / columns), columns


def draw_list(painter: QPainter, rect: QRectF, values: Array) -> None:
    """A flat list, folded into a grid that reads like text."""
    rows, columns = list_shape(rect, len(values))
    spare = rows * columns - len(values)
    draw_heat_map(
        painter, rect, (np.pad(values, (0, spare)) if spare else values).reshape(rows, -1)
    )
    if spare:
        across, down = rect.width() * (1 - spare / columns), rect.height() * (1 - 1 / rows)
        painter.fillRect(rect.adjusted(across, down, 0, 0), look.colours.panel)


def best_grid(room: QSizeF, count: int, shape: tuple[int, ...]) -> tuple[int, float]:
    """How many tiles in a row make each one largest, and the size of one pixel of a tile then."""
    return _best_grid(room.width(), room.height(), count, shape[0], shape[1])


@lru_cache(maxsize=256)
def _best_grid(
    width: float, height: float, count: int, down: int, across: int
) -> tuple[int, float]:
    columns = np.arange(1, count + 1)
    zooms = np.minimum(width / (columns * across), height / (np.ceil(count / columns) * down))
    rows = math.ceil(count / columns[zooms.argmax()])
    return math.ceil(count / rows), max(float(zooms.max()), 0)


def draw_maps(
    painter: QPainter, rect: QRectF, maps: Array, limit: float | None = None
) -> list[QRectF]:
    """(height, width, channels) on the diverging scale. Returns where each channel's tile is."""
    return draw_tiles(painter, rect, heat_pixels(maps.transpose(2, 0, 1), limit or limit_of(maps)))


def draw_picture(painter: QPainter, rect: QRectF, picture: Array) -> QRectF:
    """As large as fits, in the middle. Returns where it is."""
    return draw_tiles(painter, rect, picture_pixels(picture)[None])[0]


def draw_tiles(painter: QPainter, rect: QRectF, tiles: Array, columns: int = 0) -> list[QRectF]:
    """(count, height, width) 32-bit pixels, as one image: far quicker than a call per tile."""
    count, height, width = tiles.shape
    columns = columns or best_grid(rect.size(), count, (height, width))[0]
    rows = math.ceil(count / columns)
    zoom = min(rect.width() / (columns * width), rect.height() / (rows * height))
    side = min(height, width) * zoom
    gap = next((gap for least, gap in GAPS if side >= least and count > 1), 0)
    if gap:  # tiles of a few large pixels run together unless the gap is wide
        gap = max(gap, min(round(zoom / 1.6), 16))
    down = max(1, int(min(height * zoom + gap, (rect.height() + gap) / rows)) - gap)
    across = max(1, int(min(width * zoom + gap, (rect.width() + gap) / columns)) - gap)
    zoom = min(down / height, across / width)
    down, across = max(1, round(height * zoom)), max(1, round(width * zoom))

    # The image has the screen's own pixels, so that the gaps stay sharp and equal.
    detail = max(1, round(painter.deviceTransform().m11()))
    tall, wide = down * detail, across * detail
    cells = np.zeros((rows * columns, tall + gap * detail, wide + gap * detail), np.uint32)
    cells[:count, :tall, :wide] = tiles.take(_nearest(height, tall), 1).take(
        _nearest(width, wide), 2
    )
    sheet = np.ascontiguousarray(cells.reshape(rows, columns, *cells.shape[1:]).swapaxes(1, 2))
    image = QImage(
        sheet.data,
        columns * cells.shape[2],
        rows * cells.shape[1],
        QImage.Format.Format_ARGB32_Premultiplied,
    )
    right, below = across + gap, down + gap
    left = round(rect.center().x() - (columns * right - gap) / 2)
    top = round(rect.center().y() - (rows * below - gap) / 2)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
    painter.drawImage(QRectF(left, top, columns * right, rows * below), image)
    return [
        QRectF(left + index % columns * right, top + index // columns * below, across, down)
        for index in range(count)
    ]


@lru_cache(maxsize=256)
def _nearest(size: int, shown: int) -> Array:
    return (2 * np.arange(shown) + 1) * size // (2 * shown)
