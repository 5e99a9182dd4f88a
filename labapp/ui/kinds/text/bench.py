"""The Test page for a language model: a page to write on, and the next token beside it."""

from functools import partial

from PySide6.QtWidgets import QWidget

from labapp.ui.files.file_dialogs import ask_what_to_open
from labapp.ui.kinds.text.bars import ChancesView
from labapp.ui.kinds.text.surprise import SurpriseView
from labapp.ui.kinds.text.write import WriteView
from labapp.ui.pages.test.bench import Bench
from labapp.ui.pages.test.new_files import PredictButton
from labapp.ui.state.document import Document
from labapp.ui.views.attention import AttentionView
from labapp.ui.views.curves import LossView, ScoreView
from labapp.ui.views.embedding_map import EmbeddingMapView
from labapp.ui.views.pane import Pane
from labapp.ui.widgets.room import Place, Room


class TextBench(Bench):
    trial_width = 550
    answer_views = (ChancesView,)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.page = Pane(document, [WriteView])
        self.surprise = Pane(document, [SurpriseView])
        self.attention = Pane(document, [AttentionView, LossView])
        self.embedding = Pane(document, [EmbeddingMapView, ScoreView])
        help = "Each token's probability is saved as a CSV table."
        ask = partial(ask_what_to_open, self, "Predict a text file", "Texts", [".txt", ".md"])
        self.predict = PredictButton(document, "Predict a text file…", help, ask)
        trial = Room(Place(self.page, 330, least=240), Place(self.answer, 215, least=200))
        self.lay_out(trial, self.surprise, self.predict)

    def details(self) -> list[QWidget]:
        return [self.surprise, self.attention, self.embedding]
