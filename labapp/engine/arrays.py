"""Names for the arrays that the engine passes around.

Examples are always the first axis and features the last, so a layer that works on the last axis
serves any kind of data.
"""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
Sizes = tuple[int, ...]  # an array's length along each axis
Weights = dict[str, Array]  # one layer's arrays by name, such as "W" and "b"
NetworkWeights = dict[str, Weights]  # by layer id

PADDING, UNKNOWN = 0, 1  # word indices


def holds_indices(array: Array) -> bool:
    return array.dtype.kind == "i"


def as_rows(array: Array) -> Array:
    """(..., features) -> (rows, features)"""
    return array if array.ndim == 2 else array.reshape(-1, array.shape[-1])


def from_rows(rows: Array, like: Array) -> Array:
    """Undoes `as_rows`: (rows, n) -> (..., n), with the leading axes of `like`."""
    return rows if like.ndim == 2 else rows.reshape(*like.shape[:-1], rows.shape[-1])
