"""Where the student is in the pass, and the edits that can be made there by hand."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from labapp.data.sentences.dataset import SentenceDataset
from labapp.engine.arrays import NetworkWeights
from labapp.engine.graph import INPUT, OUTPUT
from labapp.engine.layers import Activation
from labapp.teaching.classic_filters import with_classic_filter
from labapp.teaching.stepper.backward_steps import with_source
from labapp.teaching.stepper.sentence_steps import (
    first_word,
    first_word_focus,
    next_place,
    steps_through_sentence,
)
from labapp.teaching.stepper.steps import Step, first_focus, steps_through
from labapp.teaching.stepper.worked import Focus, Worked
from labapp.teaching.stepper.worked_sentence import WorkedSentence
from labapp.ui.kinds.tables.diagram import is_chain_of_dense
from labapp.ui.state.document import Document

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
        self._word = 0  # the one that the student chose, and comes back to after a sweep
        self._shown: tuple[object, ...] = ()
        self._applying = False

    def sync(self) -> None:
        work, example = self.document.work, self.document.example
        if (work, example) == self._shown:
            return
        before, self._shown = self.worked, (work, example)
        kind = WorkedSentence if isinstance(work.dataset, SentenceDataset) else Worked
        self.worked = worked = kind(work, example)
        if before is None or _outline(before) != _outline(worked):
            self._chosen, self._last_layer = {}, worked.weighted[0]
        elif before.example.row != example.row and example.row is not None:
            self._chosen = {}
        if isinstance(worked, WorkedSentence):
            if isinstance(before, WorkedSentence) and before.words == worked.words:
                self.worked = worked.at(before.word)
            else:
                self._word = first_word(worked)
                self._turn_to(self._word, follow=True)
        if (
            before
            and not self._applying
            and (
                before.work.checkpoint is not work.checkpoint
                or before.example.inputs is not example.inputs
            )
        ):
            self.trail = []
        was = self.steps[self.index] if self.steps else None
        self.steps = (
            steps_through_sentence(worked)
            if isinstance(worked, WorkedSentence)
            else steps_through(worked)
        )
        alike = [
            (step.label != was.label, n)
            for n, step in enumerate(self.steps)
            if was and step[:2] == was[:2]
        ]
        needs_answer = was and was.phase != "Forward" and not worked.has_answer
        self.index = len(self.steps) - 1 if needs_answer else min(alike, default=(0, 0))[1]
        self._face_the_way()
        self.changed.emit()

    @property
    def sentence(self) -> WorkedSentence:
        assert isinstance(self.worked, WorkedSentence)
        return self.worked

    def _turn_to(self, word: int, follow: bool = False) -> None:
        if follow or word != self.sentence.word:
            self.worked, self.trail = self.sentence.at(word), []
            self._chosen = {id: self.sentence.following(each) for id, each in self._chosen.items()}

    def _face_the_way(self) -> None:
        """A step of one direction shows a unit of that direction."""
        if self.step.way is not None:
            focus = self.focus
            units = self.sentence.recurrent(focus.layer_id).units
            unit = self.step.way * units + focus.unit % units
            self._chosen[focus.layer_id] = focus._replace(unit=unit)

    def choose_word(self, word: int) -> None:
        self._turn_to(word)
        self._word = self.sentence.word
        self.changed.emit()

    def change_tag(self, word: int) -> None:
        """To the next class. The sentence is then the student's own."""
        example, classes = self.document.example, len(self.sentence.dataset.target.classes)
        tags = list(example.tags or [0] * len(example.raw))
        tags[word] = (tags[word] + 1) % classes
        self.document.choose_example(replace(example, tags=tuple(tags), row=None))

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
            self._chosen[column] = (
                first_word_focus(self.worked, column)
                if isinstance(self.worked, WorkedSentence)
                else first_focus(self.worked, column)
            )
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

    def move_by(self, by: int) -> None:
        """One step on or back. In a recurrent layer, that is from word to word."""
        index = self.index + by
        if isinstance(worked := self.worked, WorkedSentence):
            index, word = next_place(self.steps, self.index, worked.word, worked.length, by)
            self._turn_to(self._word if word is None else word)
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
        assert self.worked is not None
        self.index = min(max(index, 0), len(self.steps) - 1)
        self._face_the_way()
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
        assert self.worked is not None
        self._chosen[column] = self.worked.fitted(focus._replace(layer_id=column))
        if column in self.worked.weighted:
            self._last_layer = column
        here, wanted = self.step, "gradients" if focus.source is not None else "delta"
        if here.phase == "Forward" or column not in self.worked.weighted:
            if column == INPUT:
                wanted = "inputs"
            elif column in self.worked.weighted:
                wanted = "sum"
            else:
                wanted = "value"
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

    def choose_next_unit(self, by: int) -> None:
        assert self.worked is not None
        focus = self.focus
        units = self.worked.value(self.column_of(focus.layer_id)).size
        self.choose(focus._replace(unit=(focus.unit + by) % units), stay=True)

    def choose_next_weight(self, by: int) -> None:
        """Of the same unit. Its bias comes after the last."""
        assert self.worked is not None
        focus, weights = self.parameter, self.worked.weights
        row = weights[focus.layer_id][focus._replace(source=0).name_in(weights)][0]
        sources = [*range(np.size(row)), None]
        place = sources.index(focus.source) if focus.source in sources else 0
        self.choose(focus._replace(source=sources[(place + by) % len(sources)]), stay=True)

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
        self.document.run_ending.emit()
        if checkpoint := self.document.work.checkpoint:
            id = self._last_layer
            filter = self.parameter.unit % len(checkpoint.weights[id]["W"])
            self._set_weights(
                "Set a filter", with_classic_filter(checkpoint.weights, id, filter, name)
            )

    def apply_update(self) -> None:
        self.document.run_ending.emit()
        self.sync()
        worked = self.worked
        if worked is None or worked.is_kept_from_training or not worked.has_answer:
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
    return [(stage.id, stage.shape, stage.parameter_shapes) for stage in worked.plan]
