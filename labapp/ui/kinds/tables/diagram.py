"""The geometry and drawing of a neuron diagram: a column of circles per layer, a line per weight."""

from dataclasses import dataclass
from itertools import dropwhile, pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from labapp.data.tables.dataset import TableDataset
from labapp.engine.arrays import Array, NetworkWeights
from labapp.engine.layers import Activation, Basis, Dense, Dropout
from labapp.project.naming import unit_names
from labapp.project.work import Work
from labapp.ui.drawing.painting import (
    RIGHT,
    SMALL,
    diverging_scale,
    draw_box,
    draw_name,
    draw_note,
    pen,
    widest,
)
from labapp.ui.drawing.theme import look

SHADES = 7  # lines of one shade are drawn in one call
MOST_WIDE_LINES = 90  # wide lines cost ten times as much to draw as hairlines
MOST_UNITS = 24
PILL = 23  # half the width of a unit that holds a number


def is_chain_of_dense(work: Work) -> bool:
    """Only then is every line of a diagram a weight, and every weight a line."""
    # By exact class, because a subclass may hold weights that have no line.
    kinds = [type(work.project.graph.layers[id]) for id in work.analysis.used[1:-1]]
    rest = set(dropwhile(lambda kind: kind in (Basis, Activation, Dropout), kinds))
    return isinstance(work.dataset, TableDataset) and rest <= {Dense, Activation, Dropout}


@dataclass
class Neurons:
    """One column. Of a wide layer it shows some units, and says how many more there are."""

    id: str
    total: int
    units: list[int]
    x: float
    ys: list[float]
    radius: float
    names: list[str]

    def centre(self, place: int) -> QPointF:
        return QPointF(self.x, self.ys[place])


class Diagram:
    def __init__(
        self,
        work: Work,
        rect: QRectF,
        least_spacing: float = 12,
        largest: float = 9,
        ranks: dict[str, Array] | None = None,
        pills: bool = False,
    ) -> None:
        """With `ranks`, a wide layer shows its highest units. `pills` leave room for numbers."""
        self.work, self.rect, self._pills = work, rect, pills
        dense = [stage for stage in work.analysis.plan() if isinstance(stage.layer, Dense)]
        ids = [dense[0].sources[0], *(stage.id for stage in dense)]
        totals = [dense[0].input_shapes[0][-1], *(stage.shape[-1] for stage in dense)]
        room = max(2, min(int(rect.height() // least_spacing), MOST_UNITS))
        units = [
            list(range(total if total <= room else room - 1))
            if ranks is None or total <= room
            else sorted(np.argsort(-ranks[id], kind="stable")[: room - 1].tolist())
            for id, total in zip(ids, totals, strict=True)
        ]
        every_name = [unit_names(work, id) for id in ids]
        names = [
            [each[unit] for unit in some] if each else []
            for each, some in zip(every_name, units, strict=True)
        ]

        most = rect.width() * (0.2 if pills else 0.3)
        self.margins = [min(widest(names[end], SMALL, bold=True), most) + 6 for end in (0, -1)]
        self.margins[1] = max(self.margins[1], 84 * pills)
        across = rect.width() - sum(self.margins)
        radius = min(largest, rect.height() / min(max(totals), room) * (0.42 if pills else 0.36))
        radius = min(radius, across / len(ids) / (2.6 if pills else 4))
        self._half_width = min(max(radius, PILL * pills), across / len(ids) / 2.3)
        left = rect.left() + self.margins[0] + self._half_width
        self.spacing = (across - 2 * self._half_width) / (len(ids) - 1)
        self.columns = []
        for index, (id, total) in enumerate(zip(ids, totals, strict=True)):
            slots = min(total, room)
            apart = min(rect.height() / slots, 6 * radius + 10)
            ys = rect.center().y() + (np.arange(len(units[index])) - (slots - 1) / 2) * apart
            x = left + index * self.spacing
            self.columns.append(
                Neurons(id, total, units[index], x, ys.tolist(), radius, names[index])
            )
        self.lines = [
            QLineF(before.x, start, after.x, end)
            for before, after in pairwise(self.columns)
            for end in after.ys
            for start in before.ys
        ]
        self._cells = [(b.id, np.ix_(b.units, a.units)) for a, b in pairwise(self.columns)]

    def shown_weights(self, weights: NetworkWeights) -> Array:
        """In the order of the lines."""
        return np.concatenate([weights[id]["W"][cells].ravel() for id, cells in self._cells])

    def line_of(self, id: str, unit: int, source: int | None) -> int | None:
        first = 0
        for before, after in pairwise(self.columns):
            if after.id == id and unit in after.units and source in before.units:
                assert source is not None
                first += after.units.index(unit) * len(before.units)
                return first + before.units.index(source)
            first += len(before.units) * len(after.units)
        return None

    def box(self, neurons: Neurons, place: int) -> QRectF:
        x, y = neurons.x - self._half_width, neurons.ys[place] - neurons.radius
        return QRectF(x, y, 2 * self._half_width, 2 * neurons.radius)

    def draw_lines(self, painter: QPainter, values: Array, limit: float) -> None:
        """The strongest last, so that they lie on top. A NaN leaves its line out."""
        strength = np.fmin(np.ceil(np.abs(values) * (SHADES / limit)), SHADES)
        shades = np.where(np.isnan(values), 99, np.copysign(np.fmax(strength, 1), values))
        ranked = np.sort(strength[~np.isnan(values)])
        widest_hairline = ranked[-MOST_WIDE_LINES - 1] if len(ranked) > MOST_WIDE_LINES else 1
        scale = diverging_scale(look.colours)
        for shade in sorted(range(-SHADES, SHADES + 1), key=abs):
            if lines := [self.lines[index] for index in np.flatnonzero(shades == shade).tolist()]:
                colour = QColor(int(scale[127 + round(127 * shade / SHADES)]) & 0xFFFFFF)
                line = pen(colour, 0.8 + 0.3 * abs(shade) if abs(shade) > widest_hairline else 0)
                line.setCapStyle(Qt.PenCapStyle.FlatCap)
                painter.setPen(line)
                painter.drawLines(lines)

    def draw_units(self, painter: QPainter) -> None:
        colours = look.colours
        for neurons in self.columns:
            off = self.work.project.graph.layers[neurons.id].units_off
            outline = pen(colours.muted, 1.3 if neurons.radius > 5 else 1)
            for place, unit in enumerate(neurons.units):
                fill = colours.faint if unit in off else colours.panel
                draw_box(painter, self.box(neurons, place), fill, neurons.radius, outline)
            self.draw_remainder(painter, neurons)

    def draw_remainder(self, painter: QPainter, neurons: Neurons) -> None:
        if hidden := neurons.total - len(neurons.units):
            below = QRectF(
                neurons.x - 40, neurons.ys[-1] + neurons.radius + 1 + 4 * self._pills, 80, 13
            )
            draw_note(painter, below, f"+{hidden:,}", size=10)

    def draw_names(self, painter: QPainter) -> None:
        first, last = self.columns[0], self.columns[-1]
        for name, y in zip(first.names, first.ys, strict=False):
            place = QRectF(self.rect.left(), y - 8, self.margins[0] - 4, 16)
            draw_name(painter, place, name, RIGHT)
        classes = self.work.task.goal.classes
        for unit, name, y in zip(last.units, last.names, last.ys, strict=False):
            left = self.rect.right() - self.margins[1] + 4
            place = QRectF(left, y - 8 - 6 * self._pills, self.margins[1] - 4, 16)
            colour = look.class_colour(classes - last.total + unit) if classes else None
            draw_name(painter, place, name, colour=colour, bold=True)

    def unit_at(self, point: QPointF) -> tuple[str, int] | None:
        for neurons in self.columns:
            for place, unit in enumerate(neurons.units):
                if self.box(neurons, place).adjusted(-1, -1, 1, 1).contains(point):
                    return neurons.id, unit
        return None

    def weight_at(self, point: QPointF) -> tuple[str, int, int] | None:
        """The layer, unit and input of the nearest line."""
        for before, after in pairwise(self.columns):
            if before.x < point.x() < after.x:
                along = (point.x() - before.x) / (after.x - before.x)
                heights = np.add.outer(
                    np.array(after.ys) * along, np.array(before.ys) * (1 - along)
                )
                rises = np.subtract.outer(after.ys, before.ys)
                gaps = np.abs(heights - point.y()) / np.hypot(1, rises / self.spacing)
                unit, source = np.unravel_index(gaps.argmin(), gaps.shape)
                return (
                    (after.id, after.units[unit], before.units[source]) if gaps.min() < 6 else None
                )
        return None
