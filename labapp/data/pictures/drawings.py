"""Gives every drawing the same size, place and pen, so that ten of a class are enough to learn it."""

import numpy as np

from labapp.data.pictures.digits import redrawn
from labapp.data.pictures.ink import ink_of, without_specks
from labapp.data.pictures.pictures import resized
from labapp.engine.arrays import Array

DRAWING_SIDE, DRAWING_BOX, DRAWING_PEN = 160, 128, 10
MOST_INK, MOST_SMUDGE = 0.25, 0.08  # shares of a sheet: strokes, and neither stroke nor paper
MOST_COLOUR = 50  # between the strongest and the weakest channel of paper


def centred_drawing(strokes: Array) -> Array:
    """uint8 (160, 160, 1), light on black. `strokes` is true where there is ink."""
    drawing = redrawn(strokes, DRAWING_BOX, DRAWING_PEN)
    spare = [DRAWING_SIDE - length for length in drawing.shape]
    return np.pad(drawing, [(each // 2, each - each // 2) for each in spare])[..., None]


def as_drawing(picture: Array) -> Array | None:
    """Lines on plain paper are redrawn, and a photograph is left as it is. None for a blank."""
    if np.median(np.ptp(picture, axis=2)) > MOST_COLOUR:
        return picture
    grey = resized(picture[None], picture.shape[0], picture.shape[1], 1)[0, :, :, 0]
    if (ink := ink_of(grey)) is None:
        return None if np.ptp(grey) < 64 else picture
    strokes = ink > 100
    if strokes.mean() > MOST_INK or ((ink > 30) & ~strokes).mean() > MOST_SMUDGE:
        return picture
    is_from_screen = np.median(grey) in (0, 255)  # then even a dot was meant
    return centred_drawing(strokes if is_from_screen else without_specks(strokes))
