"""Every number of an array, tinted on the weights' scale."""

import sys
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from labapp.engine.arrays import Array
from labapp.teaching.explainers.explanation import Grid, number
from labapp.ui.drawing.painting import RIGHT, SMALL, heat_pixels, text_width, widest
from labapp.ui.drawing.theme import font
from labapp.ui.drawing.wrapping import names_on_lines, width_on_two_lines
from labapp.ui.widgets.formula import zoom_for
from labapp.ui.widgets.parts import tip
from labapp.ui.widgets.tables import GridModel, Index, Role, TableView
from labapp.words import typed_number

TINT = 0.3  # of the scale's full strength, so that the figures stay easy to read
FIGURES, ROW, PADDING = 12, 21, 18  # pixels, before the grid grows
MEASURED = 40  # names; the rest of a long list are taken to be no wider


class _Numbers(GridModel):
    typed = Signal(int, int, float)

    def __init__(self) -> None:
        super().__init__()
        self.grid, self._limit = Grid(np.zeros((0, 0)), [], []), 1.0
        self.name_size, self.name_widths = SMALL, dict.fromkeys(Qt.Orientation, 100)

    def show_grid(self, grid: Grid) -> bool:
        """Whether it has another layout. If not, a cell that is being typed in stays open."""
        old = self.grid
        is_new = (grid.rows, grid.columns, grid.title) != (old.rows, old.columns, old.title)
        self.grid = grid
        self._limit = float(np.abs(np.nan_to_num(grid.values)).max(initial=1e-30)) / TINT
        if is_new:
            # Qt asks for many names now, and fitting them to the last grid's widths would be slow.
            widths, self.name_widths = self.name_widths, dict.fromkeys(Qt.Orientation, sys.maxsize)
            self.reset(len(grid.rows), len(grid.columns))
            self.name_widths = widths
        return is_new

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
        if role == Role.FontRole:
            return font(self.name_size)
        if role != Role.DisplayRole:
            return None
        width = self.name_widths[orientation]
        if text_width(names[section], self.name_size) <= width:
            return names[section]
        start = max(0, section // MEASURED - 1) * MEASURED
        near = tuple(names[index] for index in range(len(names))[start : start + 3 * MEASURED])
        return _fitted(near, width, self.name_size)[section - start]


@lru_cache(maxsize=16)  # Qt asks for hundreds of names, one at a time
def _fitted(names: tuple[str, ...], width: int, size: int) -> list[str]:
    return names_on_lines(names, width, 2, size)


def _some(names: Sequence[str]) -> list[str]:
    """Evenly spread, and the last few too, since long and short names may take turns."""
    count = len(names)
    places = {*range(count - 1, -1, -1 - count // MEASURED), *range(max(0, count - 8), count)}
    return [names[index] for index in sorted(places, reverse=True)]


def _longest(values: Array) -> Iterable[str]:
    """The numbers as they are written; or, of very many, stand-ins that are no shorter."""
    if values.size <= 200:
        return map(number, values.flat)
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    ends = (sizes.min(initial=1), sizes.max(initial=1), max(sizes.min(initial=1), 1e-4))
    return (number(-8.888 * 10.0 ** np.floor(np.log10(each))) for each in ends)


class NumberGrid(TableView):
    def __init__(self) -> None:
        self.numbers = _Numbers()
        super().__init__("Every number of this step", ROW, self.numbers)
        self.setObjectName("numbers")
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        for heading in (self.horizontalHeader(), self.verticalHeader()):
            heading.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            heading.setTextElideMode(Qt.TextElideMode.ElideNone)  # the model fits the names
        self.horizontalHeader().setDefaultAlignment(RIGHT)
        self.most_zoom = 1.0
        self._fitted: tuple[float, ...] = ()

    def sizeHint(self) -> QSize:
        return self.minimumSize()  # it takes what is left, and so adds no second scroll bar

    def show_grid(self, grid: Grid) -> None:
        is_new = self.numbers.show_grid(grid)
        self._fit()
        row, column = grid.current or (None, None)
        by_row, column = column is None, len(grid.columns) - 1 if column is None else column
        select = QTableView.SelectionBehavior
        self.setSelectionBehavior(select.SelectRows if by_row else select.SelectItems)
        if row is not None and (is_new or self.currentIndex() != self.numbers.index(row, column)):
            self.setCurrentIndex(self.numbers.index(row, column))
        self.viewport().update()

    def _fit(self) -> None:
        """It grows into spare room. Only whole columns show, as a cut number reads as another."""
        grid, across, down = self.numbers.grid, self.horizontalHeader(), self.verticalHeader()
        room = self.size() - QSize(*[self.verticalScrollBar().sizeHint().width() + 1] * 2)
        rows, columns = _some(grid.rows), _some(grid.columns)
        figures = widest(["−0.8888", *_longest(grid.values)], FIGURES)
        names = width_on_two_lines(rows, room.width() * 0.4) + PADDING
        column = max(figures + 8, width_on_two_lines(columns, figures + 8 - PADDING) + PADDING)
        whole = QSize(round(names + column * len(columns)), ROW * (len(rows) + 2))
        zoom = zoom_for(room, whole, 1.25 * self.most_zoom)
        zoom = max(zoom, zoom_for(room, QSize(round(names + 4 * column), 1), self.most_zoom))
        names = int(min(names * zoom, room.width() * 0.6))
        shown = max(1, int((room.width() - names) / (column * zoom)))
        is_tight = shown < len(columns) <= (room.width() - names) / (column * SMALL / FIGURES)
        if is_tight and zoom == 1:  # slightly smaller figures bring in the last column
            shown, zoom = len(columns), SMALL / FIGURES
        width = (room.width() - names) // min(shown, max(len(columns), 1))
        width = min(width, round(1.6 * column * zoom)) if shown >= len(columns) else width
        size = max(SMALL, int(SMALL * zoom))
        lines = [
            1 + (widest(each, size) > most - PADDING)
            for each, most in ((rows, names), (columns, width))
        ]
        if (fit := (zoom, names, width, *lines)) == self._fitted:
            return
        self._fitted, self.numbers.name_size = fit, size
        self.numbers.name_widths = {
            across.orientation(): width - PADDING + 4,
            down.orientation(): names - PADDING + 4,
        }
        self.setFont(font(round(FIGURES * zoom)))
        across.setDefaultSectionSize(width)
        across.setFixedHeight((size + 3) * lines[1] + size // 2 + 2)
        down.setDefaultSectionSize((size + 3) * lines[0] + size // 2 + 2)
        down.setFixedWidth(names)
        self.updateGeometries()
        for heading, bar in (
            (across, self.horizontalScrollBar()),
            (down, self.verticalScrollBar()),
        ):
            heading.setOffsetToSectionPosition(bar.value())  # Qt keeps it in the old cells' pixels

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()
        self.scrollTo(self.currentIndex())
