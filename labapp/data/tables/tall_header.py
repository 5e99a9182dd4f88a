"""A header of several rows: groups above the names, and units, questions or codes below them."""

import re
from itertools import pairwise, zip_longest
from statistics import median_high

from labapp.data.tables.delimited import Row
from labapp.data.tables.header import (
    Body,
    are_headings,
    cells_under,
    filled,
    follows,
    has_values,
    is_header,
    kind_of,
    recurs,
)
from labapp.data.tables.table import MOST_HEADER_ROWS

COLUMNS_JUDGED = 50


def header_top(rows: list[Row], first: int, body: Body) -> int:
    """Rows just above `first` are no titles if they tell its columns apart, or group them."""
    found = first
    for top in range(first - 1, max(-1, first - MOST_HEADER_ROWS), -1):
        row, under = rows[top], rows[top + 1]
        is_joined = follows(under, row) and len(row.cells) == len(under.cells)
        if not is_joined or not any(map(str.strip, row.cells[1:])):
            break
        if (end := top + header_height(rows[top:], body)) <= first:
            continue
        before, after = (column_names(rows[start:end])[0] for start in (found, top))
        if _distinct(after) > _distinct(before):
            found = top
    return found


def has_header(rows: list[Row], body: Body) -> bool:
    """Years that each span several columns look like data, but for the names under them."""
    return is_header(rows[0], rows[1:], body) or (
        _are_years(rows[0]) and header_height(rows, body) > 1
    )


def header_height(rows: list[Row], body: Body) -> int:
    """How many rows the header takes, if it starts at the first. In doubt, a row is data."""
    height, most = 1, min(MOST_HEADER_ROWS, len(rows) - 2)
    is_grouped = _is_grouped(rows[0])
    while height < most:
        row, below = rows[height], rows[height + 1 :]
        if height > 1 and _names_the_index(row, below, body, rows[0]):
            return height + 1
        odd = [row.cells[i].strip() for i in body.misfits(row)]
        if odd and all(re.match(r"[<>~≤≥] ?\d", cell) for cell in odd):  # too small to measure
            break
        is_division = is_grouped and _divides_groups(rows[:height], row, below, body)
        if not (is_division or _describes_columns(row, below, body)):
            break
        height += 1
    return height


def _are_years(row: Row) -> bool:
    return are_headings(list(dict.fromkeys(row.cells)))


def _is_grouped(row: Row) -> bool:
    """A name that spans several columns is written once, or above each of them."""
    cells = [cell.strip() for cell in row.cells]
    return "" in cells[1:] or len(set(cells)) < len(cells)


def _describes_columns(row: Row, below: list[Row], body: Body) -> bool:
    """Words above numbers: units, questions, codes, or more names."""
    if not "".join(row.cells).strip("-–=: "):  # a ruled line
        return True
    cells, misfits = filled(row), body.misfits(row)
    odd = [row.cells[i].strip() for i in misfits]
    if not odd or has_values(row):
        return False
    words = [i for i, cell in enumerate(row.cells[:COLUMNS_JUDGED]) if kind_of(cell) == "word"]
    # An answer such as "refused", or a class, is met again below. A heading seldom is.
    again = [i for i in words if recurs(row, i, below)]
    if 5 * len(again) > len(misfits):
        return False
    if len(cells) <= body.usual / 2 or any(re.fullmatch(r"-|[(\[{].*[)\]}]", c) for c in cells):
        return True
    is_one_remark = len(set(odd)) == 1 and odd[0].islower() and len(odd[0]) > 3  # Bo,absent,absent
    return len(odd) > 1 and not (is_one_remark and len(cells) > len(odd))


def _divides_groups(above: list[Row], row: Row, below: list[Row], body: Body) -> bool:
    """Under repeated names, a row that tells them apart and is unlike the rows below."""
    if _distinct(column_names([*above, row])[0]) <= _distinct(column_names(above)[0]):
        return False
    if has_values(row):
        is_years = _are_years(row) and not any(map(_are_years, below[:5]))
        has_repeats = any(len(set(filled(each))) < len(filled(each)) for each in (above[0], row))
        return is_years or (has_repeats and _names_the_index(below[0], below[1:], body, above[0]))
    named = [i for i, cell in enumerate(row.cells[:COLUMNS_JUDGED]) if kind_of(cell) == "word"]
    if any(recurs(row, i, below) for i in named):
        return False
    columns = [cells_under(i, below) for i in named]
    of_classes = sum(0 < 4 * len(set(cells)) <= len(cells) for cells in columns)
    return len(body.misfits(row)) + (of_classes if len(above) == 1 else 0) > 1


def _names_the_index(row: Row, below: list[Row], body: Body, top: Row) -> bool:
    """Under a header of several rows, pandas gives the names of its row labels a row of their own."""
    is_name = _is_index_row(row) and not has_values(row) and not recurs(row, 0, below)
    corner, *groups = (cell.strip() for cell in top.cells)
    is_like_pandas = _is_grouped(top) and (not corner or (all(groups) and corner not in groups))
    return is_name and (is_like_pandas or bool(body.misfits(row)))


def _is_index_row(row: Row) -> bool:
    count = len(filled(row))
    return 0 < count < len(row.cells) - 1 and all(map(str.strip, row.cells[:count]))


def _distinct(names: list[str]) -> int:
    return len(set(names) - {""})


def column_names(header: list[Row]) -> tuple[list[str], list[int]]:
    """The names, and the lines that they come from: as few as tell the columns apart."""
    columns = zip_longest(*(row.cells for row in header), fillvalue="")
    tidy = [[" ".join(cell.replace("\ufeff", "").split()) for cell in cells] for cells in columns]
    levels = [list(level) for level in zip(*tidy, strict=True)]
    lines = [row.line for row in header]
    if len(header) == 1:
        return levels[0], lines
    index = filled(header[-1]) if len(header) > 2 and _is_index_row(header[-1]) else []
    if index:
        levels = [[""] * len(index) + level[len(index) :] for level in levels[:-1]]
    _spread_groups(levels)

    def joined(chosen: range) -> list[str]:
        columns = zip(*(levels[i] for i in chosen), strict=True)
        names = [" ".join(dict.fromkeys(filter(None, parts))) for parts in columns]
        spare = (next(filter(None, parts), "") for parts in zip(*levels, strict=True))
        return (
            index + [name or other for name, other in zip(names, spare, strict=True)][len(index) :]
        )

    alone = [range(i, i + 1) for i, level in enumerate(levels) if not i or _stand_alone(level)]
    together = [range(end) for end in range(2, len(levels) + 1)]
    best = max(alone + together, key=lambda chosen: _distinct(joined(chosen)))
    return joined(best), [lines[i] for i in best] + (lines[-1:] if index else [])


def _spread_groups(levels: list[list[str]]) -> None:
    """A merged cell is saved as its text and then empty cells."""
    for depth, (level, under) in enumerate(pairwise(levels)):
        for i in range(1, len(level)):
            is_same_group = all(upper[i] == upper[i - 1] for upper in levels[:depth])
            if not level[i] and under[i] and under[i - 1] and is_same_group:
                level[i] = level[i - 1]


def _stand_alone(level: list[str]) -> bool:
    """Names such as min, kg or 2019 mean little without the group above them."""
    names = [name for name in level if name]
    is_words = all(kind_of(name) == "word" and name[0].isalpha() for name in names)
    return bool(names) and is_words and median_high(map(len, names)) > 3
