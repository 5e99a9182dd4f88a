"""Loss and score against epochs."""

import math
from itertools import pairwise
from typing import ClassVar

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QMenu

from labapp.engine.arrays import Array
from labapp.project.experiments.questions import other_question
from labapp.project.experiments.run_table import has_other_loss
from labapp.project.experiments.runs import Run
from labapp.project.experiments.tokens import any_differ, tokens_of
from labapp.project.work import Work
from labapp.tasks import Metric, Task
from labapp.training.checkpoint import Change, Checkpoint
from labapp.ui.drawing.painting import SMALL, plot_pen, round_up, tick_step
from labapp.ui.drawing.theme import font, look
from labapp.ui.state.baselines import Baselines, loss_metric
from labapp.ui.state.document import Document
from labapp.ui.state.moment import Moment
from labapp.ui.state.tracer import is_long
from labapp.ui.views.base import Span
from labapp.ui.views.items import Curve
from labapp.ui.views.plot import Plot, PlotView, log_heights
from labapp.ui.views.scatter import faded
from labapp.words import brief

PARTS = {"train": "training", "held_out": "held out", "validation": "validation"}
PIXELS_PER_POINT = 2


class Cursor(pg.InfiniteLine):
    """Marks the chosen moment, while that is not the newest."""

    def __init__(self, plot: Plot) -> None:
        super().__init__(pen=plot_pen(look.colours.accent, width=2))
        self.hide()
        plot.addItem(self)

    def follow(self, work: Work) -> None:
        self.setVisible(work.is_rewound)
        if work.checkpoint and work.is_rewound:
            self.setValue(work.checkpoint.progress(len(work.dataset.split.train)))


class Curves(PlotView):
    measure: ClassVar[str]  # the end of a column's name in the history
    needs_rows = True
    logarithmic = False
    _is_unchanged = False  # by the last refresh

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._baselines = document.shared(Baselines)
        self._baselines.changed.connect(self.renew)

    def rebuild(self, moment: Moment) -> None:
        up = self.axis_name(moment) if self.is_exporting else ""  # a pane's title says it
        self.plot.start("epoch", up, grid=True, log=self.logarithmic)
        colours = look.colours
        self._colours = {
            "train": colours.ink,
            "held_out": colours.held_out,
            "validation": colours.faint,
        }
        parts = (part for part in PARTS if len(moment.dataset.split.part(part)))
        self.curves = {part: self.plot.add_live_curve(self._colours[part]) for part in parts}
        self.levels: dict[str, tuple[float, str]] = {}  # of baselines: a score, and a colour
        self.marks: list[pg.InfiniteLine] = []
        self._marked: tuple[Change, ...] = ()
        self.time_cursor = Cursor(self.plot)
        self._shown: object = None
        self._end: tuple[Checkpoint, dict[str, float]] | None = None

    def axis_name(self, moment: Moment) -> str:
        return moment.task.metric.label

    def _baseline_metric(self, task: Task) -> Metric | None:
        """None if the baselines are not drawn."""
        return loss_metric(task) and task.metric

    def _draw_baselines(self, task: Task) -> None:
        """The simplest that looks at the inputs, and the most thorough."""
        if self.levels or not (metric := self._baseline_metric(task)):
            return
        self._baselines.catch_up()
        fitted = [*(self._baselines.result or {}).items()][1:]
        colours = look.colours.warning, look.colours.good
        for (name, result), colour in zip([*fitted[:1], *fitted[1:][-1:]], colours, strict=False):
            if name not in self.levels:  # a quick fit has refreshed the view already
                score = result.estimate(metric).value
                self.levels[name] = score, colour
                height, dashes = float(self._height(np.array(score))), plot_pen(colour, dash=[5, 4])
                self.plot.add(pg.InfiniteLine(height, angle=0, pen=dashes), z=-1)

    def _scores(self, moment: Moment) -> dict[str, float]:
        return {part: self._score(moment, part) for part in self.curves}

    def _score(self, moment: Moment, part: str) -> float:
        if (recorded := moment.recorded(f"{part}_{self.measure}")) is not None:
            return recorded
        rows = moment.dataset.split.part(part)
        result = moment.held_out if part == "held_out" else moment.predictions(rows, 2000)
        result = result.decided_by(moment.task.without_threshold)  # as training records it
        return float(getattr(result, self.measure))

    def refresh(self, moment: Moment) -> None:
        work = moment.work
        newest = work.newest or moment.checkpoint
        history = newest.history
        self._draw_baselines(moment.task)
        # A long epoch adds a point only now and then, and in between the curves stay as they are.
        shown = (len(history), newest.changes, self.width(), len(self.levels))
        is_growing = self.document.is_training and not work.is_rewound
        drawn_before, self._shown = self._shown, shown if is_growing else None
        self._is_unchanged = is_growing and shown == drawn_before
        if self._is_unchanged:
            return
        epochs = history["epoch"]
        values = {part: history[f"{part}_{self.measure}"] for part in self.curves}
        is_behind = not len(history) or history["step"][-1] != newest.step
        can_score = not is_long(work)  # or even a few examples would freeze the window
        if is_behind and can_score and not self.document.is_training:
            # Paused between two epochs, the curve still reaches the present.
            if self._end is None or self._end[0] is not newest:
                end = Moment(work.rewound(newest)) if work.is_rewound else moment
                self._end = newest, self._scores(end)
            epochs = np.append(epochs, newest.progress(len(moment.dataset.split.train)))
            values = {part: np.append(each, self._end[1][part]) for part, each in values.items()}
        self.plot.hint = "" if newest.step else "Press Train to draw the curves."
        if not len(epochs):
            if not can_score:  # after a Reset, the last run's curves must go
                self.plot.key = []
                for curve in self.curves.values():
                    curve.setData([], [])
            return
        planned = self.document.project.training.epochs
        behind_epochs, behind_heights = self._backdrop(work)
        right = round_up(max(float(epochs[-1]), min(behind_epochs, planned), 1))
        right = min(right, planned) if epochs[-1] <= planned else right
        # Points that would fall on the same few pixels are drawn once.
        columns = (epochs * (self.width() / PIXELS_PER_POINT / right)).astype(int)
        is_drawn = np.diff(columns, prepend=-1) != 0
        is_drawn[-1] = True
        drawn = np.flatnonzero(is_drawn)
        heights = {part: self._height(each[drawn]) for part, each in values.items()}
        for part, curve in self.curves.items():
            curve.setData(epochs[drawn], heights[part], connect="finite")
        finite = np.concatenate([*heights.values(), behind_heights])
        latest = np.array([each[-1] for each in heights.values()])
        self.plot.show_range((0, right * 1.015), self._span(finite[np.isfinite(finite)], latest))
        now = {part: each[-1] for part, each in values.items()}
        if work.is_rewound:
            now = self._scores(moment) if can_score else {}
        self.plot.key = [
            (self._reading(part, now[part], moment) if now else PARTS[part], self._colours[part])
            for part in values
        ] + [(f"{name} {self.text(score)}", ink) for name, (score, ink) in self.levels.items()]
        self.time_cursor.follow(work)
        self._mark(newest.changes)

    def redraw(self) -> None:
        if not self._is_unchanged:
            super().redraw()
        self._is_unchanged = False

    def _reading(self, part: str, value: float, moment: Moment) -> str:
        return f"{PARTS[part]} {self.text(value)}"

    def _backdrop(self, work: Work) -> tuple[float, Array]:
        """Draws whatever lies behind the curves. Returns its last epoch, and heights to fit in."""
        return 0, np.zeros(0)

    def _height(self, values: Array) -> Array:
        return log_heights(values) if self.logarithmic else values

    def _span(self, heights: Array, latest: Array) -> Span:
        """With baselines, the steep start is cut off, so that the gaps to them can be seen."""
        levels = self._height(np.array([score for score, _ in self.levels.values()]))
        if self.logarithmic or not len(levels):
            return self._range(np.append(heights, levels))
        top = round_up(1.1 * float(np.append(levels, latest[np.isfinite(latest)]).max()))
        step = tick_step(top / 8)
        bottom = step * math.floor(0.95 * float(np.append(heights, levels).min()) / step)
        return bottom - 0.03 * (top - bottom), top + 0.04 * (top - bottom)

    def _range(self, heights: Array) -> Span:
        if not len(heights):
            return 0, 1
        if self.logarithmic:
            return math.floor(heights.min()) - 0.1, math.floor(heights.max()) + 1.1
        top = round_up(float(heights.max()))
        return -0.03 * top, 1.04 * top

    def _mark(self, changes: tuple[Change, ...]) -> None:
        if changes == self._marked:
            return
        for mark in self.marks:
            self.plot.removeItem(mark)
        self._marked, self.marks = changes, []
        for before, after in list(pairwise(changes))[-12:]:
            differing = [
                name for name, value in after.settings if getattr(before.settings, name) != value
            ]
            if differing and differing != ["epochs"]:
                text = after.settings.title_of(differing[0]).lower()
                if "learning_rate" in differing:
                    text = f"η = {after.settings.learning_rate:g}"
                accent, height = look.colours.accent, 0.6 - 0.12 * (len(self.marks) % 3)
                line, style = plot_pen(accent, dash=[3, 3]), {"position": height, "color": accent}
                mark = pg.InfiniteLine(after.epoch, pen=line, label=text, labelOpts=style)
                mark.label.setFont(font(SMALL))
                self.marks.append(self.plot.add(mark))

    def text(self, value: float) -> str:
        return brief(value)

    def describe_place(self, at: QPointF) -> str | None:
        newest = self.document.work.newest
        if newest is None or not len(history := newest.history):
            return None
        nearest = history[np.abs(history["epoch"] - at.x()).argmin()]
        lines = [
            f"{PARTS[part]} {self.text(nearest[f'{part}_{self.measure}'])}" for part in self.curves
        ]
        return "\n".join([f"epoch {nearest['epoch']:,.6g}", *lines])


class LossView(Curves):
    title = "Loss"
    measure = "loss"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.previous: Run | None = None
        self.faint_curves: dict[str, pg.PlotCurveItem] = {}
        document.runs.changed.connect(self.renew)

    def axis_name(self, moment: Moment) -> str:
        return f"loss ({moment.network.loss.loss_name})"

    def _baseline_metric(self, task: Task) -> Metric | None:
        return loss_metric(task)

    def _backdrop(self, work: Work) -> tuple[float, Array]:
        runs = (run for run in self.document.runs.log.runs[::-1] if run.facts.id != work.run_id)
        run = next(runs, None)
        task = work.dataset.name, work.project.graph.output
        if run and (run.facts.data_name, run.facts.project.graph.output) != task:
            run = None
        if run and other_question(run.facts.project.data, work.project.data):
            run = None
        if run and has_other_loss(run.facts.project, work.project):
            run = None
        if run and any_differ([run.facts.tokens, tokens_of(work.task, np.zeros(0, int))]):
            run = None
        if run is not self.previous:
            self.previous = run
            for part, curve in self.faint_curves.items():
                curve.setVisible(run is not None)
                if run:
                    heights = self._height(run.curve(f"{part}_loss")).clip(max=1e9)
                    curve.setData(run.curve("epoch"), heights, connect="finite")
        if run is None:
            return super()._backdrop(work)
        return run.facts.epochs, self._height(run.curve("train_loss")[:1])

    def refresh(self, moment: Moment) -> None:
        super().refresh(moment)
        if self.previous:
            self.plot.extras = [[(f"faint: {self.previous.title}", look.colours.faint)]]
        else:
            self.plot.extras = []

    def rebuild(self, moment: Moment) -> None:
        super().rebuild(moment)
        self.previous = None
        for part in ("train", "held_out"):
            colour = faded(self._colours[part], 0.43)
            self.faint_curves[part] = self.plot.add(Curve(pen=plot_pen(colour)), z=-1)
            self.faint_curves[part].hide()  # even an empty item takes time to paint
        self.note = moment.network.loss.loss_name + (", log scale" if self.logarithmic else "")

    def add_options(self, menu: QMenu) -> None:
        self.add_option(menu, "Log scale", self.logarithmic, "logarithmic", not self.logarithmic)


class ScoreView(Curves):
    title = "Score"
    measure = "score"

    @classmethod
    def heading(cls, work: Work) -> str:
        return work.task.metric.title

    @classmethod
    def comes_first(cls, work: Work) -> bool:
        return work.task.shows_score_first

    def rebuild(self, moment: Moment) -> None:
        self.plot.left.metric = moment.task.metric
        super().rebuild(moment)

    def refresh(self, moment: Moment) -> None:
        super().refresh(moment)
        self.note = "at threshold 0.5" if moment.task.cut else ""

    def _reading(self, part: str, value: float, moment: Moment) -> str:
        """A score from a sample, or at another threshold, would differ from the status line's."""
        rows = len(moment.dataset.split.held_out)
        is_large = (
            part == "held_out" and moment.affordable(min(rows, moment.dataset.rows_sampled)) < rows
        )
        if moment.task.cut or (
            is_large and (self.document.is_training or moment.whole_score() is None)
        ):
            return PARTS[part]
        return super()._reading(part, value, moment)

    def _range(self, heights: Array) -> Span:
        low, high = self.task.metric.span(heights, lowest=0)
        return low - 0.03 * (high - low), high + 0.04 * (high - low)

    def text(self, value: float) -> str:
        return self.task.metric.text(value)
