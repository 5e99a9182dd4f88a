"""Scores every held-out row in the background, and keeps up while the network trains."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QRectF, Signal
from PySide6.QtGui import QPainter

from labapp.engine.arrays import Array
from labapp.project.work import Work
from labapp.tasks.base import Predictions
from labapp.tasks.passages import OVERFLOWED
from labapp.tasks.scoring import evaluate
from labapp.teaching.score_words import leakage_text
from labapp.ui.state.baselines import Baselines, with_all_ranges
from labapp.ui.state.document import Document
from labapp.ui.state.finding import Finding
from labapp.ui.state.moment import Moment
from labapp.ui.state.threshold import Threshold
from labapp.ui.views.base import NO_ROWS, View

MOST_ZOOM = 1.8


class Report(NamedTuple):
    network: Predictions
    is_trained: bool
    is_finite: bool
    leakage: str  # a sentence, if the score is too good to be true


def examine(work: Work, rows: Array) -> Report:
    assert work.checkpoint is not None
    predictions = evaluate(work.network(), work.task, rows)
    return Report(
        with_all_ranges(predictions),
        is_trained=work.checkpoint.step > 0,
        is_finite=bool(np.isfinite(predictions.values).all()),
        leakage=leakage_text(work.dataset),
    )


def _examine_held_out(work: Work) -> Report:
    return examine(work, work.dataset.split.held_out)


class LiveReport(Finding[Report]):
    """It follows the threshold without running the network again."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, _examine_held_out)
        self._threshold = document.shared(Threshold)
        self._threshold.changed.connect(self.changed)
        self._decided: Report | None = None

    @property
    def result(self) -> Report | None:
        if (report := super().result) is None:
            return None
        if self._decided and self._decided.network.values is report.network.values:
            report = self._decided
        network = report.network.decided_by(self._threshold.task)
        self._decided = report if network is report.network else report._replace(network=network)
        return self._decided


class Examiner(QObject):
    """What the page's panels share."""

    changed = Signal()
    cell_opened = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.report = LiveReport(document)
        self.baselines = document.shared(Baselines)
        self._cell: tuple[int, int] | None = None
        self._data_of_cell = document.work.dataset
        self.report.changed.connect(self.changed)
        self.baselines.changed.connect(self.changed)

    def catch_up(self) -> None:
        self.report.catch_up()
        self.baselines.catch_up()

    @property
    def cell(self) -> tuple[int, int] | None:
        """Of the confusion matrix, if one is open."""
        return self._cell if self._data_of_cell is self._document.work.dataset else None

    def open_cell(self, cell: tuple[int, int] | None) -> None:
        self._cell, self._data_of_cell = cell, self._document.work.dataset
        self.changed.emit()
        if cell:
            self.cell_opened.emit()

    def why_no_report(self) -> str | None:
        work, report = self._document.work, self.report.result
        if problem := work.analysis.obstacle:
            return f"The network cannot run. {problem.message} Fix it on Build & train."
        if not work.dataset.split.rows:
            return work.dataset.why_no_rows or NO_ROWS
        if not len(work.dataset.split.held_out):
            return "No rows are held out, so there is no fair test. Hold some out on the Data page."
        if report is None:
            return f"Scoring {len(work.dataset.split.held_out):,} held-out {work.dataset.noun}s…"
        if not report.is_finite:
            return OVERFLOWED
        return None


class ReportView(View):
    """A view of the examiner's newest report."""

    shows_example = False
    rows_shown = "held_out"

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


class GrowingView(ReportView):
    """In a large pane, it magnifies its words and bars alike."""

    needed_height = 280

    @property
    def zoom(self) -> float:
        return min(max(min(self.width() / 380, self.height() / self.needed_height), 1), MOST_ZOOM)

    @property
    def area(self) -> QRectF:
        """The view, in the pixels of `draw_zoomed`."""
        return QRectF(0, 0, self.width() / self.zoom, self.height() / self.zoom)

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        painter.scale(self.zoom, self.zoom)
        self.draw_zoomed(painter, self.area, moment)

    def draw_zoomed(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        raise NotImplementedError
