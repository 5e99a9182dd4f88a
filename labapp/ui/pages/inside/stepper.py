"""Where the student is in the pass, and the edits that can be made there by hand."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from labapp.engine.arrays import NetworkWeights
from labapp.engine.graph import INPUT, OUTPUT
from labapp.engine.layers import Activation
from labapp.teaching.backward_steps import with_source
from labapp.teaching.map_steps import classic_kernel
from labapp.teaching.steps import Step, first_focus, steps_through
from labapp.teaching.worked import Focus, Worked
from labapp.ui.document import Document
from labapp.ui.views.diagram import is_chain_of_dense

LARGEST_WEIGHT = 1e12
MOST_IN_TRAIL = 30


class Stepper(QObject):
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.document = document
        self.worked: Worked | None = None
        self.steps: list[Step] = []
        self.index = 0
        self.trail: list[tuple[np.ndarray, float]] = []  # Y and the loss before each step applied
        self._chosen: dict[str, Focus] = {}
        self._last_layer = ""
        self._shown: tuple[object, ...] = ()
        self._applying = False

    def sync(self) -> None:
        work, example = self.document.work, self.document.example
        if (work, example) == self._shown:
            return
        before, self._shown = self.worked, (work, example)
        if example.answer is None and before and before.dataset is work.dataset:
            example = replace(example, answer=before.example.answer)  # it outlasts a typed change
        self.worked = worked = Worked(work, example)
        if before is None or _outline(before) != _outline(worked):
            self._chosen, self._last_layer = {}, worked.weighted[0]
        elif before.example.row != example.row and example.row is not None:
            self._chosen = {}
        if (
            before
            and not self._applying
            and (
                before.work.checkpoint is not work.checkpoint
                or before.example.inputs is not example.inputs
            )
        ):
            self.trail = []
        place = self.steps[self.index][:2] if self.steps else None
        self.steps = steps_through(worked)
        self.index = next((n for n, step in enumerate(self.steps) if step[:2] == place), 0)
        self.changed.emit()

    @property
    def step(self) -> Step:
        return self.steps[self.index]

    def column_of(self, id: str) -> str:
        """The layer whose units these are: an Activation and the Output have none of their own."""
        assert self.worked is not None
        is_bend = isinstance(self.worked.stage(id).layer, Activation) and is_chain_of_dense(
            self.worked.work
        )
        borrows = id == OUTPUT or is_bend
        return self.column_of(self.worked.before(id).id) if borrows else id

    def focus_in(self, id: str) -> Focus:
        assert self.worked is not None
        column = self.column_of(id)
        if column not in self._chosen:
            self._chosen[column] = first_focus(self.worked, column)
        return self._chosen[column]._replace(layer_id=id)

    @property
    def focus(self) -> Focus:
        """Of the present step."""
        return self.focus_in(self.step.layer_id or self._last_layer)

    @property
    def parameter(self) -> Focus:
        """The weight or bias that can be typed, dragged and checked."""
        assert self.worked is not None
        return with_source(self.worked, self.focus_in(self._last_layer))

    def go_to(self, index: int) -> None:
        assert self.worked is not None
        self.index = min(max(index, 0), len(self.steps) - 1)
        if (
            self.step.layer_id
            and (column := self.column_of(self.step.layer_id)) in self.worked.weighted
        ):
            self._last_layer = column
            self.document.choose_layer(column)
        self.changed.emit()

    def choose(self, focus: Focus, stay: bool = False) -> None:
        """Also goes to that layer's step, in the direction in which the student is travelling."""
        column = self.column_of(focus.layer_id)
        self._chosen[column] = focus._replace(layer_id=column)
        assert self.worked is not None
        if column in self.worked.weighted:
            self._last_layer = column
        here, wanted = self.step, "gradients" if focus.source is not None else "delta"
        if here.phase == "Forward" or column not in self.worked.weighted:
            wanted = (
                "inputs"
                if column == INPUT
                else "sum"
                if column in self.worked.weighted
                else "value"
            )
        stays = (
            stay
            or here.layer_id is None
            or (
                self.column_of(here.layer_id) == column
                and (focus.source is None or here.kind == wanted)
            )
        )
        there = (
            n
            for n, step in enumerate(self.steps)
            if step.kind == wanted and step.layer_id and self.column_of(step.layer_id) == column
        )
        self.go_to(self.index if stays else next(there, self.index))

    def set_parameter(self, focus: Focus, value: float, drag: object = None) -> None:
        """All the values of one `drag` make one step to undo."""
        if not abs(value) <= LARGEST_WEIGHT:
            self.document.noticed.emit(
                f"A weight should be a number within ±{LARGEST_WEIGHT:g}.", True
            )
            self.changed.emit()
            return
        self.document.run_ending.emit()
        if checkpoint := self.document.work.checkpoint:
            self._set_weights("Change a weight", focus.set_in(checkpoint.weights, value), drag)

    def set_filter(self, name: str) -> None:
        """Makes the chosen filter a classic one, with no bias."""
        self.document.run_ending.emit()
        if checkpoint := self.document.work.checkpoint:
            id = self._last_layer
            arrays = {key: each.copy() for key, each in checkpoint.weights[id].items()}
            filter = self.parameter.unit % len(arrays["W"])
            for each in arrays.values():
                each[filter] = 0
            arrays["W"][filter] = classic_kernel(name, *arrays["W"].shape[2:])
            self._set_weights("Set a filter", checkpoint.weights | {id: arrays})

    def apply_update(self) -> None:
        self.document.run_ending.emit()
        self.sync()
        worked = self.worked
        if worked is None or worked.is_kept_from_training:
            return
        if not np.abs(worked.network.flatten(worked.updated)).max() <= LARGEST_WEIGHT:
            self.document.noticed.emit(
                "That step would overflow. Use a smaller learning rate.", True
            )
            return
        self.trail = [*self.trail, (worked.Y, worked.loss)][-MOST_IN_TRAIL:]
        self._applying = True
        self._set_weights("Apply this step", worked.updated)
        self._applying = False

    def _set_weights(self, label: str, weights: NetworkWeights, drag: object = None) -> None:
        self.document.replace(label, self.document.work.set_by_hand(weights), merging=drag)

    def change_layer(self, label: str, **settings: object) -> None:
        project, id = self.document.project, self._last_layer
        graph = project.graph.with_layer(id, project.graph.layers[id].changed(**settings))
        self.document.edit(label, project.with_graph(graph))


def _outline(worked: Worked) -> list[object]:
    return [(stage.id, stage.shape) for stage in worked.plan]
