"""A unit that cannot count on its neighbours being there has to learn something useful itself."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from labapp.engine.arrays import Array, Weights
from labapp.engine.layers.base import Context, Layer, Pass
from labapp.engine.settings import Control
from labapp.engine.shapes import Holds


class Dropout(Layer):
    """Silences numbers at random, in training only."""

    title = "Dropout"
    takes = Holds.NUMBERS
    kind: Literal["dropout"] = "dropout"

    rate: Annotated[float, Control(suggestions=(0.1, 0.2, 0.3, 0.5))] = Field(
        default=0.2, ge=0, lt=1, description="The chance p that a number is set to zero."
    )

    def forward(self, weights: Weights, inputs: list[Array], context: Context) -> Pass:
        if context.random is None:
            return super().forward(weights, inputs, context)
        (X,) = inputs
        if (real := context.mask_for(X)) is None:
            kept = context.random.random(X.shape, np.float32) >= self.rate
        else:  # only real words get random numbers, so padding cannot change which are kept
            kept = np.zeros(X.shape, bool)
            chances = context.random.random((real.sum(), *X.shape[real.ndim :]), np.float32)
            kept[real] = chances >= self.rate
        # The kept numbers are scaled up, so that the next layer gets the same total on average.
        factor = kept.astype(X.dtype) / (1 - self.rate)

        def backward(upstream: Array, gradients: Weights) -> list[Array]:
            return [upstream * factor]

        return X * factor, backward

    def summary(self) -> str:
        return f"drops {self.rate * 100:g}% in training"

    def formulas(self) -> tuple[str, ...]:
        return (r"Z = \frac{m X}{1 - p}", r"m \in \{0, 1\}")
