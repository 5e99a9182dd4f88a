"""Names for the arrays that the engine passes around.

Examples are always the first axis and features the last, so a layer that works on the last axis
serves any kind of data.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
Sizes = tuple[int, ...]  # an array's length along each axis
Weights = dict[str, Array]  # one layer's arrays by name, such as "W" and "b"
NetworkWeights = dict[str, Weights]  # by layer id

CACHE_LINE = 64  # bytes
LARGE = 16_384  # values: below this a NumPy call costs more than the arithmetic that it does


PADDING, UNKNOWN = 0, 1  # word indices


def holds_indices(array: Array) -> bool:
    return array.dtype.kind == "i"


def as_rows(array: Array) -> Array:
    """(..., features) -> (rows, features)"""
    return array if array.ndim == 2 else array.reshape(-1, array.shape[-1])


def blank(shape: Sizes, dtype: DTypeLike, fill: float | None = None) -> Array:
    """A new array that starts on a line of the processor's cache, where arithmetic is quickest."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + CACHE_LINE, np.uint8)
    array: Array = np.ndarray(shape, dtype, memory, -memory.ctypes.data % CACHE_LINE)
    if fill is not None:
        array.fill(fill)
    return array


def times_transposed(rows: Array, W: Array) -> Array:
    """rows · Wᵀ. If W is large, it is quicker to leave it as it lies and turn the rest."""
    return rows.dot(W.T) if W.size < LARGE else W.dot(rows.T).T.copy()


@lru_cache(maxsize=64)
def ones(count: int, dtype: np.dtype[Any]) -> Array:
    """`ones.dot(rows)` adds up the rows, several times faster than `rows.sum(axis=0)`."""
    return np.ones(count, dtype)


def positive_part(a: Array) -> Array:
    """max(0, a). On a large array, `clip` is three times as fast."""
    return np.maximum(a, 0) if a.size < LARGE else a.clip(0, np.inf)


def one_where_positive(Z: Array) -> Array:
    """1 where Z > 0, and 0 where Z = 0. No value may be negative."""
    return np.sign(Z) if Z.size < LARGE else (Z > 0).astype(Z.dtype)
