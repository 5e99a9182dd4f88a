"""Ways to keep weights small and steps safe. Each changes its first argument in place."""

import numpy as np

from labapp.engine.arrays import Array


def add_penalties(gradient: Array, weights: Array, l1: float, l2: float) -> None:
    """L1 pulls every weight to zero with equal force; L2 pulls hardest on the largest."""
    if l1:
        gradient += l1 * np.sign(weights)
    if l2:
        gradient += l2 * weights


def clip(gradient: Array, size: float, limit: float) -> None:
    """Shortens a gradient that is longer than `limit`, and keeps its direction."""
    if size > limit:
        gradient *= limit / size


def decay(weights: Array, rate: float, strength: float) -> None:
    """AdamW shrinks the weights directly, where Adam's scaling cannot undo it."""
    weights *= 1 - rate * strength
