"""Every sentence with its tags, and a search among them."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from labapp.data.samples import sample_of
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.sentences.sentences import Words
from labapp.data.sentences.tokens import entry, tokenise
from labapp.engine.arrays import Array
from labapp.ui.drawing.painting import RIGHT, draw_text
from labapp.ui.drawing.theme import look
from labapp.ui.files.file_commands import FileCommands
from labapp.ui.kinds.sentences.drawing import MOST_IN_LINE, draw_sentence, draw_tagged, width_of
from labapp.ui.pages.test.examples import ExampleModel, Index, ListColumn
from labapp.ui.state.document import Document
from labapp.ui.widgets.form import Choice
from labapp.ui.widgets.parts import Line, Panel, button, column, row
from labapp.ui.widgets.table_grid import PARTS
from labapp.words import counted

LINE, MOST_TERMS = 24, 20


def search_field(name: str) -> QLineEdit:
    field = QLineEdit(placeholderText=name, clearButtonEnabled=True)
    field.setObjectName("search")
    field.setAccessibleName(name)
    return field


def plain_table(model: ExampleModel, name: str) -> QTableView:
    table = QTableView(showGrid=False, wordWrap=False)
    table.setTabKeyNavigation(False)
    table.setModel(model)
    table.setAccessibleName(name)
    table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    table.verticalHeader().hide()
    table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    table.verticalHeader().setDefaultSectionSize(LINE)
    table.horizontalHeader().setStretchLastSection(True)
    return table


@lru_cache(maxsize=1)
def _entries(words: Words) -> list[str]:
    return [*map(entry, words.spellings)]


def holding(dataset: SentenceDataset, text: str) -> Array:
    """For each sentence, whether every word of the text starts one of its words."""
    words, found = dataset.words, np.ones(dataset.source.rows, bool)
    for term in map(entry, tokenise(text)[:MOST_TERMS]):
        matches = np.array([each.startswith(term) for each in _entries(words)])
        so_far = np.append(0, matches[words.cells].cumsum())
        found &= np.diff(so_far[words.starts]) > 0
    return found


class _Sentence(QStyledItemDelegate):
    def __init__(self, panel: "SentencesPanel") -> None:
        super().__init__(panel)
        self._panel = panel

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, LINE)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        panel, colours, line = self._panel, look.colours, QRectF(option.rect)
        dataset, number = panel.dataset, int(panel.model.rows[index.row()])
        part, answers = panel.parts[number], dataset.answers_of(np.array([number])).tolist()
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(line, colours.tint)
        draw_text(
            painter,
            QRectF(line.x(), line.y(), 40, LINE),
            f"{number + 1:,}",
            colours.muted,
            11,
            align=RIGHT,
        )
        shade = colours.held_out if part == "held_out" else colours.muted
        draw_text(
            painter,
            QRectF(line.x() + 48, line.y(), 58, LINE),
            PARTS.get(part, "left out"),
            shade,
            11,
        )
        line.adjust(108, 2, 0, -2)
        if not dataset.per_word:
            width = min(max(map(width_of, dataset.classes[:30])) + 10, 120)
            if (label := answers[0]) >= 0:
                box = QRectF(line.x(), line.y(), width, line.height())
                draw_tagged(painter, box, dataset.classes[label], look.class_colour(label))
            line.adjust(width + 6, 0, 0, 0)
        words = dataset.words.sentence(number)[: MOST_IN_LINE + 1]
        draw_sentence(painter, line, dataset, words, answers if dataset.per_word else None)
        painter.restore()


class SentencesPanel(Panel):
    dataset: SentenceDataset

    def __init__(self, document: Document, files: FileCommands) -> None:
        super().__init__()
        self.document, self._files = document, files
        self.title, self.about = Line("heading"), Line("muted")
        self.search = search_field("Search the sentences")
        self.search.setFixedWidth(200)
        self.part = Choice(
            "Part to list", [(None, "All"), ("train", "Training"), ("held_out", "Held out")]
        )
        self.part.setFixedWidth(104)
        self.model = ExampleModel()
        self.list = plain_table(self.model, "Sentences")
        self.list.horizontalHeader().hide()
        self.list.setItemDelegate(_Sentence(self))
        self.reading = button(
            "How it was read…", files.read_again, "quiet", "Change the encoding and more"
        )
        heading = row(self.title, self.reading, self.part, self.search, gap=6, grow=self.title)
        self.hold(column(heading, self.about, self.list, gap=3, grow=self.list), down=7)
        self._searched_data: str | None = None
        self.search.textChanged.connect(self._fill)
        self.part.chosen.connect(self._fill)
        self.list.selectionModel().selectionChanged.connect(self._choose)

    def show_data(self, dataset: SentenceDataset) -> None:
        if dataset.name != self._searched_data:
            self._searched_data = dataset.name
            self.search.clear()
        self.dataset, self.parts = dataset, np.full(dataset.source.rows, "", "U10")
        for part in PARTS:
            self.parts[dataset.split.part(part)] = part
        sample, hint = sample_of(dataset.choice), "Click a sentence to see it in full below."
        self.about.setText(f"{sample.description} {sample.credit}" if sample else hint)
        self.reading.setVisible(self._files.can_read_again())
        self._name = sample.title if sample else dataset.name
        self._fill()

    def _fill(self) -> None:
        dataset, part = self.dataset, self.part.options[self.part.currentIndex()][0]
        is_wanted = self.parts == part if part else self.parts != "sealed"
        rows = np.flatnonzero(is_wanted & holding(dataset, self.search.text()))
        scrolled = self.list.verticalScrollBar().value()
        text = ListColumn("sentence", lambda row: " ".join(dataset.words.sentence(row)[:200]))
        self.model.show_rows(rows, [text])
        self.list.verticalScrollBar().setValue(scrolled)
        some = f"{len(rows):,} of " if len(rows) < dataset.source.rows else ""
        self.title.setText(f"{self._name}: {some}{counted(dataset.source.rows, 'sentence')}")
        self.show_row(self.document.example.row)

    def show_row(self, row: int | None) -> None:
        if len(places := np.flatnonzero(self.model.rows == row)):
            self.list.setCurrentIndex(self.model.index(int(places[0]), 0))
        else:
            self.list.clearSelection()

    def _choose(self) -> None:
        for index in self.list.selectedIndexes():
            if (row := int(self.model.rows[index.row()])) != self.document.example.row:
                self.document.choose_row(row)
