"""Where a command's result goes, and what `--out` may replace."""

import argparse
import csv
import hashlib
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from labapp.errors import LabError
from labapp.files import require_writable, write_csv, write_text

LONGEST_HEADER = 10**6


def declare_overwrite(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--overwrite", action="store_true", help="let --out replace any file")


def require_replaceable(
    arguments: argparse.Namespace, is_ours: Callable[[Path], bool], ours: str
) -> None:
    """Call this before the work starts. `ours` says in words what `is_ours` accepts."""
    out = arguments.out
    require_writable(out)
    if out.exists() and out.stat().st_size and not (arguments.overwrite or is_ours(out)):
        raise LabError(
            f"This would replace {out.name}, which is not {ours}. "
            "Choose another name, or add --overwrite."
        )


def is_same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return False


def output_csv(
    arguments: argparse.Namespace,
    make: Callable[[], str],
    header: str,
    ours: str,
    for_upload: bool = False,
) -> None:
    """To `--out`, or else standard output. `header` matches a file that this command wrote."""
    if not (out := arguments.out):
        sys.stdout.write(make())
        return
    require_replaceable(
        arguments, lambda path: _has_header(path, header) or _has_receipt(path, ours), ours
    )
    write_csv(out, make(), for_upload)
    with suppress(OSError, LabError):  # without a receipt, the next run only needs --overwrite
        if _has_header(out, header):
            _receipt(out).unlink(missing_ok=True)
        else:
            write_text(_receipt(out), _receipt_text(out, ours))


def _receipt(path: Path) -> Path:
    """A hidden file beside a result that looks like anyone's data, such as a submission."""
    return path.with_name(f".{path.name}.labapp")


def _receipt_text(path: Path, ours: str) -> str:
    with path.open("rb") as file:
        return f"labapp wrote {ours} with SHA-256 {hashlib.file_digest(file, 'sha256').hexdigest()}"


def _has_receipt(path: Path, ours: str) -> bool:
    try:
        return _receipt(path).read_text("utf-8") == _receipt_text(path, ours)
    except (OSError, ValueError):
        return False


def _has_header(path: Path, pattern: str) -> bool:
    """Whether the column names of a CSV file, joined by tabs, match the pattern."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            names = next(csv.reader(iter(lambda: file.readline(LONGEST_HEADER), "")), [])
    except (OSError, ValueError, csv.Error):
        return False
    return re.fullmatch(pattern, "\t".join(names)) is not None
