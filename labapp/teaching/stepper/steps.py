"""The order of the steps through a network, and which unit each starts out showing."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np

from labapp.engine.graph import INPUT, OUTPUT
from labapp.engine.layers import (
    Activation,
    Add,
    BatchNormalisation,
    Concatenate,
    Convolution,
    Dense,
    Dropout,
    Flatten,
    Layer,
    Pooling,
)
from labapp.engine.plan import Stage
from labapp.teaching.stepper import backward_steps as backward
from labapp.teaching.stepper import forward_steps as forward
from labapp.teaching.stepper import input_steps, map_gradients
from labapp.teaching.stepper import map_steps as maps
from labapp.teaching.stepper.explanation import Explanation, superscript
from labapp.teaching.stepper.notation import depth, output_label
from labapp.teaching.stepper.windows import patch
from labapp.teaching.stepper.worked import Focus, Worked, units_off

Kind = Literal[
    "raw", "inputs", "sum", "value", "output", "loss", "delta", "gradients", "update", "batch"
]
BACKWARD = ("delta", "gradients")
FEW_UNITS = 4
Explain = Callable[[Any, Focus], Explanation]  # takes the kind of Worked that it is a step of
OWN_STEPS: dict[type[Layer], tuple[str, Explain]] = {
    Pooling: ("Pool", maps.pool),
    Flatten: ("Flat", maps.flatten),
    BatchNormalisation: ("Norm", maps.normalise),
    Add: ("Add", maps.join),
    Concatenate: ("Join", maps.join),
}


class Step(NamedTuple):
    kind: Kind
    layer_id: str | None  # None goes with whichever weight the student chose last
    label: str
    explain: Explain
    way: int | None = None  # the direction of a recurrent layer that it is about
    sweep: int = 0  # ±1 if it is taken once for each word: toward the last word, or the first

    @property
    def phase(self) -> str:
        if self.kind in BACKWARD:
            return "Backward"
        return "Learn" if self.layer_id is None else "Forward"


def steps_through(worked: Worked) -> list[Step]:
    stages = [stage for stage in worked.plan[1:-1] if not isinstance(stage.layer, Dropout)]
    first_to_learn = next(index for index, stage in enumerate(stages) if stage.parameters)
    last, is_table = stages[-1], worked.work.is_tabular
    is_sum = isinstance(last.layer, Dense) and last.layer.activation == "none"
    steps = [
        Step("raw", INPUT, "Raw", input_steps.raw_values if is_table else input_steps.raw_pixels),
        Step(
            "inputs",
            INPUT,
            "X",
            input_steps.scaled_inputs if is_table else input_steps.scaled_pixels,
        ),
        *(step for stage in stages for step in _forward(worked, stage)),
        Step("output", OUTPUT, "Y", forward.output),
    ]
    if not worked.has_answer:
        return [*steps, Step("loss", OUTPUT, "Loss", forward.missing_answer)]
    steps += [
        Step("loss", OUTPUT, "Loss", forward.loss),
        Step(
            "delta",
            OUTPUT,
            "δ" + superscript(depth(worked, last.id)) if is_sum else "∂L/∂Z",
            backward.output_delta,
        ),
        *(step for stage in reversed(stages[first_to_learn:]) for step in _backward(worked, stage)),
        Step("update", None, "Update", backward.update),
    ]
    if len(worked.dataset.split.train):
        steps.append(Step("batch", None, "Batch", backward.batch))
    return steps


def _forward(worked: Worked, stage: Stage) -> list[Step]:
    layer, r = stage.layer, superscript(depth(worked, stage.id))
    bend = Step("value", stage.id, f"Z{r}", forward.bend)
    if isinstance(layer, Dense | Convolution):
        weigh = forward.weighted_sum if isinstance(layer, Dense) else maps.convolve
        sums = Step("sum", stage.id, f"a{r}", weigh)
        return [sums, bend] if layer.activation != "none" or units_off(layer) else [sums]
    if type(layer) in OWN_STEPS:
        return [Step("value", stage.id, *OWN_STEPS[type(layer)])]
    if isinstance(layer, Activation):
        return [bend]
    return [Step("value", stage.id, output_label(worked, stage.id), forward.other_layer)]


def _backward(worked: Worked, stage: Stage) -> list[Step]:
    layer, r = stage.layer, superscript(depth(worked, stage.id))
    delta = Step("delta", stage.id, f"δ{r}", backward.hidden_delta)
    if isinstance(layer, Flatten):
        return []
    if isinstance(layer, BatchNormalisation):
        return [Step("gradients", stage.id, "∂γ", map_gradients.scale_gradients)]
    if type(layer) in OWN_STEPS:
        return [Step("delta", stage.id, "∂" + OWN_STEPS[type(layer)][0], backward.other_layer)]
    if isinstance(layer, Dense | Convolution):
        explain = backward.gradients if isinstance(layer, Dense) else map_gradients.filter_gradients
        gradients = Step("gradients", stage.id, f"∂W{r}", explain)
        if output_label(worked, stage.id).startswith("a") and not units_off(layer):
            return [gradients]  # the step above has shown δ already
        return [delta, gradients]
    if isinstance(layer, Activation):
        return [delta]
    return [Step("delta", stage.id, "∂" + output_label(worked, stage.id), backward.other_layer)]


def telling(values: np.ndarray) -> int:
    sizes = np.nan_to_num(np.abs(values.ravel()))
    return int((sizes > 0).argmax() if len(sizes) <= FEW_UNITS else sizes.argmax())


def first_focus(worked: Worked, id: str) -> Focus:
    """A unit and a weight that matter to this example, since a row of zeros teaches little."""
    if id == INPUT:
        return Focus(id, 0 if worked.work.is_tabular else telling(worked.value(id)))
    if id == OUTPUT or id == worked.before(OUTPUT).id:
        unit = int((worked.T if worked.has_answer else worked.Y).argmax())
    elif not worked.has_answer:
        unit = telling(worked.value(id))
    elif len(worked.stage(id).shape) == 3:
        unit = telling(worked.value(id) * worked.value(id, "upstream"))
    else:
        unit = telling(worked.value(id, "delta" if id in worked.dense else "upstream"))
    if isinstance(worked.stage(id).layer, Convolution):
        return Focus(id, unit, telling(patch(worked, Focus(id, unit))))
    return Focus(id, unit, telling(worked.arriving(id)) if id in worked.dense else None)
