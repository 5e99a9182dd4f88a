"""Takes the lesson as a student would, but keeps no progress."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from labapp.project import lab_file
from labapp.project.work import Work
from labapp.teaching.lessons.draft import Draft
from labapp.teaching.lessons.lesson import Lesson
from labapp.ui.files.file_commands import FileCommands
from labapp.ui.lessons.step_card import StepCard
from labapp.ui.lessons.tutor import Tutor
from labapp.ui.state.jobs import run_with_progress
from labapp.ui.widgets.parts import button, column, label


class PreviewTutor(Tutor):
    """What is set aside stays the teacher's own work, since the editor can replay its workspace."""

    is_starting = False

    def start(self, lesson: Lesson, index: int, work: Work | None) -> None:
        """`work` is the project as the steps before `index` leave it."""
        own, self.is_starting = self.document.set_aside, True
        try:
            self.begin(lesson, "", afresh=True)
            if work:
                # The step's checks are compared with where the step before it ended.
                journal = self.journal.with_evidence(
                    index - 1, lab_file.as_bytes(work.as_evidence())
                )
                self._open(replace(work, journal=journal), None)
                self.go_to(index)
        finally:
            self.document.set_aside, self.is_starting = own, False

    def leave(self) -> None:
        if self.lesson is None:
            return
        document = self.document
        own, document.set_aside = document.set_aside, None
        try:
            super().leave()
        finally:
            document.set_aside, document.objection = own, lambda work: None

    def remember(self) -> bool:
        return False


class Preview(QWidget):
    ended = Signal()

    def __init__(self, tutor: PreviewTutor, files: FileCommands) -> None:
        super().__init__()
        self.tutor, self.card = tutor, StepCard(tutor)
        self.title = label(style="heading", wrap=True)
        self.back = button("‹ Back to writing", self.end)
        notice = label("A preview, as a student sees it. Nothing is kept.", "muted", wrap=True)
        self.setLayout(column(self.back, notice, self.title, self.card, gap=7, grow=self.card))
        tutor.finished.connect(self.end)
        files.discarding.connect(self.end)

    def begin(self, draft: Draft, index: int = 0, work: Work | None = None) -> None:
        """An unfinished lesson can be previewed too."""
        title = draft.script.title.strip() or "Untitled lesson"
        draft = draft.changed(title=title)
        for place, step in enumerate(draft.steps):
            is_whole = step.predict and len(step.choices) > 1
            unasked = {} if is_whole else {"predict": "", "choices": (), "correct": None}
            draft = draft.with_step(place, answer="", notes="", **unasked)
        self.title.setText(title)
        self.tutor.start(run_with_progress("Preparing the lesson…", draft.unchecked), index, work)

    def end(self) -> None:
        if self.tutor.lesson:
            self.tutor.leave()
            self.ended.emit()
