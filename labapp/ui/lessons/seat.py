"""Who is at the computer. Several students may use one window, one after another."""

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from labapp.project.journal import identity, seed_of
from labapp.teaching.lessons.lesson import Lesson
from labapp.ui.files.file_commands import explaining_errors
from labapp.ui.lessons.names import NameDialog, agrees
from labapp.ui.lessons.progress import KeptProgress, sort_shared_progress
from labapp.ui.lessons.tutor import Tutor

BREAK_MS = 10 * 60_000  # after this long without any work, the lab asks again who is there


class Seat(QObject):
    changed = Signal()

    def __init__(self, tutor: Tutor, window: QWidget) -> None:
        super().__init__(tutor)
        self.tutor, self.document, self._window = tutor, tutor.document, window
        self.name = self._last_owner = self.document.journal.record.student
        self.is_confirmed = False  # by whoever is here now
        self.break_timer = QTimer(self, singleShot=True, interval=BREAK_MS)
        self.break_timer.timeout.connect(self.doubt)
        self.document.changed.connect(self._follow_document)
        tutor.left.connect(self.doubt)
        sort_shared_progress()

    def confirm(self) -> None:
        self.is_confirmed = True
        self.break_timer.start()
        self.changed.emit()

    def doubt(self) -> None:
        self.is_confirmed = False
        self.changed.emit()

    def take(self, name: str) -> None:
        """Sets the name outside a lesson. The open project gets it too, unless it has an owner."""
        document, record = self.document, self.document.journal.record
        self.name = name
        is_taken = record.student and (record.lesson or record.notes or document.path)
        if name != record.student and not is_taken:
            document.write(document.journal.changed(student=name))
            weights = document.work.newest
            if weights is None or weights.is_fresh:  # a new seed replaces the weights
                document.edit("Change seed", document.project.changed(seed=seed_of(name)))
        self.confirm()

    def begin(self, lesson: Lesson) -> None:
        nameless_steps = KeptProgress.of(lesson, "").steps_done
        may_claim = (
            self.name
            and nameless_steps
            and KeptProgress.of(lesson, self.name).steps_done is None
            and not self.tutor.is_open(lesson, self.name)
        )
        if may_claim and agrees(
            self._window,
            f"Someone did {nameless_steps} of this lesson's {len(lesson.steps)} steps on this "
            "computer, and gave no name. Was that you?",
            "Yes, go on with it",
            "No, start my own",
        ):
            self.tutor.begin(lesson, "")
            self.tutor.sign(self.name)
            self.confirm()
        else:
            self._enter(lesson, self.name, self.is_confirmed)

    def start_again(self) -> None:
        if self.tutor.lesson:
            question = "Start again? Your answers and all your work in this lesson will be lost."
            with explaining_errors(self._window):
                if not self.tutor.has_work or agrees(
                    self._window, question, "Start again", "Keep my work"
                ):
                    self.tutor.begin(self.tutor.lesson, self.name, afresh=True)
                    self.confirm()

    def _enter(self, lesson: Lesson, name: str, is_confirmed: bool) -> None:
        self.tutor.begin(lesson, name)
        self.name = name
        # Work without a name could be anyone's, so ask whose it is unless it is new.
        if is_confirmed if name else not self.tutor.has_work:
            self.confirm()
        else:
            self.doubt()

    def ask_who(self) -> None:
        """In a lesson: another student sits down, or this one gives or corrects a name."""
        with explaining_errors(self._window):
            name, is_mine = NameDialog(
                self._window,
                "Each name has its own progress. Nobody's work is lost when you give yours.",
                "The open work is mine" + ": only correct my name" * bool(self.name),
                is_mine=self.is_confirmed and not self.name,
            ).ask()
            self._change_to(name, is_mine and (self.tutor.has_work or bool(self.name)))

    def has_name(self) -> bool:
        """Asks for one if a hand-in would have none."""
        with explaining_errors(self._window):
            if not self.name:
                self._change_to(*NameDialog(self._window, "A hand-in needs your name.").ask())
        return bool(self.name)

    def _change_to(self, name: str, is_mine: bool) -> None:
        lesson = self.tutor.lesson
        assert lesson is not None
        is_same = identity(name) == identity(self.name)
        kept_steps = KeptProgress.of(lesson, name).steps_done
        if is_mine and not is_same and kept_steps is not None:
            is_mine = agrees(
                self._window,
                f"{name} has already done {kept_steps} of this lesson's {len(lesson.steps)} steps "
                "on this computer. Replace that with the open work?",
                "Replace it",
                "Go on with the earlier work",
            )
        if is_mine or is_same:
            self.name = name
            self.tutor.sign(name)
            self.confirm()
        else:
            self._enter(lesson, name, is_confirmed=True)

    def _follow_document(self) -> None:
        """A name can also arrive in a file, or be typed into a report."""
        self.break_timer.start()
        owner = self.document.journal.record.student
        is_new, self._last_owner = owner != self._last_owner, owner
        if not is_new or owner == self.name or self.tutor.is_changing_work:
            return
        if self.tutor.lesson:
            self.document.write(self.document.journal.changed(student=self.name))
            if self.name:
                self.document.tell(f"This lesson's work stays {self.name}'s.")
            else:
                with explaining_errors(self._window):
                    self._change_to(owner, is_mine=True)
        elif not self.name:
            self.name = owner
            self.doubt()
