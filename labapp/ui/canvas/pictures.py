"""What each kind of card says and draws. A kind with no picture of its own shows its output."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from labapp.data.tables.encoder import NumberFeature
from labapp.engine.activations import ACTIVATIONS
from labapp.engine.arrays import as_rows
from labapp.engine.graph import INPUT
from labapp.engine.layers import Activation, Basis, Dense, Input, Layer, Output
from labapp.project.naming import caption, class_names, unit_names
from labapp.project.work import Work
from labapp.ui.canvas import map_pictures, word_pictures
from labapp.ui.canvas.card_parts import Picture, note, split_sizes, waiting
from labapp.ui.drawing.class_bars import draw_class_bars, draw_class_columns
from labapp.ui.drawing.painting import (
    CENTRE,
    RIGHT,
    draw_heat_map,
    draw_scale,
    draw_text,
    pen,
)
from labapp.ui.drawing.theme import look
from labapp.ui.state.document import Document
from labapp.words import brief, counted

FOOTER, SMALL_FOOTER = 20, 14


def summary(work: Work, id: str) -> str:
    layer, stage = work.project.graph.layers[id], work.analysis.stages.get(id)
    if id == INPUT and work.dataset.input_shape.is_maps:
        height, width, channels = work.dataset.input_shape
        return f"{height}×{width} pixels, {'grey' if channels == 1 else 'colour'}"
    if id == INPUT and work.dataset.input_shape.is_words:
        return f"vocabulary of {work.dataset.input_shape.vocabulary.words:,}"
    if id == INPUT:
        scaled = "unscaled" if work.tabular.choice.scaling == "none" else "scaled"
        return f"{counted(len(work.tabular.encoder.features), 'feature')}, {scaled}"
    if switched := (stage.layer if stage else layer).switched():
        return " · ".join([*switched, (stage.layer if stage else layer).summary()])
    if isinstance(layer, Dense) and layer.units is None and stage:
        each = "one per class" if stage.shape[-1] > 1 else "the answer"
        return f"{stage.layer.summary()} ({each})"
    return layer.summary()


def draw(painter: QPainter, rect: QRectF, document: Document, id: str) -> None:
    height = FOOTER if rect.height() > 100 else SMALL_FOOTER
    footer = QRectF(rect.left(), rect.bottom() - height, rect.width(), height)
    pictures = PICTURES | BY_DATA.get(document.project.data.kind, {})
    if document.work.dataset.per_word:
        pictures[Output] = word_pictures.tags
    picture = pictures.get(type(document.project.graph.layers[id]), pictures[Layer])
    picture(painter, rect.adjusted(0, 0, 0, -height - 2), footer, document, id)


def _features(painter: QPainter, rect: QRectF, footer: QRectF, document: Document, id: str) -> None:
    dataset, example = document.work.tabular, document.example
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
        draw_text(
            painter,
            rest.adjusted(0, 0, -raw_width - 2, 0),
            dataset.feature_names[index],
            size=11,
            is_name=True,
        )
        rest.setLeft(rest.right() - raw_width)
        draw_text(painter, rest, raw, look.colours.muted, 11, align=RIGHT)
        if is_number and scaled_width:
            scaled = example.inputs[0, places[index].start]
            text = f"{scaled:+.2f}" if abs(scaled) < 10 else brief(scaled)
            draw_text(painter, line, text.replace("-", "−"), size=11, bold=True, align=RIGHT)
        line.translate(0, height)
    if shown < len(features):
        note(painter, line, f"and {len(features) - shown:,} more")
    note(painter, footer, split_sizes(dataset))


def _answer(painter: QPainter, rect: QRectF, footer: QRectF, document: Document, id: str) -> None:
    dataset, example, moment = document.work.dataset, document.example, document.moment
    note(painter, footer, caption(dataset, example))
    if moment is None:
        waiting(painter, rect)
    elif dataset.classes:
        names = class_names(dataset)
        is_upright = rect.height() / 15 < len(names) <= rect.width() / (8 * max(map(len, names)))
        bars = draw_class_columns if is_upright else draw_class_bars
        bars(painter, rect, names, moment.answer_to(example), example.answer)
    else:
        predicted = brief(float(moment.answer_to(example)), 4)
        draw_text(painter, rect.adjusted(0, 0, 0, -16), predicted, size=22, bold=True, align=CENTRE)
        below = rect.adjusted(0, 30, 0, 0)
        draw_text(painter, below, dataset.target.name, look.colours.muted, align=CENTRE)


def _bend(painter: QPainter, rect: QRectF, footer: QRectF, document: Document, id: str) -> None:
    layer, moment, colours = document.project.graph.layers[id], document.moment, look.colours
    assert isinstance(layer, Activation)
    bend = ACTIVATIONS[layer.activation].apply
    a = np.linspace(-3, 3, 41)
    low, high = min(bend(a)[0].min(), 0), bend(a)[0].max()

    def point(x: float, y: float) -> QPointF:
        across, up = (x + 3) / 6, (y - low) / (high - low)
        return QPointF(
            rect.left() + 3 + across * (rect.width() - 6),
            rect.bottom() - 4 - up * (rect.height() - 8),
        )

    painter.setPen(pen(colours.line))
    painter.drawLine(point(-3, 0), point(3, 0))
    painter.drawLine(point(0, low), point(0, high))
    painter.setPen(pen(colours.accent, 2))
    painter.drawPolyline([point(x, y) for x, y in zip(a, bend(a)[0], strict=True)])
    if moment and id in moment.trace(document.example):
        (source,) = document.project.graph.sources(id)
        arriving = np.clip(moment.trace(document.example)[source]["output"].ravel()[:32], -3, 3)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours.ink))
        for x, y in zip(arriving, bend(arriving)[0], strict=True):
            painter.drawEllipse(point(float(x), float(y)), 2.5, 2.5)
        note(painter, footer, "a dot for each number")


def _terms(painter: QPainter, rect: QRectF, footer: QRectF, document: Document, id: str) -> None:
    """The first of the outputs that Φ adds, by name, for the chosen example."""
    moment, stage = document.moment, document.work.analysis.stages.get(id)
    if moment is None or stage is None:
        waiting(painter, rect)
        return
    names, passed_on = unit_names(document.work, id) or [], stage.input_shapes[0][-1]
    values = moment.trace(document.example)[id]["output"][0]
    room = int(rect.height() // 15)
    first = max(0, min(passed_on, len(names) - room))
    shown = range(first, min(len(names), first + room))
    line = QRectF(rect.left(), rect.top(), rect.width(), min(23, rect.height() / len(shown)))
    for index in shown:
        draw_text(painter, line.adjusted(0, 0, -40, 0), names[index], size=11)
        text = brief(round(float(values[index]), 2)).replace("-", "−")
        draw_text(painter, line, text, size=11, bold=True, align=RIGHT)
        line.translate(0, line.height())
    note(painter, footer, f"{passed_on:,} passed on · {len(names) - passed_on:,} added")


def _weights_or_output(
    painter: QPainter, rect: QRectF, footer: QRectF, document: Document, id: str
) -> None:
    moment, stage = document.moment, document.work.analysis.stages.get(id)
    parameters = counted(stage.parameters, "parameter") if stage else ""
    if moment is None or stage is None or id not in document.work.analysis.used:
        waiting(painter, rect)
        note(painter, footer, parameters)
        return
    weights = moment.checkpoint.weights.get(id, {})
    values = weights["W"] if "W" in weights else moment.trace(document.example)[id]["output"]
    roomy = rect.height() > 80
    limit = draw_heat_map(painter, rect.adjusted(0, 0, 0, -15 * roomy), as_rows(values))
    if roomy:
        draw_scale(painter, QRectF(rect.left(), rect.bottom() - 12, rect.width(), 13), limit, 10)
    note(painter, footer, parameters if weights else "its output for this example")


# `Layer` stands for every kind that is not named. A kind of data adds pictures, or replaces these.
PICTURES: dict[type[Layer], Picture] = {Output: _answer, Layer: _weights_or_output}
BY_DATA: dict[str, dict[type[Layer], Picture]] = {
    "table": {Input: _features, Activation: _bend, Basis: _terms},
    "images": map_pictures.PICTURES,
    "sentences": word_pictures.PICTURES,
}
