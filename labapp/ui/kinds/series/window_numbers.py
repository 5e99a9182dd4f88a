"""The chosen window's numbers as the network gets them, and the rows that they come from."""

from typing import Any

import numpy as np
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QColor

from labapp.data.dataset import Example
from labapp.data.samples import sample_of
from labapp.data.series.dataset import SeriesDataset
from labapp.tasks import task_of
from labapp.ui.drawing.painting import RIGHT, widest
from labapp.ui.drawing.theme import font, look
from labapp.ui.files.file_commands import FileCommands
from labapp.ui.state.document import Document
from labapp.ui.widgets.parts import Line, Message, Panel, button, column, label, row
from labapp.ui.widgets.table_grid import TableGrid
from labapp.ui.widgets.tables import GridModel, Index, Role, TableView
from labapp.words import counted

AROUND_TEXT = 14


class WindowModel(GridModel):
    """A line for each time step of the window, then one for each answer."""

    def __init__(self) -> None:
        super().__init__()
        self.headings: list[str] = []
        self.times: list[str] = []
        self.numbers, self.is_gap, self.window = np.zeros((0, 0)), np.zeros(0, bool), 0

    def show_example(self, dataset: SeriesDataset, example: Example) -> None:
        self.window, targets = dataset.encoder.window, task_of(dataset).example_targets(example)
        self.headings = ["value", "scaled", *dataset.input_names[1:]]
        self.numbers = np.column_stack([example.raw[:, 0], example.inputs[0]])
        if targets is not None:
            answers = np.full((targets.size, len(self.headings)), np.nan)
            answers[:, 0], answers[:, 1] = example.answer, targets[0]
            self.numbers = np.vstack([self.numbers, answers])
        ahead = np.arange(len(self.numbers)) + 1 - self.window
        self.times = [f"t {'+' if n > 0 else '−'} {abs(n)}" if n else "t" for n in ahead.tolist()]
        self.is_gap = np.zeros(len(ahead), bool)
        if example.row is not None:
            steps = dataset.grid.step_of[example.row] + ahead
            self.times = [*map(dataset.grid.text, steps.tolist())]
            self.is_gap = np.isnan(dataset.values[steps])
        self.reset(*self.numbers.shape)

    def text(self, line: int, place: int) -> str:
        value = float(self.numbers[line, place])
        if place == 0:
            return f"{'gap → ' * int(self.is_gap[line])}{value:.7g}"
        return "" if np.isnan(value) else f"{'XT'[line >= self.window]} = {value:.3f}"

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole:
            return RIGHT
        if role == Role.ForegroundRole and index.row() >= self.window:
            return QColor(look.colours.warning)
        return self.text(index.row(), index.column()) if role == Role.DisplayRole else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        names = self.times if orientation == Qt.Orientation.Vertical else self.headings
        return names[section] if role == Role.DisplayRole and section < len(names) else None


def _working(dataset: SeriesDataset, example: Example) -> str:
    encoder, origin = dataset.encoder, float(dataset.origin_of(example.raw[None])[0, 0])
    value = encoder.target.log.written("value") if encoder.target.log else "value"
    distance = f"({value} {'+' if origin < 0 else '−'} {abs(origin):.7g})"
    start = "the last" if dataset.choice.as_changes else "the training mean"
    return (
        f"{counted(encoder.window, 'time step')}, measured from {start}.\nInput X = {distance} / "
        f"{encoder.input_scale:.5g}\nAnswer T = {distance} / {encoder.target.scale:.5g}"
    )


class WindowNumbers(Panel):
    def __init__(self) -> None:
        super().__init__()
        self.working, self.cells = Message("muted"), WindowModel()
        self.grid = TableView("What the network sees", 23, self.cells)
        self.grid.setFont(font(12))
        title = label("What the network sees", "heading")
        self.setWindowTitle(title.text())
        self.hold(column(title, self.working, self.grid, gap=3, grow=self.grid), down=9)

    def show_example(self, dataset: SeriesDataset, example: Example) -> None:
        cells = self.cells
        self.working.setText(_working(dataset, example))
        cells.show_example(dataset, example)
        self.grid.verticalHeader().setFixedWidth(
            widest(cells.times[:: cells.window], 12) + AROUND_TEXT
        )
        for place, heading in enumerate(cells.headings):
            texts = (
                ["X = -00.000"] if place else [cells.text(n, 0) for n in range(len(cells.times))]
            )
            self.grid.setColumnWidth(place, widest([heading, *texts], 12) + AROUND_TEXT)
        self.grid.scrollToBottom()


class RowsPanel(Panel):
    """A click on a row chooses the window that ends nearest to it."""

    def __init__(self, document: Document, files: FileCommands) -> None:
        super().__init__()
        self.document, self._files = document, files
        self.title, self.about, self.grid = Line("heading"), Message("muted"), TableGrid()
        self.reading = button("How it was read…", files.read_again, "quiet")
        self.setWindowTitle("The rows")
        heading = row(self.title, self.reading, grow=self.title)
        self.hold(column(heading, self.about, self.grid, gap=2, grow=self.grid), down=7)
        self.grid.clicked.connect(self._choose)
        self.grid.activated.connect(self._choose)

    def show_data(self, dataset: SeriesDataset) -> None:
        self._dataset, sample = dataset, sample_of(dataset.choice)
        self.title.setText(counted(dataset.source.rows, "row"))
        self.about.setText(f"{sample.title}. {sample.credit}" if sample else "")
        self.reading.setVisible(self._files.can_read_again())
        self.grid.show_table(
            dataset.reading.extended(dataset.source), dataset.reading, dataset.parts
        )

    def show_row(self, row: int | None) -> None:
        if row is not None:
            self.grid.setCurrentIndex(self.grid.cells.index(row, 0))

    def _choose(self, index: QModelIndex) -> None:
        split, step_of = self._dataset.split, self._dataset.grid.step_of
        rows = np.concatenate([split.train, split.validation, split.held_out, split.unused])
        self.document.choose_row(int(rows[np.abs(step_of[rows] - step_of[index.row()]).argmin()]))
