"""Turns a drawn or photographed digit into the kind of picture that MNIST is made of.

There, light ink lies on black, the digit fits a box of 20×20, its strokes are two to three
pixels thick, and its centre of mass is the centre of a 28×28 square.
"""

import numpy as np

from labapp.data.pictures.ink import ink_of, without_specks
from labapp.data.pictures.pictures import resized
from labapp.engine.arrays import Array

SIDE, BOX = 28, 20
STROKE = 2.5
ZOOM = 4  # strokes are reshaped on a finer grid, whose shrinking gives them soft edges
DETAIL = 512  # pixels a side that are enough to see a pen's line on a whole page


def _are_on_black(pixels: Array) -> bool:
    """Whether every picture of a stack is 28×28 and grey, with a mostly black rim."""
    if pixels.shape[1:] != (SIDE, SIDE, 1):
        return False
    rim = np.concatenate([pixels[:, 0], pixels[:, -1], pixels[:, :, 0], pixels[:, :, -1]], axis=1)
    return bool(((rim < 32).mean(axis=(1, 2)) > 0.5).all())


def look_like_digits(pixels: Array, most_ink: float = 0.33) -> bool:
    """Strokes leave most of the square black, unlike photographs on a black ground."""
    inked = float((pixels[:: 1 + len(pixels) // 1000] > 32).mean())
    return 0 < inked < most_ink and _are_on_black(pixels)


def has_mnist_form(pixels: Array) -> Array:
    """For each picture of a stack: whether it is a digit of MNIST's size, in MNIST's place."""
    if pixels.shape[1:] != (SIDE, SIDE, 1):
        return np.zeros(len(pixels), bool)
    is_ink = pixels[..., 0] > 32  # a JPEG's black is not quite black
    fits, longest = np.ones(len(pixels), bool), np.zeros(len(pixels), int)
    for axis in (1, 2):
        mass, inked = pixels[..., 0].sum(axis, where=is_ink), is_ink.max(axis)
        fits &= abs(mass @ np.arange(SIDE) / np.maximum(mass.sum(axis=1), 1) - SIDE / 2) < 1
        longest = np.maximum(longest, SIDE - inked.argmax(axis=1) - inked[:, ::-1].argmax(axis=1))
    return fits & (abs(longest - BOX) <= 2)


def are_centred(pixels: Array) -> bool:
    """Other sets of 28×28 strokes, such as EMNIST's letters, have a framing of their own."""
    return bool(has_mnist_form(pixels[:: 1 + len(pixels) // 100]).mean() > 0.9)


def as_digit(picture: Array, centred: bool) -> Array | None:
    """uint8 (28, 28, 1), or None for a blank. `centred` is whether the training pictures are."""
    grey = resized(picture[None], picture.shape[0], picture.shape[1], 1)
    if has_mnist_form(grey).all() if centred else look_like_digits(grey, most_ink=1):
        return grey[0]
    digit = as_mnist(grey[0, :, :, 0])
    return None if digit is None else digit[..., None]


def as_mnist(grey: Array, centre: bool = True) -> Array | None:
    """uint8 (28, 28), or None for a blank. `grey` is uint8 too.

    Without `centre`, the whole sheet is shrunk, and the digit stays where and as it was drawn.
    """
    if max(grey.shape) > 2 * DETAIL:
        grey = _scaled(grey, 2 * DETAIL / max(grey.shape))
    ink = ink_of(grey)
    if ink is None:
        return None
    if not centre:
        return resized(ink[None, :, :, None], SIDE, SIDE, 1)[0, :, :, 0]
    return _centred(redrawn(without_specks(ink > 100), BOX, STROKE, ZOOM))


def redrawn(strokes: Array, box: int, pen: float, zoom: int = 1) -> Array:
    """uint8, `box` pixels along its longer side, with lines that are `pen` pixels thick."""
    strokes = _cropped(_restroked(_cropped(strokes), box * zoom, pen * zoom))
    return _scaled(strokes * np.uint8(255), box / max(strokes.shape), sharp=True)


def _scaled(grey: Array, factor: float, sharp: bool = False) -> Array:
    from PIL import Image

    height, width = (max(1, round(length * factor)) for length in grey.shape)
    method = Image.Resampling.HAMMING if sharp else Image.Resampling.BILINEAR
    return np.array(Image.fromarray(grey).resize((width, height), method))


def _cropped(strokes: Array) -> Array:
    rows, columns = np.flatnonzero(strokes.any(axis=1)), np.flatnonzero(strokes.any(axis=0))
    return strokes[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def _thickness(strokes: Array) -> float:
    """A long stroke's area is its thickness times half of its outline."""
    padded = np.pad(strokes, 1)
    steps = sum(np.count_nonzero(np.diff(padded, axis=axis)) for axis in (0, 1))
    outline = steps * np.pi / 4  # a staircase is longer than the slope that it follows
    return float(2 * np.count_nonzero(strokes) / outline)


def _restroked(strokes: Array, box: int, wanted: float) -> Array:
    """The same lines on the fine grid, as if drawn with a pen of the wanted thickness."""
    length, pen = max(strokes.shape), _thickness(strokes)
    factor = (box - wanted) / max(length - pen, length / 2)
    fine = _scaled(strokes * np.uint8(255), factor)
    is_hairline = pen * factor < 3  # shrinking has left it faint
    strokes = np.pad(fine > (0 if is_hairline else fine.max() // 2), round(wanted))
    change = round((wanted - _thickness(strokes)) / 2)
    if change >= 0:
        return _grown(strokes, change)
    # Peel only where the ink is thick, so that no line breaks.
    radius = round(wanted / 2)
    for layer in range(-change):
        thick = _grown(~_grown(~strokes, radius), radius + 1)
        strokes = strokes & ~(thick & _grown(~strokes, 1, first=layer))
    return strokes


def _grown(strokes: Array, pixels: int, first: int = 0) -> Array:
    """Growing by a cross and by a square in turn is nearly growing by a disc."""
    for step in range(first, first + pixels):
        taller = strokes.copy()
        taller[1:] |= strokes[:-1]
        taller[:-1] |= strokes[1:]
        source = taller.copy() if step % 2 else strokes
        taller[:, 1:] |= source[:, :-1]
        taller[:, :-1] |= source[:, 1:]
        strokes = taller
    return strokes


def _centred(digit: Array) -> Array:
    corner = []
    for mass in (digit.sum(axis=1), digit.sum(axis=0)):
        middle = np.average(np.arange(len(mass)), weights=mass)
        corner.append(int(np.clip(round(SIDE / 2 - middle), 0, SIDE - len(mass))))
    (top, left), (height, width) = corner, digit.shape
    return np.pad(digit, ((top, SIDE - top - height), (left, SIDE - left - width)))
