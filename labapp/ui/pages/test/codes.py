"""Saves the code of each example of the open data."""

import numpy as np
from PySide6.QtWidgets import QWidget

from labapp.data.dataset import in_pieces
from labapp.files import write_csv
from labapp.project.predicting import ROW, as_csv
from labapp.project.work import Work
from labapp.tasks.base import Columns
from labapp.ui.files.file_commands import explaining_errors
from labapp.ui.files.file_dialogs import ask_where_to_save_csv
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import run_with_progress
from labapp.ui.widgets.parts import button, column
from labapp.words import counted

PARTS = {"train": "training", "held_out": "held out", "unused": "unused"}
HELP = "Saves the code and the error of every example, training ones too, as a CSV table."


def code_columns(work: Work) -> Columns:
    """From the inputs without noise. A sealed final test is left out."""
    dataset, task = work.dataset, work.task
    parts = {row: name for part, name in PARTS.items() for row in dataset.split.part(part).tolist()}
    rows = np.array(sorted(parts))
    columns: Columns = {ROW: (rows + 1).tolist()}
    for name, cells in dataset.new_examples(dataset.source).labels.items():
        columns[name] = [cells[row] for row in rows]
    if dataset.classes:
        columns["label"] = [task.answer_text(each) for each in dataset.answers[rows]]
    columns["part"] = [parts[row] for row in rows]
    found = task.self_scored(
        work.network(), in_pieces(len(rows), lambda at: dataset.inputs(rows[at]))
    )
    assert found is not None
    return columns | found[1]


class SaveCodesButton(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.button = button("Save codes…", self._save, help=HELP)
        self.setLayout(column(self.button))
        self.hide()

    def sync(self) -> None:
        work = self.document.work
        self.setVisible(bool(work.task.policy.code_size and work.dataset.split.rows))

    def _save(self) -> None:
        work = self.document.work
        name = f"{work.dataset.name} codes.csv"
        if path := ask_where_to_save_csv(self, "Save codes", name, self.document):
            with explaining_errors(self):
                columns = run_with_progress("Finding the codes…", lambda: code_columns(work))
                run_with_progress(
                    f"Saving {path.name}…",
                    lambda: write_csv(path, as_csv(columns)),
                    can_cancel=False,
                )
                saved = f"Saved {counted(len(columns[ROW]), 'code')} in {path.name}."
                self.document.noticed.emit(saved, False)
