"""Decides which rows the network learns from, and which are kept back to judge it."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field

from labapp.data.folds import dealt_folds, folds_in_order
from labapp.engine.arrays import Array
from labapp.engine.settings import Control, Settings
from labapp.engine.streams import Stream
from labapp.errors import LabError

VALIDATION_SHARE = 0.15
SEALED_SHARE = 0.15
FEWEST_DISTINCT = 10  # with fewer different examples, keeping copies together leaves too little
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
    copies_together: Annotated[bool, Control()] = Field(
        default=True,
        title="Keep copies together",
        description="Copies of a row, text or picture stay on one side of a random split. "
        "Otherwise a network can score well by remembering them.",
    )
    sealed: bool = Field(default=False, title="Final test sealed")
    sealed_rows: str = Field(default="", pattern=r"^[0-9a-f]*$")  # a bit for each row, in hex

    def keeping_sealed(self, rows: Array) -> Self:
        """From now on these are the sealed rows, however the others are split."""
        bits = np.packbits(np.bincount(rows, minlength=1) > 0)
        return self.changed(sealed_rows=bits.tobytes().hex() if len(rows) else "")

    def is_sealed(self, rows: Array) -> Array:
        digits = self.sealed_rows[: len(self.sealed_rows) // 2 * 2]
        bits = np.unpackbits(np.frombuffer(bytes.fromhex(digits), np.uint8))
        return np.isin(rows, np.flatnonzero(bits)) & self.sealed


class Fold(NamedTuple):
    place: int  # from 0
    of: int  # 1 stands for a single validation slice
    chooses: bool = False  # if its score will choose something, the held-out rows take no part


class FoldChoice(SplitChoice):
    """Holds out one fold. Every kind of data passes it on to `split_rows`. It is never saved."""

    fold: Fold


@dataclass(frozen=True, eq=False)
class Split:
    """Row numbers in the source, counted from 0."""

    train: Array
    validation: Array  # empty unless something chooses automatically, such as early stopping
    held_out: Array
    sealed: Array
    unused: Array  # the rest of the training pool

    @classmethod
    def empty(cls) -> Self:
        return cls(*np.zeros((5, 0), int))

    def part(self, name: str) -> Array:
        rows: Array = getattr(self, name)
        return rows

    @property
    def every_row(self) -> Array:
        return np.sort(np.concatenate(list(vars(self).values())))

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
    copies: Array | None = None,
    kept_out: Array | None = None,
) -> Split:
    """`classes`, `keys` (to order or group by) and `copies` have an entry for each source row.

    `kept_out` are the rows to hold out, if that is already decided.
    """
    random = Stream.SPLIT.seeded(seed if choice.seed is None else choice.seed)
    together = keys  # rows that are equal in this stay on one side
    if choice.method == "random":
        can_group = copies is not None and _distinct(copies[rows]) >= FEWEST_DISTINCT
        together = copies if choice.copies_together and can_group else None

    def mixed(part: Array, weights: Array | None = None) -> Array:
        """`weights` says how many rows each stands for. Those that stand for none are left out."""
        order = random.permutation(len(part))
        weights = (np.ones(len(part), int) if weights is None else weights)[order]
        shuffled, weights = np.sort(part)[order][weights > 0], weights[weights > 0]
        return shuffled if classes is None else _interleaved(shuffled, classes[shuffled], weights)

    def lined_up(part: Array) -> Array:
        if together is None:
            return mixed(part) if choice.method == "random" else np.sort(part)
        part = np.sort(part)
        _, first, group = np.unique(together[part], return_index=True, return_inverse=True)
        if choice.method == "random":  # the first of each group is mixed, and its copies follow it
            places = np.empty(len(first), int)
            weights = np.bincount(first[group], minlength=len(part))
            places[group[np.searchsorted(part, mixed(part, weights))]] = np.arange(len(first))
            group = places[group]
        elif choice.method == "group":
            group = random.permutation(len(first))[group]
        return part[np.argsort(group, kind="stable")]

    def take_last(line: Array, count: float) -> tuple[Array, Array]:
        cut = len(line) - min(max(1, int(count + 1e-9)), len(line) - 1) if count else len(line)
        if together is not None and cut < len(line):
            edges = np.flatnonzero(together[line[1:]] != together[line[:-1]]) + 1
            if len(edges):
                cut = int(edges[np.abs(edges - cut).argmin()])
            elif choice.method != "random":
                raise LabError(f"“{choice.column}” has too few different values to split by.")
        return line[:cut], np.sort(line[cut:])

    def take_fold(line: Array, fold: Fold) -> tuple[Array, Array]:
        if fold.of == 1:
            return take_last(line, VALIDATION_SHARE * len(line))
        groups = line if together is None else together[line]
        if choice.method == "order":
            folds = folds_in_order(fold.of, groups)
            return line[folds < fold.place], np.sort(line[folds == fold.place])
        if choice.method == "group":
            folds = dealt_folds(fold.of, groups, None, "group")
        else:
            noun = "example" if len(np.unique(groups)) == len(line) else "different example"
            folds = dealt_folds(fold.of, groups, None if classes is None else classes[line], noun)
        return lined_up(line[folds != fold.place]), np.sort(line[folds == fold.place])

    own_test = rows[:0] if choice.held_out_from is None else rows[rows >= choice.held_out_from]
    line = lined_up(rows[~np.isin(rows, own_test)])
    is_sealed = choice.is_sealed(line)
    pool, sealed, held_out = line[~is_sealed], np.sort(line[is_sealed]), own_test
    if kept_out is not None:
        pool, held_out = pool[~np.isin(pool, kept_out)], np.intersect1d(pool, kept_out)
    elif choice.held_out_from is None:
        pool, held_out = take_last(pool, choice.held_out * len(rows))
    if choice.sealed and not choice.sealed_rows:
        pool, sealed = take_last(pool, SEALED_SHARE * len(rows))
    if isinstance(choice, FoldChoice):  # the data's own test part is in no fold
        shared = pool if choice.fold.chooses else line[~np.isin(line, sealed)]
        pool, held_out = take_fold(shared, choice.fold)
    unused = pool[:0]
    if choice.training_rows is not None and choice.training_rows < len(pool):
        pool, unused = np.split(mixed(pool), [choice.training_rows])
        pool = lined_up(pool)
    train, validating = take_last(pool, VALIDATION_SHARE * len(pool) if validation else 0)
    return Split(np.sort(train), validating, held_out, sealed, np.sort(unused))


def _distinct(values: Array) -> int:
    """Sorting is many times quicker than `np.unique` where most values differ."""
    return int(np.count_nonzero(np.diff(np.sort(values)))) + min(len(values), 1)


def _interleaved(rows: Array, classes: Array, weights: Array) -> Array:
    """An order in which every stretch has each class's share, and every class starts early."""
    by_class = np.argsort(classes, kind="stable")
    _, starts, sizes = np.unique(classes[by_class], return_index=True, return_counts=True)
    weights = weights[by_class]
    before = np.cumsum(weights) - weights
    rank = before - np.repeat(before[starts], sizes)
    totals = np.repeat(np.add.reduceat(weights, starts), sizes)
    place = np.empty(len(rows))
    place[by_class] = np.where(rank == 0, 0, (rank + weights / 2) / totals)
    return rows[np.argsort(place, kind="stable")]


def stretches(times: Array, shortest: int = 1) -> Array:
    """Numbers each row by its stretch of time. There are about as many as each has rows."""
    return np.searchsorted(np.sort(times), times) // max(shortest, math.isqrt(len(times)))


def spread_sample(rows: Array, most: int) -> Array:
    """At most this many of the rows, evenly spread, and the same ones every time."""
    return rows if len(rows) <= most else rows[np.arange(most) * len(rows) // most]
