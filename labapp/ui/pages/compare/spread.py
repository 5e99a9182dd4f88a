"""A sweep's results: a dot for each run, and each value's mean and spread."""

from statistics import fmean

import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QMenu

from labapp.project.experiments.noise import spread
from labapp.project.experiments.sweeps import Outcome, Sweep
from labapp.ui.drawing.painting import SMALL, plot_pen
from labapp.ui.drawing.theme import font, look
from labapp.ui.pages.compare.base import RecordView
from labapp.ui.state.document import Document
from labapp.words import brief, counted


class SpreadView(RecordView):
    title = "Mean and spread"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.shows_loss = False
        self.earlier: Sweep | None = None  # one that the student has gone back to
        self.dots = pg.ScatterPlotItem()

    @property
    def sweep(self) -> Sweep | None:
        sweeps = self.document.runs.log.sweeps
        chosen = (each for each in sweeps if each is self.earlier)
        return next(chosen, sweeps[-1] if sweeps else None)

    def subject(self) -> tuple[object, ...]:
        return (self.sweep,)

    def _numbers(self, outcome: Outcome) -> list[float]:
        return outcome.losses if self.shows_loss else outcome.scores

    def plot_records(self) -> str | None:
        if not (sweep := self.sweep):
            return "Nothing has been varied yet."
        plot, colours, outcomes, best = self.plot, look.colours, sweep.outcomes(), sweep.best()
        self.note = f"{sweep.data_name} · {sweep.extent()}"
        plot.left.metric = None if self.shows_loss else sweep.metric
        name = "loss" if self.shows_loss else sweep.metric.label
        plot.start(sweep.variable.title, f"validation {name}", grid=True)
        plot.bottom.name_places([each.text for each in outcomes])
        across: list[float] = []
        up: list[float] = []
        reach: list[float] = []
        for place, outcome in enumerate(outcomes):
            if numbers := self._numbers(outcome):
                middle = (len(numbers) - 1) / 2
                across += [place + 0.5 * (at - middle) / len(numbers) for at in range(len(numbers))]
                up += numbers
                mean, width = fmean(numbers), spread(numbers)
                reach += [mean - width, mean + width, *numbers]
                pen = plot_pen(colours.accent if outcome == best else colours.ink, width=2)
                ends = [place - 0.3, place + 0.3, place, place]
                heights = [mean, mean, mean - width, mean + width]
                plot.addItem(pg.PlotCurveItem(ends, heights, pen=pen, connect="pairs"))
        key = [("● a run", colours.muted), ("+ mean ± standard deviation", colours.ink)]
        plot.extras = [[*key, *([("+ best", colours.accent)] if best else [])]]
        brush = QColor(colours.muted)
        brush.setAlpha(150)
        self.dots = plot.add(pg.ScatterPlotItem(across, up, size=7, pen=None, brush=brush))
        low, high = min(reach, default=0), max(reach, default=1)
        margin = max(0.1 * (high - low), 0.01)
        for place, outcome in enumerate(outcomes):
            if outcome.failures:
                mark = pg.TextItem(f"{len(outcome.failures)} failed", colours.bad, anchor=(0.5, 1))
                mark.setFont(font(SMALL))
                mark.setPos(place, low - margin)
                plot.addItem(mark)
        plot.show_range((-0.5, len(outcomes) - 0.5), (low - margin, high + margin))
        return None

    def describe_place(self, at: QPointF) -> str:
        sweep, place = self.sweep, round(at.x())
        if not (sweep and 0 <= place < len(sweep.values)):
            return ""
        outcome = sweep.outcomes()[place]
        lines = [outcome.text, *dict.fromkeys(outcome.failures)]
        if numbers := self._numbers(outcome):
            text = self.plot.left.metric.text if self.plot.left.metric else brief
            mean, width = text(fmean(numbers)), text(spread(numbers))
            lines.append(f"mean {mean} ± {width} over {counted(len(numbers), 'run')}")
            lines += [f"{title}: mean {mean}" for title, mean in sweep.other_means(place).items()]
        return "\n".join(lines)

    def add_options(self, menu: QMenu) -> None:
        self.add_option(menu, "Show the loss", self.shows_loss, "shows_loss", not self.shows_loss)
        menu.addSeparator()
        for sweep in reversed(self.document.runs.log.sweeps):
            text = f"{sweep.variable.title} · {sweep.data_name} · {sweep.extent()}"
            self.add_option(menu, text, sweep is self.sweep, "earlier", sweep)
