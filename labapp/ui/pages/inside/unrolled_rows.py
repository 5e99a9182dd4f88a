"""What each row of the unrolled network holds at the present step."""

import re
from typing import NamedTuple

import numpy as np

from labapp.engine.arrays import Array
from labapp.teaching.explainers.explanation import Step
from labapp.teaching.explainers.unit_in_time import ARROWS
from labapp.ui.pages.inside.stepper import Stepper


class Row(NamedTuple):
    """A layer, or one direction of a recurrent one, at the present step."""

    id: str
    direction: int | None
    name: str
    symbol: str
    values: Array  # (words, units); one row for a whole sentence
    is_gradient: bool
    reached: Array  # for each row of the values, whether the pass has come so far
    is_in_play: bool
    is_sequence: bool

    def holds(self, step: Step) -> bool:
        return step.layer_id == self.id and step.direction in (None, self.direction)


def rows_of(stepper: Stepper) -> list[Row]:
    """From the words upward."""
    trace, step, rows = stepper.trace, stepper.step, []
    for here in (stepper.explainer(stage.id) for stage in trace.plan[1:-1]):
        for direction in () if here.is_skipped else here.directions:
            symbol, values, is_gradient, is_reached, is_in_play = stepper.held(here.id, direction)
            reached = np.full(len(values), is_reached)
            if is_in_play and step.sweep:
                reached = (np.arange(trace.length) - trace.word) * step.sweep <= 0
            name = re.sub(" (over )?words", "", here.name)  # the margin is narrow
            if len(here.directions) > 1:
                name += f" {ARROWS[direction or 0]}"
            is_sequence = direction is not None or here.stage.shape.is_sequence
            values = values.reshape(len(values), -1)
            shown = (name, symbol, values, is_gradient, reached, is_in_play, is_sequence)
            rows.append(Row(here.id, direction, *shown))
    return rows
