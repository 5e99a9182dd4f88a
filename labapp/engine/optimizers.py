"""The gradient says which way is uphill. An optimizer decides how far to step the other way.

Each rule changes the weights W in place, given their gradient g, the learning rate, the number t
of this update, and whatever it remembers from earlier ones. The rules work in place and use g as
scrap paper, because making a new array for every operation would take longer than the arithmetic.
"""

import math
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from labapp.engine.arrays import Array, blank
from labapp.engine.lookup import UsedRows

MOMENTUM = 0.9
RMSPROP_DECAY = 0.99
ADAM_DECAY = 0.999
EPSILON = 1e-8  # keeps a division by zero away


def sgd(rate: float, t: int, W: Array, g: Array) -> None:
    """W ← W − η g"""
    g *= rate
    W -= g


def momentum(rate: float, t: int, W: Array, g: Array, velocity: Array) -> None:
    """A ball rolling downhill: steps that agree build up speed, and zigzags cancel."""
    velocity *= MOMENTUM
    velocity += g
    W -= np.multiply(velocity, rate, out=g)


def rmsprop(rate: float, t: int, W: Array, g: Array, squares: Array) -> None:
    """Divides by the gradient's recent size, so that every weight moves at a like speed."""
    squares *= RMSPROP_DECAY
    squares += (1 - RMSPROP_DECAY) * g * g
    g /= np.sqrt(squares) + EPSILON
    sgd(rate, t, W, g)


def adam(rate: float, t: int, W: Array, g: Array, velocity: Array, squares: Array) -> None:
    """Momentum and RMSProp together: W ← W − η mean(g) / (√mean(g²) + ε)."""
    velocity *= MOMENTUM
    velocity += g
    squares *= ADAM_DECAY
    squares += np.square(g, out=g)
    # Those are fading sums. Dividing by how many terms each is worth turns them into means.
    velocity_terms = (1 - MOMENTUM**t) / (1 - MOMENTUM)
    root_of_terms = math.sqrt((1 - ADAM_DECAY**t) / (1 - ADAM_DECAY))
    step = np.sqrt(squares, out=g)
    step += EPSILON * root_of_terms
    np.divide(velocity, step, out=step)
    step *= rate * root_of_terms / velocity_terms
    W -= step


class Rule(NamedTuple):
    label: str
    update: Callable[..., None]
    remembers: tuple[str, ...] = ()
    decays_weights: bool = False


OptimizerName = Literal["sgd", "momentum", "rmsprop", "adam", "adamw"]
RULES: dict[OptimizerName, Rule] = {
    "sgd": Rule("SGD", sgd),
    "momentum": Rule("Momentum", momentum, ("velocity",)),
    "rmsprop": Rule("RMSProp", rmsprop, ("squares",)),
    "adam": Rule("Adam", adam, ("velocity", "squares")),
    "adamw": Rule("AdamW", adam, ("velocity", "squares"), decays_weights=True),
}

PIECE = 32_768  # values: a piece stays in the processor's cache through a whole rule


class Optimizer:
    """Applies a rule to the learning part of a network's parameters, which lie in one flat array."""

    def __init__(
        self, name: OptimizerName, parameters: Array, gradient: Array, learning: slice = slice(None)
    ) -> None:
        self.rule = RULES[name]
        self.updates = 0
        self._parameters = parameters
        self.memory = {
            name: blank(parameters.shape, parameters.dtype, 0) for name in self.rule.remembers
        }
        arrays = [each[learning] for each in (parameters, gradient, *self.memory.values())]
        starts = range(0, len(arrays[0]), PIECE)
        self._pieces = [[array[start : start + PIECE] for array in arrays] for start in starts]

    def step(self, rate: float, used_rows: Sequence[UsedRows] = ()) -> None:
        self.updates += 1
        for piece in self._pieces:
            self.rule.update(rate, self.updates, *piece)
        for table, rows, W, g in used_rows:
            memory = [table.within(each).take(rows, axis=0) for each in self.memory.values()]
            self.rule.update(rate, self.updates, W, g, *memory)
            wholes = (self._parameters, *self.memory.values())
            for whole, part in zip(wholes, (W, *memory), strict=True):
                table.within(whole)[rows] = part
        if self.updates % 128 == 0:
            # A fading memory ends as a "subnormal" number, on which some processors crawl.
            for remembered in self.memory.values():
                remembered *= np.abs(remembered) > 1e-30
