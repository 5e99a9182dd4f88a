"""A recurrent layer reads a sentence word by word, and carries a hidden state h from each to the next.

Every step uses the same weights: W for the word and U for the state. This file has the loop through
time, forward and back, and `cells.py` has what happens in one step. Both directions run at once,
along a first axis; `engine/packing.py` explains the order of the words.

    W  (directions, sums × units, features)      b    (directions, sums × units)
    U  (directions, sums × units, units)         b_U  the same, in a GRU only

Direction 0 reads left to right. A trace holds these, and each cell's own values, in sentence order,
as (batch, T, directions, units), with zeros for padding:

    hidden            h after reading the word
    hidden_gradient   ∂L/∂h, through this word's output and through every later step
    a, delta          the weighted sums and δ = ∂L/∂a, sums × units wide like the rows of W
"""

from abc import abstractmethod
from collections.abc import Callable
from typing import Annotated, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field

from labapp.engine.arrays import Array, Sizes, Weights, holds_indices, ones
from labapp.engine.initialisation import INITIALISATION_LABELS, Initialisation, draw_weights
from labapp.engine.layers.base import Context, Layer, Pass, WeightedLayer
from labapp.engine.lookup import add_to_rows, look_up
from labapp.engine.packing import Packing
from labapp.engine.settings import Control
from labapp.engine.shapes import Holds, Shape
from labapp.words import counted

GIVES_LABELS = {"every": "Every step", "last": "The last step"}


class Blame(NamedTuple):
    """What one step hands back."""

    delta: Array  # ∂L/∂(W x + b)
    delta_U: Array  # ∂L/∂(U h), which differs only in a GRU
    memory: Array | None = None  # ∂L/∂(the memory that the step was given)


# Takes ∂L/∂hidden and ∂L/∂memory. If the two are one value, it adds the second to the first.
StepBack = Callable[[Array, Array], Blame]


class Step(NamedTuple):
    hidden: Array
    memory: Array  # what the next step gets unweighted: an LSTM's cell, or h itself
    backward: StepBack
    a: Array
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
    def step(self, from_word: Array, from_state: Array, memory: Array) -> Step:
        """Takes W x + b and U h, as (sums, directions, sentences, units). It may overwrite U h."""

    def forward(self, weights: Weights, inputs: list[Array], context: Context) -> Pass:
        (X,) = inputs  # (batch, T, features)
        W, U = weights["W"], weights["U"]
        packing = Packing(context.real_words(X), self.directions)
        x = packing.pack(X)  # (directions, words, features)
        from_words = self._weigh_words(x, weights)  # no word waits for the state, so all at once
        U_by_sum = np.ascontiguousarray(self._by_sum(U.swapaxes(1, 2)))

        hidden = np.empty((self.directions, packing.words, self.units), U.dtype)
        earlier = np.empty_like(hidden)  # the state that each word was read with
        h = memory = np.zeros((self.directions, len(X), self.units), U.dtype)
        backwards, traced = [], []
        for rows in packing.steps:
            reading = rows.stop - rows.start  # how many sentences have not ended yet
            earlier[:, rows] = h = h[:, :reading]
            from_state = h @ U_by_sum
            if self.has_second_bias:
                from_state += self._by_sum(weights["b_U"][:, None])
            step = self.step(from_words[:, :, rows], from_state, memory[:, :reading])
            h, memory = step.hidden, step.memory
            hidden[:, rows] = h
            backwards.append(step.backward)
            if context.trace is not None:
                traced.append(step)
        if context.trace is not None:
            self._record_steps(traced, hidden, packing, context)

        def backward(upstream: Array, gradients: Weights) -> list[Array]:
            pack = packing.pack_each if self.gives == "every" else packing.pack_last
            d_hidden = pack(upstream)
            delta, delta_U = self._back_through_time(backwards, packing, d_hidden, U)
            if context.trace is not None:
                context.record("hidden_gradient", packing.unpack(d_hidden))
                context.record("delta", packing.unpack(delta))
            # Every word of every sentence used the same weights, so their gradients add up.
            np.matmul(delta_U.swapaxes(1, 2), earlier, out=gradients["U"])
            np.matmul(ones(packing.words, U.dtype), delta, out=gradients["b"])
            if self.has_second_bias:
                np.matmul(ones(packing.words, U.dtype), delta_U, out=gradients["b_U"])
            if holds_indices(X):
                for way in range(self.directions):
                    add_to_rows(gradients["W"][way].T, x[way], delta[way])
                return []
            np.matmul(delta.swapaxes(1, 2), x, out=gradients["W"])
            return [packing.unpack(delta @ W).sum(axis=2)] if context.needs_input_gradient else []

        Z = packing.unpack(hidden) if self.gives == "every" else packing.last(hidden)
        return Z.reshape(*Z.shape[:-2], self.directions * self.units), backward

    def _back_through_time(
        self, backwards: list[StepBack], packing: Packing, d_hidden: Array, U: Array
    ) -> tuple[Array, Array]:
        """δ for W and for U at every word. It adds the later steps' share to `d_hidden`."""
        delta = np.empty((self.directions, packing.words, U.shape[1]), U.dtype)
        delta_U = np.empty_like(delta) if self.has_second_bias else delta
        by_sum, by_sum_U = self._by_sum(delta), self._by_sum(delta_U)
        from_later = d_memory = d_hidden[:, :0]
        for rows, step_back in zip(reversed(packing.steps), reversed(backwards), strict=True):
            dh = d_hidden[:, rows]
            dh[:, : from_later.shape[1]] += from_later
            blame = step_back(dh, _widened(d_memory, dh))
            by_sum[:, :, rows] = blame.delta
            if delta_U is not delta:
                by_sum_U[:, :, rows] = blame.delta_U
            # Each step back multiplies by U again. That is why a gradient can vanish or explode.
            from_later = delta_U[:, rows] @ U
            if blame.memory is not None:
                d_memory = blame.memory
        return delta, delta_U

    def _weigh_words(self, x: Array, weights: Weights) -> Array:
        """W x + b"""
        W = weights["W"].swapaxes(1, 2)
        if holds_indices(x):
            weighed = self._by_sum(np.stack([look_up(W[way], x[way]) for way in range(len(W))]))
        else:
            weighed = x @ np.ascontiguousarray(self._by_sum(W))
        weighed += self._by_sum(weights["b"][:, None])
        return weighed

    def _by_sum(self, array: Array) -> Array:
        """(directions, n, sums × units) -> a view (sums, directions, n, units)"""
        return array.reshape(*array.shape[:2], len(self.sums), self.units).transpose(2, 0, 1, 3)

    def _record_steps(
        self, steps: list[Step], hidden: Array, packing: Packing, context: Context
    ) -> None:
        context.record("hidden", packing.unpack(hidden))
        if not steps:  # a step of no sentences still names its values
            nothing = np.stack([hidden] * len(self.sums))
            steps = [self.step(nothing, nothing, hidden)]
        a = np.concatenate([step.a for step in steps], axis=2)
        context.record("a", packing.unpack(np.concatenate(a, axis=-1)))
        for name in steps[0].shown:
            values = np.concatenate([step.shown[name] for step in steps], axis=1)
            context.record(name, packing.unpack(values))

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


def _widened(gradient: Array, like: Array) -> Array:
    """With zeros for the sentences that end here, which no later step can blame."""
    if gradient.shape == like.shape:
        return gradient
    wider = np.zeros(like.shape, like.dtype)
    wider[:, : gradient.shape[1]] = gradient
    return wider
