"""The files of a folder or a zip, listed alike."""

import os
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from labapp import limits
from labapp.background import pause_point
from labapp.data.pictures.pictures import USE_FEWER
from labapp.data.tables.table import natural_order
from labapp.data.tables.workbooks import ZIP_START
from labapp.errors import LabError, unless_damaged

EMPTY_ZIP_START = b"PK\x05\x06"
UNPACK_IT = "Unpack it yourself and open the folder."
# Pictures are packed already, so a large zip that shrank this much holds something else.
LARGE_ZIP, MOST_SHRINKING = 100_000_000, 200
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini", "@eadir", "$recycle.bin", "icon\r"}


@dataclass(frozen=True)
class Entry:
    parts: tuple[str, ...]  # the folders below the chosen one, then the file's own name
    open: Callable[[], IO[bytes]]

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.parts[-1]).suffix.lower()


def tidy(name: str) -> str:
    """One spelling of accents, whichever system named the file, and nothing that cannot be saved."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def file_entry(path: Path, root: Path | None = None) -> Entry:
    parts = path.parts[len(root.parts) :] if root else (path.name,)
    return Entry(tuple(map(tidy, parts)), lambda: path.open("rb"))


def is_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in (ZIP_START, EMPTY_ZIP_START)


@contextmanager
def listed(path: Path) -> Iterator[list[Entry]]:
    """In the natural order of their names, without what systems and editors leave behind."""
    if path.is_dir():
        yield _ordered(path, _walked(path))
    else:
        with _opened_zip(path) as archive:
            yield _ordered(path, _zipped(path, archive))


def _ordered(path: Path, entries: Iterator[Entry]) -> list[Entry]:
    found = []
    for entry in entries:
        found.append(entry)
        if len(found) > limits.PICTURE_FILES:
            raise LabError(
                f"{path.name} holds more than the limit of {limits.PICTURE_FILES:,} files. "
                "Choose a smaller folder."
            )
    return sorted(found, key=lambda entry: [(natural_order(part), part) for part in entry.parts])


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name.casefold() in _CLUTTER


def _walked(root: Path) -> Iterator[Entry]:
    def refuse(error: OSError) -> None:
        raise error

    seen = set(root.resolve().parents)  # a link may lead back to a folder above it
    for folder, inner, names in os.walk(root, onerror=refuse, followlinks=True):
        pause_point()
        if (real := Path(folder).resolve()) in seen:
            inner.clear()
            continue
        seen.add(real)
        inner[:] = sorted(name for name in inner if not _is_clutter(name))
        for name in names:
            if not _is_clutter(name) and (path := Path(folder, name)).is_file():
                yield file_entry(path, root)


def _opened_zip(path: Path) -> zipfile.ZipFile:
    with unless_damaged(path.name):
        try:
            return zipfile.ZipFile(path, metadata_encoding="utf-8")  # macOS does not declare it
        except UnicodeDecodeError:
            return zipfile.ZipFile(path)


def _zipped(path: Path, archive: zipfile.ZipFile) -> Iterator[Entry]:
    unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked >= limits.UNPACKED_BYTES:
        raise LabError(
            f"{path.name} unpacks to more than the limit of {limits.UNPACKED_BYTES / 1e9:g} GB. "
            f"{USE_FEWER}"
        )
    if unpacked > max(LARGE_ZIP, MOST_SHRINKING * path.stat().st_size):
        raise LabError(
            f"{path.name} unpacks to over {MOST_SHRINKING} times its size, which pictures do not. "
            "If you trust it, unpack it yourself and open the folder."
        )
    for member in archive.infolist():
        parts = [part for part in re.split(r"[/\\]", member.filename) if part not in ("", ".")]
        if not parts or member.filename.endswith(("/", "\\")) or any(map(_is_clutter, parts)):
            continue
        if member.flag_bits & 1:
            raise LabError(f"{path.name} is locked with a password. {UNPACK_IT}")
        if member.compress_type not in limits.GRADUAL_ZIP_METHODS:
            raise LabError(f"{path.name} is packed in an unusual way. {UNPACK_IT}")
        yield Entry(tuple(map(tidy, parts)), partial(archive.open, member))
