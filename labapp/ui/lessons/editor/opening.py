"""Opens a lesson in the editor, and closes it. Only the teacher's own choice throws one away."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QWidget

from labapp.background import Cancelled
from labapp.errors import LabError
from labapp.teaching.lessons import SUFFIX
from labapp.teaching.lessons.draft import Draft, copies_at
from labapp.teaching.lessons.lesson_file import read_lesson, shipped_lessons
from labapp.ui.files.file_commands import explaining_errors
from labapp.ui.files.file_dialogs import Answer, ask_what_to_open, ask_which
from labapp.ui.lessons.editor.keeping import KeptDraft, kept_drafts
from labapp.ui.lessons.editor.writer import Writer
from labapp.ui.lessons.recent import recent_lessons, remember_lesson
from labapp.ui.state.jobs import run_with_progress
from labapp.ui.widgets.parts import menu_text

KEPT = "Your unsaved lesson is kept. File › Write a lesson brings it back."


class Opening:
    def __init__(self, window: QWidget, writer: Writer, save: Callable[[], bool]) -> None:
        self._window, self._writer, self._save = window, writer, save

    def resume_or_new(self) -> None:
        for kept in kept_drafts()[:1]:
            choices = {Answer.Open: "&Go on with it", Answer.No: "Start a &new lesson"}
            answer = ask_which(
                self._window,
                f"Go on writing “{kept.title}”?",
                "It is not saved yet. If you start a new lesson, this one is still kept.",
                choices | {Answer.Cancel: "Cancel"},
            )
            if answer == Answer.Open:
                return self._resume(kept)
            if answer != Answer.No:
                return None
        return self.new()

    def offer_recovery(self, kept: KeptDraft) -> None:
        question = f"Recover the lesson “{kept.title}”?"
        detail = "It is not saved. You can also bring it back later, with File › Write a lesson."
        choices = {Answer.Open: "&Recover", Answer.Cancel: "&Not now"}
        with explaining_errors(self._window):
            if ask_which(self._window, question, detail, choices) == Answer.Open:
                self._resume(kept)

    def new(self) -> None:
        """It starts from the project that is open."""
        document = self._writer.document
        document.run_ending.emit()
        self._begin(Draft.new(document.work_with_example()))

    def open(self, path: Path) -> None:
        def read() -> Draft:
            return Draft.of(read_lesson(path))

        draft = run_with_progress(f"Opening {path.name}…", read)
        # Any other file is only a starting point, which Save must not replace.
        is_teachers_copy = path == copies_at(path)[0]
        self._begin(draft, path if is_teachers_copy and copies_at(path)[1].exists() else None)
        if path not in shipped_lessons() and path not in recent_lessons():
            remember_lesson(path, read_lesson(path).script.title)

    def _resume(self, kept: KeptDraft) -> None:
        if not kept.claim():
            raise LabError("That lesson is open in another window.")
        try:
            self._begin(*run_with_progress("Opening the lesson…", kept.read), kept)
        except Exception:
            kept.release()
            raise

    def _begin(self, draft: Draft, path: Path | None = None, kept: KeptDraft | None = None) -> None:
        self.close()
        self._writer.open(draft, path, kept)

    def close(self) -> None:
        """Raises `Cancelled` if the editor is to stay open."""
        writer = self._writer
        if not writer.is_open:
            return
        writer.settle()
        answer: int = Answer.Discard
        if writer.is_modified:
            choices = {Answer.Save: "&Save", Answer.No: "&Keep for later"}
            choices |= {Answer.Discard: "&Don't save", Answer.Cancel: "Cancel"}
            detail = "If you keep it for later, File › Write a lesson brings it back."
            answer = ask_which(self._window, "Save your lesson first?", detail, choices)
        if answer == Answer.Cancel or (answer == Answer.Save and not self._save()):
            raise Cancelled
        if answer == Answer.Discard:
            writer.close(keeps=False)
        else:
            self.put_away()

    def put_away(self) -> None:
        writer = self._writer
        if writer.is_open:
            writer.close()
            if writer.is_modified:
                writer.document.tell(KEPT)

    def fill(self, menu: QMenu) -> None:
        def add(text: str, action: Callable[[], None]) -> None:
            def run() -> None:
                with explaining_errors(self._window):
                    action()

            menu.addAction(menu_text(text), run)

        menu.clear()
        add("A lesson file…", self._ask_and_open)
        for kept in kept_drafts():
            add(f"{kept.title} (not saved)", partial(self._resume, kept))
        recent = recent_lessons()
        for path in recent:
            if path != copies_at(path)[1] or copies_at(path)[0] not in recent:
                add(path.name, partial(self.open, path))
        menu.addSeparator()
        for number, path in enumerate(shipped_lessons(), 1):
            add(f"{number}. {read_lesson(path).script.title}", partial(self.open, path))

    def _ask_and_open(self) -> None:
        if path := ask_what_to_open(self._window, "Open a lesson", "Lessons", [SUFFIX]):
            self.open(path)
