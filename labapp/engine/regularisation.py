"""Ways to keep weights small and steps safe. Each changes the weights or the gradient in place."""

import math

import numpy as np

from labapp.engine.fast import scalar
from labapp.engine.parameters import Part, stoppable


def add_penalties(parts: list[Part], l1: float, l2: float) -> None:
    """L1 pulls every weight to zero with equal force; L2 pulls hardest on the largest."""
    for part in stoppable(parts):
        W, g = part.penalised
        if l1:
            g += l1 * np.sign(W)
        if l2:
            g += scalar(l2) * W


def gradient_norm(parts: list[Part]) -> float:
    """‖g‖ = √Σ g², over all the weights that learn."""
    total = 0.0
    for part in parts:
        total += float(part.gradient.dot(part.gradient))
    return math.sqrt(total)


def clip(parts: list[Part], norm: float, limit: float) -> None:
    """Shortens a gradient that is longer than `limit`, and keeps its direction."""
    if norm > limit:
        for part in parts:
            part.gradient *= limit / norm


def decay(parts: list[Part], rate: float, strength: float) -> None:
    """AdamW shrinks the weights directly, where Adam's scaling cannot undo it."""
    for part in parts:
        W, _ = part.penalised
        W *= 1 - rate * strength
