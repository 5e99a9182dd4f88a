"""Lays a step's arrays out as grids whose cells can be chosen."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from labapp.engine.arrays import Array
from labapp.project.parameters import index_in
from labapp.teaching.explainers.explanation import Focus, Grid
from labapp.teaching.trace import Trace


@dataclass(frozen=True)
class IndexNames(Sequence[str]):
    """A name for each number of an array, such as "2, 5". It is made only when it is asked for."""

    shape: Sequence[int]

    def __len__(self) -> int:
        return prod(self.shape)

    def __getitem__(self, place: Any) -> Any:
        return self.name(*(each + 1 for each in index_in(self.shape, range(len(self))[place])))

    def name(self, *index: int) -> str:
        return ", ".join(map(str, index))


@dataclass(frozen=True)
class PixelNames(IndexNames):
    brief: bool = False

    def name(self, *index: int) -> str:
        y, x, channel = index
        which = f"map {channel}, " if self.shape[2] > 1 else ""
        return which + (f"({y}, {x})" if self.brief else f"row {y}, column {x}")


@dataclass(frozen=True)
class StepNames(IndexNames):
    """For a sequence that is laid out flat."""

    features: Sequence[str] = ()

    def name(self, *index: int) -> str:
        t, feature = index
        return f"{self.features[feature - 1]} ⟨{t}⟩"


def counting(count: int, word: str = "") -> list[str]:
    return [f"{word} {index + 1}".lstrip() for index in range(count)]


def list_grid(focus: Focus, rows: Sequence[str], columns: dict[str, Array]) -> Grid:
    values = np.column_stack([each.ravel() for each in columns.values()])
    return Grid(
        values, rows, list(columns), (focus.unit, None), lambda unit, _: Focus(focus.layer_id, unit)
    )


def map_grid(focus: Focus, field: str, title: str, maps: Array) -> Grid:
    """The one map that is in focus. `field` is the part of the focus that counts through `maps`."""
    y, x, channel = index_in(maps.shape, getattr(focus, field) or 0)

    def focus_at(row: int, column: int) -> Focus:
        place: Any = int(np.ravel_multi_index((row, column, channel), maps.shape))
        return focus._replace(**{field: place})

    if maps.shape[-1] > 1:
        title += f", map {channel + 1} of {maps.shape[-1]}"
    rows, columns = map(counting, maps.shape[:2])
    return Grid(maps[..., channel], rows, columns, (y, x), focus_at, title, is_tinted=True)


def word_grid(trace: Trace, columns: dict[str, Array]) -> Grid:
    values = np.column_stack(list(columns.values()))
    return Grid(values, trace.labels, list(columns), (trace.word, None), has_word_rows=True)


def array_grid(array: Array, title: str) -> Grid:
    """Any array: its last axis runs across, and all the others run down."""
    *down, across = np.atleast_2d(array).shape
    rows, columns = IndexNames(tuple(down)), IndexNames((across,))
    return Grid(array.reshape(-1, across), rows, columns, title=title, is_tinted=True)


def telling(values: Array) -> int:
    """The place of a number worth showing: the largest, or of a few, the first that is not 0."""
    sizes = np.nan_to_num(np.abs(values.ravel()))
    return int((sizes > 0).argmax() if len(sizes) <= 4 else sizes.argmax())
