"""The geometry and drawing of a neuron diagram: a column of circles per layer, a line per weight."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from labapp.design.problems import last_layer
from labapp.engine.arrays import Array, NetworkWeights
from labapp.project.naming import unit_names
from labapp.project.work import Work
from labapp.teaching.explainers.explanation import Focus
from labapp.ui.drawing.painting import (
    LEFT,
    RIGHT,
    SMALL,
    diverging_scale,
    draw_box,
    draw_note,
    pen,
    widest,
)
from labapp.ui.drawing.theme import look
from labapp.ui.drawing.wrapping import (
    draw_lines_of_text,
    names_on_lines,
    width_on_two_lines,
    wrapped,
)
from labapp.ui.kinds.tables.wiring import Lane, feeds_of, has_weight_lines, joined, lanes_of

SHADES = 7  # lines of one shade are drawn in one call
MOST_WIDE_LINES = 90  # wide lines cost ten times as much to draw as hairlines
MOST_UNITS = 24
MOST_JOINED = 256  # units of a join whose wires are all worked out
PILL = 25  # half the width of a unit that holds a number
LINE, HEADING = 14, 32  # the heights of a line of text, and of a column's heading
BIAS = 7  # half the side of the square that the biases start from
PASSING = 4  # between wires that pass a layer


@dataclass
class Neurons:
    """One column. Of a wide layer it shows some units, and says how many more there are."""

    id: str
    total: int
    units: list[int]
    x: float
    ys: list[float]
    rest: float  # the height at which the units that are not shown are counted
    radius: float
    band: QRectF  # its share of the diagram


class Diagram:
    def __init__(
        self, work: Work, rect: QRectF, largest: float = 9, ranks: dict[str, Array] | None = None
    ) -> None:
        """With `ranks`, a wide layer shows its highest units, with room for numbers and headings."""
        self.work, self.rect, self._ranks, self._largest = work, rect, ranks, largest
        self._pills = pills = ranks is not None
        self._feeds = feeds_of(work)
        stacks = lanes_of(self._feeds)
        self._inputs = unit_names(work, stacks[0][0].id) or []
        self._outputs = unit_names(work, last_layer(work.project.graph) or "") or []
        inputs, outputs = self._inputs[:200], self._outputs[:200]
        spare = rect.width() - len(stacks) * (2 * PILL + 24 if pills else 40)
        most = max(min(spare / 2, rect.width() * 0.3), 56)
        self.margins = [
            min(widest(inputs, SMALL), most) + 6,
            max(
                width_on_two_lines(outputs, most, bold=True),
                (72 if work.task.goal.classes else 96) * pills,
            )
            + 6,
        ]
        across = rect.width() - sum(self.margins)
        self._widest = across / len(stacks) / (2.15 if pills else 4)
        self._half_width = min(max(largest, PILL * pills), self._widest)
        self.spacing = (across - 2 * self._half_width) / max(len(stacks) - 1, 1)
        self._drawn: dict[str, Neurons] = {}
        left = rect.left() + self.margins[0] + self._half_width
        placed = [self._stacked(each, left + n * self.spacing) for n, each in enumerate(stacks)]
        self.columns = list(self._drawn.values())

        self.lines: list[QLineF] = []  # one for each weight and bias
        self.parameters: list[Focus] = []  # in the order of the lines; a bias has no source
        self.wires: list[QLineF] = []  # these carry a number, but have no weight
        self.biases: dict[str, QRectF] = {}
        self._cells: list[tuple[str, str, tuple[Array, ...]]] = []
        for before, after in pairwise(placed):
            for lane, neurons in after.items():
                self._join({each.id: each for each in before.values()}, neurons, lane.is_passing)
        self.is_bias = np.array([each.source is None for each in self.parameters], bool)

    def _stacked(self, lanes: list[Lane], x: float) -> dict[Lane, Neurons]:
        own = [lane.id for lane in lanes if not lane.is_passing]
        passing = {id: len(self._drawn[id].units) + 2 for id, passes in lanes if passes}
        gap = min(PASSING, self.rect.height() / 4 / max(sum(passing.values()), 1))
        height = (self.rect.height() - gap * sum(passing.values())) / len(own)
        placed, top = {}, self.rect.top()
        for lane in lanes:
            tall = gap * passing[lane.id] if lane.is_passing else height
            band = QRectF(x - self.spacing / 2, top, self.spacing, tall)
            if lane.is_passing:
                of = self._drawn[lane.id]
                *ys, rest = (top + gap * np.arange(1, passing[lane.id])).tolist()
                placed[lane] = Neurons(of.id, of.total, of.units, x, ys, rest, 0, band)
            else:
                placed[lane] = self._drawn[lane.id] = self._column(lane.id, band)
            top += tall
        return placed

    def _column(self, id: str, band: QRectF) -> Neurons:
        total, room = self.work.analysis.stages[id].shape[-1], band.adjusted(0, 0, 0, -BIAS)
        room.setTop(room.top() + HEADING * self._pills)
        least = 24 if self._pills else LINE - 1
        if id == next(reversed(self._feeds)):
            lines = max((len(self._wrapped(name)) for name in self._outputs[:200]), default=1)
            least = max(least, (LINE - 1) * (lines + self._pills))
        slots = min(total, max(2, min(int(room.height() // least), MOST_UNITS)))
        count = total if total == slots else slots - 1
        share = max(room.height(), 8) / slots
        radius = min(self._largest, share * (0.43 if self._pills else 0.36), self._widest)
        apart = min(share, max(6 * radius + 10, least))
        ys = (room.center().y() + (np.arange(slots) - (slots - 1) / 2) * apart).tolist()
        units = list(range(total)) if count == total else self._units_shown(id, count)
        return Neurons(id, total, units, band.center().x(), ys[:count], ys[-1], radius, band)

    def _units_shown(self, id: str, count: int) -> list[int]:
        """Those of highest rank. A join prefers those whose wires start at a unit on show."""
        stage, sources = self.work.analysis.stages[id], self._feeds[id]
        every = list(range(stage.shape[-1]))
        ranks = self._ranks[id] if self._ranks else np.zeros(len(every))
        preferred = np.isinf(ranks)
        if len(sources) > 1 and len(every) <= MOST_JOINED:
            for place, source in enumerate(sources):
                wires = joined(stage, place, every, self._drawn[source].units)
                preferred |= wires[:-1, :-1].any(axis=1)
        return sorted(np.lexsort((-ranks, ~preferred))[:count].tolist())

    def _wrapped(self, name: str) -> list[str]:
        return wrapped(name, self.margins[1] - 5, bold=True)

    def _join(self, before: dict[str, Neurons], after: Neurons, is_passing: bool) -> None:
        stage = self.work.analysis.stages[after.id]
        for place, id in enumerate([after.id] if is_passing else self._feeds[after.id]):
            source = before[id]
            if has_weight_lines(stage) and not is_passing:
                self._add_weights(source, after, "b" in stage.parameter_shapes)
                continue
            if is_passing:
                pairs = np.diag([True] * len(after.units) + [after.total > len(after.units)])
            else:
                pairs = joined(stage, place, after.units, source.units)
            starts, ends = [*source.ys, source.rest], [*after.ys, after.rest]
            # A wire stops short of the count of the units that are not shown.
            self.wires += [
                QLineF(
                    source.x + 16 * (j == len(source.ys) and source.radius > 0),
                    starts[j],
                    after.x - 16 * (i == len(after.ys) and not is_passing),
                    ends[i],
                )
                for i, j in np.argwhere(pairs).tolist()
            ]

    def _add_weights(self, source: Neurons, after: Neurons, has_bias: bool) -> None:
        self.lines += [QLineF(source.x, y, after.x, end) for end in after.ys for y in source.ys]
        self.parameters += [Focus(after.id, i, j) for i in after.units for j in source.units]
        self._cells.append((after.id, "W", np.ix_(after.units, source.units)))
        if has_bias:
            lowest = max(source.rest, after.rest) + 2 * after.radius + 3 * BIAS
            start = QPointF(after.x - self.spacing / 2, min(lowest, after.band.bottom() - BIAS))
            self.biases[after.id] = QRectF(start, start).adjusted(-BIAS, -BIAS, BIAS, BIAS)
            self.lines += [QLineF(start, QPointF(after.x, end)) for end in after.ys]
            self.parameters += [Focus(after.id, i) for i in after.units]
            self._cells.append((after.id, "b", np.ix_(after.units)))

    def shown_weights(self, weights: NetworkWeights) -> Array:
        """In the order of the lines."""
        shown = (weights[id][name][cells].ravel() for id, name, cells in self._cells)
        return np.concatenate([np.zeros(0), *shown])

    def box(self, neurons: Neurons, place: int) -> QRectF:
        half = self._half_width if self._pills else neurons.radius
        y = neurons.ys[place] - neurons.radius
        return QRectF(neurons.x - half, y, 2 * half, 2 * neurons.radius)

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

    def draw_frame(self, painter: QPainter) -> None:
        """All but the weights and the units: plain wires, the 1 that biases weigh, and names."""
        colours = look.colours
        painter.setPen(pen(colours.faint, 0 if len(self.wires) > MOST_WIDE_LINES else 1))
        painter.drawLines(self.wires)
        for box in self.biases.values():
            draw_box(painter, box, colours.panel, 3, pen(colours.muted))
            draw_note(painter, box, "1")
        for neurons in self.columns:
            if hidden := neurons.total - len(neurons.units):
                draw_note(
                    painter, QRectF(neurons.x - 30, neurons.rest - 7, 60, LINE), f"+{hidden:,}"
                )
        first, last = self.columns[0], self.columns[-1]
        if self._inputs:
            apart = min(np.diff([*first.ys, first.band.bottom() + LINE]))
            names = [self._inputs[unit] for unit in first.units]
            names = names_on_lines(names, self.margins[0] - 5, min(3, int(apart // (LINE - 1))))
            for name, y in zip(names, first.ys, strict=True):
                before = QRectF(self.rect.left(), y, self.margins[0] - 4, 0)
                draw_lines_of_text(painter, before, name.splitlines(), RIGHT)
        classes = self.work.task.goal.classes
        for place, unit in enumerate(last.units if self._outputs else ()):
            colour = look.class_colour(classes - last.total + unit) if classes else None
            lines = self._wrapped(self._outputs[unit])
            beside = self.beside_output(place).translated(0, -LINE / 2 * (len(lines) + self._pills))
            beside.setHeight(LINE * len(lines))
            draw_lines_of_text(painter, beside, lines, LEFT, colour, bold=True)

    def beside_output(self, place: int) -> QRectF:
        """A line of no height in the right margin, level with a unit of the last column."""
        last = self.columns[-1]
        left = self.box(last, place).right() + 5
        return QRectF(left, last.ys[place], self.rect.right() - left + 2, 0)

    def below_output(self, place: int) -> QRectF:
        """The line under that unit's name."""
        name = self._outputs[self.columns[-1].units[place]] if self._outputs else ""
        top = LINE / 2 * (len(self._wrapped(name)) - 1)
        return self.beside_output(place).adjusted(0, top, 0, top + LINE)

    def draw_units(self, painter: QPainter) -> None:
        """With the frame below them, and no numbers in them."""
        self.draw_frame(painter)
        colours = look.colours
        for neurons in self.columns:
            off = self.work.project.graph.layers[neurons.id].units_off
            outline = pen(colours.muted, 1.3 if neurons.radius > 5 else 1)
            for place, unit in enumerate(neurons.units):
                fill = colours.faint if unit in off else colours.panel
                draw_box(painter, self.box(neurons, place), fill, neurons.radius, outline)

    def unit_at(self, point: QPointF) -> Focus | None:
        for neurons in self.columns:
            for place, unit in enumerate(neurons.units):
                if self.box(neurons, place).adjusted(-1, -1, 1, 1).contains(point):
                    return Focus(neurons.id, unit)
        return None

    def parameter_at(self, point: QPointF) -> Focus | None:
        """The weight or bias of the nearest line."""
        x1, y1, x2, y2 = np.reshape([line.toTuple() for line in self.lines], (-1, 4)).T
        slopes = (y2 - y1) / np.maximum(x2 - x1, 1)
        gaps = np.abs(y1 + slopes * (point.x() - x1) - point.y()) / np.hypot(1, slopes)
        gaps[(point.x() < x1 - BIAS) | (point.x() > x2)] = np.inf
        if any(box.contains(point) for box in self.biases.values()):
            gaps = np.where(self.is_bias, np.hypot(x1 - point.x(), y1 - point.y()) / 2, np.inf)
        return self.parameters[gaps.argmin()] if gaps.min(initial=np.inf) < 6 else None
