"""New, Open and Save. Whatever goes wrong, the open work stays as it was."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, QSettings, QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox, QWidget

from labapp.data.dataset import Source
from labapp.data.kinds import proposed
from labapp.data.pictures.reading import is_pictures
from labapp.data.sources import SUFFIXES, read_source
from labapp.data.tables.reading import read_text
from labapp.data.tables.table import ReadOptions
from labapp.errors import LabError
from labapp.project import lab_file
from labapp.project.work import Work
from labapp.teaching.examples import EXAMPLES
from labapp.teaching.lessons import SUFFIX as LESSON_SUFFIX
from labapp.ui.document import Document
from labapp.ui.file_dialogs import ask_for_folder, ask_what_to_open, ask_where_to_save
from labapp.ui.reading_dialog import Reader, ReadingDialog
from labapp.ui.waiting import Cancelled, Progress, patiently
from labapp.ui.widgets.parts import commit_typing, message_box

MOST_RECENT = 8
Answer = QMessageBox.StandardButton


@contextmanager
def explaining_errors(parent: QWidget) -> Iterator[None]:
    try:
        yield
    except LabError as error:
        message_box(parent, str(error)).open()
    except Cancelled:
        pass


class FileCommands(QObject):
    data_opened = Signal()
    discarding = Signal()  # the open work is about to be asked about, and put away
    example_opened = Signal(str)  # with the title of the page that shows it best
    lesson_opened = Signal(Path)

    def __init__(self, document: Document, window: QWidget) -> None:
        super().__init__(window)
        self.document, self._window = document, window
        self._readers: WeakKeyDictionary[Source, Reader] = WeakKeyDictionary()

    def new(self) -> None:
        if self.may_discard():
            self.document.open(Work.of_sample(), None)

    def ask_and_open(self) -> None:
        suffixes = [lab_file.SUFFIX, LESSON_SUFFIX, *SUFFIXES]
        if path := ask_what_to_open(self._window, "Open", "Projects and data", suffixes):
            self.open(path)

    def ask_and_open_folder(self) -> None:
        if path := ask_for_folder(self._window, "Open a folder that holds a folder for each class"):
            self.open(path)

    def open_example(self, title: str) -> None:
        """As an untitled copy, so that Save never overwrites what the lab ships."""
        with explaining_errors(self._window):
            if self.may_discard():
                page, make = EXAMPLES[title]
                self.document.open(patiently(f"Opening {title}…", lambda _: make()), None)
                self.example_opened.emit(page)

    def open(self, path: Path) -> None:
        """A project takes the open one's place. Data comes into it, as one undoable step."""
        with explaining_errors(self._window):
            if path.suffix.lower() == LESSON_SUFFIX:
                self.lesson_opened.emit(path)
            elif path.suffix.lower() != lab_file.SUFFIX:
                self._open_data(path.name, partial(read_source, path), not is_pictures(path))
                self._remember(path)
            elif self._open_project(path, path):
                self._remember(path)

    def _open_project(self, path: Path, saves_to: Path | None) -> bool:
        if not self.may_discard():
            return False
        work = patiently(f"Opening {path.name}…", lambda _: lab_file.load(path))
        self.document.open(work, saves_to)
        return True

    def paste_table(self) -> None:
        text = QGuiApplication.clipboard().text()
        if text.strip():
            self._open_data(
                "pasted cells", lambda options, _: read_text(text, "pasted cells", options)
            )
        else:
            self.document.noticed.emit(
                "Copy some cells in a spreadsheet first, with their headings.", False
            )

    def can_read_again(self) -> bool:
        return self.document.work.dataset.source in self._readers

    def read_again(self) -> None:
        work = self.document.work
        self._preview(self._readers[work.dataset.source], work)

    def _open_data(self, name: str, read: Reader, is_table: bool = True) -> None:
        seed = self.document.project.seed

        def start(progress: Progress) -> Work:
            source = read(ReadOptions(), progress)
            return Work.start(source, proposed(source), seed=seed)

        try:
            self._take(patiently(f"Reading {name}…", start), read)
        except LabError as error:
            box = message_box(self._window, str(error))
            box.addButton(Answer.Ok)
            if is_table:
                role = QMessageBox.ButtonRole.ActionRole
                box.addButton("Choose how to read it…", role).clicked.connect(
                    lambda: QTimer.singleShot(0, self, partial(self._preview, read))
                )
            box.open()
        except Cancelled:
            pass

    def _preview(self, read: Reader, known: Work | None = None) -> None:
        dialog = ReadingDialog(self._window, read, self.document.project.seed, known)
        if dialog.exec() and dialog.work and dialog.work is not known:
            self._take(dialog.work, read)
        dialog.deleteLater()

    def _take(self, work: Work, read: Reader) -> None:
        if work.is_tabular:
            self._readers[work.dataset.source] = read
        self.document.replace("Open data", work)
        self.data_opened.emit()

    def open_sample(self, name: str) -> None:
        seed = self.document.project.seed
        self.document.rework("Open sample", lambda: Work.of_sample(name, seed))

    def save(self) -> bool:
        return self.save_to(self.document.path) if self.document.path else self.save_as()

    def save_as(self) -> bool:
        name = self.document.path.stem if self.document.path else self.document.work.dataset.name
        path = ask_where_to_save(
            self._window, "Save project", name, {lab_file.SUFFIX: "Layer Lab project"}
        )
        return path is not None and self.save_to(path)

    def save_to(self, path: Path) -> bool:
        commit_typing()
        work = self.document.whole_work()
        with explaining_errors(self._window):
            patiently(f"Saving {path.name}…", lambda _: lab_file.save(work, path), can_cancel=False)
            self.document.mark_saved(work, path)
            self._remember(path)
            self.document.noticed.emit(f"Saved {path.name}.", False)
            return True
        return False

    def may_discard(self) -> bool:
        commit_typing()
        self.discarding.emit()
        self.document.run_ending.emit()
        if not self.document.is_modified:
            return True
        box = message_box(self._window, "Save your work first?", "What is not saved will be lost.")
        box.setStandardButtons(Answer.Save | Answer.Discard | Answer.Cancel)
        box.button(Answer.Discard).setText("&Don't save")
        box.setDefaultButton(Answer.Save)
        answer = box.exec()
        return self.save() if answer == Answer.Save else answer == Answer.Discard

    def recent(self) -> list[Path]:
        names = QSettings().value("recent", [], list)
        return [Path(name) for name in names] if isinstance(names, list) else []

    def _remember(self, path: Path) -> None:
        paths = list(dict.fromkeys([path.resolve(), *self.recent()]))[:MOST_RECENT]
        QSettings().setValue("recent", [str(each) for each in paths])
