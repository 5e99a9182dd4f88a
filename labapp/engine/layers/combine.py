"""Layers that join branches. A wire that skips some layers gives the gradient a short way back."""

from functools import reduce
from typing import Literal

import numpy as np

from labapp.engine.arrays import Array, Weights
from labapp.engine.layers.base import Context, Layer, Pass
from labapp.engine.shapes import Holds, Shape

MOST_BRANCHES = 8


def _listed(shapes: list[Shape]) -> str:
    return " and ".join(shape.description for shape in shapes)


class Add(Layer):
    """Adds up its inputs, number by number. Wire an earlier card to it for a skip connection."""

    title = "Add"
    takes = Holds.NUMBERS
    group = "Combine"
    max_inputs = MOST_BRANCHES
    kind: Literal["add"] = "add"

    def forward(self, weights: Weights, inputs: list[Array], context: Context) -> Pass:
        def backward(upstream: Array, gradients: Weights) -> list[Array]:
            return [upstream] * len(inputs)

        return reduce(np.add, inputs), backward

    def objection(self, inputs: list[Shape]) -> str | None:
        if len(set(inputs)) > 1:
            return f"Add needs inputs of one shape, but gets {_listed(inputs)}."
        return None

    def summary(self) -> str:
        return "number by number"

    def formulas(self) -> tuple[str, ...]:
        return (r"Z = X_1 + X_2 + \dots",)


class Concatenate(Layer):
    """Joins lists end to end, or stacks maps, in the order in which they were wired."""

    title = "Concatenate"
    takes = Holds.NUMBERS
    group = "Combine"
    max_inputs = MOST_BRANCHES
    kind: Literal["concatenate"] = "concatenate"

    def forward(self, weights: Weights, inputs: list[Array], context: Context) -> Pass:
        def backward(upstream: Array, gradients: Weights) -> list[Array]:
            ends = np.cumsum([X.shape[-1] for X in inputs])
            return np.split(upstream, ends[:-1], axis=-1)

        return np.concatenate(inputs, axis=-1), backward

    def objection(self, inputs: list[Shape]) -> str | None:
        if len({shape[:-1] for shape in inputs}) > 1:
            return (
                "Concatenate needs inputs of one kind, and maps of one size, "
                f"but gets {_listed(inputs)}."
            )
        return None

    def output_shape(self, inputs: list[Shape]) -> Shape:
        return inputs[0].with_features(sum(shape[-1] for shape in inputs))

    def summary(self) -> str:
        return "end to end"

    def formulas(self) -> tuple[str, ...]:
        return (r"Z = (X_1, X_2, \dots)",)
