"""CoNLL files: a line for each word, with its tags in columns, and a blank line after a sentence."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from labapp.data.sentences import tags
from labapp.data.sentences.sentences import Sentences, starts_of
from labapp.data.tables.table import Table, make_table, quoted
from labapp.errors import LabError
from labapp.words import counted

LINES_JUDGED = 3000
MOST_COLUMNS = 20
NUMBER = re.compile(r"[-+]?[\d.,]*\d")
INDEX = re.compile(r"\d{1,9}([-.]\d{1,9})?")  # CoNLL-U has 3-4 and 3.1 for what is not a word
WORD = re.compile(r"[^\d,;|]*[^\W\d][^\d,;|]*")
_SPACES = re.compile(r"[ \t]+")
PHRASES = {"B-NP", "I-NP"}  # these mark grammar in the same way as entities


class Layout(NamedTuple):
    """Columns are counted from 0."""

    width: int
    has_index: bool
    word: int
    tag: int | None
    seen_tags: frozenset[str]
    header: list[str] | None
    is_convincing: bool  # whether it could hardly be anything but tagged sentences


def _cells(line: str, width: int | None = None) -> list[str]:
    """Between tabs, a word may hold a space."""
    line = line.strip(" \t")
    by_tabs = line.split("\t")
    fits = len(by_tabs) == width if width else len(by_tabs) > 1
    if not fits:
        return _SPACES.split(line)
    return [_unquoted(c.strip(" ")) for c in by_tabs] if " " in line or '"' in line else by_tabs


def _unquoted(cell: str) -> str:
    """As a spreadsheet saves it. A lone quotation mark is a word."""
    found = re.fullmatch(r'"((?:[^"]|"")+)"', cell) if cell[:1] == '"' else None
    return found[1].replace('""', '"') if found else cell


def _is_break(line: str) -> bool:
    return not line.strip() or "-DOCSTART-" in line


def find_layout(lines: Sequence[str]) -> Layout | None:
    lines = lines[:LINES_JUDGED]
    plain = [line for line in lines if not _is_break(line) and not line.lstrip().startswith("#")]
    if not plain:
        return None
    width = Counter(len(_cells(line)) for line in plain).most_common(1)[0][0]
    rows = [cells for line in plain if len(cells := _cells(line, width)) == width]
    if width > MOST_COLUMNS:
        return None
    header = rows[0] if _is_header(rows) else None
    columns = list(zip(*(rows[1:] if header else rows), strict=True))
    has_index = width > 1 and _counts_words(columns[0])
    others = list(range(1 if has_index else 0, width))
    tag = _entity_column(columns, others) if len(others) > 1 else None
    is_marked = tag is not None and is_prefixed(columns[tag])
    others = [at for at in others if at != tag]
    word = max(others, key=lambda at: variety(columns[at]))
    if tag is None:
        tag = _plainest_column(columns, [at for at in others if at != word])
    is_convincing = (
        tag is not None
        and len(rows) >= 0.8 * len(plain)
        and share(columns[word], WORD) > 0.4
        and (is_marked or _reads_as_prose(lines, columns, word))
    )
    seen = frozenset(() if tag is None else columns[tag])
    return Layout(width, has_index, word, tag, seen, header, is_convincing)


def share(cells: Sequence[str], pattern: re.Pattern[str]) -> float:
    return sum(1 for cell in cells if pattern.fullmatch(cell)) / len(cells)


def variety(cells: Sequence[str]) -> int:
    """How many different words there are."""
    return len({*filter(WORD.fullmatch, cells)})


def is_measurement(cells: Sequence[str]) -> bool:
    return sum(bool(re.search(r"\d[.,]\d", cell)) for cell in cells) > len(cells) / 3


def is_prefixed(cells: Sequence[str]) -> bool:
    marked = [cell for cell in cells if cell != tags.OUTSIDE]
    return (
        len(marked) < len(cells)
        and any(cell.startswith(("B-", "I-", "S-", "U-")) for cell in marked)
        and share(marked, tags.PREFIXED) > 0.9
    )


def _is_header(rows: list[list[str]]) -> bool:
    """Whether a column holds nothing but tags, except in the first line."""

    def is_tag(cell: str) -> bool:
        return cell in (tags.OUTSIDE, *tags.ZERO_ONE) or bool(tags.PREFIXED.fullmatch(cell))

    return len(rows) > 3 and any(
        not is_tag(first.upper()) and not first.isupper() and all(map(is_tag, rest))
        for first, *rest in zip(*rows, strict=True)
    )


def _counts_words(cells: Sequence[str]) -> bool:
    if share(cells, INDEX) < 1:
        return False
    whole = [int(cell) for cell in cells if cell.isdecimal()]
    steps = sum(after == before + 1 for before, after in pairwise(whole))
    return steps >= len(whole) / 2


def _entity_column(columns: list[tuple[str, ...]], among: list[int]) -> int | None:
    prefixed = [at for at in among if is_prefixed(columns[at])]
    if prefixed:
        return min(prefixed, key=lambda at: bool(PHRASES & set(columns[at])))
    for at in reversed(among):
        cells = columns[at]
        if set(cells) <= set(tags.ZERO_ONE) or cells.count(tags.OUTSIDE) > len(cells) / 3:
            return at
    return None


def _plainest_column(columns: list[tuple[str, ...]], among: list[int]) -> int | None:
    varied = [at for at in among if _could_be_tags(columns[at])]
    return min(varied, key=lambda at: len(set(columns[at])), default=None)


def tag_column(columns: list[tuple[str, ...]]) -> int | None:
    among = list(range(len(columns)))
    entities = _entity_column(columns, among)
    return _plainest_column(columns, among) if entities is None else entities


def _could_be_tags(cells: Sequence[str]) -> bool:
    is_filled = cells.count("_") < len(cells) / 2
    return is_filled and 1 < len(set(cells)) <= len(cells) / 2 and share(cells, NUMBER) < 0.5


def _reads_as_prose(lines: Sequence[str], columns: list[tuple[str, ...]], word: int) -> bool:
    """Short runs of varied, mostly small words, and no measurements: not a table with gaps."""
    runs = [len(list(run)) for is_break, run in groupby(lines, _is_break) if not is_break]
    words = columns[word]
    return (
        len(runs) > 1
        and 2 <= median(runs) <= 100
        and len(set(words)) > min(median(runs), 20)
        and sum(each == each.lower() for each in words) > 0.3 * len(words)
        and not any(map(is_measurement, columns))
    )


def read_conll(name: str, lines: Sequence[str], layout: Layout) -> Sentences:
    rows: list[list[str]] = []
    lengths, comments, blanks, index, header = [0], 0, 0, -1, layout.header
    for number, line in enumerate(lines, 1):
        if _is_break(line):
            lengths.append(0)
            continue
        cells = _cells(line, layout.width)
        if cells[0].startswith("#") and not _is_hash_word(cells, layout):
            comments += 1
            continue
        if cells == header:
            continue
        if _has_blank_word(line, layout):
            blanks += 1
            continue
        if len(cells) != layout.width:
            raise LabError(
                f"Line {number:,} of {name}, {quoted([line])}, has {counted(len(cells), 'column')} "
                f"where the others have {layout.width}. Each line needs one word and its tags."
            )
        if layout.has_index and INDEX.fullmatch(cells[0]):
            if not cells[0].isdecimal():
                continue
            if int(cells[0]) <= min(index, 1):  # the count starts again
                lengths.append(0)
            index = int(cells[0])
        rows.append(cells)
        lengths[-1] += 1

    is_named = header and len(set(header) - {""}) == layout.width
    names = header if header and is_named else [f"column {at + 1}" for at in range(layout.width)]
    columns = make_table(name, dict(zip(names, zip(*rows, strict=True), strict=True))).columns
    notes = [f"Skipped {counted(comments, 'comment line')}."] if comments else []
    if blanks:
        notes.append(f"Skipped {counted(blanks, 'line')} with a tag but no word.")
    if layout.width > 2 and layout.tag is not None:
        notes.append(
            f"The words were taken from column {layout.word + 1} and the tags from column "
            f"{layout.tag + 1}, of {layout.width}."
        )
    return Sentences(
        Table(name, columns, len(rows), tuple(notes)),
        starts_of([length for length in lengths if length]),
        names[layout.word],
        None if layout.tag is None else names[layout.tag],
    )


def _has_blank_word(line: str, layout: Layout) -> bool:
    """Some tokenisers make a word of a second space."""
    cells = line.split("\t")
    return len(cells) == layout.width and not cells[layout.word].strip(" ")


def _is_hash_word(cells: list[str], layout: Layout) -> bool:
    """A word such as #hashtag has a tag, as every word does. A comment has none."""
    if len(cells) != layout.width or layout.word != 0:
        return False
    if layout.tag is None:
        return True
    tag = cells[layout.tag]
    is_typed = len(tag) > 2 and tags.PREFIXED.fullmatch(tag)
    return bool(tag in layout.seen_tags or is_typed or (len(cells[0]) > 1 and tag.isupper()))
