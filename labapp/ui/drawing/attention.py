"""One head's attention: as a small tile, as a matrix with the tokens on its axes, and as arcs."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPainterPath

from labapp.engine.arrays import Array
from labapp.ui.drawing.painting import (
    CENTRE,
    LEFT,
    RIGHT,
    SMALL,
    as_image,
    cell_at,
    cut_short,
    draw_box,
    draw_note,
    draw_text,
    packed,
    pen,
    rgb,
    short_names,
    text_width,
    widest,
)
from labapp.ui.drawing.theme import Colours, look

LINE = 12  # the least height of a row that has a name
LARGEST_CELL, WIDEST_NAME, UPRIGHT = 44, 64, 16  # a name wider than the last is turned on its side
CELL_WITH_NUMBER = 30
FAINTEST_ARC, SHADES = 0.01, 256


def _pooled(attention: Array, side: int) -> Array:
    """No more cells than pixels. Each shows the largest weight, so that a thin line stays."""
    for axis in (0, 1):
        step = math.ceil(attention.shape[axis] / max(side, 1))
        starts = np.arange(0, attention.shape[axis], step)
        attention = np.maximum.reduceat(attention, starts, axis) if step > 1 else attention
    return attention


def _shades(weights: Array) -> Array:
    """The square root keeps small weights visible."""
    return np.sqrt(np.fmin(np.fmax(weights, 0), 1))  # these two drop NaN


@cache
def _scale(colours: Colours) -> Array:
    low, high = rgb(colours.well), rgb(colours.accent)
    return packed(low + np.linspace(0, 1, SHADES)[:, None] * (high - low))


@lru_cache(maxsize=8)  # every head has the same one
def _mask(width: float, height: float, rows: int, columns: int, hidden_from: int) -> QPainterPath:
    stairs, step = QPainterPath(QPointF(width, 0)), math.ceil(rows / max(height, 1))
    for row in range(0, rows, step):
        x = width * min(max(hidden_from + row, 0), columns) / columns
        stairs.lineTo(x, height * row / rows)
        stairs.lineTo(x, height * min(row + step, rows) / rows)
    stairs.lineTo(width, height)
    return stairs


def draw_tile(painter: QPainter, rect: QRectF, attention: Array, hidden_from: int | None) -> None:
    """In the first row, the mask hides the columns from `hidden_from` on. None if it hides none."""
    shades = _shades(_pooled(attention, int(max(rect.width(), rect.height()))))
    pixels = _scale(look.colours).take((shades * (SHADES - 1)).astype(np.intp))
    painter.drawImage(rect, as_image(pixels))
    if hidden_from is not None:
        stairs = _mask(rect.width(), rect.height(), *attention.shape, hidden_from)
        painter.save()
        painter.translate(rect.topLeft())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setRenderHint(QPainter.RenderHint.NonCosmeticBrushPatterns)  # or paper loses them
        painter.fillPath(stairs, QColor(look.colours.panel))
        painter.fillPath(stairs, QBrush(QColor(look.colours.edge), Qt.BrushStyle.BDiagPattern))
        painter.restore()


def draw_head(
    painter: QPainter, tile: QRectF, attention: Array, is_causal: bool, is_off: bool
) -> None:
    """Its whole matrix, crossed out if the head is switched off."""
    draw_tile(painter, tile, attention, 1 if is_causal else None)
    if is_off:
        painter.setPen(pen(look.colours.bad, 2))
        painter.drawLine(tile.topLeft(), tile.bottomRight())
        painter.drawLine(tile.topRight(), tile.bottomLeft())


def _around(middle: int, count: int, length: int) -> range:
    start = max(0, min(middle - count // 2, length - count))
    return range(start, min(start + count, length))


class Matrix:
    """As many rows and columns as can be named, around the chosen query; or else all, unnamed."""

    def __init__(
        self, room: QRectF, tokens: Sequence[str], attention: Array, query: int, whole: bool
    ) -> None:
        self._tokens, self._attention, self._query = tokens, attention, query
        length, name = len(tokens), min(widest(set(tokens), SMALL) + 2, WIDEST_NAME)
        self._name = name if name <= UPRIGHT else min(name, int(room.height() / 3.5))
        self._is_upright = name <= UPRIGHT
        room = room.adjusted(self._name + 3, LINE + 2 if self._is_upright else self._name + 2, 0, 0)
        least_width = max(name - 3, 8) if self._is_upright else LINE
        down = length if whole else min(length, max(1, int(room.height() // LINE)))
        across = length if whole else min(length, max(1, int(room.width() // least_width)))
        start = min(query // down * down, length - down)  # it turns pages, so clicks move nothing
        self.rows = range(start, start + down)
        self.columns = _around(self.rows.stop - (across + 1) // 2, across, length)
        if attention[query, self.columns].sum() < 0.25 and attention[query].max() > 0.5:
            self.columns = _around(int(attention[query].argmax()), across, length)
        high = min(room.height() / down, LARGEST_CELL, max(room.width() / across, LINE))
        wide = min(room.width() / across, max(high, 0 if whole else least_width))
        high = min(high, wide) if whole else high
        self._is_named = high >= LINE and wide >= least_width
        self.rect = QRectF(room.left(), room.top(), wide * across, high * down)

    def _cell(self, query: int, key: int) -> QRectF:
        wide, high = self.rect.width() / len(self.columns), self.rect.height() / len(self.rows)
        x, y = (key - self.columns.start) * wide, (query - self.rows.start) * high
        return QRectF(self.rect.left() + x, self.rect.top() + y, wide, high)

    def at(self, point: QPointF) -> tuple[int, int] | None:
        """The query and the key."""
        if not self.rect.contains(point):
            return None
        row, column = cell_at(self.rect, (len(self.rows), len(self.columns)), point)
        return self.rows[row], self.columns[column]

    def draw(self, painter: QPainter, is_causal: bool) -> None:
        rows, columns, colours = self.rows, self.columns, look.colours
        shown = self._attention[rows.start : rows.stop, columns.start : columns.stop]
        draw_tile(painter, self.rect, shown, rows.start - columns.start + 1 if is_causal else None)
        first = self._cell(self._query, columns.start)
        if min(first.width(), first.height()) >= CELL_WITH_NUMBER:
            for row, column in np.argwhere(shown >= 0.005).tolist():
                weight, cell = shown[row, column], self._cell(rows[row], columns[column])
                ink = colours.panel if weight > 0.45 else colours.ink
                draw_text(painter, cell, f"{weight:.2f}", ink, SMALL, align=CENTRE)
        painter.setPen(pen(colours.ink))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(QRectF(first.x(), first.y(), self.rect.width(), first.height()))
        strongest = int(self._attention[self._query].argmax())
        for step, name in self._names(rows if self._is_named else [self._query]):
            y = self._cell(step, 0).center().y()
            box = QRectF(self.rect.left() - self._name - 3, y - LINE / 2, self._name, LINE)
            ink = colours.ink if step == self._query else colours.muted
            draw_text(painter, box, name, ink, SMALL, align=RIGHT)
        for step, name in self._names(columns if self._is_named else [strongest]):
            ink = colours.ink if step == strongest else colours.muted
            painter.save()
            painter.translate(self._cell(0, step).center().x(), self.rect.top() - 2)
            if self._is_upright:
                width = text_width(name, SMALL) + 1
                draw_text(painter, QRectF(-width / 2, -LINE, width, LINE), name, ink, SMALL)
            else:
                painter.rotate(-90)
                draw_text(painter, QRectF(0, -LINE / 2, self._name, LINE), name, ink, SMALL)
            painter.restore()

    def _names(self, steps: Sequence[int]) -> list[tuple[int, str]]:
        names = short_names([self._tokens[step] for step in steps], self._name)
        return list(zip(steps, names, strict=True))


class Arcs:
    """The text around the chosen query on one line, with an arc to each token that it reads."""

    def __init__(
        self, room: QRectF, tokens: Sequence[str], weights: Array, query: int, is_causal: bool
    ) -> None:
        self._room, self._tokens, self._weights, self._query = room, tokens, weights, query
        self._is_causal, self._size = is_causal, 16 if room.width() > 420 else 12
        widths = {query: self._width(query)}
        start, stop, spare = query, query + 1, room.width() - widths[query]
        while start or stop < len(tokens):  # under a mask, there is little to see ahead
            ahead = (stop - query) * (5 if is_causal else 1) <= query - start
            step = stop if stop < len(tokens) and (ahead or not start) else start - 1
            if (spare := spare - self._width(step)) < 0:
                break
            widths[step], start, stop = self._width(step), min(start, step), max(stop, step + 1)
        stretch = min(room.width() / sum(widths.values()), 2.2)
        x = room.center().x() - stretch * sum(widths.values()) / 2
        top = min(room.bottom() - 38, room.center().y() + 60)
        self.boxes: dict[int, QRectF] = {}
        for step in range(start, stop):
            self.boxes[step] = QRectF(x, top, stretch * widths[step], 21)
            x += stretch * widths[step]

    def _width(self, step: int) -> int:
        return min(text_width(self._tokens[step], self._size), 110) + 4

    def at(self, point: QPointF) -> tuple[int, int] | None:
        found = (step for step, box in self.boxes.items() if box.contains(point))
        return next(((self._query, step) for step in found), None)

    def draw(self, painter: QPainter) -> None:
        colours, home, weights = look.colours, self.boxes[self._query], np.nan_to_num(self._weights)
        for step, box in self.boxes.items():
            shade = QColor(colours.accent)
            shade.setAlphaF(0.55 * float(_shades(weights[step])))
            outline = pen(colours.ink, 1.5) if step == self._query else None
            draw_box(painter, box.adjusted(0.5, 0, -0.5, 0), shade, 3, outline)
            ink = colours.faint if self._is_causal and step > self._query else colours.ink
            text = cut_short(self._tokens[step], int(box.width()), self._size)
            draw_text(painter, box, text, ink, self._size, align=CENTRE)
            if weights[step] >= FAINTEST_ARC:
                self._draw_arc(painter, home, box, float(weights[step]))
        start, stop = min(self.boxes), max(self.boxes) + 1
        below = QRectF(self._room.left(), home.bottom() + 2, self._room.width(), 14)
        if start:
            draw_note(painter, below, f"← {weights[:start].sum():.0%} earlier", LEFT)
        if stop < len(weights) and not self._is_causal:
            draw_note(painter, below, f"{weights[stop:].sum():.0%} later →", RIGHT)

    def _draw_arc(self, painter: QPainter, home: QRectF, box: QRectF, weight: float) -> None:
        start, end, top = home.center().x(), box.center().x(), home.top() - 1
        rise = min(30 + 0.9 * abs(end - start), 1.25 * (top - self._room.top() - 3))
        spread = 12 if box is home else 0  # a loop, where it reads itself
        arc = QPainterPath(QPointF(start, top))
        arc.cubicTo(start - spread, top - rise, end + spread, top - rise, end, top)
        shade = QColor(look.colours.accent)
        shade.setAlphaF(min(1, 0.15 + math.sqrt(weight)))
        painter.strokePath(arc, pen(shade, 0.7 + 5 * weight))
