"""The gradient says which way is uphill. An optimizer decides how far to step the other way.

Each rule changes the weights W in place. It gets the learning rate η, the number t of this update,
the gradient g = ∂L/∂W, and the arrays that it remembers from earlier updates, which start at zero.
It may overwrite g.
"""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from labapp.engine.arrays import Array
from labapp.engine.fast import aligned_zeros, flush_tiny_values, scalar
from labapp.engine.parameters import Part, stoppable

MOMENTUM = 0.9  # also Adam's β₁
RMSPROP_DECAY = 0.99
ADAM_DECAY = 0.999  # β₂
EPSILON = 1e-8  # ε, which prevents a division by zero


def sgd(eta: float, t: int, W: Array, g: Array) -> None:
    W -= eta * g


def momentum(eta: float, t: int, W: Array, g: Array, velocity: Array) -> None:
    """Like a ball rolling downhill: steps that agree build up speed, and zigzags cancel."""
    velocity *= MOMENTUM
    velocity += g  # velocity ← 0.9 velocity + g
    W -= eta * velocity


def rmsprop(eta: float, t: int, W: Array, g: Array, v: Array) -> None:
    """Divides by the gradient's recent size, so that all weights move at a similar speed."""
    v *= RMSPROP_DECAY
    v += (1 - RMSPROP_DECAY) * g * g  # v ← 0.99 v + 0.01 g²
    W -= eta * g / (np.sqrt(v) + EPSILON)


def adam(eta: float, t: int, W: Array, g: Array, m: Array, v: Array) -> None:
    """Momentum and RMSProp together: m̂ is the recent mean of g, and v̂ the recent mean of g².

    Textbooks write m ← β₁ m + (1 − β₁) g, and m̂ = m / (1 − β₁ᵗ). Here the factor (1 − β₁) is moved
    from the first formula to the second, and likewise for v. That is quicker, and m̂ and v̂ are the same.
    """
    beta_1, beta_2 = MOMENTUM, ADAM_DECAY
    m *= scalar(beta_1)  # `scalar` only makes it a float32, for speed
    m += g  # m ← β₁ m + g
    v *= scalar(beta_2)
    g *= g
    v += g  # v ← β₂ v + g²
    # The bias correction makes up for m and v having started at zero.
    m_correction = (1 - beta_1) / (1 - beta_1**t)  # m̂ = m_correction · m
    v_correction = (1 - beta_2) / (1 - beta_2**t)  # v̂ = v_correction · v
    # W ← W − η m̂ / (√v̂ + ε), with the top and the bottom of the fraction divided by `root`.
    root = math.sqrt(v_correction)
    step = np.sqrt(v, out=g)  # reuses the memory of g
    step += EPSILON / root  # (√v̂ + ε) / root
    np.divide(m, step, out=step)
    step *= eta * m_correction / root
    W -= step


class Rule(NamedTuple):
    label: str
    update: Callable[..., None]
    remembers: tuple[str, ...] = ()  # its arrays, by their names in saved files
    decays_weights: bool = False  # if so, the trainer shrinks W before each update


OptimizerName = Literal["sgd", "momentum", "rmsprop", "adam", "adamw"]
RULES: dict[OptimizerName, Rule] = {
    "sgd": Rule("SGD", sgd),
    "momentum": Rule("Momentum", momentum, ("velocity",)),
    "rmsprop": Rule("RMSProp", rmsprop, ("squares",)),
    "adam": Rule("Adam", adam, ("velocity", "squares")),
    "adamw": Rule("AdamW", adam, ("velocity", "squares"), decays_weights=True),
}


class Optimizer:
    """Applies a rule to a network's parameters, and keeps the arrays that the rule remembers."""

    def __init__(self, name: OptimizerName, parameters: Array) -> None:
        self.rule = RULES[name]
        self.updates = 0
        self.memory = {
            each: aligned_zeros(parameters.shape, parameters.dtype) for each in self.rule.remembers
        }

    def step(self, eta: float, parts: list[Part]) -> None:
        self.updates += 1
        for part in stoppable(
            parts
        ):  # each calls the rule with its own W, g and part of the memory
            part.update(self.rule.update, eta, self.updates, self.memory)
        if self.updates % 128 == 0:
            for array in self.memory.values():
                flush_tiny_values(array)
