"""The pictures on the cards of a language model."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.data.text.dataset import TextDataset
from labapp.engine.arrays import as_rows, holds_indices
from labapp.engine.layers import Input, Layer, Output
from labapp.project.naming import caption
from labapp.ui.canvas.card_parts import LINE, Picture, split_sizes, waiting
from labapp.ui.drawing.painting import LEFT, SMALL, draw_heat_map, draw_note, text_width
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.text.bars import Series, draw_token_bars, label_of, likeliest, truth_of
from labapp.ui.kinds.text.passage import Passage
from labapp.ui.state.document import Document
from labapp.words import counted

MOST_SHOWN = 80  # tokens, from the end
BAR_LINE, NUMBER = 17, 33


def input_summary(dataset: TextDataset) -> str:
    return f"vocabulary of {len(dataset.encoder.tokens):,} + unknown"


def _tokens(painter: QPainter, rect: QRectF, document: Document, id: str) -> str:
    """The end of the example, and below it the indices that stand for its last tokens."""
    dataset, example = document.work.dataset, document.example
    assert isinstance(dataset, TextDataset)
    passage = Passage(dataset, example.raw[-MOST_SHOWN:], rect.width(), SMALL, shows_breaks=True)
    has_indices = rect.height() >= 3 * LINE
    above = rect.adjusted(0, 0, 0, -LINE * has_indices)
    passage.draw(painter, above, {}, passage.last_page(above))
    if has_indices:
        indices = [*map(str, example.inputs[0, :, 0].tolist())]
        last = range(min(len(indices), 12), 0, -1)
        lines = (" ".join(["⋯"] * (n < len(indices)) + indices[-n:]) for n in last)
        fitting = next((each for each in lines if text_width(each, SMALL) < rect.width()), "")
        draw_note(painter, rect.adjusted(0, above.height(), 0, 0), fitting, LEFT)
    return split_sizes(dataset)


def _next(painter: QPainter, rect: QRectF, document: Document, id: str) -> str:
    dataset, example, moment = document.work.dataset, document.example, document.moment
    if moment is None or not np.isfinite(shares := moment.answer_to(example)[-1]).all():
        waiting(painter, rect)
        return caption(dataset, example)
    truth = truth_of(example)
    classes, names = likeliest(shares, int((rect.height() + 2) // BAR_LINE)), [*dataset.classes]
    for k in classes:  # a word is never cut, so one that is too long is left to the pane below
        if text_width(label_of(names, k, truth), SMALL, True) >= rect.width() - NUMBER:
            names[k] = "⋯"
    rows = {
        k: QRectF(rect.left(), rect.top() + place * BAR_LINE, rect.width(), BAR_LINE)
        for place, k in enumerate(classes)
    }
    series = [Series("", shares, look.colours.accent)]
    draw_token_bars(painter, rows, names, series, truth, SMALL, NUMBER)
    return caption(dataset, example)


def _rows(painter: QPainter, rect: QRectF, document: Document, id: str) -> str:
    """What the layer puts out, with a row for each token."""
    moment, stage = document.moment, document.work.analysis.stages.get(id)
    traced = moment.trace(document.example).get(id) if moment else None
    if stage is None or traced is None:
        waiting(painter, rect)
        return ""
    values = as_rows(traced["output"][0])
    if holds_indices(values):  # one-hot rows, with no more columns than can be seen
        columns = min(stage.shape[-1], max(int(rect.width()) // 2, 1))
        values = np.eye(columns)[values[:, 0] * columns // stage.shape[-1]]
    draw_heat_map(painter, rect, values)
    pictured = f"a row for each {document.work.task.answered}"
    return counted(stage.parameters, "parameter") if stage.parameters else pictured


CARDS: dict[type[Layer], Picture] = {Input: _tokens, Output: _next, Layer: _rows}
