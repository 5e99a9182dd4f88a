"""Where the table is among a file's rows: titles, header, body and footer."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from statistics import median_high

from labapp.data.tables.columns import MISSING, MISSING_AMONG_NUMBERS
from labapp.data.tables.dates import looks_like_date
from labapp.data.tables.delimited import Row
from labapp.data.tables.files import require_cells
from labapp.data.tables.numbers import to_number
from labapp.data.tables.table import category_key, quoted
from labapp.errors import LabError

SAMPLE_ROWS = 200
FOOTER_ROWS = 30
_SUMMARY = re.compile(r"(grand )?(totals?|totale|sum|summe|gesamt|average|mean):?", re.IGNORECASE)


@lru_cache(maxsize=4096)
def _kind(cell: str) -> str:
    cell = cell.strip()
    if cell in MISSING or MISSING_AMONG_NUMBERS.fullmatch(cell):
        return "missing"
    if not math.isnan(to_number(cell)):
        return "number"
    return "date" if looks_like_date(cell) else "word"


def _filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row.cells if cell.strip()]


@dataclass
class _Body:
    """What the rows of data look like, to tell other rows from them."""

    filled: int  # cells in a typical row
    kinds: dict[int, str]  # the columns of numbers or dates

    @classmethod
    def of(cls, rows: list[Row]) -> "_Body":
        late = [row for row in rows[len(rows) // 2 :] if len(_filled(row)) > 1] or rows[-20:]
        late = late[:: len(late) // 30 + 1]
        seen: dict[int, Counter[str]] = defaultdict(Counter)
        for row in late:
            for i, cell in enumerate(row.cells):
                seen[i][_kind(cell)] += 1
        kinds = {
            i: kind
            for i, count in seen.items()
            for kind in ("number", "date")
            if count[kind] > (count.total() - count["missing"]) / 2
        }
        return cls(median_high(len(_filled(row)) for row in late), kinds)

    def misfits(self, row: Row) -> list[int]:
        """The columns in which this row has a word where the body has numbers, or the like."""
        cells = row.cells
        return [
            i
            for i, kind in self.kinds.items()
            if i < len(cells) and _kind(cells[i]) not in (kind, "missing")
        ]

    def is_wordy(self, row: Row) -> bool:
        return len(self.misfits(row)) > len(self.kinds) / 2

    def is_sparse(self, row: Row) -> bool:
        filled = _filled(row)
        return len(filled) <= self.filled / 2 and any(_kind(c) in ("word", "date") for c in filled)


def _first_row(rows: list[Row], body: _Body) -> int:
    """The position of the header, or of the first row of data, below any titles and notes."""
    hashes = sum(row.cells[0].startswith("#") for row in rows)

    def is_title(i: int) -> bool:
        comment = rows[i].cells[0].startswith("#") and hashes < len(rows) - 1
        return body.is_sparse(rows[i]) or (comment and len(rows[i].cells) != len(rows[-1].cells))

    first = next((i for i in range(len(rows)) if not is_title(i)), 0)
    widest = len(_filled(rows[first]))
    # Notes can be as wide as data. A wider row of words below them is the real header.
    for i in range(first + 1, min(first + 20, len(rows) - 1)):
        width, after_gap = len(_filled(rows[i])), rows[i].line > rows[i - 1].line + 1
        if rows[i].cells == rows[first].cells:
            break
        if body.is_wordy(rows[i]):
            if width > widest or (width == widest and after_gap):
                first = i
        elif after_gap and width > widest and not body.is_wordy(rows[first]):
            if _is_header(rows[i], rows[i + 1 :], body):
                first = i
        elif width >= body.filled and body.kinds and body.is_wordy(rows[first]):
            break
        widest = max(widest, width)
    if first and not _is_header(rows[first], rows[first + 1 :], body):
        above = rows[first - 1]  # a header that leaves most columns unnamed?
        if body.misfits(above) and any(above.cells[1:]) and above.line == rows[first].line - 1:
            return first - 1
    return first


def _is_header(row: Row, below: list[Row], body: _Body) -> bool:
    cells = [cell.strip() for cell in row.cells]
    if not below:
        return not any(_kind(cell) in ("number", "date") for cell in cells)

    def recurs(i: int) -> bool:
        key = category_key(cells[i])
        others = (r.cells[i] for r in below if i < len(r.cells) and r.cells != row.cells)
        return any(category_key(other) == key for other in others)

    words = [i for i, cell in enumerate(cells) if _kind(cell) == "word"][:50]
    recurring = sum(map(recurs, words))
    if body.is_wordy(row) or (body.misfits(row) and not recurring):
        return True
    if _are_headings(cells) and not _are_headings(below[0].cells):
        return not recurring
    if any(i < len(cells) and _kind(cells[i]) == kind for i, kind in body.kinds.items()):
        return False
    return recurring < len(words) / 2


def _are_headings(cells: list[str]) -> bool:
    """Numbers that name columns: nothing but years, or the 0, 1, 2… that pandas writes."""
    numbers = [cell.strip() for cell in cells if _kind(cell) == "number"]
    if len(numbers) > 2 and numbers == [str(i) for i in range(len(numbers))]:
        return True
    years = all(re.fullmatch(r"(19|20)\d\d", number) for number in numbers)
    return years and len(cells) > 1 and len(set(numbers)) == len(numbers) > 0


class Layout:
    """Finds the header at once. `rows()` then gives the body, and `notes()` what it left out."""

    def __init__(self, name: str, rows: Iterable[Row], header_row: int | None, spaced: bool):
        self._name, self._spaced = name, spaced
        self._skipped: dict[str, list[int]] = defaultdict(list)
        self._notes: list[str] = []
        self._rest = self._without_blanks(rows)
        above = []
        sample: list[Row] = []
        for row in self._rest:
            require_cells(name, 1, len(row.cells))
            (above if row.line < (header_row or 0) else sample).append(row)
            if len(sample) == SAMPLE_ROWS:
                break
        if header_row and (not sample or sample[0].line != header_row):
            raise LabError(f"Line {header_row} of {name} is empty, so it cannot be the header.")
        if not sample:
            raise LabError(f"{name} is empty.")

        self._body = body = _Body.of(sample)
        if not header_row:
            first = _first_row(sample, body)
            above, sample = sample[:first], sample[first:]
        self._note_skipped("above the table", above)
        detect = header_row is None
        has_header = _is_header(sample[0], sample[1:], body) if detect else bool(header_row)
        self.header_row = sample[0].line if has_header else 0
        self._header = sample.pop(0).cells if has_header else []
        if detect and not has_header:
            self._notes.append("The first row looks like data, so the columns were numbered.")
        if has_header and len(sample) > 2 and self._is_units(sample[0]):
            self._note_skipped("under the header", [sample.pop(0)])
        self._sample = sample
        self.headings = self._find_headings()

    def _is_units(self, row: Row) -> bool:
        kinds = [_kind(cell) for cell in row.cells]
        return len(self._body.misfits(row)) > 1 and "number" not in kinds and "date" not in kinds

    def _find_headings(self) -> list[str]:
        lengths = sorted(len(row.cells) for row in self._sample)
        if not self._header:
            return [""] * lengths[len(lengths) * 9 // 10]
        headings = [" ".join(cell.replace("\ufeff", "").split()) for cell in self._header]
        if self._spaced and headings[0] == "#":
            return headings[1:] if len(headings) - 1 in lengths else headings
        if set(lengths) == {len(headings) + 1} and any(row.cells[-1] for row in self._sample):
            # R leaves out the heading of its row names, which are words or count the rows.
            names = [row.cells[0] for row in self._sample]
            counts = names == [str(i + 1) for i in range(len(names))]
            if counts or (len(set(names)) == len(names) > 2 and 0 not in self._body.kinds):
                self._notes.append("The header is one name short; column 1 was taken as row names.")
                return ["", *headings]
        return headings

    def _without_blanks(self, rows: Iterable[Row]) -> Iterator[Row]:
        self._blanks = gap = 0
        for row in rows:
            if any(map(str.strip, row.cells)):
                self._blanks += gap
                gap = 0
                yield row
            else:
                gap += 1

    def rows(self, at_a_time: int) -> Iterator[list[list[str]]]:
        """Blocks of rows, each row as wide as the headings."""
        rows = chain(self._sample, self._rest)
        held = list(islice(rows, 2 * FOOTER_ROWS))
        while more := list(islice(rows, at_a_time)):
            held += more
            yield self._fitted(held[: -2 * FOOTER_ROWS])
            del held[: -2 * FOOTER_ROWS]
        end = self._footer_start(held)
        self._note_skipped("below the table", held[end:])
        yield self._fitted(held[:end])

    def _footer_start(self, rows: list[Row]) -> int:
        body, end = self._body, len(rows)
        labels = Counter(_filled(row)[0] for row in rows)
        for i in range(len(rows) - 1, max(0, len(rows) - FOOTER_ROWS), -1):
            row, label = rows[i], _filled(rows[i])[0]
            after_gap = row.line > rows[i - 1].line + 1
            is_summary = _SUMMARY.fullmatch(label) and labels[label] == 1 and body.kinds
            narrow = len(_filled(row)) < body.filled
            is_note = body.is_sparse(row) or (narrow and after_gap and body.misfits(row))
            if not (is_summary or is_note) or labels[label] > 1:
                break
            # A name with nothing beside it may be data. A sentence, or a row set apart, is not.
            sentence = len(label.split()) > 3 or ":" in label or label[0] in "#*©("
            short = len(row.cells) < min(len(rows[0].cells), len(self.headings))
            if is_summary or after_gap or sentence or short or body.misfits(row):
                end = i
        return end

    def _fitted(self, rows: list[Row]) -> list[list[str]]:
        width, fitted = len(self.headings), []
        for line, cells in rows:
            if cells == self._header and (width > 1 or self._body.kinds):
                self._skipped["Skipped the repeated header on"].append(line)
            elif len(cells) == width:
                fitted.append(cells)
            elif re.match(r"#(\s|$)", cells[0]):
                self._skipped["Skipped the comment on"].append(line)
            elif self._spaced or any(map(str.strip, cells[width:])):
                raise LabError(
                    f"Line {line} of {self._name} has {len(cells)} cells, but the table has "
                    f"{width} columns. Put quotes around cells that hold the separator, write NA "
                    "in empty ones, or choose another separator."
                )
            else:
                if len(cells) < width:
                    self._skipped["Cells are lacking, and count as missing, at the end of"].append(
                        line
                    )
                fitted.append((cells + [""] * width)[:width])
        return fitted

    def _note_skipped(self, where: str, rows: list[Row]) -> None:
        if rows:
            texts = quoted([" ".join(_filled(row)) for row in rows], most=3)
            self._notes.append(f"Skipped {_lines([row.line for row in rows])} {where}: {texts}.")

    def notes(self) -> list[str]:
        blanks = [f"Skipped blank rows: {self._blanks:,}."] if self._blanks else []
        lines = [f"{what} {_lines(numbers)}." for what, numbers in self._skipped.items()]
        return self._notes + blanks + lines


def _lines(numbers: list[int]) -> str:
    more = f" and {len(numbers) - 5:,} more" if len(numbers) > 5 else ""
    return f"line{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:5]))}{more}"
