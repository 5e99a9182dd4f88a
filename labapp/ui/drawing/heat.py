"""Strength from 0 to 1 as colour, alone or laid over a picture. It is the same in both themes."""

from functools import cache

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.engine.arrays import Array
from labapp.ui.drawing.maps import draw_picture
from labapp.ui.drawing.painting import as_image, packed, rgb

HEAT_COLOURS = ("#0b0830", "#5c1a78", "#c23c50", "#f78e1e", "#fdf3a0")  # each is lighter
COVER = 0.62  # how much of the picture the colours hide


@cache
def _ramp() -> Array:
    stops, places = np.array([*map(rgb, HEAT_COLOURS)]), np.linspace(0, 1, len(HEAT_COLOURS))
    return packed(np.stack([np.interp(np.linspace(0, 1, 256), places, c) for c in stops.T], -1))


def strength_pixels(strength: Array) -> Array:
    return _ramp().take((strength * 255 + 0.5).astype(np.intp), mode="clip")


def draw_over(painter: QPainter, rect: QRectF, picture: Array, strength: Array) -> QRectF:
    """The picture is made grey, so that its colours are not read as heat. Returns where it is."""
    place = draw_picture(painter, rect, picture.mean(axis=-1, keepdims=True).astype(picture.dtype))
    painter.save()
    painter.setOpacity(COVER)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(place, as_image(strength_pixels(strength)))
    painter.restore()
    return place
