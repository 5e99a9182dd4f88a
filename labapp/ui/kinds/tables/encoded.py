"""What the network sees of the chosen row, and the arithmetic that made it."""

import math

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from labapp.data.dataset import Example
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.encoder import Cell, Feature, NumberFeature
from labapp.data.tables.table import quoted
from labapp.project.naming import caption
from labapp.ui.drawing.painting import RIGHT, cut_short, short_names, widest
from labapp.ui.drawing.theme import font
from labapp.ui.kinds.tables.editor import changes_text
from labapp.ui.widgets.parts import Message, Panel, column, label, tip

MOST_INPUTS = 1000
AROUND_TEXT = 18
ONE_HOT = "A category makes one input for each of its values: 1 for yes, 0 for no."


def _rounded(value: float, figures: int) -> str:
    """Such as 144100, where the usual format gives 1.441e+05."""
    return f"{float(f'{value:.{figures}g}'):.10g}"


def _sources(feature: Feature, cell: Cell) -> list[str]:
    """How each of the feature's inputs is made from the cell."""
    if not isinstance(feature, NumberFeature):
        holds = "is empty" if cell is None else f"says {quoted([str(cell)])}"
        holds += f" → {quoted([feature.fill])}" if cell is None and feature.fill else ""
        return [f"{'yes' if hot else 'no'}, the cell {holds}" for hot in feature.encode_cell(cell)]
    used = float(feature.used(np.array(cell, float)))
    value = "gap" if cell is None else f"{cell:.7g}"
    value += f" → {_rounded(used, 5)}" if used != cell else ""
    if (feature.centre, feature.scale) == (0, 1):
        return [value]
    centre = round(feature.centre, 3 - math.floor(math.log10(feature.scale)))
    sign = "+" if feature.centre < 0 else "−"
    return [f"({value} {sign} {_rounded(abs(centre), 5)}) / {_rounded(feature.scale, 4)}"]


class EncodedPanel(Panel):
    def __init__(self) -> None:
        super().__init__()
        self.caption, self.changes = Message("muted"), Message("small")
        self._lines: list[tuple[str, str, str]] = []
        self.inputs = QTreeWidget()
        self.inputs.setRootIsDecorated(False)
        self.inputs.setUniformRowHeights(True)
        self.inputs.setAccessibleName("What the network sees")
        self.inputs.setHeaderLabels(["input", "made from", "X"])
        self.inputs.headerItem().setTextAlignment(2, RIGHT)
        heading = self.inputs.header()
        heading.setStretchLastSection(False)
        heading.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        heading.setFont(font(12))
        heading_and_notes = (label("What the network sees", "heading"), self.caption, self.changes)
        self.hold(column(*heading_and_notes, self.inputs, gap=2, grow=self.inputs), down=9)
        self.setMinimumWidth(200)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fill()

    def show_example(self, dataset: TableDataset, example: Example) -> None:
        features = dataset.encoder.features
        pairs = zip(features, example.raw, strict=True)
        sources = (source for feature, cell in pairs for source in _sources(feature, cell))
        values = (f"{x:.4g}" if abs(x) >= 1 else f"{round(x, 3):g}" for x in example.inputs[0])
        self._lines = list(zip(dataset.input_names[:MOST_INPUTS], sources, values, strict=False))
        has_category = not all(isinstance(each, NumberFeature) for each in features)
        self.caption.setText(caption(dataset, example))
        self.changes.setText(f"{changes_text(dataset, example)} {ONE_HOT * has_category}".strip())
        self._fill()

    def _fill(self) -> None:
        """As large as fits. In a narrow panel, the arithmetic goes below the input's name."""
        self.inputs.clear()
        if not self._lines:
            return
        room, columns = self.width() - 40, list(zip(*self._lines, strict=True))
        for size in (18, 15, 12):
            widths = [widest(texts, size) + AROUND_TEXT for texts in columns]
            if sum(widths) <= room and 2 * size * len(self._lines) <= self.height() - 110:
                break
        is_narrow, room = sum(widths) > room, room - widths[2] - AROUND_TEXT
        self.inputs.setFont(font(size))
        self.inputs.setColumnHidden(1, is_narrow)
        for place in (1, 2):
            self.inputs.setColumnWidth(place, widths[place])
        names = short_names(columns[0], room, size)
        for (name, source, value), short in zip(self._lines, names, strict=True):
            first = f"{short}\n{cut_short(f'  {source}', room, size)}" if is_narrow else name
            line = QTreeWidgetItem(self.inputs, [first, source, value])
            line.setTextAlignment(2, RIGHT)
            line.setFlags(Qt.ItemFlag.ItemIsEnabled)
            line.setToolTip(0, tip(f"{name}\n{source}"))
