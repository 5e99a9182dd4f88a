"""An edge is an edge wherever it lies, so one small set of weights can serve a whole picture.

A convolution is a Dense layer applied to every patch. `engine/maps.py` explains the order of axes.
"""

import math
from typing import Annotated, Literal

import numpy as np
from numpy.lib.stride_tricks import as_strided
from pydantic import Field

from labapp.engine.activations import ACTIVATION_LABELS, ACTIVATIONS, ActivationName
from labapp.engine.arrays import Array, Sizes, Weights, blank, ones
from labapp.engine.initialisation import INITIALISATION_LABELS, Initialisation, draw_weights
from labapp.engine.layers.base import Context, Layer, Pass, WeightedLayer
from labapp.engine.maps import (
    batch_first,
    batch_last,
    in_strips,
    summed_products,
    window_count,
    window_places,
)
from labapp.engine.settings import Control
from labapp.engine.shapes import Holds, Shape
from labapp.words import counted

MOST_FILTERS = 512


class Convolution(WeightedLayer):
    """Slides small filters over a picture. Each filter makes a map of where its pattern is."""

    title = "Convolution"
    takes = Holds.MAPS
    group = "Images"
    kind: Literal["convolution"] = "convolution"

    filters: Annotated[int, Control(suggestions=(1, 4, 6, 8, 16, 32, 64))] = Field(
        default=8,
        ge=1,
        le=MOST_FILTERS,
        description="The depth: how many maps this layer puts out.",
    )
    size: Annotated[int, Control(suggestions=(1, 3, 5, 7))] = Field(
        default=3, ge=1, le=32, description="How many pixels wide and high each filter is."
    )
    stride: Annotated[int, Control(suggestions=(1, 2, 3))] = Field(
        default=1, ge=1, le=32, description="How many pixels a filter moves at a time."
    )
    padding: Annotated[int, Control(suggestions=(0, 1, 2, 3))] = Field(
        default=0, ge=0, le=32, description="How many zeros are added on every side."
    )
    activation: Annotated[ActivationName, Control(ACTIVATION_LABELS)] = Field(
        default="relu", description="The function that each weighted sum goes through."
    )
    initialisation: Annotated[Initialisation, Control(INITIALISATION_LABELS, advanced=True)] = (
        Field(default="he", description="How the weights are drawn before training.")
    )
    bias: Annotated[bool, Control(advanced=True)] = Field(
        default=True, description="Whether each filter adds a learned number b to its sums."
    )

    def forward(self, weights: Weights, inputs: list[Array], context: Context) -> Pass:
        (X,) = inputs  # (batch, height, width, channels)
        W = weights["W"]  # (filters, size, size, channels)
        height, width, filters = self.output_shape([Shape.maps(*X.shape[1:])])
        as_maps = (height, filters, width, len(X))

        patches = in_strips(self._patches(self._padded(X)), W.size)
        a = blank((height, filters, width * len(X)), X.dtype)
        np.matmul(W.reshape(filters, -1), patches, out=in_strips(a, W.size))
        if self.bias:
            a += weights["b"][:, None]
        Z, slope = ACTIVATIONS[self.activation].apply(a)
        context.record("a", batch_first(a.reshape(as_maps)))

        def backward(upstream: Array, gradients: Weights) -> list[Array]:
            delta = batch_last(upstream).reshape(Z.shape)
            if self.activation != "none":
                delta = delta * slope()
            context.record("delta", batch_first(delta.reshape(as_maps)))
            # Every patch of every example used the same W and b, so their gradients add up.
            dW = summed_products(patches, in_strips(delta, W.size)).T
            gradients["W"][:] = dW.reshape(W.shape)
            if self.bias:
                gradients["b"][:] = (delta @ ones(width * len(X), delta.dtype)).sum(axis=0)
            return [self._blame_pixels(delta, W, X.shape)] if context.needs_input_gradient else []

        return batch_first(Z.reshape(as_maps)), backward

    def _padded(self, X: Array) -> Array:
        if not self.padding:
            return batch_last(X)
        batch, height, width, channels = X.shape
        edge = self.padding
        padded = blank((height + 2 * edge, channels, width + 2 * edge, batch), X.dtype, 0)
        batch_first(padded)[:, edge:-edge, edge:-edge] = X
        return padded

    def _patches(self, maps: Array) -> Array:
        """For each row of the output, a matrix with one patch in each column."""
        height, channels, width, batch = maps.shape
        size, stride = self.size, self.stride
        down, across = window_count(height, size, stride), window_count(width, size, stride)
        # Each row is copied once for each column of the filter, shifted along by that much.
        shifted = blank((height, size, channels, across, batch), maps.dtype)
        for column, pixels in enumerate(window_places(width, size, stride)):
            shifted[:, column] = maps[:, :, pixels]
        # Any `size` rows on end now hold a row of patches, so these overlap instead of copying.
        row, _, line, _, value = shifted.strides
        shape = (down, size * size * channels, across * batch)
        return as_strided(shifted, shape, (stride * row, line, value), writeable=False)

    def _blame_pixels(self, delta: Array, W: Array, input_shape: Sizes) -> Array:
        """∂L/∂X. A pixel is to blame through every patch that it was in: `_patches` in reverse."""
        batch, height, width, channels = input_shape
        size, stride, edge = self.size, self.stride, self.padding
        across = window_count(width + 2 * edge, size, stride)
        # A row of pixels meets the filter's last row first, as the filter slides down over it.
        upside_down = np.ascontiguousarray(W[:, ::-1].transpose(1, 0, 2, 3))
        dX = blank((height, channels, width + 2 * edge, batch), delta.dtype, 0)
        shifted = blank((height, size, channels, across, batch), delta.dtype)
        rows = in_strips(shifted.reshape(height, size * channels, -1), W.size)
        blames = in_strips(delta.reshape(-1, across * batch), W.size)
        for y in range(height):
            # Output rows from `first` up to `end` had this row of pixels in their patches.
            first = max(0, window_count(y + edge, size, stride))
            end = min(len(delta), (y + edge) // stride + 1)
            filter_row = y + edge - first * stride  # the one that met it in output row `first`
            met = upside_down[size - 1 - filter_row :: stride][: max(0, end - first)]
            blame = blames[:, first * self.filters : end * self.filters]
            np.matmul(met.reshape(-1, size * channels).T, blame, out=rows[y])
        for column, pixels in enumerate(window_places(width + 2 * edge, size, stride)):
            dX[:, :, pixels] += shifted[:, column]
        return batch_first(dX[:, :, edge : edge + width])

    def output_shape(self, inputs: list[Shape]) -> Shape:
        padded = (side + 2 * self.padding for side in inputs[0][:2])
        height, width = (window_count(side, self.size, self.stride) for side in padded)
        return Shape.maps(height, width, self.filters)

    def objection(self, inputs: list[Shape]) -> str | None:
        if self.size <= self._room(inputs[0]):
            return None
        ending = ", even with the padding." if self.padding else "."
        return f"A {self.size}×{self.size} filter does not fit in {inputs[0].description}{ending}"

    def alternatives(self, inputs: list[Shape]) -> dict[str, Layer]:
        if self.size > (room := self._room(inputs[0])):
            return {f"Make it {room}×{room}": self.changed(size=room)}
        if self.size % 2 and self.padding < self.size // 2:  # it trims the edges of its maps
            return {"Pad the convolution": self.changed(padding=self.size // 2)}
        return {}

    def _room(self, maps: Shape) -> int:
        return min(maps[:2]) + 2 * self.padding

    def parameter_shapes(self, inputs: list[Shape]) -> dict[str, Sizes]:
        W = (self.filters, self.size, self.size, inputs[0][-1])
        return {"W": W, "b": (self.filters,)} if self.bias else {"W": W}

    def initial_weights(self, inputs: list[Shape], random: np.random.Generator) -> Weights:
        shape, area = self.parameter_shapes(inputs)["W"], self.size**2
        W = draw_weights(self.initialisation, shape, area * shape[-1], area * self.filters, random)
        return {"W": W, "b": np.zeros(self.filters, np.float32)} if self.bias else {"W": W}

    def work(self, inputs: list[Shape]) -> int:
        return math.prod(self.output_shape(inputs)) * self.size**2 * inputs[0][-1]

    def values_held(self, inputs: list[Shape]) -> int:
        (height, _, channels), shape = inputs[0], self.output_shape(inputs)
        return math.prod(shape) + (height + 2 * self.padding) * self.size * channels * shape[1]

    def summary(self) -> str:
        parts = [f"{counted(self.filters, 'filter')} {self.size}×{self.size}"]
        if self.activation != "none":
            parts.append(ACTIVATION_LABELS[self.activation])
        if self.stride > 1:
            parts.append(f"stride {self.stride}")
        if self.padding:
            parts.append(f"pad {self.padding}")
        return " · ".join(parts)

    def formulas(self) -> tuple[str, ...]:
        step = self.stride if self.stride > 1 else ""
        total = rf"a_{{yxf}} = \sum_{{i,j,c}} W_{{fijc}} X_{{{step}y+i,\,{step}x+j,\,c}}"
        if self.bias:
            total += " + b_f"
        return total, "Z = " + ACTIVATIONS[self.activation].formula("a")
