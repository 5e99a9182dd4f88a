"""The window's lessons, lesson editor, marking and handouts.

Each is imported and made when it is first wanted, which keeps the launch short.
"""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QBoxLayout, QMainWindow, QPushButton, QWidget

from labapp.ui.files.autosave import Autosave
from labapp.ui.files.file_commands import FileCommands
from labapp.ui.pages.build import BuildPage
from labapp.ui.pages.stack import PageStack
from labapp.ui.running.runner import Runner
from labapp.ui.running.status import StatusLine
from labapp.ui.running.transport import Transport
from labapp.ui.state.document import Document

if TYPE_CHECKING:
    from labapp.ui.lessons.editor.panel import EditorPanel
    from labapp.ui.lessons.marking.commands import Marking
    from labapp.ui.lessons.panel import LessonPanel
    from labapp.ui.lessons.pointer import Pointer
    from labapp.ui.lessons.tutor import Tutor


class TeachingWindow(QMainWindow):
    """`MainWindow` supplies the parts that are named here."""

    document: Document
    runner: Runner
    files: FileCommands
    autosave: Autosave
    transport: Transport
    status: StatusLine
    build: BuildPage
    lessons_button: QPushButton
    _stack: PageStack
    _ground: QWidget
    _workspace: QBoxLayout

    def _update_title(self) -> None:
        raise NotImplementedError

    @cached_property
    def lessons(self) -> "LessonPanel":
        from labapp.ui.lessons.panel import LessonPanel
        from labapp.ui.lessons.tutor import Tutor

        tutor = Tutor(self.runner)
        panel = LessonPanel(self, tutor, self.files)
        panel.report_wanted.connect(self.write_report)
        panel.marking_wanted.connect(lambda: self.marking.ask_and_mark())
        panel.writing_wanted.connect(lambda: self.editor.write())
        self.pointer = self._pointer_for(tutor)
        self._workspace.addWidget(panel)
        return panel

    def _pointer_for(self, tutor: "Tutor") -> "Pointer":
        from labapp.ui.lessons.pointer import Pointer

        return Pointer(self._ground, tutor, self._stack, self.build, self.transport, self.status)

    @cached_property
    def editor(self) -> "EditorPanel":
        from labapp.ui.lessons.editor.panel import EditorPanel

        editor = EditorPanel(self, self.runner, self._stack, self.files)
        self._pointer_for(editor.preview.tutor)
        editor.lessons_wanted.connect(self.show_lessons)
        editor.writer.moved.connect(self._hide_lessons)
        editor.writer.moved.connect(self._update_title)
        editor.writer.changed.connect(self._update_title)
        self.autosave.is_kept_elsewhere = lambda: editor.writer.is_open
        self._workspace.addWidget(editor)
        return editor

    @property
    def is_writing(self) -> bool:
        return "editor" in vars(self) and self.editor.writer.is_open

    def _open_lesson(self, path: Path) -> None:
        from labapp.teaching.lessons.draft import copies_at

        is_to_edit = self.is_writing or path == copies_at(path)[0]
        (self.editor if is_to_edit else self.show_lessons()).open(path)

    def _hide_lessons(self) -> None:
        if "lessons" in vars(self):  # there is room for one panel
            self.lessons.hide()
        self.lessons_button.setChecked(False)

    @cached_property
    def marking(self) -> "Marking":
        from labapp.ui.lessons.marking.commands import Marking

        marking = Marking(self, self.files)
        marking.panel.arrived.connect(self._show_marked_work)
        self._workspace.addWidget(marking.panel)
        return marking

    def _show_marked_work(self, page: str) -> None:
        self._hide_lessons()
        self._stack.show_titled(page)

    def show_lessons(self) -> "LessonPanel":
        if self.is_writing:
            self.editor.put_away()
        self.lessons.show()
        self.lessons_button.setChecked(True)
        return self.lessons

    def toggle_lessons(self) -> None:
        if self.lessons.isVisible():
            self.lessons.hide()
            self.lessons_button.setChecked(False)
        else:
            self.show_lessons()

    def write_report(self) -> None:
        from labapp.ui.handouts.report_dialog import ReportDialog

        # A project that was never in a lesson does not need the panel to be made.
        lesson = self.lessons.tutor.lesson if self.document.journal.record.lesson else None
        ReportDialog(self, self.document, self.build.canvas.board, lesson).open()

    def make_worksheets(self) -> None:
        from labapp.ui.handouts.worksheet_dialog import WorksheetDialog

        WorksheetDialog(self, self.document).open()
