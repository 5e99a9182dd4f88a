"""How a network's weights lie in memory: in one flat array, so that one operation updates them all.

Embedding tables are the exception. A batch uses few of their rows, and only those are updated.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import DTypeLike

from labapp.background import pause_point
from labapp.engine.arrays import PADDING, Array, NetworkWeights, Weights
from labapp.engine.fast import aligned_copy, aligned_zeros
from labapp.engine.lookup import positions_of_ones
from labapp.engine.plan import Plan, Stage

PIECE = 32_768  # values: this many stay in the processor's cache through a whole update
QUICK_PARTS = 64  # so many are updated in a few milliseconds


class Part:
    """Some weights that a training step changes, with their gradient. Both are views."""

    def __init__(self, parameters: Array, gradient: Array, place: slice, penalised: int) -> None:
        self._place = place
        self.weights, self.gradient = parameters[place], gradient[place]
        # Those of them that L1, L2 and weight decay act on.
        self.penalised = self.weights[:penalised], self.gradient[:penalised]
        self._memory: Weights | None = None

    def update(self, rule: Callable[..., None], eta: float, t: int, memory: Weights) -> None:
        """Calls an optimizer's rule with these weights, and the same part of its memory."""
        if memory is not self._memory:
            self._memory, self._remembered = memory, [each[self._place] for each in memory.values()]
        rule(eta, t, self.weights, self.gradient, *self._remembered)


class TableRows(Part):
    """The rows of a table that a batch used. These are copies, so an update writes them back."""

    def __init__(
        self, parameters: Array, gradient: Array, place: slice, length: int, rows: Array
    ) -> None:
        self._parameters, self._place, self._length, self._rows = parameters, place, length, rows
        self.weights, self.gradient = self.penalised = self._read(parameters), self._read(gradient)

    def update(self, rule: Callable[..., None], eta: float, t: int, memory: Weights) -> None:
        remembered = [self._read(each) for each in memory.values()]
        rule(eta, t, self.weights, self.gradient, *remembered)
        flats = [self._parameters, *memory.values()]
        for flat, rows in zip(flats, [self.weights, *remembered], strict=True):
            table = self._table(flat)
            table[self._rows] = rows.reshape(-1, table.shape[1])

    def _read(self, flat: Array) -> Array:
        return self._table(flat).take(self._rows, axis=0).ravel()

    def _table(self, flat: Array) -> Array:
        return flat[self._place].reshape(self._length, -1)


def stoppable(parts: list[Part]) -> Iterable[Part]:
    """The same parts, with pause points between them if they are many."""
    return parts if len(parts) <= QUICK_PARTS else _with_pause_points(parts)


def _with_pause_points(parts: list[Part]) -> Iterator[Part]:
    for part in parts:
        pause_point()
        yield part


class Parameters:
    """`weights[layer id][name]` is a view into `parameters`, as `gradients` is into `gradient`.

    The order is: penalised weights, other weights that learn, tables and state, frozen layers.
    """

    def __init__(self, plan: Plan, weights: NetworkWeights, dtype: DTypeLike) -> None:
        self.plan = plan
        slots = [(stage, name) for stage in plan for name in stage.array_shapes]
        self._slots = sorted(slots, key=lambda slot: _rank(*slot))
        ends = [
            sum(weights[stage.id][name].size for stage, name in slots if _rank(stage, name) <= rank)
            for rank in range(3)
        ]
        self._penalised, self._learning, self.frozen = ends[0], ends[1], slice(ends[2], None)
        self.parameters = aligned_copy(self.flatten(weights).astype(dtype, copy=False))
        self.weights = self.unflatten(self.parameters)
        self._tables = [each for each in self._places() if each[1] in each[0].tables]
        self._rows_used = np.empty(0, int)
        self._kept_rows: list[tuple[Array, Array, Array]] = []

    @cached_property
    def gradient(self) -> Array:
        """Made when first needed: a network that is only looked at has no use for one."""
        return aligned_zeros(self.parameters.shape, self.parameters.dtype)

    @cached_property
    def gradients(self) -> NetworkWeights:
        return self.unflatten(self.gradient)

    def clear_table_gradients(self, X: Array) -> None:
        """Before a backward pass on X. Only the rows that the last batch used need clearing."""
        if not self._tables:
            return
        vocabulary = self.plan[0].shape.vocabulary
        for _, _, place in self._tables:
            self.gradient[place].reshape(vocabulary.width, -1)[self._rows_used] = 0
        used = np.zeros(vocabulary.width, bool)
        used[positions_of_ones(X, vocabulary)] = True
        used[PADDING] = False
        self._rows_used = np.flatnonzero(used)

    def back_up(self) -> None:
        """Keeps all that the next update can change. Of a table, that is only the rows in use."""
        for values, kept in self._backups:
            kept[:] = values
        if self._tables:
            rows = self._rows_used
            self._kept_rows = [(each, rows, each.take(rows, axis=0)) for each in self._table_views]

    def restore(self) -> None:
        """Goes back to the last `back_up`, from at most one update after it."""
        for values, kept in self._backups:
            values[:] = kept
        for table, rows, kept in self._kept_rows:
            table[rows] = kept

    @cached_property
    def _backups(self) -> list[tuple[Array, Array]]:
        """Each stretch of `parameters` between the tables, and room for a copy of it."""
        edges = [edge for _, _, place in self._tables for edge in (place.start, place.stop)]
        stretches = np.split(self.parameters, edges)[::2]
        return [(each, aligned_zeros(each.shape, each.dtype)) for each in stretches if each.size]

    @cached_property
    def _table_views(self) -> list[Array]:
        length = self.plan[0].shape.vocabulary.width
        return [self.parameters[place].reshape(length, -1) for _, _, place in self._tables]

    def learning_parts(self) -> list[Part]:
        """All that should be updated after the last backward pass."""
        if not self._tables:
            return self._pieces
        length = self.plan[0].shape.vocabulary.width
        return self._pieces + [
            TableRows(self.parameters, self.gradient, place, length, self._rows_used)
            for stage, _, place in self._tables
            if stage.layer.learns
        ]

    @cached_property
    def _pieces(self) -> list[Part]:
        ends = [*range(0, self._learning, PIECE), self._learning]
        return [
            Part(self.parameters, self.gradient, slice(start, end), max(0, self._penalised - start))
            for start, end in pairwise(ends)
        ]

    def flatten(self, weights: NetworkWeights) -> Array:
        return np.concatenate(
            [
                np.moveaxis(weights[stage.id][name], stage.tables.get(name, 0), 0).ravel()
                for stage, name in self._slots
            ]
        )

    def unflatten(self, flat: Array) -> NetworkWeights:
        views: NetworkWeights = {}
        for stage, name, place in self._places():
            shape = stage.array_shapes[name]
            if stage.tables.get(name) == -1:  # in memory, each word's weights lie together
                view = np.moveaxis(flat[place].reshape(shape[-1], *shape[:-1]), 0, -1)
            else:
                view = flat[place].reshape(shape)
            views.setdefault(stage.id, {})[name] = view
        return views

    def _places(self) -> Iterator[tuple[Stage, str, slice]]:
        start = 0
        for stage, name in self._slots:
            end = start + math.prod(stage.array_shapes[name])
            yield stage, name, slice(start, end)
            start = end


def _rank(stage: Stage, name: str) -> int:
    if not stage.layer.learns:
        return 3
    if name in stage.tables or name not in stage.parameter_shapes:
        return 2
    return 0 if name in stage.layer.penalised else 1
