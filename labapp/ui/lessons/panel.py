"""The list of lessons, the lesson in progress, and its end."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLayout, QMenu, QStackedWidget, QWidget

from labapp.teaching.lessons import SUFFIX
from labapp.teaching.lessons.lesson import Lesson
from labapp.teaching.lessons.lesson_file import read_lesson, shipped_lessons
from labapp.teaching.lessons.mistakes import Mistakes, mistakes
from labapp.teaching.lessons.states import State
from labapp.ui.drawing.theme import look
from labapp.ui.files.file_commands import FileCommands, explaining_errors
from labapp.ui.files.file_dialogs import ask_what_to_open
from labapp.ui.lessons.course import Course
from labapp.ui.lessons.names import NameField
from labapp.ui.lessons.recent_list import RecentLessons
from labapp.ui.lessons.seat import Seat
from labapp.ui.lessons.step_card import StepCard
from labapp.ui.lessons.tutor import Tutor
from labapp.ui.state.jobs import run_with_progress
from labapp.ui.widgets.parts import (
    STRETCH,
    Line,
    Message,
    Panel,
    button,
    column,
    label,
    message_box,
    row,
    scrolling,
    tip,
)
from labapp.words import counted

MOST_MISTAKES_SHOWN = 8
WIDTH, WIDTH_IN_A_LECTURE = 300, 240


class LessonPanel(Panel):
    report_wanted = Signal()
    marking_wanted = Signal()
    writing_wanted = Signal()

    def __init__(self, window: QWidget, tutor: Tutor, files: FileCommands) -> None:
        super().__init__()
        self._window, self._files, self.tutor = window, files, tutor
        self.seat = seat = Seat(tutor, window)
        self.card = StepCard(tutor)
        self.title = label(style="heading", wrap=True)
        menu = QMenu(self)
        menu.addAction("Leave, and go back to my own work", tutor.leave)
        menu.addAction("Start this lesson again", seat.start_again)
        menu.addAction("Save as a hand-in…", self._hand_in)
        self.options = button("Lesson", menu, "quiet")
        self.student = NameField()
        self.student.setToolTip(tip("Each name has its own progress, seed and worksheet."))
        self.student.textChanged.connect(self._list_lessons)
        self.student.editingFinished.connect(self._take_name)
        self.owner, self.change_name = Line("strong"), button("", seat.ask_who, "small")
        self._signature = _section(row(self.owner, self.change_name, grow=self.owner))
        self.question = label(style="strong", wrap=True)
        self.same_student = button("Yes, go on", seat.confirm)
        self.other_student = button("No, I am someone else…", seat.ask_who)
        self._who = _section(column(self.question, self.same_student, self.other_student, STRETCH))
        self.lessons = [read_lesson(path) for path in shipped_lessons()]
        self.course = Course(self.lessons)
        self.course.chosen.connect(self.begin)
        self.entries = self.course.entries
        self._entries = scrolling(column(self.course), 0, 0)
        open_file = button("Open a lesson file…", self.ask_and_open)
        self.mark = button("Mark hand-ins…", self.marking_wanted.emit)
        self.write = button("Write a lesson…", self.writing_wanted.emit)
        self.recent = RecentLessons(tutor)
        self.recent.chosen.connect(self.open)
        teach = row(self.write, self.mark, gap=4)
        self._library = _section(column(self.student, self.recent, self._entries, open_file, teach))
        self.summary = label(wrap=True)
        self.handed_in = Message("muted")
        next_steps = (
            button("Save as a hand-in…", self._hand_in, "primary"),
            self.handed_in,
            button("Write a report…", self._write_report),
            button("‹ Back to the steps", self._show_steps),
            button("Back to the lessons", tutor.leave),
        )
        self._end = _section(column(self.summary, *next_steps, STRETCH))
        self._stack = QStackedWidget()
        for part in (self._library, self._who, self.card, self._end):
            self._stack.addWidget(part)
        heading = row(self.title, self.options, gap=2, grow=self.title)
        self.hold(column(heading, self._signature, self._stack, gap=7), 12, 9)
        self._set_width(look.is_presenting)
        look.presenting.connect(self._set_width)
        self._is_at_end = False
        tutor.moved.connect(self._show_steps)
        tutor.finished.connect(self._finish)
        files.may_save = lambda: tutor.lesson is None or seat.has_name()
        files.discarding.connect(tutor.leave)
        seat.changed.connect(self._sync)
        self._sync()

    def _set_width(self, is_presenting: bool) -> None:
        self.setFixedWidth(WIDTH_IN_A_LECTURE if is_presenting else WIDTH)

    def _show_steps(self) -> None:
        self._is_at_end = False
        self._sync()

    def _sync(self) -> None:
        lesson, name = self.tutor.lesson, self.seat.name
        is_working = lesson is not None and self.seat.is_confirmed
        self.title.setText(lesson.script.title if lesson else "Lessons")
        self.options.setVisible(lesson is not None)
        for action in self.options.menu().actions()[1:]:  # anyone may leave
            action.setEnabled(is_working)
        self._signature.setVisible(is_working)
        self.owner.setText(name or "No name yet")
        self.change_name.setText("Not you?" if name else "Give your name…")
        self.question.setText(
            f"Are you {name}?" if name else "This work has no name on it. Is it yours?"
        )
        if is_working:
            self._stack.setCurrentWidget(self._end if self._is_at_end else self.card)
        else:
            self._stack.setCurrentWidget(self._who if lesson else self._library)
        if not self.student.isModified():
            self.student.setText(name)
        if lesson is None:
            self._list_lessons()

    def _list_lessons(self) -> None:
        self.course.show_progress(self.student.name)

    def _take_name(self) -> None:
        is_typed = self.student.isModified() or self.student.name != self.seat.name
        if is_typed and not self.tutor.lesson:
            self.student.setModified(False)
            self.seat.take(self.student.name)

    def begin(self, lesson: Lesson) -> None:
        self._take_name()
        with explaining_errors(self._window):
            self.seat.begin(replace(lesson, script=lesson.script.for_students()))

    def open(self, path: Path) -> None:
        with explaining_errors(self._window):
            try:
                lesson = run_with_progress("Reading the lesson…", partial(read_lesson, path))
            except Mistakes as error:
                self._tell_mistakes(path, error.lines, "cannot be opened")
                return
            found = run_with_progress("Reading the lesson…", partial(mistakes, lesson))
            lines = list(map(str, found))
            if any(each.place in ("file", "start", "locked") for each in found):
                self._tell_mistakes(path, lines, "cannot be opened")
                return
            self.begin(lesson)
            if lines:
                self._tell_mistakes(path, lines, "is open, but some steps may not work")

    def _tell_mistakes(self, path: Path, lines: list[str], result: str) -> None:
        text = f"{path.name} {result}. It has {counted(len(lines), 'mistake')}."
        box = message_box(self._window, text, "\n\n".join(lines[:MOST_MISTAKES_SHOWN]))
        if len(lines) > MOST_MISTAKES_SHOWN:
            box.setDetailedText("\n".join(lines))
        box.open()

    def ask_and_open(self) -> None:
        if path := ask_what_to_open(self, "Open a lesson", "Lessons", [SUFFIX]):
            self.open(path)

    def _hand_in(self) -> None:
        if not self.seat.has_name():
            return
        # The name is in the file's name, so that hand-ins in one folder do not replace each other.
        words = re.findall(r'[^\s.<>:"/\\|?*]+', f"{self.seat.name} - {self.title.text()}")
        if self._files.save_as(" ".join(words), "Save a hand-in") and self.tutor.document.path:
            self.handed_in.setText(f"Saved. Give your teacher “{self.tutor.document.path.name}”.")

    def _write_report(self) -> None:
        if self.seat.has_name():
            self.report_wanted.emit()

    def _finish(self) -> None:
        left = [
            f"Step {number}" + ": an answer is missing" * (state is State.ANSWER_MISSING)
            for number, state in enumerate(self.tutor.states, 1)
            if not state.is_done
        ]
        self.summary.setText(
            "\n".join(["Still to do:", *left]) if left else "You have done every step."
        )
        self.handed_in.setText("")
        self.tutor.remember()
        self._is_at_end = True
        self._sync()


def _section(layout: QLayout) -> Panel:
    return Panel("section").hold(layout, 0, 0)
