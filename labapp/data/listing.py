"""The files of a folder, a zip or a tar archive, listed alike."""

import io
import os
import re
import tarfile
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, cast

from labapp import limits
from labapp.background import pause_point
from labapp.data.tables import files
from labapp.data.tables.table import natural_order
from labapp.data.tables.workbooks import ZIP_START
from labapp.errors import LabError, unless_damaged

ZIP_STARTS = (ZIP_START, b"PK\x05\x06")  # the second is an empty one
UNPACK_IT = "Unpack it yourself and open what it holds."
# Real data does not shrink this much, so such an archive was made to fill the memory.
LARGE_ZIP, MOST_SHRINKING = 100_000_000, 200
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini", "@eadir", "$recycle.bin", "icon\r"}


@dataclass(frozen=True)
class Entry:
    parts: tuple[str, ...]  # the folders below the chosen one, then the file's own name
    open: Callable[[], IO[bytes]]
    size: int = 0  # in bytes; known only within a folder or an archive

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
        return file.read(4) in ZIP_STARTS


def is_tar(path: Path) -> bool:
    return files.first_bytes(path, 263)[257:] in (b"ustar\0", b"ustar ")


def is_archive(path: Path) -> bool:
    return is_zip(path) or is_tar(path)


@contextmanager
def listed(path: Path) -> Iterator[list[Entry]]:
    """In the natural order of their names, without what systems and editors leave behind."""
    if path.is_dir():
        yield _ordered(path.name, _walked(path))
    elif is_tar(path):
        yield untarred(path)
    else:
        with _opened_zip(path.name, path) as archive:
            yield _ordered(path.name, _zipped(path.name, archive, path.stat().st_size))


def unzipped(name: str, data: bytes) -> list[Entry]:
    """In the order in which they were saved, which for arrays is the order of the columns."""
    archive = _opened_zip(name, io.BytesIO(data))
    _require_count(name, len(archive.infolist()))
    return list(_zipped(name, archive, len(data)))


def untarred(path: Path) -> list[Entry]:
    """Unpacked in memory, since gzip cannot jump to a file within."""
    check = partial(_require_size, path.name, path.stat().st_size)
    return _ordered(path.name, _tarred(path.name, files.read_bytes(path, check), check))


def _ordered(name: str, entries: Iterator[Entry]) -> list[Entry]:
    found = []
    for entry in entries:
        found.append(entry)
        _require_count(name, len(found))
    return sorted(found, key=lambda entry: [(natural_order(part), part) for part in entry.parts])


def _require_count(name: str, count: int) -> None:
    if count > limits.PICTURE_FILES:
        raise LabError(
            f"{name} holds more than the limit of {limits.PICTURE_FILES:,} files. "
            "Choose a smaller folder."
        )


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
                yield replace(file_entry(path, root), size=path.stat().st_size)


def _opened_zip(name: str, file: Path | IO[bytes]) -> zipfile.ZipFile:
    with unless_damaged(name):
        try:
            return zipfile.ZipFile(file, metadata_encoding="utf-8")  # macOS does not declare it
        except UnicodeDecodeError:
            return zipfile.ZipFile(file)


def _require_size(name: str, packed: int, unpacked: int) -> None:
    if unpacked >= limits.UNPACKED_BYTES:
        raise LabError(
            f"{name} unpacks to more than the limit of {limits.UNPACKED_BYTES / 1e9:g} GB. "
            "Use a part of what it holds."
        )
    if unpacked > max(LARGE_ZIP, MOST_SHRINKING * packed):
        raise LabError(
            f"{name} unpacks to over {MOST_SHRINKING} times its size, which real data does not. "
            "If you trust it, unpack it yourself and open what it holds."
        )


def _parts(member: str) -> tuple[str, ...]:
    """Empty for a folder and for clutter."""
    parts = [part for part in re.split(r"[/\\]", member) if part not in ("", ".")]
    is_file = not member.endswith(("/", "\\")) and not any(map(_is_clutter, parts))
    return tuple(map(tidy, parts)) if is_file else ()


def _zipped(name: str, archive: zipfile.ZipFile, packed: int) -> Iterator[Entry]:
    _require_size(name, packed, sum(member.file_size for member in archive.infolist()))
    for member in archive.infolist():
        if not (parts := _parts(member.filename)):
            continue
        if member.flag_bits & 1:
            raise LabError(f"{name} is locked with a password. {UNPACK_IT}")
        if member.compress_type not in limits.GRADUAL_ZIP_METHODS:
            raise LabError(f"{name} is packed in an unusual way. {UNPACK_IT}")
        yield Entry(parts, partial(archive.open, member), member.file_size)


def _tarred(name: str, data: bytes, check: Callable[[int], None]) -> Iterator[Entry]:
    """Links and devices are left out, and nothing is written to the disk."""
    total = 0
    with unless_damaged(name):
        archive = tarfile.TarFile(fileobj=io.BytesIO(data), encoding="utf-8")
        for count, member in enumerate(archive):
            pause_point()
            _require_count(name, count)
            if member.size < 0:  # tarfile would go round in a circle
                raise ValueError("a negative size")
            check(total := total + member.size)  # a file with holes is larger than it is stored
            if member.isfile() and (parts := _parts(member.name)):
                yield Entry(parts, partial(_extracted, archive, member), member.size)


def _extracted(archive: tarfile.TarFile, member: tarfile.TarInfo) -> IO[bytes]:
    """A copy, since tarfile's own files have a faulty `fileno`, which Pillow calls."""
    return io.BytesIO(cast(IO[bytes], archive.extractfile(member)).read())
