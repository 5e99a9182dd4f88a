"""An edge is an edge wherever it lies, so one small set of weights can serve a whole picture.

A convolution is a Dense layer applied to every patch. A patch is a small square of the input, with
all of its channels.

In the formulas, f counts the filters, (y, x) is a place in the output, (i, j) a place in the patch,
and c a channel.
"""

import math
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from labapp.engine.activations import ACTIVATION_LABELS, ACTIVATIONS, ActivationName
from labapp.engine.arrays import Array, Sizes, Weights
from labapp.engine.initialisation import InitialisationSetting, draw_weights
from labapp.engine.layers.base import Context, Layer, Pass, WeightedLayer
from labapp.engine.maps import window_count
from labapp.engine.patches import Patches, sum_each_map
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
    initialisation: InitialisationSetting = "he"
    bias: Annotated[bool, Control(advanced=True)] = Field(
        default=True, description="Whether each filter adds a learned number b to its sums."
    )

    def forward(self, weights: Weights, inputs: list[Array], context: Context) -> Pass:
        (X,) = inputs  # (batch, height, width, channels)
        W, b = weights["W"], weights.get("b")  # (filters, size, size, channels), (filters,)

        # The patch for (y, x) is p_ijc = X[stride·y + i, stride·x + j, c], after X is padded.
        patches = Patches(X, self.size, self.stride, self.padding)
        a = patches.weighted_sums(W, b)  # a_yxf = Σ_ijc W_fijc p_ijc + b_f
        Z, slope = ACTIVATIONS[self.activation].apply(a)  # (batch, rows, columns, filters)
        context.record("a", a)

        def backward(upstream: Array, gradients: Weights) -> list[Array]:
            delta = slope() * upstream  # δ = ∂L/∂a = ∂Z/∂a · ∂L/∂Z
            context.record("delta", delta)
            # Every patch of every example used the same W and b, so their gradients add up.
            patches.sum_outer_products(delta, into=gradients["W"])  # ∂L/∂W_fijc = Σ δ_yxf p_ijc
            if b is not None:
                sum_each_map(delta, into=gradients["b"])  # ∂L/∂b_f = Σ δ_yxf
            if not context.needs_input_gradient:
                return []
            # ∂L/∂p_ijc = Σ_f W_fijc δ_yxf, and a pixel adds this up over the patches that hold it.
            return [patches.input_gradient(W, delta)]

        return Z, backward

    def output_shape(self, inputs: list[Shape]) -> Shape:
        # Each side becomes ⌊(side + 2 · padding − size) / stride⌋ + 1.
        padded = (side + 2 * self.padding for side in inputs[0][:2])
        height, width = (window_count(side, self.size, self.stride) for side in padded)
        return Shape.maps(height, width, self.filters)

    def objection(self, inputs: list[Shape]) -> str | None:
        if self.size <= self._largest_size(inputs[0]):
            return None
        ending = ", even with the padding." if self.padding else "."
        return f"A {self.size}×{self.size} filter does not fit in {inputs[0].description}{ending}"

    def alternatives(self, inputs: list[Shape]) -> dict[str, Layer]:
        if self.size > (largest := self._largest_size(inputs[0])):
            return {f"Make it {largest}×{largest}": self.changed(size=largest)}
        if self.size % 2 and self.padding < self.size // 2:  # its maps lose their edges
            return {"Pad the convolution": self.changed(padding=self.size // 2)}
        return {}

    def _largest_size(self, maps: Shape) -> int:
        return min(maps[:2]) + 2 * self.padding

    def parameter_shapes(self, inputs: list[Shape]) -> dict[str, Sizes]:
        W = (self.filters, self.size, self.size, inputs[0][-1])
        return {"W": W, "b": (self.filters,)} if self.bias else {"W": W}

    def initial_weights(self, inputs: list[Shape], random: np.random.Generator) -> Weights:
        filters, height, width, channels = shape = self.parameter_shapes(inputs)["W"]
        fan_in, fan_out = height * width * channels, height * width * filters
        W = draw_weights(self.initialisation, shape, fan_in, fan_out, random)
        return {"W": W, "b": np.zeros(self.filters, np.float32)} if self.bias else {"W": W}

    def work(self, inputs: list[Shape]) -> int:
        return math.prod(self.output_shape(inputs)) * self.size**2 * inputs[0][-1]

    def values_held(self, inputs: list[Shape]) -> int:
        (height, _, channels), shape = inputs[0], self.output_shape(inputs)
        in_patches = (height + 2 * self.padding) * self.size * channels * shape[1]
        return math.prod(shape) + in_patches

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
