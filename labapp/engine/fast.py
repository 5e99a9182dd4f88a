"""Quicker ways to do simple things in NumPy. Each docstring says what the simple thing is."""

import math
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np

from labapp.engine.arrays import Array, Sizes

CACHE_LINE = 64  # bytes
LARGE = 16_384  # values: below this a NumPy call costs more than the arithmetic that it does


@cache
def keep_freed_memory() -> None:
    """Lets each step reuse the memory of the step before, which can double the speed.

    On Linux, malloc hands freed memory back to the system, which must then clear it for the next
    step. It stops doing so for blocks up to the largest that it has seen freed, if that is under
    32 MB. This block is never touched, so it costs nothing, there or on other systems.
    """
    np.empty(31 * 2**20, np.uint8)


def aligned(shape: Sizes, dtype: np.dtype[Any], make: Callable[..., Array] = np.empty) -> Array:
    """Like `np.empty`, but it starts on a cache line, which makes large products quicker."""
    memory = make(math.prod(shape) * dtype.itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.ctypes.data % CACHE_LINE)


def aligned_zeros(shape: Sizes, dtype: np.dtype[Any]) -> Array:
    """`np.zeros`, starting on a cache line."""
    return aligned(shape, dtype, np.zeros)


def aligned_copy(array: Array) -> Array:
    """`array.copy()`, starting on a cache line."""
    copy = aligned(array.shape, array.dtype)
    copy[:] = array
    return copy


def flush_tiny_values(flat: Array) -> None:
    """Sets them to 0: some processors are very slow with "subnormal" numbers."""
    for start in range(0, len(flat), 4 * LARGE):
        values = flat[start : start + 4 * LARGE]
        values *= np.abs(values) > 1e-30


@lru_cache(maxsize=64)
def ones(count: int) -> Array:
    """`ones.dot(rows)` adds up the rows, several times faster than `rows.sum(axis=0)`."""
    return np.ones(count, np.float32)


@lru_cache(maxsize=64)
def scalar(number: float) -> Array:
    """The same number as a float32. NumPy multiplies by this more quickly than by a Python float."""
    return np.array(number, np.float32)


ONE, HALF = scalar(1), scalar(0.5)


def positive_part(a: Array) -> Array:
    """max(0, a). On a large array, `clip` is three times as fast."""
    return np.maximum(a, scalar(0)) if a.size < LARGE else a.clip(0, np.inf)


def one_where_positive(Z: Array) -> Array:
    """1 where Z > 0, and 0 where Z = 0. No value may be negative."""
    return np.sign(Z) if Z.size < LARGE else (Z > 0).astype(Z.dtype)


def quick_sigmoid(a: Array) -> Array:
    """σ(a) = ½ + ½ tanh(a/2). It cannot overflow, but a σ under 1e-7 becomes 0: fine for a gate."""
    Z = HALF * a
    np.tanh(Z, Z)
    Z *= HALF
    Z += HALF
    return Z


def row_maxima(a: Array) -> Array:
    """(..., n) -> (..., 1). NumPy is slow along short rows, so those are transposed first."""
    if a.ndim == 2 and a.shape[1] < 32:
        return np.maximum.reduce(a.T.copy())[:, None]
    return a.max(axis=-1, keepdims=True)
