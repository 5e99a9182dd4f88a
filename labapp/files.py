"""Writing files so that a crash or a full disk never costs the old one."""

import csv
import os
import re
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import IO

from labapp.errors import LabError

FORMULA = re.compile(r"\s*[=+\-@]")
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Writes beside `path`, and takes its place only once all is on the disk."""
    target = path.resolve()
    draft = target.parent / f".{uuid.uuid4().hex[:12]}.part"
    try:
        file = draft.open("xb")
        try:
            with file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise LabError(f"{path.name} could not be saved: {error.strerror or error}.") from error


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    lines: list[str] = []
    # With "\n" alone as its line end, the writer would leave a cell's "\r" unquoted.
    csv.writer(SimpleNamespace(write=lines.append)).writerows(map(_inert, row) for row in rows)
    return "".join(line.removesuffix("\r\n") + "\n" for line in lines)


def _inert(cell: object) -> object:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    if isinstance(cell, str) and FORMULA.match(cell) and not NUMBER.fullmatch(cell):
        return "'" + cell
    return cell


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode("utf-8"))
