"""Where a command's result goes, and what `--out` may replace."""

import argparse
import csv
import re
import sys
from collections.abc import Callable
from pathlib import Path

from labapp.errors import LabError
from labapp.files import require_writable, write_csv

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
    arguments: argparse.Namespace, make: Callable[[], str], header: str, ours: str
) -> None:
    """To `--out`, or else standard output. `header` matches a file that this command wrote."""
    if arguments.out:
        require_replaceable(arguments, lambda path: _has_header(path, header), ours)
        write_csv(arguments.out, make())
    else:
        sys.stdout.write(make())


def _has_header(path: Path, pattern: str) -> bool:
    """Whether the column names of a CSV file, joined by tabs, match the pattern."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            names = next(csv.reader(iter(lambda: file.readline(LONGEST_HEADER), "")), [])
    except (OSError, ValueError, csv.Error):
        return False
    return re.fullmatch(pattern, "\t".join(names)) is not None
