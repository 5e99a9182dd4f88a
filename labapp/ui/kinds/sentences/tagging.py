"""The chosen sentence in full. Clicking a word tags it, and a typed sentence can join the data."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QScrollArea, QToolTip, QWidget

from labapp.data.dataset import Example
from labapp.data.sentences import editing
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.sentences.sentences import Sentences
from labapp.project.naming import caption
from labapp.ui.drawing.painting import SMALL, draw_box, pen, smooth_painter
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.sentences.drawing import (
    draw_index,
    draw_tagged,
    flowed,
    indices_of,
    input_lines,
    tag_colour,
    width_of,
    with_tag_name,
)
from labapp.ui.kinds.sentences.editor import SentenceEditor
from labapp.ui.state.document import Document
from labapp.ui.widgets.form import Choice
from labapp.ui.widgets.parts import (
    Panel,
    Sentence,
    button,
    column,
    label,
    row,
    scrolling,
    tip,
)
from labapp.ui.widgets.room import holders

MOST_SHOWN = 600


class WordButtons(QWidget):
    """Each word above its index and tag. The arrow keys and Space do what a click does."""

    pressed = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.words: tuple[str, ...] = ()
        self.boxes: list[QRectF] = []
        self._texts: list[str] = []
        self._focused = 0
        self.setAccessibleName("Words to tag")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMouseTracking(True)

    def show_words(self, dataset: SentenceDataset, example: Example, tags: list[int]) -> None:
        self._dataset, self.words, self._tags = dataset, example.raw[:MOST_SHOWN], tags
        self._example, self._indices = example, indices_of(example)
        self._texts = [
            with_tag_name(dataset, word, tags[t]) if tags else word
            for t, word in enumerate(self.words)
        ]
        self._lay_out()

    def _lay_out(self) -> None:
        area = next(each for each in holders(self) if isinstance(each, QScrollArea))
        self._size = size = min(max(min(area.width() // 22, area.height() // 8), 13), 28)
        widths = [max(width_of(text, size) + 10, 2.6 * size) for text in self._texts]
        self.boxes = flowed(widths, QRectF(1, 1, self.width() - 2, 1e6), 3.6 * size, 4)
        self.setMinimumHeight(int(self.boxes[-1].bottom()) if self.boxes else 0)
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = look.colours
        with smooth_painter(self) as painter:
            for t, box in enumerate(self.boxes):
                if box.intersects(QRectF(event.rect())):
                    word = box.adjusted(0, 0, 0, -1.7 * self._size)
                    edge = (
                        colours.accent if self.hasFocus() and t == self._focused else colours.line
                    )
                    draw_box(painter, word, colours.panel, 4, pen(edge))
                    colour = tag_colour(self._dataset, self._tags[t]) if self._tags else None
                    draw_tagged(painter, word, self._texts[t], colour, self._size)
                    below = box.adjusted(0, word.height() + 3, 0, -4)
                    draw_index(painter, below, self._indices[t], max(SMALL, self._size * 2 // 3))

    def _word_under(self, event: QMouseEvent) -> int | None:
        return next((t for t, box in enumerate(self.boxes) if box.contains(event.position())), None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        t = self._word_under(event)
        lines = [] if t is None else input_lines(self._dataset, self._example, t)
        QToolTip.showText(event.globalPosition().toPoint(), tip("\n".join(lines)), self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        t = self._word_under(event)
        if t is not None and event.button() == Qt.MouseButton.LeftButton:
            self.pressed.emit(t)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        moves: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Space: 0}
        if event.key() not in moves or not self.boxes:
            super().keyPressEvent(event)
            return
        self._focused = (self._focused + moves[event.key()]) % len(self.boxes)
        self.update()
        if event.key() == Qt.Key.Key_Space:
            self.pressed.emit(self._focused)


class TaggingPanel(Panel):
    _dataset: SentenceDataset

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.caption, self.hint = Sentence("muted"), Sentence("muted")
        self.editor, self.words = SentenceEditor(document), WordButtons()
        self.answer = Choice("Tag or label to give", width=104)
        self.add = button("Add sentence", self._add)
        self.tags: list[int] = []
        self.hint.setMinimumWidth(52)
        area = scrolling(column(self.words))
        heading = row(label("This sentence", "heading"), self.caption, grow=self.caption)
        below = row(self.hint, self.answer, self.add, gap=6, grow=self.hint)
        self.hold(column(heading, self.editor, area, below, gap=6, grow=area), down=9)
        self.words.pressed.connect(self._tag)
        self.answer.chosen.connect(self._label)

    def show_example(self, dataset: SentenceDataset, example: Example) -> None:
        self._dataset, classes = dataset, list(enumerate(dataset.classes))
        if classes != self.answer.options:
            self.answer.offer(classes)
            self.answer.show_value(1)
        if example.answer is not None:
            self.answer.show_value(example.answer)
        # While a sentence is being typed, each word that is still there keeps its tag.
        before = list(zip(self.words.words, self.tags, strict=False))
        kept = dict(before)
        self.tags = list(example.tags or ()) or [
            before[t][1] if t < len(before) and before[t][0] == word else kept.get(word, 0)
            for t, word in enumerate(example.raw if dataset.per_word else ())
        ]
        self.tags = [tag if tag < len(classes) else 0 for tag in self.tags]
        self.words.show_words(dataset, example, self.tags)
        self.caption.setText(caption(dataset, example))
        is_switch = dataset.per_word and len(classes) == 2
        self.answer.setVisible(not is_switch)
        if is_switch:
            self.hint.setText("Click a word to change its tag.")
        else:
            self.hint.setText("Click words to tag as" if dataset.per_word else "Its label")
        is_new = example.row is None and bool(example.raw)
        self.add.setEnabled(is_new)
        self.add.setToolTip(
            tip("It joins the training sentences." if is_new else "Type a new sentence first.")
        )

    def _tag(self, position: int) -> None:
        dataset, example = self._dataset, self.document.example
        if not dataset.per_word:
            return
        brush = self.answer.currentIndex() if len(dataset.classes) > 2 else 1
        tag = 0 if self.tags[position] == brush else brush
        if (row := example.row) is not None:
            self._edit("Tag a word", lambda: editing.with_tag(dataset, row, position, tag), row)
        else:
            self.tags[position] = tag
            self.words.show_words(dataset, example, self.tags)

    def _label(self, answer: int) -> None:
        dataset, example = self._dataset, self.document.example
        if not dataset.per_word and (row := example.row) is not None and answer != example.answer:
            self._edit("Change a label", lambda: editing.with_tag(dataset, row, 0, answer), row)

    def _add(self) -> None:
        dataset, words = self._dataset, self.document.example.raw
        answer = self.tags if dataset.per_word else self.answer.currentIndex()
        row = dataset.source.rows
        self._edit("Add a sentence", lambda: editing.with_sentence(dataset, words, answer), row)

    def _edit(self, title: str, edited: Callable[[], Sentences], row: int) -> None:
        work = self.document.work
        if self.document.rework(title, lambda: work.with_source(edited())):
            self.document.choose_row(row)
