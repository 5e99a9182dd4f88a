"""The pictures on the cards of a language model."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.data.text.dataset import TextDataset
from labapp.data.text.text import shown
from labapp.engine.layers import Input, Layer, Output
from labapp.ui.canvas.card_parts import Picture, split_sizes
from labapp.ui.drawing.painting import draw_paragraph
from labapp.ui.drawing.theme import look
from labapp.ui.state.document import Document


def input_summary(dataset: TextDataset) -> str:
    return f"vocabulary of {len(dataset.encoder.tokens):,}"


def _tokens(painter: QPainter, rect: QRectF, document: Document, id: str) -> str:
    draw_paragraph(painter, rect, "".join(map(shown, document.example.raw)), look.colours.ink)
    return split_sizes(document.work.dataset)


def _next(painter: QPainter, rect: QRectF, document: Document, id: str) -> str:
    if moment := document.moment:
        said = moment.task.value_text(moment.answer_to(document.example))
        draw_paragraph(painter, rect, said, look.colours.ink)
    return "the next token"


CARDS: dict[type[Layer], Picture] = {Input: _tokens, Output: _next}
