"""What the cards of a network for a table say and draw."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.encoder import NumberFeature
from labapp.engine.activations import ACTIVATIONS
from labapp.engine.layers import Activation, Basis, Input, Layer
from labapp.project.naming import unit_names
from labapp.ui.canvas.card_parts import Picture, note, split_sizes, waiting
from labapp.ui.drawing.painting import RIGHT, SMALL, draw_dot, draw_name, draw_note, draw_text, pen
from labapp.ui.drawing.theme import look
from labapp.ui.state.document import Document
from labapp.words import brief, counted


def input_summary(dataset: TableDataset) -> str:
    scaled = "unscaled" if dataset.choice.scaling == "none" else "scaled"
    return f"{counted(len(dataset.encoder.features), 'feature')}, {scaled}"


def _features(painter: QPainter, rect: QRectF, document: Document, id: str) -> str:
    dataset, example = document.work.dataset, document.example
    assert isinstance(dataset, TableDataset)
    features, places = dataset.encoder.features, dataset.encoder.places
    room = int(rect.height() // 13)
    shown = len(features) if len(features) <= room else room - 1
    height = min(23, rect.height() / min(len(features), room))
    line = QRectF(rect.left(), rect.top(), rect.width(), height)
    scaled_width = 0 if dataset.choice.scaling == "none" else 38
    for index in range(shown):
        cell = example.raw[index]
        if cell is None:
            raw = "–"
        elif isinstance(cell, str):
            raw = cell
        else:
            raw = brief(cell)
        is_number = isinstance(features[index], NumberFeature)
        rest = line.adjusted(0, 0, -scaled_width if is_number else 0, 0)
        raw_width = min(7 * len(raw) + 2, rest.width() * 0.55)
        draw_name(painter, rest.adjusted(0, 0, -raw_width - 2, 0), dataset.feature_names[index])
        rest.setLeft(rest.right() - raw_width)
        draw_note(painter, rest, raw, RIGHT)
        if is_number and scaled_width:
            scaled = example.inputs[0, places[index].start]
            text = f"{scaled:+.2f}" if abs(scaled) < 10 else brief(scaled)
            draw_text(painter, line, text.replace("-", "−"), size=SMALL, bold=True, align=RIGHT)
        line.translate(0, height)
    if shown < len(features):
        note(painter, line, f"and {len(features) - shown:,} more")
    return split_sizes(dataset)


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
    room = int(rect.height() // 15)
    first = max(0, min(passed_on, len(names) - room))
    shown = range(first, min(len(names), first + room))
    line = QRectF(rect.left(), rect.top(), rect.width(), min(23, rect.height() / len(shown)))
    for index in shown:
        draw_text(painter, line.adjusted(0, 0, -40, 0), names[index], size=SMALL)
        text = brief(round(float(values[index]), 2)).replace("-", "−")
        draw_text(painter, line, text, size=SMALL, bold=True, align=RIGHT)
        line.translate(0, line.height())
    return f"{passed_on:,} passed on · {len(names) - passed_on:,} added"


CARDS: dict[type[Layer], Picture] = {Input: _features, Activation: _activation, Basis: _terms}
