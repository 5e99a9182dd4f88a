"""Without a bend between them, any number of layers would add up to one straight line.

Each activation takes the weighted sums a, and returns Z = f(a) and a way to get the slope f′(a).
The slope is a function so that it costs nothing unless backpropagation asks for it.
"""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from labapp.engine.arrays import LARGE, Array

Bent = tuple[Array, Callable[[], Array]]
LEAK = 0.01


def identity(a: Array) -> Bent:
    return a, lambda: np.ones_like(a)


def sigmoid(a: Array) -> Bent:
    z = np.exp(-np.logaddexp(0, -a))  # 1 / (1 + e^-a), written so that it cannot overflow
    return z, lambda: z * (1 - z)


def tanh(a: Array) -> Bent:
    z = np.tanh(a)
    return z, lambda: 1 - z * z


def relu(a: Array) -> Bent:
    if a.size >= LARGE:  # the same as below, but three times as fast on whole maps
        z = a.clip(0, np.inf)
        return z, lambda: (z > 0).astype(z.dtype)
    z = np.maximum(a, 0)
    return z, lambda: np.sign(z)  # 1 where the unit is on, 0 where it is off


def leaky_relu(a: Array) -> Bent:
    z = np.maximum(a, LEAK * a)
    return z, lambda: np.maximum(np.sign(a), LEAK)


def gelu(a: Array) -> Bent:
    steepness, cubic = math.sqrt(2 / math.pi), 0.044715
    near = np.clip(a, -10, 10)  # the gate is flat beyond this, and a³ could overflow
    t = np.tanh(steepness * near * (1 + cubic * near * near))
    gate = 0.5 * (1 + t)
    return (
        a * gate,
        lambda: gate + 0.5 * near * (1 - t * t) * steepness * (1 + 3 * cubic * near * near),
    )


class ActivationKind(NamedTuple):
    label: str
    symbol: str  # in LaTeX
    apply: Callable[[Array], Bent]

    def formula(self, argument: str) -> str:
        return f"{self.symbol}({argument})" if self.symbol else argument


ActivationName = Literal["none", "sigmoid", "tanh", "relu", "leaky-relu", "gelu"]
ACTIVATIONS: dict[ActivationName, ActivationKind] = {
    "none": ActivationKind("None", "", identity),
    "sigmoid": ActivationKind("Sigmoid", r"\sigma", sigmoid),
    "tanh": ActivationKind("tanh", r"\mathrm{tanh}", tanh),
    "relu": ActivationKind("ReLU", r"\mathrm{ReLU}", relu),
    "leaky-relu": ActivationKind("Leaky ReLU", r"\mathrm{LeakyReLU}", leaky_relu),
    "gelu": ActivationKind("GELU", r"\mathrm{GELU}", gelu),
}
ACTIVATION_LABELS = {name: kind.label for name, kind in ACTIVATIONS.items()}
