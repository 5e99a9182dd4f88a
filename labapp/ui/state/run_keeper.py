"""Holds the project's record of runs. It lies outside the undo steps, so Undo never loses a run."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand

from labapp.project.experiments.recording import record
from labapp.project.experiments.runs import Run, RunLog
from labapp.project.work import Work
from labapp.ui.state.jobs import Watcher

SETTLING_MS = 250  # so that quick presses of Step are not each scored


class RunKeeper(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.log = RunLog()
        self._kept: object = None
        self._watcher = Watcher(self)

    def open(self, work: Work) -> None:
        self._kept = None
        self.take(work.runs)
        if not work.runs.count or work.runs.find(work.run_id):  # `labapp train` keeps no record
            self.keep(work)
        self._kept = work.newest

    def take(self, log: RunLog) -> None:
        self.log = log
        self.changed.emit()

    def keep(self, work: Work, scores: bool = True) -> None:
        """Brings the record of the open run up to date. Scoring can wait while training goes on."""
        newest, known = work.newest, self.log.find(work.run_id)
        if newest and newest is not self._kept and (newest.step or newest.ending):
            self._kept = newest
            reached = newest.step, bool(newest.ending)
            # An autosave leaves the open run unscored.
            if known and not (known.scoring or known.facts.data_key):
                known = None
            if not known or reached > (known.facts.step, bool(known.facts.ending)):
                self.take(self.log.with_latest(record(work)))
        if scores:
            self._score_soon()

    def stop(self) -> None:
        self._watcher.stop()

    def change(self, id: str, **facts: Any) -> None:
        if run := self.log.find(id):
            self.take(self.log.with_changed(run.with_facts(**facts)))

    def _score_soon(self) -> None:
        if any(run.scoring for run in self.log.runs):
            self._watcher.call_later(self._score_next, SETTLING_MS)

    def _score_next(self) -> None:
        if scoring := next((run.scoring for run in self.log.runs if run.scoring), None):
            self._watcher.ask(scoring, partial(self._take_scores, scoring))

    def _take_scores(self, scoring: object, found: dict[str, Any]) -> None:
        runs = [run.scored(found) if run.scoring is scoring else run for run in self.log.runs]
        self.take(replace(self.log, runs=tuple(runs)))
        self._score_soon()


class DeleteRuns(QUndoCommand):
    def __init__(self, keeper: RunKeeper, ids: list[str]) -> None:
        super().__init__("Delete run" if len(ids) == 1 else "Delete runs")
        self._keeper, self._ids = keeper, ids
        self._deleted: list[tuple[int, Run]] = []

    def redo(self) -> None:
        log = self._keeper.log
        self._deleted = [(at, run) for at, run in enumerate(log.runs) if run.facts.id in self._ids]
        for id in self._ids:
            log = log.without(id)
        self._keeper.take(log)

    def undo(self) -> None:
        log = self._keeper.log
        for place, run in self._deleted:
            if not log.find(run.facts.id):  # training it further would have recorded it again
                log = log.with_run_at(place, run)
        self._keeper.take(log)
