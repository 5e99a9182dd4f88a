"""The lesson that is being written, its undo steps, and the workspace at the chosen step."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from labapp.background import Cancelled
from labapp.errors import LabError
from labapp.project.work import Work
from labapp.teaching.lessons.draft import Draft
from labapp.teaching.lessons.lesson import Step
from labapp.teaching.lessons.replay import OTHER_SEED, Fault, Replay
from labapp.teaching.lessons.subjects import Subject, subjects
from labapp.ui.lessons.editor.keeping import KeptDraft
from labapp.ui.lessons.editor.recorder import StepRecorder
from labapp.ui.pages.stack import PageStack
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import Watcher, run_with_progress
from labapp.ui.state.preparing import prepare
from labapp.ui.widgets.parts import commit_typing

KEEP_MS, TRY_MS = 500, 700
UNDO_STEPS = 200
Place = int | None  # a step, or None for the lesson's start


class Writer(QObject):
    changed = Signal()
    moved = Signal()  # another step or lesson is chosen

    def __init__(self, document: Document, pages: PageStack) -> None:
        super().__init__(document)
        self.document, self._pages = document, pages
        self.draft = Draft.new(document.work)
        self.is_open = self.keeps_training = False
        self.index: Place = None
        self.path: Path | None = None  # the teacher's copy
        self.faults: list[Fault] = []
        self.replay, self.other_replay = Replay(), Replay(OTHER_SEED)
        self.recorder = StepRecorder(document, pages, lambda: self.step, self._record)
        self.recorder.changed.connect(self.changed)
        self.undo_steps: list[tuple[str, Draft, Place]] = []
        self.redo_steps: list[tuple[str, Draft, Place]] = []
        self._saved: Draft | None = None
        self._merging: object = None
        self._setup: object = None  # the workspace as the start last had it; None when not watched
        self._kept: KeptDraft | None = None
        self._keeping, self._trying = Watcher(self), Watcher(self)
        document.changed.connect(self._follow_setup)

    @property
    def step(self) -> Step:
        assert self.index is not None
        return self.draft.steps[self.index]

    @property
    def is_modified(self) -> bool:
        return self.draft != self._saved

    def open(self, draft: Draft, path: Path | None = None, kept: KeptDraft | None = None) -> None:
        """The teacher's own work is set aside, and comes back when the editor is closed."""
        document, start = self.document, self.start_of(draft, None)
        document.setting_aside.emit()
        document.run_ending.emit()
        document.set_aside = (document.whole_work(), document.path, document.is_modified)
        document.objection = lambda work: None  # as in a lesson, opening data is then an edit
        self.draft, self.path, self._kept = draft, path, kept
        self._saved, self.is_open = None if kept else draft, True
        self.undo_steps, self.redo_steps, self.faults = [], [], []
        self._arrive(None, start)
        self._follow_draft()

    def close(self, keeps: bool = True) -> None:
        """An unsaved lesson stays on the disk, unless it is to be thrown away."""
        if not self.is_open:
            return
        self.let_go()
        self._keeping.stop()
        self._trying.stop()
        if keeps and self.is_modified:
            kept = self._kept = self._kept or KeptDraft.new()
            write = partial(kept.write, self.draft, self.path, is_closing=True)
            run_with_progress("Keeping the lesson…", write, can_cancel=False)
            kept.release()
        elif self._kept:
            self._kept.delete()
        document, self._kept, self.is_open, self.index = self.document, None, False, None
        self.replay, self.other_replay = Replay(), Replay(OTHER_SEED)
        own, document.set_aside, document.objection = document.set_aside, None, None
        if own:
            document.open(*own)
        self.moved.emit()

    def mark_saved(self, draft: Draft, path: Path) -> None:
        self._saved, self.path = draft, path
        self._keep()
        self.changed.emit()

    def edit(self, label: str, draft: Draft, merging: object = None) -> None:
        """Edits in a row with the same `merging` undo as one."""
        if draft != self.draft:
            if merging is None or merging != self._merging:
                self.undo_steps = [*self.undo_steps[-UNDO_STEPS:], (label, self.draft, self.index)]
            self.draft, self._merging, self.redo_steps = draft, merging, []
            self._follow_draft()

    def edit_lesson(self, **changes: object) -> None:
        self.edit("the last change", self.draft.changed(**changes), tuple(changes))

    def edit_step(self, **changes: object) -> None:
        if self.index is not None:
            draft = self.draft.with_step(self.index, **changes)
            self.edit("the last change", draft, (self.index, *changes))

    def _record(self, changes: dict[str, object]) -> None:
        assert self.index is not None
        self.edit("the recording", self.draft.with_step(self.index, **changes), self.recorder.take)
        if work := self.recorder.finished_run():
            self.replay.note_end(self.draft, self.index, work)

    def _follow_draft(self) -> None:
        self._keeping.call_later(self._keep, KEEP_MS)
        self._try_soon()
        self.changed.emit()

    def settle(self) -> None:
        """Brings the draft up to date with the workspace."""
        commit_typing()
        self.document.run_ending.emit()
        self._follow_setup()
        self.recorder.settle()

    def let_go(self) -> None:
        """From now on, what happens in the workspace is no part of the lesson."""
        self.settle()
        self.recorder.stop()
        self._setup = None

    def select(self, index: Place, records: bool = False) -> None:
        self.settle()
        self._arrive(index, self.start_of(self.draft, index), records)

    def start_of(self, draft: Draft, index: Place) -> Work:
        work = draft.start.made_from
        # The teacher's own copy of the data can still be read again in another way.
        if index is not None or draft.script.start or not isinstance(work, Work):
            replay = partial(self.replay.start_of, draft, index or 0)
            work = run_with_progress("Playing the lesson up to here…", replay)
        prepare(work)
        return work

    def end_of_step(self) -> Work:
        """What the step's checks and closing words are about."""
        if self.recorder.is_recording or self.index is None or not self.step.show:
            return self.document.work_with_example()
        replay = partial(self.replay.start_of, self.draft, self.index + 1)
        return run_with_progress("Playing the step…", replay)

    def subjects(self) -> list[Subject]:
        try:
            return run_with_progress("Looking…", partial(subjects, self.end_of_step()))
        except (Cancelled, LabError):
            return []

    def _arrive(self, index: Place, work: Work | None, records: bool = False) -> None:
        """Without `work`, the workspace stays as it is."""
        self.recorder.stop()
        self._setup, self._merging = None, None
        if work:
            self.document.open(work, None)
        self.index = index
        if index is None:
            self._setup = self._workspace()
            self.keeps_training = bool(self.document.work.epochs_done)
        else:
            self._pages.show_titled(self.step.page)
            self.recorder.begin(records)
        self.moved.emit()
        self.changed.emit()

    def _rearrange(self, label: str, draft: Draft, index: Place, records: bool = False) -> None:
        work = self.start_of(draft, index)  # first, so that Cancel changes nothing
        self.undo_steps.append((label, self.draft, self.index))
        self.draft, self.redo_steps = draft, []
        self._go(index, work, records)

    def _go(self, index: Place, work: Work, records: bool = False) -> None:
        self.faults, self.index = [], index
        self._arrive(index, work, records)
        self._follow_draft()

    def add_step(self) -> None:
        """After the chosen step, or at the end if the start is chosen."""
        self.settle()
        index = len(self.draft.steps) if self.index is None else self.index + 1
        draft = self.draft.with_new_step(index).with_step(index, page=self._pages.page.title)
        self._rearrange("adding the step", draft, index, records=True)

    def start_from_here(self) -> None:
        """For data that was opened while a step was chosen. A step cannot open a file."""
        draft = self.draft.starting_from(self.document.work_with_example(), False)
        self._rearrange("changing the start", draft, None)

    def delete_step(self) -> None:
        if (index := self.index) is not None:
            self.settle()
            draft = self.draft.without_step(index)
            place = min(index, len(draft.steps) - 1) if draft.steps else None
            self._rearrange("deleting the step", draft, place)

    def move_step(self, by: int) -> None:
        if (index := self.index) is not None and 0 <= index + by < len(self.draft.steps):
            self.settle()
            draft = self.draft.with_step_moved(index, index + by)
            self._rearrange("moving the step", draft, index + by)

    def undo(self) -> None:
        self._swap(lambda: (self.undo_steps, self.redo_steps))

    def redo(self) -> None:
        self._swap(lambda: (self.redo_steps, self.undo_steps))

    def _swap(self, stacks: Callable[[], tuple[list[tuple[str, Draft, Place]], ...]]) -> None:
        self.settle()
        source, target = stacks()
        if source:
            label, draft, index = source[-1]
            work = self.start_of(draft, index)
            source.pop()
            target.append((label, self.draft, self.index))
            self.draft = draft
            self._go(index, work)

    def keep_training(self, keeps: bool) -> None:
        self.keeps_training, self._setup = keeps, ()
        self._follow_setup()

    def _workspace(self) -> object:
        work = self.document.work
        return work.project, work.dataset, work.checkpoint, id(self.document.example)

    def _follow_setup(self) -> None:
        if self._setup is None or self.document.is_training or self._setup == self._workspace():
            return
        self._setup = self._workspace()
        draft = self.draft.starting_from(self.document.work_with_example(), self.keeps_training)
        self.edit("changing the start", draft, "start")

    def _keep(self) -> None:
        if not self.is_modified:
            if self._kept:
                self._kept.delete()
            self._kept = None
            return
        try:
            kept = self._kept = self._kept or KeptDraft.new()
        except LabError as error:
            self._warn(str(error))
        else:
            self._keeping.ask(partial(kept.write, self.draft, self.path), failed=self._warn)

    def _warn(self, why: str) -> None:
        self.document.warn(f"No spare copy of the lesson could be kept, so save often. {why}")

    def _try_soon(self) -> None:
        self._trying.call_later(self._try, TRY_MS)

    def _try(self) -> None:
        if self.document.is_training or self.recorder.is_behind:  # it would slow those down
            self._try_soon()
        else:
            draft = self.draft
            self._trying.ask(partial(self.replay.faults, draft), partial(self.take_faults, draft))

    def take_faults(self, draft: Draft, faults: list[Fault]) -> None:
        if draft is self.draft:
            self.faults = faults
            self.changed.emit()

    def stop_trying(self) -> None:
        self._trying.stop()
