"""Checks backpropagation the slow way: nudge one weight, and see what the loss does."""

import math

from labapp.project.parameters import ParameterRef
from labapp.teaching.explainers import explainer_of
from labapp.teaching.explainers.explanation import number
from labapp.teaching.trace import Trace

NUDGES = (1e-4, 1e-6, 1e-8)  # unscaled inputs, or a corner close by, call for a smaller one


def check_slope(trace: Trace, parameter: ParameterRef) -> str:
    """The measured slope beside backpropagation's, and why they differ if they do."""
    gradient, reports = parameter.value_in(trace.gradients), []
    for nudge in NUDGES:
        above, below = trace.nudged(parameter, nudge), trace.nudged(parameter, -nudge)
        measured = (above.loss - below.loss) / (2 * nudge)
        report = (
            f"Nudged by ±{number(nudge)}, the loss is {number(above.loss, 12)} and "
            f"{number(below.loss, 12)}.\n"
            f"Measured slope: {number(measured, 6)}. Backpropagation: {number(gradient, 6)}."
        )
        rounding = 1e-14 * max(1, abs(above.loss)) / nudge
        if math.isclose(measured, gradient, rel_tol=1e-4, abs_tol=rounding):
            return f"{report} They agree."
        reports.append(f"{report} {_why_they_differ(above, below)}")
    return reports[0]


def _why_they_differ(above: Trace, below: Trace) -> str:
    layers = [explainer_of(above, stage.id) for stage in above.plan]
    for here in layers:
        if unit := here.corner(explainer_of(below, here.id)):
            return (
                f"They differ because {unit} of {here.name} sits on ReLU's kink, at a = 0, which "
                "has no one slope. Backpropagation takes the flat side; the nudge feels both, and "
                "averages them."
            )
    if any(each.has_ties for each in layers):
        return "They differ because pixels tie in a pooling window, and the nudge breaks the tie."
    return f"They differ: the loss is {number(above.loss)}, and rounding swamps so small a nudge."
