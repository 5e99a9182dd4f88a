"""The parts of the page that only a table has: its columns, its row editor and its files."""

from pathlib import Path

from labapp.data.table_dataset import TableDataset
from labapp.data.tables.reading import TABLE_SUFFIXES, read_table
from labapp.errors import LabError
from labapp.files import write_text
from labapp.project.predicting import predictions_csv
from labapp.ui.document import Document
from labapp.ui.file_commands import explaining_errors
from labapp.ui.file_dialogs import ask_what_to_open, ask_where_to_save
from labapp.ui.pages.test.examples import ListColumn
from labapp.ui.waiting import Progress, patiently
from labapp.ui.widgets.parts import Panel, button, column, label, message_box, tip
from labapp.ui.widgets.row_editor import RowEditor
from labapp.words import counted

MOST_NOTES = 10


def feature_columns(dataset: TableDataset) -> list[ListColumn]:
    """Each cell as the file has it."""
    pairs = zip(dataset.feature_names, dataset.columns, strict=True)
    return [ListColumn(name, each.cell) for name, each in pairs]


class TryRow(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.editor = RowEditor(document)
        self.predict = button("Predict a new file…", self._predict_file)
        hint = label("Type or slide, and watch the answer above.", "muted", wrap=True)
        parts = (label("Try a row", "heading"), hint, self.editor, self.predict)
        self.hold(column(*parts, gap=6, grow=self.editor))
        document.edited.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        can_run = self.document.work.checkpoint is not None
        self.predict.setEnabled(can_run)
        help = "Saves a prediction for each row of another file with the same columns."
        self.predict.setToolTip(tip(help if can_run else "Mend the network first."))

    def _predict_file(self) -> None:
        if source := ask_what_to_open(self, "Predict a new file", "Tables", list(TABLE_SUFFIXES)):
            with explaining_errors(self):
                self._predict(source)

    def _predict(self, source: Path) -> None:
        work = self.document.work

        def predict(progress: Progress) -> tuple[str, list[str], int]:
            table = read_table(source, progress=progress)
            text, notes = predictions_csv(work, table)
            return text, [*notes, *table.notes], table.rows

        text, notes, rows = patiently(f"Predicting {source.name}…", predict)
        name = f"{source.stem} predictions.csv"
        path = ask_where_to_save(self, "Save predictions", name, {".csv": "CSV table"})
        if path is None:
            return
        if path.exists() and source.exists() and path.samefile(source):
            raise LabError(f"Saving there would overwrite {source.name}. Choose another name.")
        patiently(f"Saving {path.name}…", lambda _: write_text(path, text), can_cancel=False)
        if work.checkpoint and not work.checkpoint.step:
            notes.insert(0, "This network has not been trained.")
        saved = f"Saved {counted(rows, 'prediction')} in {path.name}."
        self.document.noticed.emit(saved, False)
        if len(notes) > MOST_NOTES:
            notes[MOST_NOTES:] = [f"And {counted(len(notes) - MOST_NOTES, 'more note')}."]
        if notes:
            message_box(self, "\n".join([saved, "", *notes])).open()
