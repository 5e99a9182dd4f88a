"""A picture, and whatever a convolution makes of it, is a stack of maps: one map per channel.

Between layers, maps have the shape (batch, height, width, channel). In memory they lie the other
way about, as (height, channel, width, batch). The same pixel of every example then lies side by
side, so a sliding window moves long runs of numbers at a time, and all that one row of windows
sees is one unbroken block. Turning from one order to the other only relabels the axes.
"""

from functools import lru_cache

import numpy as np

from labapp.engine.arrays import Array

# Up to these sizes, OpenBLAS multiplies matrices where they lie instead of repacking them first.
SMALL_PRODUCT = 1_000_000  # multiplications
SMALL_RESULT = 1200  # values, when the second matrix is transposed


def batch_last(maps: Array) -> Array:
    """(batch, height, width, channel) -> (height, channel, width, batch)"""
    return np.ascontiguousarray(maps.transpose(1, 3, 2, 0))


def batch_first(maps: Array) -> Array:
    """(height, channel, width, batch) -> (batch, height, width, channel)"""
    return maps.transpose(3, 0, 2, 1)


def window_count(length: int, size: int, stride: int) -> int:
    """How many windows fit along a side. Pixels left over at its end are not used."""
    return (length - size) // stride + 1


def window_places(length: int, size: int, stride: int) -> list[slice]:
    """For each place in a window, the pixels that lie there as the window slides along a side."""
    return [slice(place, length - size + place + 1, stride) for place in range(size)]


def in_strips(matrices: Array, work_per_column: int) -> Array:
    """(..., rows, columns) -> a view (..., strips, rows, fewer columns), which multiplies faster."""
    *leading, columns = matrices.shape
    strips = _part_count(columns, SMALL_PRODUCT // work_per_column, 64)
    return matrices.reshape(*leading, strips, columns // strips).swapaxes(-2, -3)


def summed_products(left: Array, right: Array) -> Array:
    """Σ left · rightᵀ, over two stacks of strips of matrices."""
    *stack, rows, columns = left.shape
    bands = _part_count(rows, SMALL_RESULT // right.shape[-2], 8)
    in_bands = left.reshape(*stack, bands, rows // bands, columns)
    products = in_bands @ right[:, :, None].swapaxes(3, 4)
    return products.sum(axis=(0, 1)).reshape(rows, -1)


@lru_cache(maxsize=256)
def _part_count(length: int, longest: int, shortest: int) -> int:
    """The fewest equal parts of such a length, or 1 if there are none."""
    counts = range(1, length // shortest + 1)
    return next((n for n in counts if length % n == 0 and length // n <= longest), 1)
