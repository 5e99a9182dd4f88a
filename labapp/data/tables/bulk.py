"""A shortcut through the regular middle of a large file: NumPy finds the cells.

It only cuts. If anything about the lines is unusual, it declines and they are read row by row.
"""

import re

import numpy as np

from labapp.data.tables.grid import Block

_QUOTED = re.compile(r' *"[^"]*(?:""[^"]*)*"\r?')
_FIRST_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)


def cut_lines(lines: list[str], separator: str, width: int) -> Block | None:
    """None unless every line is one row of `width` cells."""
    import pandas as pd

    text = "".join(lines).encode()
    letters = np.frombuffer(text, np.uint8)
    ends = np.flatnonzero((letters == ord(separator)) | (letters == ord("\n")))
    if has_quotes := b'"' in text:  # a separator after an odd number of quotes is inside a cell
        ends = ends[np.searchsorted(np.flatnonzero(letters == ord('"')), ends) % 2 == 0]
    if len(ends) != len(lines) * width or (letters[ends[width - 1 :: width]] != ord("\n")).any():
        return None
    starts = np.zeros_like(ends)
    np.add(ends[:-1], 1, out=starts[1:])
    lengths = ends - starts

    # A cell of up to eight bytes fits in one integer, and equal integers are quick to find.
    next_eight = np.ndarray(len(text), "<u8", text + bytes(8), strides=(1,))
    keys = next_eight.take(starts)
    keys &= _FIRST_BYTES.take(lengths, mode="clip")
    long = np.flatnonzero(lengths > 8)
    keys[long] = 0
    cells, distinct = pd.factorize(keys, size_hint=1000)
    pieces = distinct.view("S8").tolist()
    spans = zip(starts[long].tolist(), ends[long].tolist(), strict=True)
    long_cells, distinct = pd.factorize(np.array([text[a:b] for a, b in spans], object))
    cells[long] = long_cells + len(pieces)

    words = b"\n".join(pieces + distinct.tolist()).decode().split("\n")
    if has_quotes:
        if not all(_QUOTED.fullmatch(word) for word in words if '"' in word):
            return None
        words = [word.strip()[1:-1].replace('""', '"') if '"' in word else word for word in words]
    return Block.of(words, cells.reshape(-1, width))
