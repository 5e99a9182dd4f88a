"""Gives drawings the form of MNIST's digits, for layers that were trained on those."""

import numpy as np

from labapp.background import pause_point
from labapp.data.meaning import mark_of
from labapp.data.pictures.digits import SIDE, as_digit
from labapp.engine.arrays import Array

MOST_KEPT = 20_000
_KEPT: dict[tuple[int, ...], Array | None] = {}  # adding one drawing should not redraw them all


def as_digits(pixels: Array) -> Array:
    """uint8 (pictures, 28, 28, 1). A blank sheet becomes black."""
    digits = np.zeros((len(pixels), SIDE, SIDE, 1), np.uint8)
    if len(_KEPT) > MOST_KEPT:
        _KEPT.clear()
    for place, picture in enumerate(pixels):
        pause_point()
        key = (mark_of(picture.tobytes()), *picture.shape)
        digit = _KEPT[key] = _KEPT[key] if key in _KEPT else as_digit(picture, centred=True)
        if digit is not None:
            digits[place] = digit
    return digits
