"""The pictures on the cards of a network that reads sentences."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.data.sentences.dataset import SentenceDataset
from labapp.engine.arrays import as_rows, holds_indices
from labapp.engine.layers import Input, Layer, Output
from labapp.engine.layers.recurrent import Recurrent
from labapp.project.naming import caption
from labapp.tasks import Tagging
from labapp.ui.canvas.card_parts import (
    LINE,
    Picture,
    answer,
    draw_one_hots,
    lines_within,
    split_sizes,
    waiting,
)
from labapp.ui.drawing.painting import CENTRE, SMALL, draw_heat_map, draw_text, widest
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.sentences.drawing import (
    MORE,
    draw_index,
    draw_tagged,
    flowed,
    index_text,
    indices_of,
    tag_colour,
    width_of,
)
from labapp.ui.state.document import Document
from labapp.words import counted

MOST_SHOWN = 60


def input_summary(dataset: SentenceDataset) -> str:
    return f"vocabulary of {dataset.input_shape.vocabulary.words:,}"


def _draw_pairs(
    painter: QPainter,
    rect: QRectF,
    words: Sequence[str],
    below: Sequence[str],
    draw_below: Callable[[QRectF, int], None],
) -> None:
    """The words as running text, each with something below it."""
    if not words:
        draw_text(painter, rect, "no words", look.colours.faint, SMALL, align=CENTRE)
    pairs = zip(words, below, strict=False)
    widths = [max(width_of(a, SMALL), width_of(b, SMALL) + 4) for a, b in pairs]
    boxes = flowed(widths, rect.adjusted(0, 0, -10, 1), 2 * LINE + (rect.height() > 90), gap=3)
    if rect.height() < 2 * LINE - 2:
        return
    for place, box in enumerate(boxes):
        above = box.adjusted(0, 0, 0, -box.height() / 2)
        draw_text(painter, above, words[place], size=SMALL, align=CENTRE)
        if lines_within(below[place], box.width(), 1):
            draw_below(box.adjusted(0, box.height() / 2, 0, 0), place)
    if len(boxes) < len(words):
        draw_text(painter, QRectF(boxes[-1].right(), boxes[-1].top(), 12, LINE), MORE, size=SMALL)


def _words(painter: QPainter, rect: QRectF, document: Document, id: str) -> str:
    words, indices = document.example.raw, indices_of(document.example)[:MOST_SHOWN]
    below = [*map(index_text, indices)]
    _draw_pairs(
        painter, rect, words, below, lambda box, t: draw_index(painter, box, indices[t], SMALL)
    )
    return split_sizes(document.work.dataset)


def _tags(painter: QPainter, rect: QRectF, document: Document, id: str) -> str:
    dataset, example, moment = document.work.dataset, document.example, document.moment
    if moment is None or not isinstance(moment.task, Tagging):
        return answer(painter, rect, document, id)
    said = moment.guesses_for(example)[:MOST_SHOWN].tolist()
    names, truth = [dataset.classes[tag] for tag in said], example.tags or said

    def draw_tag(box: QRectF, t: int) -> None:
        draw_tagged(
            painter, box, names[t], tag_colour(dataset, said[t]), SMALL, said[t] != truth[t]
        )

    _draw_pairs(painter, rect, example.raw, names, draw_tag)
    return caption(dataset, example)


def _rows(painter: QPainter, rect: QRectF, document: Document, id: str) -> str:
    """What the layer puts out for each word; of a recurrent one, every hidden state."""
    moment, stage = document.moment, document.work.analysis.stages.get(id)
    words = document.example.raw
    traced = moment.trace(document.example).get(id) if moment else None
    if stage is None or traced is None:
        waiting(painter, rect)
        return ""
    values = traced["hidden" if isinstance(stage.layer, Recurrent) else "output"][0]
    is_per_word = values.ndim > 1
    values = values.reshape(len(values), -1) if is_per_word else as_rows(values)
    if is_per_word and words:
        values = values[: int(max(1, rect.height() // 13))]
        height, left = (
            min(rect.height() / len(values), 18),
            min(widest(words[: len(values)], SMALL) + 4, rect.width() * 0.6),
        )
        for t, word in enumerate(words[: len(values)]):
            beside = QRectF(rect.x(), rect.y() + t * height, left - 2, height)
            draw_text(painter, beside, word, size=SMALL)
        rect = QRectF(rect.x() + left, rect.y(), rect.width() - left, height * len(values))
    if holds_indices(values):
        draw_one_hots(painter, rect, values, len(words), stage.shape[-1])
    else:
        draw_heat_map(painter, rect, values)
    pictured = "a row for each word" if is_per_word else "its output"
    return counted(stage.parameters, "parameter") if stage.parameters else pictured


CARDS: dict[type[Layer], Picture] = {Input: _words, Output: _tags, Layer: _rows}
