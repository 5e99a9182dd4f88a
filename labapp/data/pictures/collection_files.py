"""Reads the files and folders that are dropped on a collection."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from labapp.background import report_progress
from labapp.data import listing
from labapp.data.listing import Entry
from labapp.data.pictures import digits
from labapp.data.pictures.collection import MOST_PICTURES, Collection
from labapp.data.pictures.decoding import (
    DETAIL,
    FOREIGN_SUFFIXES,
    PICTURE_SUFFIXES,
    Unreadable,
    decoded,
)
from labapp.data.tables.table import quoted
from labapp.errors import LabError
from labapp.words import counted

ANY_PICTURE = PICTURE_SUFFIXES + FOREIGN_SUFFIXES


def may_hold_pictures(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in (*ANY_PICTURE, ".zip")


def with_files(
    collection: Collection, paths: Sequence[Path], label: int, by_folder: bool = False
) -> tuple[Collection, str]:
    """Also returns a few words on any file that was skipped.

    With `by_folder`, a picture in a folder goes to the class of that name, which is made if need be.
    """
    groups: dict[str | None, list[Entry]] = {}
    with ExitStack() as opened:
        for path in paths:
            try:
                is_many = path.is_dir() or listing.is_archive(path)
                inside = opened.enter_context(listing.listed(path)) if is_many else []
            except OSError as error:
                raise LabError(f"{path.name} cannot be opened: {error.strerror}.") from error
            if not is_many:
                groups.setdefault(None, []).append(listing.file_entry(path))
            for entry in (each for each in inside if each.suffix in ANY_PICTURE):
                folder = (path.name if path.is_dir() else path.stem, *entry.parts)[-2]
                groups.setdefault(folder if by_folder else None, []).append(entry)
        if not groups:
            raise LabError(f"There are no pictures in {quoted([path.name for path in paths])}.")
        return with_entries(collection, groups, label)


def with_entries(
    collection: Collection, groups: dict[str | None, list[Entry]], label: int
) -> tuple[Collection, str]:
    """`groups` has the files for each class's name, and under None those for the class `label`."""
    total, done, skipped = sum(map(len, groups.values())), 0, []
    if collection.pictures.rows + total > MOST_PICTURES:
        raise LabError(f"A collection can have at most {MOST_PICTURES:,} pictures.")
    detail = digits.DETAIL if collection.pictures.are_digits else DETAIL
    for name, entries in sorted(groups.items(), key=lambda group: group[0] is not None):
        new, files = [], []
        for entry in entries:
            report_progress((done := done + 1) / total)
            try:
                if (picture := collection.prepared(decoded(entry, detail))) is None:
                    raise Unreadable("blank")
                new.append(picture)
                files.append(entry.name)
            except Unreadable as reason:
                skipped.append(f"{quoted([entry.name])} is {reason}")
        if new:
            collection, place = (
                (collection, label) if name is None else _class_for(collection, name)
            )
            collection = collection.with_added(place, new, files)
    if len(skipped) == total:
        raise LabError(f"No picture was added: {skipped[0]}.")
    return collection, f"Skipped {counted(len(skipped), 'file')}: {skipped[0]}." if skipped else ""


def _class_for(collection: Collection, name: str) -> tuple[Collection, int]:
    """A class that is still empty and unnamed is used before another is added."""
    if (known := collection.class_named(name)) is not None:
        return collection, known
    pictures = collection.pictures
    for label, own in enumerate(pictures.classes):
        if own == f"Class {label + 1}" and label not in pictures.labels:
            return collection.with_renamed(label, name), label
    return collection.with_class(name), len(pictures.classes)
