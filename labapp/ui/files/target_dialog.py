"""Asks which column to predict, when the table does not make it clear."""

from html import escape

import numpy as np
from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QTextDocument
from PySide6.QtWidgets import (
    QDialog,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from labapp.background import Cancelled
from labapp.data.tables.advice import propose_task
from labapp.data.tables.ranking import holds_years
from labapp.data.tables.table import Column
from labapp.ui.drawing.theme import look
from labapp.ui.widgets.parts import STRETCH, Panel, button, column, label, row
from labapp.words import brief, counted

QUESTION = "What should it predict?"
CLASSES_SHOWN = 4
FEWEST_TO_SEARCH = 9
NAME, SUMMARY = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleDescriptionRole
Index = QModelIndex | QPersistentModelIndex


def summary(target: Column) -> str:
    if propose_task(target) == "regression":
        ends = np.nanmin(target.values), np.nanmax(target.values)
        low, high = (f"{end:,.0f}" if 1000 <= abs(end) < 1e9 else brief(end) for end in ends)
        text = f"a number from {low} to {high}"
        if holds_years(target):
            text = text.replace(",", "")
    else:
        names = [each if len(each) <= 30 else each[:29] + "…" for each in target.labels]
        more = ", …" if len(names) > CLASSES_SHOWN else ""
        text = (
            f"{counted(len(names), 'class', 'classes')}: {', '.join(names[:CLASSES_SHOWN])}{more}"
        )
    return text + (f"; missing in {counted(target.missing, 'row')}" if target.missing else "")


class _NameOverSummary(QStyledItemDelegate):
    """Qt's own rows would cut short a long name that has no spaces."""

    def __init__(self, view: QListWidget) -> None:
        super().__init__(view)
        self._view = view

    def _page(self, index: Index) -> QTextDocument:
        page = QTextDocument(defaultFont=self._view.font(), documentMargin=6)
        page.setHtml(
            f"<b style='font-weight: 600; color: {look.colours.ink}'>{escape(index.data(NAME))}</b><br>"
            f"<span style='color: {look.colours.muted}'>{escape(index.data(SUMMARY))}</span>"
        )
        page.setTextWidth(self._view.viewport().width())
        return page

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._page(index).size().toSize()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(look.colours.accent))
            painter.setBrush(QColor(look.colours.tint))
            painter.drawRoundedRect(option.rect.toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
        painter.translate(option.rect.topLeft())
        self._page(index).drawContents(painter)
        painter.restore()


class TargetDialog(QDialog):
    def __init__(self, parent: QWidget, data_name: str, candidates: list[Column]) -> None:
        super().__init__(parent)
        self.setWindowTitle(data_name)
        self.resize(520, 480)
        self.list = QListWidget()
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.list.setAccessibleName(QUESTION)
        self.list.setItemDelegate(_NameOverSummary(self.list))
        self.list.setLayoutMode(QListWidget.LayoutMode.Batched)
        self.list.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for each in candidates:
            QListWidgetItem(each.name, self.list).setData(SUMMARY, summary(each))
        self.list.setCurrentRow(0)
        self.list.itemDoubleClicked.connect(self.accept)
        self.search = QLineEdit(placeholderText="Find a column")
        self.search.setAccessibleName(self.search.placeholderText())
        self.search.textChanged.connect(self._narrow)
        self.use = button("Predict this", self.accept, "primary")
        self.use.setDefault(True)
        layout = column(
            label(QUESTION, "heading"),
            label("The likeliest is first. You can change it later on the Data page.", "muted"),
            self.search,
            Panel().hold(column(self.list), 5, 5),
            row(STRETCH, button("Cancel", self.reject), self.use),
        )
        layout.setContentsMargins(13, 13, 13, 13)
        self.setLayout(layout)
        self.search.setVisible(len(candidates) >= FEWEST_TO_SEARCH)
        self.list.setFocus()

    def _narrow(self, text: str) -> None:
        wanted, found = text.strip().casefold(), []
        for item in map(self.list.item, range(self.list.count())):
            item.setHidden(wanted not in item.text().casefold())
            if not item.isHidden():
                found.append(item)
        if found:  # the shortest name is the closest match: "gene 1" before "gene 10"
            closest = min(found, key=lambda item: len(item.text())) if wanted else found[0]
            self.list.setCurrentItem(closest)
        self.use.setEnabled(bool(found))


def ask_for_target(parent: QWidget, data_name: str, candidates: list[Column]) -> str:
    dialog = TargetDialog(parent, data_name, candidates)
    accepted = dialog.exec()
    dialog.deleteLater()
    if not accepted:
        raise Cancelled
    return candidates[dialog.list.currentRow()].name
