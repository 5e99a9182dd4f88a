"""What every unit computes, over all the values that one or two inputs can take."""

import math

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from labapp.engine.graph import INPUT, OUTPUT
from labapp.engine.layers import Basis
from labapp.tasks import ClassTask
from labapp.ui.drawing.legend import draw_whole_names
from labapp.ui.drawing.painting import (
    CENTRE,
    RIGHT,
    SMALL,
    as_image,
    draw_box,
    draw_caption,
    draw_dot,
    draw_note,
    draw_scale,
    draw_text,
    heat_pixels,
    limit_of,
    pen,
    round_up,
    text_width,
    tick_step,
)
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.tables.sweep import Sweep, SweepView
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import Span
from labapp.words import brief

LINE = 15  # pixels of text
GUTTER, LEAST_HEADING, NAMED_HEIGHT = 10, 130, 80  # pixels


def _number(value: float) -> str:
    return brief(value).replace("-", "−")


class FunctionsView(SweepView):
    title = "Function by layer"
    inputs = 1

    def refresh(self, moment: Moment) -> None:
        self.sweep(moment, 81 if self.document.is_training else 241)
        del self.sweeps[0]  # the Input is the axis
        self.note = f"at {moment.dataset.input_names[0]} = {_number(self.at[0])}"

    def plots(self) -> list[tuple[Sweep, QRectF, Span]]:
        """Each layer with the area of its curves, and the values at that area's foot and top."""
        width, height = self.width(), self.height() - LINE
        across, down = max(1, width // 135), max(1, height // 70)
        sweeps = self.fitting(across * down)

        def roominess(columns: int) -> float:
            return min(width / columns / 1.6, height / math.ceil(len(sweeps) / columns))

        columns = max(range(1, across + 1), key=roominess)
        width, height = width // columns, height // math.ceil(len(sweeps) / columns)
        plots = []
        for index, sweep in enumerate(sweeps):
            cell = QRectF(index % columns * width, index // columns * height, width, height)
            low, high = float(sweep.values.min()), float(sweep.values.max())
            foot = -round_up(-low) if low < 0 else 0.0
            top = round_up(high) if high > 0 or not foot else 0.0
            plots.append((sweep, cell.adjusted(42, LINE + 6, -12, -LINE - 5), (foot, top)))
        return plots

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        plots = self.plots()
        for sweep, area, heights in plots:
            self._draw_layer(painter, sweep, area, heights)
        hidden = len(self.sweeps) - len(plots)
        name, more = self.axes[0].name, f" · enlarge for {hidden} more" if hidden else ""
        both = f"{name} across · each unit's output up{more}"
        draw_caption(painter, rect, both if text_width(both) < rect.width() else name + more)

    def _draw_layer(self, painter: QPainter, sweep: Sweep, area: QRectF, heights: Span) -> None:
        colours, span, shown = look.colours, self.spans[0], len(sweep.here)
        across, up = (area.left(), area.right()), (area.bottom(), area.top())
        heading = QRectF(area.left(), area.top() - LINE - 6, area.width(), LINE)
        draw_text(painter, heading, sweep.heading(shown), size=SMALL, bold=True)
        draw_box(painter, area.adjusted(-2, -3, 2, 2), colours.canvas, 4, pen(colours.line))
        painter.setPen(pen(colours.edge))
        zero, middle = np.interp(0, heights, up), np.interp(0, span, across)
        painter.drawLine(QPointF(across[0], zero), QPointF(across[1], zero))
        if span[0] < 0 < span[1]:
            painter.drawLine(QPointF(middle, up[0]), QPointF(middle, up[1]))
        for value in _ticks(heights, area.height() / 45):
            room = QRectF(area.left() - 44, np.interp(value, heights, up) - 7, 39, 14)
            text = f"{value / 1000:g}k" if 1e3 <= abs(value) < 1e6 else brief(value, 2)
            draw_note(painter, room, text.replace("-", "−"), RIGHT)
        for value in _ticks(span, area.width() / 45):
            room = QRectF(np.interp(value, span, across) - 24, area.bottom() + 6, 48, 13)
            draw_note(painter, room, f"{value:g}".replace("-", "−"))

        x = np.interp(self.steps[0], span, across)
        inks = [
            QColor(colours.faint if unit in sweep.off else colours.accent) for unit in range(shown)
        ]
        if sweep.id == OUTPUT and isinstance(self.task, ClassTask):  # a lone output is class 2
            inks = [look.class_colour(unit + (sweep.units == 1)) for unit in range(shown)]
        for unit, ink in enumerate(inks):
            painter.setPen(pen(ink, 2 if shown <= 4 else 1, dashed=unit in sweep.off))
            y = np.interp(sweep.values[:, unit], heights, up)
            painter.drawPolyline(pg.functions.arrayToQPolygonF(x, y))

        here = np.interp(self.at[0], span, across)
        painter.setPen(pen(colours.muted, dashed=True))
        painter.drawLine(QPointF(here, up[0]), QPointF(here, up[1]))
        taken: list[QRectF] = []
        for ink, value in zip(inks, sweep.here, strict=True):
            dot = QPointF(here, np.interp(value, heights, up))
            draw_dot(painter, dot, 3.5, ink, pen(colours.panel))
            width = text_width(_number(value), bold=True) + 8
            left = here - width - 6 if here > area.center().x() else here + 6
            tag = QRectF(left, np.clip(dot.y() - LINE, up[1], up[0] - LINE), width, LINE)
            if shown <= max(3, area.height() / 30) and not any(map(tag.intersects, taken)):
                taken.append(tag)
                draw_box(painter, tag, colours.panel, 4, pen(colours.line))
                draw_text(painter, tag, _number(value), bold=True, align=CENTRE)

    def describe(self, point: QPointF, moment: Moment) -> str | None:
        for sweep, area, heights in self.plots():
            if area.contains(point):
                step = round((point.x() - area.left()) / area.width() * (self.side - 1))
                height = np.interp(point.y(), (area.top(), area.bottom()), heights[::-1])
                unit = int(np.abs(sweep.values[step] - height).argmin())
                where = f"at {self.axes[0].name} = {brief(self.steps[0][step])}"
                return f"{sweep.reading(unit, sweep.values[step, unit])}\n{where}"
        return None


def _ticks(span: Span, most: float) -> list[float]:
    """Round numbers within the span; or its ends, if there is no room for more."""
    if most < 2.5:
        return [float(f"{end:.3g}") for end in span]
    step = tick_step((span[1] - span[0]) / most)
    return [step * n for n in range(math.ceil(span[0] / step), math.floor(span[1] / step) + 1)]


class UnitMapsView(SweepView):
    title = "Unit maps"
    inputs = 2

    def refresh(self, moment: Moment) -> None:
        self.sweep(moment, 24 if self.document.is_training else 56)
        self.note = "{} across · {} up".format(*moment.dataset.input_names)

    def _lines(self) -> list[list[Sweep]]:
        """A layer to a line; but two small ones share a line, so that their maps can be larger."""
        sweeps = self.fitting(max(1, self.height() // 50))
        side, half = self.height() / len(sweeps) - LINE, self.width() / 2
        lines: list[list[Sweep]] = []
        has_room = False
        for sweep in sweeps:
            is_small = max(len(sweep.here) * side, LEAST_HEADING) <= half
            if is_small and has_room:
                lines[-1].append(sweep)
            else:
                lines.append([sweep])
            has_room = is_small and not has_room
        return lines

    def cells(self) -> list[tuple[Sweep, QRectF, list[QRectF]]]:
        """Each layer with its part of the view, and a square for each unit that fits."""
        lines, cells = self._lines(), []
        tall = self.height() / len(lines)
        is_named = tall > NAMED_HEIGHT
        for index, line in enumerate(lines):
            stride = (self.width() - 4 + GUTTER) // len(line)
            width, widest = stride - GUTTER, max(len(sweep.here) for sweep in line)
            side = max((width + 3) // widest - 3, 30 + (18 if is_named else 0))
            side = int(min(side, tall - LINE - 4 - (LINE if is_named else 0)))
            for place, sweep in enumerate(line):
                cell = QRectF(2 + place * stride, round(index * tall), width, tall)
                count = min(len(sweep.here), max(1, (width + 3) // (side + 3)))
                first = QRectF(cell.left(), cell.top() + LINE + 1, side, side)
                squares = [first.translated(n * (side + 3), 0) for n in range(count)]
                cells.append((sweep, cell, squares))
        return cells

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        colours = look.colours
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        right, up = (
            np.interp(at, span, (0, 1)) for at, span in zip(self.at, self.spans, strict=True)
        )
        for sweep, cell, squares in self.cells():
            limit = limit_of(sweep.values[:, : len(squares)])
            line = QRectF(cell.left(), cell.top(), cell.width(), LINE)
            line.setRight(min(line.right(), max(squares[-1].right(), cell.left() + 280)))
            scale = line.adjusted(max(line.width() - 104, 52), 0, 0, 0)
            heading = sweep.heading(len(squares))
            draw_text(
                painter, line.adjusted(0, 0, -scale.width() - 4, 0), heading, size=SMALL, bold=True
            )
            # x² can be far larger than a Gaussian, so the outputs of Φ cannot share a scale.
            is_basis = isinstance(moment.work.project.graph.layers[sweep.id], Basis)
            if is_basis:
                draw_note(painter, scale, "each its own scale", RIGHT)
            else:
                draw_scale(painter, scale, limit)
            names = sweep.names[: len(squares)]
            if cell.height() > NAMED_HEIGHT:
                below = [
                    QRectF(each.left() - 1, each.bottom(), each.width() + 2, LINE)
                    for each in squares
                ]
                draw_whole_names(painter, below, names, CENTRE)
            for unit, square in enumerate(squares):
                values = sweep.values[:, unit].reshape(self.side, self.side)[::-1]
                limit = limit_of(values) if is_basis else limit
                painter.drawImage(square, as_image(heat_pixels(values, limit)))
                draw_box(painter, square, QColor(0, 0, 0, 0), 0, pen(colours.edge))
                if unit in sweep.off:
                    draw_text(painter, square, "off", colours.muted, SMALL, True, CENTRE)
                else:
                    dot = square.bottomLeft() + QPointF(right, -up) * square.width()
                    draw_dot(painter, dot, 2.5, colours.ink, pen(colours.panel))

    def describe(self, point: QPointF, moment: Moment) -> str | None:
        for sweep, _, squares in self.cells():
            for unit, square in enumerate(squares):
                if square.contains(point):
                    scaled = sweep.id == INPUT and self.dataset.choice.scaling != "none"
                    said = sweep.reading(unit, sweep.here[unit]) + (", scaled" if scaled else "")
                    return f"{said}\nThe dot is the chosen example."
        return None
