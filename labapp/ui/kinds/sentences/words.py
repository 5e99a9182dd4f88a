"""The chosen sentence, word by word: what goes into the network, and what comes out."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QWheelEvent

from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.sentences.tokens import SHAPES
from labapp.engine.arrays import UNKNOWN
from labapp.tasks import ClassTask
from labapp.ui.drawing.class_bars import draw_class_bars, draw_class_columns
from labapp.ui.drawing.painting import (
    CENTRE,
    RIGHT,
    SMALL,
    draw_caption,
    draw_paragraph,
    draw_text,
    text_width,
    widest,
)
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.sentences.drawing import (
    MORE,
    NO_WORDS,
    draw_index,
    draw_shares,
    draw_tagged,
    flowed,
    indices_of,
    tag_colour,
    width_of,
)
from labapp.ui.kinds.sentences.editor import SentenceEditor
from labapp.ui.state.document import Document
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import View
from labapp.ui.widgets.parts import STRETCH, column
from labapp.ui.widgets.wheel import NOTCH

MOST_SHOWN = 120
FOOTER = 14


class WordsView(View):
    """Has a line to type in, and scrolls along a sentence that does not fit."""

    needs = (SentenceDataset, ClassTask)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.editor = SentenceEditor(document)
        self.setLayout(column(self.editor, STRETCH))
        self.boxes: dict[int, QRectF] = {}  # of the words on show, by position
        self._scrolled = 0.0
        self._words: tuple[str, ...] = ()

    @property
    def first(self) -> int:
        return int(self._scrolled)

    def sync(self) -> None:
        if self.document.example.raw is not self._words:
            self._throttle.make_due()  # a keystroke does not wait, even during training
        super().sync()

    def refresh(self, moment: Moment) -> None:
        words = self.document.example.raw
        if words[: self.first + 1] != self._words[: self.first + 1]:
            self._scrolled = 0
        self._words = words
        self.note = f"Tₓ = {len(words):,}"

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        rect, self.boxes = rect.adjusted(2, self.editor.height() + 4, -2, 0), {}
        if self.document.example.raw:
            self.draw_words(painter, rect, moment)
        else:
            draw_paragraph(painter, rect, NO_WORDS, look.colours.muted)

    def draw_words(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        """Also sets `boxes`."""

    def scroll_hint(self) -> str:
        """Nothing if the whole sentence fits."""
        count, last = len(self.document.example.raw), self.first + len(self.boxes)
        is_whole = len(self.boxes) == count
        return "" if is_whole else f"words {self.first + 1}–{last} of {count:,}: scroll for more"

    def wheelEvent(self, event: QWheelEvent) -> None:
        turned = (event.angleDelta().y() + event.angleDelta().x()) / NOTCH
        has_more = self.first + len(self.boxes) < len(self._words)
        if turned > 0 or has_more:
            step = max(1, len(self.boxes) // 3)
            self._scrolled = min(
                max(self._scrolled - turned * step, 0), max(len(self._words) - 1, 0)
            )
            self.update()

    def position_at(self, point: QPointF) -> int | None:
        found = (t for t, box in self.boxes.items() if box.contains(point))
        return next((t for t in found if t < len(self.document.example.raw)), None)

    def describe(self, point: QPointF, moment: Moment) -> str | None:
        if (t := self.position_at(point)) is None:
            return None
        example, classes = self.document.example, moment.dataset.classes
        index, shape = example.inputs[0, t].tolist()
        known = "not in the vocabulary, so " if index == UNKNOWN else ""
        lines = [f"x⟨{t + 1}⟩ = {example.raw[t]}", f"{known}index {index}"]
        if shape:
            lines += [f"shape: {SHAPES[shape]}"]
        if moment.dataset.per_word:
            shares = moment.answer_to(example)[t]
            lines += [f"P({classes[k]}) = {shares[k]:.3f}" for k in np.argsort(-shares)[:5]]
        if example.tags:
            lines.append(f"truly {classes[example.tags[t]]}")
        return "\n".join(lines)

    def click(self, point: QPointF, moment: Moment) -> None:
        if (t := self.position_at(point)) is not None:
            self.document.word_clicked.emit(self.document.example.raw[t])


class SentenceView(WordsView):
    title = "This sentence"

    def refresh(self, moment: Moment) -> None:
        super().refresh(moment)
        dataset, example = moment.dataset, self.document.example
        self._said = said = np.atleast_1d(moment.task.guesses(moment.answer_to(example))).tolist()
        self.answer = " ".join(dataset.classes[tag] for tag in said) if example.raw else ""
        self.setAccessibleDescription(self.answer)
        if unknown := indices_of(example).count(UNKNOWN):
            self.note += f" · {unknown:,} unknown"

    def draw_words(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        dataset, example = moment.dataset, self.document.example
        self._shares = moment.answer_to(example)
        is_large = rect.height() > 330 and rect.width() > 600
        size = 20 if is_large else 16 if rect.height() > 240 else 12
        if dataset.per_word:
            answer = QRectF(rect.left(), rect.top(), rect.width(), 1.5 * size)
            tags = ["y =", *(dataset.classes[tag] for tag in self._said[:MOST_SHOWN])]
            ends = np.cumsum([text_width(f"{tag} ", size + 1, True) for tag in tags])
            fitting = tags[: int((ends <= answer.width() - 2 * size).sum())]
            said = " ".join(fitting if fitting == tags else [*fitting, MORE])
            draw_text(painter, answer, said, size=size + 1, bold=True)
        else:
            height = min(2 * size * len(dataset.classes), rect.height() * 0.45)
            answer = QRectF(rect.left(), rect.top(), min(rect.width(), 600), height)
            draw_class_bars(painter, answer, dataset.classes, self._shares, example.answer, 40)
        room = QRectF(answer.bottomLeft(), rect.bottomRight()).adjusted(0, size - 10, 0, -FOOTER)
        draw = self._draw_large if is_large and dataset.per_word else self._draw_small
        draw(painter, room, size)
        key = "index (? is unknown)" + (" · softmax · tag" if dataset.per_word else "")
        draw_caption(painter, rect, self.scroll_hint() or f"word · {key}", FOOTER)

    def _lay_out(self, rect: QRectF, size: int, least: float, height: float) -> None:
        words = self.document.example.raw[self.first : self.first + MOST_SHOWN]
        widths = [max(width_of(word, size, True) + size / 3, least) for word in words]
        self.boxes = dict(enumerate(flowed(widths, rect, height, size / 4), self.first))

    def _draw_input(self, painter: QPainter, box: QRectF, t: int, size: int) -> float:
        """Returns where it ends."""
        example, small = self.document.example, max(SMALL, round(size * 0.6 + 3))
        line = QRectF(box.left(), box.top(), box.width(), small + 2)
        draw_text(painter, line, f"x⟨{t + 1}⟩", look.colours.faint, small, align=CENTRE)
        word = QRectF(box.left(), line.bottom(), box.width(), size * 1.25)
        draw_text(painter, word, example.raw[t], size=size, bold=True, align=CENTRE)
        line.moveTop(word.bottom())
        draw_index(painter, line, int(example.inputs[0, t, 0]), small)
        return line.bottom()

    def _draw_small(self, painter: QPainter, rect: QRectF, size: int) -> None:
        dataset, least, height = self.dataset, 3 * size, 2 * SMALL + 4 + 1.45 * size
        if dataset.per_word:
            least = max(least, *(width_of(name, SMALL, True) + 2 for name in dataset.classes))
            height += 24
        self._lay_out(rect, size, least, height)
        for t, box in self.boxes.items():
            top = self._draw_input(painter, box, t, size)
            if dataset.per_word:
                draw_shares(painter, QRectF(box.left(), top + 1, box.width(), 6), self._shares[t])
                self._draw_tag(painter, QRectF(box.left(), top + 9, box.width(), 15), t, SMALL)

    def _draw_tag(self, painter: QPainter, box: QRectF, t: int, size: int) -> None:
        dataset, truth, tag = self.dataset, self.document.example.tags, self._said[t]
        name, is_wrong = dataset.classes[tag], truth is not None and truth[t] != tag
        draw_tagged(painter, box, name, tag_colour(dataset, tag), size, is_wrong, bold=True)

    def _draw_large(self, painter: QPainter, rect: QRectF, size: int) -> None:
        """With each class's probability written out."""
        classes, listed = self.dataset.classes, min(self._shares.shape[1], 4)
        height = 124 + 18 * listed
        least = widest(f"P({name})" for name in classes) + 48
        self._lay_out(rect, size, max(least, 116), height)
        lines = len({box.top() for box in self.boxes.values()})
        taller = min(max(rect.height() / lines - height, 0), 240 if len(classes) <= 4 else 14)
        self._lay_out(rect, size, max(least, 116), height + taller)
        for t, box in self.boxes.items():
            top, shares = self._draw_input(painter, box, t, size) + 4, self._shares[t]
            bars = QRectF(box.left() + 4, top, box.width() - 8, 10 + taller)
            if taller > 50:
                draw_class_columns(painter, bars, classes, shares, None)
            else:
                draw_shares(painter, bars, shares)
            line = QRectF(box.left() + 4, bars.bottom() + 3, box.width() - 8, 18)
            for tag in np.sort(np.argsort(-shares)[:listed]).tolist():
                name = f"P({classes[tag]})"
                draw_text(painter, line.adjusted(0, 0, -36, 0), name, look.class_colour(tag))
                draw_text(painter, line, f"{shares[tag]:.3f}", align=RIGHT)
                line.translate(0, 18)
            self._draw_tag(painter, line.adjusted(0, 3, 0, 12), t, 17)
