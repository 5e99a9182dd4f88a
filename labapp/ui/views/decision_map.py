"""What the network would answer anywhere on a plane of two features."""

import math
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsItem, QMenu

from labapp.data.names import with_unit
from labapp.data.plane import FeatureAxis, jitter, padded, slice_inputs, telling_features
from labapp.data.table_dataset import TableDataset
from labapp.project.work import Work
from labapp.ui.moment import Moment
from labapp.ui.painting import as_image, packed, rgb
from labapp.ui.theme import look
from labapp.ui.views.plot import Axis
from labapp.ui.views.scatter import ScatterView, amount_colours, answer_span, rows_to_plot
from labapp.ui.widgets.parts import add_switch
from labapp.words import brief

COARSE, FINE = 48, 128  # points along a side, while training and at rest
WASH = 0.34  # how strongly the map is coloured, so that the points stand out
MOST_IN_MENU = 60


class Backdrop(pg.GraphicsObject):
    """A small picture, stretched smoothly."""

    def __init__(self, across: tuple[float, float], up: tuple[float, float]) -> None:
        super().__init__()
        self._rect = QRectF(across[0], up[0], across[1] - across[0], up[1] - up[0])
        self.image = as_image(np.zeros((1, 1)))

    def boundingRect(self) -> QRectF:
        return self._rect

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(self._rect, self.image)


def name_categories(axis: Axis, feature: FeatureAxis) -> None:
    if categories := feature.categories:
        axis.setTicks([[(index, name[:9]) for index, name in enumerate(categories)]])
        if axis.orientation == "left":
            axis.setWidth(74)


class DecisionMapView(ScatterView):
    title = "Decision map"
    wanted: tuple[str, ...] = ()  # the features that the student chose, by name

    @classmethod
    def suits(cls, work: Work) -> bool:
        return bool(work.dataset.classes)

    def _features(self, dataset: TableDataset) -> list[int]:
        names = [feature.name for feature in dataset.encoder.features]
        if self.wanted and set(self.wanted) <= set(names):
            return [names.index(name) for name in self.wanted]
        return telling_features(dataset)

    def rebuild(self, moment: Moment) -> None:
        dataset, rows = moment.dataset, rows_to_plot(moment.dataset)
        self.axes = [FeatureAxis(dataset, index) for index in self._features(dataset)]
        self._is_curve = len(self.axes) == 1 and not dataset.classes
        self._spans = [axis.span(rows) for axis in self.axes]
        self._grids: dict[int, np.ndarray] = {}
        x = self.axes[0].positions(rows)
        if len(self.axes) == 2:
            y, up, name = self.axes[1].positions(rows), self._spans[1], self.axes[1].name
        elif self._is_curve:
            y, name = dataset.answers[rows], with_unit(dataset.target.name)
            up = padded(y)
        else:
            y, up, name = jitter(rows, -1), (-0.5, 0.5), ""
        self.plot.start(self.axes[0].name, name)
        for axis, feature in zip((self.plot.bottom, self.plot.left), self.axes, strict=False):
            name_categories(axis, feature)
        if not name:
            self.plot.left.setTicks([[]])
        self.plot.show_range(self._spans[0], up)
        self.backdrop = Backdrop(self._spans[0], up)
        self.curve = pg.PlotCurveItem(pen=pg.mkPen(look.colours.accent, width=2.5))
        self.curve.setZValue(1)
        self.plot.addItem(self.curve if self._is_curve else self.backdrop)
        self.add_points(dataset, rows, x, y, coloured=not self._is_curve)
        self.points.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self._palette = np.array(
            [rgb(look.class_colour(k)) for k in range(dataset.goal.classes or 0)]
        )
        is_slice = len(dataset.encoder.features) > len(self.axes)
        scale = "yellow {} to blue {}".format(*map(brief, answer_span(dataset)))
        key = "mistakes ringed" if dataset.classes else "" if self._is_curve else scale
        self.note = " · ".join(filter(None, ["a slice" * is_slice, key]))

    def refresh(self, moment: Moment) -> None:
        dataset = moment.dataset
        wanted = COARSE if self.document.is_training else FINE
        side = math.isqrt(moment.affordable(wanted**2)) if len(self.axes) == 2 else 2 * wanted
        steps = [np.linspace(*span, 2 * side + 1)[1::2] for span in self._spans]
        if side not in self._grids:
            along = zip(self.axes, np.meshgrid(*steps), strict=True)
            self._grids[side] = slice_inputs(
                dataset, {axis.index: at.ravel() for axis, at in along}
            )
        values = dataset.target.decode(moment.network.predict(self._grids[side]))
        if self._is_curve:
            self.curve.setData(steps[0], np.clip(values, -1e30, 1e30), connect="finite")
        else:
            if dataset.classes:
                colours = np.nan_to_num(values) @ self._palette
            else:
                low, high = answer_span(dataset)
                colours = amount_colours((values - low) / (high - low))
            wash = WASH if dataset.classes else 2 * WASH
            washed = wash * colours + (1 - wash) * rgb(look.colours.panel)
            self.backdrop.image = as_image(packed(washed).reshape(-1, side))
        if dataset.classes:
            result = moment.predictions(self.rows)
            self.ring(result.rows[~result.right])
        self.mark(self._place_of_example())

    def _place_of_example(self) -> tuple[float, float] | None:
        example = self.document.example
        if example.row is None:
            at = [example.raw[axis.index] for axis in self.axes]
            return (at[0], at[1]) if [type(each) for each in at] == [float, float] else None
        row = np.array([example.row])
        at = [float(axis.positions(row)[0]) for axis in self.axes]
        return at[0], [*at, (example.answer or 0) if self._is_curve else float(jitter(row, -1)[0])][
            1
        ]

    def add_options(self, menu: QMenu) -> None:
        dataset = self.document.work.dataset
        names = [feature.name for feature in dataset.encoder.features]
        shown = [names[index] for index in self._features(dataset)]
        for place, title in enumerate(("Across", "Up") if len(names) > 1 else ()):
            choices = menu.addMenu(title)
            for name in names[:MOST_IN_MENU]:
                pair = list(shown[::-1] if name == shown[1 - place] else shown)
                pair[place] = name
                add_switch(
                    choices, with_unit(name), name == shown[place], partial(self._choose, pair)
                )

    def _choose(self, pair: list[str], _: bool) -> None:
        self.set_option("wanted", tuple(pair))


class FitView(DecisionMapView):
    title = "Fit"

    @classmethod
    def suits(cls, work: Work) -> bool:
        return not work.dataset.classes
