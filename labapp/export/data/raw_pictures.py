"""Functions that are copied into exports. Each reads one picture file with the lab's own code."""

from pathlib import Path

import numpy as np

from labapp.data.pictures import digits
from labapp.data.pictures.decoding import decoded
from labapp.data.pictures.listing import file_entry
from labapp.data.pictures.pictures import Pictures, resized
from labapp.data.pictures.stacks import prepared_like
from labapp.engine.arrays import Array, Sizes


def read_picture(path: Path | str, sizes: list[Sizes]) -> Array:
    """Bytes, upright and stretched to each (height, width, channels) in turn."""
    stack = decoded(file_entry(Path(path)))[None]
    for size in sizes:
        stack = resized(stack, *size)
    return stack[0]


def read_digit(path: Path | str, sizes: list[Sizes]) -> Array:
    """Bytes, redrawn as in MNIST: light ink on black, and centred. Then as the last size says."""
    like = Pictures("digits", np.empty((0, *sizes[0])), np.empty(0), (), are_digits=True)
    digit = prepared_like(like, decoded(file_entry(Path(path)), digits.DETAIL))
    if digit is None:
        raise ValueError(f"{Path(path).name} is blank.")
    return resized(digit[None], *sizes[-1])[0]
