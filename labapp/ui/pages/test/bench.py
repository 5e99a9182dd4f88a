"""The parts of the page that every kind of data has."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from labapp.ui.pages.test.examiner import Examiner
from labapp.ui.pages.test.numbers import ExampleNumberView
from labapp.ui.pages.test.scores import ScoresView
from labapp.ui.pages.test.seal import SealPanel
from labapp.ui.state.document import Document
from labapp.ui.views.base import View
from labapp.ui.views.outputs import ExampleBarsView
from labapp.ui.views.pane import Pane
from labapp.ui.widgets.parts import aside


class Bench(QWidget):
    """A subclass adds its own parts, and lays them all out."""

    score_views: Sequence[type[View]] = (ScoresView,)
    answer_views: Sequence[type[View]] = (ExampleBarsView, ExampleNumberView)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.examiner = document.shared(Examiner)
        self.scores = Pane(document, self.score_views)
        self.answer = Pane(document, self.answer_views)
        self.seal = SealPanel(document)
        aside(self.seal)

    def sync(self) -> None:
        self.examiner.catch_up()
        self.seal.sync()
