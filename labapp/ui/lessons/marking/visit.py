"""Shows one student's work in the workspace, with their marks beside it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox

from labapp.project.journal import Journal
from labapp.project.work import Work
from labapp.teaching.lessons.class_marks import ClassMarks, Marked
from labapp.teaching.lessons.class_words import step_title, step_words
from labapp.teaching.lessons.marking import work_at_step
from labapp.ui.files.file_commands import FileCommands, explaining_errors
from labapp.ui.lessons.marking.pages import prose, refill, wrapped
from labapp.ui.lessons.marking.table import SIGNS
from labapp.ui.state.jobs import run_with_progress
from labapp.ui.state.preparing import prepare
from labapp.ui.widgets.parts import Panel, Part, button, column, label, row, rule, scrolling

WIDTH = 300


class VisitPanel(Panel):
    """The teacher's own work is set aside meanwhile, as it is for a lesson."""

    arrived = Signal(str)  # with the title of the step's page
    marks_wanted = Signal()

    def __init__(self, files: FileCommands) -> None:
        super().__init__()
        self._files, self._document = files, files.document
        self._marks: ClassMarks | None = None  # None between visits
        self._students: Sequence[Marked] = ()
        self._place = self._index = 0
        self.student, self.step = QComboBox(), QComboBox()
        self.student.setAccessibleName("Student")
        self.step.setAccessibleName("Step")
        for box in (self.student, self.step):
            box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.setMaxVisibleItems(20)
            box.activated.connect(
                lambda: self._go(self.student.currentIndex(), self.step.currentIndex())
            )
        self.previous = button("‹", partial(self._move, -1), help="The previous student")
        self.next = button("›", partial(self._move, 1), help="The next student")
        self.details = scrolling(column())
        self.back = button("Back to the marks", self.marks_wanted.emit, "primary")
        safe = "This is a copy, so try anything. Your own work comes back when you leave."
        who = row(self.student, self.previous, self.next, gap=4, grow=self.student)
        parts = label("Marking", "heading"), who, self.step, self.details
        ending = label(safe, "muted", wrap=True), self.back
        self.hold(column(*parts, *ending, gap=7, grow=self.details), 12, 9)
        self.setFixedWidth(WIDTH)
        files.discarding.connect(self.leave)
        self._document.setting_aside.connect(self.leave)

    def visit(
        self, marks: ClassMarks, students: Sequence[Marked], student: Marked, index: int
    ) -> None:
        """May raise a `LabError`, or be `Cancelled`. The open work then stays."""
        document = self._document
        work, when = run_with_progress(
            f"Opening {student.name}…", lambda: _work_to_show(marks, student, index)
        )
        prepare(work)
        if self._marks is None:
            document.setting_aside.emit()  # a lesson that is being taken or written is left first
            document.run_ending.emit()
            document.set_aside = (document.whole_work(), document.path, document.is_modified)
        self._marks, self._students = marks, students
        self._place, self._index = students.index(student), index
        document.open(work, None)
        self._list()
        refill(self.details, *_details(marks, student, index), wrapped(when, "muted"), gap=6)
        self.show()
        earlier_pages = [step.page for step in marks.lesson.steps[: index + 1] if step.page]
        self.arrived.emit(earlier_pages[-1] if earlier_pages else "")

    def leave(self) -> None:
        if self._marks is not None:
            self._marks = None
            self.hide()
            own, self._document.set_aside = self._document.set_aside, None
            if own:
                prepare(own[0], can_cancel=False)
                self._document.open(*own)

    def _list(self) -> None:
        assert self._marks is not None
        self.student.clear()
        self.student.addItems([each.name for each in self._students])
        self.student.setCurrentIndex(self._place)
        self.step.clear()
        for index, mark in enumerate(self._students[self._place].steps):
            self.step.addItem(f"{SIGNS[mark.state]}  {step_title(self._marks.lesson, index)}")
        self.step.setCurrentIndex(self._index)
        self.previous.setEnabled(self._place > 0)
        self.next.setEnabled(self._place < len(self._students) - 1)

    def _move(self, by: int) -> None:
        self._go(self._place + by, self._index)

    def _go(self, place: int, index: int) -> None:
        if self._marks is not None:
            with explaining_errors(self):
                self.visit(self._marks, self._students, self._students[place], index)
            self._list()


def _work_to_show(marks: ClassMarks, student: Marked, index: int) -> tuple[Work, str]:
    """Without its journal, so that the lab does not take the teacher for this student."""
    whole = student.hand_in.load()
    work = work_at_step(marks.lesson, index, whole)
    when = "when it was handed in" if work is whole else "when this step's checks passed"
    return replace(
        work, journal=Journal()
    ), f"This is the project {when}, from {student.hand_in.name}."


def _details(marks: ClassMarks, student: Marked, index: int) -> list[Part]:
    step, mark = marks.lesson.steps[index], student.steps[index]
    state, *lines = step_words(step, mark)
    parts: list[Part] = [wrapped(each, "leak") for each in student.problems]
    parts += [wrapped(state, "strong"), *map(wrapped, lines)]
    parts += [*prose("Task.", step.text), *prose("Question.", step.ask)]
    if mark.answer.strip():
        parts.append(Panel("well").hold(column(wrapped(mark.answer.strip())), 9, 7))
    parts += [*prose("Model answer.", step.answer), *prose("Notes.", step.notes), rule()]
    totals = f"In all: {student.done} of {len(student.steps)} done, {student.shown} with Show me."
    return [*parts, wrapped(totals, "muted")]
