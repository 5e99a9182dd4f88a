"""The vanishing gradient: how little of it gets back to a word far away."""

import math
from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QMenu

from labapp.data.dataset import Dataset
from labapp.data.sentences.dataset import SentenceDataset
from labapp.engine.arrays import Array
from labapp.engine.network import Network
from labapp.tasks import ClassTask
from labapp.teaching.distance import gradient_by_distance, long_sentences, top_reader
from labapp.training.checkpoint import Checkpoint
from labapp.ui.drawing.painting import plot_pen
from labapp.ui.drawing.theme import look
from labapp.ui.state.moment import Moment
from labapp.ui.views.gradual import GradualView
from labapp.ui.views.plot import log_heights
from labapp.words import brief, counted

SENTENCES, AT_ONCE = 24, 4
SMALLEST, LARGEST = 1e-30, 1e30


class Curve(NamedTuple):
    sizes: Array  # by distance
    epochs: float


# The latest curve of each kind of layer. Every pane shares them, and they go when the data goes.
_CURVES: WeakKeyDictionary[Dataset, dict[str, Curve]] = WeakKeyDictionary()


class DistanceView(GradualView):
    title = "Gradient by distance"
    needs = (SentenceDataset, ClassTask)
    dataset: SentenceDataset

    def why_empty(self, moment: Moment) -> str | None:
        if top_reader(moment.network.plan) is None:
            return "Add an RNN, a GRU or an LSTM to see its gradient go back through a sentence."
        return None

    @property
    def curves(self) -> dict[str, Curve]:
        return _CURVES.setdefault(self.document.work.dataset, {})

    def rebuild(self, moment: Moment) -> None:
        super().rebuild(moment)
        self._X, self._answers = long_sentences(self.dataset, moment.affordable(SENTENCES))
        self.note = f"log scale · mean of {counted(len(self._X), 'sentence')}"
        self._measured: Checkpoint | None = None
        self.plot.start("words back, d", "size of ∂L/∂h", grid=True, log=True)

    def work_out(self, moment: Moment) -> Iterator[None]:
        if moment.checkpoint is self._measured:  # only the selection has changed
            return
        plan, sizes = moment.network.plan, []
        network, reader = Network(plan, moment.checkpoint.weights, np.float64), top_reader(plan)
        T = moment.task.encode(self._answers)
        for start in range(0, len(T), AT_ONCE):
            yield
            some = slice(start, start + AT_ONCE)
            with np.errstate(all="ignore"):
                sizes.append(gradient_by_distance(network, self._X[some], T[some]))
        assert reader is not None
        epochs = moment.checkpoint.progress(len(moment.dataset.split.train))
        self.curves[reader.layer.title] = Curve(np.concatenate(sizes).mean(axis=0), epochs)
        self._measured = moment.checkpoint
        self._show(reader.layer.title)

    def _show(self, present: str) -> None:
        colours, plot = look.colours, self.plot
        plot.plotItem.clear()
        plot.key, heights = [], []
        others = [colours.warning, colours.muted]
        for kind, (sizes, epochs) in self.curves.items():
            heights.append(log_heights(np.nan_to_num(sizes), SMALLEST, LARGEST))
            colour = colours.accent if kind == present else others.pop(0)
            style = Qt.PenStyle.SolidLine if kind == present else Qt.PenStyle.DashLine
            line = plot_pen(colour, width=2 if kind == present else 1, style=style)
            plot.addItem(pg.PlotCurveItem(heights[-1], pen=line))
            plot.key.append((f"{kind}, epoch {brief(epochs, 2)}", colour))
        low, high = min(map(min, heights)), max(map(max, heights))
        plot.show_range(
            (0, max(max(map(len, heights)) - 1, 1)), (math.floor(low) - 0.1, high + 0.2)
        )

    def add_options(self, menu: QMenu) -> None:
        menu.addAction("Forget the other curves", self._forget).setEnabled(len(self.curves) > 1)

    def _forget(self) -> None:
        self.curves.clear()
        self.set_option("_measured", None)

    def describe_place(self, at: QPointF) -> str:
        d = max(round(at.x()), 0)
        lines = [
            f"{kind}: {brief(sizes[d])}, which is {brief(sizes[d] / max(sizes[0], SMALLEST))} "
            "times that at the word itself"
            for kind, (sizes, _) in self.curves.items()
            if d < len(sizes)
        ]
        return "\n".join([f"{counted(d, 'word')} back", *lines])
