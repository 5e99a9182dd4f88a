"""Without an activation between them, any number of layers would equal one linear layer.

Each activation takes the weighted sums a, and returns Z = f(a) and a way to get the slope f′(a).
The slope is a function so that it costs nothing unless backpropagation asks for it.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from labapp.engine.arrays import Array
from labapp.engine.fast import one_where_positive, positive_part

Activated = tuple[Array, Callable[[], Array]]
LEAK = 0.01


def identity(a: Array) -> Activated:
    return a, lambda: np.ones_like(a)


def sigmoid(a: Array) -> Activated:
    Z = 1 / (1 + np.exp(np.minimum(-a, 80)))  # the limit keeps e^-a from overflowing
    return Z, lambda: Z * (1 - Z)


def tanh(a: Array) -> Activated:
    Z = np.tanh(a)
    return Z, lambda: 1 - Z * Z


def relu(a: Array) -> Activated:
    Z = positive_part(a)  # max(0, a)
    return Z, lambda: one_where_positive(Z)


def leaky_relu(a: Array) -> Activated:
    Z = np.maximum(a, LEAK * a)
    return Z, lambda: np.maximum(np.sign(a), LEAK)


def gelu(a: Array) -> Activated:
    c, cubic = math.sqrt(2 / math.pi), 0.044715
    near = np.clip(a, -10, 10)  # t is ±1 beyond this, and a³ could overflow
    t = np.tanh(c * near * (1 + cubic * near * near))
    gate = 0.5 * (1 + t)
    return a * gate, lambda: gate + 0.5 * near * (1 - t * t) * c * (1 + 3 * cubic * near * near)


@dataclass(frozen=True, kw_only=True)
class ActivationKind:
    """All that the lab knows about one activation."""

    label: str
    apply: Callable[[Array], Activated]

    symbol: str  # in LaTeX, as are the next three
    definition: str  # the right side of f(a) = …
    slope_definition: str  # the right side of f′(a) = …
    where: tuple[str, ...] = ()  # equations for any other letters in those two

    description: str
    slope_description: str
    working: str  # f(a) as plain text, with {a} for a number
    slope_working: str = ""  # f′(a) likewise, with {Z}; empty if there is nothing to work out

    # Outside this range of Z the slope is under a twentieth of its largest: the unit is saturated.
    saturates_outside: tuple[float, float] | None = None
    can_die: bool = False  # whether Z and f′ are both 0 for every negative a
    has_corner: bool = False  # whether f′ jumps at a = 0

    def formula(self, argument: str) -> str:
        return f"{self.symbol}({argument})" if self.symbol else argument

    def slope(self, a: Array) -> Array:
        """f′(a)"""
        return self.apply(a)[1]()


ActivationName = Literal["none", "sigmoid", "tanh", "relu", "leaky-relu", "gelu"]
ACTIVATIONS: dict[ActivationName, ActivationKind] = {
    "none": ActivationKind(
        label="None",
        apply=identity,
        symbol="",
        definition="a",
        slope_definition="1",
        description="With no activation, the sum passes on unchanged.",
        slope_description="With no activation, f′ is 1.",
        working="{a}",
    ),
    "sigmoid": ActivationKind(
        label="Sigmoid",
        apply=sigmoid,
        symbol=r"\sigma",
        definition=r"\frac{e^a}{1 + e^a}",
        slope_definition="Z (1 - Z)",
        description="The sigmoid squeezes each sum to between 0 and 1.",
        slope_description="For the sigmoid, f′ = Z (1 − Z).",
        working="σ({a})",
        slope_working="{Z} · (1 − {Z})",
        saturates_outside=(0.0125, 0.9875),
    ),
    "tanh": ActivationKind(
        label="tanh",
        apply=tanh,
        symbol=r"\mathrm{tanh}",
        definition=r"\frac{e^a - e^{-a}}{e^a + e^{-a}}",
        slope_definition="1 - Z^2",
        description="tanh squeezes each sum to between −1 and 1.",
        slope_description="For tanh, f′ = 1 − Z².",
        working="tanh({a})",
        slope_working="1 − {Z}²",
        saturates_outside=(-0.975, 0.975),
    ),
    "relu": ActivationKind(
        label="ReLU",
        apply=relu,
        symbol=r"\mathrm{ReLU}",
        definition=r"\max(0, a)",
        slope_definition=r"1 \;\text{if}\; a > 0, \;\text{else}\; 0",
        description="ReLU keeps a positive sum, and turns a negative one into 0.",
        slope_description="For ReLU, f′ is 1 where a is positive, and otherwise 0.",
        working="max(0, {a})",
        can_die=True,
        has_corner=True,
    ),
    "leaky-relu": ActivationKind(
        label="Leaky ReLU",
        apply=leaky_relu,
        symbol=r"\mathrm{LeakyReLU}",
        definition=r"\max(0.01 a, a)",
        slope_definition=r"1 \;\text{if}\; a > 0, \;\text{else}\; 0.01",
        description="Leaky ReLU keeps a positive sum, and a hundredth of a negative one.",
        slope_description="For leaky ReLU, f′ is 1 where a is positive, and otherwise 0.01.",
        working="max(0.01 · ({a}), {a})",
        has_corner=True,
    ),
    "gelu": ActivationKind(
        label="GELU",
        apply=gelu,
        symbol=r"\mathrm{GELU}",
        definition=r"\tfrac{a}{2}(1 + t)",
        slope_definition=r"\tfrac{1}{2}(1 + t) + \tfrac{c a}{2}(1 - t^2)(1 + 0.134145 a^2)",
        where=(r"t = \tanh(c (a + 0.044715 a^3))", r"c = \sqrt{2 / \pi}"),
        description="GELU is a ReLU with its corner rounded off.",
        slope_description="f′ is the slope of GELU at a.",
        working="GELU({a})",
    ),
}
ACTIVATION_LABELS = {name: kind.label for name, kind in ACTIVATIONS.items()}
