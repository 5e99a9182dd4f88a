"""The parts of the page that every kind of data has."""

from PySide6.QtWidgets import QWidget

from labapp.ui.document import Document
from labapp.ui.pages.test.examiner import Examiner
from labapp.ui.pages.test.numbers import ExampleNumberView
from labapp.ui.pages.test.scores import ScoresView
from labapp.ui.pages.test.seal import SealPanel
from labapp.ui.views.outputs import ExampleBarsView
from labapp.ui.views.pane import Pane


class Bench(QWidget):
    """A subclass adds its own parts, and lays them all out."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.examiner = Examiner.of(document)
        self.scores = Pane(document, [ScoresView])
        self.answer = Pane(document, [ExampleBarsView, ExampleNumberView])
        self.seal = SealPanel(document)

    def sync(self) -> None:
        self.examiner.catch_up()
        self.seal.sync()
