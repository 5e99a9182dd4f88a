"""The part of the Data page that shows a series."""

from labapp.data.series.choice import SeriesChoice
from labapp.data.series.dataset import SeriesDataset
from labapp.ui.files.file_commands import FileCommands
from labapp.ui.kinds.series.editor import WindowEditor
from labapp.ui.kinds.workspace import SourceWorkspace
from labapp.ui.state.document import Document
from labapp.ui.widgets.form import Form
from labapp.ui.widgets.parts import column, label


class SeriesWorkspace(SourceWorkspace):
    dataset: SeriesDataset

    def __init__(self, document: Document, files: FileCommands) -> None:
        super().__init__(document, files)
        blank = SeriesChoice(target="", task="regression", features=())
        self.form, self.name = Form(blank, ["window", "horizon", "as_changes"]), label()
        choices = column(label("Forecast", "heading"), self.form, gap=5)
        self.lay_out((self.name, 360), (WindowEditor(document), 400), choices=choices)
        self.form.edited.connect(self.edit)

    def show_choices(self) -> None:
        self.name.setText(self.dataset.name)
        self.form.show_settings(self.dataset.choice)
        self.split.show_split(self.dataset.choice.split, self.dataset.split, [])
