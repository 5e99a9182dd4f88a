"""What the cards, the views and the pages share about a sentence."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from labapp.data.dataset import Dataset, Example
from labapp.data.sentences.dataset import SentenceDataset
from labapp.engine.arrays import UNKNOWN, Array
from labapp.ui.drawing.painting import CENTRE, SMALL, draw_box, draw_text, pen, text_width
from labapp.ui.drawing.theme import look

NO_WORDS = "Type a sentence to see the network read it."
MORE = "..."  # `draw_text` would drop a lone ellipsis
UNKNOWN_INDEX = f"{UNKNOWN} unknown"
WIDEST_WORD = 16  # times the size of the text
MOST_IN_LINE = 120


def indices_of(example: Example) -> list[int]:
    return example.inputs[0, : len(example.raw), 0].tolist()


def input_lines(dataset: SentenceDataset, example: Example, t: int) -> list[str]:
    """All that the network is told of one word."""
    index, shape = example.inputs[0, t].tolist()
    known = "not in the vocabulary, so " if index == UNKNOWN else ""
    lines = [f"x⟨{t + 1}⟩ = {example.raw[t]}", f"{known}index {index}"]
    return [*lines, f"shape: {dataset.encoder.shapes[shape]}"] if shape else lines


def index_text(index: int) -> str:
    return f"{index} ?" if index == UNKNOWN else str(index)


def draw_index(painter: QPainter, rect: QRectF, index: int, size: int = SMALL) -> None:
    """Below its word. An unknown word gets a grey dashed line: colours and patches are for tags."""
    text = index_text(index)
    if index == UNKNOWN:
        painter.setPen(pen(look.colours.muted, 1, dashed=True))
        painter.drawLine(rect.topLeft() + QPointF(3, 0), rect.topRight() - QPointF(3, 0))
        text = UNKNOWN_INDEX if text_width(UNKNOWN_INDEX, size) <= rect.width() else text
    draw_text(painter, rect, text, look.colours.muted, size, align=CENTRE)


def width_of(text: str, size: int = 12, bold: bool = False) -> int:
    return min(text_width(text[:60], size, bold) + 2, WIDEST_WORD * size)


def tag_colour(dataset: Dataset, tag: int) -> QColor | None:
    """None for a word outside any entity, which needs no mark."""
    is_outside = isinstance(dataset, SentenceDataset) and dataset.scheme and tag == 0
    return None if is_outside else look.class_colour(tag)


def with_tag_name(dataset: Dataset, word: str, tag: int) -> str:
    """Among more than two tags, a colour alone would not say which. A dot would read as "times"."""
    is_plain = len(dataset.classes) == 2 or tag_colour(dataset, tag) is None
    return word if is_plain else f"{word}→{dataset.classes[tag]}"


def draw_tagged(
    painter: QPainter,
    rect: QRectF,
    text: str,
    colour: QColor | None,
    size: int = 12,
    is_wrong: bool = False,
    bold: bool = False,
) -> None:
    """On a patch of its tag's colour, and ringed if that tag is wrong."""
    patch = QColor(colour or look.colours.well)
    patch.setAlphaF(0.38 if colour else 0)
    if colour or is_wrong:
        draw_box(painter, rect, patch, 4, pen(look.colours.bad, 1.5) if is_wrong else None)
    draw_text(painter, rect, text, size=size, bold=bold, align=CENTRE)


def draw_shares(painter: QPainter, rect: QRectF, shares: Array) -> None:
    """A softmax as one bar, with a stretch for each class."""
    painter.fillRect(rect, look.colours.well)
    left = rect.left()
    for index, width in enumerate((np.fmax(shares, 0) * rect.width()).tolist()):  # it drops NaN
        if width > 0.3:
            stretch = QRectF(left, rect.top(), width, rect.height())
            painter.fillRect(stretch, look.class_colour(index))
        left += width


def flowed(widths: Sequence[float], rect: QRectF, height: float, gap: float = 2) -> list[QRectF]:
    """Boxes of these widths, set in lines like text. Those that do not fit are left out."""
    boxes: list[QRectF] = []
    x, y = rect.left(), rect.top()
    for width in widths:
        if x + width > rect.right() and x > rect.left():
            x, y = rect.left(), y + height
        if boxes and y + height > max(rect.bottom(), rect.top() + height) + 1:
            break
        boxes.append(QRectF(x, y, min(width, rect.width()), height))
        x += width + gap
    return boxes


def draw_sentence(
    painter: QPainter,
    line: QRectF,
    dataset: Dataset,
    words: Sequence[str],
    tags: Sequence[int] | None,
    truth: Sequence[int] | None = None,
) -> None:
    """As much as fits on one line. Each word shows its tag, and is ringed if that is wrong."""
    words = words[:MOST_IN_LINE]
    marks: list[QColor | None] = [None] * len(words)
    texts, wrong = list(words), set()
    if tags is not None:
        texts = [with_tag_name(dataset, *pair) for pair in zip(words, tags, strict=False)]
        marks = [tag_colour(dataset, tag) for tag in tags[: len(words)]]
        wrong = {t for t in range(len(words)) if truth and truth[t] != tags[t]}
    widths = [width_of(text) + (5 if marks[t] or t in wrong else 0) for t, text in enumerate(texts)]
    boxes = flowed(widths, line.adjusted(0, 0, -14, 0), line.height())
    for t, box in enumerate(boxes):
        draw_tagged(painter, box, texts[t], marks[t], is_wrong=t in wrong)
    if len(boxes) < len(words):
        draw_text(painter, QRectF(boxes[-1].right(), line.top(), 14, line.height()), MORE)
