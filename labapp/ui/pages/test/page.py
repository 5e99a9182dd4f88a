"""Test: how good the network is, where it goes wrong, and what it says about something new."""

from PySide6.QtCore import Qt

from labapp.ui.document import Document
from labapp.ui.pages.base import Page
from labapp.ui.pages.test.classes import ConfusionView, PerClassView
from labapp.ui.pages.test.examiner import Examiner
from labapp.ui.pages.test.examples import ExampleList
from labapp.ui.pages.test.importance import ImportanceView
from labapp.ui.pages.test.numbers import ExampleNumberView, ResidualsView
from labapp.ui.pages.test.scores import ScoresView
from labapp.ui.pages.test.seal import SealPanel
from labapp.ui.pages.test.table_parts import TryRow, feature_columns
from labapp.ui.views.outputs import ExampleBarsView
from labapp.ui.views.pane import Pane, let_panes_fill
from labapp.ui.views.scatter import PredictedView
from labapp.ui.widgets.parts import Panel, column, splitter


class TestPage(Page):
    title = "Test"
    topic = "test"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.examiner = Examiner.of(document)
        self.scores = Pane(document, [ScoresView])
        self.overview = Pane(document, [ConfusionView, PredictedView])
        self.detail = Pane(document, [PerClassView, ResidualsView])
        self.answer = Pane(document, [ExampleBarsView, ExampleNumberView])
        self.seal = SealPanel(document)
        # These three depend on the kind of data.
        self.examples = ExampleList(document, feature_columns)
        self.importance = Pane(document, [ImportanceView])
        self.try_it = TryRow(document)

        above = splitter((self.scores, 400), (self.overview, 330), (self.detail, 300))
        below = splitter((self.examples, 739), (self.importance, 300))
        findings = splitter((above, 320), (below, 250), vertical=True)
        left = Panel("ground").hold(column(findings, self.seal, grow=findings), 0, 0)
        right = splitter((self.answer, 180), (self.try_it, 446), vertical=True)
        self.setLayout(column(splitter((left, 1048), (right, 290), grow=0)))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)  # or a plot's title takes it on arrival
        let_panes_fill(self)

    def sync(self) -> None:
        self.examiner.catch_up()
        self.seal.sync()
