"""A plan is a network's layers in the order in which they run, with every size known."""

import math
from dataclasses import dataclass
from functools import cached_property

from labapp.engine.arrays import Array, Sizes
from labapp.engine.layers import Layer
from labapp.engine.shapes import Shape

# Bounds for one piece of a long prediction: on its memory, and on its time, to tens of milliseconds.
VALUES_AT_ONCE = 2_000_000
WORK_AT_ONCE = 1_000_000_000  # multiplications
WORK_OF_A_VALUE = 100  # multiplications that take as long as all else that is done to one value


@dataclass(frozen=True)
class Stage:
    """A layer in its place in a network, with every size known."""

    id: str
    layer: Layer
    sources: tuple[str, ...]
    input_shapes: list[Shape]
    shape: Shape
    parameter_shapes: dict[str, Sizes]
    parts: tuple["Stage", ...] = ()  # if its card stands for several layers, a plan has those
    part_of: str = ""  # the id of that card

    @property
    def card(self) -> str:
        """The id of the card that shows it."""
        return self.part_of or self.id

    @property
    def parameters(self) -> int:
        own = sum(math.prod(shape) for shape in self.parameter_shapes.values())
        return own + sum(part.parameters for part in self.parts)

    @property
    def weight_names(self) -> list[str]:
        """Weights start with a capital, as W and U do. Biases, scales and shifts do not."""
        return [name for name in self.parameter_shapes if name[0].isupper()]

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
        if self.parts:
            return sum(part.work for part in self.parts)
        return self.layer.work(self.input_shapes) if self.sources else 0

    @cached_property
    def values_held(self) -> int:
        """About how many numbers a pass keeps for one example."""
        return self.layer.values_held(self.input_shapes or [self.shape])


Plan = tuple[Stage, ...]  # from the Input to the Output


def after_weights(plan: Plan) -> set[str]:
    """The layers that have any weights between them and the Input."""
    weighted, after = {stage.id for stage in plan if stage.parameter_shapes}, set[str]()
    for stage in plan:
        if any(id in weighted or id in after for id in stage.sources):
            after.add(stage.id)
    return after


def after_features(plan: Plan) -> Plan:
    """The layers that still have to run, if the pictures' features were worked out beforehand."""
    return tuple(stage for stage in plan[1:] if not stage.layer.is_precomputed)


def largest_quick_input(plan: Plan) -> int:
    """The most numbers in a batch whose pass is over too soon to need pause points."""
    cost = sum(stage.work + WORK_OF_A_VALUE * stage.values_held for stage in plan)
    return math.prod(plan[0].shape) * (WORK_AT_ONCE // cost)


def cost_of_one(plan: Plan, X: Array) -> tuple[int, int]:
    """The values held and the multiplications, for one example like these."""
    running = after_features(plan) if plan[0].shape.is_maps and X.ndim == 2 else plan
    values, work = sum(each.values_held for each in running), sum(each.work for each in running)
    # Those counts are for a sequence of typical length.
    longer = max(1, X.shape[1] // plan[0].shape[0]) if plan[0].shape.is_sequence else 1
    return values * longer, work * longer


def examples_at_once(plan: Plan, X: Array) -> int:
    """How many examples like these to put through the network together, for a prediction."""
    values, work = cost_of_one(plan, X)
    return max(1, min(VALUES_AT_ONCE // values, WORK_AT_ONCE // work))
