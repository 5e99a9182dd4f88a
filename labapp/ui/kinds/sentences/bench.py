"""The Test page for sentences: the scores above, and the mistakes and a line to type in below."""

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QListView,
    QStackedWidget,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from labapp.data.dataset import Dataset
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.sentences.reading import CONLL_SUFFIXES
from labapp.data.tables.reading import TABLE_SUFFIXES
from labapp.tasks import Tagging
from labapp.tasks.base import Predictions
from labapp.tasks.mistakes import Listing
from labapp.tasks.tagging import TaggedWords
from labapp.ui.drawing.painting import draw_text
from labapp.ui.drawing.theme import look
from labapp.ui.files.file_dialogs import ask_for_folder, ask_what_to_open
from labapp.ui.kinds.sentences.drawing import MORE, draw_sentence
from labapp.ui.kinds.sentences.entities import ByTypeView, EntityScoresView
from labapp.ui.kinds.sentences.unrolled import UnrolledView
from labapp.ui.kinds.sentences.words import SentenceView
from labapp.ui.pages.test.bench import Bench
from labapp.ui.pages.test.classes import ConfusionView, PerClassView
from labapp.ui.pages.test.examples import ExampleList, ExampleTable, Index, ListColumn
from labapp.ui.pages.test.new_files import PredictButton
from labapp.ui.pages.test.scores import ScoresView
from labapp.ui.state.document import Document
from labapp.ui.views.pane import Pane
from labapp.ui.widgets.parts import Panel, aside, column, row, splitter
from labapp.words import counted

WORDS_BEFORE = 7  # of a mistake, so that it is in sight however long its sentence is


def text_column(dataset: SentenceDataset) -> list[ListColumn]:
    return [ListColumn("text", lambda row: " ".join(dataset.words.sentence(row)[:200]))]


class _Mistake(QStyledItemDelegate):
    def __init__(self, mistakes: "WordMistakes") -> None:
        super().__init__(mistakes)
        self._mistakes = mistakes

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, 44)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        mistakes, cell = self._mistakes, QRectF(option.rect)
        number, network = int(mistakes.model.rows[index.row()]), mistakes.results["network"]
        place, position = mistakes.word_of(number)
        first = max(0, position - WORDS_BEFORE)
        words = mistakes.dataset.words.sentence(number)[first:]
        shown = slice(place - position + first, place - position + first + len(words))
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(cell, look.colours.tint)
        line = QRectF(cell.x() + 4, cell.y() + 4, cell.width() - 8, 19)
        if first:
            draw_text(painter, line, MORE)
        said, truth = network.guesses[shown].tolist(), network.answers[shown].tolist()
        draw_sentence(
            painter,
            line.adjusted(14 if first else 0, 0, 0, 0),
            mistakes.dataset,
            words,
            said,
            truth,
        )
        draw_text(painter, line.translated(0, 19), mistakes.remark(number), look.colours.muted, 11)
        painter.restore()


class WordMistakes(ExampleList):
    """Each sentence wears the network's tags, with the wrong ones ringed."""

    def __init__(self, document: Document) -> None:
        sentences = QListView(uniformItemSizes=True)
        sentences.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        super().__init__(document, sentences)
        sentences.setItemDelegate(_Mistake(self))
        self.lists.setFixedWidth(290)

    def _list(self, dataset: Dataset, results: dict[str, Predictions], listing: Listing) -> None:
        assert isinstance(dataset, SentenceDataset)
        self.dataset, self.results = dataset, results
        rows = results["network"].rows[listing.places]
        firsts = np.sort(np.unique(rows, return_index=True)[1])  # a sentence is listed once
        self._places = dict(
            zip(rows[firsts].tolist(), listing.places[firsts].tolist(), strict=True)
        )
        self.model.show_rows(rows[firsts], text_column(dataset))
        self.note.setText(f"{counted(listing.total, 'word')} · wrong tags are ringed")

    def word_of(self, row: int) -> tuple[int, int]:
        """The word that a sentence is listed for: its place in the predictions, and in the sentence."""
        place, tagged = self._places[row], self.results["network"]
        assert isinstance(tagged, TaggedWords)
        return place, int(tagged.positions[place])

    def remark(self, row: int) -> str:
        (place, position), classes = self.word_of(row), self.dataset.classes
        network, *rivals = self.results.values()
        return (
            f"sentence {row + 1:,} · “{self.dataset.words.sentence(row)[position]}” is truly "
            f"{classes[network.answers[place]]}, and was called {classes[network.guesses[place]]} "
            f"({network.values[place].max():.0%} sure)"
        ) + "".join(f" · the baseline says {classes[each.guesses[place]]}" for each in rivals)


class SentenceBench(Bench):
    score_views = (EntityScoresView, ScoresView)
    answer_views = (SentenceView, UnrolledView)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.document = document
        self.detail = Pane(document, [ByTypeView, PerClassView])
        self.overview = Pane(document, [ConfusionView])
        self.words, self.texts = WordMistakes(document), ExampleTable(document, text_column)
        self.texts.table.horizontalHeader().setStretchLastSection(True)
        self._lists = QStackedWidget()
        for each in (self.words, self.texts):
            self._lists.addWidget(each)
        suffixes = [*dict.fromkeys([".txt", *CONLL_SUFFIXES, *TABLE_SUFFIXES, ".zip"])]
        self.predict = PredictButton(
            document,
            "Predict a text file…",
            "It has a sentence on each line. The answers are saved as a CSV table.",
            lambda parent: ask_what_to_open(parent, "Predict a text file", "Texts", suffixes),
        )
        self.predict_folder = PredictButton(
            document,
            "A folder…",
            "Each of its files is one text. The answers are saved as a CSV table.",
            lambda parent: ask_for_folder(parent, "Predict a folder of texts"),
        )
        above = splitter((self.scores, 560), (self.detail, 380), (self.overview, 390))
        below = splitter((self._lists, 760), (self.answer, 580))
        findings = splitter((above, 305), (below, 270), vertical=True)
        predict = Panel().hold(row(self.predict, self.predict_folder), down=6)
        aside(self.detail, self.overview, self._lists, predict)
        self.setLayout(column(findings, row(self.seal, predict, grow=self.seal), grow=findings))
        document.edited.connect(self._suit_the_data)
        self._suit_the_data()

    def _suit_the_data(self) -> None:
        self.predict_folder.setVisible(not isinstance(self.document.work.task, Tagging))
        self._lists.setCurrentWidget(
            self.words if isinstance(self.document.work.task, Tagging) else self.texts
        )
