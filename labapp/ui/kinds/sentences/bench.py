"""The Test page for sentences: a line to type in, and the mistakes."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListView, QStackedWidget, QWidget

from labapp.data.dataset import Dataset
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.sentences.reading import CONLL_SUFFIXES
from labapp.data.tables.reading import TABLE_SUFFIXES
from labapp.tasks import Tagging
from labapp.tasks.base import Predictions
from labapp.tasks.mistakes import Listing
from labapp.tasks.tagging import TaggedWords
from labapp.ui.drawing.painting import TOP_LEFT, draw_name, draw_text
from labapp.ui.drawing.theme import look
from labapp.ui.files.file_dialogs import ask_for_folder, ask_what_to_open
from labapp.ui.kinds.sentences.drawing import MORE, draw_sentence
from labapp.ui.kinds.sentences.entities import ByTypeView, EntitiesView
from labapp.ui.kinds.sentences.listing import text_column
from labapp.ui.kinds.sentences.unrolled import UnrolledView
from labapp.ui.kinds.sentences.words import SentenceView
from labapp.ui.pages.test.bench import Bench
from labapp.ui.pages.test.classes import ConfusionView, PerClassView
from labapp.ui.pages.test.examples import ExampleList, ExampleTable
from labapp.ui.pages.test.new_files import PredictButton
from labapp.ui.state.document import Document
from labapp.ui.views.attention import AttentionView
from labapp.ui.views.pane import Pane
from labapp.ui.widgets.tables import Index, ItemPainter, State
from labapp.words import counted

ROOM_FOR_WORD = 110  # for each one before a mistake, so that the mistake itself is in sight


class WordMistakes(ExampleList):
    """Each sentence shows the network's tags, with the wrong ones ringed."""

    def __init__(self, document: Document) -> None:
        sentences = QListView(uniformItemSizes=True)
        sentences.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        super().__init__(document, sentences)
        ItemPainter(sentences, self._draw_mistake, lambda _: QSize(100, 58))

    def _draw_mistake(self, painter: QPainter, cell: QRectF, index: Index, state: State) -> None:
        number, network = int(self.model.rows[index.row()]), self.results["network"]
        place, position = self.word_of(number)
        first = max(0, position - int(cell.width() // ROOM_FOR_WORD))
        words = self._listed_data.words.sentence(number)[first:]
        shown = slice(place - position + first, place - position + first + len(words))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if state & State.State_Selected:
            painter.fillRect(cell, look.colours.tint)
        line = QRectF(cell.x() + 4, cell.y() + 4, cell.width() - 8, 19)
        below = cell.adjusted(4, 25, -4, 0)
        draw_name(painter, below, self.remark(number), TOP_LEFT, colour=look.colours.muted)
        if first:
            draw_text(painter, line, MORE)
            line.adjust(14, 0, 0, 0)
        said, truth = network.guesses[shown].tolist(), network.answers[shown].tolist()
        draw_sentence(painter, line, self._listed_data, words, said, truth)

    def _list(self, dataset: Dataset, results: dict[str, Predictions], listing: Listing) -> None:
        assert isinstance(dataset, SentenceDataset)
        self._listed_data, self.results = dataset, results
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
        (place, position), classes = self.word_of(row), self._listed_data.classes
        word = self._listed_data.words.sentence(row)[position]
        network, *rivals = self.results.values()
        return (
            f"sentence {row + 1:,} · “{word}” is truly "
            f"{classes[network.answers[place]]}, and was called {classes[network.guesses[place]]} "
            f"({network.values[place].max():.0%} sure)"
        ) + "".join(f" · the baseline says {classes[each.guesses[place]]}" for each in rivals)


class SentenceBench(Bench):
    trial_width = 540
    answer_views = (SentenceView, UnrolledView)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.detail = Pane(document, [EntitiesView, ByTypeView, PerClassView])
        self.attention = Pane(document, [AttentionView])
        self.overview = Pane(document, [ConfusionView])
        self.words, self.texts = WordMistakes(document), ExampleTable(document, text_column)
        self.texts.table.horizontalHeader().setStretchLastSection(True)
        self._lists = QStackedWidget()
        self._lists.setWindowTitle("Examples")
        for each in (self.words, self.texts):
            self._lists.addWidget(each)
        suffixes = [*dict.fromkeys([".txt", *CONLL_SUFFIXES, *TABLE_SUFFIXES, ".zip"])]
        help = "It has a sentence on each line. The answers are saved as a CSV table."
        ask = partial(ask_what_to_open, self, "Predict a text file", "Texts", suffixes)
        self.predict = PredictButton(document, "Predict a text file…", help, ask)
        help = "Each of its files is one text. The answers are saved as a CSV table."
        ask = partial(ask_for_folder, self, "Predict a folder of texts")
        self.predict_folder = PredictButton(document, "A folder…", help, ask)
        self.lay_out(self.answer, self._lists, self.predict, self.predict_folder)
        document.edited.connect(self._suit_the_data)
        self._suit_the_data()

    def details(self) -> list[QWidget]:
        usual = [self._lists, self.detail, self.overview]
        return [self.attention, *usual] if self.attention.offered() else [*usual, self.attention]

    def _suit_the_data(self) -> None:
        if self.attention.is_enlarged and not self.attention.offered():
            self.attention.toggle_size()
        self.attention.setVisible(bool(self.attention.offered()))
        self.predict_folder.setVisible(not isinstance(self.document.work.task, Tagging))
        self._lists.setCurrentWidget(
            self.words if isinstance(self.document.work.task, Tagging) else self.texts
        )
