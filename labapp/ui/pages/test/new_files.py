"""Predicts a new file or folder, and saves the answers."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from labapp.data.sources import read_source
from labapp.errors import LabError
from labapp.files import write_csv
from labapp.project.predicting import predictions_csv
from labapp.ui.files.file_commands import explaining_errors
from labapp.ui.files.file_dialogs import ask_where_to_save_csv
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import run_with_progress
from labapp.ui.widgets.parts import button, column, message_box, tip
from labapp.words import counted

MOST_NOTES = 10


class PredictButton(QWidget):
    def __init__(
        self, document: Document, text: str, help: str, ask: Callable[[], Path | None]
    ) -> None:
        super().__init__()
        self.document, self._help, self._ask = document, help, ask
        self.button = button(text, self._predict_file)
        self.setLayout(column(self.button))
        document.edited.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        can_run = self.document.work.checkpoint is not None
        self.button.setEnabled(can_run)
        self.button.setToolTip(tip(self._help if can_run else "Fix the network first."))

    def _predict_file(self) -> None:
        if source := self._ask():
            with explaining_errors(self):
                self._predict(source)

    def _predict(self, source: Path) -> None:
        work = self.document.work

        def predict() -> tuple[str, list[str], int]:
            new = read_source(source, like=work.dataset.source)
            text, notes = predictions_csv(work, new)
            return text, list(dict.fromkeys([*notes, *new.notes])), new.rows

        text, notes, rows = run_with_progress(f"Predicting {source.name}…", predict)
        name = f"{source.stem} predictions.csv"
        path = ask_where_to_save_csv(self, "Save predictions", name, self.document)
        if path is None:
            return
        if path.exists() and source.exists() and path.samefile(source):
            raise LabError(f"Saving there would overwrite {source.name}. Choose another name.")
        run_with_progress(f"Saving {path.name}…", lambda: write_csv(path, text), can_cancel=False)
        if work.checkpoint and not work.checkpoint.step:
            notes.insert(0, "This network has not been trained.")
        saved = f"Saved {counted(rows, 'prediction')} in {path.name}."
        self.document.noticed.emit(saved, False)
        if len(notes) > MOST_NOTES:
            notes[MOST_NOTES:] = [f"And {counted(len(notes) - MOST_NOTES, 'more note')}."]
        if notes:
            message_box(self, "\n".join([saved, "", *notes])).open()
