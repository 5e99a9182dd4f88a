"""Examples as points on a plot, which can be hovered over and chosen."""

from typing import ClassVar

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPen, QResizeEvent

from labapp.data.dataset import Dataset
from labapp.data.pictures.dataset import PictureDataset
from labapp.data.split import spread_sample
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.names import with_unit
from labapp.data.tables.plane import padded
from labapp.engine.arrays import Array
from labapp.engine.graph import INPUT, OUTPUT
from labapp.project.naming import caption, class_names
from labapp.tasks import Regression
from labapp.training.health import layer_outputs, rows_for_one_pass
from labapp.ui.drawing.legend import Entry
from labapp.ui.drawing.painting import Colour, packed, plot_pen, rgb
from labapp.ui.drawing.theme import look
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import Needs, Span
from labapp.ui.views.items import Points
from labapp.ui.views.plot import PlotView

MOST_POINTS = 500  # of each part
MOST_ON_PAPER = 5000
FEW_POINTS = 50  # training rows that can be drawn large
PARTS = {"train": "● training", "held_out": "◆ held out", "unused": "• unused"}
UNUSED = 2  # its place among the parts
REACH = 9  # pixels
AMOUNT_COLOURS = ("#f6e27f", "#5cc0a6", "#24609e")  # from a low answer to a high one
HIDDEN_ROWS = 250  # of each part
SEARCHED = 24  # directions, among which the best two are found when a layer is wider


def rows_to_plot(dataset: Dataset, most: int = MOST_POINTS) -> Array:
    """The smaller part comes last, so that it is drawn on top."""
    parts = sorted((dataset.split.train, dataset.split.held_out), key=len, reverse=True)
    return np.concatenate([spread_sample(part, most) for part in parts])


def amount_colours(shares: Array) -> Array:
    """(...) from 0 to 1 -> (..., 3)"""
    stops = np.array([rgb(colour) for colour in AMOUNT_COLOURS])
    shares = np.nan_to_num(shares)
    return np.stack([np.interp(shares, (0, 0.5, 1), channel) for channel in stops.T], axis=-1)


def faded(colour: Colour, opacity: float) -> QColor:
    shade = QColor(colour)
    shade.setAlphaF(opacity)
    return shade


def answer_span(dataset: Dataset) -> Span:
    answers = dataset.answers[dataset.split.train]
    low, high = (float(answers.min()), float(answers.max())) if len(answers) else (-3.0, 3.0)
    return low, high if high > low else low + 1


class ScatterView(PlotView):
    """Training rows are circles, held-out rows diamonds, and the unused pool pale specks."""

    zoom = 1.0  # of the points

    def resizeEvent(self, event: QResizeEvent) -> None:
        side = (self.width() * self.height()) ** 0.5
        if (zoom := 0.8 if side < 260 else 1 if side < 480 else 1.4) != self.zoom:
            self.set_option("zoom", zoom)

    def add_points(
        self, dataset: Dataset, rows: Array, x: Array, y: Array, coloured: bool = True
    ) -> None:
        colours, answers = look.colours, dataset.answers[rows]
        self.rows, self._x, self._y = rows, x, y
        held_out = np.isin(rows, dataset.split.held_out)
        if coloured and dataset.classes:
            kinds, shades = answers, [look.class_colour(k) for k in range(len(dataset.classes))]
            shades.append(QColor(colours.muted))  # for −1, a row with no label
        elif coloured and isinstance(self.task, Regression):
            low, high = answer_span(dataset)
            kinds = np.clip(np.rint((answers - low) / (high - low) * 15), 0, 15).astype(int)
            shades = [QColor(int(each)) for each in packed(amount_colours(np.arange(16) / 15))]
        else:
            kinds, shades = held_out.astype(int), [QColor(colours.muted), QColor(colours.held_out)]
            if self.is_exporting:
                names = [*PARTS.values()]
                self.plot.key = [(names[kind], shades[kind].name()) for kind in np.unique(kinds)]
        size = self.zoom * (7 if len(rows) <= 400 else 5.5)
        split = dataset.split
        parts = np.where(np.isin(rows, split.unused), UNUSED, held_out)
        is_few = len(split.train) < len(split.held_out) + len(split.unused) and 0 in parts
        # For each part: training, held out and unused.
        sizes, opacities = np.array([size, 1.4 * size, 0.6 * size]), (1, 0.6 if is_few else 1, 0.4)
        pens = [plot_pen(colours.panel, width=0.7)] * 2 + [pg.mkPen(None)]
        if is_few:
            sizes[:2] = size * (1.4 if len(split.train) <= FEW_POINTS else 1), 1.2 * size
            pens[0] = plot_pen(colours.ink, width=1)
        brushes = [[pg.mkBrush(faded(shade, each)) for shade in shades] for each in opacities]
        self.points = self.plot.add(Points(), z=1)
        self.points.setData(
            x,
            y,
            symbol=np.where(held_out, "d", "o").tolist(),
            size=sizes[parts],
            pen=[pens[part] for part in parts],
            brush=[brushes[part][kind] for part, kind in zip(parts, kinds, strict=True)],
        )
        self.rings = self._add_outlines(
            "o", 1.9 * size, plot_pen(faded(colours.ink, 0.5), 0.8), z=0
        )
        self.marker = self._add_outlines("s", 2.2 * size, plot_pen(colours.ink, 1.6), z=5)
        self._ringed = rows[:0]
        self._marked: tuple[float, float] | None = None

    def _add_outlines(self, symbol: str, size: float, pen: QPen, z: int) -> pg.ScatterPlotItem:
        return self.plot.add(Points(symbol=symbol, size=size, brush=None, pen=pen), z)

    def key_to_points(self, dataset: Dataset) -> list[list[Entry]]:
        """For the legend: the classes' colours, and the parts' symbols."""
        names = class_names(dataset)
        shown = (each for each in PARTS if np.isin(self.rows, dataset.split.part(each)).any())
        return [
            [(name, look.class_colour(k).name()) for k, name in enumerate(names)],
            [(PARTS[part], look.colours.muted) for part in shown],
        ]

    def move_points(self, x: Array, y: Array) -> None:
        """Far quicker than `setData`, which styles every point again."""
        self._x, self._y = self.points.data["x"], self.points.data["y"] = x, y
        self.points.prepareGeometryChange()
        self.points.bounds = [None, None]
        self.points.invalidate()

    def mark_row(self, row: int | None) -> None:
        found = np.flatnonzero(self.rows == row)
        self.mark((float(self._x[found[0]]), float(self._y[found[0]])) if len(found) else None)

    def ring(self, rows: Array) -> None:
        if not np.array_equal(rows, self._ringed):
            self._ringed, among = rows, np.isin(self.rows, rows)
            self.rings.setData(self._x[among], self._y[among])

    def mark(self, at: tuple[float, float] | None) -> None:
        """Shows where the chosen example lies."""
        if self.is_exporting and len(self.rows):  # a reader has chosen none
            at = None
        if at != self._marked:
            self._marked = at
            self.marker.setData(pos=[at] if at else [])

    def row_at(self, point: QPointF) -> int | None:
        at = self.plot.value_at(point)
        if at is None or not len(self.rows):
            return None
        across, up = self.plot.box.viewPixelSize()
        gaps = np.hypot((self._x - at.x()) / across, (self._y - at.y()) / up)
        nearest = int(np.nan_to_num(gaps, nan=np.inf).argmin())
        return int(self.rows[nearest]) if gaps[nearest] <= REACH else None

    def describe(self, point: QPointF, moment: Moment) -> str | None:
        if (row := self.row_at(point)) is None:
            return None
        dataset = moment.dataset
        says = self.task.value_text(moment.predictions(np.array([row])).values[0])
        part = next(name[2:] for each, name in PARTS.items() if row in dataset.split.part(each))
        return f"{caption(dataset, dataset.example(row))} · {part}\nThe network says {says}"

    def click(self, point: QPointF, moment: Moment) -> None:
        if (row := self.row_at(point)) is not None:
            self.document.choose_row(row)


class PredictedView(ScatterView):
    """For regression: the nearer the line, the better."""

    title = "Predicted against true"
    needs: ClassVar[Needs] = (Regression,)
    rows_shown = "held_out"
    needs_rows = True

    def rebuild(self, moment: Moment) -> None:
        dataset = moment.dataset
        held_out = dataset.split.held_out
        part = held_out if len(held_out) else dataset.split.train
        most = MOST_ON_PAPER if self.is_exporting else moment.affordable(2 * MOST_POINTS)
        rows = spread_sample(part, most)
        self.note = "held out" if len(held_out) else "training"
        if len(rows) < len(part):
            self.note = f"{len(rows):,} of {len(part):,} {self.note}"
        self.plot.start(*self.axis_names())
        if self.is_exporting:
            self.note = f"{len(rows):,} of them drawn" if len(rows) < len(part) else ""
        self._perfect = self.plot.add(pg.PlotCurveItem(pen=plot_pen(look.colours.faint, 1.5)))
        self.add_points(dataset, rows, dataset.answers[rows], dataset.answers[rows], coloured=False)
        if self.is_exporting:
            self.plot.key.append(("— no error", look.colours.faint))

    def place(self, answers: Array, predicted: Array) -> tuple[Array, Array]:
        return answers, predicted

    def axis_names(self) -> tuple[str, str]:
        name = with_unit(self.dataset.target.name)
        return f"true {name}", f"predicted {name}" if self.is_exporting else "predicted"

    def spans(self, answers: Array, predicted: Array) -> tuple[Span, Span]:
        """They hold every point, and stay still while the predictions are in the answers' range."""
        return padded(answers), padded(np.append(answers, predicted))

    def refresh(self, moment: Moment) -> None:
        result = moment.predictions(self.rows)
        predicted = np.clip(np.nan_to_num(result.values), -1e30, 1e30)
        self.move_points(*self.place(result.answers, predicted))
        across, up = self.spans(result.answers, predicted)
        self._perfect.setData(*self.place(np.array(across), np.array(across)))
        self.plot.show_range(across, up)
        self.mark_row(self.document.example.row)


def principal_components(values: Array) -> tuple[Array, float]:
    """(examples, ...) -> (examples, 2), and the share of the variance that the two hold."""
    flat = np.clip(np.nan_to_num(values.reshape(len(values), -1)), -1e30, 1e30).astype(float)
    centred = flat - flat.mean(axis=0)
    total = np.vdot(centred, centred)
    if centred.shape[1] > SEARCHED:
        # Multiplying by the covariance turns any directions toward the main ones.
        directions = np.random.default_rng(0).normal(size=(centred.shape[1], SEARCHED))
        for _ in range(2):
            directions = np.linalg.qr(centred.T @ (centred @ directions)).Q
        centred = centred @ directions
    main = np.linalg.eigh(centred.T @ centred).eigenvectors[:, ::-1][:, :2]
    places = np.pad(centred @ main, ((0, 0), (0, 2 - main.shape[1])))
    return places, float(np.vdot(places, places) / total) if total else 1.0


class HiddenView(ScatterView):
    """The examples as one layer sees them, along the two directions in which they differ most."""

    title = "Layer's view"
    needs = (TableDataset | PictureDataset,)
    needs_rows = True

    def shown_layer(self, moment: Moment) -> str:
        """The selected card, or else the one that feeds the last layer."""
        plan, chosen = moment.network.plan, self.document.layer_id
        usable = chosen != OUTPUT and any(stage.id == chosen for stage in plan)
        if chosen == INPUT and moment.task.policy.is_precomputed:  # only features are at hand
            usable = False
        return chosen if chosen and usable else plan[-2].sources[0]

    def rebuild(self, moment: Moment) -> None:
        rows = rows_to_plot(moment.dataset, moment.affordable(2 * HIDDEN_ROWS) // 2)
        rows = rows_for_one_pass(moment.network, moment.work.task, rows)
        self._inputs = moment.work.task.inputs(rows)
        self.places = np.zeros((len(rows), 2))
        self.plot.start("principal component 1", "component 2")
        if self.is_exporting and isinstance(self.task, Regression):
            self.plot.key = [(with_unit(moment.dataset.target.name), look.colours.muted)]
            self.plot.show_colour_bar(AMOUNT_COLOURS, *answer_span(moment.dataset))
        self.add_points(moment.dataset, rows, *self.places.T)
        self.plot.extras = self.key_to_points(moment.dataset)

    def refresh(self, moment: Moment) -> None:
        id = self.shown_layer(moment)
        places, share = principal_components(layer_outputs(moment.network, self._inputs)[id])
        # A component's sign is arbitrary, so each keeps the direction that it had before.
        self.places = places * np.where((places * self.places).sum(axis=0) < 0, -1, 1)
        self.move_points(*self.places.T)
        self.plot.show_range(*map(padded, self.places.T))
        self.mark_row(self.document.example.row)
        self.note = f"{moment.work.analysis.names[id]} · {share:.0%} of variance"
