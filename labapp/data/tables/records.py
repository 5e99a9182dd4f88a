"""What every format with declared columns is turned into, so that no header has to be guessed."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Literal

import numpy as np

from labapp.data.tables.columns import Reading, stray_notes
from labapp.data.tables.grid import BLOCK_CELLS, Block
from labapp.data.tables.numbers import to_numbers
from labapp.data.tables.table import category_key, quoted
from labapp.errors import LabError

DeclaredType = Literal["number", "category", "exact category", "text", "unused"]
_PART = re.compile(r"(?:(?<![a-z])|\b[xy])(train|test|val(?:id|(?![a-z])))", re.IGNORECASE)


@dataclass(frozen=True)
class Records:
    headings: list[str]
    blocks: Iterable[Block]
    height: int  # at most this many rows
    types: Mapping[int, DeclaredType] = field(default_factory=dict)  # by the column's position
    target: int | None = None
    notes: list[str] = field(default_factory=list)
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    is_target_by_custom: bool = False  # then it is the target only if it has no gaps
    has_header: bool = True  # without one, new rows are matched by the columns' positions


def in_blocks(rows: Iterable[list[str]], width: int) -> Iterator[Block]:
    rest = iter(rows)
    while some := list(islice(rest, BLOCK_CELLS // width + 1)):
        yield Block.from_rows(some, width)


def part_of(name: str) -> str:
    """One of train, val and test, or empty."""
    found = _PART.findall(name.replace("_", " "))
    return found[-1].lower().removesuffix("id") if found else ""


def choose_table(name: str, sizes: Mapping[str, int], wanted: str | None, is_new: bool) -> str:
    """The wanted one, or else the largest: to train on, a training part; as new rows, a test part."""
    if wanted is None:
        rank = {"test": 1} if is_new else {"train": 1, "val": -1, "test": -1}
        return max(sizes, key=lambda each: (rank.get(part_of(each), 0), sizes[each]))
    if wanted not in sizes:
        raise LabError(f"{name} has no table {quoted([wanted])}, only {quoted(list(sizes))}.")
    return wanted


def choice_notes(chosen: str | None, tables: tuple[str, ...]) -> list[str]:
    others = quoted([each for each in tables if each != chosen])
    return [f"Read {quoted([chosen or ''])}. The file also holds {others}."] if others else []


def listed_type(categories: list[str]) -> DeclaredType:
    """Spellings are merged as in any table, unless that would merge two declared categories."""
    are_alike = len(set(map(category_key, categories))) < len(set(categories))
    return "exact category" if are_alike else "category"


def as_declared(reading: Reading, type: DeclaredType | None) -> Reading:
    column = reading.column
    if type is None or column.type == "empty" or column.type == type == "number":
        return reading
    if type == "number":
        column = column.as_type("number")
        return Reading(column, stray_notes(column))
    if type == "unused":
        note = (
            f"The file says that {quoted([column.name])} is not a feature, so it is kept as text."
        )
        return Reading(column.as_type("text"), [] if column.type == "text" else [note])
    if type == "exact category":
        column, type = replace(column, is_exact=True), "category"
        reading = Reading(column, [])
    if column.type in ("number", "date"):
        values = to_numbers(column.spellings.tolist(), ".")
        reading = Reading(column := replace(column, type=type, values=values), [])
    if type == "category":  # a declared value such as NA is a category like the others
        column = replace(column, absent=np.isin(column.spellings, ["", "?"]))
    return replace(reading, column=column)
