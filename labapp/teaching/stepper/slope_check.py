"""Checks backpropagation the slow way: nudge one weight, and see what the loss does."""

import math
from typing import NamedTuple

from labapp.project.parameters import ParameterRef
from labapp.teaching.explainers import explainer_of
from labapp.teaching.explainers.explanation import number
from labapp.teaching.trace import Trace

NUDGES = (1e-4, 1e-6, 1e-8)  # unscaled inputs, or a corner close by, call for a smaller one


class SlopeCheck(NamedTuple):
    nudge: float
    above: float  # the loss with the weight nudged up
    below: float
    backpropagated: float
    corner: str | None  # a unit that the nudge takes across a ReLU's corner
    has_ties: bool

    @property
    def measured(self) -> float:
        return (self.above - self.below) / (2 * self.nudge)

    @property
    def agrees(self) -> bool:
        rounding = 1e-14 * max(1, abs(self.above)) / self.nudge
        return math.isclose(self.measured, self.backpropagated, rel_tol=1e-4, abs_tol=rounding)

    @property
    def verdict(self) -> str:
        if self.agrees:
            return "They agree."
        if self.corner:
            return (
                f"They differ because {self.corner} sits on ReLU's kink, at a = 0, which has no one "
                "slope. Backpropagation takes the flat side; the nudge feels both, and averages them."
            )
        if self.has_ties:
            return (
                "They differ because pixels tie in a pooling window, and the nudge breaks the tie."
            )
        return (
            f"They differ: the loss is {number(self.above)}, and rounding swamps so small a nudge."
        )


def check_slope(trace: Trace, parameter: ParameterRef) -> SlopeCheck:
    has_ties = any(explainer_of(trace, stage.id).has_ties for stage in trace.plan)
    gradient, checks = parameter.value_in(trace.gradients), []
    for nudge in NUDGES:
        above, below = trace.nudged(parameter, nudge), trace.nudged(parameter, -nudge)
        corner = _corner(above, below)
        checks.append(SlopeCheck(nudge, above.loss, below.loss, gradient, corner, has_ties))
        if checks[-1].agrees:
            return checks[-1]
    return checks[0]


def _corner(above: Trace, below: Trace) -> str | None:
    for stage in above.plan:
        here = explainer_of(above, stage.id)
        if unit := here.corner(explainer_of(below, stage.id)):
            return f"{unit} of {here.name}"
    return None
