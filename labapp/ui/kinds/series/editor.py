"""The chosen window as a list of numbers, which the student can change."""

import math
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt, QTimer

from labapp.data.dataset import Example
from labapp.data.series.dataset import SeriesDataset
from labapp.ui.kinds.base import ExampleEditor
from labapp.ui.kinds.series.time_view import end_of
from labapp.ui.state.document import Document
from labapp.ui.widgets.parts import column
from labapp.ui.widgets.tables import GridModel, Index, Role, TableView
from labapp.words import brief

ROW_HEIGHT, LARGEST = 22, 1e15


def with_value(
    dataset: SeriesDataset, example: Example, place: tuple[int, int], value: float
) -> Example:
    """Nobody knows what would have followed this window, so it has no true answer."""
    raw = example.raw.copy()
    raw[place] = value
    was = example.copy_of if example.row is None else example.row
    return replace(dataset.typed_example(raw), copy_of=was)


class WindowModel(GridModel):
    """A row for each time step, and a column for each input."""

    dataset: SeriesDataset
    example: Example

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document

    def show_window(self, dataset: SeriesDataset, example: Example) -> bool:
        """Returns whether it is of other data than before."""
        is_new = dataset is not getattr(self, "dataset", None)
        self.dataset, self.example = dataset, example
        steps, inputs = example.raw.shape
        if is_new:
            self.reset(steps, inputs)
        else:
            self.dataChanged.emit(self.index(0, 0), self.index(steps - 1, inputs - 1))
            self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, steps - 1)
        return is_new

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = Role.DisplayRole) -> str | None:
        if role not in (Role.DisplayRole, Role.EditRole):
            return None
        value = float(self.example.raw[index.row(), index.column()])
        return brief(value, 5) if role == Role.DisplayRole else f"{value:.10g}"

    def setData(self, index: Index, text: Any, role: int = Role.EditRole) -> bool:
        if (
            text == self.data(index, Role.EditRole)
            or self.dataset is not self._document.work.dataset
        ):
            return False
        try:
            value = float(str(text).replace("−", "-"))
        except ValueError:
            value = math.nan
        if not abs(value) <= LARGEST:
            self._document.warn("A window holds numbers such as 12.5, of at most 15 digits.")
            return False
        place = index.row(), index.column()
        self._document.choose_example(with_value(self.dataset, self.example, place, value))
        return True

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole:
            return None
        if side == Qt.Orientation.Horizontal:
            return f"{self.dataset.input_names[section]} (encoded)" if section else "value"
        back, end = len(self.example.raw) - 1 - section, end_of(self.dataset, self.example)
        if end is None:
            return f"t − {back}" if back else "t"
        return self.dataset.grid.text(end - back)


class WindowEditor(ExampleEditor):
    is_short = True
    dataset: SeriesDataset

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.model = WindowModel(document)
        self.table = TableView("The window's values", ROW_HEIGHT, self.model)
        self.table.setToolTip("Type another value to see how the forecast changes.")
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.table.setVerticalScrollMode(TableView.ScrollMode.ScrollPerItem)  # no half numbers
        self.setLayout(column(self.table))
        self._shown: Example | None = None

    def sync(self) -> None:
        example, table = self.document.example, self.table
        if example is self._shown or not isinstance(self.dataset, SeriesDataset):
            return
        self._shown = example
        if self.model.show_window(self.dataset, example):
            heading = table.horizontalHeader()
            heading.setStretchLastSection(heading.count() == 1)  # stretching can also squeeze
            heading.resizeSections(heading.ResizeMode.ResizeToContents)
            QTimer.singleShot(0, self, table.scrollToBottom)  # to the newest values
