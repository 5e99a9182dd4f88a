"""The table, with the commands that add columns and change their types, roles and gaps."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QModelIndex, QPoint, Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QInputDialog, QMenu

from labapp.data.samples import sample_of
from labapp.data.tables.choice import Fill, Role, TableChoice
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.formula_edits import with_date_parts, with_gap_marks
from labapp.data.tables.table import ColumnType, quoted
from labapp.ui.files.file_commands import FileCommands
from labapp.ui.kinds.tables.formula_dialog import FormulaDialog
from labapp.ui.state.document import Document
from labapp.ui.views.base import ShowsData
from labapp.ui.widgets.keys import with_native_keys
from labapp.ui.widgets.parts import Line, Panel, add_switch, button, column, menu_text, pop_up, row
from labapp.ui.widgets.table_grid import TableGrid
from labapp.words import counted, typed_number

TYPES: tuple[ColumnType, ...] = ("number", "category", "text")
ROLES: tuple[Role, ...] = ("feature", "ignored", "target")
NUMBER_FILLS: dict[Fill | None, str] = {
    None: "Fill with the median",
    "mean": "Fill with the mean",
    "commonest": "Fill with the commonest value",
    0.0: "Fill with zero",
}
CATEGORY_FILLS: dict[Fill | None, str] = {
    None: "Keep as a category of their own",
    "commonest": "Fill with the commonest category",
}
LISTED = 20  # columns in a menu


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
        self.formulas, self.gaps = QMenu("New column", self), QMenu("Gaps", self)
        self.formulas.aboutToShow.connect(self._list_formula_commands)
        self.gaps.aboutToShow.connect(self._list_fills)
        commands = (
            button("New column", self.formulas, "quiet", "From a formula or a date"),
            button("Type", self.types, "quiet", several),
            button("Role", self.roles, "quiet", several),
            button("Gaps", self.gaps, "quiet", several),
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
        headings.sectionDoubleClicked.connect(self._edit_formula_at)
        for key in ("Menu", "Ctrl+M"):
            QShortcut(QKeySequence(key), self, self._offer_for_current_column)

    def _offer_for_current_column(self) -> None:
        headings, index = self.grid.horizontalHeader(), max(self.grid.currentIndex().column(), 0)
        self._offer_commands(QPoint(headings.sectionViewportPosition(index) + 4, headings.height()))

    def show_data(self) -> None:
        dataset = self.dataset
        table, sample = dataset.extended, sample_of(dataset.choice)
        size = f"{counted(table.rows, 'row')}, {counted(len(table.columns), 'column')}"
        self.title.setText(f"{sample.title if sample else table.name}: {size}")
        hint = "Click a heading, then Type, Role or Gaps, to change how a column is used."
        self.about.setText(f"{sample.description} {sample.credit}" if sample else hint)
        self.reading.setVisible(self._files.can_read_again())
        before = self.grid.cells.table
        self.grid.show_table(table, dataset.choice, dataset.split)
        if (
            before.columns[:1] == table.columns[:1]
            and before is not table
            and table.columns[-1].tree
        ):
            QTimer.singleShot(0, self, self._show_formula_columns)  # once the grid is laid out

    def _show_formula_columns(self) -> None:
        across = self.grid.horizontalScrollBar()
        across.setValue(across.maximum())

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
        self._list_formula_commands()
        groups = self.roles.actions(), self.types.actions(), [self.gaps.menuAction()]
        pop_up(self, headings.mapToGlobal(at), (*groups, self.formulas.actions()))

    def _list_formula_commands(self) -> None:
        menu, dataset = self.formulas, self.dataset
        menu.clear()
        menu.addAction("From a formula…", self._ask_for_formula)
        for name in [each.name for each in dataset.table.columns if each.type == "date"][:LISTED]:
            add = partial(self._change, "Add parts of a date", with_date_parts, name)
            menu.addAction(menu_text(f"Month, weekday and hour from {quoted([name])}"), add)
        menu.addSeparator()
        for name in (each.name for each in dataset.choice.formulas):
            edit = partial(self._ask_for_formula, name)
            menu.addAction(menu_text(f"Edit or remove {quoted([name])}…"), edit)

    def _edit_formula_at(self, index: int) -> None:
        if (column := self.grid.cells.table.columns[index]).tree:
            self._ask_for_formula(column.name)

    def _ask_for_formula(self, name: str | None = None) -> None:
        FormulaDialog(self, self.document, name).open()

    def _list_fills(self) -> None:
        """The ways that suit the chosen columns, then a menu for each other feature with gaps."""
        self.gaps.clear()
        for old in self.gaps.findChildren(QMenu):
            old.deleteLater()
        if names := self.grid.selected_columns():
            self.gaps.addAction(menu_text(f"Gaps in {quoted(names, 2)}")).setEnabled(False)
            self._add_fills(self.gaps, names)
            self.gaps.addSeparator()
        gappy = [each for each in self.dataset.columns if each.missing and each.name not in names]
        for each in gappy[:LISTED]:
            title = f"{quoted([each.name])}: {counted(each.missing, 'gap')}"
            self._add_fills(self.gaps.addMenu(menu_text(title)), [each.name])
        if self.gaps.isEmpty():
            self.gaps.addAction("No feature has gaps").setEnabled(False)

    def _add_fills(self, menu: QMenu, names: list[str]) -> None:
        choice, table = self.dataset.choice, self.dataset.table
        are_words = all(choice.column(table, name).type in ("category", "text") for name in names)
        fills, now = CATEGORY_FILLS if are_words else NUMBER_FILLS, choice.fills.get(names[0])
        for fill, title in fills.items():
            add_switch(menu, title, fill == now, partial(self._set_fill, names, fill))
        if not are_words:
            is_typed = isinstance(now, float) and now not in fills
            title = f"Fill with {now:g}…" if is_typed else "Fill with another number…"
            add_switch(menu, title, is_typed, partial(self._ask_for_fill, names))
        menu.addSeparator()
        mark = partial(self._change, "Mark gaps", with_gap_marks, names)
        menu.addAction("Also mark the gaps in a new column", mark)

    def _ask_for_fill(self, names: list[str]) -> None:
        text, is_given = QInputDialog.getText(self, "Gaps", "Fill the gaps with this number:")
        number = typed_number(text)
        if is_given and (isinstance(number, str) or not math.isfinite(number)):
            self.document.noticed.emit(f"{quoted([text])} is not a number.", True)
        elif is_given:
            self._set_fill(names, float(number))

    def _set_fill(self, names: list[str], fill: Fill | None) -> None:
        dataset = self.dataset
        self.document.rework_data(
            "Change how gaps are filled",
            lambda: dataset.choice.with_fill(dataset.table, names, fill),
        )

    def _change(self, title: str, change: Callable[..., TableChoice], what: object) -> None:
        dataset = self.dataset
        self.document.rework_data(title, lambda: change(dataset.table, dataset.choice, what))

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
