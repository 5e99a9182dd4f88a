"""The part of the Data page that shows a series."""

from functools import partial

from PySide6.QtWidgets import QMenu

from labapp.data.dataset import Example
from labapp.data.series.choice import SeriesChoice
from labapp.data.series.clock import could_be_time
from labapp.data.series.dataset import SeriesDataset
from labapp.data.series.proposal import series_column, with_time
from labapp.ui.files.file_commands import FileCommands
from labapp.ui.kinds.read_as import ReadAs
from labapp.ui.kinds.series.history import HistoryView
from labapp.ui.kinds.series.window_numbers import RowsPanel, WindowNumbers
from labapp.ui.kinds.workspace import SourceWorkspace
from labapp.ui.pages.data.split import titled
from labapp.ui.state.document import Document
from labapp.ui.views.pane import Pane
from labapp.ui.widgets.form import FIELD_WIDTH, Choice, Form
from labapp.ui.widgets.parts import add_switch, button, column, label, menu_text, row
from labapp.words import counted, listed

FIELDS = ["window", "horizon", "as_changes", "log_target", "repeats"]
MOST_LISTED = 200


class SeriesWorkspace(SourceWorkspace):
    dataset: SeriesDataset

    def __init__(self, document: Document, files: FileCommands) -> None:
        super().__init__(document, files)
        self.history = Pane(document, [HistoryView])
        self.numbers, self.rows = WindowNumbers(), RowsPanel(document, files)
        self.read_as = ReadAs(document, files)
        self.target, self.time, self.only = Choice("Target"), Choice("Time"), Choice("Series")
        self._only_row = titled("Series", self.only)
        self.form = Form(SeriesChoice(target="", task="regression", features=()), FIELDS)
        self.others = QMenu("Other columns", self)
        self.others.aboutToShow.connect(self._list_others)
        self._others_button, others_title = button("None", self.others), label("Other columns")
        self._others_button.setMinimumWidth(FIELD_WIDTH)
        self._others_button.setAccessibleName("Other columns")
        choices = column(
            label("Forecast", "heading"),
            self.read_as,
            titled("Target", self.target),
            titled("Time", self.time),
            self._only_row,
            row(others_title, self._others_button, grow=others_title),
            self.form,
            gap=5,
        )
        self.lay_out((self.history, 322), (self.numbers, 380), (self.rows, 435), choices=choices)
        self.target.chosen.connect(self._choose_target)
        self.time.chosen.connect(self._choose_time)
        self.only.chosen.connect(self._choose_series)
        self.form.edited.connect(self.edit)

    def show_example(self, example: Example) -> None:
        self.numbers.show_example(self.dataset, example)
        self.rows.show_row(example.row)

    def show_data(self) -> None:
        table, choice = self.dataset.source, self.dataset.choice
        columns = choice.columns(table)
        numbers = (each.name for each in columns if each.type == "number")
        self.target.offer((name, name) for name in numbers if name not in choice.time_columns)
        times = [e.name for e in columns if e.name != choice.target and could_be_time(e)]
        titles = {name: name for name in times} | {choice.time: listed([*choice.time_columns])}
        self.time.offer((titles | {None: "File order"}).items())
        has_repeats = (self.dataset.grid.step_of >= 0).sum() > (self.dataset.grid.row_of >= 0).sum()
        group = series_column(table, choice) if has_repeats or choice.only else None
        names = choice.column(table, group).labels if group else ()
        self.only.offer([*(((group, name), name) for name in names), (None, "All together")])
        self._only_row.setVisible(group is not None)
        self.form.show_field("repeats", bool(has_repeats))
        self.rows.show_data(self.dataset)
        self._show_values()

    def show_choices(self) -> None:
        choice = self.dataset.choice
        self.read_as.sync()
        self.form.show_settings(choice)
        self._show_values()
        self.split.show_split(choice.split, self.dataset.split, [])
        self.split.form.show_field("seed", choice.split.training_rows is not None)
        count, has_others = len(choice.features), bool(self._other_names())
        self._others_button.setText(counted(count, "column") if count else "None")
        self._others_button.setEnabled(has_others)
        self._others_button.setToolTip(
            "Their past is in the window too. Their future is not."
            if has_others
            else "The table has only the time and the target."
        )

    def _show_values(self) -> None:
        choice = self.dataset.choice
        self.target.show_value(choice.target)
        self.time.show_value(choice.time)
        self.only.show_value(choice.only)

    def _other_names(self) -> list[str]:
        choice = self.dataset.choice
        taken = (choice.target, choice.time, *(choice.only or ())[:1])
        columns = choice.columns(self.dataset.source)
        usable = (each.name for each in columns if each.type in ("number", "category"))
        return [*dict.fromkeys([*(name for name in usable if name not in taken), *choice.features])]

    def _list_others(self) -> None:
        self.others.clear()
        for name in self._other_names()[:MOST_LISTED]:
            is_used = name in self.dataset.choice.features
            add_switch(self.others, menu_text(name), is_used, partial(self._toggle, name))

    def _toggle(self, name: str) -> None:
        table, choice = self.dataset.source, self.dataset.choice
        self.edit(choice.with_features(table, set(choice.features) ^ {name}), "other columns")

    def _choose_target(self, name: str) -> None:
        self.edit(self.dataset.choice.with_target(self.dataset.source, name), "target")

    def _choose_time(self, name: str | None) -> None:
        change = partial(with_time, self.dataset.source, self.dataset.choice, name)
        self.document.rework_data("Change time", change)

    def _choose_series(self, only: tuple[str, str] | None) -> None:
        self.edit(self.dataset.choice.changed(only=only), "series")
