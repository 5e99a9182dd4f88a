"""Tells titles and the header from data, by how they differ from the rows below."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache
from statistics import median_high

from labapp.data.tables.columns import FLAGGED, MISSING, MISSING_AMONG_NUMBERS
from labapp.data.tables.dates import looks_like_date
from labapp.data.tables.delimited import Row
from labapp.data.tables.numbers import to_number
from labapp.data.tables.table import category_key

COMMENT_MARKS = ("#", "%", "@", "//")


@lru_cache(maxsize=4096)
def kind_of(cell: str) -> str:
    cell = cell.strip()
    if cell in MISSING or MISSING_AMONG_NUMBERS.fullmatch(cell):
        return "missing"
    if not math.isnan(to_number(cell)) or FLAGGED.fullmatch(cell):
        return "number"
    return "date" if looks_like_date(cell) else "word"


def filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row.cells if cell.strip()]


def follows(row: Row, above: Row) -> bool:
    """With no blank line between them. In a text file, a cell's line breaks count as lines."""
    return row.line - above.line - 1 in (0, "".join(above.cells).count("\n"))


def has_values(row: Row) -> bool:
    return any(kind_of(cell) in ("number", "date") for cell in row.cells)


@dataclass
class Body:
    """What the rows of data look like, to tell other rows from them."""

    usual: int  # filled cells in a typical row
    kinds: dict[int, str]  # the columns of numbers or dates

    @classmethod
    def of(cls, rows: list[Row]) -> "Body":
        late = [row for row in rows[len(rows) // 2 :] if len(filled(row)) > 1] or rows[-20:]
        late = late[:: len(late) // 30 + 1]
        seen: dict[int, Counter[str]] = defaultdict(Counter)
        for row in late:
            for i, cell in enumerate(row.cells):
                seen[i][kind_of(cell)] += 1
        kinds = {
            i: kind
            for i, count in seen.items()
            for kind in ("number", "date")
            if count[kind] > (count.total() - count["missing"]) / 2
        }
        return cls(median_high(len(filled(row)) for row in late), kinds)

    def misfits(self, row: Row) -> list[int]:
        """The columns in which this row has a word where the body has numbers, or the like."""
        cells = row.cells
        return [
            i
            for i, kind in self.kinds.items()
            if i < len(cells) and kind_of(cells[i]) not in (kind, "missing")
        ]

    def is_wordy(self, row: Row) -> bool:
        return len(self.misfits(row)) > len(self.kinds) / 2

    def is_sparse(self, row: Row) -> bool:
        cells = filled(row)
        return len(cells) <= self.usual / 2 and any(kind_of(c) in ("word", "date") for c in cells)


def first_row(rows: list[Row], body: Body) -> int:
    """The position of the header, or of the first row of data, below any titles and notes."""
    comments = sum(row.cells[0].startswith(COMMENT_MARKS) for row in rows)

    def is_title(row: Row) -> bool:
        comment = row.cells[0].startswith(COMMENT_MARKS) and comments < len(rows) - 1
        # "% fat" or "#" can also be the first heading.
        long = row.cells[0] in COMMENT_MARKS and len(row.cells) > len(rows[len(rows) // 2].cells)
        return body.is_sparse(row) or (comment and (long or len(row.cells) < body.usual))

    first = next((i for i, row in enumerate(rows) if not is_title(row)), 0)
    widest = len(filled(rows[first]))
    # Notes can be nearly as wide as data, so look for a better header below.
    for i in range(first + 1, min(first + 20, len(rows) - 1)):
        row, width = rows[i], len(filled(rows[i]))
        if row.cells == rows[first].cells:
            break
        after_gap = not follows(row, rows[i - 1])
        fits_better = len(row.cells) == len(rows[i + 1].cells) != len(rows[first].cells)
        if body.is_wordy(row):
            all_names = len(set(filled(row))) >= body.usual and not has_values(row)
            titled = has_values(rows[first]) or _is_title_over(rows[first], row)
            better = all_names and i == first + 1 and (fits_better or titled)
            if better or width > widest or (width == widest and after_gap):
                first = i
        elif width > widest and (after_gap or (fits_better and not body.kinds)):
            if not body.is_wordy(rows[first]) and is_header(row, rows[i + 1 :], body):
                first = i
        elif width >= body.usual and body.is_wordy(rows[first]):
            break
        widest = max(widest, width)
    if first and not is_header(rows[first], rows[first + 1 :], body):
        above = rows[first - 1]  # a header that leaves most columns unnamed?
        if body.misfits(above) and any(above.cells[1:]) and follows(rows[first], above):
            return first - 1
    return first


def _is_title_over(above: Row, row: Row) -> bool:
    """A sentence that its commas cut into as many cells as there are names below it.

    Long headings above their units look similar, but units are short or in brackets.
    """
    names = filled(row)
    are_units = median_high(map(len, names)) <= 3 or any(name[0] in "([" for name in names)
    words_above, words = (len(" ".join(filled(each)).split()) for each in (above, row))
    return not are_units and words_above >= 2 * words


def is_header(row: Row, below: list[Row], body: Body) -> bool:
    cells = [cell.strip() for cell in row.cells]
    if not below:
        return not has_values(row)

    words = [i for i, cell in enumerate(cells) if kind_of(cell) == "word"][:50]
    recurring = sum(recurs(row, i, below) for i in words)
    if body.is_wordy(row) or (body.misfits(row) and not recurring):
        return True
    if are_headings(cells) and not are_headings(below[0].cells):
        return not recurring
    if any(i < len(cells) and kind_of(cells[i]) == kind for i, kind in body.kinds.items()):
        return False
    return recurring < len(words) / 2 or any(_names_texts(cells[i], i, below) for i in words)


def cells_under(i: int, rows: list[Row]) -> list[str]:
    return [cell for row in rows if i < len(row.cells) and (cell := row.cells[i].strip())]


def recurs(row: Row, i: int, below: list[Row]) -> bool:
    """Whether the row's cell in column `i` is met again further down."""
    others = cells_under(i, [each for each in below if each.cells != row.cells])
    return category_key(row.cells[i]) in map(category_key, others)


def _names_texts(cell: str, i: int, below: list[Row]) -> bool:
    """A name such as review_text or reviewText, above sentences."""
    is_name = re.fullmatch(r"[^\W_]+(_[^\W_]+)+|[A-Za-z][a-z]+([A-Z][a-z]+)+", cell)
    return bool(is_name) and median_high([0, *(len(t.split()) for t in cells_under(i, below))]) > 3


def are_headings(cells: list[str]) -> bool:
    """Numbers that name columns: nothing but years, or the 0, 1, 2… that pandas writes."""
    numbers = [cell.strip() for cell in cells if kind_of(cell) == "number"]
    if len(numbers) > 2 and numbers == [str(i) for i in range(len(numbers))]:
        return True
    years = all(re.fullmatch(r"(19|20)\d\d", number) for number in numbers)
    return years and len(cells) > 1 and len(set(numbers)) == len(numbers) > 0
