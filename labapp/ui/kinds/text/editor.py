"""A place to type a prompt. With each keystroke, its end becomes the chosen example."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QSignalBlocker, QSize
from PySide6.QtGui import QColor, QResizeEvent, QShowEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from labapp.data.dataset import Example
from labapp.data.text.dataset import TextDataset
from labapp.engine.arrays import UNKNOWN
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.base import ExampleEditor
from labapp.ui.kinds.text.passage import copied_colour, qt_length, wash
from labapp.ui.kinds.text.prompt import Prompt
from labapp.ui.state.document import Document
from labapp.ui.widgets.form import Choice
from labapp.ui.widgets.parts import Sentence, column, row, tip

Span = tuple[int, int]  # of a text: where it starts, and where it ends
NOT_GIVEN = "not known"


def seen_colour() -> QColor:
    return wash(look.colours.accent, 0.2)


def spans_from_end(text: str, tokens: Sequence[str]) -> list[Span]:
    """Where the text's last tokens are. The line break before every prompt has no width."""
    spans, end = [], len(text)
    for token in reversed(tokens):
        start = text.rfind(token, 0, end)
        spans.append((start, start + len(token)) if start >= 0 else (0, 0))
        end = max(start, 0)
    return spans[::-1]


class PromptField(QPlainTextEdit):
    """What the network sees is blue, and a token that is not in the vocabulary is underlined."""

    def __init__(self, document: Document) -> None:
        super().__init__(placeholderText="Type a prompt", tabChangesFocus=True)
        self._document, self._prompt = document, document.shared(Prompt)
        self._text = ""
        self._page: int | None = None
        self._marked: tuple[object, ...] = ()
        self._copied: tuple[str, Sequence[Span]] = "", ()
        self.setAccessibleName("Prompt")
        self.textChanged.connect(self._type)
        document.changed.connect(self._follow)
        look.changed.connect(self._follow)

    def sizeHint(self) -> QSize:
        return QSize(150, 52)

    def minimumSizeHint(self) -> QSize:
        return QSize(60, 36)

    def mark_copied(self, text: str, spans: Sequence[Span]) -> None:
        """The spans are of `text`, which may be a moment behind."""
        self._copied = text, spans
        self._follow()

    def _type(self) -> None:
        if (text := self.toPlainText()) != self._text:
            self._text = text
            self._prompt.type(text)

    def _follow(self) -> None:
        dataset, example = self._prompt.dataset, self._document.example
        state = example, look.colours, self._copied, self._document.work.analysis.has_context
        if not self.isVisible() or dataset is None or state == self._marked:
            return
        if (text := self._prompt.text) != self._text:
            self._replace(text)
        if not self._marked:
            self.document().clearUndoRedoStacks()
        self._marked = state
        self.setExtraSelections([*self._marks(example)])

    def _replace(self, text: str) -> None:
        """As an edit, so that Undo in the field brings back what was there.

        All that one press of Write adds is one edit, apart from the prompt before it.
        """
        cursor, page = QTextCursor(self.document()), self._prompt.page
        kept = self._text if text.startswith(self._text) else ""
        cursor.setPosition(qt_length(kept))
        cursor.movePosition(QTextCursor.MoveOperation.End, QTextCursor.MoveMode.KeepAnchor)
        self._text = text
        with QSignalBlocker(self):
            if page is not None and page == self._page:
                cursor.joinPreviousEditBlock()
            else:
                self.document().setModified(False)  # or Qt would merge this with the typing
                cursor.beginEditBlock()
            cursor.insertText(text[len(kept) :])
            cursor.endEditBlock()
        self._page = page
        self.setTextCursor(cursor)
        self.ensureCursorVisible()

    def _marks(self, example: Example) -> Iterator[QTextEdit.ExtraSelection]:
        spans = spans_from_end(self._text, example.raw)
        seen, copied, unknown = QTextCharFormat(), QTextCharFormat(), QTextCharFormat()
        seen.setBackground(seen_colour())
        seen.setForeground(QColor(look.colours.accent))
        copied.setBackground(copied_colour())
        both = QTextCharFormat(seen)
        both.merge(copied)
        unknown.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        unknown.setUnderlineColor(QColor(look.colours.bad))
        first = spans[0 if self._document.work.analysis.has_context else -1][0]
        yield self._mark((first, len(self._text)), seen)
        judged, passages = self._copied
        for start, end in passages:
            if judged[start:end] == self._text[start:end]:
                yield self._mark((start, end), copied)
                if end > first:
                    yield self._mark((max(start, first), end), both)
        for span, index in zip(spans, example.inputs[0, :, 0].tolist(), strict=True):
            if index == UNKNOWN:
                yield self._mark(span, unknown)

    def _mark(self, span: Span, style: QTextCharFormat) -> QTextEdit.ExtraSelection:
        cursor, mark = QTextCursor(self.document()), QTextEdit.ExtraSelection()
        start, end = span if self._text.isascii() else (qt_length(self._text[:at]) for at in span)
        cursor.setPosition(start)
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        mark.cursor, mark.format = cursor, style
        return mark

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.ensureCursorVisible()


class PromptEditor(ExampleEditor):
    is_short = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._prompt = document.shared(Prompt)
        self.field, self._name = PromptField(document), Sentence()
        self.field.setToolTip(tip("The network sees the blue part."))
        self.answer = Choice("True next token", width=100)
        self.answer.chosen.connect(self._prompt.answer_with)
        self._listed: object = None
        below = row(self._name, self.answer, gap=6, grow=self._name)
        self.setLayout(column(self.field, below, gap=5, grow=self.field))

    def choose_with_answer(self, answered: Example) -> None:
        self._prompt.answer_with(answered.answer)

    def sync(self) -> None:
        dataset, example = self.dataset, self.document.example
        if not isinstance(dataset, TextDataset):
            return
        if dataset is not self._listed:
            self._listed = dataset
            self._name.setText(f"True next {dataset.choice.unit}")
            self.answer.offer([(None, NOT_GIVEN), *enumerate(dataset.classes)])
        self.answer.setCurrentIndex(1 + example.tags[-1] if example.tags else 0)
