"""The layer that most networks are made of: every input is wired to every unit.

In the course's notation, for layer r, X is Z⁽ʳ⁻¹⁾: the output of the layer before. `forward` returns
Z⁽ʳ⁾ and a function, `backward`. That gets ∂L/∂Z from the next layer, fills in the gradients of W and
b, and returns ∂L/∂X for the layer before. Every kind of layer works in this way.
"""

from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeInt

from labapp.engine.activations import ACTIVATION_LABELS, ACTIVATIONS, ActivationName, identity
from labapp.engine.arrays import Array, Sizes, Weights, as_rows, from_rows, holds_indices
from labapp.engine.initialisation import InitialisationSetting, draw_weights
from labapp.engine.layers.base import Context, Pass, WeightedLayer
from labapp.engine.products import sum_outer_products, sum_rows, sums_back, weighted_sums
from labapp.engine.settings import Control
from labapp.engine.shapes import Holds, Shape
from labapp.words import counted

MOST_UNITS = 4096
UNITS = Control({None: "One per class"}, suggestions=(1, 2, 3, 4, 8, 16, 32, 64, 128, 256))


class Dense(WeightedLayer):
    """Each unit weighs all of its inputs and adds a bias."""

    title = "Dense"
    takes = Holds.FLAT | Holds.VECTORS | Holds.ONE_HOT
    switches: ClassVar[set[str]] = {"frozen", "off"}
    kind: Literal["dense"] = "dense"

    units: Annotated[int | None, UNITS] = Field(
        default=8, ge=1, le=MOST_UNITS, description="How many numbers this layer puts out."
    )
    activation: Annotated[ActivationName, Control(ACTIVATION_LABELS)] = Field(
        default="relu", description="The function that each unit's weighted sum goes through."
    )
    initialisation: InitialisationSetting = "glorot"
    bias: Annotated[bool, Control(advanced=True)] = Field(
        default=True, description="Whether each unit adds a learned number b to its sum."
    )
    off: tuple[NonNegativeInt, ...] = ()  # units, counted from 0, that put out 0

    def forward(self, weights: Weights, inputs: list[Array], context: Context) -> Pass:
        X = as_rows(inputs[0])  # (rows, features): a row for each example, or for each word
        W, b = weights["W"], weights.get("b")  # (units, features), (units,)
        f = ACTIVATIONS[self.activation].apply

        a = weighted_sums(W, X, b)  # a_i = Σ_j W_ij X_j + b_i
        Z, slope = f(a)  # Z_i = f(a_i), and slope() gives f′(a_i): all are (rows, units)
        if self.off:
            Z = self._zero_where_off(Z)
        context.record("a", a)  # only for the views

        def backward(upstream: Array, gradients: Weights) -> list[Array]:
            dZ = as_rows(upstream)  # ∂L/∂Z_i = Σ_k W_ki⁽ʳ⁺¹⁾ δ_k⁽ʳ⁺¹⁾, if the next layer is Dense
            delta = dZ if f is identity else slope() * dZ  # δ_i = f′(a_i) ∂L/∂Z_i
            if self.off:
                delta = self._zero_where_off(delta)
            context.record("delta", delta)
            # Every row used the same W and b, so the rows' gradients add up.
            sum_outer_products(delta, X, into=gradients["W"])  # ∂L/∂W_ij = δ_i X_j
            if b is not None:
                sum_rows(delta, into=gradients["b"])  # ∂L/∂b_i = δ_i
            if not context.needs_input_gradient or holds_indices(X):
                return []  # no layer before this one has weights
            return [from_rows(sums_back(W, delta), like=inputs[0])]  # ∂L/∂X_j = Σ_i W_ij δ_i

        return from_rows(Z, like=inputs[0]), backward

    def _zero_where_off(self, values: Array) -> Array:
        """A unit that the student has switched off passes nothing, forward or back."""
        values = values.copy()
        values[:, self.units_off] = 0
        return values

    @property
    def units_off(self) -> list[int]:
        """Those of `off` that exist: the layer may have shrunk since they were chosen."""
        return sorted({unit for unit in self.off if self.units is None or unit < self.units})

    def switched(self) -> list[str]:
        off = len(self.units_off)
        return super().switched() + ([f"{off:,} off"] if off else [])

    def sized_for(self, outputs: int) -> Self:
        return self.changed(units=outputs) if self.units is None else self

    def output_shape(self, inputs: list[Shape]) -> Shape:
        assert self.units is not None
        return inputs[0].with_features(self.units)

    def parameter_shapes(self, inputs: list[Shape]) -> dict[str, Sizes]:
        units, features = self.output_shape(inputs)[-1], inputs[0][-1]
        return {"W": (units, features), "b": (units,)} if self.bias else {"W": (units, features)}

    def tables(self, inputs: list[Shape]) -> dict[str, int]:
        return {"W": -1} if inputs[0].is_one_hot else {}

    def initial_weights(self, inputs: list[Shape], random: np.random.Generator) -> Weights:
        units, features = shape = self.parameter_shapes(inputs)["W"]
        W = draw_weights(self.initialisation, shape, features, units, random)
        return {"W": W, "b": np.zeros(units, np.float32)} if self.bias else {"W": W}

    def work(self, inputs: list[Shape]) -> int:
        # A one-hot word has at most two ones, and its zeros cost nothing.
        return super().work(inputs) * (2 if inputs[0].is_one_hot else inputs[0][-1])

    def summary(self) -> str:
        size = "one per class" if self.units is None else counted(self.units, "unit")
        label = ACTIVATION_LABELS[self.activation]
        return size if self.activation == "none" else f"{size} · {label}"

    def formulas(self) -> tuple[str, ...]:
        weighted_sum = "a = W X + b" if self.bias else "a = W X"
        return weighted_sum, "Z = " + ACTIVATIONS[self.activation].formula("a")
