"""Where the student is in the pass, and the edits that can be made there by hand."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from labapp.engine.arrays import Array, NetworkWeights
from labapp.engine.graph import INPUT, OUTPUT
from labapp.project.parameters import ParameterRef
from labapp.teaching.explainers import explainer_of, output_explainer
from labapp.teaching.explainers.default import Explainer
from labapp.teaching.explainers.explanation import Focus, Step
from labapp.teaching.explainers.outputs import OutputExplainer
from labapp.teaching.filters import with_classic_filter
from labapp.teaching.stepper.steps import next_place, steps_through
from labapp.teaching.trace import Trace, trace_of
from labapp.ui.kinds.tables.wiring import columns_of, has_diagram
from labapp.ui.state.document import Document

LARGEST_WEIGHT = 1e12
MOST_IN_TRAIL = 30


class Held(NamedTuple):
    """What a layer holds at the present step: its values, or on the way back, its gradient."""

    id: str
    direction: int | None  # of a layer that reads a sequence
    symbol: str
    values: Array  # a row for each word; or one row, if the layer gives no sequence
    is_gradient: bool
    reached: Array  # for each row of the values, whether the pass has come so far
    is_in_play: bool
    is_sequence: bool

    def holds(self, step: Step) -> bool:
        is_same_way = self.direction is None or step.direction in (None, self.direction)
        return step.layer_id == self.id and is_same_way


class Stepper(QObject):
    changed = Signal()
    trace: Trace  # from the first `sync` on

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.document = document
        self.steps: list[Step] = []
        self.index = 0
        self.trail: list[tuple[np.ndarray, float]] = []  # Y and the loss before each step applied
        self._chosen: dict[str, Focus] = {}
        self._columns: dict[str, str] = {}
        self._last_layer = ""
        self._word = 0  # the one that the student chose, and comes back to after a sweep
        self._shown: tuple[object, ...] = ()
        self._applying = self._is_new_project = False
        document.closing.connect(self._start_over)

    def _start_over(self) -> None:
        """The next project opens at its first step, so that it gives away no answer."""
        self._is_new_project, self._shown = True, ()

    def sync(self) -> None:
        work, example = self.document.work, self.document.example
        if (work, example) == self._shown:
            return
        goes_on = self.steps and not self._is_new_project
        goes_on = goes_on and self.trace.dataset.name == work.dataset.name
        before, was = (self.trace, self.step) if goes_on else (None, None)
        self._is_new_project = False
        self._shown, self.trace = (work, example), trace_of(work, example)
        trace = self.trace
        self._find_columns()
        if before is None or _outline(before) != _outline(trace):
            self._chosen, self._last_layer = {}, trace.weighted[0]
        elif before.example.row != example.row and example.row is not None:
            self._chosen = {}
        if before and np.array_equal(before.example.inputs, trace.example.inputs):
            self.trace = trace.at(before.word)
            self.steps = steps_through(self.trace)
        else:
            self._word = self.output.first_word()
            self._turn_to(self._word)
        if before and before.work.checkpoint is not work.checkpoint and not self._applying:
            self.trail = []
        alike = [
            (step.label != was.label, n)
            for n, step in enumerate(self.steps)
            if was and step[:2] == was[:2]
        ]
        needs_answer = was and not was.is_forward and not trace.has_answer
        self.index = len(self.steps) - 1 if needs_answer else min(alike, default=(0, 0))[1]
        self._refocus()
        self.changed.emit()

    def explainer(self, id: str) -> Explainer:
        return explainer_of(self.trace, id)

    @property
    def output(self) -> OutputExplainer:
        return output_explainer(self.trace)

    def _turn_to(self, word: int) -> None:
        self.trace, self.trail = self.trace.at(word), []
        self.steps = steps_through(self.trace)
        self._chosen = {id: self.explainer(id).following(each) for id, each in self._chosen.items()}

    def _refocus(self) -> None:
        if self.step.refocus:
            self._chosen[self.focus.layer_id] = self.step.refocus(self.focus)

    def choose_word(self, word: int) -> None:
        if word != self.trace.word:
            self._turn_to(word)
        self._word = self.trace.word
        self.changed.emit()

    def change_tag(self, word: int) -> None:
        if example := self.output.with_next_answer(word):
            self.document.choose_example(example)

    @property
    def step(self) -> Step:
        return self.steps[self.index]

    def column_of(self, id: str | None) -> str:
        """The layer whose units these are. The Output has none, nor has a diagram's Activation."""
        return self._columns[id] if id else ""

    def _find_columns(self) -> None:
        work = self.trace.work
        own = {stage.id: stage.id for stage in self.trace.plan}
        self._columns = columns_of(work) if has_diagram(work) else own
        self._columns[OUTPUT] = self._columns[self.output.before.id]

    def steps_taken(self, id: str, direction: int | None = None) -> list[Step]:
        """In this layer's column, up to and including the present step."""
        taken = [s for s in self.steps[: self.index + 1] if s.direction in (None, direction)]
        return [step for step in taken if self.column_of(step.layer_id) == id]

    def held(self, id: str, direction: int | None = None) -> Held:
        here, focus, taken = self.explainer(id), self.focus_in(id), self.steps_taken(id, direction)
        is_in_column = self.column_of(self.focus.layer_id) == id
        is_in_play = is_in_column and direction in (None, here.direction_of(focus))
        is_gradient = self.step.is_backward and any(step.is_backward for step in taken)
        if own := self.step.layer_id == id and here.shown_at(self.step):
            shown = own
        elif is_gradient:
            shown = here.gradients_shown(direction)
        elif is_in_play and self.step.kind == "sum":
            shown = here.sums_shown(focus)
        else:
            shown = here.values_shown(direction)
        reached = np.full(len(shown[1]), bool(taken))
        if is_in_play and self.step.sweep:
            reached = (np.arange(self.trace.length) - self.trace.word) * self.step.sweep <= 0
        is_sequence = direction is not None or here.stage.shape.is_sequence
        return Held(id, direction, *shown, is_gradient, reached, is_in_play, is_sequence)

    def focus_in(self, id: str) -> Focus:
        column = self.column_of(id)
        if column not in self._chosen:
            here = self.explainer(column)
            self._chosen[column] = here.fitted(here.first_focus())
        return self._chosen[column]._replace(layer_id=id)

    @property
    def focus(self) -> Focus:
        """Of the present step."""
        return self.focus_in(self.step.layer_id or self._last_layer)

    @property
    def weight_focus(self) -> Focus:
        """In the layer of weights that was visited last."""
        return self.focus_in(self._last_layer)

    @property
    def parameter(self) -> ParameterRef:
        """The weight or bias that can be typed, dragged and checked."""
        return self.parameter_at(self.weight_focus)

    def parameter_at(self, focus: Focus) -> ParameterRef:
        return self.explainer(focus.layer_id).parameter(focus)

    def move_by(self, by: int) -> None:
        """One step on or back. In a recurrent layer, that is from word to word."""
        index, word = next_place(self.steps, self.index, self.trace.word, self.trace.length, by)
        if (word := self._word if word is None else word) != self.trace.word:
            self._turn_to(word)
        self.go_to(index)

    def go_to_nearest(self, is_wanted: Callable[[Step], bool]) -> None:
        """The first such step, in the direction in which the student is travelling if it has one."""
        found = [
            (step.phase != self.step.phase, n)
            for n, step in enumerate(self.steps)
            if is_wanted(step)
        ]
        self.go_to(min(found, default=(0, self.index))[1])

    def go_to(self, index: int) -> None:
        self.index = min(max(index, 0), len(self.steps) - 1)
        self._refocus()
        if (column := self.column_of(self.step.layer_id)) in self.trace.weighted:
            self._last_layer = column
            self.document.choose_layer(self.trace.stage(column).card)
        self.changed.emit()

    def choose(self, focus: Focus, stay: bool = False, is_weight: bool = False) -> None:
        """Also goes to that layer's step, in the direction in which the student is travelling.

        With no source, `focus` is a unit, unless `is_weight` says that it is that unit's bias.
        """
        is_weight = is_weight or focus.source is not None
        column = self.column_of(focus.layer_id)
        self._chosen[column] = self.explainer(column).fitted(focus._replace(layer_id=column))
        wanted = "inputs" if column == INPUT else "value"
        if column in self.trace.weighted:
            self._last_layer = column
            backward = "gradients" if is_weight else "delta"
            wanted = "sum" if self.step.is_forward else backward
        own = [n for n, step in enumerate(self.steps) if self.column_of(step.layer_id) == column]
        there = [n for n in own if self.steps[n].kind == wanted]
        is_there = self.index in (there if is_weight else own)
        stays = stay or self.step.layer_id is None or is_there or not there
        self.go_to(self.index if stays else there[0])

    def choose_next_unit(self, by: int) -> None:
        focus = self.focus
        units = self.trace.value(self.column_of(focus.layer_id)).size
        self.choose(focus._replace(unit=(focus.unit + by) % units), stay=True)

    def choose_next_weight(self, by: int) -> None:
        focus = self.weight_focus
        sources = self.explainer(focus.layer_id).weight_choices
        place = sources.index(focus.source) if focus.source in sources else 0
        self.choose(focus._replace(source=sources[(place + by) % len(sources)]), stay=True)

    def set_parameter(self, parameter: ParameterRef, value: float, drag: object = None) -> None:
        """All the values of one `drag` make one step to undo."""
        if not abs(value) <= LARGEST_WEIGHT:
            self.refuse(f"A weight should be a number within ±{LARGEST_WEIGHT:g}.")
            return
        self.document.run_ending.emit()
        if checkpoint := self.document.work.checkpoint:
            self._set_weights("Change a weight", parameter.set_in(checkpoint.weights, value), drag)

    def set_filter(self, name: str) -> None:
        self.document.run_ending.emit()
        if checkpoint := self.document.work.checkpoint:
            id, filter = self.parameter.layer_id, self.parameter.index[0]
            self._set_weights(
                "Set a filter", with_classic_filter(checkpoint.weights, id, filter, name)
            )

    def apply_update(self) -> None:
        self.document.run_ending.emit()
        self.sync()
        trace = self.trace
        if trace.is_kept_from_training or not trace.has_answer:
            return
        if not np.abs(trace.network.flatten(trace.updated)).max() <= LARGEST_WEIGHT:
            self.refuse("That step would overflow. Use a smaller learning rate.")
            return
        self.trail = [*self.trail, (trace.Y, trace.loss)][-MOST_IN_TRAIL:]
        self._applying = True
        self._set_weights("Apply this step", trace.updated)
        self._applying = False

    def refuse(self, reason: str) -> None:
        """Also puts back what the fields showed."""
        self.document.noticed.emit(reason, True)
        self.changed.emit()

    def _set_weights(self, label: str, weights: NetworkWeights, drag: object = None) -> None:
        self.document.replace(label, self.document.work.set_by_hand(weights), merging=drag)

    def change_layer(self, label: str, **settings: object) -> None:
        project, id = self.document.project, self.trace.stage(self._last_layer).card
        graph = project.graph.with_layer(id, project.graph.layers[id].changed(**settings))
        self.document.edit(label, project.with_graph(graph))


def _outline(trace: Trace) -> list[object]:
    return [(stage.id, stage.shape, stage.parameter_shapes) for stage in trace.plan]
