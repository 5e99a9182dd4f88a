"""The part of the Data page that shows a text."""

from labapp.data.dataset import Example
from labapp.data.text.choice import TextChoice
from labapp.data.text.dataset import TextDataset
from labapp.data.text.text import shown
from labapp.ui.files.file_commands import FileCommands
from labapp.ui.kinds.workspace import SourceWorkspace
from labapp.ui.state.document import Document
from labapp.ui.widgets.form import Form
from labapp.ui.widgets.parts import column, label


class TextWorkspace(SourceWorkspace):
    dataset: TextDataset

    def __init__(self, document: Document, files: FileCommands) -> None:
        super().__init__(document, files)
        self.form = Form(TextChoice(), ["unit", "context"])
        self.inputs, self.targets = label(wrap=True), label(wrap=True)
        choices = column(label("Text", "heading"), self.form, gap=5)
        self.lay_out((self.inputs, 360), (self.targets, 400), choices=choices)
        self.form.edited.connect(self.edit)

    def show_example(self, example: Example) -> None:
        self.inputs.setText(" ".join(map(shown, example.raw)))
        self.targets.setText(" ".join(self.dataset.classes[tag] for tag in example.tags or ()))

    def show_choices(self) -> None:
        self.form.show_settings(self.dataset.choice)
        self.split.show_split(self.dataset.choice.split, self.dataset.split, [])
