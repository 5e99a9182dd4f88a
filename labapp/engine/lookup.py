"""A one-hot vector times a matrix is one row of that matrix, so the product is never worked out.

One-hot vectors travel as the positions of their ones: the word's index and, if word shapes are in
use, the shape's class counted on from the end of the vocabulary. Padding has position 0. A table
has a row for each position.
"""

import numpy as np

from labapp.engine.arrays import PADDING, Array, as_rows
from labapp.engine.shapes import Vocabulary

USES_AT_ONCE = 1024


def positions_of_ones(words: Array, vocabulary: Vocabulary) -> Array:
    """(..., 2) word indices and shape classes -> (..., 1 or 2) positions."""
    if not vocabulary.shape_classes:
        return words[..., :1]
    positions = words.copy()
    positions[..., 1] += vocabulary.words
    positions[words[..., 0] == PADDING] = PADDING
    return positions


def look_up(table: Array, positions: Array) -> Array:
    """one-hot vectors · table"""
    found = table[positions[..., 0]]
    if positions.shape[-1] > 1:
        found += table[positions[..., 1]]
    return found


def add_to_rows(gradient: Array, positions: Array, delta: Array) -> None:
    """gradient += one-hot vectorsᵀ · delta: a row gets a gradient from each use of its word."""
    positions, delta = as_rows(positions), as_rows(delta)
    real = np.flatnonzero(positions[:, 0] != PADDING)
    for start in range(0, len(real), USES_AT_ONCE):
        uses = real[start : start + USES_AT_ONCE]
        for rows in positions.take(uses, axis=0).T:
            counts = np.bincount(rows)
            is_alone = counts.take(rows) == 1
            gradient[rows[is_alone]] += delta.take(uses[is_alone], axis=0)
            # The rows that were used more than once are few, so their one-hot vectors are short.
            repeated = np.flatnonzero(counts > 1).astype(rows.dtype)
            one_hot = (repeated[:, None] == rows[~is_alone]).astype(delta.dtype)
            gradient[repeated] += one_hot @ delta.take(uses[~is_alone], axis=0)
