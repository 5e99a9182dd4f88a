"""The Test page for a forecast."""

from functools import partial

from PySide6.QtWidgets import QWidget

from labapp.data.dataset import Dataset
from labapp.data.series.dataset import SeriesDataset
from labapp.data.tables.reading import TABLE_SUFFIXES
from labapp.tasks.base import Predictions
from labapp.tasks.mistakes import Listing
from labapp.ui.files.file_dialogs import ask_what_to_open
from labapp.ui.kinds.series.ahead import ContinuationView, StepErrorView
from labapp.ui.kinds.series.editor import WindowEditor
from labapp.ui.kinds.series.forecasts import HeldOutView, WindowView
from labapp.ui.kinds.series.saving import SaveForecastButton
from labapp.ui.pages.test.bench import Bench
from labapp.ui.pages.test.examples import ExampleTable
from labapp.ui.pages.test.new_files import PredictButton
from labapp.ui.state.document import Document
from labapp.ui.views.pane import Pane
from labapp.ui.widgets.parts import Panel, column, label
from labapp.ui.widgets.tables import ListColumn
from labapp.words import brief

EDITOR_HEIGHT = 96  # three values; the rest of the room is for the plot


class DatedErrors(ExampleTable):
    """Each window goes by the time of its first answer, and not by its row."""

    def _list(self, dataset: Dataset, results: dict[str, Predictions], listing: Listing) -> None:
        super()._list(dataset, results, listing)
        if isinstance(dataset, SeriesDataset):
            grid = dataset.grid
            dates = ListColumn("forecast for", lambda row: grid.text(int(grid.step_of[row]) + 1))
            columns, network = [dates, *self.model.columns[1:]], results["network"]
            if dataset.choice.horizon > 1:  # the other columns then hold several numbers each
                errors = network.task.mistakes(network)[listing.places].tolist()
                by_row = dict(zip(self.model.rows.tolist(), errors, strict=True))
                columns.insert(1, ListColumn("MAE", lambda row: brief(by_row[row], 4)))
            self.model.show_rows(self.model.rows, columns)


class SeriesBench(Bench):
    answer_views = (WindowView,)
    trial_width = 320

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.held_out = Pane(document, [HeldOutView])
        self.continuation = Pane(document, [ContinuationView])
        self.by_step = Pane(document, [StepErrorView])
        self.examples = DatedErrors(document, lambda _: [])
        self.editor = WindowEditor(document)
        self.editor.setMaximumHeight(EDITOR_HEIGHT)
        help = "Forecasts what follows the end of another file with the same columns."
        ask = partial(ask_what_to_open, self, "Predict a new file", "Tables", [*TABLE_SUFFIXES])
        self.predict = PredictButton(document, "Predict a new file…", help, ask)
        self.save = SaveForecastButton(document)
        try_it = Panel().hold(column(label("Try a window", "heading"), self.editor, gap=6))
        trial = Panel("section").hold(column(try_it, self.answer, grow=self.answer), 0, 0)
        self.lay_out(trial, self.examples, self.save, self.predict)

    def details(self) -> list[QWidget]:
        return [self.held_out, self.continuation, self.examples, self.by_step]
