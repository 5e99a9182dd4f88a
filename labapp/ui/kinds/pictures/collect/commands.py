"""The edits to a collection, as undo steps, and the pictures in a drop or on the clipboard."""

import io
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, QMimeData, QObject, Qt
from PySide6.QtGui import QDropEvent, QImage, QImageWriter

from labapp.data.listing import Entry
from labapp.data.pictures.collection import Collection
from labapp.data.pictures.collection_files import (
    ANY_PICTURE,
    may_hold_pictures,
    with_entries,
    with_files,
)
from labapp.data.tables.table import quoted
from labapp.errors import LabError
from labapp.project.picture_edits import collection_of, with_collection, with_same_pictures
from labapp.project.work import Work
from labapp.ui.kinds.pictures.sheet import Sheet
from labapp.ui.state.document import Document
from labapp.words import counted

Offered = list[Path] | Entry


def holds_pictures(data: QMimeData) -> bool:
    return bool(_paths_in(data)) or data.hasImage()


def _paths_in(data: QMimeData) -> list[Path]:
    paths = (Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile())
    return [path for path in paths if may_hold_pictures(path)]


def pictures_in(data: QMimeData) -> Offered:
    """Files and folders, or else another program's image, which is then read as a file is."""
    if (paths := _paths_in(data)) or not data.hasImage():
        return paths
    buffer = QBuffer()
    writer = QImageWriter(buffer, b"png")
    writer.setCompression(0)
    writer.write(QImage(data.imageData()))
    contents = bytes(buffer.data().data())
    return Entry(("pasted picture",), lambda: io.BytesIO(contents))


def one_picture_in(data: QMimeData) -> Path | Entry | None:
    if isinstance(offered := pictures_in(data), Entry):
        return offered
    return next((path for path in offered if path.suffix.lower() in ANY_PICTURE), None)


def accept_copy(event: QDropEvent) -> None:
    """After a move, the other program would delete its files."""
    event.setDropAction(Qt.DropAction.CopyAction)
    event.accept()


class Collecting(QObject):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.document = document

    def start(self) -> None:
        """Opens pictures that came from a folder or a sample for editing."""
        work = self.document.work
        self.document.replace(
            "Edit the pictures", with_same_pictures(work, collection_of(work)), True
        )

    def add_sheet(self, label: int, for_training: bool = False) -> None:
        """Adds what is on the pad, and clears the pad."""
        sheet = self.document.shared(Sheet)
        picture, drawn = sheet.to_collect(), sheet.is_drawn
        if picture is None:
            self.document.tell("Draw something first.")
        elif self._edit(
            "Add a picture",
            lambda old: old.with_added(label, [picture], drawn=drawn, for_training=for_training),
        ):
            sheet.clear()
            if for_training:
                name = quoted([collection_of(self.document.work).pictures.classes[label]])
                self.document.tell(f"It is added to {name}. Train again to learn from it.")

    def add(self, offered: Offered, label: int, by_folder: bool = False) -> None:
        skipped = ""

        def added(old: Collection) -> Collection:
            nonlocal skipped
            if isinstance(offered, Entry):
                new, skipped = with_entries(old, {None: [offered]}, label)
            else:
                new, skipped = with_files(old, offered, label, by_folder)
            return new

        before = self.document.work.dataset.source.rows
        if self._edit("Add pictures", added):
            count = self.document.work.dataset.source.rows - before
            text = f"Added {counted(count, 'picture')}. {skipped}".strip()
            self.document.noticed.emit(text, bool(skipped))

    def delete(self, rows: Sequence[int]) -> None:
        if rows:
            self._edit(f"Delete {counted(len(rows), 'picture')}", lambda old: old.without(rows))

    def move(self, rows: Sequence[int], label: int) -> None:
        if (collection_of(self.document.work).pictures.labels[[*rows]] != label).any():
            title = f"Move {counted(len(rows), 'picture')}"
            self._edit(title, lambda old: old.with_moved(rows, label))

    def add_class(self) -> bool:
        return self._edit("Add a class", Collection.with_class)

    def remove_class(self, label: int) -> None:
        before = self.document.work.dataset.source.rows
        self._edit("Remove a class", lambda old: old.without_class(label))
        if lost := before - self.document.work.dataset.source.rows:
            self.document.tell(f"Removed with its {counted(lost, 'picture')}. Undo brings it back.")

    def rename(self, label: int, name: str) -> None:
        work = self.document.work
        old = collection_of(work)
        try:
            new = old.with_renamed(label, name)
        except LabError as error:
            self.document.warn(str(error))
            return
        if new.pictures.classes != old.pictures.classes:
            self.document.replace("Rename a class", with_same_pictures(work, new), keeps_run=True)

    def _edit(self, title: str, change: Callable[[Collection], Collection]) -> bool:
        work = self.document.work

        def edited() -> Work:
            return with_collection(work, change(collection_of(work)))

        return (
            self.document.rework(title, edited) and self.document.work.dataset is not work.dataset
        )
