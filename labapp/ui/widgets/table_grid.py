"""A table's cells under a heading that sums each column up. Only what is on screen is looked at."""

from typing import Any

import numpy as np
from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from labapp.data.split import Split
from labapp.data.tables import advice
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.table import Column, Table
from labapp.engine.arrays import Array
from labapp.ui.drawing.painting import LEFT, RIGHT, SMALL, draw_text, text_width
from labapp.ui.drawing.theme import font, look
from labapp.ui.widgets.parts import tip
from labapp.ui.widgets.tables import WIDEST_COLUMN, GridModel, Index, Role, TableView
from labapp.words import brief

PARTS = {
    "train": "training",
    "validation": "validation",
    "held_out": "held out",
    "sealed": "sealed",
    "unused": "unused",
}
PART_NAMES = (*PARTS.values(), "left out")
BARS = 16
ROOM_TO_WIDEN = 60  # kept free for a column that meets a longer cell


def parts_of_rows(split: Split, rows: int) -> Array:
    """For each row, the place of its part in `PART_NAMES`."""
    parts = np.full(rows, len(PARTS), np.uint8)
    for number, part in enumerate(PARTS):
        parts[split.part(part)] = number
    return parts


class TableModel(GridModel):
    def __init__(self) -> None:
        super().__init__()
        self.table = Table("", (), 0)
        self.choice: TableChoice | None = None
        self._parts: Array | None = None
        self._columns: dict[int, tuple[Column, Array]] = {}

    def show_table(self, table: Table, choice: TableChoice | None, split: Split | None) -> None:
        is_new = table is not self.table
        self.table, self.choice, self._columns = table, choice, {}
        self._parts = parts_of_rows(split, table.rows) if split else None
        if is_new:
            self.reset(table.rows, len(table.columns))

    def summed_up(self, index: int) -> tuple[Column, Array]:
        """The column as the student has it, and the heights of its histogram."""
        if index not in self._columns:
            column = self.table.columns[index]
            column = self.choice.column(self.table, column.name) if self.choice else column
            self._columns[index] = column, _histogram(column)
        return self._columns[index]

    def role_of(self, index: int) -> str:
        return self.choice.role(self.table.columns[index].name) if self.choice else ""

    def part_of(self, row: int) -> str:
        return "" if self._parts is None else PART_NAMES[self._parts[row]]

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (0, 7, 9):  # its text, alignment and colour; this runs for every cell drawn
            return None
        column, _ = self.summed_up(index.column())
        row = index.row()
        if role == 7:
            return RIGHT if column.type == "number" else LEFT
        if role == 0:
            return "•••" if self.part_of(row) == "sealed" else column.cell(row)[:200]
        if self.role_of(index.column()) == "ignored" or self.part_of(row) in ("left out", "unused"):
            return QColor(look.colours.faint)
        spelling = column.cells[row]
        is_gap = (
            np.isnan(column.values[spelling])
            if column.type == "number"
            else column.absent[spelling]
        )
        return QColor(look.colours.warning) if is_gap else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Vertical:
            if role == Role.ForegroundRole and self.part_of(section) == "held out":
                return QColor(look.colours.held_out)
            return f"{section + 1:,}  {self.part_of(section)}" if role == Role.DisplayRole else None
        if role == Role.ToolTipRole:
            return tip(self._describe(section))
        return self.table.columns[section].name if role == Role.DisplayRole else None

    def _describe(self, index: int) -> str:
        column, _ = self.summed_up(index)
        lines = [column.name]
        known = column.values[~np.isnan(column.values)]
        if column.type == "number" and len(known):
            lines.append(f"from {brief(known.min(), 4)} to {brief(known.max(), 4)}")
        elif column.type == "category":
            lines.append(f"{len(column.labels):,} values: {', '.join(column.labels[:8])[:200]}")
        if self.role_of(index) == "ignored" and (reason := advice.reason_to_ignore(column)):
            lines.append(f"Ignored because {reason}.")
        return "\n".join(lines)


def _histogram(column: Column) -> Array:
    if column.type in ("number", "date"):
        known = ~np.isnan(column.values)
        values = np.clip(column.values[known], -1e300, 1e300)
        if not len(values) or values.min() == values.max():
            return np.ones(min(len(values), 1))
        bins = np.minimum((values - values.min()) / np.ptp(values) * BARS, BARS - 1).astype(int)
        return np.bincount(bins, column.counts[known], BARS)
    if column.type == "category" and len(column.spellings) < 10_000:
        return np.bincount(column.codes + 1)[1 : 2 * BARS + 1]
    return np.zeros(0)


class _Heading(QHeaderView):
    def __init__(self, cells: TableModel) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._cells = cells
        self.setSectionsClickable(True)

    def sizeHint(self) -> QSize:
        return QSize(100, 84)

    def paintSection(self, painter: QPainter, rect: QRect, index: int) -> None:
        colours, role = look.colours, self._cells.role_of(index)
        column, heights = self._cells.summed_up(index)
        chosen = any(
            r.top() == 0 and r.bottom() > 0 and r.left() <= index <= r.right()
            for r in self.selectionModel().selection().toList()
        )
        painter.fillRect(rect, colours.tint if chosen else colours.panel)
        painter.fillRect(rect.adjusted(0, rect.height() - 1, 0, 0), colours.edge)
        painter.fillRect(rect.adjusted(rect.width() - 1, 0, 0, 0), colours.line)
        tone = {"target": colours.accent, "ignored": colours.faint}.get(role, colours.muted)
        line = QRectF(rect.left() + 7, rect.top() + 3, rect.width() - 13, 17)
        ink = colours.faint if role == "ignored" else colours.ink
        draw_text(painter, line, column.name, ink, bold=True)
        kind = " · ".join(filter(None, [column.type, role]))
        draw_text(painter, line.translated(0, 16), kind, tone, SMALL, bold=role == "target")
        gaps = f"{column.missing:,} missing" if column.missing else "none missing"
        ink = colours.warning if column.missing else colours.faint
        draw_text(painter, line.translated(0, 62), gaps, ink, SMALL)
        width = min(line.width() / max(len(heights), 1), 22)
        fill = {"ignored": colours.line, "target": tone}.get(role or "", colours.faint)
        for place, height in enumerate(25 * heights / max(heights.max(initial=0), 1)):
            tall = max(height, 1) if height else 0
            bar = QRectF(line.left() + place * width, rect.top() + 64 - tall, width - 1, tall)
            painter.fillRect(bar, fill)


class TableGrid(TableView):
    def __init__(self) -> None:
        self.cells = TableModel()
        super().__init__("Table", 23, self.cells)
        self.setHorizontalHeader(_Heading(self.cells))
        self._padding = 0  # added to each column, so that a few columns fill a wide pane
        self.setFont(font(12))
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)

    def show_table(
        self, table: Table, choice: TableChoice | None, split: Split | None = None
    ) -> None:
        is_new = table is not self.cells.table
        self.cells.show_table(table, choice, split)
        numbers = text_width(f"{table.rows:,}", bold=True)
        self.verticalHeader().setFixedWidth(numbers + (74 if split else 20))
        for index, column in enumerate(table.columns if is_new else ()):
            heading = text_width(column.name, bold=True) + 18
            self.setColumnWidth(index, min(max(heading, 122), WIDEST_COLUMN))
        if is_new:
            self._padding = 0
            self._fill_width()
        for part in (self, self.horizontalHeader(), self.verticalHeader()):
            part.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fill_width()

    def _fill_width(self) -> None:
        heading = self.horizontalHeader()
        spare = self.viewport().width() - heading.length() - ROOM_TO_WIDEN
        if more := max(spare // max(heading.count(), 1), -self._padding):
            self._padding += more
            for index in range(heading.count()):
                self.setColumnWidth(index, self.columnWidth(index) + more)

    def selected_columns(self) -> list[str]:
        ranges = self.selectionModel().selection().toList()
        indices = sorted(
            {index for each in ranges for index in range(each.left(), each.right() + 1)}
        )
        return [self.cells.table.columns[index].name for index in indices]
