"""How much gradient reaches each layer, and what each layer's units put out."""

import math
from collections.abc import Iterator
from weakref import WeakKeyDictionary

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QResizeEvent

from labapp.data.split import spread_sample
from labapp.engine.arrays import Array
from labapp.engine.network import Network
from labapp.training.checkpoint import Checkpoint
from labapp.training.health import UnitHealth, gradient_sizes, unit_health
from labapp.ui.drawing.painting import SMALL, limit_of, rgb, round_up
from labapp.ui.drawing.theme import font, look
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import training_rows
from labapp.ui.views.curves import Cursor
from labapp.ui.views.gradual import GradualView
from labapp.ui.views.plot import PlotView, log_heights
from labapp.ui.views.weights import BINS, why_no_weights
from labapp.words import brief, counted

ROWS = 512
MOST_POINTS = 60  # along the run
SMALLEST = 1e-20  # where a gradient of exactly zero is drawn
LINE = 16  # pixels that a label needs


class GradientView(GradualView):
    title = "Gradient sizes"
    runs_batches = True
    rows_shown = "train"

    def why_empty(self, moment: Moment) -> str | None:
        return why_no_weights(moment)

    def rebuild(self, moment: Moment) -> None:
        super().rebuild(moment)
        self.note = "RMS of ∂L/∂W, log scale"
        self.plot.start("epoch", "RMS of ∂L/∂W" if self.is_exporting else "", grid=True, log=True)
        self._rows = training_rows(moment, ROWS, passes=3)
        self._measured: WeakKeyDictionary[Checkpoint, dict[str, float]] = WeakKeyDictionary()
        self._shown: dict[float, dict[str, float]] = {}  # by epoch
        ids = [stage.id for stage in moment.network.plan if stage.weight_names]
        first, last = rgb(look.colours.accent), rgb(look.colours.warning)
        shades = zip(ids, np.linspace(first, last, len(ids)), strict=True)
        self._colours = {id: QColor(*map(int, shade)).name() for id, shade in shades}
        self.curves = {id: self.plot.add_live_curve(self._colours[id]) for id in ids}
        self.dots = self.plot.add(pg.ScatterPlotItem(size=7, pen=None))
        self.time_cursor = Cursor(self.plot)

    def _moments_to_show(self, moment: Moment) -> list[Checkpoint]:
        """One from each stretch of the run: where there is a choice, one already measured."""
        kept = moment.work.timeline.checkpoints
        stretch = 1 << (kept[-1].step // MOST_POINTS).bit_length()
        chosen: dict[int, Checkpoint] = {}
        for each in kept:
            rival = chosen.setdefault(each.step // stretch, each)
            if rival not in self._measured and each in self._measured:
                chosen[each.step // stretch] = each
        return sorted({*chosen.values(), kept[-1], moment.checkpoint}, key=lambda each: each.step)

    def work_out(self, moment: Moment) -> Iterator[None]:
        moments = self._moments_to_show(moment)
        for each in moments:
            if each not in self._measured:
                network = Network(moment.network.plan, each.weights)
                self._measured[each] = gradient_sizes(network, moment.task, self._rows)
                yield
        rows = len(moment.dataset.split.train)
        self._shown = {each.progress(rows): self._measured[each] for each in moments}
        self._show(moment, self._measured[moment.checkpoint])

    def _show(self, moment: Moment, now: dict[str, float]) -> None:
        epochs = np.array(list(self._shown))
        sizes = [[each[id] for id in self.curves] for each in self._shown.values()]
        heights = _height(np.array(sizes))
        for curve, column in zip(self.curves.values(), heights.T, strict=True):
            curve.setData(epochs, column)
        epoch = moment.checkpoint.progress(len(moment.dataset.split.train))
        places = [(epoch, _height(np.array(size))) for size in now.values()]
        self.dots.setData(pos=places, brush=list(self._colours.values()))
        self.time_cursor.follow(moment.work)

        ids, names = list(self.curves), moment.work.analysis.names
        stages = moment.work.analysis.stages
        chosen = next((id for id in ids if stages[id].card == self.document.layer_id), None)
        has_room = len(ids) <= 4 or self.is_exporting
        named = [id for id in ids if has_room or id in (ids[0], chosen, ids[-1])]
        self.plot.key = [(f"{names[id]}  {brief(now[id], 2)}", self._colours[id]) for id in named]
        low, high = math.floor(heights.min()), float(heights.max())
        right = round_up(max(float(epochs[-1]), 1))
        self.plot.show_range((-0.02 * right, 1.02 * right), (low - 0.1, math.ceil(high) + 0.1))

    def describe_place(self, at: QPointF) -> str | None:
        if not self._shown:
            return None
        epoch = min(self._shown, key=lambda each: abs(each - at.x()))
        names = self.document.work.analysis.names
        lines = [f"{names[id]}: {brief(size)}" for id, size in self._shown[epoch].items()]
        return "\n".join([f"epoch {epoch:,.4g}", *lines])


def _height(sizes: Array) -> Array:
    return log_heights(np.nan_to_num(sizes), SMALLEST, 1 / SMALLEST)


class ActivationView(PlotView):
    """A histogram for each layer, one above the other, on one scale."""

    title = "Activations"
    runs_batches = True
    rows_shown = "train"
    needs_rows = True

    def _measure(self, moment: Moment) -> dict[str, UnitHealth]:
        """The last layer's scores would stretch the scale, so they show only if they are all."""
        rows = training_rows(moment, ROWS)
        health = unit_health(moment.network, moment.work.task, rows)
        last = moment.network.plan[-2].id
        return {id: each for id, each in health.items() if id != last} or health

    def why_empty(self, moment: Moment) -> str | None:
        has_units = any(stage.layer.activation_kind for stage in moment.network.plan)
        return None if has_units else "No layer of this network has an activation."

    def rebuild(self, moment: Moment) -> None:
        up = "layer (bar height: square root of the count)" if self.is_exporting else ""
        self.plot.start(f"Z on the training {moment.dataset.noun}s", up, grid=True)
        self.bars, self.counts = {}, {}
        for index, id in enumerate(self._measure(moment)):
            self.bars[id] = self.plot.add_histogram(-index)
            self.counts[id] = self.plot.add(pg.TextItem(anchor=(1, 0.15)))
            self.counts[id].setFont(font(SMALL))
        names = moment.work.analysis.names
        self.plot.left.name_places([names[id] for id in self.bars], step=-1)

    def refresh(self, moment: Moment) -> None:
        self.health = self._measure(moment)
        samples = [_sample(each.values) for each in self.health.values()]
        limit = min(max(map(limit_of, samples)), 1e30)
        low = -limit if any(each.min() < 0 for each in samples) else 0
        margin = 0.04 * (limit - low)
        for index, (id, sample) in enumerate(zip(self.health, samples, strict=True)):
            counts, edges = np.histogram(sample, BINS, (low, limit))
            # The square root keeps a ReLU's tall bar at zero from hiding the others.
            heights = 0.8 * np.sqrt(counts / max(counts.max(), 1)) - index
            self.bars[id].setData(edges, heights, stepMode="center")
            health, text = self.health[id], self.counts[id]
            is_stuck = health.dead or health.saturated
            text.setText(_stuck(health), look.colours.bad if is_stuck else look.colours.muted)
            text.setPos(limit + margin, 0.85 - index)
        self.plot.show_range((low - margin, limit + margin), (0.85 - len(samples), 1))
        dead = sum(each.dead for each in self.health.values())
        saturated = sum(each.saturated for each in self.health.values())
        self.note = f"{dead:,} dead · {saturated:,} saturated"
        self._fit_labels()

    def _fit_labels(self) -> None:
        """With many layers in a small pane, the counts are only in the tip."""
        for text in self.counts.values():
            text.setVisible(LINE * len(self.counts) <= self.height() - 40)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if not self.reason:
            self._fit_labels()

    def _layer_at(self, at: QPointF) -> str:
        return list(self.bars)[min(max(-math.floor(at.y()), 0), len(self.bars) - 1)]

    def describe_place(self, at: QPointF) -> str:
        id = self._layer_at(at)
        return (
            f"{self.document.work.analysis.names[id]}: {_stuck(self.health[id])}\n"
            "A dead ReLU gives 0 for every example.\n"
            "A saturated unit sits on a flat end of its curve.\n"
            "A bar's height is the square root of its count."
        )

    def click(self, point: QPointF, moment: Moment) -> None:
        if (at := self.plot.value_at(point)) is not None:
            self.document.choose_layer(moment.work.analysis.stages[self._layer_at(at)].card)


def _sample(values: Array) -> Array:
    rows = spread_sample(np.arange(len(values)), max(1, 20_000 // values.shape[-1]))
    return np.nan_to_num(values[rows].ravel())


def _stuck(health: UnitHealth) -> str:
    units = counted(health.units, "unit")
    if health.dead:
        return f"{health.dead:,} of {units} dead"
    return f"{health.saturated:,} of {units} saturated" if health.saturated else units
