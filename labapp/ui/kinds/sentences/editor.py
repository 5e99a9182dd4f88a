"""A line to type a sentence in. With each keystroke, it becomes the chosen example."""

from PySide6.QtCore import QEvent
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit

from labapp.data.dataset import Example
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.sentences.tokens import tokenise
from labapp.ui.kinds.base import ExampleEditor
from labapp.ui.state.document import Document
from labapp.ui.widgets.form import leaves_undo_to_window
from labapp.ui.widgets.parts import STRETCH, column, label, scrolling

MOST_WORDS = 300  # the network reads them all again for every keystroke and every frame
MOST_CHARACTERS = 1_000_000


class SentenceEditor(QLineEdit):
    def __init__(self, document: Document) -> None:
        super().__init__(placeholderText="Type a sentence", maxLength=MOST_CHARACTERS)
        self.document = document
        self._shown: Example | None = None
        self.setAccessibleName("Type a sentence")
        self.textEdited.connect(self._choose)
        document.changed.connect(self._follow_selection)

    def _choose(self, text: str) -> None:
        document, words = self.document, tokenise(text)
        if not isinstance(document.work.dataset, SentenceDataset):
            return  # a key can still arrive after other data is opened
        if len(words) > MOST_WORDS:
            document.noticed.emit(
                f"The network reads the first {MOST_WORDS} of these {len(words):,} words. "
                "“Predict a text file” on the Test page reads any number.",
                False,
            )
        self._shown = document.example
        if words[:MOST_WORDS] != document.example.raw:
            self._shown = document.work.dataset.typed_example(words[:MOST_WORDS])
            document.choose_example(self._shown)

    def _follow_selection(self) -> None:
        example = self.document.example
        is_sentence = isinstance(self.document.work.dataset, SentenceDataset)
        if self.isVisible() and is_sentence and example is not self._shown:
            self._shown = example
            self.setText(" ".join(example.raw))
            self.setCursorPosition(0)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_selection()

    def event(self, event: QEvent) -> bool:
        return not leaves_undo_to_window(event, self) and super().event(event)


class WholeSentenceEditor(ExampleEditor):
    """The line, and below it the whole sentence, which the line may be too short for."""

    is_short = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.line, self.whole = SentenceEditor(document), label(style="muted", wrap=True)
        below = scrolling(column(self.whole, STRETCH))
        self.setLayout(column(self.line, below, gap=6, grow=below))

    def sync(self) -> None:
        if isinstance(self.dataset, SentenceDataset):
            words = self.document.example.raw
            more = " …" if len(words) > MOST_WORDS else ""
            self.whole.setText(" ".join(word[:40] for word in words[:MOST_WORDS]) + more)
