"""The Test page for a table: its columns, its row editor and its files."""

from functools import partial

from PySide6.QtWidgets import QWidget

from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.reading import TABLE_SUFFIXES
from labapp.ui.files.file_dialogs import ask_what_to_open
from labapp.ui.kinds.tables.decision_map import DecisionMapView, FitView
from labapp.ui.kinds.tables.editor import RowEditor
from labapp.ui.kinds.tables.groups import GroupsPane
from labapp.ui.kinds.tables.importance import ImportanceView
from labapp.ui.kinds.tables.several import (
    TargetPredictedView,
    TargetResidualsView,
    TargetScoresView,
)
from labapp.ui.kinds.tables.target_outputs import TargetOutputsView
from labapp.ui.pages.test.bench import Bench
from labapp.ui.pages.test.classes import ConfusionView, PerClassView
from labapp.ui.pages.test.examples import ExampleTable
from labapp.ui.pages.test.new_files import PredictButton
from labapp.ui.pages.test.numbers import ResidualsView
from labapp.ui.state.document import Document
from labapp.ui.views.code_map import CodeMapView
from labapp.ui.views.pane import Pane
from labapp.ui.views.reconstructions import RebuiltView, ReconstructionsView
from labapp.ui.views.scatter import PredictedView
from labapp.ui.widgets.parts import Panel, column, label
from labapp.ui.widgets.tables import ListColumn

FIELD_HEIGHT = 42


def feature_columns(dataset: TableDataset) -> list[ListColumn]:
    """Each cell as the file has it."""
    pairs = zip(dataset.feature_names, dataset.columns, strict=True)
    return [ListColumn(name, each.cell) for name, each in pairs]


class TryRow(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.editor = RowEditor(document)
        self.hold(column(label("Try a row", "heading"), self.editor, gap=6, grow=self.editor))


class TableBench(Bench):
    answer_views = (*Bench.answer_views, TargetOutputsView, RebuiltView)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.overview = Pane(
            document, [ConfusionView, PredictedView, TargetPredictedView, CodeMapView]
        )
        self.detail = Pane(
            document, [PerClassView, ResidualsView, TargetResidualsView, ReconstructionsView]
        )
        self.by_target = Pane(document, [TargetScoresView])
        self.examples = ExampleTable(document, feature_columns)
        self.importance = Pane(document, [ImportanceView])
        self.groups = GroupsPane(document)
        self.try_it = TryRow(document)
        self.map = Pane(document, [DecisionMapView, FitView])
        help = "Predicts each row of another file with the same columns, to save or to hand in."
        ask = partial(ask_what_to_open, self, "Predict a new file", "Tables", [*TABLE_SUFFIXES])
        self.predict = PredictButton(document, "Predict a new file…", help, ask)
        both = column(self.try_it, self.answer)
        both.setStretch(0, 3)
        both.setStretch(1, 2)
        trial = Panel("section").hold(both, 0, 0)
        self.lay_out(trial, self.examples, self.predict)

    def _features(self) -> int:
        dataset = self.document.work.dataset
        return len(dataset.encoder.features) if isinstance(dataset, TableDataset) else 0

    def details(self) -> list[QWidget]:
        others = [
            self.by_target,
            self.overview,
            self.examples,
            self.detail,
            self.groups,
            self.importance,
        ]
        # With more than two features, the map is only a slice.
        return [self.map, *others] if self._features() <= 2 else [*others, self.map]

    def sync(self) -> None:
        self.try_it.setMaximumHeight(FIELD_HEIGHT * (self._features() + 2))
        super().sync()
