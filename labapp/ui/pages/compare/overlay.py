"""Several runs' curves on one plot, each in the colour that it has in the table."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPen

from labapp.engine.arrays import Array
from labapp.project.experiments.run_table import has_other_loss, score_name
from labapp.project.experiments.runs import Run
from labapp.project.experiments.tokens import any_differ
from labapp.ui.drawing.painting import plot_pen
from labapp.ui.drawing.theme import DARK, STARK_DARK, look
from labapp.ui.pages.compare.base import RecordView
from labapp.ui.state.document import Document
from labapp.ui.views.base import Span
from labapp.ui.views.curves import PARTS
from labapp.ui.views.plot import log_heights
from labapp.words import brief

# None of these is a class's colour. After them, the colours come round again with dashes.
ON_LIGHT = ("#4338ca", "#be123c", "#4d7c0f", "#a21caf", "#7c4a21", "#334155")
ON_DARK = ("#9a94ff", "#ff6b81", "#a3d94a", "#e879f9", "#c9a27e", "#e2e8f0")
# Each with its mark in the legend.
STYLES = {Qt.PenStyle.SolidLine: "", Qt.PenStyle.DashLine: "- - ", Qt.PenStyle.DotLine: "··· "}
NO_RUNS = (
    "No runs yet.\n\nPress Train. Then change one thing, such as the learning rate, press Reset "
    "and train again.\nEvery run is kept here, so that you can see what your change did."
)


def run_pen(run: Run, width: float = 2) -> QPen:
    colours = ON_DARK if look.colours in (DARK, STARK_DARK) else ON_LIGHT
    turn, place = divmod(run.facts.number - 1, len(colours))
    return plot_pen(colours[place], width=width, style=[*STYLES][turn % len(STYLES)])


class OverlayView(RecordView):
    title = "Curves"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.measure, self.part, self.logarithmic = "loss", "held_out", False
        self.runs: list[Run] = []
        self.chosen: list[Run] = []
        self.reference: Run | None = None
        self.curves: dict[Run, pg.PlotCurveItem] = {}

    def subject(self) -> tuple[object, ...]:
        return self.runs, self.chosen, self.reference, bool(self.document.runs.log.runs)

    def origin(self) -> list[str]:
        return [f"{PARTS[self.part]} {self.measure}".capitalize(), *super().origin()]

    @property
    def _is_logarithmic(self) -> bool:
        return self.logarithmic and self.measure == "loss"

    def _heights(self, run: Run) -> Array:
        values = run.curve(f"{self.part}_{self.measure}")
        return log_heights(values) if self._is_logarithmic else values

    def plot_records(self) -> str | None:
        self.curves = {}
        if not self.document.runs.log.runs:
            return NO_RUNS
        if not self.runs:
            return "Tick some runs in the table to see their curves."
        heights = {run: self._heights(run) for run in self.runs}
        finite = [each[np.isfinite(each)] for each in heights.values()]
        if not (finite := [each for each in finite if len(each)]):
            return f"These runs have no {PARTS[self.part]} curve."
        is_loss, plot, reference = self.measure == "loss", self.plot, self.reference
        name = "loss" if is_loss else score_name(self.runs)
        metrics = {run.facts.metric for run in self.runs}
        plot.left.metric = None if is_loss or len(metrics) > 1 else next(iter(metrics))
        up = f"{PARTS[self.part].replace(' ', '-')} {name}"
        plot.start("epoch", up, grid=True, log=self._is_logarithmic)
        for run, values in heights.items():
            pen = run_pen(run, 3.5 if run in self.chosen else 1.8)
            self.curves[run] = plot.add(pg.PlotCurveItem(pen=pen, connect="finite"))
            self.curves[run].setData(run.curve("epoch"), values.clip(-1e9, 1e9))
        for run in self.runs:
            text = STYLES[run_pen(run).style()] + run.title
            if reference and run.why_not_comparable(reference):
                text += " (not comparable)"
            elif (
                reference and is_loss and has_other_loss(run.facts.project, reference.facts.project)
            ):
                text += " (another kind of loss)"
            if run.facts.ending == "diverged":
                text += " (diverged)"
            plot.key.append((text, run_pen(run).color().name()))
        if any_differ(run.facts.tokens for run in self.runs):
            self.note = "their tokens differ, so lower need not be better"
        right = max(float(run.curve("epoch").max(initial=1)) for run in self.runs)
        plot.show_range((0, right * 1.015), self._range(finite))
        return None

    def _range(self, curves: list[Array]) -> Span:
        low = min(float(each.min()) for each in curves)
        high = max(float(each.max()) for each in curves)
        if self._is_logarithmic:
            return np.floor(low) - 0.1, high + 0.2
        if self.measure == "loss":
            # One run that blows up must not flatten the others.
            cap = 3 * max(float(each[0]) for each in curves)
            if high > cap > 0:
                high, self.note = cap, self.note or "the top is cut off: try the log scale"
            return -0.03 * high, 1.05 * high or 1
        spans = [run.facts.metric.span(self._heights(run)) for run in self.runs]
        low, high = np.min(spans), np.max(spans)
        # An untrained network's perplexity is so high that it would flatten the rest.
        cap = 2.5 * max(float(each.min()) for each in curves)
        if not self.runs[0].facts.metric.higher_is_better and high > cap > low:
            high, self.note = cap, self.note or "the top is cut off"
        return low - 0.03 * (high - low), high + 0.03 * (high - low)

    def describe_place(self, at: QPointF) -> str:
        lines = [f"near epoch {at.x():,.3g}"]
        for run in self.runs[-10:]:
            if len(epochs := run.curve("epoch")) and at.x() <= 1.03 * epochs[-1]:
                value = run.curve(f"{self.part}_{self.measure}")[np.abs(epochs - at.x()).argmin()]
                text = run.facts.metric.text if self.measure == "score" else brief
                lines.append(f"{run.title}: {text(value)}")
        return "\n".join(lines)
