"""Every picture, in a band for each class. Only those in view are ever drawn."""

import math
import textwrap
from typing import Any

import numpy as np
from PySide6.QtCore import QModelIndex, QRectF, Qt
from PySide6.QtGui import QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QTableView

from labapp.data.pictures.dataset import PictureDataset
from labapp.data.samples import sample_of
from labapp.engine.arrays import Array
from labapp.project.naming import caption
from labapp.ui.drawing.maps import picture_image
from labapp.ui.drawing.painting import LEFT, pen
from labapp.ui.drawing.theme import look
from labapp.ui.state.document import Document
from labapp.ui.widgets.form import Choice
from labapp.ui.widgets.parts import Line, Panel, column, row, tip
from labapp.ui.widgets.table_grid import PART_NAMES, parts_of_rows
from labapp.ui.widgets.tables import GridModel, Index, ItemPainter, Role, State, TableView
from labapp.words import counted

SMALLEST, USUAL = 32, 56  # pixels, along the side of a tile
NAME_LETTERS = 28  # on one line
SHOWN = {
    ("train", "validation", "held_out", "unused"): "All",
    ("train",): "Training",
    ("held_out",): "Held out",
}


class Bands(GridModel):
    """A class has `lines` lines, which its pictures fill column by column."""

    def __init__(self, dataset: PictureDataset, parts: tuple[str, ...]) -> None:
        super().__init__()
        self.dataset, self.lines = dataset, 1
        self._parts = parts_of_rows(dataset.split, dataset.source.rows)
        rows = np.sort(np.concatenate([dataset.split.part(part) for part in parts]))
        answers = dataset.answers[rows]
        self.names = [*dataset.classes]
        self.bands: list[Array] = [rows[answers == k] for k in range(len(self.names))]
        if not self.names or (answers < 0).any():
            self.names.append("no class")
            self.bands.append(rows[answers < 0])

    def lay_out(self, lines: int) -> None:
        length = math.ceil(max(map(len, self.bands)) / lines)
        if (lines, length) != (self.lines, self.columnCount()):
            self.lines = lines
            self.reset(len(self.bands) * lines, length)

    def picture_at(self, index: Index) -> int | None:
        if not index.isValid():
            return None
        band, line = divmod(index.row(), self.lines)
        rows, place = self.bands[band], index.column() * self.lines + line
        return int(rows[place]) if place < len(rows) else None

    def part(self, picture: int) -> str:
        return PART_NAMES[self._parts[picture]]

    def data(self, index: Index, role: int = Role.DisplayRole) -> str | None:
        if role not in (Role.ToolTipRole, Role.AccessibleTextRole):
            return None
        if (picture := self.picture_at(index)) is None:
            return None
        dataset = self.dataset
        text = f"{caption(dataset, dataset.example(picture))} · {self.part(picture)}"
        text = "\n".join([text, *dataset.source.files[picture : picture + 1]])
        return tip(text) if role == Role.ToolTipRole else text

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        band, line = divmod(section, self.lines)
        if side == Qt.Orientation.Horizontal or line:
            return None
        name = " ".join(self.names[band].split())
        if role == Role.DisplayRole:
            short = textwrap.fill(name, NAME_LETTERS, max_lines=3, placeholder="…")
            return f"{short}\n{counted(len(self.bands[band]), 'picture')}"
        return tip(name) if role == Role.ToolTipRole else None


class PictureGrid(TableView):
    bands: Bands

    def __init__(self, document: Document) -> None:
        super().__init__("Pictures by class", SMALLEST)
        self.document = document
        self.setShowGrid(False)
        ItemPainter(self, self._draw_tile)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.horizontalHeader().hide()
        self.horizontalHeader().setMinimumSectionSize(SMALLEST)
        self.verticalHeader().setDefaultAlignment(LEFT)
        self.verticalHeader().setSectionsClickable(False)
        self.pressed.connect(self._choose)
        self.activated.connect(self._choose)

    def show_bands(self, bands: Bands) -> None:
        self.setModel(bands)
        self.bands = bands
        self.verticalHeader().setVisible(bool(bands.dataset.classes))
        self._lay_out()

    def _lay_out(self) -> None:
        if self.model() is None:
            return
        height = self.height() - self.horizontalScrollBar().sizeHint().height() - 4
        room = height // len(self.bands.bands)
        lines = max(1, room // USUAL)
        name_lines = min(max(map(len, self.bands.names)) // NAME_LETTERS + 1, 3)
        side = max(SMALLEST + 16 * (name_lines - 1), room // lines)
        for heading in (self.horizontalHeader(), self.verticalHeader()):
            heading.setDefaultSectionSize(side)
        self.bands.lay_out(lines)

    def _draw_tile(self, painter: QPainter, cell: QRectF, index: Index, state: State) -> None:
        bands, colours = self.bands, look.colours
        if bands.lines > 1 and index.row() // bands.lines % 2:
            painter.fillRect(cell, colours.well)
        if (picture := bands.picture_at(index)) is None:
            return
        part, tile = bands.part(picture), cell.adjusted(2, 2, -2, -2)
        painter.setOpacity(0.35 if part == "unused" else 1)
        image, side = (
            picture_image(bands.dataset.pixels[picture]),
            tile.width() * self.devicePixelRatio(),
        )
        if image.width() > 2 * side:  # picking single pixels would speckle a photograph
            image = image.scaledToWidth(int(side), Qt.TransformationMode.SmoothTransformation)
        painter.drawImage(tile, image)
        painter.setOpacity(1)
        if part == "held out":
            painter.fillRect(tile.adjusted(0, tile.height() - 4, 0, 0), colours.held_out)
        if picture == self.document.example.row:
            painter.setPen(pen(colours.accent, 3))
            painter.drawRect(cell.adjusted(1.5, 1.5, -1.5, -1.5))

    def _choose(self, index: QModelIndex) -> None:
        if (picture := self.bands.picture_at(index)) is not None:
            self.document.choose_row(picture)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()
        super().resizeEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.verticalScrollBar().maximum():
            super().wheelEvent(event)
        else:
            self.horizontalScrollBar().event(event)


class PicturesPanel(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.title, self.about = Line("heading"), Line("muted")
        self.key = Line("muted", fits_text=True)
        self.grid = PictureGrid(document)
        self.shown = Choice("Pictures to show", SHOWN.items(), width=110)
        self.shown.chosen.connect(lambda: self.show_data(self.grid.bands.dataset))
        heading = row(self.title, self.key, self.shown, grow=self.title)
        self.hold(column(heading, self.about, self.grid, gap=2, grow=self.grid), down=7)

    def show_data(self, dataset: PictureDataset) -> None:
        sample, split = sample_of(dataset.choice), dataset.split
        classes = (
            counted(len(dataset.classes), "class", "classes") if dataset.classes else "no classes"
        )
        size = f"{counted(dataset.source.rows, 'picture')}, {classes}"
        self.title.setText(f"{sample.title if sample else dataset.name}: {size}")
        hint = "Click a picture to follow it through the network."
        self.about.setText(f"{sample.description} {sample.credit}" if sample else hint)
        marks = (
            ("pink bar: held out", split.held_out),
            ("faint: unused", split.unused),
            ("sealed: hidden", split.sealed),
        )
        self.key.setText(" · ".join(text for text, rows in marks if len(rows)))
        self.grid.show_bands(Bands(dataset, self.shown.value))
