"""Sentences differ in length, so a batch is padded. A recurrent layer skips the padding.

It packs the real words in the order in which it reads them: the first word of every sentence, then
the second of every sentence that has one, and so on. The longest sentences come first, so each step
is one unbroken run of rows, and the sentences that have ended drop off its end. A second direction
reads every sentence from its own last word, and so has steps of the same sizes.
"""

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from labapp.engine.arrays import Array, as_rows

if TYPE_CHECKING:
    from labapp.engine.layers import Context


class Packing:
    def __init__(self, mask: Array, directions: int, last_only: bool) -> None:
        """With `last_only`, the output is the state after each sentence, not after each word."""
        self._last_only = last_only
        self._batch, self._length = mask.shape
        lengths = mask.sum(axis=1)
        longest_first = np.argsort(-lengths, kind="stable")
        reading = np.arange(lengths.max(initial=0))[:, None] < lengths[longest_first]
        step, rank = np.nonzero(reading)
        sentence = longest_first[rank]
        words_left = lengths[sentence] - 1 - step
        counts = reading.sum(axis=1)

        self._words = len(step)
        # A batch with no words at all still has one step, which is empty.
        ends = counts.cumsum().tolist() or [0]
        self.steps = [slice(*rows) for rows in pairwise([0, *ends])]
        self._places = sentence * self._length + np.array([step, words_left][:directions])
        self._last_rows = np.flatnonzero(words_left == 0)
        self._last_of = sentence[self._last_rows]

    def pack(self, X: Array) -> Array:
        """(batch, T, features) -> (directions, words, features): each direction gets them all."""
        return as_rows(X).take(self._places, axis=0)

    def unpack(self, packed: Array) -> Array:
        """(directions, words, n) -> (batch, T, directions, n), with zeros for padding."""
        directions, _, n = packed.shape
        values = np.zeros((self._batch, self._length, directions, n), packed.dtype)
        as_rows(values)[self._own_places()] = packed
        return values

    def unpack_sum(self, packed: Array) -> Array:
        """`pack` in reverse: (directions, words, n) -> (batch, T, n), adding up the directions."""
        values = np.zeros((self._batch, self._length, packed.shape[-1]), packed.dtype)
        as_rows(values)[self._places[0]] = packed[0]
        if len(packed) > 1:
            as_rows(values)[self._places[1]] += packed[1]
        return values

    def output(self, hidden: Array) -> Array:
        """(directions, words, n) -> (batch, T, directions × n), or without T if `last_only`."""
        directions, _, n = hidden.shape
        if not self._last_only:
            return self.unpack(hidden).reshape(self._batch, self._length, directions * n)
        values = np.zeros((self._batch, directions, n), hidden.dtype)
        values[self._last_of] = hidden[:, self._last_rows].swapaxes(0, 1)
        return values.reshape(self._batch, directions * n)

    def pack_output_gradient(self, upstream: Array) -> Array:
        """`output` in reverse. A state that was not put out gets zeros."""
        directions = len(self._places)
        n = upstream.shape[-1] // directions
        if not self._last_only:
            return upstream.reshape(-1, n).take(self._own_places(), axis=0)
        packed = np.zeros((directions, self._words, n), upstream.dtype)
        at_ends = upstream[self._last_of].reshape(-1, directions, n)
        packed[:, self._last_rows] = at_ends.swapaxes(0, 1)
        return packed

    def _own_places(self) -> Array:
        directions = len(self._places)
        return self._places * directions + np.arange(directions)[:, None]


class PackedTrace:
    """Puts a recurrent layer's values into the trace, in sentence order, if there is a trace."""

    def __init__(self, packing: Packing, context: "Context") -> None:
        self._packing, self._context = packing, context
        self._steps: dict[str, list[Array]] = {}

    def add(self, step: dict[str, Array]) -> None:
        """One step's values, which are kept until the next `record`."""
        if self._context.trace is not None:
            for name, value in step.items():
                has_sums = value.ndim == 4
                self._steps.setdefault(name, []).append(side_by_side(*value) if has_sums else value)

    def record(self, **packed: Array) -> None:
        if self._context.trace is not None:
            packed |= {name: np.concatenate(each, axis=1) for name, each in self._steps.items()}
            self._steps.clear()
            for name, values in packed.items():
                self._context.record(name, self._packing.unpack(values))


def side_by_side(*sums: Array, into: Array | None = None) -> Array:
    """Arrays of (..., units) -> (..., sums × units), in the order of the rows of W and U."""
    return np.concatenate(sums, -1, into)


def resized(state: Array, step: slice) -> Array:
    """With a row for each sentence of this step. Extra rows are dropped, and missing rows are zeros."""
    directions, rows, n = state.shape
    wanted = step.stop - step.start
    if wanted <= rows:
        return state if wanted == rows else state[:, :wanted]
    longer = np.zeros((directions, wanted, n), state.dtype)
    longer[:, :rows] = state
    return longer
