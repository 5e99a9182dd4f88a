"""Scaled inputs make training easy. This scales the numbers in the middle of a network too."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from labapp.engine.arrays import Array, Sizes, Weights
from labapp.engine.layers.base import Context, Pass, WeightedLayer
from labapp.engine.settings import Control
from labapp.engine.shapes import Holds, Shape

EPSILON = 1e-5  # prevents a division by zero


def totals(*factors: Array) -> Array:
    """For each feature, the product of the factors, added up over every other axis."""
    axes = "bhwf"[-factors[0].ndim :]
    return np.einsum(",".join([axes] * len(factors)) + "->f", *factors)


class BatchNormalisation(WeightedLayer):
    """Gives each feature or map mean 0 and variance 1 in a batch, then a learned scale and shift."""

    title = "Batch norm"
    takes = Holds.NUMBERS
    kind: Literal["batchnorm"] = "batchnorm"

    momentum: Annotated[float, Control(suggestions=(0.01, 0.1, 0.5), advanced=True)] = Field(
        default=0.1,
        gt=0,
        le=1,
        description="How far each batch moves the running mean and variance, which stand in for "
        "a batch's own outside training.",
    )

    def forward(self, weights: Weights, inputs: list[Array], context: Context) -> Pass:
        (X,) = inputs  # (..., features)
        count, real = X.size // X.shape[-1], None
        mask = context.mask_for(X)
        if mask is not None:  # padding does not count in the mean and the variance
            mask = mask.reshape(mask.shape + (1,) * (X.ndim - mask.ndim))
            real = np.broadcast_to(mask.astype(X.dtype), X.shape)
            count = int(np.count_nonzero(real[..., 0]))
        only_real = [] if real is None else [real]

        # One number alone has no spread to measure.
        from_batch = context.random is not None and self.learns and count > 1
        mean = totals(X, *only_real) / count if from_batch else weights["mean"]
        normal = X - mean
        variance = totals(normal, normal, *only_real) / count if from_batch else weights["variance"]
        if from_batch:
            self._remember(weights, mean, variance * (count / (count - 1)))
        shrink = 1 / np.sqrt(variance + EPSILON)
        normal *= shrink  # X̂ = (X − μ) / √(σ² + ε)
        context.record("normalised", normal)
        Z = normal * weights["gamma"]
        Z += weights["beta"]  # Z = γ X̂ + β

        def backward(upstream: Array, gradients: Weights) -> list[Array]:
            gradients["gamma"][:] = totals(upstream, normal)  # ∂L/∂γ = Σ X̂ ∂L/∂Z
            gradients["beta"][:] = totals(upstream)  # ∂L/∂β = Σ ∂L/∂Z
            if not from_batch:
                return [upstream * (weights["gamma"] * shrink)]
            # Each number also moved the variance and the mean, and so every other output:
            # ∂L/∂X = γ / √(σ² + ε) · (∂L/∂Z − (X̂ ∂L/∂γ + ∂L/∂β) / count)
            dX = normal * (gradients["gamma"] / -count)
            dX -= gradients["beta"] / count
            if real is not None:
                dX *= real
            dX += upstream
            dX *= weights["gamma"] * shrink
            return [dX]

        return Z, backward

    @property
    def mixes_examples(self) -> bool:
        return self.learns

    def _remember(self, weights: Weights, mean: Array, variance: Array) -> None:
        if np.isfinite(variance).all():  # one overflow would spoil the averages for good
            weights["mean"] += self.momentum * (mean - weights["mean"])
            weights["variance"] += self.momentum * (variance - weights["variance"])

    def parameter_shapes(self, inputs: list[Shape]) -> dict[str, Sizes]:
        return dict.fromkeys(("gamma", "beta"), inputs[0][-1:])

    def state_shapes(self, inputs: list[Shape]) -> dict[str, Sizes]:
        return dict.fromkeys(("mean", "variance"), inputs[0][-1:])

    def initial_weights(self, inputs: list[Shape], random: np.random.Generator) -> Weights:
        starts = {"gamma": 1, "beta": 0, "mean": 0, "variance": 1}
        return {name: np.full(inputs[0][-1], start, np.float32) for name, start in starts.items()}

    def summary(self) -> str:
        return "mean 0, variance 1"

    def formulas(self) -> tuple[str, ...]:
        return (
            r"\hat{X} = \frac{X - \mu}{\sqrt{\sigma^2 + \epsilon}}",
            r"Z = \gamma \hat{X} + \beta",
        )
