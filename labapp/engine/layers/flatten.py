"""Dense layers know nothing of above and beside. They take a picture as one long list."""

import math
from typing import Literal

from labapp.engine.arrays import Array, Weights
from labapp.engine.layers.base import Context, Layer, Pass
from labapp.engine.shapes import Holds, Shape


class Flatten(Layer):
    """Makes one flat list: of maps row by row and pixel by pixel, or of a window step by step."""

    title = "Flatten"
    takes = Holds.MAPS | Holds.FLAT
    group = "Images"
    kind: Literal["flatten"] = "flatten"

    def accepts(self, shape: Shape) -> bool:
        """A sequence too, if it always has the same length."""
        return super().accepts(shape) or (shape.holds is Holds.VECTORS and shape.steps.is_fixed)

    def forward(self, weights: Weights, inputs: list[Array], context: Context) -> Pass:
        (X,) = inputs

        def backward(upstream: Array, gradients: Weights) -> list[Array]:
            return [upstream.reshape(X.shape)]

        return X.reshape(len(X), math.prod(X.shape[1:])), backward

    def output_shape(self, inputs: list[Shape]) -> Shape:
        return Shape.flat(math.prod(inputs[0]))

    def summary(self) -> str:
        return "all in one list"
