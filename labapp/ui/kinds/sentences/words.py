"""The chosen sentence, word by word: what goes into the network, and what comes out."""

from functools import partial
from itertools import accumulate

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QResizeEvent, QWheelEvent

from labapp.data.sentences.dataset import SentenceDataset
from labapp.engine.arrays import UNKNOWN
from labapp.tasks import ClassTask
from labapp.ui.drawing.class_bars import draw_class_bars
from labapp.ui.drawing.painting import (
    CENTRE,
    SMALL,
    draw_caption,
    draw_note,
    draw_paragraph,
    draw_text,
    fitting_size,
    text_width,
    widest,
)
from labapp.ui.drawing.still import Still
from labapp.ui.drawing.theme import TEXT_SIZE, font, look
from labapp.ui.kinds.sentences.drawing import (
    NO_WORDS,
    draw_index,
    draw_shares,
    draw_tagged,
    flowed,
    indices_of,
    input_lines,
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
SIZES = (44, 38, 32, 28, 25, 22, 20, 17, 14, 12)  # of a word
SIZE_FOR_NUMBERS = 17  # from which each word's probability is written out


def _small(size: int) -> int:
    return max(SMALL, round(0.55 * size))


class WordsView(View):
    """Has a line to type in, and scrolls along a sentence that does not fit."""

    needs = (SentenceDataset, ClassTask)
    dataset: SentenceDataset

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.editor = SentenceEditor(document)
        self.setLayout(column(self.editor, STRETCH))
        self.boxes: dict[int, QRectF] = {}  # of the words on show, by position
        self._scrolled = 0.0
        self._still = Still(self)
        self._words: tuple[str, ...] = ()

    @property
    def first(self) -> int:
        return int(self._scrolled)

    def resizeEvent(self, event: QResizeEvent) -> None:
        size = min(self.width() // 30, self.height() // 18, 24)
        self.editor.setFont(font(max(size, TEXT_SIZE)))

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
        lines = input_lines(self.dataset, example, t)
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
    _laid_for: object = None

    def refresh(self, moment: Moment) -> None:
        super().refresh(moment)
        dataset, example = moment.dataset, self.document.example
        self._said = said = np.atleast_1d(moment.guesses_for(example)).tolist()
        self.answer = " ".join(dataset.classes[tag] for tag in said) if example.raw else ""
        self.setAccessibleDescription(self.answer)
        if unknown := indices_of(example).count(UNKNOWN):
            self.note += f" · {unknown:,} unknown"

    def draw_words(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        dataset, example = moment.dataset, self.document.example
        self._shares = moment.answer_to(example)
        size = int(min(max(min(rect.width() / 22, rect.height() / 12), 13), 32))
        if dataset.per_word:
            answer = QRectF(rect.left(), rect.top(), rect.width(), 1.5 * size)
            text = f"y = {self.answer[:400]}".replace(" ", "  ")
            size = fitting_size(text, rect.width(), range(size, SMALL, -1), bold=True)
            if text_width(text, size, bold=True) < rect.width():
                draw_text(painter, answer, text, size=size, bold=True)
            else:
                answer.setHeight(0)  # each word has its tag below it anyway
        else:
            height = min(2 * size * len(dataset.classes), rect.height() * 0.45)
            answer = QRectF(rect.left(), rect.top(), rect.width(), height)
            draw_class_bars(painter, answer, dataset.classes, self._shares, example.answer, 48)
        room = QRectF(answer.bottomLeft(), rect.bottomRight()).adjusted(0, 2, 0, -FOOTER)
        if (basis := (dataset, example, self.first, room)) != self._laid_for:
            self._laid_for = basis
            self._lay_out(room)
        self.boxes = self._boxes
        self._still.draw(painter, partial(self._draw_text, rect), basis, self._said)
        for t, (*_, bar, number, _patch) in self._lines.items() if dataset.per_word else ():
            tag, shares = self._said[t], self._shares[t]
            draw_shares(painter, bar.adjusted(0, 1, 0, -1), shares)
            if number.height():
                words = f"P({dataset.classes[tag]}) {shares[tag]:.2f}"
                draw_note(painter, number, words, size=_small(self._size))

    def _lay_out(self, rect: QRectF) -> None:
        """At the largest size at which the whole sentence fits, or else the smallest."""
        words, names = self.document.example.raw, self.dataset.classes
        shown = words[self.first : self.first + MOST_SHOWN]
        for size in SIZES if len(words) <= MOST_SHOWN else SIZES[-1:]:
            least = 3.0 * size
            if self.dataset.per_word:
                least = max(least, widest(names, size, bold=True) + 6)
                if size >= SIZE_FOR_NUMBERS:
                    least = max(least, widest((f"P({n}) 0.00" for n in names), _small(size)) + 6)
            widths = [max(width_of(word, size, True) + size / 3, least) for word in shown]
            height = sum(self._heights(size)) + size / 3
            boxes = flowed(widths, rect, height, size / 4)
            if len(boxes) == len(words) and height <= rect.height():
                break
        self._boxes, self._size = dict(enumerate(boxes, self.first)), size
        heights = self._heights(size)
        self._lines = {
            t: [
                QRectF(box.left(), top, box.width(), height)
                for top, height in zip(
                    accumulate(heights, initial=box.top()), heights, strict=False
                )
            ]
            for t, box in self._boxes.items()
        }

    def _heights(self, size: int) -> list[float]:
        """Of a word's lines: position, word and index, and for a tagger bar, probability and tag."""
        small = _small(size) + 3
        output = [size / 3 + 2, small if size >= SIZE_FOR_NUMBERS else 0, 1.3 * size]
        return [small, 1.3 * size, small, *(output if self.dataset.per_word else ())]

    def _draw_text(self, rect: QRectF, painter: QPainter) -> None:
        """All but the probabilities, which change with every step."""
        dataset, example, size = self.dataset, self.document.example, self._size
        for t, (position, word, index, *output) in self._lines.items():
            draw_note(painter, position, f"x⟨{t + 1}⟩", size=_small(size))
            draw_text(painter, word, example.raw[t], size=size, bold=True, align=CENTRE)
            draw_index(painter, index, int(example.inputs[0, t, 0]), _small(size))
            if output:
                tag = self._said[t]
                name, colour = dataset.classes[tag], tag_colour(dataset, tag)
                is_wrong = example.tags is not None and example.tags[t] != tag
                draw_tagged(painter, output[-1], name, colour, size, is_wrong, bold=True)
        key = "word · index (dashed: unknown)" + (" · softmax · tag" if dataset.per_word else "")
        draw_caption(painter, rect, self.scroll_hint() or key, FOOTER)
