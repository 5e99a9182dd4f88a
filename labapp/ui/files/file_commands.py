"""New, Open and Save. Whatever goes wrong, the open work stays as it was."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, QSettings, QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox, QWidget

from labapp.background import Cancelled
from labapp.data.dataset import Source
from labapp.data.kinds import proposed
from labapp.data.pictures.reading import is_pictures
from labapp.data.sources import SUFFIXES, read_pasted, read_source
from labapp.data.tables.ranking import Ranking
from labapp.data.tables.table import ReadOptions
from labapp.data.target_guess import guess_target
from labapp.data.text.reading import text_from
from labapp.errors import LabError
from labapp.project import lab_file
from labapp.project.fingerprint import fingerprint
from labapp.project.other_data import with_network_of
from labapp.project.work import Work
from labapp.teaching.examples import EXAMPLES
from labapp.teaching.lessons import SUFFIX as LESSON_SUFFIX
from labapp.ui.files.file_dialogs import (
    Answer,
    ask_for_folder,
    ask_what_to_open,
    ask_where_to_save,
    ask_which,
)
from labapp.ui.files.reading_dialog import Reader, ReadingDialog
from labapp.ui.files.target_dialog import ask_for_target
from labapp.ui.files.text_dialog import TextDialog
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import run_with_progress
from labapp.ui.state.preparing import prepare
from labapp.ui.widgets.parts import commit_typing, message_box

MOST_RECENT = 8


@contextmanager
def explaining_errors(parent: QWidget) -> Iterator[None]:
    try:
        yield
    except LabError as error:
        message_box(parent, str(error)).open()
    except Cancelled:
        pass


def why_not_saved(error: Exception) -> str:
    if isinstance(error, LabError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough free memory. Close other programs, or delete some runs."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}."
    return f"Something went wrong in Layer Lab ({error!r})."


class FileCommands(QObject):
    data_opened = Signal()
    network_kept = Signal()  # on other data
    discarding = Signal()  # the open work is about to be closed
    example_opened = Signal(str)  # with the title of the page that shows it best
    lesson_opened = Signal(Path)

    def __init__(self, document: Document, window: QWidget) -> None:
        super().__init__(window)
        self.document, self._window = document, window
        self.may_save: Callable[[], bool] = lambda: True  # a lesson first asks for a name
        self.page_put_away: Callable[[], AbstractContextManager[None]] = nullcontext
        self._readers: WeakKeyDictionary[Source, Reader] = WeakKeyDictionary()
        document.example_project_wanted.connect(self.open_example)

    def new(self) -> None:
        if self.may_discard():
            self.document.open(Work.of_sample(), None)

    def ask_and_open(self) -> None:
        suffixes = [lab_file.SUFFIX, LESSON_SUFFIX, *SUFFIXES]
        if path := ask_what_to_open(self._window, "Open", "Projects and data", suffixes):
            self.open(path)

    def ask_for_other_data(self) -> None:
        if path := ask_what_to_open(self._window, "Use this network on", "Data", [*SUFFIXES]):
            self.open_data(path, keeps_network=True)

    def ask_and_open_folder(self, keeps_network: bool = False) -> None:
        if path := ask_for_folder(self._window, "Open a folder of pictures or texts"):
            self.open_data(path, keeps_network)

    def open_example(self, title: str) -> None:
        """Opens an untitled copy, so that Save never overwrites what the lab ships."""
        with explaining_errors(self._window):
            if self.may_discard():
                page, make = EXAMPLES[title]
                work = run_with_progress(f"Opening {title}…", make)
                with self.page_put_away():
                    self.document.open(work, None)
                    self.example_opened.emit(page)

    def open(self, path: Path) -> None:
        with explaining_errors(self._window):
            if path.suffix.lower() == LESSON_SUFFIX:
                self.lesson_opened.emit(path)
                self.remember(path)
            elif path.suffix.lower() != lab_file.SUFFIX:
                self.open_data(path)
            elif self.may_discard():
                seen = fingerprint(path)  # first, so that a change during the reading is noticed
                work = run_with_progress(f"Opening {path.name}…", lambda: lab_file.load(path))
                self.document.fingerprints[path] = seen
                self.document.open(work, path)
                self.remember(path)

    def open_data(self, path: Path, keeps_network: bool = False) -> None:
        self._read(partial(read_source, path), path, keeps_network)

    def paste(self, keeps_network: bool = False) -> None:
        words = QGuiApplication.clipboard().text()
        if words.strip():
            self._read(partial(read_pasted, words), None, keeps_network)
        else:
            self.document.tell("Copy some cells with their headings first, or a text.")

    def type_text(self, keeps_network: bool = False) -> None:
        seed = self.document.project.seed

        def start(words: str) -> Work:
            text = text_from("my text", words)
            return Work.start(text, proposed(text), seed=seed)

        dialog = TextDialog(self._window, start)
        with explaining_errors(self._window):
            # If the student keeps the open work after all, the typing is still there.
            while dialog.exec() and dialog.work:
                if self._start_project(dialog.work, keeps_network, not keeps_network, True):
                    break
        dialog.deleteLater()

    def open_sample(self, name: str, keeps_network: bool = False) -> None:
        seed = self.document.project.seed
        with explaining_errors(self._window):
            work = run_with_progress("Preparing the data…", lambda: Work.of_sample(name, seed))
            # If it has no examples yet, they are collected on the Data page.
            self._start_project(work, keeps_network, shows_data=bool(work.dataset.why_no_rows))

    def can_read_again(self) -> bool:
        return self.document.work.dataset.source in self._readers

    def note_same_file(self, old: Source, new: Source) -> None:
        if old in self._readers:
            self._readers[new] = self._readers[old]

    def read_again(self, as_text: bool | None = None) -> None:
        """Reads the same file with other options. This is an edit, not a new project."""
        known = self.document.work
        read = self._readers[known.dataset.source]
        if (work := self._preview(read, known, as_text)) and work is not known:
            self._readers[work.dataset.source] = read
            self.document.replace("Read the data again", work)

    def _read(self, read: Reader, path: Path | None, keeps_network: bool) -> None:
        """`path` is None for what was pasted."""
        seed = self.document.project.seed
        title = f"Reading {path.name if path else 'what was pasted'}…"

        def read_and_guess() -> tuple[Source, Ranking | None]:
            source = read(ReadOptions())
            return source, guess_target(source)

        def start() -> Work:
            source, guess = run_with_progress(title, read_and_guess)
            target = self._choose_target(source.name, guess, keeps_network) if guess else None
            return run_with_progress(
                title, lambda: Work.start(source, proposed(source, target), seed=seed)
            )

        def take(work: Work) -> None:
            self._readers[work.dataset.source] = read
            with explaining_errors(self._window):
                if self._start_project(work, keeps_network, not keeps_network, not path) and path:
                    self.remember(path)

        def read_another_way() -> None:
            if work := self._preview(read):
                take(work)

        try:
            take(start())
        except LabError as error:
            box = message_box(self._window, str(error))
            box.addButton(Answer.Ok)
            if not (path and is_pictures(path)):
                role = QMessageBox.ButtonRole.ActionRole
                box.addButton("Choose how to read it…", role).clicked.connect(
                    lambda: QTimer.singleShot(0, self, read_another_way)
                )
            box.open()
        except Cancelled:
            pass

    def _choose_target(self, data_name: str, guess: Ranking, keeps_network: bool) -> str:
        """A network that is kept goes on predicting the column of the same name, if there is one."""
        old = self.document.work.dataset.target.name.casefold()
        same = [each.name for each in guess.columns if each.name.casefold() == old]
        if keeps_network and same and guess.has_names:
            return same[0]
        if guess.is_clear:
            return guess.best
        return ask_for_target(self._window, data_name, guess.columns)

    def _preview(
        self, read: Reader, known: Work | None = None, as_text: bool | None = None
    ) -> Work | None:
        dialog = ReadingDialog(self._window, read, self.document.project.seed, known, as_text)
        work = dialog.work if dialog.exec() else None
        dialog.deleteLater()
        return work

    def _start_project(
        self, work: Work, keeps_network: bool, shows_data: bool, is_unsaved: bool = False
    ) -> bool:
        """Every way of opening other data ends here. Returns whether it was opened."""
        document = self.document
        commit_typing()
        document.run_ending.emit()
        if keeps_network:
            new, old, is_unsaved = work, document.work, True
            work = run_with_progress("Fitting the network…", lambda: with_network_of(new, old))
        if not (document.is_in_lesson or document.is_blank or self.may_discard()):
            return False
        prepare(work)  # it may take long, and the page should stay meanwhile
        with self.page_put_away() if shows_data else nullcontext():
            if not self._take_work(work, is_unsaved):
                return False
            if shows_data:
                self.data_opened.emit()
        if keeps_network:
            if not shows_data:
                self.network_kept.emit()
            problem = work.analysis.obstacle
            notice = f"The network now has “{work.dataset.name}”, and fresh weights."
            document.noticed.emit(problem.message if problem else notice, bool(problem))
        return True

    def _take_work(self, work: Work, is_unsaved: bool) -> bool:
        document = self.document
        if document.is_in_lesson:  # its steps may ask for other data, so it goes on
            document.replace("Open data", work)
            if document.work.dataset is not work.dataset:
                return False
            document.leave_file()
        elif document.is_blank:  # keep the student's name, if it was just typed
            document.open(replace(work, journal=document.journal), None, is_unsaved)
        else:
            document.open(work, None, is_unsaved)
        return True

    def save(self) -> bool:
        return self.save_to(self.document.path) if self.document.path else self.save_as()

    def save_as(self, name: str = "", title: str = "Save project") -> bool:
        old = self.document.path
        name = name or (old.stem if old else self.document.work.dataset.name)
        path = ask_where_to_save(self._window, title, name, {lab_file.SUFFIX: "Layer Lab project"})
        return path is not None and self.save_to(path)

    def save_to(self, path: Path) -> bool:
        if not self.may_save():
            return False
        document = self.document
        commit_typing()
        try:
            if self._was_changed_elsewhere(path):
                answer = self._ask_about_change(path)
                if answer != Answer.Discard:
                    return answer == Answer.Save and self.save_as(f"{path.stem} copy")
            work = document.whole_work()
            run_with_progress(
                f"Saving {path.name}…", lambda: lab_file.save(work, path), can_cancel=False
            )
        except Exception as error:  # whatever it is, the student must learn that nothing was saved
            detail = f"{why_not_saved(error)}\n\nYour work is still open."
            message_box(self._window, "The project was not saved.", detail).open()
            return False
        document.fingerprints[path] = fingerprint(path)
        document.mark_saved(work, path)
        self.remember(path)
        document.tell(f"Saved {path.name}.")
        return True

    def _was_changed_elsewhere(self, path: Path) -> bool:
        """Checks only the project's own file. For any other, the file dialog has asked."""
        own = self.document.path
        if own is None or own.resolve() != path.resolve():
            return False
        return own.exists() and fingerprint(own) != self.document.fingerprints.get(own)

    def _ask_about_change(self, path: Path) -> int:
        return ask_which(
            self._window,
            f"{path.name} has changed since this work was opened or saved.",
            "Another window or program has saved it. If you replace it, those changes are lost.",
            {Answer.Save: "Save as a &copy…", Answer.Discard: "&Replace", Answer.Cancel: "Cancel"},
        )

    def may_discard(self) -> bool:
        commit_typing()
        self.discarding.emit()
        self.document.run_ending.emit()
        if not self.document.is_modified:
            return True
        answer = ask_which(
            self._window,
            "Save your work first?",
            f"Your project on “{self.document.work.dataset.name}” has changes that would be lost.",
            {Answer.Save: "&Save", Answer.Discard: "&Don't save", Answer.Cancel: "Cancel"},
        )
        return self.save() if answer == Answer.Save else answer == Answer.Discard

    def recent(self) -> list[Path]:
        names = QSettings().value("recent", [], list)
        return [Path(name) for name in names] if isinstance(names, list) else []

    def remember(self, path: Path) -> None:
        paths = list(dict.fromkeys([path.resolve(), *self.recent()]))[:MOST_RECENT]
        QSettings().setValue("recent", [str(each) for each in paths])
