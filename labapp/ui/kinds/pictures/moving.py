"""How much accuracy is lost as the held-out pictures are shifted or rotated."""

import math
from typing import ClassVar, NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QPointF, Signal

from labapp.background import report_progress
from labapp.data.pictures.dataset import PictureDataset
from labapp.data.split import spread_sample
from labapp.engine.arrays import Array
from labapp.engine.layers import Convolution
from labapp.project.work import Work
from labapp.tasks import Classification
from labapp.training.probing import Curve, accuracy_when_moved
from labapp.ui.drawing.painting import plot_pen
from labapp.ui.drawing.theme import look
from labapp.ui.pages.test.examiner import ReportView
from labapp.ui.state.document import Document
from labapp.ui.state.finding import Finding
from labapp.ui.state.moment import Moment
from labapp.ui.views.plot import PlotView

BUDGET = 5e8  # multiplications for one point of a curve
FEWEST_ROWS, MOST_ROWS, MOST_VALUES = 50, 1000, 2_000_000


class Trial(NamedTuple):
    data: str
    design: object  # a network counts as a new one when this differs
    name: str
    rows: int
    curves: tuple[Curve, Curve]


def _try(work: Work) -> Trial:
    dataset, plan = work.dataset, work.analysis.plan()
    most = min(
        BUDGET / work.analysis.whole_work, MOST_VALUES / math.prod(dataset.input_shape), MOST_ROWS
    )
    rows = spread_sample(dataset.split.held_out, max(int(most), FEWEST_ROWS))
    name = "convolutional" if any(isinstance(s.layer, Convolution) for s in plan) else "dense"
    name = "pretrained" if work.task.policy.is_precomputed else name
    return Trial(
        f"{dataset.name} {dataset.input_shape.sizes}",
        (plan, dataset.choice),
        f"{name}, augmented" if dataset.varies_in_training else name,
        len(rows),
        accuracy_when_moved(work.network(), work.task.without_threshold, rows, report_progress),
    )


def _change(curve: Curve) -> Array:
    """In points of accuracy. The accuracy itself is a sample's, and would rival the score."""
    change: Array = 100 * (curve.accuracies - curve.accuracies[abs(curve.amounts).argmin()])
    return change


class Trials(QObject):
    """The open network's curves, and those of the network that was tried before it."""

    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.finding = Finding(document, _try)
        self.previous: Trial | None = None
        self._newest: Trial | None = None
        self.finding.changed.connect(self._take)

    def _take(self) -> None:
        if trial := self.finding.result:
            if self._newest and self._newest.design != trial.design:
                self.previous = self._newest if self._newest.data == trial.data else None
            self._newest = trial
            self.changed.emit()


class ShiftView(ReportView, PlotView):
    title = "Accuracy when shifted"
    needs = (PictureDataset, Classification)
    axis_name = "pixels to the right"
    which: ClassVar[int] = 0

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.trials = document.shared(Trials)
        self.trials.changed.connect(self.renew)
        self.lines: dict[str, Curve] = {}

    def why_empty(self, moment: Moment) -> str | None:
        if reason := super().why_empty(moment):
            return reason
        if not moment.checkpoint.step:
            return "Train the network to see how it copes with pictures that have moved."
        is_slow = moment.task.policy.is_precomputed
        slow = "Each moved picture must go through the pretrained network, "
        if is_slow and self.document.is_training:
            return f"{slow}so this waits until training stops."
        finding = self.trials.finding
        finding.catch_up()
        if finding.is_current if is_slow else finding.result:
            return None
        return "Moving the held-out pictures…" + f" {slow}which takes a while." * is_slow

    def rebuild(self, moment: Moment) -> None:
        self._drawn: Trial | None = None

    def refresh(self, moment: Moment) -> None:
        trial, previous, colours = self.trials.finding.result, self.trials.previous, look.colours
        if trial is None or trial is self._drawn:
            return
        self._drawn, self.lines, self.note = trial, {}, f"{trial.rows:,} pictures"
        self.plot.start(
            self.axis_name,
            "change in accuracy (points)",
            grid=True,
        )
        shown = (previous, "before", colours.faint), (trial, "now", colours.accent)
        for each, when, colour in shown:
            if each:
                name = f"{when}: {each.name}"
                self.lines[name] = each.curves[self.which]
                curve = self.lines[name]
                self.plot.plot(curve.amounts, _change(curve), pen=plot_pen(colour, width=2))
                self.plot.key.append((name, colour))
        amounts = trial.curves[self.which].amounts
        changes = np.concatenate([*map(_change, self.lines.values())])
        heights = min(changes.min(), -10) - 4, changes.max() + 4
        self.plot.show_range((1.08 * amounts[0], 1.08 * amounts[-1]), heights)

    def describe_place(self, at: QPointF) -> str:
        amounts = next(iter(self.lines.values())).amounts
        nearest = abs(amounts - at.x()).argmin()
        scores = (
            f"{name}: {_change(curve)[nearest]:+.1f} points" for name, curve in self.lines.items()
        )
        return "\n".join([f"{amounts[nearest]} {self.axis_name}", *scores])


class RotationView(ShiftView):
    title = "Accuracy when rotated"
    axis_name = "degrees anticlockwise"
    which = 1
