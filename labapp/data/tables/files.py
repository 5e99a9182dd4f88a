"""A file's bytes, within the limits, and their encoding."""

import codecs
import gzip
import io
import locale
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

from labapp import limits
from labapp.background import pause_point
from labapp.errors import LabError, unless_damaged
from labapp.in_use import require_closed

USE_FEWER_ROWS = "Save a part of its rows as a new file."
CHUNK_BYTES = 1 << 20
GZIP_START = b"\x1f\x8b"


def read_bytes(path: Path, check: Callable[[int], None] | None = None) -> bytes:
    """The file's content, unpacked if it is gzipped. `check` may refuse the unpacked size."""
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise LabError(f"{path.name} is not a file.")
        limits.require_file_size(path.name, size, USE_FEWER_ROWS)
        require_room(path.name, size)
        data = path.read_bytes()
    except OSError as error:
        require_closed(path)
        raise LabError(f"{path.name} cannot be opened: {error.strerror}.") from error
    return without_gzip(path.name, data, check)


def without_gzip(name: str, data: bytes, check: Callable[[int], None] | None = None) -> bytes:
    if not data.startswith(GZIP_START):
        return data
    size = 0
    for chunk in _unpacked(name, data):  # its stated size can be wrong, so count, keeping nothing
        pause_point()
        size += len(chunk)
        require_room(name, size)
        if check:
            check(size)
    return b"".join(_unpacked(name, data))


def first_bytes(path: Path, count: int) -> bytes:
    """Unpacked, if the file is gzipped. Empty if it cannot be read: its reader will say why."""
    try:
        if not path.is_file():
            return b""
        with path.open("rb") as file:
            start = file.read(count)
            file.seek(0)
            return gzip.GzipFile(fileobj=file).read(count) if start[:2] == GZIP_START else start
    except (OSError, EOFError, zlib.error):
        return b""


def _unpacked(name: str, data: bytes) -> Iterator[bytes]:
    with unless_damaged(name), gzip.open(io.BytesIO(data)) as packed:
        while chunk := packed.read(CHUNK_BYTES):
            yield chunk


def require_room(name: str, unpacked_size: int) -> None:
    if unpacked_size >= limits.UNPACKED_BYTES:
        raise LabError(
            f"{name} unpacks to more than the limit of {limits.UNPACKED_BYTES / 1e9:g} GB. "
            f"{USE_FEWER_ROWS}"
        )
    limits.require_memory(2 * unpacked_size, name, USE_FEWER_ROWS)


def require_cells(name: str, rows: int, columns: int, bytes_each: int = 32) -> None:
    if columns > limits.COLUMNS:
        raise LabError(
            f"{name} has {columns:,} columns, and the limit is {limits.COLUMNS:,}. "
            "Save the columns that you need as a new file."
        )
    limits.require_memory(rows * columns * bytes_each, name, USE_FEWER_ROWS)


def detect_encoding(data: bytes) -> str | None:
    """None for bytes that are not text."""
    if data and not data.translate(None, b"\t\n\r" + bytes(range(32, 127))):
        return "utf-8"  # plain ASCII, as the samples are: chardet is slow to load
    import chardet

    likely = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
    found = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        include_encodings=[*likely, "ascii", locale.getencoding()],
        compat_names=False,
    )["encoding"]
    if found and not found.lower().startswith("utf") and data.isascii():
        return "utf-8"  # a stray control character makes chardet guess
    return found and {"utf-8-sig": "utf-8"}.get(found, codecs.lookup(found).name)
