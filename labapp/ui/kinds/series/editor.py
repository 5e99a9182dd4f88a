"""Shows the chosen window."""

from labapp.ui.kinds.base import ExampleEditor
from labapp.ui.state.document import Document
from labapp.ui.widgets.parts import column, label
from labapp.words import brief


class WindowEditor(ExampleEditor):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.values = label(wrap=True)
        self.setLayout(column(self.values))

    def sync(self) -> None:
        self.values.setText(", ".join(map(brief, self.document.example.raw[:, 0])))
