"""A cell that is merged down several rows holds its value for each of them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from labapp.data.tables.delimited import Row

Range = tuple[tuple[int, int], tuple[int, int]]  # first and last cell, as (row, column) from 0
ODS_PART = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(\s[^<>]*)?/?>")


def filled_down(rows: Iterable[Row], merged: Iterable[Range], first_column: int) -> Iterator[Row]:
    """Cells merged sideways are titles, notes or groups of headings, so they stay as they are."""
    starting: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for (top, left), (bottom, right) in merged:
        if left == right >= first_column:
            starting[top + 1].append((left - first_column, bottom + 1))
    running: dict[int, tuple[str, int]] = {}  # by column: the value, and its last line
    for row in rows:
        if running and any(row.cells):
            running = {i: each for i, each in running.items() if row.line <= each[1]}
            for i, (value, _) in running.items():
                row.cells[i] = row.cells[i] or value
        for i, last in starting.get(row.line, ()):
            if i < len(row.cells):
                running[i] = row.cells[i], last
        yield row


def ods_number(attributes: bytes, name: bytes) -> int:
    found = re.search(name + rb"""=["'](\d{1,12})""", attributes)
    return int(found[1]) if found else 1


def merged_in_ods(chunks: Iterable[bytes], sheet: int) -> Iterator[Range]:
    """The library that reads the cells knows merged ones only in Excel's formats."""
    position, top, row, column = -1, 0, 0, 0
    for chunk in chunks:
        for tag, attributes in ODS_PART.findall(chunk):
            times = ods_number(attributes, b"-repeated")
            if tag == b"table":
                position, row = position + 1, 0
            elif tag == b"table-row":
                top, row, column = row, row + times, 0
            else:
                if position == sheet and b"rows-spanned" in attributes:
                    down, across = (
                        ods_number(attributes, n + b"-spanned") for n in (b"rows", b"columns")
                    )
                    yield (top, column), (top + down - 1, column + across - 1)
                column += times
