"""A decoder goes the opposite way to a classifier: from a short list to ever larger maps."""

import math
from typing import Annotated, Literal

from pydantic import Field

from labapp.engine.arrays import Array, Weights
from labapp.engine.layers.base import Context, Layer, Pass
from labapp.engine.maps import batch_first, batch_last
from labapp.engine.settings import Control
from labapp.engine.shapes import Holds, Shape
from labapp.words import counted

MOST_CHANNELS = 512


class Reshape(Layer):
    """Lays a flat list out as maps. It is the opposite of Flatten."""

    title = "Reshape"
    takes = Holds.FLAT
    group = "Images"
    kind: Literal["reshape"] = "reshape"

    channels: Annotated[int, Control(suggestions=(1, 3, 4, 8, 16))] = Field(
        default=1, ge=1, le=MOST_CHANNELS, description="How many maps the numbers are shared among."
    )
    height: Annotated[int | None, Control({None: "Square"}, (4, 7, 8, 14, 28))] = Field(
        default=None, ge=1, le=4096, description="Of each map. The width follows from it."
    )

    def _sizes(self, count: int) -> tuple[int, int, int]:
        height = self.height or max(1, math.isqrt(count // self.channels))
        return height, count // self.channels // height if self.height else height, self.channels

    def forward(self, weights: Weights, inputs: list[Array], context: Context) -> Pass:
        (X,) = inputs

        def backward(upstream: Array, gradients: Weights) -> list[Array]:
            return [upstream.reshape(X.shape)]

        return X.reshape(len(X), *self._sizes(X.shape[1])), backward

    def objection(self, inputs: list[Shape]) -> str | None:
        if math.prod(self._sizes(count := inputs[0][0])) == count:
            return None
        maps = counted(self.channels, "map" if self.height else "square map")
        high = f" of height {self.height}" if self.height else ""
        return f"{counted(count, 'number')} cannot fill {maps}{high}."

    def alternatives(self, inputs: list[Shape]) -> dict[str, Layer]:
        """The largest square maps that the numbers fill."""
        count = inputs[0][0]
        side = max(side for side in range(1, math.isqrt(count) + 1) if count % side**2 == 0)
        if (channels := count // side**2) > MOST_CHANNELS:
            return {"Make one row": self.changed(channels=1, height=1)}
        label = f"Make {counted(channels, 'map')} of {side}×{side}"
        return {label: self.changed(channels=channels, height=None)}

    def output_shape(self, inputs: list[Shape]) -> Shape:
        return Shape.maps(*self._sizes(inputs[0][0]))

    def summary(self) -> str:
        return f"one list to {counted(self.channels, 'map')}"


class Upsample(Layer):
    """Enlarges each map by repeating every pixel. It is the opposite of Pooling."""

    title = "Upsample"
    takes = Holds.MAPS
    group = "Images"
    kind: Literal["upsample"] = "upsample"

    factor: Annotated[int, Control(suggestions=(2, 3, 4))] = Field(
        default=2, ge=1, le=16, description="How many times wider and higher the maps become."
    )

    def forward(self, weights: Weights, inputs: list[Array], context: Context) -> Pass:
        X, k = batch_last(inputs[0]), self.factor
        height, channels, width, batch = X.shape

        def backward(upstream: Array, gradients: Weights) -> list[Array]:
            # A pixel went to a square of k × k, so its gradient is the sum over that square.
            squares = batch_last(upstream).reshape(height, k, channels, width, k, batch)
            return [batch_first(squares.sum(axis=1).sum(axis=3))]

        return batch_first(X.repeat(k, axis=2).repeat(k, axis=0)), backward

    def output_shape(self, inputs: list[Shape]) -> Shape:
        height, width, channels = inputs[0]
        return Shape.maps(self.factor * height, self.factor * width, channels)

    def summary(self) -> str:
        return f"{self.factor} times as wide"

    def formulas(self) -> tuple[str, ...]:
        return (r"Z_{i, j} = X_{\lfloor i / k \rfloor, \lfloor j / k \rfloor}",)
