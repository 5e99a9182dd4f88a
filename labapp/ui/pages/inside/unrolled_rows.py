"""What each row of the unrolled network holds at the present step."""

import re
from typing import NamedTuple

import numpy as np

from labapp.engine.arrays import Array
from labapp.engine.layers import RNN, Dropout, OneHot, Recurrent
from labapp.teaching.stepper.notation import gate_letters, output_label
from labapp.teaching.stepper.steps import Step
from labapp.teaching.stepper.worked_sentence import ARROWS, GateFocus
from labapp.ui.pages.inside.stepper import Stepper


class Row(NamedTuple):
    """A layer, or one direction of a recurrent one."""

    id: str
    way: int | None
    name: str
    symbol: str
    values: Array  # (words, units); one row for a whole sentence
    reached: Array  # for each of those, whether the pass has come so far
    is_per_word: bool
    is_in_play: bool

    @property
    def is_error(self) -> bool:
        return self.symbol[0] in "δ∂"

    def holds(self, step: Step) -> bool:
        return step.layer_id == self.id and step.way in (None, self.way)


def rows_of(stepper: Stepper) -> list[Row]:
    """From the words upward."""
    rows = []
    for stage in stepper.sentence.plan[1:-1]:
        if isinstance(stage.layer, Recurrent):
            rows += [_reading(stepper, stage.id, way) for way in range(stage.layer.directions)]
        elif not isinstance(stage.layer, Dropout):
            rows.append(_layer(stepper, stage.id))
    return rows


def _phases_taken(stepper: Stepper, id: str, way: int | None = None) -> set[str]:
    return {
        step.phase
        for step in stepper.steps[: stepper.index + 1]
        if step.layer_id and stepper.column_of(step.layer_id) == id and step.way in (None, way)
    }


def _layer(stepper: Stepper, id: str) -> Row:
    worked, step, taken = stepper.sentence, stepper.step, _phases_taken(stepper, id)
    is_in_play = stepper.column_of(stepper.focus.layer_id) == id
    symbol, name = output_label(worked, id), "output"
    if step.phase == "Backward" and "Backward" in taken:
        symbol, name = (
            ("δ", "delta") if "delta" in worked.trace[id] else ("∂L/∂" + symbol, "upstream")
        )
    elif is_in_play and step.kind == "sum":
        symbol, name = step.label, "a"
    is_one_hot = isinstance(worked.stage(id).layer, OneHot)
    values = worked.positions if is_one_hot else worked.over_words(id, name)
    reached = np.full(len(values), bool(taken))
    title = re.sub(" (over )?words", "", worked.work.analysis.names[id])  # the margin is narrow
    return Row(id, None, title, symbol, values, reached, worked.is_per_word(id), is_in_play)


def _reading(stepper: Stepper, id: str, way: int) -> Row:
    worked, step, focus = stepper.sentence, stepper.step, stepper.focus_in(id)
    assert isinstance(focus, GateFocus)
    layer, taken = worked.recurrent(id), _phases_taken(stepper, id, way)
    own_way, gate, _, _ = focus.parts(worked.weights)
    is_in_play = stepper.focus.layer_id == id and own_way == way
    symbol, name = "h", "hidden"
    if step.phase == "Backward" and "Backward" in taken:
        symbol, name = "∂L/∂h", "hidden_gradient"
    elif is_in_play and step.kind == "sum" and not isinstance(layer, RNN):
        symbol, name = gate_letters(layer)[gate], layer.sums[gate]
    reached = np.full(worked.length, bool(taken))
    if is_in_play and step.sweep:
        reached = (np.arange(worked.length) - worked.word) * step.sweep <= 0
    title = worked.work.analysis.names[id] + (f" {ARROWS[way]}" if layer.bidirectional else "")
    return Row(id, way, title, symbol, worked.read(id, name, way), reached, True, is_in_play)
