"""The open work, its undo history, and the selection that every view shares."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from labapp.background import Cancelled
from labapp.data.choice import DataChoice
from labapp.data.dataset import Example
from labapp.design.problem import Problem
from labapp.engine.layers import Dense
from labapp.errors import LabError
from labapp.project import editing
from labapp.project.borrowing import lapse_notice
from labapp.project.experiments.runs import RunLog
from labapp.project.journal import Journal
from labapp.project.other_data import is_only_signed
from labapp.project.project import Project
from labapp.project.waiting import woken
from labapp.project.work import Work
from labapp.training.checkpoint import Checkpoint
from labapp.ui.state.jobs import run_with_progress
from labapp.ui.state.moment import Moment
from labapp.ui.state.preparing import prepare
from labapp.ui.state.run_keeper import RunKeeper
from labapp.ui.state.undo import Swap, limit_memory

Part = TypeVar("Part")

UNDO_STEPS = 500


class Document(QObject):
    edited = Signal()  # the project, the data or the file has changed
    changed = Signal()  # after an edit, or when the weights or the selection change
    rewound = Signal()  # another checkpoint of the same run is chosen
    run_ending = Signal()  # training must stop now, and deliver its newest weights
    closing = Signal()  # the project or the window is about to close
    setting_aside = Signal()  # whoever has set the user's own work aside must bring it back now
    noticed = Signal(str, bool)  # something to tell the student, and whether it is an error
    word_clicked = Signal(str)  # in the chosen sentence
    weights_wanted = Signal()  # the student asks to download the pretrained weights
    example_project_wanted = Signal(str)  # by its title in File › Examples

    def __init__(self, work: Work) -> None:
        super().__init__()
        self.history = QUndoStack(self, undoLimit=UNDO_STEPS)
        self.is_training = self._is_waking = False
        self.is_hurrying = False  # whether training runs with no time to spare
        self.objection: Callable[[Work], str | None] | None = None  # a lesson may refuse an edit
        # The student's own work during a lesson, its file, and whether it is unsaved.
        self.set_aside: tuple[Work, Path | None, bool] | None = None
        self.fingerprints: dict[Path, str | None] = {}  # of files, as this window last saw them
        self._shared: dict[object, Any] = {}
        self.runs = RunKeeper(self)
        self.closing.connect(self.runs.stop)
        prepare(work, can_cancel=False)
        self.open(work, None)

    def open(self, work: Work, path: Path | None, is_unsaved: bool = False) -> None:
        """If this is `Cancelled`, the open work stays as it is."""
        prepare(work := woken(work, work.runs))
        self.run_ending.emit()
        self.closing.emit()
        self.history.clear()
        # Without its runs, or every undo step would keep old records alive.
        has_records = work.runs.count or work.runs.sweeps
        self.work = self._saved = replace(work, runs=RunLog()) if has_records else work
        self.path, self.journal = path, work.journal
        self._saved_version, self._is_unsaved = work.version, is_unsaved
        self._moment: Moment | None = None
        self.example = work.example or work.dataset.first_example()
        layers = work.project.graph.layers
        dense = (id for id in self.work.analysis.used if isinstance(layers[id], Dense))
        self.layer_id = next(dense, None)
        self.runs.open(work)
        self._saved_version = self._with_records().version  # recording the open run is no edit
        self._announce()

    def shared(self, kind: Callable[["Document"], Part]) -> Part:
        """This document's only object of a class, for state that several views have in common."""
        if kind not in self._shared:
            self._shared[kind] = kind(self)
        part: Part = self._shared[kind]
        return part

    @property
    def project(self) -> Project:
        return self.work.project

    @property
    def moment(self) -> Moment | None:
        """None while the network cannot run."""
        if self.work.checkpoint is None:
            return None
        if self._moment is None or self._moment.work is not self.work:
            self._moment = Moment(self.work)
        return self._moment

    @property
    def is_modified(self) -> bool:
        return self._is_unsaved or self._with_records().version != self._saved_version

    @property
    def is_blank(self) -> bool:
        """Whether it is still as it started, apart from the student's name and seed."""
        is_new = self.path is None and not self._is_unsaved and not self.set_aside
        return is_new and is_only_signed(self.whole_work(), self._saved)

    @property
    def is_in_lesson(self) -> bool:
        return self.objection is not None

    def work_with_example(self) -> Work:
        return replace(self.work, example=self.example)

    def whole_work(self) -> Work:
        """With the chosen example and the record of runs, as a file holds it."""
        if self.is_training:
            self.runs.keep(self.work, scores=False)
        return self._with_records()

    def _with_records(self) -> Work:
        return replace(self.work, example=self.example, journal=self.journal, runs=self.runs.log)

    def mark_saved(self, work: Work, path: Path) -> None:
        self._saved, self.path = replace(work, runs=RunLog()), path
        self._saved_version, self._is_unsaved = work.version, False
        if self.set_aside and (own := self.set_aside[1]) and own.resolve() == path.resolve():
            self.set_aside = self.set_aside[0], None, True  # a hand-in has replaced that file
        self._announce()

    def wake(self) -> None:
        """The pretrained weights may have come. This is no edit, and no undo step."""
        if self._is_waking or (work := woken(asleep := self.work, self.runs.log)) is asleep:
            return
        self._is_waking = True  # events go on meanwhile, and may ask again
        try:
            prepare(work, can_cancel=False)
        finally:
            self._is_waking = False
        if self.work is asleep:
            was_modified, self.work = self.is_modified, work
            if not was_modified:
                self._saved_version = self._with_records().version
            self._announce()

    def leave_file(self) -> None:
        """The next Save asks for a name, and the file stays as it is."""
        self.path, self._is_unsaved = None, True
        self._announce()

    def tell(self, text: str) -> None:
        self.noticed.emit(text, False)

    def warn(self, text: str) -> None:
        self.noticed.emit(text, True)

    def edit(self, label: str, project: Project) -> bool:
        """One undoable step. If it cannot be taken, the student is told why and nothing changes."""
        if project == self.project:
            return True
        work = self.work
        if work.needs_new_dataset(project):
            return self.rework(label, lambda: work.edited(project))
        edited = work.edited(project)
        if not self.replace(label, edited, keeps_run=edited.checkpoint is work.checkpoint):
            return False
        if self._only_adds_to_run(work):
            self.tell("Train more goes on from these weights. To compare settings, Reset first.")
        return True

    def _only_adds_to_run(self, before: Work) -> bool:
        """Whether a finished run has got other settings, and would be overwritten by going on."""
        work = self.work
        can_go_on = work.is_over and work.checkpoint is not None and not work.checkpoint.ending
        has_changed = work.project.training != before.project.training
        return can_go_on and has_changed and not self.is_in_lesson

    def mend(self, problem: Problem) -> None:
        if problem.gets_weights:
            self.weights_wanted.emit()
        else:
            self.edit(problem.fix_label, editing.mend(self.project, problem))

    def edit_data(self, label: str, choice: DataChoice) -> bool:
        return self.rework_data(label, lambda: choice)

    def rework_data(self, label: str, choose: Callable[[], DataChoice]) -> bool:
        work = self.work
        return self.rework(label, lambda: work.with_data(choose()))

    def rework(self, label: str, make: Callable[[], Work]) -> bool:
        """An edit that ends the run, and that may be slow or fail."""
        try:
            before, made = self.work, run_with_progress("Preparing the data…", make)
        except (LabError, Cancelled) as error:
            self._give_up(error)
            return False
        return made is before or self.replace(label, made)

    def replace(
        self, label: str, work: Work, keeps_run: bool = False, merging: object = None
    ) -> bool:
        """Returns whether it was done. Steps in a row with the same `merging` undo as one."""
        try:
            if refusal := self.objection and self.objection(work):
                raise LabError(refusal)
            if not keeps_run:
                prepare(work)  # its dataset keeps the result, so Undo and Redo never wait
        except (LabError, Cancelled) as error:
            self._give_up(error)
            return False
        before, was_rewound = self.work.checkpoint, self.work.is_rewound
        lapse = lapse_notice(self.work, work)
        self.history.push(Swap(label, self, work, keeps_run, merging))
        limit_memory(self.history)
        if keeps_run:
            return True
        if lapse:
            self.warn(lapse)
        elif before and before.step and not (work.checkpoint and work.checkpoint.step):
            self.tell("The weights start afresh. Undo brings the trained ones back.")
        elif was_rewound:
            self.tell("The run goes another way from here. Undo brings it all back.")
        return True

    def _give_up(self, error: LabError | Cancelled) -> None:
        self.noticed.emit(str(error), isinstance(error, LabError))
        self._announce()  # the controls show the old values again

    def advance(self, *checkpoints: Checkpoint) -> None:
        """Adds checkpoints from training. This is not an undo step: Reset undoes training."""
        for checkpoint in checkpoints:
            self.work = self.work.advanced(checkpoint)
        if not self.is_training:
            self.runs.keep(self.work)
        self.changed.emit()

    def rewind(self, checkpoint: Checkpoint) -> None:
        """Shows an earlier or later checkpoint of the run. This is not an undo step."""
        if checkpoint is not self.work.checkpoint:
            self.work = self.work.rewound(checkpoint)
            self.rewound.emit()
            self.changed.emit()

    def count_look(self) -> None:
        """Counts a look at the sealed score. Undo does not take it back."""
        self.runs.take(self.runs.log.with_another_look(self.work.dataset))
        self.changed.emit()

    def write(self, journal: Journal) -> None:
        self.journal = journal
        self.changed.emit()

    def choose_row(self, row: int) -> None:
        self.choose_example(self.work.dataset.example(row))

    def step_example(self, by: int) -> None:
        """To a neighbour among the held-out examples, or the training ones if none is held out."""
        split = self.work.dataset.split
        rows = (split.held_out if len(split.held_out) else split.train).tolist()
        if rows:
            place = rows.index(self.example.row) + by if self.example.row in rows else 0
            self.choose_row(rows[place % len(rows)])

    def choose_example(self, example: Example) -> None:
        self.example = example
        self.changed.emit()

    def choose_layer(self, id: str | None) -> None:
        if id != self.layer_id:
            self.layer_id = id
            self.changed.emit()

    def swap_in(self, work: Work, keeps_run: bool) -> Work:
        """Makes this the open work, and returns the one that was."""
        if keeps_run:
            if self.work.is_rewound and not work.trains_like(self.work):
                self.run_ending.emit()  # other settings would not repeat the run
            work = work.with_run_of(self.work)
        else:
            self.run_ending.emit()
            work = woken(work, self.runs.log)
        previous, self.work = self.work, work
        if work.dataset is not previous.dataset:
            row = self.example.row if work.dataset.source is previous.dataset.source else None
            dataset = work.dataset
            like = self.example if type(dataset) is type(previous.dataset) else None
            self.example = dataset.first_example(like) if row is None else dataset.example(row)
        if self.layer_id not in work.project.graph.layers:
            self.layer_id = None
        self._announce()
        return previous

    def _announce(self) -> None:
        self.edited.emit()
        self.changed.emit()
