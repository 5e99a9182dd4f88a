"""The last step for every source: new pictures are made to match those a network learned from."""

from dataclasses import replace

import numpy as np

from labapp.data.pictures.digits import are_centred, as_digit, has_mnist_form, look_like_digits
from labapp.data.pictures.drawings import as_drawing
from labapp.data.pictures.folders import Spellings
from labapp.data.pictures.pictures import UNKNOWN, Pictures, resized
from labapp.data.tables.table import quoted
from labapp.engine.arrays import Array


def prepared_like(like: Pictures, picture: Array, keeps_colour: bool = False) -> Array | None:
    """One picture as (height, width, channels). None for a blank where ink is expected."""
    if like.are_digits:
        return as_digit(picture, are_centred(like.pixels))
    if (new := as_drawing(picture) if like.are_drawings else picture) is None:
        return None
    _, height, width, channels = like.pixels.shape
    return resized(new[None], height, width, new.shape[2] if keeps_colour else channels)[0]


def finished(pictures: Pictures, like: Pictures | None) -> Pictures:
    if like is None:
        return replace(pictures, are_digits=look_like_digits(pictures.pixels))

    pixels = resized(pictures.pixels, *like.pixels.shape[1:])
    known, notes = Spellings(like.classes), pictures.notes
    if like.are_digits and not pictures.are_digits:
        pixels, centred, blank = pixels.copy(), are_centred(like.pixels), []
        for row in np.flatnonzero(~has_mnist_form(pictures.pixels)):
            digit = as_digit(pictures.pixels[row], centred)
            pixels[row] = 0 if digit is None else digit
            blank += [str(row + 1)] if digit is None else []
        if blank:
            notes += (f"These rows are blank, so their answers mean nothing: {quoted(blank)}.",)

    matches = [known.find(name) for name in pictures.classes]
    if new := [name for name, match in zip(pictures.classes, matches, strict=True) if not match]:
        notes += (f"Classes that the training pictures do not have: {quoted(new)}.",)
    positions = [like.classes.index(match) if match else UNKNOWN for match in matches]
    labels = np.array([*positions, UNKNOWN], np.int32)[pictures.labels]  # UNKNOWN picks the last
    return replace(
        pictures,
        pixels=pixels,
        labels=labels,
        classes=like.classes,
        notes=notes,
        are_digits=like.are_digits,
    )
