"""The weights as heat maps and as histograms."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from labapp.data.pictures.dataset import PictureDataset
from labapp.data.split import spread_sample
from labapp.data.tables.dataset import TableDataset
from labapp.engine.arrays import Array
from labapp.engine.plan import Stage
from labapp.project.naming import describe_weight, unit_name
from labapp.project.work import Work
from labapp.ui.drawing.painting import (
    CENTRE,
    RIGHT,
    cell_at,
    draw_heat_map,
    draw_name,
    draw_scale,
    draw_text,
    limit_of,
)
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import View
from labapp.ui.views.plot import PlotView

LEGEND = 18
NAMES = 90  # the room for units' names, in a map that is large enough
BINS = 31


def weighted_layers(moment: Moment) -> dict[str, Array]:
    weights = moment.checkpoint.weights
    return {
        each.id: weights[each.id]["W"]
        for each in moment.network.plan
        if "W" in each.parameter_shapes
    }


def why_no_weights(moment: Moment) -> str | None:
    return None if weighted_layers(moment) else "No layer of this network has weights W."


def _is_units_by_inputs(stage: Stage) -> bool:
    inputs = [shape[-1] for shape in stage.input_shapes]
    return tuple(stage.parameter_shapes["W"]) == (stage.shape[-1], *inputs)


class HeatMapView(View):
    title = "Weight maps"
    needs = (TableDataset | PictureDataset,)

    def why_empty(self, moment: Moment) -> str | None:
        return why_no_weights(moment)

    def rebuild(self, moment: Moment) -> None:
        has_filters = any(W.ndim > 2 for W in weighted_layers(moment).values())
        self.note = "a row per unit or filter" if has_filters else "a row per unit"

    def _places(self, moment: Moment) -> dict[str, QRectF]:
        ids = list(weighted_layers(moment))
        across = min(len(ids), max(1, self.width() // 96, round(len(ids) ** 0.5)))
        width, height = self.width() / across, self.height() / -(-len(ids) // across)
        cells = (
            QRectF(n % across * width, n // across * height, width, height) for n in range(len(ids))
        )
        left, below = (NAMES, 16) if width > 4 * NAMES else (4, 0)
        return {
            id: cell.adjusted(left, 17, -4, -LEGEND - below)
            for id, cell in zip(ids, cells, strict=True)
        }

    def _name_cells(self, painter: QPainter, place: QRectF, work: Work, id: str) -> None:
        stage = work.analysis.stages[id]
        rows, columns = stage.parameter_shapes["W"][0], stage.parameter_shapes["W"][1:]
        high, wide = place.height() / rows, place.width() / math.prod(columns)
        for unit in range(rows if high >= 12 and rows == stage.shape[-1] else 0):
            beside = QRectF(place.left() - NAMES, place.top() + unit * high, NAMES - 6, high)
            draw_name(painter, beside, unit_name(work, id, unit), RIGHT)
        for source in range(columns[0] if _is_units_by_inputs(stage) and wide >= 36 else 0):
            below = QRectF(place.left() + source * wide, place.bottom(), wide, 16)
            draw_name(painter, below, unit_name(work, stage.sources[0], source), CENTRE)

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        layers = weighted_layers(moment)
        for id, place in self._places(moment).items():
            limit = draw_heat_map(painter, place, layers[id].reshape(len(layers[id]), -1))
            above = QRectF(place.left(), place.top() - 17, place.width(), 16)
            name = moment.work.analysis.names[id]
            draw_text(
                painter, above, name, size=11, bold=id == self.document.layer_id, align=CENTRE
            )
            is_roomy = place.width() > 3 * NAMES - 4
            if is_roomy:
                self._name_cells(painter, place, moment.work, id)
            below = QRectF(
                place.left(), place.bottom() + (16 if is_roomy else 0), place.width(), LEGEND
            )
            draw_scale(painter, below, limit, 10)

    def describe(self, point: QPointF, moment: Moment) -> str | None:
        for id, place in self._places(moment).items():
            if place.contains(point):
                W = moment.checkpoint.weights[id]["W"]
                unit, input = cell_at(place, (len(W), W[0].size), point)
                if _is_units_by_inputs(moment.work.analysis.stages[id]):
                    return describe_weight(moment.work, id, unit, input)
                if W.ndim != 4:
                    return f"{moment.work.analysis.names[id]}: W = {W[unit].flat[input]:.4g}"
                y, x, channel = (int(each) + 1 for each in np.unravel_index(input, W.shape[1:]))
                return (
                    f"{moment.work.analysis.names[id]}: filter {unit + 1}, input map {channel}\n"
                    f"row {y}, column {x}: W = {W[unit].flat[input]:.4g}"
                )
        return None

    def click(self, point: QPointF, moment: Moment) -> None:
        for id, place in self._places(moment).items():
            if place.contains(point):
                self.document.choose_layer(id)


class WeightHistogramView(PlotView):
    """A histogram for each layer, one above the other, on one scale."""

    title = "Weight histograms"

    def why_empty(self, moment: Moment) -> str | None:
        return why_no_weights(moment)

    def rebuild(self, moment: Moment) -> None:
        self.plot.start("weight (taller bars hold more of them)", grid=True)
        ids = list(weighted_layers(moment))
        names = moment.work.analysis.names
        self.plot.left.setTicks([[(-index, names[id]) for index, id in enumerate(ids)]])
        self.plot.left.setWidth(12 + 6 * max(len(names[id]) for id in ids))
        self.bars = {id: self.plot.add_histogram(-index) for index, id in enumerate(ids)}

    def refresh(self, moment: Moment) -> None:
        values = weighted_layers(moment)
        samples = {id: np.nan_to_num(spread_sample(values[id].ravel(), 20_000)) for id in self.bars}
        limit = min(max(map(limit_of, samples.values())), 1e30)
        for index, (id, sample) in enumerate(samples.items()):
            counts, edges = np.histogram(sample, BINS, (-limit, limit))
            heights = 0.85 * counts / max(counts.max(), 1) - index
            self.bars[id].setData(edges, heights, stepMode="center")
        self.plot.show_range((-1.08 * limit, 1.08 * limit), (0.85 - len(samples), 0.95))
