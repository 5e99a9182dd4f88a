"""Shows the predictions for a new file as they will be saved, and lets the student shape them."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QListWidget, QListWidgetItem, QWidget

from labapp.data.dataset import Source
from labapp.data.sources import read_source, table_of
from labapp.data.text.text import Text
from labapp.data.text.text import shown as shown_token
from labapp.errors import LabError
from labapp.files import write_csv
from labapp.project.predicting import ROW, Predicted, as_csv
from labapp.tasks.base import Columns
from labapp.ui.files.file_commands import explaining_errors
from labapp.ui.files.file_dialogs import ask_where_to_save_csv
from labapp.ui.files.reading_dialog import ReadingFields, titled
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import run_with_progress
from labapp.ui.widgets.form import Choice
from labapp.ui.widgets.parts import (
    STRETCH,
    Message,
    Panel,
    button,
    column,
    label,
    row,
    scrolling,
    tip,
)
from labapp.ui.widgets.tables import ExampleModel, ListColumn, RowTable
from labapp.words import counted

PREVIEW_ROWS, PREVIEW_COLUMNS = 100, 30
SIDE_WIDTH, NOTES_HEIGHT = 210, 64
CHECKED, UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked
NO_ID = f"This file has no ID column. Choose one, or “{ROW}” to number the rows."


class PredictDialog(QDialog):
    """Call `read` before showing it."""

    def __init__(self, parent: QWidget, document: Document, path: Path) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Predictions for {path.name}")
        self.resize(860, 560)
        self._document, self._work, self._path = document, document.work, path
        self._source: Source | None = None
        self.predicted: Predicted | None = None
        self.reading = ReadingFields(self._read_again)
        sheet, *others = self.reading.panels.values()
        self._options = Panel("section").hold(row(*others), 0, 0)
        self.more = button("Reading options", lambda: None, help="Separator, header and encoding")
        self.more.setCheckable(True)
        self.more.toggled.connect(self._options.setVisible)
        self._options.hide()

        self.submission = QCheckBox("Competition submission")
        self.submission.setToolTip(tip("Only the ID column and the answer, as Kaggle wants them."))
        self.submission.toggled.connect(self._show)
        self.id = Choice("ID column")
        self.id.chosen.connect(self._show)
        self.keep = QListWidget()
        self.keep.setAccessibleName("Columns to keep")
        self.keep.setSpacing(2)
        self.keep.itemChanged.connect(self._show)
        self._id_panel = titled(self.id)
        keep = column(label("Columns to keep", "muted"), self.keep, gap=2)
        self._keep_panel = Panel("section").hold(keep, 0, 0)
        choices = column(sheet, self.submission, self._id_panel, self._keep_panel)
        choices.setStretchFactor(self._keep_panel, 1)
        choices.addStretch(0)
        side = Panel("section").hold(choices, 0, 0)
        side.setFixedWidth(SIDE_WIDTH)

        self.model, self.heading = ExampleModel(), label(style="muted")
        self.preview = RowTable("Preview", 23, self.model)
        preview = column(self.heading, self.preview, gap=2)
        self.score, self.notes, self.error = Message("strong"), Message("muted"), Message("error")
        self._notes_area = scrolling(column(self.notes, STRETCH, gap=0))
        self._notes_area.setMaximumHeight(NOTES_HEIGHT)
        self.save = button("Save…", self._save, "primary")
        self.save.setDefault(True)
        middle = row(side, preview, grow=preview)
        contents = column(
            self._options, middle, self.error, self.score, self._notes_area, grow=middle
        )
        layout = column(
            Panel().hold(contents), row(self.more, STRETCH, button("Close", self.reject), self.save)
        )
        layout.setContentsMargins(9, 9, 9, 9)
        self.setLayout(layout)

    def read(self) -> None:
        """Reads and predicts. An error is shown here, where another sheet or option may mend it."""
        work, options = self._work, self.reading.options
        self._source = self.predicted = None
        self._problem, message = "Reading was cancelled.", f"Predicting {self._path.name}…"
        try:
            source = self._source = run_with_progress(
                message, lambda: read_source(self._path, options, like=work.dataset.source)
            )
            self.predicted = run_with_progress(message, lambda: Predicted(work, source))
        except LabError as error:
            self._problem = str(error)
        finally:
            self._offer()
            self._show()

    def _read_again(self) -> None:
        with explaining_errors(self):
            self.read()

    def _offer(self) -> None:
        predicted, table = self.predicted, table_of(self._source)
        self.reading.show(self._source)
        has_options = self._path.is_file() and (
            table is not None or isinstance(self._source, Text | None)
        )
        self.more.setVisible(has_options)
        self.submission.setVisible(predicted is None or predicted.can_submit)
        if has_options and not predicted:
            self.more.setChecked(True)
        names, id = (predicted.keepable, predicted.id) if predicted else ([], None)
        self.id.offer((name, name) for name in names)
        self.id.show_value(id)
        self.keep.clear()
        for name in names:
            item, is_fixed = QListWidgetItem(name), predicted and name in predicted.labels
            item.setCheckState(CHECKED if is_fixed or name == id else UNCHECKED)
            item.setToolTip(tip(f"{name} is always kept." if is_fixed else name))
            if is_fixed:
                item.setFlags(Qt.ItemFlag.NoItemFlags)
            self.keep.addItem(item)

    def _columns(self, most: int | None = None) -> Columns:
        if self.predicted is None:
            raise LabError(self._problem)
        if not self.submission.isChecked():
            items = map(self.keep.item, range(self.keep.count()))
            kept = [item.text() for item in items if item.checkState() == CHECKED]
            return self.predicted.columns(kept, most)
        if self.id.currentIndex() < 0:
            raise LabError(NO_ID)
        return self.predicted.submission(self.id.value)

    def _show(self) -> None:
        predicted, is_submission = self.predicted, self.submission.isChecked()
        self._id_panel.setVisible(is_submission)
        self._keep_panel.setVisible(not is_submission and predicted is not None)
        try:
            columns, error = self._columns(PREVIEW_ROWS), ""
        except LabError as problem:
            columns, error = {}, str(problem)
        self._fill_preview(columns)
        notes = predicted.notes(columns if is_submission else None) if predicted else []
        if predicted and not (predicted.id or predicted.labels or is_submission):
            notes.insert(0, "This file has no ID column. Tick a column to tell the rows apart.")
        self.notes.setText("\n".join(notes))
        self._notes_area.setVisible(bool(notes))
        self.score.setText("\n".join(predicted.score) if predicted else "")
        self.error.setText(error)
        self.save.setEnabled(not error)
        self.save.setToolTip(tip(error))

    def _fill_preview(self, columns: Columns) -> None:
        """A file that cannot be predicted is shown as it was read, which often tells why."""
        title, count = "Preview", len(self.predicted) if self.predicted and columns else 0
        shown = [
            ListColumn(name, [*map(_visible, _texts(cells))].__getitem__)
            for name, cells in columns.items()
        ]
        if self.predicted is None and (table := table_of(self._source)):
            title, count = "The file as it was read", table.rows
            shown = [ListColumn(each.name, each.cell) for each in table.columns[:PREVIEW_COLUMNS]]
        self.model.show_rows(np.arange(min(count, PREVIEW_ROWS)), shown)
        self.preview.resizeColumnsToContents()
        first = f"the first {PREVIEW_ROWS} of " if count > PREVIEW_ROWS else ""
        self.heading.setText(f"{title}: {first}{counted(count, 'row')}" if count else title)

    def _save(self) -> None:
        source, is_submission = self._path, self.submission.isChecked()
        name = "submission.csv" if is_submission else f"{source.stem} predictions.csv"
        path = ask_where_to_save_csv(self, "Save predictions", name, self._document)
        if path is None or self.predicted is None:
            return
        with explaining_errors(self):
            if path.exists() and source.exists() and path.samefile(source):
                raise LabError(f"Saving there would overwrite {source.name}. Choose another name.")
            columns = self._columns()
            run_with_progress(
                f"Saving {path.name}…",
                lambda: write_csv(path, as_csv(columns), for_upload=is_submission),
                can_cancel=False,
            )
            saved = f"Saved {counted(len(self.predicted), 'prediction')} in {path.name}."
            self._document.noticed.emit(saved, False)
            self.accept()


def _visible(cell: str) -> str:
    """A space or a line break that is a token would look like an empty cell."""
    return "".join(map(shown_token, cell)) if cell.isspace() else cell


def _texts(cells: list[object]) -> list[str]:
    return [str(cell) for cell in cells[:PREVIEW_ROWS]]
