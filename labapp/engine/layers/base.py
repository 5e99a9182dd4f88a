"""What every kind of layer provides. A layer holds settings and maths, but never weights."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from labapp.engine.arrays import Array, NetworkWeights, Shape, Weights
from labapp.engine.settings import Settings

# Takes ∂L/∂output, fills in the layer's own gradients, and returns ∂L/∂input for each input.
Backward = Callable[[Array, Weights], list[Array]]
Pass = tuple[Array, Backward]


@dataclass(slots=True)
class Context:
    """What a layer may know about the pass that it is part of."""

    random: np.random.Generator | None = None  # given only in training
    mask: Array | None = None  # False where an example is padding
    trace: NetworkWeights | None = None  # if given, named intermediates are kept here
    # The network sets these as it goes from layer to layer.
    layer_id: str = ""
    needs_input_gradient: bool = True

    def record(self, name: str, value: Array) -> None:
        if self.trace is not None:
            self.trace.setdefault(self.layer_id, {})[name] = value.copy()


class Layer(Settings):
    """A subclass's docstring is its help in the window."""

    title: ClassVar[str]
    group: ClassVar[str | None] = "Basics"  # its heading in the palette
    max_inputs: ClassVar[int] = 1
    penalised: ClassVar[tuple[str, ...]] = ("W",)  # what L1, L2 and decay act on: never biases

    kind: str

    def sized_for(self, outputs: int) -> Self:
        """This layer with any size that follows the data filled in."""
        return self

    def output_shape(self, inputs: list[Shape]) -> Shape:
        return inputs[0]

    def parameter_shapes(self, inputs: list[Shape]) -> dict[str, Shape]:
        return {}

    def initial_weights(self, inputs: list[Shape], random: np.random.Generator) -> Weights:
        return {}

    def forward(self, weights: Weights, inputs: list[Array], context: Context) -> Pass:
        """The output, and the function that backpropagates through this very pass."""
        return inputs[0], lambda upstream, gradients: [upstream]

    def summary(self) -> str:
        """The settings that matter most, in a few words."""
        return ""

    def formulas(self) -> tuple[str, ...]:
        """What the layer computes, in LaTeX."""
        return ()
