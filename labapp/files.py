"""Writing files so that a crash or a full disk never costs the old one."""

import csv
import os
import re
import shutil
import stat
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import IO

from labapp.errors import LabError
from labapp.in_use import require_closed

FORMULA = re.compile(r"\s*[=+\-@][\s=+\-@]*[^\s=+\-@]")  # signs alone give it nothing to run
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Writes to a temporary file, which replaces `path` only when it is all on the disk."""
    try:
        target = _replaceable(path)
        draft = _draft_beside(target)
        with suppress(OSError):
            for left_by_a_crash in target.parent.glob(f"{_draft_prefix(target)}-*.part"):
                left_by_a_crash.unlink()
        file = draft.open("xb")
        try:
            with file:
                with suppress(OSError):  # there is no old file, or the disk has no permissions
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            require_closed(target)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise _failure(path, error) from error
    _flush_folder(target.parent)


def require_writable(path: Path, action: str = "saved") -> None:
    """Checks that `path` could be written, without changing it."""
    try:
        target = _replaceable(path)
        require_closed(target)
        # A new name is itself tried: Windows finds fault with it only when it is used.
        draft = _draft_beside(target) if target.exists() else target
        draft.touch(exist_ok=False)
        draft.unlink(missing_ok=True)
    except OSError as error:
        raise _failure(path, error, action) from error


def _replaceable(path: Path) -> Path:
    """Follows any links, and checks that the file at their end may be replaced."""
    target = Path(os.path.realpath(path))
    if not target.parent.is_dir():
        raise FileNotFoundError(f"there is no folder {path.parent}")
    with suppress(FileNotFoundError):
        if not stat.S_ISREG(path.stat().st_mode):
            raise OSError("it is a folder" if path.is_dir() else "it is not an ordinary file")
    if _is_read_only(target):
        raise LabError(f"{path.name} is read-only. Save under another name.")
    return target


def _draft_prefix(target: Path) -> str:
    return f".{zlib.crc32(os.fsencode(target.name)):08x}"  # the name itself may be too long


def _draft_beside(target: Path) -> Path:
    return target.parent / f"{_draft_prefix(target)}-{uuid.uuid4().hex[:8]}.part"


def _failure(path: Path, error: OSError, action: str = "saved") -> LabError:
    return LabError(f"{path.name} could not be {action}: {error.strerror or error}.")


def _is_read_only(path: Path) -> bool:
    """A rename would replace even a read-only file, so this is checked first."""
    return path.is_file() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222)


def _flush_folder(folder: Path) -> None:
    """Makes the rename survive a power cut. Windows and some network disks refuse this."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    table = list(map(tuple, rows))
    texts = {cell for row in table for cell in row if isinstance(cell, str)}
    if any(map(looks_like_formula, filter(FORMULA.match, texts))):
        table = [tuple(map(_as_plain_text, row)) for row in table]
    lines: list[str] = []
    # With "\n" alone as its line end, the writer would leave a cell's "\r" unquoted.
    csv.writer(SimpleNamespace(write=lines.append)).writerows(table)
    return "".join(line.removesuffix("\r\n") + "\n" for line in lines)


def looks_like_formula(cell: object) -> bool:
    return isinstance(cell, str) and bool(FORMULA.match(cell)) and not NUMBER.fullmatch(cell)


def _as_plain_text(cell: object) -> object:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if looks_like_formula(cell) else cell


def write_csv(path: Path, text: str, for_upload: bool = False) -> None:
    """Excel needs a byte order mark to read UTF-8. Plain ASCII gets none, which suits scripts.

    Nor does an upload, whose reader may take the mark for a part of the first column's name.
    """
    write_text(path, text if for_upload or text.isascii() else "\ufeff" + text)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode("utf-8"))
