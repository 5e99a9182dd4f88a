"""The matrix products that layers need, each in its quickest form.

The docstrings say what is computed, which is all that a reader of the layers needs. Any X here may
be one-hot words, which are looked up instead of multiplied: see `lookup.py`.
"""

import itertools
import math

import numpy as np

from labapp.background import pause_point
from labapp.engine.arrays import Array, holds_indices
from labapp.engine.fast import LARGE, aligned_copy, ones
from labapp.engine.lookup import add_to_rows, look_up

# In multiplications. The first takes under a millisecond, and the second about a twentieth of a second.
QUICK_PRODUCT, LONG_PRODUCT = 30_000_000, 2_000_000_000


def product(A: Array, B: Array, out: Array | None = None) -> Array:
    """A @ B. A long product is worked out in tiles, so that it can be stopped between them."""
    work = max(A.size * B.shape[-1], B.size * A.shape[-2])
    if work > QUICK_PRODUCT:
        pause_point()
    if work <= LONG_PRODUCT:
        return np.matmul(A, B, out)
    stack = np.broadcast_shapes(A.shape[:-2], B.shape[:-2])
    A, B = (np.broadcast_to(each, stack + each.shape[-2:]) for each in (A, B))
    (rows, inner), columns = A.shape[-2:], B.shape[-1]
    if out is None:
        out = np.empty((*stack, rows, columns), np.result_type(A, B))
    area = max(1, LONG_PRODUCT // inner)
    height = min(rows, max(math.isqrt(area), area // columns))
    width = area // height
    corners = range(0, rows, height), range(0, columns, width)
    for index, top, left in itertools.product(np.ndindex(stack), *corners):
        pause_point()
        down, across = slice(top, top + height), slice(left, left + width)
        np.matmul(A[index][down], B[index][:, across], out[index][down, across])
    return out


def weighted_sums(W: Array, X: Array, b: Array | None = None) -> Array:
    """W x + b for each row x of X: (units, features), (rows, features) -> (rows, units)"""
    if X.dtype.kind == "i":
        a = look_up(W.T, X)
    elif W.size < LARGE:
        a = X.dot(W.T)
    elif len(X) > len(W):
        a = product(X, W.T)
    else:  # it is quicker to leave a large W as it lies in memory, and transpose the rest
        a = product(W, X.T).T.copy()
    if b is not None:
        a += b
    return a


def sums_back(W: Array, delta: Array) -> Array:
    """Wᵀ δ for each row δ: (units, features), (rows, units) -> (rows, features)"""
    return delta.dot(W) if W.size < LARGE else product(delta, W)


def sum_outer_products(delta: Array, X: Array, into: Array) -> None:
    """into[i, j] = Σ δ_i x_j over the rows. Arrays with a leading axis are done one by one."""
    if delta.ndim > 2:
        for each in zip(delta, X, into, strict=True):
            sum_outer_products(*each)
    elif X.dtype.kind == "i":
        add_to_rows(into.T, X, delta)  # the network has cleared it
    elif into.size < LARGE:
        delta.T.dot(X, into)
    else:
        product(delta.T, X, into)


def sum_rows(delta: Array, into: Array) -> None:
    """into[i] = Σ δ_i over the rows."""
    if delta.ndim > 2:
        np.matmul(ones(delta.shape[-2]), delta, into)
    else:
        ones(len(delta)).dot(delta, into)


def row_means(X: Array, times: Array | None = None) -> Array:
    """The mean of each row of X, or of X × `times`: (rows, n) -> (rows, 1)"""
    totals = X.dot(ones(X.shape[1])) if times is None else np.einsum("rj,rj->r", X, times)
    totals /= X.shape[1]
    return totals[:, None]


class StackedWeights:
    """A recurrent layer's matrices for every gate and direction, applied in one product.

    W is (directions, sums × units, features), and b, if there is one, (directions, sums × units).
    """

    def __init__(self, W: Array, b: Array | None, sums: int) -> None:
        self._W, self._sums = W, sums
        self._b = None if b is None else self._split(b[:, None])
        self._transposed: Array | None = None

    def times(self, x: Array) -> Array:
        """W x + b: (directions, rows, features) -> (sums, directions, rows, units)"""
        if holds_indices(x):
            sums = self._split(np.stack(list(map(weighted_sums, self._W, x))))
        else:
            if self._transposed is None:
                self._transposed = aligned_copy(self._split(self._W.swapaxes(1, 2)))
            sums = product(x, self._transposed)
        if self._b is not None:
            sums += self._b
        return sums

    def transposed_times(self, delta: Array) -> Array:
        """Wᵀ δ: (directions, rows, sums × units) -> (directions, rows, features)"""
        return product(delta, self._W)

    def _split(self, array: Array) -> Array:
        """(directions, n, sums × units) -> a view (sums, directions, n, units)"""
        units = array.shape[2] // self._sums
        return array.reshape(*array.shape[:2], self._sums, units).transpose(2, 0, 1, 3)
