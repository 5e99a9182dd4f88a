"""The patches that a convolution's filters see, and the matrix products with them.

This is the usual "im2col" method, arranged for speed. `maps.py` explains the order of the axes.
"""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import as_strided

from labapp.background import pause_point
from labapp.engine.arrays import Array
from labapp.engine.fast import aligned, ones
from labapp.engine.maps import batch_first, batch_last, window_count, window_places
from labapp.engine.products import product

# Up to these sizes, OpenBLAS multiplies matrices without repacking them first. Cutting the products
# into such strips makes LeNet train about a tenth faster.
SMALL_PRODUCT = 1_000_000  # multiplications
SMALL_RESULT = 1200  # values, when the second matrix is transposed
RESULTS_AT_ONCE = 250_000  # values
SLOW_COPY = 10_000_000  # values


class Patches:
    """Every patch p of a batch of maps X. A patch has the shape of one filter.

    W is (filters, size, size, channels). Sums and their δ are maps like any others:
    (batch, down, across, filters).
    """

    def __init__(self, X: Array, size: int, stride: int, padding: int) -> None:
        self._shape, self._size, self._stride, self._padding = X.shape, size, stride, padding
        maps = _padded(X, padding)
        height, channels, width, batch = maps.shape
        down, across = window_count(height, size, stride), window_count(width, size, stride)
        # Each row is copied once for each column of the filter, shifted along by that much.
        shifted = aligned((height, size, channels, across, batch), X.dtype)
        for column, pixels in enumerate(window_places(width, size, stride)):
            _pause_if_large(shifted)
            shifted[:, column] = maps[:, :, pixels]
        # Any `size` rows in a run now hold one row of patches, so the matrices can overlap.
        row, _, line, _, value = shifted.strides
        shape = (down, size * size * channels, across * batch)  # a patch in each column
        self._matrices = as_strided(shifted, shape, (stride * row, line, value), writeable=False)
        self._across = across

    def weighted_sums(self, W: Array, b: Array | None) -> Array:
        """W p + b, for each patch p."""
        down, _, columns = self._matrices.shape
        a = aligned((down, len(W), columns), self._matrices.dtype)
        patches = _in_strips(self._matrices, W.size)
        product(W.reshape(len(W), -1), patches, out=_in_strips(a, W.size))
        if b is not None:
            a += b[:, None]
        return batch_first(a.reshape(down, len(W), self._across, self._shape[0]))

    def sum_outer_products(self, delta: Array, into: Array) -> None:
        """into[f] = Σ δ_f p, over the patches."""
        patches = _in_strips(self._matrices, into.size)
        deltas = _in_strips(_as_matrices(delta), into.size)
        *stack, rows, columns = patches.shape
        bands = _part_count(rows, SMALL_RESULT // len(into), 8)
        in_bands = patches.reshape(*stack, bands, rows // bands, columns)
        deltas = deltas[:, :, None].swapaxes(3, 4)
        # Each strip gives a result as large as W, so a large W takes a few rows of patches at a time.
        at_once = max(1, RESULTS_AT_ONCE // (stack[1] * into.size))
        total = np.zeros((bands, rows // bands, len(into)), into.dtype)
        for first in range(0, len(patches), at_once):
            some = slice(first, first + at_once)
            total += product(in_bands[some], deltas[some]).sum(axis=(0, 1))
        into[:] = total.reshape(rows, -1).T.reshape(into.shape)

    def input_gradient(self, W: Array, delta: Array) -> Array:
        """∂L/∂X: Wᵀ δ for each patch, added onto the pixels that the patch was cut from."""
        batch, height, width, channels = self._shape
        size, stride, edge, filters = self._size, self._stride, self._padding, len(W)
        # A row of pixels meets the filter's last row first, as the filter slides down over it.
        upside_down = np.ascontiguousarray(W[:, ::-1].transpose(1, 0, 2, 3))
        shifted = aligned((height, size, channels, self._across, batch), delta.dtype)
        rows = _in_strips(shifted.reshape(height, size * channels, -1), W.size)
        deltas = _in_strips(batch_last(delta).reshape(-1, self._across * batch), W.size)
        for y in range(height):
            # Output rows from `first` up to `end` had this row of pixels in their patches.
            first = max(0, window_count(y + edge, size, stride))
            end = min(len(self._matrices), (y + edge) // stride + 1)
            filter_row = y + edge - first * stride  # the one that met it in output row `first`
            met = upside_down[size - 1 - filter_row :: stride][: max(0, end - first)]
            arriving = deltas[:, first * filters : end * filters]
            product(met.reshape(-1, size * channels).T, arriving, out=rows[y])
        dX = np.zeros((height, channels, width + 2 * edge, batch), delta.dtype)
        for column, pixels in enumerate(window_places(width + 2 * edge, size, stride)):
            _pause_if_large(shifted)
            dX[:, :, pixels] += shifted[:, column]
        return batch_first(dX[:, :, edge : edge + width])


def sum_each_map(delta: Array, into: Array) -> None:
    """into[f] = Σ δ_f, over every place in every example."""
    matrices = _as_matrices(delta)
    into[:] = (matrices @ ones(matrices.shape[-1])).sum(axis=0)


def _pause_if_large(array: Array) -> None:
    if array.size > SLOW_COPY:
        pause_point()


def _as_matrices(maps: Array) -> Array:
    """(batch, down, across, filters) -> (down, filters, across × batch)"""
    batch, down, across, filters = maps.shape
    return batch_last(maps).reshape(down, filters, across * batch)


def _padded(X: Array, edge: int) -> Array:
    """With zeros on every side, and the batch last."""
    if not edge:
        return batch_last(X)
    batch, height, width, channels = X.shape
    padded = np.zeros((height + 2 * edge, channels, width + 2 * edge, batch), X.dtype)
    batch_first(padded)[:, edge:-edge, edge:-edge] = X
    return padded


def _in_strips(matrices: Array, work_per_column: int) -> Array:
    """(..., rows, columns) -> a view (..., strips, rows, fewer columns)"""
    *leading, columns = matrices.shape
    strips = _part_count(columns, SMALL_PRODUCT // work_per_column, 64)
    return matrices.reshape(*leading, strips, columns // strips).swapaxes(-2, -3)


@lru_cache(maxsize=256)
def _part_count(length: int, longest: int, shortest: int) -> int:
    """The fewest equal parts of such a length, or 1 if there are none."""
    counts = range(1, length // shortest + 1)
    return next((n for n in counts if length % n == 0 and length // n <= longest), 1)
