"""Reads pictures from a folder, a zip, IDX files or a single picture file."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from labapp import limits
from labapp.background import report_progress
from labapp.data import listing
from labapp.data.listing import Entry
from labapp.data.pictures import arrays, digits, folders, idx
from labapp.data.pictures.decoding import (
    DETAIL,
    FOREIGN_SUFFIXES,
    PICTURE_SUFFIXES,
    Unreadable,
    decoded,
)
from labapp.data.pictures.folders import ONE_FOLDER_EACH, Placed
from labapp.data.pictures.pictures import PRETRAINED_SIZE, UNKNOWN, USE_FEWER, Pictures, resized
from labapp.data.pictures.pixel_tables import pictures_from_table
from labapp.data.pictures.stacks import finished, prepared_like
from labapp.data.tables import archives, files
from labapp.data.tables.table import quoted
from labapp.engine.arrays import Array
from labapp.errors import LabError
from labapp.words import counted

__all__ = ["PICTURE_SUFFIXES", "is_pictures", "pictures_from_table", "read_pictures"]

STORED_SIDES = (PRETRAINED_SIZE, 128, 96, 64, 48, 32)  # the first that fits in memory
COPIES = 5  # room for the bytes, and for the same pixels as 4-byte numbers
_ANY_PICTURE = PICTURE_SUFFIXES + FOREIGN_SUFFIXES
FEW_FIGURES, LABEL_BYTES = 10, 300


def is_pictures(path: Path | str) -> bool:
    path = Path(path)
    try:
        if not path.is_file():
            return path.is_dir()
        entry = listing.file_entry(path)
        if entry.suffix in _ANY_PICTURE or idx.is_named_idx(entry):
            return True
        if _is_npy(path):
            return arrays.holds_pictures(path.name, [entry])
        if not archives.holds_files(path):
            return idx.header_of(entry) is not None
        with listing.listed(path) as entries:
            return _are_pictures(path.name, entries)
    except Exception:  # the reader that the name suggests will say what is wrong
        return path.suffix.lower() == ".zip"


def _is_npy(path: Path) -> bool:
    return files.first_bytes(path, len(archives.NPY_START)) == archives.NPY_START


def _are_pictures(name: str, entries: list[Entry]) -> bool:
    """A few pictures beside a table far too long to be their labels only illustrate it."""
    if archives.are_arrays(entries):
        return arrays.holds_pictures(name, entries)
    count = sum(entry.suffix in _ANY_PICTURE for entry in entries)
    tables = archives.tables_among(entries)
    sizes = [entry.size for entry in tables if entry.suffix != ".txt"]
    is_many = count >= FEW_FIGURES or LABEL_BYTES * count > max(sizes, default=0)
    return is_many or not tables or any(map(idx.is_named_idx, entries))


def read_pictures(path: Path | str, like: Pictures | None = None) -> Pictures:
    """With `like`, the pictures get its size and classes, and need no class folders."""
    path = Path(path).absolute()
    try:
        pictures = finished(_read(path, like), like)
    except OSError as error:
        culprit = Path(error.filename or path).name
        raise LabError(f"{culprit} cannot be opened: {error.strerror or error}.") from error
    if like is None and len(pictures.classes) < 2:
        advice = ONE_FOLDER_EACH.format(noun="picture") if pictures.files else "Add their labels."
        note = (
            "The pictures are not sorted into classes, so a network can only learn to rebuild "
            f"them. Did you mean to tell classes apart? {advice}"
        )
        return replace(pictures, notes=(note, *pictures.notes))
    return pictures


def _read(path: Path, like: Pictures | None) -> Pictures:
    name = folders.name_of(path)
    if not path.is_dir():
        size = path.stat().st_size
        if not path.is_file():
            raise LabError(f"{name} is not a file or a folder.")
        limits.require_file_size(path.name, size, "Unpack it, or use fewer pictures.")
        if _is_npy(path):
            return arrays.read_stacks(name, [listing.file_entry(path)])
        if not listing.is_archive(path) and path.suffix.lower() != ".zip":
            return _read_one_file(name, path, like)

    with listing.listed(path) as entries:
        if archives.are_arrays(entries):
            return arrays.read_stacks(name, entries)
        idx_files = [entry for entry in entries if idx.is_named_idx(entry)]
        others = [entry for entry in entries if entry.suffix not in _ANY_PICTURE]
        entries = [entry for entry in entries if entry.suffix in _ANY_PICTURE]
        if len(idx_files) > len(entries):  # IDX files may come with a preview picture
            return idx.read_idx(name, idx_files)
        if not entries:
            names = quoted([each.name for each in others], most=3)
            only = f", only {names}" if others else ""
            if not path.is_dir() and not archives.tables_among(others):
                raise LabError(f"{name} holds no pictures and no table{only}.")
            advice = " To read a table, open its own file." if others else ""
            raise LabError(f"{name} holds no pictures{only}.{advice}")
        notes: list[str] = []
        if like is None:
            placed = folders.placed_as_they_come(name, entries, others, notes)
        else:
            placed = folders.placed_among(like.classes, entries, others, notes)
        told = " ".join(notes)  # a table of labels has a note of its own
        if like is None and (ignored := [e.name for e in others if quoted([e.name]) not in told]):
            notes.append(f"Ignored files that are not pictures: {quoted(ignored)}.")
        return _read_files(name, placed, notes, like)


def _read_one_file(name: str, path: Path, like: Pictures | None) -> Pictures:
    entry = listing.file_entry(path)
    if idx.is_named_idx(entry) or idx.header_of(entry):
        beside = [listing.file_entry(p) for p in sorted(path.parent.iterdir()) if p.is_file()]
        partners = [
            other
            for other in beside
            if idx.set_name(other) == idx.set_name(entry) and not other.name.startswith(".")
        ]
        return idx.read_idx(name, [entry, *partners])
    if like is None:
        advice = ONE_FOLDER_EACH.format(noun="picture")
        raise LabError(f"{name} is a single file, and training needs many. {advice}")
    return _read_files(name, [Placed(entry, None)], [], like)


def _read_files(
    name: str, placed: list[Placed], notes: list[str], like: Pictures | None
) -> Pictures:
    stack = _Stack(name, len(placed), like)
    kept, skipped = [], defaultdict[str, list[str]](list)
    for done, picture in enumerate(placed):
        report_progress(done / len(placed))
        try:
            stack.add(picture.entry)
            kept.append(picture)
        except Unreadable as reason:
            skipped[str(reason)].append(picture.entry.name)
    if not kept:
        cause, names = next(iter(skipped.items()))
        raise LabError(f"No picture could be read: {quoted(names[:1])} is {cause}.")
    for cause, names in skipped.items():
        notes.append(f"Skipped {counted(len(names), 'file')} ({cause}): {quoted(names)}.")
    pixels = stack.pixels()
    if stack.is_stretched:
        notes.append(f"The pictures were brought to one size, {stack.side}×{stack.side}.")

    classes = folders.in_order({picture.label for picture in kept if picture.label is not None})
    positions = {None: UNKNOWN} | {label: position for position, label in enumerate(classes)}
    labels = np.array([positions[picture.label] for picture in kept], np.int32)
    test_from = folders.test_from(kept)
    paths = tuple(picture.entry.name for picture in kept)
    are_digits = like is not None and like.are_digits  # each was redrawn as it was read
    return Pictures(name, pixels, labels, classes, paths, test_from, (*notes,), are_digits)


class _Stack:
    """Pictures keep their size if it is the same for all, and not large."""

    def __init__(self, name: str, count: int, like: Pictures | None) -> None:
        self.name, self.count, self.like = name, count, like
        room = limits.memory_allowance() // (COPIES * count * 3)
        self.side = next((side for side in STORED_SIDES if side**2 <= room), STORED_SIDES[-1])
        self.pictures: list[Array] = []
        self.is_stretched = False
        if like is not None:
            self._require_room(np.empty(like.pixels.shape[1:], np.uint8))  # it may have none yet

    def add(self, entry: Entry) -> None:
        if self.like is not None:
            detail = digits.DETAIL if self.like.are_digits else DETAIL
            if (prepared := prepared_like(self.like, decoded(entry, detail))) is None:
                raise Unreadable("blank")
            self.pictures.append(prepared)
            return
        picture = decoded(entry)
        is_large = max(picture.shape[:2]) > STORED_SIDES[0]
        if not self.is_stretched and (is_large or self._bytes(picture) > limits.memory_allowance()):
            self._require_room(self._stretched(picture))
            self._stretch_all()
        self.pictures.append(self._stretched(picture) if self.is_stretched else picture)
        self._require_room(self.pictures[-1])

    def pixels(self) -> Array:
        if len(sizes := {picture.shape[:2] for picture in self.pictures}) > 1:
            longest = max(map(max, sizes))  # a larger size would add no detail
            self.side = min(self.side, *(side for side in STORED_SIDES if side >= longest))
            self._stretch_all()
        shape = max(picture.shape for picture in self.pictures)  # colour, if any one has it
        return np.stack([np.broadcast_to(picture, shape) for picture in self.pictures])

    def _stretch_all(self) -> None:
        self.is_stretched = True
        self.pictures = [self._stretched(picture) for picture in self.pictures]

    def _stretched(self, picture: Array) -> Array:
        return resized(picture[None], self.side, self.side, picture.shape[2])[0]

    def _bytes(self, picture: Array) -> int:
        return COPIES * self.count * picture.size

    def _require_room(self, picture: Array) -> None:
        limits.require_memory(self._bytes(picture), self.name, USE_FEWER)
