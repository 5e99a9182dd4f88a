"""The sentences and the vocabulary as lists, each with a search."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.data.samples import sample_of
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.sentences.encoder import SentenceEncoder
from labapp.data.sentences.sentences import Words
from labapp.data.sentences.tokens import entry, tokenise
from labapp.engine.arrays import PADDING, UNKNOWN, Array
from labapp.ui.drawing.painting import RIGHT, SMALL, draw_note, draw_text
from labapp.ui.drawing.theme import look
from labapp.ui.files.file_commands import FileCommands
from labapp.ui.kinds.sentences.drawing import MOST_IN_LINE, draw_sentence, draw_tagged, width_of
from labapp.ui.state.document import Document
from labapp.ui.widgets.form import Choice, search_field
from labapp.ui.widgets.parts import Line, Panel, button, column, label, row
from labapp.ui.widgets.table_grid import PART_NAMES, parts_of_rows
from labapp.ui.widgets.tables import ExampleModel, Index, ItemPainter, ListColumn, RowTable, State
from labapp.words import counted

LINE, MOST_TERMS = 24, 20
VOCABULARY_COLUMNS = (46, 82, 190, 56)  # pixels


def text_column(dataset: SentenceDataset) -> list[ListColumn]:
    return [ListColumn("text", lambda row: " ".join(dataset.words.sentence(row)[:200]))]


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


class SentencesPanel(Panel):
    dataset: SentenceDataset

    def __init__(self, document: Document, files: FileCommands) -> None:
        super().__init__()
        self.document, self._files = document, files
        self.title, self.about = Line("heading"), Line("muted")
        self.search = search_field("Search the sentences", clearButtonEnabled=True)
        self.search.setFixedWidth(200)
        parts = [(None, "All"), ("training", "Training"), ("held out", "Held out")]
        self.part = Choice("Part to list", parts, width=104)
        self.model = ExampleModel()
        self.list = RowTable("Sentences", LINE, self.model)
        self.list.horizontalHeader().setStretchLastSection(True)
        self.list.horizontalHeader().hide()
        ItemPainter(self.list, self._draw_line)
        help = "Change the encoding and more"
        self.reading = button("How it was read…", files.read_again, "quiet", help)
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
        self.dataset = dataset
        self.parts = np.take(PART_NAMES, parts_of_rows(dataset.split, dataset.source.rows))
        sample, hint = sample_of(dataset.choice), "Click a sentence to see it in full below."
        self.about.setText(f"{sample.description} {sample.credit}" if sample else hint)
        self.reading.setVisible(self._files.can_read_again())
        self._name = sample.title if sample else dataset.name
        self._fill()

    def _fill(self) -> None:
        dataset, part = self.dataset, self.part.value
        is_wanted = self.parts == part if part else self.parts != "sealed"
        rows = np.flatnonzero(is_wanted & holding(dataset, self.search.text()))
        scrolled = self.list.verticalScrollBar().value()
        self.model.show_rows(rows, text_column(dataset))
        self.list.verticalScrollBar().setValue(scrolled)
        some = f"{len(rows):,} of " if len(rows) < dataset.source.rows else ""
        self.title.setText(f"{self._name}: {some}{counted(dataset.source.rows, 'sentence')}")
        self.show_row(self.document.example.row)

    def show_row(self, row: int | None) -> None:
        if len(places := np.flatnonzero(self.model.rows == row)):
            self.list.setCurrentIndex(self.model.index(int(places[0]), 0))
        else:
            self.list.clearSelection()

    def _draw_line(self, painter: QPainter, line: QRectF, index: Index, state: State) -> None:
        dataset, colours, number = self.dataset, look.colours, int(self.model.rows[index.row()])
        part, answers = str(self.parts[number]), dataset.answers_of(np.array([number])).tolist()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if state & State.State_Selected:
            painter.fillRect(line, colours.tint)
        draw_note(painter, QRectF(line.x(), line.y(), 40, LINE), f"{number + 1:,}", RIGHT)
        shade = colours.held_out if part == "held out" else colours.muted
        draw_text(painter, QRectF(line.x() + 48, line.y(), 58, LINE), part, shade, SMALL)
        line.adjust(108, 2, 0, -2)
        if not dataset.per_word:
            width = min(max(map(width_of, dataset.classes[:30])) + 10, line.width() / 2)
            if (answer := answers[0]) >= 0:
                box = QRectF(line.x(), line.y(), width, line.height())
                draw_tagged(painter, box, dataset.classes[answer], look.class_colour(answer))
            line.adjust(width + 6, 0, 0, 0)
        words = dataset.words.sentence(number, MOST_IN_LINE + 1)
        draw_sentence(painter, line, dataset, words, answers if dataset.per_word else None)

    def _choose(self) -> None:
        for index in self.list.selectedIndexes():
            if (row := int(self.model.rows[index.row()])) != self.document.example.row:
                self.document.choose_row(row)


def one_hot_text(encoder: SentenceEncoder, index: int, typed: str = "") -> str:
    """Such as (0×57, 1, 0×943, 1, 0×6). The word that was typed keeps its capitals."""
    ones, size = [index], len(encoder.vocabulary)
    if encoder.word_shapes:
        word = typed if typed and encoder.index(typed) == index else encoder.vocabulary[index]
        ones += [] if index == PADDING else [size + encoder.shape(word)]
        size += len(encoder.shapes)
    gaps = (np.diff([-1, *ones, size]) - 1).tolist()
    zeros = ["0, " * gap if gap <= 2 else f"0×{gap}, " for gap in gaps]
    return f"({'1, '.join(zeros).removesuffix(', ')})"


class VocabularyPanel(Panel):
    """The words that the network knows, each with its index and its one-hot vector."""

    def __init__(self) -> None:
        super().__init__()
        self.search = search_field("Search the vocabulary", clearButtonEnabled=True)
        self.about, self.model = Line("muted"), ExampleModel()
        self.table = RowTable("Vocabulary", LINE, self.model)
        scroll_bar = self.table.verticalScrollBar().sizeHint().width()
        self.table.setMinimumWidth(sum(VOCABULARY_COLUMNS) + scroll_bar + 4)
        heading = row(label("Vocabulary", "heading"), self.search, grow=self.search)
        self.hold(column(heading, self.about, self.table, gap=3, grow=self.table), down=7)
        self.search.textChanged.connect(self._fill)

    def show_encoder(self, encoder: SentenceEncoder) -> None:
        self._encoder = encoder
        self._fill()

    def _fill(self) -> None:
        encoder, text = self._encoder, self.search.text().strip()
        size = len(encoder.vocabulary)
        found = encoder.search(text) if text else range(size)
        about = f"{counted(size, 'entry', 'entries')} from training."
        if text and encoder.index(text) == UNKNOWN:
            found, about = [UNKNOWN, *(each for each in found if each != UNKNOWN)], "It is unknown."
        if encoder.word_shapes:
            shape = f", “{encoder.shapes[encoder.shape(text)]}”" if text else ""
            about += f" The second 1 is the shape{shape}."
        self.about.setText(about)
        columns = [
            ListColumn("index", str),
            ListColumn("word", lambda index: encoder.vocabulary[index]),
            ListColumn("one-hot vector", lambda index: one_hot_text(encoder, index, text)),
            ListColumn(
                "count", lambda index: f"{encoder.times(index):,}" if index > UNKNOWN else ""
            ),
        ]
        self.model.show_rows(np.array(found), columns)
        for place, width in enumerate(VOCABULARY_COLUMNS):
            self.table.setColumnWidth(place, width)
