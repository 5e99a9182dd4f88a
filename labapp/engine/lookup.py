"""A one-hot vector times a matrix is one row of that matrix, so the product is never worked out.

One-hot vectors travel as the positions of their ones: the word's index and, if word shapes are in
use, the shape's class counted on from the end of the vocabulary. Padding has position 0. A table
has a row for each position.
"""

import numpy as np

from labapp.engine.arrays import PADDING, Array, as_rows
from labapp.engine.shapes import Vocabulary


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
    for column in positions.T:
        # Sorting brings the uses of each row together, and a run is quick to add up.
        order = real[column[real].argsort(kind="stable")]
        starts = np.flatnonzero(np.diff(column[order], prepend=PADDING))
        gradient[column[order[starts]]] += np.add.reduceat(delta.take(order, axis=0), starts)
