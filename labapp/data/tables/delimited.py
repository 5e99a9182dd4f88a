"""Text to rows of cells, and which separator does that best."""

import csv
import math
import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from labapp.data.tables.bulk import cut_lines
from labapp.data.tables.columns import MISSING
from labapp.data.tables.grid import Block
from labapp.data.tables.numbers import to_number
from labapp.data.tables.table import SEPARATORS
from labapp.errors import LabError

LAST_ROWS = 60  # always read one by one, to find a footer
_GAPS = MISSING | {":"}


class Row(NamedTuple):
    line: int
    cells: list[str]


class Splitter:
    """Gives the rows of a text one by one, or many at once where they are regular."""

    def __init__(
        self,
        lines: Iterable[str],
        separator: str,
        first_line: int = 1,
        quote: str = '"',
        allows_strays: bool = True,
    ):
        """With `allows_strays`, a quote that cannot be enclosing a cell is part of the text."""
        self._quote, self._allows_strays = quote, allows_strays
        self._lines, self._separator, self.line = iter(lines), separator, first_line
        self._ahead: deque[str] = deque()  # lines that were looked at but not yet used
        self.last_text = ""  # the first line of the latest row
        self.noted: dict[str, list[int]] = defaultdict(list)  # line numbers, by what happened there

    def __iter__(self) -> Iterator[Row]:
        held: list[str] = []  # the current row's lines: several if a quoted cell has line breaks

        rows_until = 0  # lines before this one are known to be rows, so none is searched twice

        def feed() -> Iterator[str]:
            while text := self._ahead.popleft() if self._ahead else next(self._lines, ""):
                if self._separator == " ":
                    text = text.replace("\t", " ").strip() + "\n"
                held.append(text)
                yield text
                if held and self.line < rows_until:
                    raise csv.Error

        # Many programs write tab-separated text without giving quotes any meaning.
        is_plain = self._allows_strays and self._separator == "\t"
        rows, width = self._reader(feed(), strict=is_plain), 0
        while True:
            try:
                if (cells := next(rows, None)) is None:
                    return
                is_stray = False
                if len(held) > 1:  # a stray quote must not swallow the rows below it
                    list(self._reader(held, strict=True))
                    is_stray = self._allows_strays and self._are_rows(held, width)
                    if not is_stray:
                        self.noted["A cell in quotes with line breaks starts on"].append(self.line)
            except csv.Error as error:
                if not self._quote or self._quote not in held[0]:
                    raise LabError(f"Line {self.line} has a cell too long for a table.") from error
                if not is_plain and self.line >= rows_until:
                    raise LabError(
                        f"A quote ({self._quote}) opens on line {self.line} and does not close. "
                        "Remove it or close it, or choose to read quotes as text (--quote none)."
                    ) from error
                is_stray = True
            if is_stray or cells is None:
                rows_until = max(rows_until, self.line + len(held) - 1)
                self._ahead.extendleft(reversed(held[1:]))
                del held[1:]
                cells, rows = self._cut(held[0]), self._reader(feed(), strict=is_plain)
                if any(cell.startswith(self._quote) for cell in cells):
                    self.noted["Quotes were read as part of the text on"].append(self.line)
            row, width, self.last_text = Row(self.line, cells), len(cells) or width, held[0]
            self.line += len(held)
            held.clear()
            yield row

    def _reader(self, lines: Iterable[str], strict: bool) -> Iterator[list[str]]:
        return csv.reader(
            lines,
            delimiter=self._separator or "\0",
            quotechar=self._quote or None,
            quoting=csv.QUOTE_MINIMAL if self._quote else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=strict,
        )

    def _cut(self, line: str) -> list[str]:
        """At every separator. Only a cell that is wholly and properly in quotes loses them."""
        q = self._quote
        cells = map(
            str.strip, line.split(None if self._separator == " " else self._separator or "\0")
        )
        enclosed = re.compile(f"{q}[^{q}]*(?:{q}{q}[^{q}]*)*{q}")
        return [c[1:-1].replace(q + q, q) if enclosed.fullmatch(c) else c for c in cells]

    def _are_rows(self, lines: list[str], width: int) -> bool:
        """Whether lines between two quotes are whole rows, rather than one cell with line breaks."""
        rows = [self._cut(line) for line in lines if line.strip()]
        width = width or len(rows[0])
        if width < 2 or sum(len(cells) == width for cells in rows) < 0.9 * len(rows):
            return False
        if self._separator == "\t":
            return True
        # Prose and addresses have commas too, but with a space after them, and in no fixed places.
        is_prose = all(self._separator + " " in line for line in lines[1:] if line.strip())
        patterns = {tuple(map(_is_value, cells)) for cells in rows}
        is_regular = any(map(all, zip(*patterns, strict=False))) or (
            len(patterns) == 1 and not is_prose
        )
        return is_regular and (len(rows) - 1) * (width - 1) > 1

    def take_block(self, rows: int, width: int, wanted: Callable[[Block], bool]) -> Block | None:
        """The next rows at once, if they are regular, wanted, and well above any footer."""
        if self._separator not in ("\t", ";", "|", ",") or self._quote != '"':
            return None
        self._ahead.extend(islice(self._lines, max(0, rows + LAST_ROWS - len(self._ahead))))
        if len(self._ahead) < rows + LAST_ROWS or not self._ahead[-1].strip('\t;|," \r\n'):
            return None
        lines = list(self._ahead)
        block = cut_lines(lines[:rows], self._separator, width)
        if block is None or not wanted(block):
            return None
        self._ahead, self.line = deque(lines[rows:]), self.line + rows
        return block


def detect_separator(lines: list[str]) -> str:
    """The separator that cuts the first lines into equal rows of clean cells; "" if none does."""
    if not "".join(lines).strip(", \r\n"):
        return ","  # an empty sheet, saved as CSV
    scores = {separator: _score(lines, separator) for separator, _ in SEPARATORS if separator}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] > 0 else ""


def is_padded_with_commas(lines: list[str]) -> bool:
    """A spreadsheet that expects commas cuts a file with another separator at the wrong places.

    Saved again, each line has commas at its end, to be as long as the longest.
    """
    if not lines or not re.fullmatch(r"[^,]+,+\s*", lines[0]):
        return False
    bare = list(map(without_padding, lines))
    return any(bare[0].count(each) > 1 and _score(bare, each) > 0.5 for each in ";|\t")


def without_padding(line: str) -> str:
    return line.rstrip(",\r\n") + "\n"


def detect_quote(lines: list[str], separator: str) -> str:
    """Some programs put cells in single quotes. An apostrophe, as in 's-Hertogenbosch, is not one."""
    text, edge = "".join(lines), re.escape(separator) + r"\r\n"
    opened = re.findall(rf"(?<![^{edge}]) *(['\"])", text)
    closed = re.findall(rf"(?<![^{edge}]) *'(?:[^'\r\n]|'')*'(?![^{edge}])", text)
    return "'" if len(closed) > 0.9 * len(opened) else '"'


def _score(lines: list[str], separator: str) -> float:
    rows: list[list[str]] = []
    with suppress(LabError):  # the lines may end inside a quoted cell
        for _, cells in Splitter(lines, separator):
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
    if mostly_values and count == len(rows):
        return 0.999 * score  # still behind another separator that fits as well
    under_a_heading = len(rows[0]) == 1 and not mostly_values and width < 4
    has_values = any(map(_is_value, sample)) and count >= 0.6 * len(rows)
    return 0.8 * score if count == len(rows) or (has_values and not under_a_heading) else 0


def _is_value(cell: str) -> bool:
    return cell.strip() in _GAPS or not math.isnan(to_number(cell.strip()))


def _leftovers(cell: str) -> float:
    """From 0 to 1: how much this looks like several cells that were not cut apart."""
    if _is_value(cell):
        return 0
    words = cell.split()
    if "\t" in cell or (len(words) > 1 and all(map(_is_value, words))):
        return 0.9
    if re.search(r'[;|"]', cell):
        return 0.6
    return 0.2 if "," in cell else 0
