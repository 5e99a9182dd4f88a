"""Checks backpropagation the slow way: nudge one weight, and see what the loss does."""

import math
from typing import NamedTuple

import numpy as np

from labapp.engine.layers import Activation, Convolution, Dense, Pooling
from labapp.teaching.stepper.explanation import number
from labapp.teaching.stepper.forward_steps import sums_into
from labapp.teaching.stepper.grids import names
from labapp.teaching.stepper.worked import Focus, Worked

NUDGES = (1e-4, 1e-6, 1e-8)  # unscaled inputs, or a corner close by, call for a smaller one


class SlopeCheck(NamedTuple):
    nudge: float
    above: float  # the loss with the weight nudged up
    below: float
    backpropagated: float
    corner: str | None  # a unit that the nudge takes across a ReLU's corner
    has_max_pooling: bool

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
        if self.has_max_pooling:
            return (
                "They differ because pixels tie in a pooling window, and the nudge breaks the tie."
            )
        return (
            f"They differ: the loss is {number(self.above)}, and rounding swamps so small a nudge."
        )


def check_slope(worked: Worked, focus: Focus) -> SlopeCheck:
    layers = [stage.layer for stage in worked.plan]
    pools = any(isinstance(layer, Pooling) and layer.mode == "max" for layer in layers)
    checks = []
    for nudge in NUDGES:
        above, below = worked.nudged(focus, nudge), worked.nudged(focus, -nudge)
        checks.append(
            SlopeCheck(
                nudge,
                above.loss,
                below.loss,
                focus.of(worked.gradients),
                _corner(above, below),
                pools,
            )
        )
        if checks[-1].agrees:
            return checks[-1]
    return checks[0]


def _corner(above: Worked, below: Worked) -> str | None:
    for stage in above.plan:
        if (
            isinstance(stage.layer, Dense | Convolution | Activation)
            and "relu" in stage.layer.activation
        ):
            crossed = (sums_into(above, stage.id) > 0) != (sums_into(below, stage.id) > 0)
            if crossed.any():
                unit = names(above, stage.id)[int(np.argmax(crossed))]
                return f"{unit} of {above.work.analysis.names[stage.id]}"
    return None
