"""The table, with the commands that change its columns' types and roles."""

from functools import partial

from PySide6.QtCore import QModelIndex, QPoint, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu

from labapp.data.samples import sample_of
from labapp.data.tables.choice import Role
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.table import ColumnType
from labapp.ui.files.file_commands import FileCommands
from labapp.ui.state.document import Document
from labapp.ui.views.base import ShowsData
from labapp.ui.widgets.keys import with_native_keys
from labapp.ui.widgets.parts import Line, Panel, button, column, pop_up, row
from labapp.ui.widgets.table_grid import TableGrid
from labapp.words import counted

TYPES: tuple[ColumnType, ...] = ("number", "category", "text")
ROLES: tuple[Role, ...] = ("feature", "ignored", "target")


class TablePanel(ShowsData, Panel):
    dataset: TableDataset

    def __init__(self, document: Document, files: FileCommands) -> None:
        super().__init__()
        self.document, self._files = document, files
        self.title, self.about = Line("heading"), Line("muted")
        self.grid = TableGrid()
        self.types, self.roles = QMenu("Type", self), QMenu("Role", self)
        for type in TYPES:
            self.types.addAction(type.capitalize(), partial(self._set_type, type))
        self.types.addAction("As it was read", partial(self._set_type, None))
        for role in ROLES:
            self.roles.addAction(role.capitalize(), partial(self._set_role, role))
        several = with_native_keys("Click a heading first. Shift or Ctrl chooses several columns.")
        self.reading = button(
            "How it was read…",
            files.read_again,
            "quiet",
            "Change the separator, header row and more",
        )
        commands = (
            button("Type", self.types, "quiet", several),
            button("Role", self.roles, "quiet", several),
        )
        heading = row(self.title, self.reading, *commands, gap=4, grow=self.title)
        self.hold(column(heading, self.about, self.grid, gap=2, grow=self.grid), down=7)

        self.grid.clicked.connect(self._choose_row)
        self.grid.activated.connect(self._choose_row)
        self.grid.verticalHeader().sectionClicked.connect(
            lambda at: self._choose_row(self.grid.cells.index(at, 0))
        )
        headings = self.grid.horizontalHeader()
        headings.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        headings.customContextMenuRequested.connect(self._offer_commands)
        for key in ("Menu", "Ctrl+M"):
            QShortcut(QKeySequence(key), self, self._offer_for_current_column)

    def _offer_for_current_column(self) -> None:
        headings, index = self.grid.horizontalHeader(), max(self.grid.currentIndex().column(), 0)
        self._offer_commands(QPoint(headings.sectionViewportPosition(index) + 4, headings.height()))

    def show_data(self) -> None:
        dataset = self.dataset
        table, sample = dataset.table, sample_of(dataset.choice)
        size = f"{counted(table.rows, 'row')}, {counted(len(table.columns), 'column')}"
        self.title.setText(f"{sample.title if sample else table.name}: {size}")
        hint = "Click a heading, then Type or Role, to change how a column is used."
        self.about.setText(f"{sample.description} {sample.credit}" if sample else hint)
        self.reading.setVisible(self._files.can_read_again())
        self.grid.show_table(table, dataset.choice, dataset.split)

    def show_row(self, row: int | None) -> None:
        current = self.grid.currentIndex()
        if row is not None and row != current.row():
            self.grid.setCurrentIndex(self.grid.cells.index(row, max(current.column(), 0)))

    def _choose_row(self, index: QModelIndex) -> None:
        if self.grid.cells.part_of(index.row()) != "sealed":
            self.document.choose_row(index.row())

    def _offer_commands(self, at: QPoint) -> None:
        headings = self.grid.horizontalHeader()
        index = headings.logicalIndexAt(at)
        columns = self.grid.cells.table.columns
        if index >= 0 and columns[index].name not in self.grid.selected_columns():
            self.grid.selectColumn(index)
        pop_up(self, headings.mapToGlobal(at), (self.roles.actions(), self.types.actions()))

    def _chosen(self) -> list[str]:
        names = self.grid.selected_columns()
        if not names:
            self.document.noticed.emit("Click the heading of a column first.", False)
        return names

    def _set_type(self, type: ColumnType | None) -> None:
        dataset = self.dataset
        if names := self._chosen():
            self.document.rework_data(
                "Change type", lambda: dataset.choice.with_type(dataset.table, names, type)
            )

    def _set_role(self, role: Role) -> None:
        dataset = self.dataset
        if names := self._chosen():
            self.document.rework_data(
                "Change role", lambda: dataset.choice.with_role(dataset.table, names, role)
            )
