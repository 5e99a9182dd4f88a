"""What the network would answer anywhere on a plane of two features."""

import math
from functools import partial, reduce

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QMenu

from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.formulas import tied_features
from labapp.data.tables.plane import padded, slice_inputs
from labapp.engine.arrays import Array
from labapp.tasks import Classification, Regression
from labapp.tasks.baselines import LINEAR, NEAREST, Rule, linear_scores, nearest_scores
from labapp.ui.drawing.painting import as_image, packed, plot_pen, rgb
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.tables.plane import PlaneView
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import Watcher
from labapp.ui.state.moment import Moment
from labapp.ui.state.threshold import Threshold
from labapp.ui.views.border import border, dashed
from labapp.ui.views.plot import Backdrop
from labapp.ui.views.scatter import amount_colours, answer_span
from labapp.ui.widgets.parts import add_switch, button

COARSE, FINE = 48, 128  # points along a side, while training and at rest
MOST_RINGED = 40  # more would hide the points
FEW_ROWS = 30  # up to which a baseline's border is shown unasked
SHADES = 48  # of each class's colour, from unsure to sure
DASHES = 11  # along a side
BASELINE_HELP = "Add the border of a simple rule. The title's menu chooses the rule."
BASELINES = {NEAREST: nearest_scores, LINEAR: linear_scores}


class AnswerMap(PlaneView):
    def show_values(self, values: Array) -> None:
        """What the network says at each point of the grid: (up, across, ...)."""
        raise NotImplementedError

    def rebuild(self, moment: Moment) -> None:
        super().rebuild(moment)
        self._grids: dict[int, Array] = {}
        self.backdrop = self.plot.add(Backdrop(self._spans[0], self._up), z=-1)
        self.backdrop.setVisible(not self._is_curve)
        self.note = "a slice" if len(self.dataset.encoder.features) > len(self.axes) else ""
        features = [each.name for each in self.dataset.encoder.features]
        ties = tied_features(self.dataset.extended, features)
        if any(features[axis.index] in ties for axis in self.axes):
            self.note = "ignores formulas"

    def grid(self, side: int) -> Array:
        """Inputs from edge to edge: (up, across, inputs). With one feature, both rows are alike."""
        if side not in self._grids:
            # At the very edge, a category would round to one that does not exist.
            shares = np.linspace(1e-6, 1 - 1e-6, side)
            steps = [low + shares * (high - low) for low, high in self._spans]
            places = np.meshgrid(*steps, *[[0, 1]] * (2 - len(steps)))
            along = {axis.index: at.ravel() for axis, at in zip(self.axes, places, strict=False)}
            self._grids[side] = slice_inputs(self.dataset, along).reshape(*places[0].shape, -1)
        return self._grids[side]

    def refresh(self, moment: Moment) -> None:
        if not len(self.rows) and self._spans != self.typed_spans():
            self.rebuild(moment)
        wanted = COARSE if self.document.is_training else FINE
        side = math.isqrt(moment.affordable(wanted**2)) if len(self.axes) == 2 else 2 * wanted
        self.show_values(
            _over(self.grid(side), lambda X: self.task.decode(moment.network.predict(X)))
        )
        super().refresh(moment)


def _tinted(colours: Array, opacity: Array | float) -> Array:
    """Pale pixels, so that the points stand out."""
    return packed(opacity * colours + (1 - opacity) * rgb(look.colours.panel))


def _over(grid: Array, rule: Rule) -> Array:
    values = rule(grid.reshape(-1, grid.shape[-1]))
    return values.reshape(*grid.shape[:2], *values.shape[1:])


class DecisionMapView(AnswerMap):
    title = "Decision map"
    needs = (TableDataset, Classification)
    task: Classification

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.baseline = NEAREST
        self.wants_baseline: bool | None = None  # until the student says
        self.switch = self._chip = button("Baseline", self._toggle, "switch", BASELINE_HELP)
        self._chip.setCheckable(True)
        self._fitter = Watcher(self)
        self._threshold = document.shared(Threshold)
        self._threshold.changed.connect(self.renew)

    @property
    def shows_baseline(self) -> bool:
        split = self.dataset.split
        is_few = len(split.train) <= FEW_ROWS and len(split.unused) > 0
        is_wanted = is_few if self.wants_baseline is None else self.wants_baseline
        return is_wanted and len(split.train) > 0

    def _toggle(self) -> None:
        self.set_option("wants_baseline", not self.shows_baseline)

    def _choose_baseline(self, name: str) -> None:
        self.wants_baseline = not (self.shows_baseline and name == self.baseline)
        self.set_option("baseline", name)

    def add_options(self, menu: QMenu) -> None:
        super().add_options(menu)
        for name in BASELINES if len(self.dataset.split.train) else ():
            is_on = self.shows_baseline and name == self.baseline
            add_switch(menu, f"Border of the {name}", is_on, partial(self._choose_baseline, name))

    def rebuild(self, moment: Moment) -> None:
        super().rebuild(moment)
        dataset, colours = self.dataset, look.colours
        inks = np.array([[rgb(look.class_colour(k))] for k in range(len(dataset.classes))])
        self._palette = _tinted(inks, np.linspace(0.1, 0.3, SHADES)[:, None])
        self.border = self._add_line(colours.ink)
        self.baseline_border = self._add_line(colours.held_out)
        self.averages = self.plot.add(pg.ScatterPlotItem(symbol="star", size=17 * self.zoom), z=4)
        self._key_to_points = self.key_to_points(dataset)
        # A shuffled order, so that the first few mistakes are a fair sample and hold still.
        judged = np.setdiff1d(self.rows, dataset.split.unused)
        self._judged = np.random.default_rng(0).permutation(judged)
        self._chip.setChecked(self.shows_baseline)
        for item in (self.baseline_border, self.averages):
            item.setVisible(self.shows_baseline)  # even an empty item takes time to paint
        self._chip.setEnabled(len(dataset.split.train) > 0)
        if self.shows_baseline:
            self._add_baseline(len(self.task.classes))

    def _add_line(self, colour: str) -> pg.PlotCurveItem:
        line = self.plot.add_live_curve(colour)
        line.setZValue(3)
        return line

    def _add_baseline(self, classes: int) -> None:
        dataset, colour, line = self.dataset, look.colours.held_out, self.baseline_border
        fit, grid = BASELINES[self.baseline], self.grid(FINE)
        self.plot.key = [("— network", look.colours.ink), (f"- - {self.baseline}", colour)]

        # As in its score, the linear model is adjusted for a rare class.
        lean = np.log(self.task.as_rival(np.ones(classes))) * (self.baseline == LINEAR)

        def show(scores: Array) -> None:
            if line is self.baseline_border:
                # One feature gives two equal rows, and dashes need more.
                scores = (scores + lean).repeat(FINE // len(scores), axis=0)
                self._trace(line, scores, is_dashed=True)

        self._fitter.ask(lambda: _over(grid, fit(dataset, classes)), show)
        if self.baseline == NEAREST and len(self.axes) == 2:
            self.plot.key[1] = f"- - {NEAREST} ★", colour
            train = dataset.split.train
            answers, places = dataset.answers[train], [axis.positions(train) for axis in self.axes]
            met = np.unique(answers)
            x, y = ([each[answers == k].mean() for k in met] for each in places)
            brushes = [look.class_colour(k) for k in met]
            self.averages.setData(x, y, brush=brushes, pen=plot_pen(colour, 1.3))

    def _trace(self, line: pg.PlotCurveItem, scores: Array, is_dashed: bool = False) -> None:
        rows, columns, _ = scores.shape
        segments = border(scores)
        if is_dashed:
            segments = dashed(segments, columns / (DASHES * self.zoom**2))
        x = np.interp(segments[..., 0], (0, columns - 1), self._spans[0])
        y = np.interp(segments[..., 1], (0, rows - 1), self._up)
        line.setData(x.ravel(), y.ravel(), connect="pairs")

    def show_values(self, values: Array) -> None:
        task = self.task.with_policy(threshold=self._threshold.value)
        values = np.clip(task.leanings(np.clip(np.nan_to_num(values), 1e-30, 1)), 1e-30, 1)
        chance = 1 / max(values.shape[-1], 2)
        best = reduce(np.maximum, np.moveaxis(values, -1, 0))  # far quicker than max(axis=-1)
        shades = (np.maximum(best - chance, 0) * ((SHADES - 1) / (1 - chance))).astype(np.intp)
        self.backdrop.image = as_image(self._palette[values.argmax(axis=-1), shades])
        # The logarithms differ as the scores before the softmax do, so a straight border stays so.
        self._trace(self.border, np.log(values))

    def refresh(self, moment: Moment) -> None:
        super().refresh(moment)
        result = moment.predictions(self._judged).decided_by(self._threshold.task)
        wrong = result.rows[~result.right]
        self.ring(wrong[:MOST_RINGED])
        rings = "○ mistakes" if len(wrong) <= MOST_RINGED else "○ some mistakes"
        classes, parts = self._key_to_points
        self.plot.extras = [classes, [(rings, look.colours.muted)] if len(wrong) else [], parts]


class FitView(AnswerMap):
    title = "Fit"
    needs = (TableDataset, Regression)

    def rebuild(self, moment: Moment) -> None:
        super().rebuild(moment)
        self.curve = self.plot.add(pg.PlotCurveItem(pen=plot_pen(look.colours.accent, 2.5)), z=2)
        if self._is_curve and self.is_exporting:
            self.plot.key.append(("— network", look.colours.accent))

    def show_values(self, values: Array) -> None:
        if not self._is_curve:
            low, high = answer_span(self.dataset)
            self.backdrop.image = as_image(
                _tinted(amount_colours((values - low) / (high - low)), 0.68)
            )
            return
        across = np.linspace(*self._spans[0], values.shape[1])
        self.curve.setData(across, np.clip(values[0], -1e30, 1e30), connect="finite")
        if not len(self.rows):
            heights = np.append(values, self.document.example.answer or 0)
            self.plot.show_range(self._spans[0], padded(heights))
