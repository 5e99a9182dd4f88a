"""Saves the forecast past the last row, as "What comes next" shows it."""

from PySide6.QtWidgets import QWidget

from labapp.files import write_csv
from labapp.project.predicting import as_csv
from labapp.tasks.continuing import outlook_columns
from labapp.tasks.forecast import Forecast
from labapp.ui.files.file_commands import explaining_errors
from labapp.ui.files.file_dialogs import ask_where_to_save_csv
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import run_with_progress
from labapp.ui.widgets.parts import button, column, tip

SAVE = "Save the forecast…"


def why_no_forecast(document: Document) -> str:
    if (checkpoint := document.work.checkpoint) is None:
        return "Fix the network first."
    return "" if checkpoint.step else "Train the network first."


def save_forecast(parent: QWidget, document: Document) -> None:
    work = document.work
    if reason := why_no_forecast(document):
        document.noticed.emit(reason, True)
        return
    task, name = work.task, f"{work.dataset.source.name} forecast.csv"
    assert isinstance(task, Forecast)
    if (path := ask_where_to_save_csv(parent, "Save the forecast", name, document)) is None:
        return
    with explaining_errors(parent):
        columns = run_with_progress("Forecasting…", lambda: outlook_columns(work.network(), task))
        write_csv(path, as_csv(columns))
        times = next(iter(columns.values()))
        said = f"Saved the forecast from {times[0]} to {times[-1]} in {path.name}."
        if len(work.dataset.split.sealed):
            said += " It starts where the sealed values do."
        document.noticed.emit(said, False)


class SaveForecastButton(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.button = button(SAVE, lambda: save_forecast(self, document))
        self.setLayout(column(self.button))
        document.changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        reason = why_no_forecast(self.document)
        self.button.setEnabled(not reason)
        self.button.setToolTip(tip(reason or "What comes after the last row, as a CSV file."))
