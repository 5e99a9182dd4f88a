"""File › Write a report."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import (
    QDialog,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QWidget,
)

from labapp.files import replacing
from labapp.project.work import Work
from labapp.teaching.handouts.blocks import Figure, Picture
from labapp.teaching.handouts.report import RUNS_TABLE, Section, report
from labapp.teaching.lessons.lesson import Lesson
from labapp.teaching.lessons.lesson_file import read_lesson, shipped_lessons
from labapp.ui.canvas.portrait import canvas_for_paper
from labapp.ui.canvas.scene import Scene
from labapp.ui.files.file_commands import explaining_errors
from labapp.ui.files.file_dialogs import ask_where_to_save
from labapp.ui.files.picture_files import as_png, is_vector
from labapp.ui.handouts.pdf import as_pdf
from labapp.ui.handouts.report_figures import draw_figures, offers
from labapp.ui.handouts.web_page import as_html
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import run_with_progress
from labapp.ui.widgets.parts import STRETCH, button, column, label, row

Tick = Qt.CheckState


class ReportDialog(QDialog):
    def __init__(
        self, window: QWidget, document: Document, board: Scene, lesson: Lesson | None
    ) -> None:
        super().__init__(window)
        self.document, self._board, self._lesson = document, board, lesson
        self._window = window
        self.setWindowTitle("Write a report")
        record = self.document.journal.record
        self.student = QLineEdit(record.student, placeholderText="Your name")
        self.student.setAccessibleName("Your name")
        self.aim = _writing_space("Aim", record.aim, "What did you set out to learn?")
        self.notes = _writing_space(
            "Discussion", record.notes, "What did you try, what did you find, and why?"
        )
        work = document.whole_work()
        self._offers = offers(work)
        self._usual = {each.key: each.is_usual for each in self._offers}
        titles = {each.key: each.title for each in self._offers}
        if work.runs.runs:
            self._usual[RUNS_TABLE], titles[RUNS_TABLE] = True, RUNS_TABLE
        self.contents = QListWidget()
        self.contents.setAccessibleName("What to include")
        self.contents.setSpacing(2)
        self.ticks: dict[str, QListWidgetItem] = {}
        for key in sorted(titles, key=lambda key: not self._usual[key]):
            self.ticks[key] = QListWidgetItem(titles[key], self.contents)
            is_on = record.in_report.get(key, self._usual[key])
            self.ticks[key].setCheckState(Tick.Checked if is_on else Tick.Unchecked)
        self.as_pdf = button("Save as PDF…", lambda: self._save(".pdf", "PDF"), "primary")
        self.as_html = button("Save as web page…", lambda: self._save(".html", "Web page"))
        self.as_pdf.setDefault(True)
        self.student.setReadOnly(bool(record.lesson and record.student))  # the work is theirs
        self.needs_name = label("Type your name to save the report.", "muted")
        self.student.textChanged.connect(self._require_name)
        words = column(
            label("Name", "strong"),
            self.student,
            label("Aim", "strong"),
            self.aim,
            label("Discussion", "strong"),
            self.notes,
            grow=self.notes,
        )
        self.aim.setMaximumHeight(80)
        self.contents.setMaximumWidth(250)
        both = row(words, column(label("Include", "strong"), self.contents), gap=16, grow=words)
        layout = column(
            label(
                "The report always has your data, network, settings, scores and lesson answers. "
                "What you write and tick here is kept in the project.",
                "muted",
                wrap=True,
            ),
            both,
            row(self.needs_name, STRETCH, button("Close", self.reject), self.as_html, self.as_pdf),
            grow=both,
        )
        layout.setContentsMargins(16, 14, 16, 14)
        self.setLayout(layout)
        self._require_name()
        self.resize(760, 520)
        self.finished.connect(self._keep_typing)
        self.finished.connect(self.deleteLater)

    def _require_name(self) -> None:
        has_name = bool(self.student.text().strip())
        self.needs_name.setHidden(has_name)
        for each in (self.as_pdf, self.as_html):
            each.setEnabled(has_name)

    def _keep_typing(self) -> None:
        journal = self.document.journal
        others = {key: on for key, on in journal.record.in_report.items() if key not in self.ticks}
        unusual = {key: not on for key, on in self._usual.items() if self._is_ticked(key) != on}
        self.document.write(
            journal.changed(
                student=" ".join(self.student.text().split()),
                aim=self.aim.toPlainText(),
                notes=self.notes.toPlainText(),
                in_report=others | unusual,
            )
        )

    def _is_ticked(self, key: str) -> bool:
        return self.ticks[key].checkState() == Tick.Checked

    def _save(self, suffix: str, kind: str) -> None:
        self._keep_typing()
        document, lesson = self.document, self._lesson
        name = document.path.stem if document.path else "report"
        if path := ask_where_to_save(self, "Save the report", name, {suffix: kind}):
            work, canvas = document.whole_work(), canvas_for_paper(self._board)
            chosen = [each for each in self._offers if self._is_ticked(each.key)]
            with explaining_errors(self):
                figures, empty = draw_figures(
                    chosen, work, document.layer_id, self._window, is_vector(path)
                )
                contents = run_with_progress(
                    "Writing the report…", lambda: _contents(path, work, lesson, canvas, figures)
                )
                with replacing(path) as file:
                    file.write(contents)
                left_out = f" Left out, with nothing to show: {', '.join(empty)}." if empty else ""
                document.tell(f"Saved {path.name}.{left_out}")
                self.accept()


def _writing_space(name: str, text: str, hint: str) -> QPlainTextEdit:
    space = QPlainTextEdit(tabChangesFocus=True, placeholderText=hint)
    space.setPlainText(text)
    space.setAccessibleName(name)
    return space


def _contents(
    path: Path,
    work: Work,
    lesson: Lesson | None,
    canvas: QImage,
    figures: dict[Section, list[Figure]],
) -> bytes:
    if lesson is None and (title := work.journal.record.lesson):  # a hand-in, opened again
        shipped = map(read_lesson, shipped_lessons())
        lesson = next((each for each in shipped if each.script.title == title), None)
    handout = report(
        work, lesson, Picture(as_png(canvas), "The network's layers and wires"), figures
    )
    if path.suffix.lower() == ".pdf":
        return as_pdf(handout.title, [handout])
    return as_html(handout).encode("utf-8", "replace")
