"""Keeps the coach's verdict up to date off the GUI thread, and shows the evidence for it."""

import time
from dataclasses import replace

from PySide6.QtCore import QObject, QPoint, Qt, Signal
from PySide6.QtWidgets import QWidget

from labapp.data.dataset import Dataset
from labapp.data.kinds import leaks
from labapp.data.report import Finding
from labapp.project.work import Work
from labapp.teaching.coach import judge
from labapp.teaching.coach.trial import Trial
from labapp.teaching.coach.verdict import Steady, Verdict
from labapp.throttle import Throttle
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import Watcher
from labapp.ui.widgets.parts import STRETCH, Panel, button, column, label, main_window, row

TRAINING_MS, RESTING_MS = 400, 100  # between verdicts
SHARE_IN_A_HURRY, LONGEST_SILENCE = 0.03, 3  # of the time; seconds
EVIDENCE_WIDTH = 560


class Coach(QObject):
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.document = document
        self._steady = Steady()
        self._asked: Work | None = None
        self._judged = document.work
        self._leaks: tuple[Dataset, list[Finding]] | None = None
        self._trial: Trial | None = None  # of the last fix applied
        self._has_harmed = False
        self._watcher = Watcher(self)
        self._throttle = Throttle(share=SHARE_IN_A_HURRY, most=LONGEST_SILENCE)
        document.edited.connect(self._follow_edit)
        document.changed.connect(self._judge_soon)
        document.closing.connect(self._forget)
        self._watcher.call_later(self._judge, TRAINING_MS)  # the window opens first

    @property
    def verdict(self) -> Verdict | None:
        is_current = _same_design(self._judged, self.document.work)
        verdict = self._steady.verdict if is_current else None
        if verdict and self.document.is_in_lesson:
            # A lesson has faults on purpose. Report them only after training, and offer no fix.
            checkpoint = self.document.work.checkpoint
            return replace(verdict, fix=None) if checkpoint and checkpoint.step else None
        if verdict and self._trial and self._has_harmed:
            return self._trial.without_fix(verdict, self.document.work)
        return verdict

    @property
    def leaks(self) -> list[Finding]:
        """Empty until they have been looked for in the open data."""
        dataset, found = self._leaks or (None, [])
        return found if dataset is self.document.work.dataset else []

    def apply_fix(self) -> None:
        if (verdict := self.verdict) and (fix := verdict.fix):
            work = self.document.work
            if fix.restarts:
                is_applied = self.document.rework(fix.label, lambda: fix.applied_to(work))
            else:
                is_applied = self.document.edit(fix.label, fix.change(work.project))
            if is_applied and not fix.restores:
                self._trial, self._has_harmed = Trial.of(fix, work), False

    def _forget(self) -> None:
        self._trial = None
        self._watcher.stop()

    def _follow_edit(self) -> None:
        self._watcher.call_later(self._judge, 0)

    def _judge_soon(self) -> None:
        if self.document.work is not self._asked:
            delay = TRAINING_MS if self.document.is_training else RESTING_MS
            if self.document.is_hurrying:
                delay = max(delay, self._throttle.milliseconds_left)
            self._watcher.call_later(self._judge, delay)

    def _judge(self) -> None:
        work, trial = self.document.work, self._trial
        self._asked = work
        self._throttle.begin()
        self._watcher.ask(
            lambda: ((trial and trial.setback(work)) or judge(work), leaks(work.dataset)),
            lambda found: self._take_verdict(work, *found),
        )

    def _take_verdict(self, work: Work, verdict: Verdict | None, found: list[Finding]) -> None:
        self._throttle.end()
        if self.document.is_training and _same_design(self._judged, work):
            self._steady.hear(verdict, time.monotonic())
        else:
            self._steady.settle(verdict)
        self._judged, self._leaks = work, (work.dataset, found)
        self._has_harmed |= verdict is not None and verdict.fault == "worse"
        self.changed.emit()


def _same_design(then: Work, now: Work) -> bool:
    """Whether a verdict on `then` still applies to `now`."""
    was_reset = bool(
        then.checkpoint and then.checkpoint.step and now.checkpoint and not now.checkpoint.step
    )
    return (
        then.dataset is now.dataset
        and (then.project.graph, then.project.training) == (now.project.graph, now.project.training)
        and not was_reset
    )


def _gist(verdict: Verdict) -> object:
    return verdict.fault, verdict.fix and verdict.fix.label


class Evidence(Panel):
    """A popup. It does not change during training, so that it can be read."""

    def __init__(self, coach: Coach, verdict: Verdict, parent: QWidget) -> None:
        super().__init__("popup")
        self.setParent(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)
        self.setAccessibleName("The coach's evidence")
        self._coach, self._verdict = coach, verdict
        self.sentences = [label(each, wrap=True) for each in verdict.evidence]
        layout = column(label(verdict.headline, "strong", wrap=True), *self.sentences)
        if fix := verdict.fix:
            self.fix = button(fix.label, self._apply_fix, "primary")
            self.fix.setAutoDefault(True)  # so that Enter presses it
            effect = fix.effect if fix.restores else f"{fix.effect} You can undo it."
            layout.addLayout(row(self.fix, label(effect, "muted"), STRETCH))
        self.hold(layout, 16, 14)
        self.setFixedSize(EVIDENCE_WIDTH, layout.totalHeightForWidth(EVIDENCE_WIDTH))
        coach.changed.connect(self._close_if_outdated)

    def show_above(self, anchor: QWidget) -> None:
        corner = anchor.mapToGlobal(QPoint(-12, -self.height() - 20))
        rightmost = main_window(anchor).geometry().right() - self.width()
        self.move(min(corner.x(), rightmost), corner.y())
        self.show()
        self.focusNextChild()

    def _close_if_outdated(self) -> None:
        verdict = self._coach.verdict
        if verdict is None or _gist(verdict) != _gist(self._verdict):
            self.close()

    def _apply_fix(self) -> None:
        self.close()
        self._coach.apply_fix()
