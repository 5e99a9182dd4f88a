"""Which parts of a piece of writing are in the training text, token for token."""

from collections.abc import Sequence
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from labapp.background import pause_point
from labapp.data.text.dataset import TextDataset
from labapp.data.text.text import BREAK
from labapp.engine.arrays import PADDING, UNKNOWN, Array

# Any writer of the same language repeats shorter passages, such as "in the middle of the".
SHORTEST_COPY = {"character": 30, "word": 10}
AT_ONCE = 20_000
MOST_TRIED = 200  # places that share one hash
NOT_TRAINED = -1


def _training_tokens(dataset: TextDataset) -> Array:
    """The text's indices, with one that matches nothing wherever training had no known answer."""
    rows, edges = dataset.split.train, np.zeros(len(dataset.indices) + 1, np.int8)
    edges[rows + 1] += 1
    edges[rows + 1 + dataset.windows.lengths(rows)] -= 1
    tokens = dataset.indices.astype(np.int16)
    tokens[(edges[:-1].cumsum(dtype=np.int8) == 0) | (tokens == UNKNOWN)] = NOT_TRAINED
    return tokens


class _Items:
    """Of a list, only a whole item counts."""

    def __init__(self, dataset: TextDataset) -> None:
        tokens, breaks = _training_tokens(dataset), dataset.windows.breaks + 1
        self._break = dataset.encoder.encode([BREAK])[0]
        hashes = [
            self._hashes(tokens, breaks[first : first + AT_ONCE + 1])
            for first in range(0, len(breaks), AT_ONCE)
        ]
        self._known = np.sort(np.concatenate(hashes))

    def _hashes(self, tokens: Array, starts: Array) -> Array:
        pause_point()
        items = (tokens[start:end].tobytes() for start, end in pairwise(starts.tolist()))
        return np.fromiter(map(hash, items), np.int64)

    def copied(self, tokens: Array) -> Array:
        starts = np.append(0, np.flatnonzero(tokens == self._break) + 1)
        hashes, marks = self._hashes(tokens, starts), np.zeros(len(tokens), bool)
        is_known = self._known.take(self._known.searchsorted(hashes), mode="clip") == hashes
        marks[: starts[-1]] = is_known.repeat(np.diff(starts))
        return marks


class _Passages:
    """To keep the index small, it holds only the passage that starts at every few tokens.

    Those are a little shorter than a copy must be, so every copy contains one of them.
    """

    def __init__(self, dataset: TextDataset) -> None:
        self._length = SHORTEST_COPY[dataset.choice.unit]
        self._stride = self._length // 4 + 1
        count = self._length - self._stride + 1
        self._factors = np.random.default_rng(0).integers(2**62, size=count)
        self._text = self._passages(_training_tokens(dataset), NOT_TRAINED)
        hashes = self._hashes(self._text[:: self._stride])
        self._order = np.argsort(hashes)
        self._sorted = hashes[self._order]

    def _passages(self, tokens: Array, margin: int) -> Array:
        """A row for each place. The margins let one start before the tokens, or end after them."""
        padded = np.pad(tokens, self._length, constant_values=margin)
        return sliding_window_view(padded, self._length)

    def _hashes(self, passages: Array) -> Array:
        parts = []
        for first in range(0, len(passages), AT_ONCE):
            pause_point()
            parts.append(passages[first : first + AT_ONCE, : len(self._factors)] @ self._factors)
        return np.concatenate(parts)

    def copied(self, tokens: Array) -> Array:
        written, length = self._passages(tokens, PADDING), self._length
        hashes, back = self._hashes(written), np.arange(self._stride)
        firsts, ends = (self._sorted.searchsorted(hashes, side) for side in ("left", "right"))
        marks = np.zeros(len(tokens), bool)
        for at in np.flatnonzero(firsts < ends).tolist():
            pause_point()
            places = self._order[firsts[at] : ends[at]][:MOST_TRIED] * self._stride
            is_same = (self._text[places[:, None] - back] == written[at - back]).all(axis=2)
            for start in (at - length - back[is_same.any(axis=0)]).tolist():
                marks[start : start + length] = True
        return marks


_INDEXED: WeakKeyDictionary[TextDataset, _Items | _Passages] = WeakKeyDictionary()


def copied(dataset: TextDataset, tokens: Sequence[str]) -> Array:
    """Whether each token is part of a long passage of the training text, or of a training item."""
    if dataset not in _INDEXED:
        _INDEXED[dataset] = _Items(dataset) if dataset.choice.by_line else _Passages(dataset)
    return _INDEXED[dataset].copied(dataset.encoder.encode(tokens).astype(np.int16))
