"""For two classes: the ROC and precision–recall curves, which try every threshold at once."""

from functools import partial
from typing import ClassVar

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF

from labapp.engine.arrays import Array
from labapp.project.naming import spelled_out
from labapp.project.work import Work
from labapp.tasks import Classification, Metric
from labapp.tasks.base import Predictions
from labapp.tasks.baselines import COMMONEST
from labapp.tasks.class_scores import positive_tally
from labapp.tasks.metrics import Tally
from labapp.tasks.ranking import AUC, AVERAGE_PRECISION, Ranking
from labapp.ui.drawing.painting import plot_pen
from labapp.ui.drawing.theme import look
from labapp.ui.pages.test.examiner import ReportView
from labapp.ui.state.document import Document
from labapp.ui.state.moment import Moment
from labapp.ui.views.pane import Pane
from labapp.ui.views.plot import PlotView
from labapp.ui.widgets.parts import STRETCH, button, one_of, row

SPAN = -0.02, 1.03
STEPS = 1000  # along an axis; points within one step of each other are drawn once


class TwoClassView(ReportView, PlotView):
    needs = (Classification,)
    task: Classification

    @classmethod
    def suits(cls, work: Work) -> bool:
        task = work.task
        return isinstance(task, Classification) and task.positive is not None

    @property
    def positive(self) -> int:
        assert self.task.positive is not None
        return self.task.positive

    def class_name(self, index: int) -> str:
        """A class such as "1" or "yes" says little without the target's name."""
        name = spelled_out(self.dataset, self.task.classes[index])
        return f"{self.dataset.target.name} = {name}" if len(name) < 4 else name


class RankingView(TwoClassView):
    area: ClassVar[Metric]  # the area below the curve
    axes: ClassVar[tuple[str, str]]

    def curve(self, ranking: Ranking) -> tuple[Array, Array]:
        raise NotImplementedError

    def point(self, tally: Tally, negatives: int) -> tuple[float, float]:
        raise NotImplementedError

    def chance(self, share: float) -> tuple[float, float]:
        """The heights of a guesser's line at its two ends, if this share of the rows is positive."""
        raise NotImplementedError

    def why_empty(self, moment: Moment) -> str | None:
        if reason := super().why_empty(moment):
            return reason
        tally = positive_tally(self.report.network)
        if not 0 < tally.truly < len(self.report.network.rows):
            return "The curve needs held-out examples of both classes."
        return None

    def rebuild(self, moment: Moment) -> None:
        self._drawn: tuple[object, ...] = (None, None)
        self.note = f"finding {self.class_name(self.positive)}"

    def refresh(self, moment: Moment) -> None:
        network, baselines = self.report.network, self.examiner.baselines.result
        tally = positive_tally(network)
        if self._drawn[0] is not network.values or self._drawn[1] is not baselines:
            self._drawn = network.values, baselines
            self._draw_curves(network, baselines or {}, tally.truly / len(network.rows))
        x, y = self.point(tally, len(network.rows) - tally.truly)
        self.dot.setData([x], [y])
        threshold = f"● threshold {network.task.policy.threshold:g}", look.colours.ink
        self.plot.key = [self._key[0], threshold, *self._key[1:]]
        self.setAccessibleDescription(". ".join(text for text, _ in self.plot.key))

    def _draw_curves(
        self, network: Predictions, rivals: dict[str, Predictions], share: float
    ) -> None:
        colours, plot, metric = look.colours, self.plot, self.area
        plot.start(*self.axes, grid=True)
        plot.show_range(SPAN, SPAN)
        self._ranking, score = Ranking.of(network), network.estimate(metric)
        self.line = self._add_curve(self._ranking, colours.accent, 2.5, z=2)
        spread = f" ({metric.range_text(score)})" if score.has_range else ""
        self._key = [(f"— network: {metric.named(score.value)}{spread}", colours.accent)]
        others = (name for name in rivals if name != COMMONEST)  # that one is the chance line
        for name, colour in zip(others, (colours.held_out, colours.warning), strict=False):
            self._add_curve(Ranking.of(rivals[name]), colour, 1.3, z=1)
            self._key.append((f"— {name} {metric.text(metric.value(rivals[name]))}", colour))
        ends = self.chance(share)
        plot.add(pg.PlotCurveItem([0, 1], [*ends], pen=plot_pen(colours.muted, dash=[4, 4])))
        self._key.append((f"- - chance {metric.text(sum(ends) / 2)}", colours.muted))
        outline = plot_pen(colours.panel, 1.5)
        self.dot = plot.add(pg.ScatterPlotItem(size=12, brush=colours.ink, pen=outline), z=3)

    def _add_curve(self, ranking: Ranking, colour: str, width: float, z: int) -> pg.PlotCurveItem:
        points = np.array(self.curve(ranking))
        has_moved = np.diff((points * STEPS).round(), prepend=-1).any(axis=0)
        line = pg.PlotCurveItem(*points[:, has_moved], pen=plot_pen(colour, width))
        line.setSegmentedLineMode("on")  # a wide path is slow to fill
        return self.plot.add(line, z)

    def describe_place(self, at: QPointF) -> str | None:
        ranking = self._ranking
        x, y = np.array(self.point(ranking.tally, int(ranking.false_alarms[-1])))
        nearest = int(np.hypot(x - at.x(), y - at.y()).argmin())
        return (
            f"At a threshold of {ranking.thresholds[nearest]:.3g}\n"
            f"{self.axes[0]}: {x[nearest]:.1%}\n{self.axes[1]}: {y[nearest]:.1%}"
        )


class RocView(RankingView):
    title = "ROC curve"
    area = AUC
    axes = "false positive rate", "true positive rate (recall)"

    def curve(self, ranking: Ranking) -> tuple[Array, Array]:
        return ranking.roc()

    def point(self, tally: Tally, negatives: int) -> tuple[float, float]:
        return (tally.called - tally.right) / negatives, tally.recall

    def chance(self, share: float) -> tuple[float, float]:
        return 0, 1


class PrecisionRecallView(RankingView):
    title = "Precision–recall curve"
    area = AVERAGE_PRECISION
    axes = "recall", "precision"

    def curve(self, ranking: Ranking) -> tuple[Array, Array]:
        return ranking.precision_recall()

    def point(self, tally: Tally, negatives: int) -> tuple[float, float]:
        return tally.recall, tally.precision

    def chance(self, share: float) -> tuple[float, float]:
        return share, share


class RankingPane(Pane):
    """Both curves share one tab, so each has a button that is always in sight."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, [RocView, PrecisionRecallView])
        self.buttons = {
            kind: button(kind.title.removesuffix(" curve"), partial(self.choose, kind), "switch")
            for kind in (RocView, PrecisionRecallView)
        }
        one_of(self, *self.buttons.values())
        self.add_controls(row(*self.buttons.values(), STRETCH, gap=4))
        self.windowTitleChanged.connect(self._check_button)

    def _check_button(self) -> None:
        for kind, each in self.buttons.items():
            each.setChecked(type(self.view) is kind)
