"""Tells a text from a table, and a list of items from verse or prose.

When in doubt it is a table, because the reader of tables can say what is wrong with a broken one.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from statistics import fmean, median

from labapp.data.sentences.tokens import UNSPACED

JUDGED = 64_000  # characters, from the start
SEPARATORS = ",\t;|"
FEW_LABELS = 12
FEWEST_ITEMS, LONGEST_ITEM, MOST_WORDS_IN_ITEM = 10, 40, 3

# In prose, a space follows a comma.
_CUT = re.compile(r"""\S *\t\s*\S|[,;|](\w|["']\w|[-+.$]\d|[,;?]+\w)""")
_THOUSANDS = re.compile(r" \W?\d{1,3}(,\d{3})+\W? ")
_NUMBER = re.compile(r"\W{0,2}\d[\d.,:/eE+-]*%?|NA|nan|\?")
_CLAUSE_END = re.compile(r"""([,;:!?{}…，。、；：！？]|[a-z]{4}\.|\b[a-z]+\.)["'”’」)]*$""")
_HEADING = re.compile(r"^#|:$|(\b|_)(names?|words?|titles?|items?|text)(\b|_)", re.IGNORECASE)
_UNSPACED = re.compile(f"[{UNSPACED}]{{1,2}}")  # about two such characters make a word


def rows_of(text: str, separator: str) -> list[list[str]]:
    """Without empty rows, or empty cells at a row's end."""
    rows = []
    with suppress(csv.Error):
        for cells in csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True):
            while cells and not cells[-1].strip():
                cells.pop()
            rows += [cells] if cells else []
    return rows


def is_text(start: str, named_as_table: bool = False, named_as_text: bool = False) -> bool:
    """`start` has one kind of line break. A file's suffix decides only the doubtful cases."""
    lines = [line.strip() for line in start.split("\n") if line.strip()]
    lines = [line for line in lines if not line.startswith("#")] or lines
    body = "\n".join(lines)
    if "\0" in body or sum(map(str.isalpha, body)) <= sum(map(str.isdigit, body)):
        return False
    if len(lines) == 1:
        cuts = len(_CUT.findall(body))
        return named_as_text or not (named_as_table or 10 * cuts > body.count(" "))
    if any(_has_columns(rows_of(body, each), each) for each in SEPARATORS):
        return False
    if named_as_text:
        return True
    if named_as_table and _has_separators(body, lines):
        return False
    if _CUT.search(lines[0]) and all(line[-1] in ",;" for line in lines[1:]):
        return False  # a header above a last column that is empty
    is_prose = fmean(bool(_CLAUSE_END.search(line)) for line in lines) > 0.5
    is_spaced = not is_prose and _has_columns([line.split() for line in lines], " ")
    return not (is_spaced or _has_block_of_rows(lines))


def _has_separators(body: str, lines: list[str]) -> bool:
    cut = ([len(row) > 1 for row in rows_of(body, each)] or [True] for each in SEPARATORS)
    has_other = any(all(mark in line for line in lines) for mark in ":^~")
    return has_other or any(each[0] or fmean(each) > 0.1 for each in cut)


def _has_columns(rows: list[list[str]], separator: str) -> bool:
    """Whether most rows have the same number of cells, and the cells are like a table's."""
    width, count = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
    different = {tuple(row) for row in rows if len(row) == width}
    if width < 2 or count < 0.6 * len(rows) or len(different) < 2:
        return False
    columns = list(zip(*different, strict=True))
    if any(_share_of_numbers(column) >= 0.5 for column in columns):
        return True
    most_labels = min(max(FEW_LABELS, len(different) / 50), len(different) / 2 + 1)
    has_labels = len(different) > 3 and any(1 < len(set(each)) <= most_labels for each in columns)
    is_terse = separator != " " and any(median(map(_words, each)) <= 2 for each in columns)
    return count >= 0.75 * len(rows) and (has_labels or is_terse)


def _has_block_of_rows(lines: list[str]) -> bool:
    """They may be uneven, as in a broken table, or lie between long notes."""
    rows = [
        number
        for number, line in enumerate(lines)
        if _CUT.search(_THOUSANDS.sub(" ", line)) or _share_of_numbers(line.split()) >= 0.5
    ]
    is_block = len(rows) > 1 and len(rows) >= 0.7 * (rows[-1] - rows[0] + 1)
    return len(rows) >= len(lines) / (5 if is_block else 2)


def _share_of_numbers(cells: Sequence[str]) -> float:
    return fmean(bool(_NUMBER.fullmatch(cell.strip())) for cell in cells)


def _words(line: str) -> int:
    return len(_UNSPACED.sub(" x ", line).split())


def _is_sorted(items: Sequence[str]) -> bool:
    steps = [a.casefold() < b.casefold() for a, b in pairwise(items) if a != b]
    return len(steps) >= FEWEST_ITEMS - 2 and fmean(steps) > 0.9


def first_lines(text: str) -> list[str]:
    """Those that are not empty, of as much as is judged."""
    return [line for line in text[:JUDGED].split("\n")[:-1] if line.strip()]


def is_list(text: str) -> bool:
    """Whether its lines are items, such as names or titles, and not verse, prose or code."""
    lines = first_lines(text)
    items = [line.strip() for line in lines]
    if len(items) < FEWEST_ITEMS:
        return False
    if _is_sorted(items):
        return True
    is_indented = 0.25 < fmean(line[0].isspace() for line in lines) < 0.9
    if is_indented or fmean(bool(_CLAUSE_END.search(item)) for item in items) > 0.12:
        return False
    is_short = fmean(len(item) <= LONGEST_ITEM for item in items) >= 0.95
    are_titles = fmean(word[0].isupper() for item in items for word in item.split()) > 0.7
    return are_titles or (is_short and median(map(_words, items)) <= MOST_WORDS_IN_ITEM)


def heading_lines(text: str, name: str) -> int:
    """How many of a list's first lines, empty ones aside, are its heading."""
    first, *items = map(str.strip, first_lines(text) or [""])
    if len(items) < 2:
        return 0
    if re.fullmatch(r"[-=_*]{3,}", items[0]):
        return 2
    top, _, rest = text[:JUDGED].partition("\n")
    is_set_apart = rest.startswith("\n") and "\n\n" not in rest
    is_file_name = first.casefold().removesuffix("s") == name.casefold().removesuffix("s")
    is_called_so = _HEADING.search(top) and not any(map(_HEADING.search, items))
    looks = [(each.islower(), each.isupper(), " " in each, "_" in each) for each in (first, *items)]
    is_unlike = (
        len(items) >= 2 * FEWEST_ITEMS and len(set(looks[1:])) < 3 and looks[0] not in looks[1:]
    )
    is_out_of_order = _is_sorted(items) and first.casefold() > items[len(items) // 10].casefold()
    return int(bool(is_set_apart or is_file_name or is_called_so or is_unlike or is_out_of_order))
