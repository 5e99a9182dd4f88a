"""The editor's panel: the list of steps, the chosen one, Preview and Save."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QMenu, QStackedWidget, QWidget

from labapp.teaching.lessons.draft import copies_at
from labapp.ui.files.file_commands import FileCommands, explaining_errors
from labapp.ui.lessons.editor import saving
from labapp.ui.lessons.editor.fields import LineBox
from labapp.ui.lessons.editor.opening import Opening
from labapp.ui.lessons.editor.preview import Preview, PreviewTutor
from labapp.ui.lessons.editor.start_form import StartForm
from labapp.ui.lessons.editor.step_form import StepForm
from labapp.ui.lessons.editor.writer import Writer
from labapp.ui.lessons.panel import WIDTH
from labapp.ui.pages.stack import PageStack
from labapp.ui.running.runner import Runner
from labapp.ui.widgets.parts import (
    STRETCH,
    Message,
    Panel,
    button,
    column,
    label,
    row,
    scrolling,
)

MOST_ROWS = 4


class EditorPanel(Panel):
    lessons_wanted = Signal()

    def __init__(
        self, window: QWidget, runner: Runner, pages: PageStack, files: FileCommands
    ) -> None:
        super().__init__()
        writer, preview = Writer(runner.document, pages), Preview(PreviewTutor(runner), files)
        self._window, self._files, self.writer, self.preview = window, files, writer, preview
        self._has_saved = False  # since this step was chosen
        self.opening = opening = Opening(window, writer, self.save)
        self.menu = menu = QMenu(self)
        menu.addAction("New lesson", self._command(opening.new))
        starts = menu.addMenu("Open a lesson")
        starts.aboutToShow.connect(partial(opening.fill, starts))
        menu.addAction("Save as…", partial(self.save, asks_where=True))
        self._redo = menu.addAction("Redo", self._command(writer.redo))
        self.title = LineBox("Title", "The lesson's title", lambda t: writer.edit_lesson(title=t))
        self.steps = QListWidget()
        self.steps.setObjectName("layers")
        self.steps.setAccessibleName("Steps")
        self.steps.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.steps.currentRowChanged.connect(self._choose, Qt.ConnectionType.QueuedConnection)
        self.add = button("Add step", self._command(self._add_step), "small")
        self.add.setStyleSheet("font-weight: 600")
        self.up = button("↑", self._command(writer.move_step, -1), "small", "Move the step up")
        self.down = button("↓", self._command(writer.move_step, 1), "small", "Move the step down")
        self.delete = button("Delete", self._command(writer.delete_step), "small")
        self.undo = button("Undo", self._command(writer.undo), "small")
        tools = row(self.add, STRETCH, self.up, self.down, self.delete, self.undo, gap=3)
        self.faults = Message("error")
        self.start = StartForm(writer, files.ask_and_open, starts)
        again = self._command(lambda: writer.select(writer.index, records=True))
        self.step = StepForm(writer, again, self._command(writer.start_from_here))
        self._area = scrolling(column(self.faults, self.start, self.step, STRETCH, gap=6), 1, 0)
        self.saved = label(style="small", wrap=True)
        self.to_lessons = button("Close, and go to the lessons", self._close, "link")
        self._saved = Panel("well").hold(column(self.saved, self.to_lessons, gap=2), 9, 6)
        self.preview_button = button(
            "Preview", self._command(self._preview), help="As a student, from the chosen step"
        )
        self.save_button = button("Save…", self.save, "primary")
        self.close_button = button("Close", self._close, "quiet")
        options = button("Lesson", menu, "quiet")
        heading = row(
            label("Write a lesson", "heading"), STRETCH, options, self.close_button, gap=0
        )
        footer = row(self.preview_button, self.save_button)
        parts = heading, self.title, self.steps, tools, self._area, self._saved, footer
        self._form = Panel("section").hold(column(*parts, gap=6, grow=self._area), 0, 0)
        self._stack = QStackedWidget()
        self._stack.addWidget(self._form)
        self._stack.addWidget(preview)
        self.hold(column(self._stack), 12, 9)
        self.setFixedWidth(WIDTH)
        writer.changed.connect(self._sync)
        writer.moved.connect(self._arrive)
        preview.ended.connect(self._command(self._end_preview))
        writer.document.setting_aside.connect(self.put_away)
        self.hide()

    def _command(self, action: Callable[..., object], *arguments: object) -> Callable[[], None]:
        def run() -> None:
            with explaining_errors(self._window):
                action(*arguments)
            self._sync()

        return run

    def write(self) -> None:
        """Opens the editor, if it is not open."""
        if not self.writer.is_open:
            self._command(self.opening.resume_or_new)()
            self.title.setFocus()

    def open(self, path: Path) -> None:
        self.preview.end()
        self._command(self.opening.open, path)()

    def save(self, asks_where: bool = False) -> bool:
        self.preview.end()
        with explaining_errors(self._window):
            if saving.save(self._window, self.writer, asks_where) and self.writer.path:
                self._has_saved = True
                self._files.remember(self.writer.path)
                self._sync()
                return True
        return False

    def may_close(self) -> bool:
        """Asks about an unsaved lesson, and closes the editor unless the answer is Cancel."""
        self.preview.end()
        self._command(self.opening.close)()
        return not self.writer.is_open

    def put_away(self) -> None:
        """Closes the editor without a question. An unsaved lesson is kept."""
        if not self.preview.tutor.is_starting:
            self.preview.tutor.leave()
            self.opening.put_away()

    def _close(self) -> None:
        if self.may_close():
            self.lessons_wanted.emit()

    def _add_step(self) -> None:
        self.writer.add_step()
        self.step.boxes["text"].setFocus()

    def _choose(self) -> None:
        place = self.steps.currentRow() - 1
        if self.writer.is_open and (index := place if place >= 0 else None) != self.writer.index:
            self._command(self.writer.select, index)()

    def _preview(self) -> None:
        self.writer.settle()
        self._was_waiting = self.writer.recorder.is_recording and not self.writer.step.show
        self.writer.let_go()
        try:
            draft, index = self.writer.draft, self.writer.index or 0
            self.preview.begin(draft, index, self.writer.start_of(draft, index) if index else None)
        except Exception:
            self._end_preview()
            raise
        self._stack.setCurrentWidget(self.preview)

    def _end_preview(self) -> None:
        self._stack.setCurrentWidget(self._form)
        self.writer.select(self.writer.index, records=self._was_waiting)

    def _arrive(self) -> None:
        self._has_saved = False
        self.setVisible(self.writer.is_open)
        self._stack.setCurrentWidget(self._form)
        self._area.verticalScrollBar().setValue(0)

    def _sync(self) -> None:
        writer = self.writer
        if not writer.is_open:
            return
        index, count = writer.index, len(writer.draft.steps)
        self.title.show_text(writer.draft.script.title)
        self._list_steps()
        self.up.setEnabled(bool(index))
        self.down.setEnabled(index is not None and index < count - 1)
        self.delete.setEnabled(index is not None)
        self.undo.setEnabled(bool(writer.undo_steps))
        self.undo.setToolTip(f"Undo {writer.undo_steps[-1][0]}" if writer.undo_steps else "")
        self._redo.setEnabled(bool(writer.redo_steps))
        self.preview_button.setEnabled(count > 0)
        self.save_button.setEnabled(count > 0)
        self.save_button.setText("Save" if writer.path else "Save…")
        self.faults.setText("\n".join(f"⚠ {text}" for at, text in writer.faults if at == index))
        shown, hidden = (self.start, self.step) if index is None else (self.step, self.start)
        hidden.hide()
        shown.show()
        shown.sync()
        self._saved.setVisible(self._has_saved and not writer.is_modified)
        if writer.path:
            teachers, students = copies_at(writer.path)
            self.saved.setText(
                f"Saved as two files. Hand out “{students.name}”. "
                f"Keep “{teachers.name}”: only it has your notes and model answers."
            )

    def _list_steps(self) -> None:
        writer, steps = self.writer, self.steps
        lines = ["Start: the data and the network"]
        for number, step in enumerate(writer.draft.steps, 1):
            words = (step.title or step.text).replace("*", "").split()[:12]
            lines.append(f"{number}. {' '.join(words) or 'New step'}")
        for place in {0 if index is None else index + 1 for index, _ in writer.faults}:
            lines[place] = f"⚠ {lines[place]}"
        steps.blockSignals(True)
        while steps.count() > len(lines):
            steps.takeItem(steps.count() - 1)
        steps.addItems(lines[steps.count() :])
        for place, line in enumerate(lines):
            steps.item(place).setText(line)
        steps.setFixedHeight(steps.sizeHintForRow(0) * min(len(lines), MOST_ROWS) + 2)
        steps.setCurrentRow(0 if writer.index is None else writer.index + 1)
        steps.blockSignals(False)
