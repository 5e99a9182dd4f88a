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
Shape = tuple[int, ...]  # of one example, without the axis that counts examples
Weights = dict[str, Array]  # one layer's arrays by name, such as "W" and "b"
NetworkWeights = dict[str, Weights]  # by layer id

CACHE_LINE = 64  # bytes
LARGE = 16_384  # values: below this a NumPy call costs more than the arithmetic that it does


PADDING, UNKNOWN = 0, 1  # word indices


class Length(int):
    """In a shape, the axis along a sentence. It varies, and this is its typical size."""


class Vocabulary(int):
    """In a shape, a last axis that holds a word's index and its shape class, not two amounts."""

    words: int  # with padding and the unknown word
    shape_classes: int  # 0 if word shapes are not used

    @property
    def width(self) -> int:
        """Of a one-hot vector."""
        return self.words + self.shape_classes


class OneHotWidth(int):
    """In a shape, a last axis of one-hot vectors, which travel as the positions of their ones."""


def sentence_shape(typical_length: int, vocabulary_size: int, shape_classes: int) -> Shape:
    """Of sentences that come as int32 (batch, T, 2), padded at the end.

    Word indices lie below `vocabulary_size`, and shape classes below `shape_classes`. With fewer
    than two classes, word shapes are not used.
    """
    vocabulary = Vocabulary(2)
    vocabulary.words = vocabulary_size
    vocabulary.shape_classes = shape_classes if shape_classes > 1 else 0
    return Length(max(1, typical_length)), vocabulary


def is_sequence(shape: Shape) -> bool:
    return isinstance(shape[0], Length)


def is_words(shape: Shape) -> bool:
    return isinstance(shape[-1], Vocabulary)


def is_one_hot(shape: Shape) -> bool:
    return isinstance(shape[-1], OneHotWidth)


def vocabulary_of(shape: Shape) -> Vocabulary:
    assert isinstance(shape[-1], Vocabulary)
    return shape[-1]


def holds_indices(array: Array) -> bool:
    return array.dtype.kind == "i"


def shape_text(shape: Shape) -> str:
    """For a wire's label, such as "28×28×1" or "Tₓ×64"."""
    if is_words(shape):
        return "Tₓ words"
    return "×".join("Tₓ" if isinstance(size, Length) else str(size) for size in shape)


def as_rows(array: Array) -> Array:
    """(..., features) -> (rows, features)"""
    return array if array.ndim == 2 else array.reshape(-1, array.shape[-1])


def blank(shape: Shape, dtype: DTypeLike, fill: float | None = None) -> Array:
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
