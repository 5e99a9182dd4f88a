"""Cross-validate: the form, the progress, and what the results come to."""

from functools import partial

from PySide6.QtCore import Signal

from labapp.project.experiments.duration import forecast, run_seconds
from labapp.project.experiments.folding import cross_validate
from labapp.project.experiments.folds import NETWORK, CrossValidation
from labapp.ui.pages.compare.base import JobBar
from labapp.ui.pages.compare.fold_view import FoldView
from labapp.ui.pages.compare.run_panel import save_csv
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import Watcher
from labapp.ui.widgets.form import Choice
from labapp.ui.widgets.parts import STRETCH, Message, Panel, button, column, label, row

FOLDS, USUAL = (2, 3, 5, 10), 5
TICK_MS = 50
WHY = "One split can be lucky, so try several."
OUTDATED = "Out of date: the project has changed since."


class FoldPanel(Panel):
    finished = Signal()

    def __init__(self, document: Document, view: FoldView) -> None:
        super().__init__()
        self.document, self._view = document, view
        self.watcher = Watcher(self, TICK_MS)
        self.count = Choice("Folds", [(count, f"{count} folds") for count in FOLDS], width=84)
        self.count.show_value(USUAL)
        self.start = button("Start", self._start, "primary")
        self.cancel = button("Cancel", self._cancel)
        self.bar = JobBar()
        self._why = label(WHY, "muted", True)
        self.error = Message("error")
        controls = row(self.count, STRETCH, self.start, self.cancel, gap=3)
        parts = label("Cross-validate", "heading"), self._why, controls, self.bar, self.error
        self.hold(column(*parts, STRETCH, gap=5))
        self.watcher.ticked.connect(self._show_state)
        self.watcher.ended.connect(self._show_state)
        document.closing.connect(self._cancel)
        document.edited.connect(self._explain)
        self.count.chosen.connect(self.sync)
        self._basis: object = None
        self._wait = ""
        self._show_state()

    def sync(self) -> None:
        work, count = self.document.work, self.count.value
        if (basis := (work.project, work.dataset, count)) != self._basis:
            self._basis, self._wait = basis, forecast([run_seconds(work)] * count)
            self._show_state()

    def _start(self) -> None:
        self._explain()
        job = partial(cross_validate, self.document.work, self.count.value, self.bar.note)
        self.watcher.ask(job, self._keep, wait=0, failed=self._explain)
        self._show_state()

    def _cancel(self) -> None:
        self.watcher.stop()
        self._show_state()

    def _keep(self, result: CrossValidation) -> None:
        keeper = self.document.runs
        self._view.set_option("earlier", None)
        keeper.take(keeper.log.with_cross_validation(result))
        self.finished.emit()

    def _explain(self, error: str = "") -> None:
        self.error.setText(error)
        self._why.setVisible(not error)

    def _show_state(self) -> None:
        is_busy = self.watcher.is_busy
        self.start.setVisible(not is_busy)
        self.cancel.setVisible(is_busy)
        self.bar.show_while(is_busy)
        self._why.setText(self.bar.time_left() or self._wait or WHY)


class FoldConclusion(Panel):
    def __init__(self, document: Document, view: FoldView) -> None:
        super().__init__()
        self.document, self._view = document, view
        self.outdated = Message("error")
        self.text = label(wrap=True)
        self.scores = label(style="muted", wrap=True)
        self.save = button("Save as CSV…", self._save, "small")
        last = row(self.scores, self.save, grow=self.scores)
        self.hold(column(self.outdated, self.text, last, gap=6))
        view.noted.connect(self.sync)
        self.hide()

    def sync(self) -> None:
        view, result = self._view, self._view.result
        self.setVisible(result is not None and view.isVisible())
        if result:
            metric = view.metric_of(result)
            self.outdated.setText("" if view.is_current else OUTDATED)
            # Errors in the target's own units say what a share cannot, so they are always given.
            errors = [m for m in result.metrics if m != metric and m.style == "amount"]
            more = "".join(f" {result.beside_baseline(each)}." for each in errors)
            if self.document.project.policy.has_threshold:
                more += " Each fold has its own weights, so your threshold does not apply."
            self.text.setText(result.conclusion(metric) + more)
            scores = (metric.text(fold.score(NETWORK, metric)) for fold in result.folds)
            self.scores.setText(f"By fold: {', '.join(scores)}.")

    def _save(self) -> None:
        if result := self._view.result:
            save_csv(self, self.document, "cross-validation", result.csv)
