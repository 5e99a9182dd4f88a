"""Decides which rows the network learns from, and which are kept back to judge it."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from labapp.engine.arrays import Array
from labapp.engine.settings import Control, Settings
from labapp.engine.streams import Stream
from labapp.errors import LabError

VALIDATION_SHARE = 0.15
SEALED_SHARE = 0.15
METHODS = {"random": "At random", "order": "In order", "group": "By group"}


class SplitChoice(Settings):
    method: Annotated[Literal["random", "order", "group"], Control(METHODS)] = Field(
        default="random",
        title="Split",
        description="At random keeps each class's share. In order holds out the last rows. "
        "By group keeps rows that belong together on one side.",
    )
    column: str | None = None  # what to order or group by; None is the file's order
    held_out: Annotated[float, Control(suggestions=(0, 0.1, 0.2, 0.3, 0.5))] = Field(
        default=0.3,
        ge=0,
        le=0.9,
        title="Held-out share",
        description="The share of rows that training never sees.",
    )
    held_out_from: int | None = Field(default=None, ge=0)  # where the data's own test part starts
    training_rows: Annotated[int | None, Control({None: "All"}, (6, 12, 24, 48, 100, 1000))] = (
        Field(default=None, ge=1, description="How many rows of the training pool to learn from.")
    )
    seed: Annotated[int | None, Control({None: "As training"}, (0, 1, 2, 3))] = Field(
        default=None,
        ge=0,
        lt=2**32,
        title="Split seed",
        description="The same seed always holds out the same rows.",
    )
    sealed: bool = False


@dataclass(frozen=True, eq=False)
class Split:
    """Row numbers in the source, counted from 0."""

    train: Array
    validation: Array  # empty unless something chooses automatically, such as early stopping
    held_out: Array
    sealed: Array
    unused: Array  # the rest of the training pool

    def part(self, name: str) -> Array:
        rows: Array = getattr(self, name)
        return rows

    @property
    def rows(self) -> int:
        return sum(len(part) for part in vars(self).values())


def split_rows(
    rows: Array,
    choice: SplitChoice,
    seed: int,
    validation: bool,
    classes: Array | None = None,
    keys: Array | None = None,
) -> Split:
    """`classes` and `keys` (to order or group by) have an entry for every row of the source."""
    random = Stream.SPLIT.seeded(seed if choice.seed is None else choice.seed)

    def mixed(part: Array) -> Array:
        shuffled = random.permutation(np.sort(part))
        return shuffled if classes is None else _interleaved(shuffled, classes[shuffled])

    def lined_up(part: Array) -> Array:
        if choice.method == "random":
            return mixed(part)
        if keys is None:
            return np.sort(part)
        order = keys[part]
        if choice.method == "group":
            groups, order = np.unique(order, return_inverse=True)
            order = random.permutation(len(groups))[order]
        return part[np.lexsort((part, order))]

    def take_last(line: Array, count: float) -> tuple[Array, Array]:
        cut = len(line) - min(max(1, int(count + 1e-9)), len(line) - 1) if count else len(line)
        if keys is not None and choice.method != "random" and cut < len(line):
            # Rows of one group, or of one date, stay together.
            _, groups = np.unique(keys[line], return_inverse=True)
            edges = np.flatnonzero(np.diff(groups)) + 1
            if not len(edges):
                raise LabError(f"“{choice.column}” has too few different values to split by.")
            cut = int(edges[np.abs(edges - cut).argmin()])
        return line[:cut], np.sort(line[cut:])

    if choice.held_out_from is None:
        pool, held_out = take_last(lined_up(rows), choice.held_out * len(rows))
    else:
        pool = lined_up(rows[rows < choice.held_out_from])
        held_out = rows[rows >= choice.held_out_from]
    pool, sealed = take_last(pool, SEALED_SHARE * len(rows) if choice.sealed else 0)
    unused = pool[:0]
    if choice.training_rows is not None and choice.training_rows < len(pool):
        pool, unused = np.split(mixed(pool), [choice.training_rows])
        pool = lined_up(pool)
    train, validating = take_last(pool, VALIDATION_SHARE * len(pool) if validation else 0)
    return Split(np.sort(train), validating, held_out, sealed, np.sort(unused))


def _interleaved(rows: Array, classes: Array) -> Array:
    """An order in which every stretch has each class's share, and every class starts early."""
    by_class = np.argsort(classes, kind="stable")
    _, starts, sizes = np.unique(classes[by_class], return_index=True, return_counts=True)
    rank = np.arange(len(rows)) - np.repeat(starts, sizes)
    place = np.empty(len(rows))
    place[by_class] = np.where(rank == 0, 0, (rank + 0.5) / np.repeat(sizes, sizes))
    return rows[np.argsort(place, kind="stable")]
