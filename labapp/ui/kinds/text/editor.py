"""A place to type a prompt. With each keystroke, it becomes the chosen example."""

from PySide6.QtWidgets import QLineEdit

from labapp.ui.kinds.base import ExampleEditor
from labapp.ui.state.document import Document
from labapp.ui.widgets.parts import column


class PromptEditor(ExampleEditor):
    is_short = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.line = QLineEdit(placeholderText="Type a prompt")
        self.line.textEdited.connect(self._choose)
        self.setLayout(column(self.line))

    def _choose(self, prompt: str) -> None:
        self.document.choose_example(self.dataset.typed_example(prompt))
