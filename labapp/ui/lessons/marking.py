"""File › Mark hand-ins."""

from PySide6.QtWidgets import QInputDialog, QWidget

from labapp.files import write_csv
from labapp.teaching.lessons import SUFFIX
from labapp.teaching.lessons.lesson_file import read_lesson, shipped_lessons
from labapp.teaching.lessons.marking import marks_csv
from labapp.ui.files.file_commands import explaining_errors
from labapp.ui.files.file_dialogs import ask_for_folder, ask_what_to_open, ask_where_to_save_csv
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import run_with_progress

OWN = "A lesson file of my own…"


def mark_hand_ins(window: QWidget, document: Document) -> None:
    with explaining_errors(window):
        paths = {read_lesson(path).script.title: path for path in shipped_lessons()}
        title, chosen = QInputDialog.getItem(
            window, "Mark hand-ins", "Which lesson?", [*paths, OWN], editable=False
        )
        path = chosen and (
            paths.get(title) or ask_what_to_open(window, "Which lesson?", "Lessons", [SUFFIX])
        )
        if path and (folder := ask_for_folder(window, "The folder of hand-ins")):
            lesson = read_lesson(path)
            marks = run_with_progress("Marking…", lambda: marks_csv(lesson, folder))
            if out := ask_where_to_save_csv(window, "Save the marks", "marks", document):
                write_csv(out, marks)
                document.tell(f"Saved {out.name}.")
