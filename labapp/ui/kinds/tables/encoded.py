"""What the network sees of the chosen row, and the arithmetic that made it."""

import math

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from labapp.data.dataset import Example
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.encoder import NumberFeature
from labapp.project.naming import caption
from labapp.ui.drawing.painting import RIGHT
from labapp.ui.drawing.theme import font
from labapp.ui.kinds.tables.editor import changes_text
from labapp.ui.widgets.parts import Line, Message, Panel, column, label, tip

MOST_INPUTS = 1000
WIDTH_FOR_ARITHMETIC = 270


class EncodedPanel(Panel):
    def __init__(self) -> None:
        super().__init__()
        self.caption = Line("muted")
        self.changes = Message("small")
        self.inputs = QTreeWidget()
        self.inputs.setRootIsDecorated(False)
        self.inputs.setUniformRowHeights(True)
        self.inputs.setAccessibleName("What the network sees")
        self.inputs.setFont(font(12))
        self.inputs.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.inputs.setHeaderLabels(["input", "made from", "X"])
        self.inputs.headerItem().setTextAlignment(2, RIGHT)
        heading = self.inputs.header()
        heading.setStretchLastSection(False)
        heading.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        heading.setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        heading.setMaximumSectionSize(200)
        heading.setFont(font(12))
        heading.setSectionResizeMode(2, QHeaderView.ResizeMode.Fixed)
        heading.resizeSection(2, 56)
        heading_and_notes = (label("What the network sees", "heading"), self.caption, self.changes)
        self.hold(column(*heading_and_notes, self.inputs, gap=2, grow=self.inputs), down=9)
        self.setMinimumWidth(200)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """A narrow panel hides the arithmetic, so that the name and the result stay in view."""
        self.inputs.setColumnHidden(1, self.width() < WIDTH_FOR_ARITHMETIC)

    def show_example(self, dataset: TableDataset, example: Example) -> None:
        self.caption.setText(caption(dataset, example))
        sources = []
        for feature, cell in zip(dataset.encoder.features, example.raw, strict=True):
            if isinstance(feature, NumberFeature):
                used = float(feature.used(np.array(cell, float)))
                value = "gap" if cell is None else f"{cell:.7g}"
                value += f" → {used:.5g}" if used != cell else ""
                centre = round(feature.centre, 3 - math.floor(math.log10(feature.scale)))
                sign = "+" if feature.centre < 0 else "−"
                scaled = f"({value} {sign} {abs(centre):.5g}) / {feature.scale:.4g}"
                sources.append(value if (feature.centre, feature.scale) == (0, 1) else scaled)
            else:
                sources += [f"is {cell or 'missing'}"] * feature.width
        self.changes.setText(changes_text(dataset, example))
        self.inputs.clear()
        for name, source, value in zip(
            dataset.input_names[:MOST_INPUTS], sources, example.inputs[0], strict=False
        ):
            text = f"{value:.4g}" if abs(value) >= 1 else f"{round(value, 3):g}"
            line = QTreeWidgetItem(self.inputs, [name, source, text])
            line.setTextAlignment(2, RIGHT)
            line.setFlags(Qt.ItemFlag.ItemIsEnabled)
            for place in (0, 1):
                line.setToolTip(place, tip(f"{name}\n{source}"))
