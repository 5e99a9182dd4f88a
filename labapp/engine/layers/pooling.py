"""That a pattern is there matters more than exactly where, so a map can be made smaller.

The largest number in a square is the largest of its rows' largest numbers, and likewise for a
sum. So pooling works along the width, and then down the height.
"""

import math
from collections.abc import Callable, Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from labapp.engine.arrays import Array, Weights
from labapp.engine.layers.base import Context, Layer, Pass
from labapp.engine.maps import batch_first, batch_last, window_count, window_places
from labapp.engine.settings import Control
from labapp.engine.shapes import Holds, Shape

MODE_LABELS = {"max": "Max", "average": "Average", "sum": "Sum"}
HEIGHT, WIDTH = 0, 2  # the axes of maps with the batch last


class Pooling(Layer):
    """Shrinks each map, by keeping one number for each window. It has nothing to learn."""

    title = "Pooling"
    takes = Holds.MAPS
    group = "Images"
    kind: Literal["pooling"] = "pooling"

    mode: Annotated[Literal["max", "average", "sum"], Control(MODE_LABELS)] = Field(
        default="max", description="Which number stands for a window."
    )
    size: Annotated[int, Control(suggestions=(2, 3, 4))] = Field(
        default=2, ge=1, le=32, description="How many pixels wide and high a window is."
    )
    stride: Annotated[int, Control(suggestions=(1, 2, 3, 4))] = Field(
        default=2, ge=1, le=32, description="How many pixels the window moves at a time."
    )
    is_global: Annotated[bool, Control()] = Field(
        default=False,
        title="Global",
        description="The window is the whole map, which leaves a flat list: one number per map.",
    )

    def window(self, input_shape: Sequence[int]) -> tuple[int, int]:
        """Its height and width."""
        return (input_shape[0], input_shape[1]) if self.is_global else (self.size, self.size)

    def forward(self, weights: Weights, inputs: list[Array], context: Context) -> Pass:
        (X,) = inputs  # (batch, height, width, channels)
        height, width = self.window(X.shape[1:])
        narrow, width_backward = self._pool_along(WIDTH, width, batch_last(X))
        pooled, height_backward = self._pool_along(HEIGHT, height, narrow)
        Z = batch_first(pooled / (height * width) if self.mode == "average" else pooled)

        def backward(upstream: Array, gradients: Weights) -> list[Array]:
            if not context.needs_input_gradient:
                return []
            gradient = batch_last(upstream.reshape(Z.shape))
            if self.mode == "average":
                gradient = gradient / (height * width)
            return [batch_first(width_backward(height_backward(gradient)))]

        return Z[:, 0, 0] if self.is_global else Z, backward

    def _pool_along(
        self, axis: int, size: int, maps: Array
    ) -> tuple[Array, Callable[[Array], Array]]:
        before = (slice(None),) * axis
        places = [(*before, each) for each in window_places(maps.shape[axis], size, self.stride)]
        so_far = [maps[places[0]]]  # the result after each place in the window
        combine = np.maximum if self.mode == "max" else np.add
        for place in places[1:]:
            so_far.append(combine(so_far[-1], maps[place]))

        def backward(gradient: Array) -> Array:
            d_maps = np.zeros(maps.shape, maps.dtype)
            for index in reversed(range(size)):
                share = gradient
                if self.mode == "max" and index:
                    # All goes to the place that beat those before it. In a tie, the first wins.
                    share = gradient * (so_far[index] > so_far[index - 1])
                    gradient = gradient - share
                if size > self.stride:  # the windows overlap
                    d_maps[places[index]] += share
                else:
                    d_maps[places[index]] = share
            return d_maps

        return so_far[-1], backward

    def output_shape(self, inputs: list[Shape]) -> Shape:
        *sides, channels = inputs[0]
        if self.is_global:
            return Shape.flat(channels)
        height, width = (window_count(side, self.size, self.stride) for side in sides)
        return Shape.maps(height, width, channels)

    def objection(self, inputs: list[Shape]) -> str | None:
        if self.is_global or self.size <= min(inputs[0][:2]):
            return None
        return f"A {self.size}×{self.size} window does not fit in {inputs[0].description}."

    def alternatives(self, inputs: list[Shape]) -> dict[str, Layer]:
        room = min(inputs[0][:2])
        return {f"Make it {room}×{room}": self.changed(size=room)} if self.size > room > 1 else {}

    def work(self, inputs: list[Shape]) -> int:
        return math.prod(self.output_shape(inputs)) * math.prod(self.window(inputs[0]))

    def values_held(self, inputs: list[Shape]) -> int:
        if self.is_global:
            return math.prod(inputs[0])
        height, width, channels = self.output_shape(inputs)
        return self.size * (inputs[0][0] + height) * width * channels

    def summary(self) -> str:
        if self.is_global:
            return f"global {self.mode}"
        return f"{self.mode} {self.size}×{self.size} · stride {self.stride}"

    def formulas(self) -> tuple[str, ...]:
        count = "H W" if self.is_global else self.size**2
        of = {"max": r"\max", "sum": r"\sum", "average": rf"\frac{{1}}{{{count}}} \sum"}[self.mode]
        if self.is_global:
            return (rf"Z_c = {of}_{{y,x}} X_{{yxc}}",)
        step = self.stride if self.stride > 1 else ""
        return (rf"Z_{{yxc}} = {of}_{{i,j}} X_{{{step}y+i,\,{step}x+j,\,c}}",)
