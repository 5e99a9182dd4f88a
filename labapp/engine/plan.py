"""A plan is a network's layers in the order in which they run, with every size known."""

import math
from dataclasses import dataclass
from functools import cached_property

from labapp.engine.arrays import Sizes
from labapp.engine.layers import Layer
from labapp.engine.shapes import Shape


@dataclass(frozen=True)
class Stage:
    """A layer in its place in a network, with every size known."""

    id: str
    layer: Layer
    sources: tuple[str, ...]
    input_shapes: list[Shape]
    shape: Shape
    parameter_shapes: dict[str, Sizes]

    @property
    def parameters(self) -> int:
        return sum(math.prod(shape) for shape in self.parameter_shapes.values())

    @cached_property
    def array_shapes(self) -> dict[str, Sizes]:
        """All that a checkpoint holds for this layer: its parameters, then its state."""
        return self.parameter_shapes | self.layer.state_shapes(self.input_shapes)

    @cached_property
    def tables(self) -> dict[str, int]:
        """The parameters that words are looked up in, each with its axis that counts the words."""
        return self.layer.tables(self.input_shapes)

    @cached_property
    def work(self) -> int:
        """About how many multiplications one example takes."""
        return self.layer.work(self.input_shapes) if self.sources else 0

    @cached_property
    def values_held(self) -> int:
        """About how many numbers a pass keeps for one example."""
        return self.layer.values_held(self.input_shapes or [self.shape])


Plan = tuple[Stage, ...]  # from the Input to the Output
