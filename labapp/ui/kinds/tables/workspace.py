"""The part of the Data page that shows a table."""

from functools import partial

from labapp.data.dataset import Example
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.report import table_report
from labapp.ui.files.file_commands import FileCommands
from labapp.ui.kinds.base import Workspace
from labapp.ui.kinds.tables.choices import Choices
from labapp.ui.kinds.tables.columns import TablePanel
from labapp.ui.kinds.tables.encoded import EncodedPanel
from labapp.ui.kinds.tables.points import PointsView
from labapp.ui.pages.data.findings import ReportPanel
from labapp.ui.state.document import Document
from labapp.ui.views.pane import Pane
from labapp.ui.widgets.parts import aside, column, splitter


class TableWorkspace(Workspace):
    dataset: TableDataset

    def __init__(self, document: Document, files: FileCommands) -> None:
        super().__init__(document, files)
        self.table, self.choices = TablePanel(document, files), Choices(document)
        self.points = Pane(document, [PointsView])
        self.encoded, self.report = EncodedPanel(), ReportPanel(document)
        below = splitter((self.points, 440), (self.encoded, 375))
        middle = splitter((self.table, 322), (below, 300), vertical=True)
        right = splitter((self.choices, 340), (self.report, 282), vertical=True)
        self.setLayout(column(splitter((middle, 814), (right, 272), grow=0)))
        aside(right)
        self._dataset: object = None
        self._example: Example | None = None
        self._is_stale = True
        document.edited.connect(self._mark_stale)

    def _mark_stale(self) -> None:
        self._is_stale = True

    def sync(self) -> None:
        dataset, example = self.dataset, self.document.example
        if self._is_stale:  # even a refused edit leaves a control showing the wrong thing
            self._is_stale = False
            self.choices.show_data()
            self.table.show_data()
        if dataset is not self._dataset:
            self._dataset = dataset
            self.report.ask(partial(table_report, dataset))
        if example is not self._example:
            if self._example is not None and example.row != self._example.row:
                self.table.show_row(example.row)
            self._example = example
            self.encoded.show_example(dataset, example)
