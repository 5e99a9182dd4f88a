"""The examples on a plane of two features that the student can choose."""

from typing import ClassVar

import numpy as np
from PySide6.QtWidgets import QGraphicsItem, QMenu

from labapp.data.split import spread_sample
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.generated import REACH
from labapp.data.tables.names import with_unit
from labapp.data.tables.plane import FeatureAxis, jitter, padded, telling_features
from labapp.engine.arrays import Array
from labapp.tasks import Regression
from labapp.ui.drawing.theme import look
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import Needs, Span
from labapp.ui.views.scatter import (
    AMOUNT_COLOURS,
    MOST_POINTS,
    ScatterView,
    answer_span,
    rows_to_plot,
)

MOST_IN_MENU = 60
FEW_VALUES, CROWD = 15, 4  # so few values, with so many rows to each, would plot as stripes
SPREAD = 0.6  # of the spread that categories get


def room_to_spread(axis: FeatureAxis, rows: Array) -> float:
    """How far to scatter a number that takes only a few values, such as a count. 0 for others."""
    values = np.unique(axis.positions(rows))
    is_striped = 1 < len(values) <= min(FEW_VALUES, len(rows) / CROWD)
    return SPREAD * float(np.diff(values).min()) if is_striped and not axis.categories else 0


class PlaneView(ScatterView):
    needs: ClassVar[Needs] = (TableDataset,)
    dataset: TableDataset

    def _features(self, dataset: TableDataset) -> list[int]:
        names = [feature.name for feature in dataset.encoder.features]
        if self.wanted and set(self.wanted) <= set(names):
            return [names.index(name) for name in self.wanted]
        return telling_features(dataset)

    def rebuild(self, moment: Moment) -> None:
        dataset = self.dataset
        rows = np.append(spread_sample(dataset.split.unused, MOST_POINTS), rows_to_plot(dataset))
        self.axes = [FeatureAxis(dataset, index) for index in self._features(dataset)]
        self._is_curve = len(self.axes) == 1 and isinstance(self.task, Regression)
        self._spreads = {axis.index: room_to_spread(axis, rows) for axis in self.axes}
        self._spans = (
            [self._span(axis, rows) for axis in self.axes] if len(rows) else self.typed_spans()
        )
        x = self._places(self.axes[0], rows)
        if len(self.axes) == 2:
            y, up, name = self._places(self.axes[1], rows), self._spans[1], self._name(self.axes[1])
        elif self._is_curve:
            y, name = dataset.answers[rows], with_unit(dataset.target.name)
            up = self._roomy(padded(y))
        else:
            y, up, name = jitter(rows, -1), (-0.5, 0.5), ""
        self.plot.start(self._name(self.axes[0]), name)
        for axis, feature in zip((self.plot.bottom, self.plot.left), self.axes, strict=False):
            axis.name_places(feature.categories or ())
        if not name:
            self.plot.left.setTicks([[]])
        self.plot.show_range(self._spans[0], up)
        self.add_points(dataset, rows, x, y, coloured=not self._is_curve)
        self.points.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self._up = up
        if isinstance(self.task, Regression) and not self._is_curve:
            self.plot.key = [(with_unit(dataset.target.name), look.colours.muted)]
            self.plot.show_colour_bar(AMOUNT_COLOURS, *answer_span(dataset))

    def _places(self, axis: FeatureAxis, rows: Array) -> Array:
        return axis.positions(rows) + self._spreads[axis.index] * jitter(rows, axis.index)

    def _name(self, axis: FeatureAxis) -> str:
        return f"{axis.name}, points spread out" if self._spreads[axis.index] else axis.name

    def _span(self, axis: FeatureAxis, rows: Array) -> Span:
        (low, high), margin = axis.span(rows), self._spreads[axis.index] / 3
        return self._roomy((low - margin, high + margin))

    def typed_spans(self) -> list[Span]:
        """With no data, the typed example alone decides how much of the plane to show."""
        return [axis.span_around(np.zeros(0, int), self.document.example) for axis in self.axes]

    def _roomy(self, span: Span) -> Span:
        """Generated points always get at least the same area, however much of it they cover."""
        if self.dataset.choice.recipe is None:
            return span
        return min(span[0], -1.15 * REACH), max(span[1], 1.15 * REACH)

    def refresh(self, moment: Moment) -> None:
        self.mark(self._place_of_example())

    def _place_of_example(self) -> tuple[float, float] | None:
        example = self.document.example
        if example.row is None:
            at = [example.raw[axis.index] for axis in self.axes]
            if len(at) == 1:
                at.append(0.0 if not self._is_curve else example.answer)
            return (at[0], at[1]) if [type(each) for each in at] == [float, float] else None
        row = np.array([example.row])
        at = [float(self._places(axis, row)[0]) for axis in self.axes]
        if len(at) == 1:
            at.append((example.answer or 0) if self._is_curve else float(jitter(row, -1)[0]))
        return at[0], at[1]

    def add_options(self, menu: QMenu) -> None:
        dataset = self.dataset
        names = [feature.name for feature in dataset.encoder.features]
        shown = [names[index] for index in self._features(dataset)]
        for place, title in enumerate(("Across", "Up") if len(names) > 1 else ()):
            choices = menu.addMenu(title)
            for name in names[:MOST_IN_MENU]:
                self.offer_axis(choices, with_unit(name), shown, place, name)
