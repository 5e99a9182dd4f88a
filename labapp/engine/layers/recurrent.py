"""A recurrent layer reads a sentence word by word, and passes a hidden state h from each to the next.

Every step uses the same weights: W for the word and U for the state. This file has the loop through
time, forward and back, and `cells.py` has what happens in one step.

A cell has one or more weighted sums, such as one for each gate, and their weights are stacked.
Direction 0 reads left to right, and direction 1, if there is one, right to left.

    W  (directions, sums × units, features)      b    (directions, sums × units)
    U  (directions, sums × units, units)         b_U  the same, in a GRU only

A trace holds these, and each cell's own values, as (batch, T, directions, units):

    hidden            h after reading the word
    hidden_gradient   ∂L/∂h, through this word's output and through every later step
    a, delta          the weighted sums and δ = ∂L/∂a, which are sums × units wide
"""

from abc import abstractmethod
from collections.abc import Callable
from typing import Annotated, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field

from labapp.engine.arrays import Array, Sizes, Weights, holds_indices
from labapp.engine.initialisation import INITIALISATION_LABELS, Initialisation, draw_weights
from labapp.engine.layers.base import Context, Layer, Pass, WeightedLayer
from labapp.engine.packing import PackedTrace, Packing, resized
from labapp.engine.products import StackedWeights, sum_outer_products, sum_rows
from labapp.engine.settings import Control
from labapp.engine.shapes import Holds, Shape
from labapp.words import counted

GIVES_LABELS = {"every": "Every step", "last": "The last step"}


class StepGradients(NamedTuple):
    delta: Array  # ∂L/∂(W x + b), with the sums side by side
    delta_U: Array  # ∂L/∂(U h), which differs from that only in a GRU
    dh: Array  # ∂L/∂h, for the h that the step started from
    dc: Array  # ∂L/∂c likewise


StepBackward = Callable[[Array, Array], StepGradients]  # takes ∂L/∂h and ∂L/∂c, for the new h and c


class Step(NamedTuple):
    h: Array  # the new hidden state
    c: Array  # the new cell state, which only an LSTM uses
    backward: StepBackward
    shown: dict[str, Array]  # for a trace


class Recurrent(WeightedLayer):
    group = "Sequences"
    takes = Holds.VECTORS | Holds.ONE_HOT
    penalised = ("W", "U")
    sums: ClassVar[tuple[str, ...]]  # what each block of `units` rows in W, U and b is for
    has_second_bias: ClassVar[bool] = False

    units: Annotated[int, Control(suggestions=(2, 4, 8, 16, 32, 64, 128))] = Field(
        default=32, ge=1, le=1024, description="How many numbers the hidden state holds, each way."
    )
    bidirectional: Annotated[bool, Control()] = Field(
        default=False,
        description="A second set of units reads from right to left, so that the words after a "
        "word count too.",
    )
    gives: Annotated[Literal["every", "last"], Control(GIVES_LABELS)] = Field(
        default="every",
        description="The hidden state at every word, to tag words, or only the one at the end, to "
        "judge the whole sentence.",
    )
    initialisation: Annotated[Initialisation, Control(INITIALISATION_LABELS, advanced=True)] = (
        Field(default="glorot", description="How the weights are drawn before training.")
    )

    @abstractmethod
    def step(self, Wx: Array, U: StackedWeights, h_before: Array, c_before: Array) -> Step:
        """Reads one word of every sentence. `Wx[k]` is W x + b for the sum `sums[k]`.

        It and the states are (directions, sentences, units).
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
        h = c = np.zeros((self.directions, len(X), self.units), Wx.dtype)
        backwards = []
        for t in packing.steps:  # t picks out word t of every sentence that is that long
            h, c = resized(h, t), resized(c, t)
            before[:, t] = h
            h, c, step_backward, shown = self.step(Wx[:, :, t], U, h, c)
            hidden[:, t] = h
            backwards.append(step_backward)
            trace.add(shown)
        trace.record(hidden=hidden)

        def backward(upstream: Array, gradients: Weights) -> list[Array]:
            dh = packing.pack_output_gradient(upstream)  # ∂L/∂h⟨t⟩, through the output alone
            delta, delta_U = self._back_through_time(dh, packing.steps, backwards)
            trace.record(hidden_gradient=dh, delta=delta)
            # Every word of every sentence used the same weights, so their gradients add up.
            sum_outer_products(delta, x, into=gradients["W"])  # ∂L/∂W = Σ_t δ⟨t⟩ x⟨t⟩ᵀ
            sum_outer_products(delta_U, before, into=gradients["U"])  # ∂L/∂U = Σ_t δ⟨t⟩ h⟨t−1⟩ᵀ
            sum_rows(delta, into=gradients["b"])  # ∂L/∂b = Σ_t δ⟨t⟩
            if self.has_second_bias:
                sum_rows(delta_U, into=gradients["b_U"])
            if not context.needs_input_gradient or holds_indices(X):
                return []
            dx = W.transposed_times(delta)  # ∂L/∂x⟨t⟩ = Wᵀ δ⟨t⟩
            return [packing.unpack_sum(dx)]  # both directions read the same word, so they add up

        return packing.output(hidden), backward

    def _back_through_time(
        self, dh: Array, steps: list[slice], backwards: list[StepBackward]
    ) -> tuple[Array, Array]:
        """δ⟨t⟩ for W and for U, from the last word to the first. It completes `dh` on the way."""
        delta = np.empty((*dh.shape[:2], len(self.sums) * self.units), dh.dtype)
        delta_U = np.empty_like(delta) if self.has_second_bias else delta
        dh_later = dc_later = np.zeros_like(dh[:, steps[-1]])  # nothing comes after the last word
        for t, step_backward in zip(reversed(steps), reversed(backwards), strict=True):
            dh[:, t] += resized(dh_later, t)  # h⟨t⟩ went to step t + 1 as well as to the output
            back = step_backward(dh[:, t], resized(dc_later, t))
            delta[:, t], dh_later, dc_later = back.delta, back.dh, back.dc
            if self.has_second_bias:
                delta_U[:, t] = back.delta_U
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

    def parameter_shapes(self, inputs: list[Shape]) -> dict[str, Sizes]:
        b = (self.directions, len(self.sums) * self.units)
        shapes = {"W": (*b, inputs[0][-1]), "U": (*b, self.units), "b": b}
        return shapes | {"b_U": b} if self.has_second_bias else shapes

    def tables(self, inputs: list[Shape]) -> dict[str, int]:
        return {"W": -1} if inputs[0].is_one_hot else {}

    def initial_weights(self, inputs: list[Shape], random: np.random.Generator) -> Weights:
        weights = {}
        for name, shape in self.parameter_shapes(inputs).items():
            if name in ("W", "U"):
                weights[name] = draw_weights(
                    self.initialisation, shape, shape[-1], self.units, random
                )
            else:
                weights[name] = np.zeros(shape, np.float32)
        return weights

    def work(self, inputs: list[Shape]) -> int:
        length, features = inputs[0]
        each_sum = self.units + (2 if inputs[0].is_one_hot else features)
        return length * self.directions * len(self.sums) * self.units * each_sum

    def values_held(self, inputs: list[Shape]) -> int:
        return inputs[0][0] * self.directions * (3 * len(self.sums) + 4) * self.units

    def summary(self) -> str:
        size = counted(self.units, "unit")
        if self.bidirectional:
            size += " each way"
        return f"{size} · last step" if self.gives == "last" else size
