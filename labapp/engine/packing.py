"""Sentences differ in length, so a batch is padded. A recurrent layer skips the padding.

It packs the real words in the order in which it reads them: the first word of every sentence, then
the second of every sentence that has one, and so on. The longest sentences come first, so each step
is one unbroken run of rows, and the sentences that have ended drop off its end. A second direction
reads every sentence from its own last word, and so has steps of the same sizes.
"""

from itertools import pairwise

import numpy as np

from labapp.engine.arrays import Array, as_rows


class Packing:
    def __init__(self, mask: Array, directions: int) -> None:
        self._batch, self._length = mask.shape
        lengths = mask.sum(axis=1)
        longest_first = np.argsort(-lengths, kind="stable")
        reading = np.arange(lengths.max(initial=0))[:, None] < lengths[longest_first]
        step, rank = np.nonzero(reading)
        sentence = longest_first[rank]
        words_left = lengths[sentence] - 1 - step
        counts = reading.sum(axis=1)

        self.words = len(step)
        self.steps = [slice(*ends) for ends in pairwise([0, *counts.cumsum().tolist()])]
        self._places = sentence * self._length + np.array([step, words_left][:directions])
        self._last_rows = np.flatnonzero(words_left == 0)
        self._last_of = sentence[self._last_rows]

    def pack(self, X: Array) -> Array:
        """(batch, T, features) -> (directions, words, features): each direction gets them all."""
        return as_rows(X).take(self._places, axis=0)

    def pack_each(self, values: Array) -> Array:
        """(batch, T, directions × n) -> (directions, words, n): each direction gets its own."""
        directions = len(self._places)
        rows = values.reshape(-1, values.shape[-1] // directions)
        return rows.take(self._own_places(), axis=0)

    def unpack(self, packed: Array) -> Array:
        """(directions, words, n) -> (batch, T, directions, n), with zeros for padding."""
        directions, _, n = packed.shape
        values = np.zeros((self._batch, self._length, directions, n), packed.dtype)
        as_rows(values)[self._own_places()] = packed
        return values

    def last(self, packed: Array) -> Array:
        """(directions, words, n) -> (batch, directions, n): where each reading ended."""
        directions, _, n = packed.shape
        values = np.zeros((self._batch, directions, n), packed.dtype)
        values[self._last_of] = packed[:, self._last_rows].swapaxes(0, 1)
        return values

    def pack_last(self, values: Array) -> Array:
        """(batch, directions × n) -> (directions, words, n), with zeros before each end."""
        directions = len(self._places)
        n = values.shape[-1] // directions
        packed = np.zeros((directions, self.words, n), values.dtype)
        packed[:, self._last_rows] = values[self._last_of].reshape(-1, directions, n).swapaxes(0, 1)
        return packed

    def _own_places(self) -> Array:
        directions = len(self._places)
        return self._places * directions + np.arange(directions)[:, None]
