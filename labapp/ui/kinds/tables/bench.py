"""The Test page for a table: its columns, its row editor and its files."""

from functools import partial

from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.reading import TABLE_SUFFIXES
from labapp.ui.files.file_dialogs import ask_what_to_open
from labapp.ui.kinds.tables.editor import RowEditor
from labapp.ui.kinds.tables.importance import ImportanceView
from labapp.ui.pages.test.bench import Bench
from labapp.ui.pages.test.classes import ConfusionView, PerClassView
from labapp.ui.pages.test.examples import ExampleTable
from labapp.ui.pages.test.new_files import PredictButton
from labapp.ui.pages.test.numbers import ResidualsView
from labapp.ui.state.document import Document
from labapp.ui.views.pane import Pane
from labapp.ui.views.scatter import PredictedView
from labapp.ui.widgets.parts import Panel, column, label
from labapp.ui.widgets.room import Place, Room
from labapp.ui.widgets.tables import ListColumn


def feature_columns(dataset: TableDataset) -> list[ListColumn]:
    """Each cell as the file has it."""
    pairs = zip(dataset.feature_names, dataset.columns, strict=True)
    return [ListColumn(name, each.cell) for name, each in pairs]


class TryRow(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.editor = RowEditor(document)
        help = "Saves a prediction for each row of another file with the same columns."
        ask = partial(ask_what_to_open, self, "Predict a new file", "Tables", [*TABLE_SUFFIXES])
        self.predict = PredictButton(document, "Predict a new file…", help, ask)
        hint = label("Type or slide, and watch the answer above.", "muted", wrap=True)
        parts = (label("Try a row", "heading"), hint, self.editor, self.predict)
        self.hold(column(*parts, gap=6, grow=self.editor))


class TableBench(Bench):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.overview = Pane(document, [ConfusionView, PredictedView])
        self.detail = Pane(document, [PerClassView, ResidualsView])
        self.examples = ExampleTable(document, feature_columns)
        self.importance = Pane(document, [ImportanceView])
        self.try_it = TryRow(document)

        details = Room(
            Place(self.overview, 330, least=320, folds=1),
            Place(self.examples, 739, "Examples", least=520, folds=2),
            Place(self.detail, 300, least=320, folds=3),
            Place(self.importance, 300, least=320, folds=4),
            tabs=True,
        )
        findings = Room(Place(self.scores, 250), Place(details, 320), vertical=True)
        left = Panel("ground").hold(column(findings, self.seal, grow=findings), 0, 0)
        right = Room(Place(self.answer, 180), Place(self.try_it, 446), vertical=True)
        self.setLayout(column(Room(Place(left, 1048), Place(right, 290, least=280, grows=False))))
