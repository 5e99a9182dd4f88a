"""Runs one lesson in the window: sets its project up, watches the checks, and remembers progress."""

from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from labapp.background import Cancelled
from labapp.errors import LabError
from labapp.project import lab_file
from labapp.project.journal import Journal, Record, identity, seed_of
from labapp.project.work import Work
from labapp.teaching.lessons import actions
from labapp.teaching.lessons.checks import Outcome, check, left_blank
from labapp.teaching.lessons.lesson import Lesson, Step
from labapp.teaching.lessons.looking import Look, look_at, with_figures
from labapp.teaching.lessons.measures import Measures
from labapp.teaching.lessons.outcomes import all_pass, needs_training
from labapp.teaching.lessons.states import State, has_predicted, noted_states
from labapp.teaching.lessons.versions import carried_over, has_other_start, has_other_steps, resumed
from labapp.ui.lessons.progress import KeptProgress
from labapp.ui.running.runner import Runner
from labapp.ui.state.jobs import Watcher, run_with_progress
from labapp.ui.state.preparing import prepare
from labapp.ui.widgets.keys import with_native_keys

SETTLE_MS = 150


class Tutor(QObject):
    moved = Signal()  # another lesson or step
    finished = Signal()
    left = Signal()
    shown = Signal()  # Show me was pressed
    changed = Signal()  # the lesson, the step or the results of its checks

    def __init__(self, runner: Runner) -> None:
        super().__init__(runner)
        self.runner, self.document = runner, runner.document
        self.lesson: Lesson | None = None
        self.is_changing_work = False  # between one student's work and the next
        self.outcomes: list[Outcome] = []
        self.seen: Work | None = None  # the work that gave these outcomes
        self._filled: dict[str, str] = {}  # the step's texts, with that work's figures
        self._start: Work | None = None
        self._to_show: list[str] = []
        self._unmet: set[int] = set()  # steps whose checks were seen not to hold
        self._was_unmet_here = False  # the same, since the student last came to this step
        self._is_showing_run = False  # Show me began the run that is going on
        self._kept: KeptProgress | None = None
        self._checking = Watcher(self)
        self.document.changed.connect(self._check_soon)
        self.document.setting_aside.connect(self.leave)
        runner.changed.connect(self._show_on)
        runner.changed.connect(self._check_soon)
        runner.changed.connect(self.changed)

    @property
    def journal(self) -> Journal:
        return self.document.journal

    @property
    def index(self) -> int:
        return min(self.journal.record.step, len(self.lesson.steps) - 1) if self.lesson else 0

    @property
    def step(self) -> Step:
        assert self.lesson is not None
        return self.lesson.steps[self.index]

    @property
    def awaits_prediction(self) -> bool:
        return not has_predicted(self.step, self.journal.entry(self.index))

    @property
    def is_met(self) -> bool:
        """Whether all that comes before this step's closing words and question is done."""
        is_checked = not self.step.check or self.journal.entry(self.index).is_done
        return is_checked and not self.awaits_prediction

    @property
    def states(self) -> list[State]:
        return noted_states(self.lesson, self.journal.record) if self.lesson else []

    def is_done(self, index: int) -> bool:
        return self.states[index].is_done

    @property
    def done(self) -> list[bool]:
        """For each step, whether it is done."""
        return [state.is_done for state in self.states]

    @property
    def has_work(self) -> bool:
        record = self.journal.record
        return bool(record.entries or record.step or record.notes or self.document.history.count())

    def is_open(self, lesson: Lesson, student: str) -> bool:
        """Whether the open project is this student's work on this lesson, such as a hand-in."""
        record = self.journal.record
        is_theirs = identity(record.student) == identity(student)
        return is_theirs and record.lesson in lesson.script.titles

    def begin(self, lesson: Lesson, student: str, afresh: bool = False) -> None:
        """The student's own work is set aside, and comes back when the lesson is left."""
        document = self.document
        start = run_with_progress(
            "Preparing the lesson…", lambda: lesson.starting_work(seed_of(student))
        )
        lesson.rules(0, start)  # a mistaken lock is reported now, not in the middle of a class
        document.setting_aside.emit()
        self._kept, self._unmet = KeptProgress.of(lesson, student), set()
        if afresh or not self.is_open(lesson, student):
            kept = None if afresh else self._kept.load()
            work = kept or replace(start, journal=Journal(Record(lesson=lesson.script.title)))
            if not work.journal.record.seen_steps:
                work = carried_over(lesson, work)  # which notes the steps as they are now
            prepare(work)  # first, so that Cancel sets nothing aside
            document.run_ending.emit()
            document.set_aside = (document.whole_work(), document.path, document.is_modified)
            self._open(replace(work, journal=work.journal.changed(student=student)), None)
        self._follow_version(lesson, start)
        self.lesson, self._start, document.objection = lesson, start, self._objection
        self._arrive()

    def _follow_version(self, lesson: Lesson, start: Work) -> None:
        """The teacher may have changed the lesson since this work was begun."""
        document, before = self.document, self.journal
        if has_other_steps(lesson, before) or before.record.lesson != lesson.script.title:
            resume = partial(resumed, lesson, start, replace(document.work, journal=before))
            document.write(
                run_with_progress("Opening the lesson…", resume, can_cancel=False).journal
            )
        if has_other_start(lesson, before):
            document.warn(
                "This lesson has a new start. To get it: Lesson › Start this lesson again."
            )
        elif self.journal.record.notes != before.record.notes:
            document.warn("This lesson has changed. Answers to old questions are in your report.")
        elif has_other_steps(lesson, before):
            document.warn(
                "This lesson has changed. Your work is kept, but look at each step again."
            )

    def leave(self) -> None:
        if self.lesson:
            self._to_show = []
            self.document.run_ending.emit()
            self.remember()
            self.lesson, self.document.objection = None, None
            if own := self.document.set_aside:
                self.document.set_aside = None
                self._open(*own)
            self.left.emit()
            self._arrive()

    def _open(self, work: Work, path: Path | None, is_unsaved: bool = False) -> None:
        self.is_changing_work = True
        try:
            self.document.open(work, path, is_unsaved)
        finally:
            self.is_changing_work = False

    def sign(self, student: str) -> None:
        """Moves the open work, and its kept progress, to this name."""
        assert self.lesson is not None
        before = self.journal.record.student
        self.document.write(self.journal.changed(student=student))
        if identity(before) != identity(student):
            self._kept = KeptProgress.of(self.lesson, student)
        if self.remember() and identity(before) != identity(student):
            KeptProgress.of(self.lesson, before).delete()

    def remember(self) -> bool:
        if self.lesson is None or self._kept is None:
            return False
        try:
            if (journal := self._kept.joined(self.journal)) is not self.journal:
                self.document.write(journal)
                self.document.tell("Your work on this lesson in another window has been added.")
                self._arrive()
            self._kept.save(self.document.whole_work(), sum(self.done))
        except Exception:  # whatever the cause, the lesson goes on
            self.document.warn("Your progress could not be kept. Use Save to keep it.")
            return False
        return True

    def go_to(self, index: int) -> None:
        self._to_show = []
        self.document.write(self.journal.changed(step=index))
        self._arrive()
        self.remember()

    def _arrive(self) -> None:
        checks = self.step.check if self.lesson else ()
        self.outcomes = [Outcome(sentence, False, "") for sentence in checks]
        self.seen, self._filled, self._was_unmet_here = None, {}, False
        self.moved.emit()
        self.changed.emit()
        self._check()

    def note(self, **changes: object) -> None:
        self.document.write(self.journal.with_entry(self.index, **changes))
        self.changed.emit()

    def show_me(self) -> None:
        self.note(was_shown=True)
        self.runner.pause()
        self._to_show = list(self.step.show)
        self._show_on()
        self._check_soon()
        self.shown.emit()

    def _show_on(self) -> None:
        """Takes Show me's next actions. While training runs, the rest of them wait."""
        self._is_showing_run &= self.runner.is_running
        while self._to_show and not self.runner.is_running:
            sentence, *rest = self._to_show
            self._to_show = []  # an action can send signals that call this again
            try:
                self._act(sentence)
                self._to_show = rest
            except LabError as error:
                self.document.warn(f"{error} Undo your last changes, or start the lesson again.")
            except Cancelled:
                pass

    def _act(self, sentence: str) -> None:
        document, work = self.document, self.document.work_with_example()
        if sentence.casefold() == actions.TRAIN:
            if work.is_over:
                self.runner.reset()
            self._is_showing_run = True
            self.runner.train()
            return
        done = run_with_progress("Showing you…", partial(actions.act, work, sentence))
        keeps_run = done.checkpoint is work.checkpoint
        if not keeps_run or (done.project, done.dataset) != (work.project, work.dataset):
            prepare(done)  # Cancel must also stop the actions that follow
            document.replace("Show me", replace(done, example=None), keeps_run)
        if actions.takes_training(sentence):
            document.runs.keep(document.work)  # as after any other training, Compare lists it
        if done.example:
            document.choose_example(done.example)

    def _objection(self, work: Work) -> str | None:
        assert self.lesson is not None and self._start is not None
        script, measures = self.lesson.script, Measures(work)
        for words, rule in zip(script.locked, self.lesson.rules(0, self._start)[1:], strict=True):
            try:
                holds = check(measures, rule).passed
            except LabError:
                holds = False
            if not holds:
                return f"This lesson locks {words}."
        if script.palette is not None:
            had = Counter(layer.title for layer in self.document.project.graph.layers.values())
            has = Counter(layer.title for layer in work.project.graph.layers.values())
            for title in has - had:
                if title not in script.palette:
                    return f"This lesson does not offer {title}."
        return None

    def _check_soon(self) -> None:
        if self.lesson:
            if self.document.is_training and needs_training(self.step):
                self._unmet.add(self.index)  # as it is not checked while it trains
                self._was_unmet_here |= not self._is_showing_run
            self._checking.call_later(self._check, SETTLE_MS)

    def _check(self) -> None:
        lesson, start, index = self.lesson, self._start, self.index
        if lesson is None or start is None:
            return
        entry = self.journal.entry(index)
        if entry.is_done and self.seen is None:
            self._recall(lesson, index)
        if (entry.is_done and not self._was_unmet_here) or self.document.is_training:
            return
        work = replace(self.document.work_with_example(), journal=self.journal)
        look = partial(
            look_at, lesson, index, start, work, index in self._unmet, self._was_unmet_here
        )
        self._checking.ask(look, partial(self._take, lesson, index, work))

    def _take(self, lesson: Lesson, index: int, work: Work, look: Look) -> None:
        """A step that was just done goes on quoting the screen, for as long as its checks hold."""
        entry, found = self.journal.entry(index), look.outcomes
        if (lesson, index) != (self.lesson, self.index) or (entry.is_done and not all_pass(found)):
            return
        self.outcomes, self.seen, self._filled = found, work, look.filled
        if look.evidence and not entry.is_done:
            flags = {
                "was_unmet": index in self._unmet,
                "was_shown": look.was_shown or entry.was_shown,
            }
            journal = self.journal.with_evidence(index, look.evidence)
            self.document.write(journal.with_entry(index, is_done=True, **flags))
        elif found and not all_pass(found):
            self._unmet.add(index)
            self._was_unmet_here = True
            has_begun = self.document.history.count() or (work.checkpoint and work.checkpoint.step)
            if has_begun and index not in self.journal.record.entries:
                self.document.write(self.journal.with_entry(index))  # so that it counts as tried
        self.changed.emit()

    def _recall(self, lesson: Lesson, index: int) -> None:
        """A step that is done quotes the project as it was then."""
        kept, now = self.journal.evidence.get(index), self.document.work_with_example()

        def recall() -> tuple[Work, dict[str, str]]:
            work = lab_file.from_bytes(kept, "This step's project") if kept else now
            return work, with_figures(lesson.steps[index], work, is_met=True)

        def take(result: tuple[Work, dict[str, str]]) -> None:
            if (lesson, index) == (self.lesson, self.index):
                self.seen, self._filled = result
                self.changed.emit()

        self._checking.ask(recall, take, failed=self.document.warn)

    def filled(self, text: str) -> str:
        """One of this step's texts, with the figures that the last check found."""
        return with_native_keys(self._filled.get(text) or left_blank(text))
