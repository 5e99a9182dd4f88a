"""Scores every held-out row in the background, and keeps up while the network trains."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from PySide6.QtCore import QObject, Signal

from labapp.engine.arrays import Array
from labapp.project.work import Work
from labapp.tasks.base import Predictions
from labapp.tasks.scoring import baselines, evaluate
from labapp.teaching.score_words import leakage_text
from labapp.throttle import Throttle
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import Watcher
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import NO_ROWS, SHARE_OF_TIME, View

Result = TypeVar("Result")
LEAST_REST = 0.2  # seconds; numbers that change faster cannot be read


class Finding(QObject, Generic[Result]):
    """Something that is worked out from the open work, again and again."""

    changed = Signal()

    def __init__(
        self,
        document: Document,
        work_out: Callable[[Work], Result],
        needs_network: bool = True,
    ) -> None:
        super().__init__(document)
        self._document, self._work_out, self._needs_network = document, work_out, needs_network
        self._watcher = Watcher(self)
        self._asked: Work | None = None
        self._found: tuple[Work, Result] | None = None
        self._throttle = Throttle(least=LEAST_REST, share=SHARE_OF_TIME)

    @property
    def result(self) -> Result | None:
        """It may be a few steps of training behind, but is never about other data or layers."""
        return self._found[1] if self._found and self._is_alike(self._found[0]) else None

    @property
    def is_current(self) -> bool:
        return self._found is not None and self._is_same(self._found[0])

    def _is_alike(self, other: Work) -> bool:
        work = self._document.work
        return other.dataset is work.dataset and (
            not self._needs_network or other.plan == work.plan
        )

    def _is_same(self, other: Work) -> bool:
        same_weights = other.checkpoint is self._document.work.checkpoint
        return self._is_alike(other) and (same_weights or not self._needs_network)

    def catch_up(self) -> None:
        work = self._document.work
        if not len(work.dataset.split.held_out) or (self._needs_network and not work.checkpoint):
            return
        if self._asked and self._is_same(self._asked):
            return
        # Starting again for every frame of training would mean never finishing.
        must_wait = self._watcher.is_busy or not self._throttle.is_due
        if self._document.is_training and must_wait and self._asked and self._is_alike(self._asked):
            return

        def take(result: Result) -> None:
            self._found = work, result
            self.changed.emit()
            self._throttle.end()

        self._asked = work
        self._throttle.begin()
        self._watcher.ask(lambda: self._work_out(work), take)


class Report(NamedTuple):
    network: Predictions
    is_trained: bool
    is_finite: bool
    leakage: str  # a sentence, if the score is too good to be true


def examine(work: Work, rows: Array) -> Report:
    assert work.checkpoint is not None
    predictions = evaluate(work.network(), work.task, rows)
    return Report(
        predictions.with_ranges(),
        is_trained=work.checkpoint.step > 0,
        is_finite=bool(np.isfinite(predictions.values).all()),
        leakage=leakage_text(work.dataset),
    )


def _examine_held_out(work: Work) -> Report:
    return examine(work, work.dataset.split.held_out)


def _score_baselines(work: Work) -> dict[str, Predictions]:
    fitted = baselines(work.task, work.dataset.split.held_out)
    return {name: predictions.with_ranges() for name, predictions in fitted.items()}


class Examiner(QObject):
    """What the page's panels share."""

    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.report = Finding(document, _examine_held_out)
        self.baselines = Finding(document, _score_baselines, needs_network=False)
        self.cell: tuple[int, int] | None = None  # of the confusion matrix, if one is open
        self.report.changed.connect(self.changed)
        self.baselines.changed.connect(self.changed)

    def catch_up(self) -> None:
        self.report.catch_up()
        self.baselines.catch_up()

    def open_cell(self, cell: tuple[int, int] | None) -> None:
        self.cell = cell
        self.changed.emit()

    def why_no_report(self) -> str | None:
        work, report = self._document.work, self.report.result
        if problem := work.analysis.obstacle:
            return f"The network cannot run. {problem.message} Fix it on Build & train."
        if not work.dataset.split.rows:
            return NO_ROWS
        if not len(work.dataset.split.held_out):
            return "No rows are held out, so there is no fair test. Hold some out on the Data page."
        if report is None:
            return f"Scoring {len(work.dataset.split.held_out):,} held-out {work.dataset.noun}s…"
        if not report.is_finite:
            return "The network's answers have overflowed. Reset, and lower the learning rate."
        return None


class ReportView(View):
    """A view of the examiner's newest report."""

    shows_example = False

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.examiner = document.shared(Examiner)
        self.examiner.changed.connect(self.renew)

    def why_empty(self, moment: Moment) -> str | None:
        return self.examiner.why_no_report()

    def _shown_moment(self) -> Moment | None:
        return super()._shown_moment() if self.examiner.report.result else None

    @property
    def report(self) -> Report:
        report = self.examiner.report.result
        assert report is not None
        return report
