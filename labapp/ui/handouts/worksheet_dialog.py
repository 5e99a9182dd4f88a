"""File › Make worksheets."""

from collections.abc import Iterator
from pathlib import Path

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QPlainTextEdit,
    QRadioButton,
    QSpinBox,
    QWidget,
)

from labapp.background import report_progress
from labapp.files import replacing
from labapp.teaching.handouts.blocks import Handout
from labapp.teaching.handouts.exercises import EXERCISES, kind_for
from labapp.teaching.handouts.worksheet import Variant, class_variants
from labapp.ui.files.file_commands import explaining_errors
from labapp.ui.files.file_dialogs import ask_where_to_save
from labapp.ui.handouts.pdf import as_pdf
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import run_with_progress
from labapp.ui.widgets.parts import STRETCH, button, column, label, row
from labapp.words import counted


class WorksheetDialog(QDialog):
    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        self.document = document
        self.setWindowTitle("Make worksheets")
        self.kind = QComboBox()
        self.kind.setAccessibleName("Exercise")
        self.kind.addItems([kind.title for kind in EXERCISES])
        self.kind.setCurrentIndex(EXERCISES.index(kind_for(document.work)))
        self.about, self.summary = label(wrap=True), label("", "strong", wrap=True)
        student = document.journal.record.student
        self.by_number = QRadioButton("Numbered variants:")
        self.by_name = QRadioButton("One for each name")
        (self.by_name if student else self.by_number).setChecked(True)
        self.count = QSpinBox(minimum=1, maximum=999, value=4)
        self.count.setAccessibleName("How many variants")
        self.first = QSpinBox(minimum=1, maximum=99_999)
        self.first.setAccessibleName("First variant")
        self.names = QPlainTextEdit(tabChangesFocus=True)
        self.names.setPlainText(student)
        self.names.setAccessibleName("Class list")
        self.names.setPlaceholderText("Paste a class list, one name on each line.")
        self.keys_apart = QCheckBox("Put the answer keys in a file of their own")
        self.keys_apart.setChecked(True)
        self.save = button("", self._save, "primary")
        self.save.setDefault(True)
        layout = column(
            row(label("Exercise"), self.kind, STRETCH),
            self.about,
            self.summary,
            row(self.by_number, self.count, label("starting at number"), self.first, STRETCH),
            self.by_name,
            self.names,
            self.keys_apart,
            row(STRETCH, button("Cancel", self.reject), self.save),
        )
        layout.setContentsMargins(16, 14, 16, 14)
        self.setLayout(layout)
        self.resize(520, 440)
        self.names.textChanged.connect(self.by_name.click)
        self.count.valueChanged.connect(self.by_number.click)
        self.first.valueChanged.connect(self.by_number.click)
        self.by_name.clicked.connect(self._count_sheets)
        self.by_number.clicked.connect(self._count_sheets)
        self.finished.connect(self.deleteLater)
        self.kind.currentIndexChanged.connect(self._choose_kind)
        self._choose_kind()
        self._count_sheets()

    def _choose_kind(self) -> None:
        self.exercise, note = EXERCISES[self.kind.currentIndex()].following(self.document.work)
        self.about.setText(note)
        self.summary.setText(self.exercise.summary())

    def variants(self) -> list[Variant]:
        if self.by_name.isChecked():
            return class_variants(self.names.toPlainText())
        return [Variant(self.first.value() + index) for index in range(self.count.value())]

    def _count_sheets(self) -> None:
        count = len(self.variants())
        self.save.setText(f"Save {counted(count, 'worksheet')}…" if count else "No names yet")
        self.save.setEnabled(count > 0)

    def _save(self) -> None:
        kinds, variants, exercise = {".pdf": "PDF"}, self.variants(), self.exercise
        if not (path := ask_where_to_save(self, "Save the worksheets", "worksheets", kinds)):
            return
        files = {path: [False, True]}  # which of sheet and key each file holds
        if self.keys_apart.isChecked():
            keys: Path | None = path.with_stem(f"{path.stem} keys")
            if keys and keys.exists():
                keys = ask_where_to_save(self, "Save the answer keys", keys.name, kinds)
            if not keys:
                return
            files = files if keys == path else {path: [False], keys: [True]}

        def sheets(are_keys: list[bool]) -> Iterator[Handout]:
            for is_key in are_keys:
                for done, variant in enumerate(variants):
                    report_progress((is_key + done / len(variants)) / 2)
                    yield exercise.handout(variant, is_key)

        def make() -> dict[Path, bytes]:
            return {each: as_pdf(each.stem, sheets(are_keys)) for each, are_keys in files.items()}

        with explaining_errors(self):
            for each, contents in run_with_progress("Making the sheets…", make).items():
                with replacing(each) as file:
                    file.write(contents)
            self.document.noticed.emit(f"Saved {' and '.join(p.name for p in files)}.", False)
            self.accept()
