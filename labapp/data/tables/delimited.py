"""Text to rows of cells, and which separator does that best."""

import csv
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from labapp.data.tables.columns import MISSING
from labapp.data.tables.numbers import to_number
from labapp.data.tables.table import SEPARATORS
from labapp.errors import LabError


class Row(NamedTuple):
    line: int
    cells: list[str]


def split_rows(lines: Iterable[str], separator: str, first_line: int = 1) -> Iterator[Row]:
    held: list[str] = []  # the lines of the current row: several if a quoted cell has line breaks

    def feed() -> Iterator[str]:
        for text in lines:
            if separator == " ":
                text = text.replace("\t", " ").strip() + "\n"
            held.append(text)
            yield text

    delimiter, line = separator or "\0", first_line
    try:
        for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=True):
            if len(held) > 1:  # a stray quote must not swallow the rows below it
                list(csv.reader(held, delimiter=delimiter, skipinitialspace=True, strict=True))
            yield Row(line, cells)
            line += len(held)
            held.clear()
    except csv.Error as error:
        if '"' not in held[0]:
            raise LabError(f"Line {line} has a cell too long for a table.") from error
        raise LabError(
            f'A quote (") opens on line {line} and does not close. Remove it or close it.'
        ) from error


def detect_separator(lines: list[str]) -> str:
    """The separator that cuts the first lines into equal rows of clean cells; "" if none does."""
    scores = {separator: _score(lines, separator) for separator, _ in SEPARATORS if separator}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] > 0 else ""


def _score(lines: list[str], separator: str) -> float:
    rows: list[list[str]] = []
    with suppress(LabError):  # the lines may end inside a quoted cell
        for _, cells in split_rows(lines, separator):
            if any(cells) and not (rows and cells[0].startswith("#") and len(cells) == 1):
                rows.append(cells)
    cut = [i for i, cells in enumerate(rows) if len(cells) > 1]
    if not cut or len(cut) < 0.7 * (cut[-1] - cut[0] + 1) or len(cut) < len(rows) / 5:
        return 0
    width, count = Counter(len(rows[i]) for i in reversed(cut)).most_common(1)[0]
    even = [cells for cells in rows if len(cells) == width]
    if len(rows[0]) == 1 and (
        count == 1 or all(_is_value(separator.join(cells)) for cells in rows[1:])
    ):
        return 0  # one column, under its heading, with decimal commas or the odd comma
    if len(rows) > 1 and cut == [0]:
        return 0  # one column, whose heading holds a space or a comma

    sample = list(islice((cell for cells in reversed(even) for cell in cells), max(300, width)))
    score = count / len(rows) * (1 - sum(map(_leftovers, sample)) / len(sample))
    if separator != " ":
        return score
    # Ordinary text has spaces too, so they need better evidence.
    mostly_values = sum(map(_is_value, sample)) > len(sample) / 2
    under_a_heading = len(rows[0]) == 1 and not mostly_values and width < 4
    has_values = any(map(_is_value, sample)) and count >= 0.6 * len(rows)
    return 0.8 * score if count == len(rows) or (has_values and not under_a_heading) else 0


def _is_value(cell: str) -> bool:
    return cell.strip() in MISSING or not math.isnan(to_number(cell.strip()))


def _leftovers(cell: str) -> float:
    """From 0 to 1: how much this looks like several cells that were not cut apart."""
    if _is_value(cell):
        return 0
    words = cell.split()
    if "\t" in cell or (len(words) > 1 and all(map(_is_value, words))):
        return 0.9
    return 0.6 if re.search(r'[;|"]', cell) else 0.2 if "," in cell else 0
