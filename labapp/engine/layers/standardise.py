"""A penalty treats all weights alike, which is fair only if their features have the same scale."""

from collections.abc import Iterable
from typing import Literal

import numpy as np

from labapp.engine.arrays import Array, Sizes, Weights
from labapp.engine.layers.base import Context, Layer, Pass
from labapp.engine.shapes import Holds, Shape

# A share of the features' mean variance. Without it, a feature that hardly varies among a few
# training pictures would be huge for a new one.
CUSHION = 0.1
EPSILON = 1e-8  # prevents a division by zero


class Standardise(Layer):
    """Centres and scales each feature, by a mean and spread measured once on the training rows."""

    title = "Standardise"
    takes = Holds.FLAT
    group = "Images"
    kind: Literal["standardise"] = "standardise"

    def forward(self, weights: Weights, inputs: list[Array], context: Context) -> Pass:
        (X,) = inputs  # (batch, features)
        spread = weights["spread"]
        return (X - weights["mean"]) / spread, lambda upstream, gradients: [upstream / spread]

    def awaits_measuring(self, weights: Weights) -> bool:
        return not weights["mean"].any() and bool((weights["spread"] == 1).all())

    def measure(self, weights: Weights, pieces: Iterable[Array]) -> None:
        count, sums = 0, np.zeros((2, len(weights["mean"])))
        for X in pieces:
            count += len(X)
            sums += [X.sum(axis=0, dtype=float), np.square(X, dtype=float).sum(axis=0)]
        mean, mean_square = sums / count
        variance = np.maximum(mean_square - mean**2, 0)
        if np.isfinite(variance).all():
            weights["mean"][:] = mean
            weights["spread"][:] = np.sqrt(variance + CUSHION * variance.mean() + EPSILON)

    def state_shapes(self, inputs: list[Shape]) -> dict[str, Sizes]:
        return dict.fromkeys(("mean", "spread"), inputs[0][-1:])

    def initial_weights(self, inputs: list[Shape], random: np.random.Generator) -> Weights:
        features = inputs[0][-1]
        return {"mean": np.zeros(features, np.float32), "spread": np.ones(features, np.float32)}

    def summary(self) -> str:
        return "by the training rows"

    def formulas(self) -> tuple[str, ...]:
        return (r"Z = \frac{X - \mu}{\sigma}",)
