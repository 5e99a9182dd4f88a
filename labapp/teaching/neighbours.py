"""Which words a network has come to treat alike."""

from collections.abc import Iterable

import numpy as np

from labapp.engine.arrays import UNKNOWN, Array, Weights
from labapp.engine.plan import Stage


def word_table(stages: Iterable[Stage]) -> Stage | None:
    """The first layer that looks each word up in its weights."""
    return next((stage for stage in stages if "W" in stage.tables), None)


def word_vectors(stage: Stage, weights: Weights, words: int) -> Array:
    """A row for each word: its embedding, or the weights that its one-hot vector picks out."""
    return np.moveaxis(weights["W"], stage.tables["W"], 0)[:words].reshape(words, -1)


def nearest(vectors: Array, index: int, most: int) -> list[tuple[int, float]]:
    """Other words' indices, each with the cosine of the angle between its vector and this one's."""
    with np.errstate(all="ignore"):
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
        cosines = np.nan_to_num(vectors @ vectors[index] / (lengths * lengths[index]))
    order = np.argsort(-cosines)
    others = order[(order > UNKNOWN) & (order != index)][:most]
    return list(zip(others.tolist(), cosines[others].tolist(), strict=True))
