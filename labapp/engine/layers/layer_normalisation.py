"""Batch normalisation looks across the examples. This looks along one vector, and needs no batch."""

from typing import Literal

import numpy as np

from labapp.engine.arrays import Array, Sizes, Weights, as_rows, from_rows
from labapp.engine.layers.base import Context, Pass, WeightedLayer
from labapp.engine.layers.batch_normalisation import EPSILON
from labapp.engine.products import row_means, sum_rows
from labapp.engine.shapes import Holds, Shape


class LayerNormalisation(WeightedLayer):
    """Gives each vector's own numbers mean 0 and variance 1, then a learned scale and shift."""

    title = "Layer norm"
    short_title = "Norm"
    takes = Holds.FLAT | Holds.VECTORS
    group = "Attention"
    kind: Literal["layernorm"] = "layernorm"

    def forward(self, weights: Weights, inputs: list[Array], context: Context) -> Pass:
        X = as_rows(inputs[0])  # (rows, width): a row for each example, or for each step
        gamma, beta = weights["gamma"], weights["beta"]

        normal = X - row_means(X)  # X − μ
        shrink = 1 / np.sqrt(row_means(normal, normal) + EPSILON)
        normal *= shrink  # X̂ = (X − μ) / √(σ² + ε)
        Z = normal * gamma
        Z += beta  # Z = γ X̂ + β
        context.record("normalised", from_rows(normal, like=inputs[0]))

        def backward(upstream: Array, gradients: Weights) -> list[Array]:
            dZ = as_rows(upstream)
            np.einsum("rj,rj->j", dZ, normal, out=gradients["gamma"])  # ∂L/∂γ = Σ X̂ ∂L/∂Z
            sum_rows(dZ, into=gradients["beta"])  # ∂L/∂β = Σ ∂L/∂Z
            # Each number also moved its row's mean and variance. With g = γ ∂L/∂Z:
            # ∂L/∂X = (g − mean(g) − X̂ mean(g X̂)) / √(σ² + ε)
            g = dZ * gamma
            through_variance = normal * row_means(g, normal)
            g -= row_means(g)
            g -= through_variance
            g *= shrink
            return [from_rows(g, like=inputs[0])]

        return from_rows(Z, like=inputs[0]), backward

    def parameter_shapes(self, inputs: list[Shape]) -> dict[str, Sizes]:
        return dict.fromkeys(("gamma", "beta"), inputs[0][-1:])

    def initial_weights(self, inputs: list[Shape], random: np.random.Generator) -> Weights:
        width = inputs[0][-1]
        return {"gamma": np.ones(width, np.float32), "beta": np.zeros(width, np.float32)}

    def summary(self) -> str:
        return "mean 0 · variance 1"

    def formulas(self) -> tuple[str, ...]:
        return (
            r"\hat{X} = \frac{X - \mu}{\sqrt{\sigma^2 + \epsilon}}",
            r"Z = \gamma \hat{X} + \beta",
        )
