"""The list of lessons, the lesson in progress, and its end."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLineEdit, QMenu, QStackedWidget

from labapp.project.journal import seed_of
from labapp.teaching.lessons.lesson import SUFFIX, Lesson, read_lesson, shipped_lessons
from labapp.ui.file_commands import explaining_errors
from labapp.ui.file_dialogs import ask_what_to_open
from labapp.ui.lessons.pointer import Pointer
from labapp.ui.lessons.step_card import StepCard
from labapp.ui.lessons.tutor import Tutor, steps_done
from labapp.ui.widgets.parts import (
    STRETCH,
    Line,
    Panel,
    button,
    column,
    label,
    row,
    scrolling,
    tip,
    worded_button,
)

if TYPE_CHECKING:
    from labapp.ui.window import MainWindow

WIDTH = 300


class LessonPanel(Panel):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__()
        self._window, self.document = window, window.document
        self.tutor = tutor = Tutor(window.runner)
        self.card, self.pointer = StepCard(tutor), Pointer(window, tutor)
        self.title = Line("heading")
        menu = QMenu(self)
        menu.addAction("Leave, and go back to my own work", tutor.leave)
        menu.addAction("Start this lesson again", self._start_again)
        menu.addAction("Save as a hand-in…", window.files.save_as)
        self.options = button("Lesson", menu, "quiet")
        self.student = QLineEdit(placeholderText="Your name, for hand-ins")
        self.student.setAccessibleName("Your name")
        self.student.setToolTip(tip("Your name sets your own seed and worksheet."))
        self.student.editingFinished.connect(self._take_name)
        self._entries = scrolling(column())
        self._library = Panel("section").hold(
            column(self.student, self._entries, button("Open a lesson file…", self.ask_and_open)),
            0,
            0,
        )
        self.summary = label(wrap=True)
        hand_in, leave = (
            button("Save as a hand-in…", window.files.save_as),
            button("Back to the lessons", tutor.leave, "primary"),
        )
        self._end = Panel("section").hold(
            column(
                self.summary,
                hand_in,
                button("Write a report…", window.write_report),
                button("‹ Back to the steps", self._sync),
                leave,
                STRETCH,
            ),
            0,
            0,
        )
        self._stack = QStackedWidget()
        for part in (self._library, self.card, self._end):
            self._stack.addWidget(part)
        self.hold(
            column(row(self.title, self.options, gap=2, grow=self.title), self._stack, gap=7), 12, 9
        )
        self.setFixedWidth(WIDTH)
        self.lessons = [read_lesson(path) for path in shipped_lessons()]
        tutor.moved.connect(self._sync)
        tutor.finished.connect(self._finish)
        window.files.discarding.connect(tutor.leave)
        self.document.edited.connect(self._show_name)
        self._sync()

    def _sync(self) -> None:
        lesson = self.tutor.lesson
        self.title.setText(lesson.script.title if lesson else "Lessons")
        self.options.setVisible(lesson is not None)
        self._stack.setCurrentWidget(self.card if lesson else self._library)
        self._show_name()
        if lesson is None:
            self.entries = [
                worded_button(
                    f"{number}. {each.script.title}", partial(self.begin, each), _standing(each)
                )
                for number, each in enumerate(self.lessons, 1)
            ]
            self._entries.takeWidget().deleteLater()
            self._entries.setWidget(
                Panel("contents").hold(column(*self.entries, STRETCH, gap=4), 0, 0)
            )

    def _show_name(self) -> None:
        self.student.setText(self.document.journal.record.student)

    def _take_name(self) -> None:
        name, document = " ".join(self.student.text().split()), self.document
        if name != document.journal.record.student:
            document.write(document.journal.changed(student=name))
            if not (
                document.work.checkpoint and document.work.checkpoint.step
            ):  # or it would cost the run
                document.edit("Change seed", document.project.changed(seed=seed_of(name)))

    def begin(self, lesson: Lesson, afresh: bool = False) -> None:
        with explaining_errors(self._window):
            self.tutor.begin(lesson, afresh)

    def open(self, path: Path) -> None:
        with explaining_errors(self._window):
            self.tutor.begin(read_lesson(path))

    def ask_and_open(self) -> None:
        if path := ask_what_to_open(self, "Open a lesson", "Lessons", [SUFFIX]):
            self.open(path)

    def _start_again(self) -> None:
        if self.tutor.lesson:
            self.begin(self.tutor.lesson, afresh=True)

    def _finish(self) -> None:
        assert self.tutor.lesson is not None
        left = [
            str(index + 1)
            for index in range(len(self.tutor.lesson.steps))
            if not self.tutor.is_done(index)
        ]
        self.summary.setText(
            f"Still to do: step {', '.join(left)}." if left else "You have done every step."
        )
        self.tutor.remember()
        self._stack.setCurrentWidget(self._end)


def _standing(lesson: Lesson) -> str:
    done, steps = steps_done(lesson), len(lesson.steps)
    if done is None:
        return lesson.script.summary
    return "✓ Done" if done >= steps else f"{done} of {steps} steps done. Click to go on."
