"""Texts as rows of "is this word in it?", whatever the order. Only the ones are stored."""

from dataclasses import dataclass

import numpy as np

from labapp.data.sentences.dataset import SentenceDataset
from labapp.engine.arrays import Array


@dataclass(frozen=True, eq=False)
class Ones:
    """A matrix of zeros, but for a 1 at each (row, column)."""

    rows: Array
    columns: Array
    shape: tuple[int, int]

    @property
    def T(self) -> "Ones":
        return Ones(self.columns, self.rows, self.shape[::-1])

    def __matmul__(self, other: Array) -> Array:
        if other.ndim == 2:
            return np.column_stack([self @ column for column in other.T])
        return np.bincount(self.rows, other[self.columns], self.shape[0])


def bag_of_words(dataset: SentenceDataset, rows: Array) -> Ones:
    """A column for each word of the vocabulary, and a last one of ones for the bias."""
    width, texts = len(dataset.encoder.vocabulary) + 1, np.arange(len(rows))
    indices = dataset.encoded[dataset.words.places(rows), 0]
    cells = np.unique(np.repeat(texts, dataset.words.lengths[rows]) * width + indices)
    cells = np.append(cells, texts * width + width - 1)
    return Ones(cells // width, cells % width, (len(rows), width))
