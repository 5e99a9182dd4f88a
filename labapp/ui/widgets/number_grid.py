"""Every number of an array, tinted on the weights' scale."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from labapp.teaching.explainers.explanation import Grid, number
from labapp.ui.drawing.painting import RIGHT, SMALL, heat_pixels
from labapp.ui.drawing.theme import font
from labapp.ui.widgets.parts import tip
from labapp.ui.widgets.tables import TOP, Index, Role, TableView
from labapp.words import typed_number

TINT = 0.3  # of the scale's full strength, so that the figures stay easy to read
NARROW, WIDE = 74, 82  # a column's width, in pixels


class _Numbers(QAbstractTableModel):
    typed = Signal(int, int, float)

    def __init__(self) -> None:
        super().__init__()
        self.grid, self._limit = Grid(np.zeros((0, 0)), [], []), 1.0

    def show_grid(self, grid: Grid) -> bool:
        """Whether it has another layout. If not, a cell that is being typed in stays open."""
        old = self.grid
        is_new = (grid.rows, grid.columns, grid.title) != (old.rows, old.columns, old.title)
        if is_new:
            self.beginResetModel()
        self.grid = grid
        self._limit = float(np.abs(np.nan_to_num(grid.values)).max(initial=1e-30)) / TINT
        if is_new:
            self.endResetModel()
        return is_new

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self.grid.rows)

    def columnCount(self, parent: Index = TOP) -> int:
        return len(self.grid.columns)

    def flags(self, index: Index) -> Qt.ItemFlag:
        usual = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return usual | Qt.ItemFlag.ItemIsEditable if self.grid.is_editable else usual

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == 7:  # alignment; plain numbers, as this runs for every role of every cell drawn
            return RIGHT
        if role not in (0, 2, 8):  # text, text to edit, background
            return None
        value = self.grid.values[index.row(), index.column()]
        if role != 8:
            return "" if np.isnan(value) else number(value)
        if self.grid.is_tinted:
            return QColor(int(heat_pixels(np.array([value]), self._limit)[0]) & 0xFFFFFF)
        return None

    def setData(self, index: Index, text: Any, role: int = Role.EditRole) -> bool:
        if text != self.data(index):
            value = typed_number(text)
            self.typed.emit(
                index.row(), index.column(), np.nan if isinstance(value, str) else value
            )
        return True

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        names = self.grid.columns if orientation == Qt.Orientation.Horizontal else self.grid.rows
        if role == Role.ToolTipRole:
            return tip(names[section])
        return names[section] if role == Role.DisplayRole else None


class NumberGrid(TableView):
    def __init__(self) -> None:
        self.numbers = _Numbers()
        super().__init__("Every number of this step", 21, self.numbers)
        self.setObjectName("numbers")
        self.setFont(font(12))
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        for heading in (self.horizontalHeader(), self.verticalHeader()):
            heading.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            heading.setTextElideMode(Qt.TextElideMode.ElideRight)
            heading.setFont(font(SMALL))
        self.horizontalHeader().setDefaultAlignment(RIGHT)
        self.verticalHeader().setMaximumWidth(130)

    def show_grid(self, grid: Grid) -> None:
        is_new = self.numbers.show_grid(grid)
        self._fit_columns()
        row, column = grid.current or (None, None)
        by_row, column = column is None, len(grid.columns) - 1 if column is None else column
        select = QTableView.SelectionBehavior
        self.setSelectionBehavior(select.SelectRows if by_row else select.SelectItems)
        if row is not None and (is_new or self.currentIndex() != self.numbers.index(row, column)):
            self.setCurrentIndex(self.numbers.index(row, column))
        self.viewport().update()

    def _fit_columns(self) -> None:
        """A column cut by the edge shows a wrong number, so columns narrow a little to fit."""
        share = self.viewport().width() // max(1, self.numbers.columnCount())
        width = share if NARROW <= share < WIDE else WIDE
        if width != self.horizontalHeader().defaultSectionSize():
            self.horizontalHeader().setDefaultSectionSize(width)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()
        self.scrollTo(self.currentIndex())
