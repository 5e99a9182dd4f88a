"""The table of runs. It is also the plot's legend: a ticked run is drawn, in the colour shown."""

from typing import Any

from PySide6.QtCore import QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPixmap
from PySide6.QtWidgets import QTableView

from labapp.project.experiments.run_table import Cell, RunTable, run_table
from labapp.project.experiments.runs import LONGEST_NAME, Run
from labapp.ui.drawing.painting import LEFT, widest
from labapp.ui.drawing.theme import font, look
from labapp.ui.pages.compare.overlay import run_pen
from labapp.ui.state.document import Document
from labapp.ui.widgets.parts import tip
from labapp.ui.widgets.tables import TOP, GridModel, Index, Role, RowTable

DRAWN_AT_FIRST = 6  # of the latest runs, besides the pinned ones
SCORES = ("Held-out", "95%")  # how their headings start
Flag, ACROSS = Qt.ItemFlag, Qt.Orientation.Horizontal


class RunModel(GridModel):
    ticked = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._keeper = document.runs
        self.table = RunTable([], [], [])
        self.reference: Run | None = None  # the latest run
        self.sorting = "Run", True  # a heading, and whether the largest comes first
        self.ticks: dict[str, bool] = {}  # those that the student has set

    def is_drawn(self, run: Run) -> bool:
        usual = run.facts.pinned or run in self._keeper.log.runs[-DRAWN_AT_FIRST:]
        return self.ticks.get(run.facts.id, usual)

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: Index = TOP) -> int:
        return len(self.table.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_heading = orientation == Qt.Orientation.Horizontal and section < self.columnCount()
        if not (is_heading and role == Role.DisplayRole):
            return None
        heading, (sorted_by, descending) = self.table.headings[section], self.sorting
        arrow = "↓" if descending else "↑"
        return f"{heading} {arrow}" if heading == sorted_by else heading

    def flags(self, index: Index) -> Qt.ItemFlag:
        usual = super().flags(index)
        return usual if index.column() else usual | Flag.ItemIsEditable | Flag.ItemIsUserCheckable

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (0, 1, 2, 3, 9, 10):  # this runs many times for every cell drawn
            return None
        run, text = self.table.runs[index.row()], self.table.rows[index.row()][index.column()].text
        if role in (0, 2):
            return text
        if role == Role.ToolTipRole:
            weights = "Its weights are kept." if run.weights else "Restoring trains it again."
            return tip(text if index.column() else f"{text}\n{weights}\nDouble-click to rename.")
        if role == Role.ForegroundRole:
            is_apart = self.reference and run.why_not_comparable(self.reference)
            is_marked = index.column() in (1, 2) or self.table.headings[index.column()] == "Notes"
            return QColor(look.colours.warning) if is_apart and is_marked else None
        if index.column():
            return None
        if role == Role.CheckStateRole:
            return Qt.CheckState.Checked if self.is_drawn(run) else Qt.CheckState.Unchecked
        swatch = QPixmap(22, 12)
        swatch.fill(Qt.GlobalColor.transparent)
        with QPainter(swatch) as painter:
            painter.setPen(run_pen(run, 3))
            painter.drawLine(1, 6, 21, 6)
        return swatch

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        run = self.table.runs[index.row()]
        if role == Role.CheckStateRole:
            self.ticks[run.facts.id] = Qt.CheckState(value) == Qt.CheckState.Checked
            self.dataChanged.emit(index, index)
            self.ticked.emit()
        elif value != run.title:
            self._keeper.change(run.facts.id, name=" ".join(value.split())[:LONGEST_NAME])
        return True


def _order(cell: Cell) -> tuple[bool, float, str]:
    return cell.number is not None, cell.number or 0, cell.text.casefold()


class RunGrid(RowTable):
    changed = Signal()  # which runs are drawn or chosen

    def __init__(self, document: Document) -> None:
        self.cells = RunModel(document)
        super().__init__("Runs", 25, self.cells)
        self.document = document
        self.setFont(font(12))
        self.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        triggers = QTableView.EditTrigger
        self.setEditTriggers(triggers.DoubleClicked | triggers.EditKeyPressed)
        heading = self.horizontalHeader()
        heading.setFont(font(12))
        heading.setDefaultAlignment(LEFT)
        heading.sectionClicked.connect(self._sort_by)
        self._shown: object = None
        self.cells.ticked.connect(self.changed)
        self.selectionModel().selectionChanged.connect(self.changed)

    def chosen(self) -> list[Run]:
        rows = sorted({index.row() for index in self.selectionModel().selectedIndexes()})
        return [self.cells.table.runs[row] for row in rows]

    def drawn(self) -> list[Run]:
        chosen = self.chosen()[:DRAWN_AT_FIRST]
        runs = (run for run in self.cells.table.runs if self.cells.is_drawn(run) or run in chosen)
        return sorted(runs, key=lambda run: run.facts.number)

    def rename(self) -> None:
        index = self.cells.index(self.cells.table.runs.index(self.chosen()[0]), 0)
        self.setCurrentIndex(index)
        self.edit(index)

    def _sort_by(self, column: int) -> None:
        heading = self.cells.table.headings[column]
        self.cells.sorting = heading, self.cells.sorting != (heading, True)
        self.sync()

    def sync(self) -> None:
        runs = self.document.runs.log.runs
        basis = runs, self.cells.sorting
        if basis == self._shown or self.state() == QTableView.State.EditingState:
            return
        self._shown, self.cells.reference = basis, runs[-1] if runs else None
        old, chosen = self.cells.table, {run.facts.id for run in self.chosen()}
        table = self._sorted(run_table(runs, scrolls=True))
        ids, old_ids = ([run.facts.id for run in each.runs] for each in (table, old))
        if (table.headings, ids) == (old.headings, old_ids):
            self.cells.table = table
            self.viewport().update()
            self.horizontalHeader().viewport().update()
        else:
            self.cells.beginResetModel()
            self.cells.table = table
            self.cells.endResetModel()
            flags = QItemSelectionModel.SelectionFlag
            for row in (row for row, id in enumerate(ids) if id in chosen):
                self.selectionModel().select(self.cells.index(row, 0), flags.Select | flags.Rows)
        for column, texts in enumerate(zip(*table.texts(), strict=True)):
            width = widest({*texts, self.cells.headerData(column, ACROSS)})
            self.setColumnWidth(column, min(width, 250) + (17 if column else 72))
        self.changed.emit()

    def closeEditor(self, *arguments: Any) -> None:
        super().closeEditor(*arguments)
        self.sync()

    def _sorted(self, table: RunTable) -> RunTable:
        heading, descending = self.cells.sorting
        column = table.headings.index(heading) if heading in table.headings else 0
        keys = [_order(row[column]) for row in table.rows]
        places = sorted(range(len(keys)), key=lambda at: keys[at], reverse=descending)
        if heading.startswith(SCORES) and (latest := self.cells.reference):
            # Runs that cannot be compared are not ranked among the others.
            places.sort(key=lambda at: table.runs[at].why_not_comparable(latest))
        runs, rows = [table.runs[at] for at in places], [table.rows[at] for at in places]
        return RunTable(table.headings, runs, rows)
