"""The sentence that goes through the network: a line to type it in, and the whole of it below."""

from PySide6.QtWidgets import QWidget

from labapp.teaching.stepper.worked_sentence import WorkedSentence
from labapp.ui.pages.inside.stepper import Stepper
from labapp.ui.widgets.parts import STRETCH, column, label, scrolling
from labapp.ui.widgets.sentence_editor import SentenceEditor


class SentenceExample(QWidget):
    def __init__(self, stepper: Stepper) -> None:
        super().__init__()
        self.stepper = stepper
        self.line, self.whole = SentenceEditor(stepper.document), label(style="muted", wrap=True)
        below = scrolling(column(self.whole, STRETCH))
        self.setLayout(column(self.line, below, gap=6, grow=below))
        stepper.changed.connect(self._sync)
        self._sync()

    def _sync(self) -> None:
        if isinstance(worked := self.stepper.worked, WorkedSentence):
            more = " …" if len(worked.words) < len(worked.example.raw) else ""
            self.whole.setText(" ".join(word[:40] for word in worked.words) + more)
