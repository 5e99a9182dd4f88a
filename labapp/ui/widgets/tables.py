"""What the lab's tables and lists share."""

import sys
from collections.abc import Callable
from functools import partial, wraps
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QRectF,
    QSize,
    Qt,
    QTimer,
)
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from labapp.engine.arrays import Array
from labapp.ui.drawing.painting import SMALL, cut_short
from labapp.ui.drawing.theme import font
from labapp.ui.widgets.parts import tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
State = QStyle.StateFlag
TOP = QModelIndex()
WIDEST_COLUMN, AROUND_CELL = 380, 14
ON_ERROR = {"data": None, "headerData": None, "flags": Qt.ItemFlag.NoItemFlags, "setData": False}


class WholeCells(QStyledItemDelegate):
    """Widens a column when a cell that is drawn does not fit. Only very long text is cut."""

    def __init__(self, table: QTableView) -> None:
        super().__init__(table)
        self._table = table

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        needed = option.fontMetrics.horizontalAdvance(option.text) + AROUND_CELL
        if needed > (width := self._table.columnWidth(index.column())):
            option.text = cut_short(option.text, width - AROUND_CELL, option.font.pixelSize())
            QTimer.singleShot(0, self, partial(self._widen, index.column(), needed))

    def _widen(self, column: int, needed: int) -> None:
        heading, width = self._table.horizontalHeader(), min(needed, WIDEST_COLUMN)
        is_stretched = heading.stretchLastSection() and column == heading.count() - 1
        if width > heading.sectionSize(column) and not is_stretched:
            heading.resizeSection(column, width)


class TableView(QTableView):
    def __init__(self, name: str, row_height: int, model: QAbstractTableModel | None = None):
        super().__init__(wordWrap=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName(name)
        self.setItemDelegate(WholeCells(self))
        if model is not None:
            model.setParent(self)
            self.setModel(model)
        self.horizontalHeader().setHighlightSections(False)
        rows = self.verticalHeader()
        rows.setHighlightSections(False)
        rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        rows.setMinimumSectionSize(row_height)
        rows.setDefaultSectionSize(row_height)
        rows.setFont(font(SMALL))


class RowTable(TableView):
    """A list with columns, whose rows are chosen whole."""

    def __init__(self, name: str, row_height: int, model: QAbstractTableModel | None = None):
        super().__init__(name, row_height, model)
        self.setShowGrid(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)


class ItemPainter(QStyledItemDelegate):
    """Has a view's items drawn by `draw`, and measured by `size` unless the view fixes that."""

    def __init__(
        self,
        view: QAbstractItemView,
        draw: Callable[[QPainter, QRectF, Index, State], None],
        size: Callable[[Index], QSize] = lambda _: QSize(),
    ) -> None:
        super().__init__(view)
        self._draw, self._size = draw, size
        view.setItemDelegate(self)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._size(index)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        self._draw(painter, QRectF(option.rect), index, option.state)
        painter.restore()


def _guarded(method: Callable[..., Any], fallback: object) -> Callable[..., Any]:
    @wraps(method)
    def guarded(*arguments: Any, **named: Any) -> Any:
        try:
            return method(*arguments, **named)
        except Exception:
            sys.excepthook(*sys.exc_info())
            return fallback

    return guarded


class GridModel(QAbstractTableModel):
    """A subclass calls `reset` when it has other rows or columns."""

    _shape = 0, 0

    def __init_subclass__(cls) -> None:
        """An exception that reaches Qt from a model crashes it, so it is reported here instead."""
        super().__init_subclass__()
        for name, fallback in ON_ERROR.items():
            if name in vars(cls):
                setattr(cls, name, _guarded(vars(cls)[name], fallback))

    def reset(self, rows: int, columns: int) -> None:
        self.beginResetModel()
        self._shape = rows, columns
        self.endResetModel()

    def rowCount(self, parent: Index = TOP) -> int:
        return self._shape[0]

    def columnCount(self, parent: Index = TOP) -> int:
        return self._shape[1]


class ListColumn(NamedTuple):
    heading: str
    text: Callable[[int], str]  # for a row of the data


class ExampleModel(GridModel):
    def __init__(self) -> None:
        super().__init__()
        self.rows: Array = np.zeros(0, int)
        self.columns: list[ListColumn] = []

    def show_rows(self, rows: Array, columns: list[ListColumn]) -> None:
        self.rows, self.columns = rows, columns
        self.reset(len(rows), len(columns))

    def data(self, index: Index, role: int = Role.DisplayRole) -> str | None:
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        text = self.columns[index.column()].text(int(self.rows[index.row()]))
        return text if role == Role.DisplayRole else tip(text)

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        is_heading = side == Qt.Orientation.Horizontal and role == Role.DisplayRole
        return self.columns[section].heading if is_heading else None
