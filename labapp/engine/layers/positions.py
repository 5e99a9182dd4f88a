"""Attention treats its inputs as a bag: shuffle them, and its outputs are only shuffled too.

Adding a different vector at each position is what lets it tell "dog bites man" from "man bites dog".
"""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from labapp.engine.arrays import Array, Sizes, Weights
from labapp.engine.layers.base import Context, Pass, WeightedLayer
from labapp.engine.layers.words import FIRST_SPREAD
from labapp.engine.settings import Control
from labapp.engine.shapes import Holds, Shape

ENCODINGS = {"learned": "Learned", "sinusoidal": "Sinusoidal"}


def sinusoids(length: int, width: int) -> Array:
    """(length, width): pairs of a sine and a cosine, each pair turning more slowly than the last."""
    t, i = np.arange(length)[:, None], np.arange(width)
    angles = t / 10_000 ** (i // 2 * 2 / width)
    return np.where(i % 2 == 0, np.sin(angles), np.cos(angles))


class Positions(WeightedLayer):
    """Adds to each step's vector another that stands for its position, so that order matters."""

    title = "Positions"
    takes = Holds.VECTORS
    group = "Attention"
    penalised = ()
    marks_order = True
    kind: Literal["positions"] = "positions"

    encoding: Annotated[Literal["learned", "sinusoidal"], Control(ENCODINGS)] = Field(
        default="learned",
        description="Learned vectors are weights, a row for each position in the longest training "
        "example. Sinusoidal ones are fixed waves, and suit any length.",
    )

    def forward(self, weights: Weights, inputs: list[Array], context: Context) -> Pass:
        (X,) = inputs  # (batch, T, width)
        _, T, width = X.shape
        if self.encoding == "sinusoidal":
            P = sinusoids(T, width).astype(X.dtype)
        else:  # positions past the table's end share its last row
            rows = np.minimum(np.arange(T), len(weights["P"]) - 1)
            P = weights["P"][rows]
        context.record("positions", P)

        def backward(upstream: Array, gradients: Weights) -> list[Array]:
            if self.encoding == "learned":
                gradients["P"][:] = 0
                np.add.at(gradients["P"], rows, upstream.sum(axis=0))  # ∂L/∂P_t = Σ ∂L/∂Z⟨t⟩
            return [upstream]

        return X + P, backward

    @property
    def learns(self) -> bool:
        return self.encoding == "learned" and not self.frozen

    def parameter_shapes(self, inputs: list[Shape]) -> dict[str, Sizes]:
        return {"P": (inputs[0].longest, inputs[0][-1])} if self.encoding == "learned" else {}

    def initial_weights(self, inputs: list[Shape], random: np.random.Generator) -> Weights:
        shapes = self.parameter_shapes(inputs).items()
        return {name: FIRST_SPREAD * random.standard_normal(s, np.float32) for name, s in shapes}

    def summary(self) -> str:
        return self.encoding

    def formulas(self) -> tuple[str, ...]:
        added = r"Z^{\langle t \rangle} = X^{\langle t \rangle} + P_t"
        if self.encoding == "learned":
            return (added,)
        return added, r"P_{t, 2i} = \sin(t / 10000^{2i/d})", r"P_{t, 2i+1} = \cos(t / 10000^{2i/d})"
