"""The Test page for a language model."""

from PySide6.QtWidgets import QWidget

from labapp.ui.kinds.text.editor import PromptEditor
from labapp.ui.pages.test.bench import Bench
from labapp.ui.state.document import Document
from labapp.ui.views.curves import ScoreView
from labapp.ui.views.pane import Pane


class TextBench(Bench):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.curve = Pane(document, [ScoreView])
        self.lay_out(PromptEditor(document), self.curve)

    def details(self) -> list[QWidget]:
        return [self.curve]
