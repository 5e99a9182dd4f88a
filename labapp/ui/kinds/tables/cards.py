"""What the cards of a network for a table say and draw."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.encoder import NumberFeature
from labapp.engine.activations import ACTIVATIONS
from labapp.engine.layers import Activation, Basis, Input, Layer
from labapp.project.naming import unit_names
from labapp.ui.canvas.card_parts import LINE, Picture, split_sizes, waiting
from labapp.ui.drawing.painting import (
    LEFT,
    RIGHT,
    SMALL,
    draw_dot,
    draw_note,
    draw_text,
    pen,
    short_names,
    text_width,
    widest,
)
from labapp.ui.drawing.theme import look
from labapp.ui.state.document import Document
from labapp.words import brief, counted

USUAL_NAME, LEAST_NAME = 72, 44  # widths
STACKED = 25  # the height of a name with its numbers below it


class _Row(NamedTuple):
    name: str
    raw: str
    scaled: str = ""
    is_text: bool = False


def input_summary(dataset: TableDataset) -> str:
    scaled = "unscaled" if dataset.choice.scaling == "none" else "scaled"
    return f"{counted(len(dataset.encoder.features), 'feature')} · {scaled}"


def _features(painter: QPainter, rect: QRectF, document: Document, id: str) -> str:
    dataset, example = document.work.dataset, document.example
    assert isinstance(dataset, TableDataset)
    features, places = dataset.encoder.features, dataset.encoder.places
    rows = []
    for index, cell in enumerate(example.raw[: int(rect.height() // 13)]):
        raw = "–" if cell is None else cell if isinstance(cell, str) else brief(cell)
        scaled = ""
        if isinstance(features[index], NumberFeature) and dataset.choice.scaling != "none":
            number = example.inputs[0, places[index].start]
            scaled = (f"{number:+.2f}" if abs(number) < 10 else brief(number)).replace("-", "−")
        rows.append(_Row(dataset.feature_names[index], raw, scaled, isinstance(cell, str)))
    _draw_rows(painter, rect, rows, len(features))
    return split_sizes(dataset)


def _draw_rows(painter: QPainter, rect: QRectF, rows: list[_Row], total: int) -> None:
    """In a narrow card the numbers go under their name, or else the scaled ones are left out."""
    width = rect.width()
    name = min(widest((row.name for row in rows), SMALL), USUAL_NAME) + 4
    raw = widest((row.raw for row in rows if not row.is_text), SMALL) + 1
    scaled = max((text_width(row.scaled, SMALL, True) + 5 for row in rows if row.scaled), default=0)
    is_stacked = name + raw + scaled > width and (
        total * STACKED <= rect.height() + 2 or LEAST_NAME + raw > width
    )
    if raw + scaled + (0 if is_stacked else min(name, LEAST_NAME + 14)) > width:
        scaled = 0
    least = STACKED if is_stacked else 13
    if total * least > rect.height() + 2:
        rows = rows[: max(int((rect.height() - 13) // least), rect.height() >= least)]
    height = min(least + 10, (rect.height() - 13 * (len(rows) < total)) / max(len(rows), 1))
    height = max(height, least - 1)
    names = short_names(
        [row.name for row in rows], width if is_stacked else width - raw - scaled - 3
    )
    for index, row in enumerate(rows):
        line = QRectF(rect.x(), rect.y() + index * height + (height - least) / 2, width, 13)
        value = line.translated(0, 12 * is_stacked)
        if row.is_text and not is_stacked:
            (names[index],) = short_names([names[index]], max(width / 2, width - widest([row.raw])))
        draw_text(painter, line, names[index], size=SMALL)
        if row.scaled and scaled:
            draw_text(painter, value, row.scaled, size=SMALL, bold=True, align=RIGHT)
            value.setRight(value.right() - scaled)
        if not is_stacked:
            value.setLeft(value.left() + text_width(names[index], SMALL) + 3)
        if row.is_text or raw <= width:
            draw_note(painter, value, row.raw, LEFT if is_stacked else RIGHT)
    more, top = f"and {total - len(rows):,} more", rect.y() + len(rows) * height
    if len(rows) < total and top + 12 <= rect.bottom() and text_width(more, SMALL) <= width:
        draw_note(painter, QRectF(rect.x(), top, width, 13), more, LEFT)


def _activation(painter: QPainter, rect: QRectF, document: Document, id: str) -> str:
    layer, moment, colours = document.project.graph.layers[id], document.moment, look.colours
    assert isinstance(layer, Activation)
    f = ACTIVATIONS[layer.activation].apply
    a, area = np.linspace(-3, 3, 41), rect.adjusted(3, 4, -3, -4)
    low, high = min(f(a)[0].min(), 0), f(a)[0].max()

    def point(x: float, y: float) -> QPointF:
        across, up = (x + 3) / 6 * area.width(), (y - low) / (high - low) * area.height()
        return area.bottomLeft() + QPointF(across, -up)

    painter.setPen(pen(colours.line))
    painter.drawLine(point(-3, 0), point(3, 0))
    painter.drawLine(point(0, low), point(0, high))
    painter.setPen(pen(colours.accent, 2))
    painter.drawPolyline([point(x, y) for x, y in zip(a, f(a)[0], strict=True)])
    if moment and id in moment.trace(document.example):
        (source,) = document.project.graph.sources(id)
        arriving = np.clip(moment.trace(document.example)[source]["output"].ravel()[:32], -3, 3)
        for x, y in zip(arriving, f(arriving)[0], strict=True):
            draw_dot(painter, point(float(x), float(y)), 2.5, colours.ink)
        return "a dot for each number"
    return ""


def _terms(painter: QPainter, rect: QRectF, document: Document, id: str) -> str:
    """The first of the outputs that Φ adds, by name, for the chosen example."""
    moment, stage = document.moment, document.work.analysis.stages.get(id)
    if moment is None or stage is None:
        waiting(painter, rect)
        return ""
    names, passed_on = unit_names(document.work, id) or [], stage.input_shapes[0][-1]
    values = moment.trace(document.example)[id]["output"][0]
    room = int(rect.height() // LINE)
    first = max(0, min(passed_on, len(names) - room))
    rows = [
        _Row(names[index], brief(round(float(values[index]), 2)).replace("-", "−"))
        for index in range(first, min(len(names), first + room))
    ]
    _draw_rows(painter, rect, rows, len(rows))
    return f"{passed_on:,} passed on · {len(names) - passed_on:,} added"


CARDS: dict[type[Layer], Picture] = {Input: _features, Activation: _activation, Basis: _terms}
