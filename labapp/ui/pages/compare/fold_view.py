"""A cross-validation's results: each fold's score and their mean, beside the baselines'."""

from statistics import fmean
from textwrap import shorten

import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QMenu

from labapp.project.experiments.folding import current_among
from labapp.project.experiments.folds import NETWORK, CrossValidation
from labapp.project.experiments.run_table import differences
from labapp.tasks import Metric
from labapp.ui.drawing.painting import plot_pen
from labapp.ui.drawing.theme import look
from labapp.ui.pages.compare.base import RecordView
from labapp.ui.state.document import Document

MENU_LETTERS = 90
BASELINE_COLOURS = (7, 1, 2, 3, 5)  # among the classes' colours; blue is the network's


class FoldView(RecordView):
    title = "Cross-validation"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.earlier: CrossValidation | None = None  # one that the student has gone back to
        self.chosen_metric: Metric | None = None
        self.dots: dict[str, pg.ScatterPlotItem] = {}
        self._basis: object = None
        self._current: list[CrossValidation] = []

    def current(self) -> list[CrossValidation]:
        """Those that were made with the open network, settings and data."""
        work, results = self.document.work, self.document.runs.log.cross_validations
        if (basis := (work.project, work.dataset, results)) != self._basis:
            self._basis, self._current = basis, current_among(results, work)
        return self._current

    @property
    def result(self) -> CrossValidation | None:
        results = self.document.runs.log.cross_validations
        chosen = [each for each in results if each is self.earlier] or self.current() or results
        return chosen[-1] if chosen else None

    @property
    def is_current(self) -> bool:
        return self.result in self.current()

    def metric_of(self, result: CrossValidation) -> Metric:
        chosen = self.chosen_metric
        return chosen if chosen and chosen in result.metrics else result.metric

    def subject(self) -> tuple[object, ...]:
        return self.result, self.is_current

    def plot_records(self) -> str | None:
        if not (result := self.result):
            return "Nothing has been cross-validated yet."
        plot, colours, metric = self.plot, look.colours, self.metric_of(result)
        outdated = "" if self.is_current else "out of date · "
        self.note = f"{outdated}{result.data_name} · {result.extent()}"
        plot.left.metric = metric
        plot.start("fold", metric.label, grid=True)
        count, models = len(result.folds), result.models
        plot.bottom.name_places([*map(str, range(1, count + 1)), "mean"])
        plot.add(pg.InfiniteLine(count - 0.5, pen=plot_pen(colours.edge)), -1)
        self.dots, heights = {}, []
        for place, model in enumerate(models):
            if not (scores := result.scores(model, metric)):
                continue
            is_network, up = model == NETWORK, [*scores.values()]
            other = colours.classes[BASELINE_COLOURS[(place - 1) % len(BASELINE_COLOURS)]]
            colour = colours.accent if is_network else other
            shift = 0.7 * (place - (len(models) - 1) / 2) / len(models)
            across, mean = [number - 1 + shift for number in scores], count + shift
            pen = plot_pen(colour, width=2)
            plot.add(pg.PlotCurveItem([mean, mean], [min(up), max(up)], pen=pen))
            dots = pg.ScatterPlotItem(
                [*across, mean],
                [*up, fmean(up)],
                size=10 if is_network else 7,
                pen=None,
                brush=colour,
            )
            self.dots[model] = plot.add(dots, 1 + is_network)
            plot.key.append((f"{model} {metric.text(fmean(up))}", colour))
            heights += up
        low, high = min(heights, default=0), max(heights, default=1)
        margin = max(0.06 * (high - low), 0.01)
        plot.show_range((-0.5, count + 0.5), (low - margin, high + margin))
        return None

    def describe_place(self, at: QPointF) -> str:
        result, place = self.result, round(at.x())
        if not (result and 0 <= place <= len(result.folds)):
            return ""
        metric = self.metric_of(result)
        if place == len(result.folds):
            lines = [f"{model}: {result.summary(model, metric)}" for model in result.models]
            return "\n".join(["Mean ± standard deviation", *lines])
        fold = result.folds[place]
        lines = [f"{model}: {metric.text(fold.score(model, metric))}" for model in result.models]
        return "\n".join(filter(None, [f"Fold {place + 1}", fold.failure, *lines]))

    def add_options(self, menu: QMenu) -> None:
        if not (shown := self.result):
            return
        for metric in shown.metrics:
            is_on = metric == self.metric_of(shown)
            self.add_option(menu, metric.title, is_on, "chosen_metric", metric)
        menu.addSeparator()
        results = self.document.runs.log.cross_validations[::-1]
        settings = differences(
            self.document.work, [(each.project, each.data_name) for each in results]
        )
        for result, said in zip(results, settings, strict=True):
            score = f"{result.metric.label} {result.summary(NETWORK, result.metric)}"
            text = f"{result.data_name} · {result.extent()} · {score}"
            text += said and f" · {shorten(said, MENU_LETTERS, placeholder='…')}"
            self.add_option(menu, text, result is shown, "earlier", result)
