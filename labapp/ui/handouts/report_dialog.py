"""File › Write a report."""

from pathlib import Path

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QDialog, QLineEdit, QPlainTextEdit, QWidget

from labapp.files import replacing
from labapp.project.work import Work
from labapp.teaching.handouts.blocks import Picture
from labapp.teaching.handouts.report import report
from labapp.teaching.lessons.lesson import Lesson, read_lesson, shipped_lessons
from labapp.ui.canvas.portrait import canvas_for_paper
from labapp.ui.canvas.scene import Scene
from labapp.ui.files.file_commands import explaining_errors
from labapp.ui.files.file_dialogs import ask_where_to_save
from labapp.ui.files.picture_files import as_png
from labapp.ui.handouts.pdf import as_pdf
from labapp.ui.handouts.web_page import as_html
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import run_with_progress
from labapp.ui.widgets.parts import STRETCH, button, column, label, row


class ReportDialog(QDialog):
    def __init__(
        self, window: QWidget, document: Document, board: Scene, lesson: Lesson | None
    ) -> None:
        super().__init__(window)
        self.document, self._board, self._lesson = document, board, lesson
        self.setWindowTitle("Write a report")
        record = self.document.journal.record
        self.student = QLineEdit(record.student, placeholderText="Your name")
        self.notes = QPlainTextEdit(tabChangesFocus=True)
        self.notes.setPlainText(record.notes)
        self.notes.setPlaceholderText("What did you try, and what did you find?")
        self.student.setAccessibleName("Your name")
        self.notes.setAccessibleName("Your notes")
        self.as_pdf = button("Save as PDF…", lambda: self._save(".pdf", "PDF"), "primary")
        self.as_html = button("Save as web page…", lambda: self._save(".html", "Web page"))
        self.as_pdf.setDefault(True)
        self.student.setReadOnly(bool(record.lesson and record.student))  # the work is theirs
        self.student.textChanged.connect(self._require_name)
        self._require_name()
        layout = column(
            label(
                "The report shows your data, network, curves, scores, runs and lesson answers. "
                "Your name and notes are kept in the project.",
                "muted",
                wrap=True,
            ),
            label("Name", "strong"),
            self.student,
            label("Notes", "strong"),
            self.notes,
            row(STRETCH, button("Close", self.reject), self.as_html, self.as_pdf),
        )
        layout.setContentsMargins(16, 14, 16, 14)
        self.setLayout(layout)
        self.resize(500, 380)
        self.finished.connect(self._keep_typing)
        self.finished.connect(self.deleteLater)

    def _require_name(self) -> None:
        for each in (self.as_pdf, self.as_html):
            each.setEnabled(bool(self.student.text().strip()))

    def _keep_typing(self) -> None:
        name, notes = " ".join(self.student.text().split()), self.notes.toPlainText()
        self.document.write(self.document.journal.changed(student=name, notes=notes))

    def _save(self, suffix: str, kind: str) -> None:
        self._keep_typing()
        document, lesson = self.document, self._lesson
        name = document.path.stem if document.path else "report"
        if path := ask_where_to_save(self, "Save the report", name, {suffix: kind}):
            work, canvas = document.whole_work(), canvas_for_paper(self._board)
            with explaining_errors(self):
                contents = run_with_progress(
                    "Writing the report…", lambda: _contents(path, work, lesson, canvas)
                )
                with replacing(path) as file:
                    file.write(contents)
                document.noticed.emit(f"Saved {path.name}.", False)
                self.accept()


def _contents(path: Path, work: Work, lesson: Lesson | None, canvas: QImage) -> bytes:
    if lesson is None and (title := work.journal.record.lesson):  # a hand-in, opened again
        shipped = map(read_lesson, shipped_lessons())
        lesson = next((each for each in shipped if each.script.title == title), None)
    handout = report(work, lesson, Picture(as_png(canvas), "The network's layers and wires"))
    if path.suffix.lower() == ".pdf":
        return as_pdf(handout.title, [handout])
    return as_html(handout).encode("utf-8", "replace")
