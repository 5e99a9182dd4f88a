"""Functions that are copied into exports. Each reads one picture file with the lab's own code."""

from pathlib import Path

from labapp.data.pictures import digits
from labapp.data.pictures.decoding import decoded
from labapp.data.pictures.listing import file_entry
from labapp.data.pictures.pictures import resized
from labapp.engine.arrays import Array, Sizes


def read_picture(path: Path | str, sizes: list[Sizes]) -> Array:
    """Bytes, upright and stretched to each (height, width, channels) in turn."""
    stack = decoded(file_entry(Path(path)))[None]
    for size in sizes:
        stack = resized(stack, *size)
    return stack[0]


def read_digit(path: Path | str, sizes: list[Sizes], centred: bool = True) -> Array:
    """Bytes, redrawn as in MNIST: light ink on black, and centred. Then as the last size says."""
    digit = digits.as_digit(decoded(file_entry(Path(path)), digits.DETAIL), centred)
    if digit is None:
        raise ValueError(f"{Path(path).name} is blank.")
    return resized(digit[None], *sizes[-1])[0]
