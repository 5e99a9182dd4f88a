"""The layer that most networks are made of: every input is wired to every unit."""

from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeInt

from labapp.engine.activations import ACTIVATION_LABELS, ACTIVATIONS, ActivationName
from labapp.engine.arrays import (
    Array,
    Sizes,
    Weights,
    as_rows,
    holds_indices,
    ones,
    times_transposed,
)
from labapp.engine.initialisation import INITIALISATION_LABELS, Initialisation, draw_weights
from labapp.engine.layers.base import Context, Pass, WeightedLayer
from labapp.engine.lookup import add_to_rows, look_up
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
    initialisation: Annotated[Initialisation, Control(INITIALISATION_LABELS, advanced=True)] = (
        Field(default="glorot", description="How the weights are drawn before training.")
    )
    bias: Annotated[bool, Control(advanced=True)] = Field(
        default=True, description="Whether each unit adds a learned number b to its sum."
    )
    off: tuple[NonNegativeInt, ...] = ()  # units, counted from 0, that put out 0

    def forward(self, weights: Weights, inputs: list[Array], context: Context) -> Pass:
        (X,) = inputs  # (..., features)
        rows = as_rows(X)
        W = weights["W"]  # (units, features)
        one_hot = holds_indices(X)  # true only for words: see engine/lookup.py
        a = look_up(W.T, rows) if one_hot else times_transposed(rows, W)
        if self.bias:
            a += weights["b"]
        Z, slope = ACTIVATIONS[self.activation].apply(a)
        context.record("a", a)
        if self.off:
            Z = self._silenced(Z)

        def backward(upstream: Array, gradients: Weights) -> list[Array]:
            delta = as_rows(upstream)
            if self.activation != "none":
                delta = delta * slope()
            if self.off:
                delta = self._silenced(delta)
            context.record("delta", delta)
            # Every example used the same W and b, so their gradients add up.
            if self.bias:
                ones(len(delta), delta.dtype).dot(delta, out=gradients["b"])
            if one_hot:
                add_to_rows(gradients["W"].T, rows, delta)
                return []
            delta.T.dot(rows, out=gradients["W"])
            return [delta.dot(W).reshape(X.shape)] if context.needs_input_gradient else []

        return Z if rows is X else Z.reshape(*X.shape[:-1], len(W)), backward

    def _silenced(self, values: Array) -> Array:
        silenced = values.copy()
        silenced[:, self.units_off] = 0
        return silenced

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
        return super().work(inputs) * (2 if inputs[0].is_one_hot else inputs[0][-1])

    def summary(self) -> str:
        size = "one per class" if self.units is None else counted(self.units, "unit")
        label = ACTIVATION_LABELS[self.activation]
        return size if self.activation == "none" else f"{size} · {label}"

    def formulas(self) -> tuple[str, ...]:
        weighted_sum = "a = W X + b" if self.bias else "a = W X"
        return weighted_sum, "Z = " + ACTIVATIONS[self.activation].formula("a")
