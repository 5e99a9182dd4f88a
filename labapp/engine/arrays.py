"""Names for the arrays that the engine passes around.

Examples are always the first axis and features the last, so a layer that works on the last axis
serves any kind of data.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Shape = tuple[int, ...]  # of one example, without the axis that counts examples
Weights = dict[str, Array]  # one layer's arrays by name, such as "W" and "b"
NetworkWeights = dict[str, Weights]  # by layer id


def as_rows(array: Array) -> Array:
    """(..., features) -> (rows, features)"""
    return array if array.ndim == 2 else array.reshape(-1, array.shape[-1])


@lru_cache(maxsize=64)
def ones(count: int, dtype: np.dtype[Any]) -> Array:
    """`ones.dot(rows)` adds up the rows, several times faster than `rows.sum(axis=0)`."""
    return np.ones(count, dtype)
