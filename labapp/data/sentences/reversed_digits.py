"""A task that only attention to the right position can solve: write eight digits backwards."""

import numpy as np

from labapp.data.sentences.sentences import Sentences, starts_of
from labapp.data.tables.table import make_table

COUNT, LENGTH = 4000, 8


def reversed_digits() -> Sentences:
    """Each digit's tag is the digit at the mirror position."""
    # The legacy generator's numbers never change, and saved projects rely on that.
    digits = np.random.RandomState(0).randint(10, size=(COUNT, LENGTH))
    columns = {"digit": digits, "mirror digit": digits[:, ::-1]}
    cells = {name: [*map(str, each.ravel().tolist())] for name, each in columns.items()}
    table = make_table("reverse-digits", cells)
    return Sentences(table, starts_of([LENGTH] * COUNT), "digit", "mirror digit")
