"""The geometry and drawing of a neuron diagram: a column of circles per layer, a line per weight."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter

from labapp.engine.arrays import Array, NetworkWeights
from labapp.engine.graph import INPUT
from labapp.engine.layers import Dense
from labapp.project.naming import unit_names
from labapp.project.work import Work
from labapp.ui.painting import CENTRE, LEFT, RIGHT, diverging_scale, draw_text, pen
from labapp.ui.theme import font, look

SHADES = 7  # lines of one shade are drawn in one call
MOST_WIDE_LINES = 90  # wide lines cost ten times as much to draw as hairlines


@dataclass
class Neurons:
    """One column. Of a wide layer it shows the first units, and says how many more there are."""

    id: str
    total: int
    x: float
    ys: list[float]
    names: list[str] | None

    def centre(self, index: int) -> QPointF:
        return QPointF(self.x, self.ys[index])


class Diagram:
    def __init__(
        self, work: Work, rect: QRectF, least_spacing: float = 12, largest: float = 9
    ) -> None:
        self.work, self.rect = work, rect
        dense = [stage for stage in work.analysis.plan() if isinstance(stage.layer, Dense)]
        ids = [INPUT, *(stage.id for stage in dense)]
        totals = [dense[0].input_shapes[0][-1], *(stage.shape[-1] for stage in dense)]
        names = [unit_names(work, id) for id in (dense[0].sources[0], *ids[1:])]
        room = max(2, min(int(rect.height() // least_spacing), 24))
        shown = [total if total <= room else room - 1 for total in totals]
        self.radius = min(largest, rect.height() / max(shown) * 0.36, rect.width() / len(ids) / 6)

        metrics = QFontMetrics(font(11, bold=True))
        self.margins = [
            min(
                max(map(metrics.horizontalAdvance, (names[end] or [""])[: shown[end]])),
                rect.width() * 0.3,
            )
            + 6
            for end in (0, -1)
        ]
        left = rect.left() + self.margins[0] + self.radius
        right = rect.right() - self.margins[1] - self.radius
        self.columns = []
        for index, id in enumerate(ids):
            slots = min(totals[index], room)
            spacing = min(rect.height() / slots, 6 * self.radius + 10)
            ys = rect.center().y() + (np.arange(shown[index]) - (slots - 1) / 2) * spacing
            x = left + (right - left) * index / (len(ids) - 1)
            self.columns.append(Neurons(id, totals[index], x, ys.tolist(), names[index]))
        self._lines = [
            QLineF(before.x, start, after.x, end)
            for before, after in pairwise(self.columns)
            for end in after.ys
            for start in before.ys
        ]

    def shown_weights(self, weights: NetworkWeights) -> Array:
        """In the order of the lines."""
        pairs = pairwise(self.columns)
        return np.concatenate(
            [weights[b.id]["W"][: len(b.ys), : len(a.ys)].ravel() for a, b in pairs]
        )

    def draw_lines(self, painter: QPainter, values: Array, limit: float) -> None:
        """The strongest last, so that they lie on top. A NaN leaves its line out."""
        strength = np.fmin(np.ceil(np.abs(values) * (SHADES / limit)), SHADES)
        shades = np.where(np.isnan(values), 99, np.copysign(np.fmax(strength, 1), values))
        ranked = np.sort(strength[~np.isnan(values)])
        widest_hairline = ranked[-MOST_WIDE_LINES - 1] if len(ranked) > MOST_WIDE_LINES else 1
        scale = diverging_scale(look.colours)
        for shade in sorted(range(-SHADES, SHADES + 1), key=abs):
            if lines := [self._lines[index] for index in np.flatnonzero(shades == shade).tolist()]:
                colour = QColor(int(scale[127 + round(127 * shade / SHADES)]) & 0xFFFFFF)
                line = pen(colour, 0.8 + 0.3 * abs(shade) if abs(shade) > widest_hairline else 0)
                line.setCapStyle(Qt.PenCapStyle.FlatCap)
                painter.setPen(line)
                painter.drawLines(lines)

    def draw_units(self, painter: QPainter) -> None:
        colours = look.colours
        for neurons in self.columns:
            painter.setPen(pen(colours.muted, 1.3 if self.radius > 5 else 1))
            painter.setBrush(QColor(colours.panel))
            for y in neurons.ys:
                painter.drawEllipse(QPointF(neurons.x, y), self.radius, self.radius)
            if hidden := neurons.total - len(neurons.ys):
                below = QRectF(neurons.x - 40, neurons.ys[-1] + self.radius + 1, 80, 13)
                draw_text(painter, below, f"+{hidden:,}", colours.muted, 10, align=CENTRE)

    def draw_names(self, painter: QPainter) -> None:
        first, last = self.columns[0], self.columns[-1]
        for name, y in zip(first.names or (), first.ys, strict=False):
            place = QRectF(self.rect.left(), y - 8, self.margins[0] - 4, 16)
            draw_text(painter, place, name, size=11, align=RIGHT)
        classes = self.work.dataset.goal.classes
        for index, (name, y) in enumerate(zip(last.names or (), last.ys, strict=False)):
            place = QRectF(self.rect.right() - self.margins[1] + 4, y - 8, self.margins[1] - 4, 16)
            colour = look.class_colour(classes - last.total + index) if classes else None
            draw_text(painter, place, name, colour, 11, bold=True, align=LEFT)

    def unit_at(self, point: QPointF) -> tuple[str, int] | None:
        for neurons in self.columns:
            for index, y in enumerate(neurons.ys):
                if max(abs(point.x() - neurons.x), abs(point.y() - y)) <= self.radius + 1:
                    return neurons.id, index
        return None

    def weight_at(self, point: QPointF) -> tuple[str, int, int] | None:
        """The layer, unit and input of the nearest line."""
        for before, after in pairwise(self.columns):
            if before.x < point.x() < after.x:
                along = (point.x() - before.x) / (after.x - before.x)
                heights = np.add.outer(
                    np.array(after.ys) * along, np.array(before.ys) * (1 - along)
                )
                gaps = np.abs(heights - point.y())
                unit, input = np.unravel_index(gaps.argmin(), gaps.shape)
                return (after.id, int(unit), int(input)) if gaps.min() < 6 else None
        return None
