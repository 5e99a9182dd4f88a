"""A recurrent layer reads a sentence word by word, and passes a hidden state h from each to the next.

Every step uses the same weights: W for the word and U for the state. This file has the loop through
time, forward and back, and `cells.py` has what happens in one step.

A cell has one or more weighted sums, such as one for each gate, and their weights are stacked.
Direction 0 reads left to right, and direction 1, if there is one, right to left.

    W  (directions, sums × units, features)      b    (directions, sums × units)
    U  (directions, sums × units, units)         b_U  the same, in a GRU only

For the views, a trace keeps these values and the cell's gates, as (batch, T, directions, units):

    hidden            h after reading the word
    hidden_gradient   ∂L/∂h, through this word's output and through every later step
    a, delta          the weighted sums and δ = ∂L/∂a, which are sums × units wide
"""

from abc import abstractmethod
from collections.abc import Callable
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from labapp.background import pause_point
from labapp.engine.arrays import Array, Sizes, Weights, holds_indices
from labapp.engine.initialisation import InitialisationSetting, draw_weights
from labapp.engine.layers.base import Context, Layer, Pass, WeightedLayer
from labapp.engine.packing import PackedTrace, Packing, resized
from labapp.engine.products import StackedWeights, sum_outer_products, sum_rows
from labapp.engine.settings import Control
from labapp.engine.shapes import Holds, Shape
from labapp.words import counted

GIVES_LABELS = {"every": "Every step", "last": "The last step"}

# Takes ∂L/∂h⟨t⟩ and ∂L/∂c⟨t⟩, and two arrays to fill with ∂L/∂(W x) and ∂L/∂(U h). Those are one and
# the same δ, except in a GRU. Returns ∂L/∂h⟨t−1⟩ and ∂L/∂c⟨t−1⟩.
StepBackward = Callable[[Array, Array, Array, Array], tuple[Array, Array]]
# h⟨t⟩, c⟨t⟩, the step's backward function, and its values for a trace.
Step = tuple[Array, Array, StepBackward, dict[str, Array]]


class Recurrent(WeightedLayer):
    group = "Sequences"
    takes = Holds.VECTORS | Holds.ONE_HOT
    penalised = ("W", "U")
    mixes_steps = marks_order = True
    sums: ClassVar[tuple[str, ...]]  # what each block of `units` rows in W, U and b is for
    has_second_bias: ClassVar[bool] = False  # b_U, which is added to U h

    units: Annotated[int, Control(suggestions=(2, 4, 8, 16, 32, 64, 128))] = Field(
        default=32, ge=1, le=1024, description="How many numbers the hidden state holds, each way."
    )
    bidirectional: Annotated[bool, Control()] = Field(
        default=False,
        description="A second set of units reads from right to left, so that later "
        "steps count too.",
    )
    gives: Annotated[Literal["every", "last"], Control(GIVES_LABELS)] = Field(
        default="every",
        description="The hidden state at every step, for an answer at each, or only the one at "
        "the end, to judge the whole sequence.",
    )
    initialisation: InitialisationSetting = "glorot"

    @abstractmethod
    def step(self, Wx: Array, U: StackedWeights, h_before: Array, c_before: Array) -> Step:
        """Reads one word of every sentence. `Wx[k]` is W x + b for the sum `sums[k]`.

        `Wx[k]`, h and c are (directions, sentences, units). Only an LSTM uses c, the cell state.
        """

    def forward(self, weights: Weights, inputs: list[Array], context: Context) -> Pass:
        (X,) = inputs  # (batch, T, features)
        W = StackedWeights(weights["W"], weights["b"], len(self.sums))
        U = StackedWeights(weights["U"], weights.get("b_U"), len(self.sums))
        packing = Packing(context.real_words(X), self.directions, self.gives == "last")
        trace = PackedTrace(packing, context)
        x = packing.pack(X)  # (directions, words, features): in reading order, without padding
        Wx = W.times(x)  # W x⟨t⟩ + b does not depend on h, so it is done for all words at once

        hidden, before = np.empty((2, *x.shape[:2], self.units), Wx.dtype)  # h⟨t⟩ and h⟨t−1⟩
        h = c = np.zeros((self.directions, len(X), self.units), Wx.dtype)  # h⟨0⟩ = c⟨0⟩ = 0
        backwards = []
        for t in packing.steps:  # t is a slice: word t of every sentence that has one
            if context.is_slow:
                pause_point()
            h, c = resized(h, t), resized(c, t)  # drops the sentences that have ended
            before[:, t] = h
            h, c, step_backward, shown = self.step(Wx[:, :, t], U, h, c)
            hidden[:, t] = h
            backwards.append(step_backward)
            trace.add(shown)
        trace.record(hidden=hidden)

        def backward(upstream: Array, gradients: Weights) -> list[Array]:
            dh = packing.pack_output_gradient(upstream)  # ∂L/∂h⟨t⟩, through the output alone
            delta, delta_U = self._back_through_time(dh, packing.steps, backwards, context)
            trace.record(hidden_gradient=dh, delta=delta)
            # Every word of every sentence used the same weights, so their gradients add up.
            sum_outer_products(delta, x, into=gradients["W"])  # ∂L/∂W = Σ_t δ⟨t⟩ x⟨t⟩ᵀ
            sum_outer_products(delta_U, before, into=gradients["U"])  # ∂L/∂U = Σ_t δ⟨t⟩ h⟨t−1⟩ᵀ
            sum_rows(delta, into=gradients["b"])  # ∂L/∂b = Σ_t δ⟨t⟩
            if self.has_second_bias:
                sum_rows(delta_U, into=gradients["b_U"])  # ∂L/∂b_U = Σ_t δ⟨t⟩, with the δ for U
            if not context.needs_input_gradient or holds_indices(X):
                return []
            dx = W.transposed_times(delta)  # ∂L/∂x⟨t⟩ = Wᵀ δ⟨t⟩
            return [packing.unpack_sum(dx)]  # both directions read the same word, so they add up

        return packing.output(hidden), backward

    def _back_through_time(
        self, dh: Array, steps: list[slice], backwards: list[StepBackward], context: Context
    ) -> tuple[Array, Array]:
        """Returns δ⟨t⟩ for W and for U. For a trace, `dh` gains the gradient from later steps."""
        delta = np.empty((*dh.shape[:2], len(self.sums) * self.units), dh.dtype)
        delta_U = np.empty_like(delta) if self.has_second_bias else delta
        dh_later = dc_later = np.zeros_like(dh[:, steps[-1]])  # nothing comes after the last word
        for t, step_backward in zip(reversed(steps), reversed(backwards), strict=True):
            if context.is_slow:
                pause_point()
            # h⟨t⟩ went to the output and to step t + 1, so ∂L/∂h⟨t⟩ is the sum of two gradients.
            dh_now = resized(dh_later, t) + dh[:, t]  # adds zeros for sentences that end at word t
            if context.trace is not None:
                dh[:, t] = dh_now
            dc = resized(dc_later, t)
            dh_later, dc_later = step_backward(dh_now, dc, delta[:, t], delta_U[:, t])
        return delta, delta_U

    @property
    def directions(self) -> int:
        return 2 if self.bidirectional else 1

    def output_shape(self, inputs: list[Shape]) -> Shape:
        width = self.directions * self.units
        return inputs[0].with_features(width) if self.gives == "every" else Shape.flat(width)

    def alternatives(self, inputs: list[Shape]) -> dict[str, Layer]:
        if self.gives == "last":
            return {"Give every step": self.changed(gives="every")}
        return {"Give the last step": self.changed(gives="last")}

    def looking_back(self) -> tuple[str, Layer] | None:
        return ("Read one way", self.changed(bidirectional=False)) if self.bidirectional else None

    def parameter_shapes(self, inputs: list[Shape]) -> dict[str, Sizes]:
        b = (self.directions, len(self.sums) * self.units)
        shapes = {"W": (*b, inputs[0][-1]), "U": (*b, self.units), "b": b}
        return shapes | {"b_U": b} if self.has_second_bias else shapes

    def tables(self, inputs: list[Shape]) -> dict[str, int]:
        return {"W": -1} if inputs[0].is_one_hot else {}

    def initial_weights(self, inputs: list[Shape], random: np.random.Generator) -> Weights:
        shapes = self.parameter_shapes(inputs)
        weights = {name: np.zeros(shape, np.float32) for name, shape in shapes.items()}
        for name in ("W", "U"):
            shape = shapes[name]
            weights[name] = draw_weights(self.initialisation, shape, shape[-1], self.units, random)
        return weights

    def work(self, inputs: list[Shape]) -> int:
        length, features = inputs[0]
        each_sum = self.units + (2 if inputs[0].is_one_hot else features)
        return length * self.directions * len(self.sums) * self.units * each_sum

    def values_held(self, inputs: list[Shape]) -> int:
        per_unit = 3 * len(self.sums) + 4  # W x, a and δ for each sum, and about four states
        return inputs[0][0] * self.directions * self.units * per_unit

    def summary(self) -> str:
        size = counted(self.units, "unit")
        if self.bidirectional:
            size += " each way"
        return f"{size} · last step" if self.gives == "last" else size
