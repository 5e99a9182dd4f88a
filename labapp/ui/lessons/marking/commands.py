"""From what a teacher drops or chooses to the marks, with as few questions as can be."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QInputDialog, QWidget

from labapp.background import Cancelled
from labapp.errors import LabError
from labapp.project import lab_file
from labapp.teaching.lessons import SUFFIX
from labapp.teaching.lessons.class_marks import Marked, mark_class
from labapp.teaching.lessons.hand_ins import ZIP, Pile
from labapp.teaching.lessons.lesson import Lesson
from labapp.teaching.lessons.lesson_file import read_lesson, shipped_lessons
from labapp.ui.files.file_commands import FileCommands, explaining_errors
from labapp.ui.files.file_dialogs import ask_for_folder_or_files, ask_what_to_open
from labapp.ui.lessons.marking.dialog import MarksDialog
from labapp.ui.lessons.marking.visit import VisitPanel
from labapp.ui.lessons.recent import recent_lessons, remember_lesson
from labapp.ui.state.jobs import run_with_progress
from labapp.words import counted

OWN = "Another lesson file…"
LOOKING = "Looking at the files…"


class Marking(QObject):
    def __init__(self, window: QWidget, files: FileCommands) -> None:
        super().__init__(window)
        self._window, self._files = window, files
        self.dialog: MarksDialog | None = None
        self.panel = VisitPanel(files)
        self.panel.hide()
        self.panel.marks_wanted.connect(self._show_marks)

    def ask_and_mark(self) -> None:
        title, suffixes = "Choose the folder or zip of hand-ins", [lab_file.SUFFIX, ZIP]
        with explaining_errors(self._window):
            if paths := ask_for_folder_or_files(self._window, title, "Hand-ins", suffixes):
                self._mark(run_with_progress(LOOKING, lambda: Pile.of(paths)))

    def takes(self, paths: Sequence[Path]) -> bool:
        """Marks them if they are a class's hand-ins. One project alone is for opening."""
        if len(paths) == 1 and not (paths[0].is_dir() or paths[0].suffix.lower() == ZIP):
            return False

        def look() -> Pile | None:
            return pile if (pile := Pile.of(paths)).is_from_a_class() else None

        with explaining_errors(self._window):
            if (pile := run_with_progress(LOOKING, look)) is None:
                return False
            self._mark(pile)
        return True

    def _mark(self, pile: Pile, lesson: Lesson | None = None) -> None:
        pile.require_hand_ins()
        chosen = lesson or self._lesson_of(pile)
        message = f"Marking {counted(len(pile.hand_ins), 'hand-in')}…"
        marks = run_with_progress(message, lambda: mark_class(chosen, pile))
        if self.dialog:
            self.dialog.hide()
            self.dialog.deleteLater()
        self.dialog = MarksDialog(self._window, self._files.document, marks)
        self.dialog.chosen.connect(self._visit)
        self.dialog.other_lesson_wanted.connect(partial(self._mark_again, pile))
        self._show_marks()

    def _lesson_of(self, pile: Pile) -> Lesson:
        recent = list(recent_lessons())
        title = run_with_progress(LOOKING, pile.lesson_title)
        found = run_with_progress(LOOKING, lambda: pile.lessons_titled(title, recent))
        if len(found) == 1:
            return found[0]
        if found:
            question = "These lessons differ. Which one did the class take?"
            return self._ask_which(question, {_described(each): each for each in found})
        if title:
            return self._ask_for_file(f"Where is the lesson “{title}”?")
        return self._ask_among_all("These files name no lesson. Which one should mark them?")

    def _mark_again(self, pile: Pile) -> None:
        with explaining_errors(self._window):
            self._mark(pile, self._ask_among_all("Which lesson should mark them?"))

    def _ask_among_all(self, question: str) -> Lesson:
        lessons = run_with_progress(LOOKING, lambda: [*map(read_lesson, shipped_lessons())])
        return self._ask_which(question, {each.script.title: each for each in lessons})

    def _ask_which(self, question: str, lessons: dict[str, Lesson]) -> Lesson:
        name, is_chosen = QInputDialog.getItem(
            self._window, "Mark hand-ins", question, [*lessons, OWN], editable=False
        )
        if not is_chosen:
            raise Cancelled
        return lessons.get(name) or self._ask_for_file("Choose the lesson")

    def _ask_for_file(self, title: str) -> Lesson:
        if path := ask_what_to_open(self._window, title, "Lessons", [SUFFIX]):
            lesson = read_lesson(path)
            remember_lesson(path, lesson.script.title)  # so that the lab need not ask again
            return lesson
        raise Cancelled

    def _show_marks(self) -> None:
        self.panel.leave()
        if self.dialog:
            self.dialog.show()
            self.dialog.activateWindow()

    def _visit(self, student: Marked, index: int) -> None:
        assert self.dialog is not None
        with explaining_errors(self.dialog):
            if not student.steps:
                raise LabError(" ".join(student.problems))
            students = [each for each in self.dialog.table.rows.students if each.steps]
            self.panel.visit(self.dialog.marks, students, student, index)
            self.dialog.hide()
            self._window.activateWindow()


def _described(lesson: Lesson) -> str:
    place = "the lab's own" if lesson.path in shipped_lessons() else lesson.path
    return f"{lesson.script.title}, {counted(len(lesson.steps), 'step')}: {place}"
