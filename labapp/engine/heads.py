"""Attention's arrays, laid out for speed. Each docstring says what is computed."""

from functools import lru_cache

import numpy as np

from labapp.engine.arrays import Array
from labapp.engine.fast import ones

SAFE_SCORE = 60  # e to this power, or to minus this power, fits in a float32 with room to spare


def split_heads(rows: Array, batch: int, heads: int, parts: int = 1) -> Array:
    """(batch × T, parts × heads × d) -> a view (parts, batch, heads, T, d)"""
    split = rows.reshape(
        batch, len(rows) // max(batch, 1), parts, heads, rows.shape[1] // parts // heads
    )
    return split.transpose(2, 0, 3, 1, 4)


def transposed(matrices: Array) -> Array:
    """Each matrix transposed. A copy is quicker to multiply by than a view."""
    return np.ascontiguousarray(matrices.swapaxes(-1, -2))


@lru_cache(maxsize=8)
def _later(length: int) -> Array:
    return np.triu(np.ones((length, length), bool), 1)


def hidden_keys(real: Array, causal: bool) -> Array | None:
    """True where step t (the row) may not look at step s (the column). None if all may be seen.

    `real` is (batch, T), and False for padding. A step can always see itself.
    """
    length = real.shape[1]
    later = _later(length) if causal else None
    if real.all():
        return later
    padding = ~real[:, None, None, :] & ~np.eye(length, dtype=bool)
    return padding if later is None else padding | later


def masked_softmax(scores: Array, hidden: Array | None) -> Array:
    """The softmax of each row, with −∞ in place of the hidden scores. It overwrites `scores`."""
    is_safe = not scores.size or -SAFE_SCORE < scores.min() <= scores.max() < SAFE_SCORE
    if hidden is not None:
        scores += np.where(hidden, -np.inf, 0).astype(scores.dtype)
    if not is_safe:  # finding each short row's maximum is slow, so it is done only when needed
        scores -= scores.max(axis=-1, keepdims=True)
    np.exp(scores, out=scores)
    rows = scores.reshape(-1, scores.shape[-1])
    rows *= (1 / rows.dot(ones(rows.shape[1])))[:, None]
    return scores
