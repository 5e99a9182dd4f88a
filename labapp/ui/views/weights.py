"""The weights as heat maps and as histograms."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from labapp.data.pictures.dataset import PictureDataset
from labapp.data.split import spread_sample
from labapp.data.tables.dataset import TableDataset
from labapp.engine.arrays import Array
from labapp.engine.plan import Stage
from labapp.project.naming import describe_weight, unit_name
from labapp.project.parameters import index_in
from labapp.ui.drawing.legend import draw_whole_names
from labapp.ui.drawing.painting import (
    CENTRE,
    RIGHT,
    SMALL,
    cell_at,
    draw_heat_map,
    draw_name,
    draw_scale,
    draw_text,
    limit_of,
    short_names,
)
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import View
from labapp.ui.views.plot import PlotView

LEGEND = 18
NAMES = 110  # the room for units' names, in a map that is large enough
BINS = 31


class WeightArray(NamedTuple):
    stage: Stage
    name: str
    title: str  # the layer's name, and the array's too if the layer has several
    values: Array

    @property
    def grid(self) -> Array:
        return self.values.reshape(len(self.values), -1)

    @property
    def is_units_by_inputs(self) -> bool:
        inputs = [shape[-1] for shape in self.stage.input_shapes]
        return self.name == "W" and self.values.shape == (self.stage.shape[-1], *inputs)


def weight_arrays(moment: Moment) -> list[WeightArray]:
    found = []
    for stage in moment.network.plan:
        layer, weights = moment.work.analysis.names[stage.id], moment.checkpoint.weights
        layer = layer.replace(stage.layer.title, stage.layer.short_title or stage.layer.title)
        for name in stage.weight_names:
            title = layer if len(stage.weight_names) == 1 else f"{layer}: {name}"
            found.append(WeightArray(stage, name, title, weights[stage.id][name]))
    return found


def why_no_weights(moment: Moment) -> str | None:
    return None if weight_arrays(moment) else "No layer of this network has weights."


class HeatMapView(View):
    title = "Weight maps"
    needs = (TableDataset | PictureDataset,)

    def why_empty(self, moment: Moment) -> str | None:
        return why_no_weights(moment)

    def rebuild(self, moment: Moment) -> None:
        has_filters = any(each.values.ndim > 2 for each in weight_arrays(moment))
        self.note = "a row per unit or filter" if has_filters else "a row per unit"
        self.note += " · a column per input · colour: the weight" if self.is_exporting else ""

    def _places(self, moment: Moment) -> Iterator[tuple[WeightArray, QRectF]]:
        arrays = weight_arrays(moment)
        across = min(len(arrays), max(1, self.width() // 96, round(len(arrays) ** 0.5)))
        width, height = self.width() / across, self.height() / math.ceil(len(arrays) / across)
        self._has_names = width > (2.6 if self.is_exporting else 3.5) * NAMES
        left, below = (NAMES, 16) if self._has_names else (4, 0)
        for n, array in enumerate(arrays):
            cell = QRectF(n % across * width, n // across * height, width, height)
            yield array, cell.adjusted(left, 17, -4, -LEGEND - below)

    def _name_cells(self, painter: QPainter, place: QRectF, array: WeightArray) -> None:
        work, stage, (rows, columns) = self.document.work, array.stage, array.grid.shape
        high, wide = place.height() / rows, place.width() / columns
        if high >= 12 and rows == stage.shape[-1]:
            names = [unit_name(work, stage.id, unit) for unit in range(rows)]
            room = QRectF(place.left() - NAMES, place.top(), NAMES - 6, high)
            cells = [room.translated(0, unit * high) for unit in range(rows)]
            draw_whole_names(painter, cells, names, RIGHT)
        if array.is_units_by_inputs and wide >= 36:
            names = [unit_name(work, stage.sources[0], source) for source in range(columns)]
            for source, name in enumerate(short_names(names, wide - 4)):
                below = QRectF(place.left() + source * wide, place.bottom(), wide, 16)
                draw_name(painter, below, name, CENTRE)

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        for array, place in self._places(moment):
            limit = draw_heat_map(painter, place, array.grid)
            above = QRectF(place.left(), place.top() - 17, place.width(), 16)
            is_chosen = array.stage.id == self.document.layer_id
            draw_text(painter, above, array.title, size=SMALL, bold=is_chosen, align=CENTRE)
            below = QRectF(place.left(), place.bottom(), place.width(), LEGEND)
            if self._has_names:
                self._name_cells(painter, place, array)
                below.translate(0, 16)
            draw_scale(painter, below, limit)

    def describe(self, point: QPointF, moment: Moment) -> str | None:
        for array, place in self._places(moment):
            if place.contains(point):
                unit, input = cell_at(place, array.grid.shape, point)
                if array.is_units_by_inputs:
                    return describe_weight(moment.work, array.stage.id, unit, input)
                layer = moment.work.analysis.names[array.stage.id]
                value = f"{array.name} = {array.grid[unit, input]:.4g}"
                if array.values.ndim != 4:
                    return f"{layer}: {value}"
                y, x, channel = (each + 1 for each in index_in(array.values.shape[1:], input))
                where = f"filter {unit + 1}, input map {channel}\nrow {y}, column {x}"
                return f"{layer}: {where}: {value}"
        return None

    def click(self, point: QPointF, moment: Moment) -> None:
        for array, place in self._places(moment):
            if place.contains(point):
                self.document.choose_layer(array.stage.id)


class WeightHistogramView(PlotView):
    """A histogram for each weight array, one above the other, on one scale."""

    title = "Weight histograms"

    def why_empty(self, moment: Moment) -> str | None:
        return why_no_weights(moment)

    def rebuild(self, moment: Moment) -> None:
        self.plot.start(
            "weight (taller bars hold more of them)",
            "layer" if self.is_exporting else "",
            grid=True,
        )
        titles = self._titles = [each.title for each in weight_arrays(moment)]
        self.plot.left.name_places(titles, step=-1)
        self.bars = [self.plot.add_histogram(-index) for index in range(len(titles))]

    def refresh(self, moment: Moment) -> None:
        flat = (each.values.ravel() for each in weight_arrays(moment))
        samples = [np.nan_to_num(spread_sample(values, 20_000)) for values in flat]
        limit = min(max(map(limit_of, samples)), 1e30)
        for index, sample in enumerate(samples):
            counts, edges = np.histogram(sample, BINS, (-limit, limit))
            heights = 0.85 * counts / max(counts.max(), 1) - index
            self.bars[index].setData(edges, heights, stepMode="center")
        self.plot.show_range((-1.08 * limit, 1.08 * limit), (0.85 - len(samples), 0.95))

    def describe_place(self, at: QPointF) -> str:
        """The axis may have cut the name short."""
        return self._titles[min(max(-math.floor(at.y()), 0), len(self._titles) - 1)]
