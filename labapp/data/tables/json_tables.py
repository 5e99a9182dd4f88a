"""Finds the table in JSON or JSON Lines: records, rows, or one of the layouts that pandas writes."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from labapp import limits
from labapp.background import pause_point
from labapp.data.tables.files import USE_FEWER_ROWS, require_cells
from labapp.data.tables.foreign import START_BYTES, as_utf8
from labapp.data.tables.records import Records, choose_table, in_blocks
from labapp.data.tables.table import ReadOptions, quoted
from labapp.errors import LabError

DEEPEST_TABLE = 4  # keys above it
# Records, or a list that is not just the first cell of a delimited line.
_SPACE = re.compile(
    r"(\s|(//|#|```)[^\r\n]*+)*+"
)  # with comments, and the fence of a pasted answer
_START = re.compile(
    _SPACE.pattern.encode()
    + rb"""(\[\s*+[\[{]|\{\s*+["'}]|\[\s*+(["\d-][^\]]*+)?\]?\s*+(\[["\d -]|$))"""
)
_SURROGATE = re.compile("[\ud800-\udfff\0]")
_WORDS = {None: "", True: "true", False: "false"}

Columns = list[tuple[str, list[Any]]]


def is_json(data: bytes) -> bool:
    return bool(_START.match(as_utf8(data[:START_BYTES])))


def read_json(name: str, text: str, options: ReadOptions, is_new: bool) -> Records:
    try:
        return _records(name, _parsed(name, text, options.decimal or "."), options, is_new)
    except RecursionError as error:
        raise LabError(f"{name} is JSON that is nested too deeply to be a table.") from error


def _parsed(name: str, text: str, decimal: str) -> Any:
    """Numbers stay as they were written. Several values, as in JSON Lines, become a list."""
    size = 80 * text.count(",") + 250 * (text.count("{") + text.count("[")) + 2 * len(text)
    limits.require_memory(size, name, USE_FEWER_ROWS)
    fraction = str if decimal == "." else lambda number: number.replace(".", decimal)
    decoder = json.JSONDecoder(
        parse_float=fraction, parse_int=str, parse_constant=str, strict=False
    )
    values, end = [], 0
    try:
        while (space := _SPACE.match(text, end)) and space.end() < len(text):
            value, end = decoder.raw_decode(text, space.end())
            values.append(value)
            if len(values) % 1000 == 0:
                pause_point()
    except json.JSONDecodeError as error:
        raise LabError(
            f"{name} is JSON that is cut short or has a mistake on line {error.lineno}, "
            f"at character {error.colno}."
        ) from error
    return values[0] if len(values) == 1 else values


def _records(name: str, value: Any, options: ReadOptions, is_new: bool) -> Records:
    if isinstance(value, dict) and "nbformat" in value:
        raise LabError(f"{name} is a Jupyter notebook. Open the data file that it reads.")
    if isinstance(value, dict) and value.get("type") == "Topology":
        raise LabError(f"{name} is the outline of a map (TopoJSON), not a table.")
    tables = dict(_tables(value, ()))
    if not tables and is_new and isinstance(value, dict):
        tables = {"": [("", [value])]}  # a single record to predict
    if not tables:
        keys = f", only {quoted(list(value))}" if value and isinstance(value, dict) else ""
        raise LabError(f"{name} is JSON, but holds no list of records{keys}.")
    sizes = {key: _size(columns) for key, columns in tables.items()}
    sheet = choose_table(name, sizes, options.sheet if len(tables) > 1 else None, is_new)
    columns: Columns = []
    for heading, values in tables[sheet]:
        _flatten(name, heading, values, columns)
    if not columns:
        raise LabError(f"{name} is JSON whose records are empty.")
    headings = [_SURROGATE.sub("", heading) for heading, _ in columns]
    rows = map(list, zip(*(cells for _, cells in columns), strict=True))
    return Records(
        headings,
        in_blocks(rows, len(columns)),
        len(columns[0][1]),
        has_header=any(headings),
        sheet=sheet if len(tables) > 1 else None,
        sheets=tuple(tables) if len(tables) > 1 else (),
    )


def _size(columns: Columns) -> int:
    firsts = (values[0] for _, values in columns)
    return len(columns[0][1]) * sum(1 if _is_cell(first) else len(first) for first in firsts)


def _is_cell(value: Any) -> bool:
    return not isinstance(value, dict | list)


def _tables(value: Any, keys: tuple[str, ...]) -> Iterator[tuple[str, Columns]]:
    """Each table, under the keys that lead to it."""
    if _is_cell(value) or not value or len(keys) > DEEPEST_TABLE:
        return
    if columns := _listed(value, keys) if isinstance(value, list) else _keyed(value):
        yield _SURROGATE.sub("", ".".join(keys)), columns
        return
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value, 1):
        yield from _tables(inner, (*keys, str(key)))


def _listed(items: list[Any], keys: tuple[str, ...]) -> Columns:
    kinds = set(map(type, items)) - {type(None)}
    if kinds == {list}:
        first, below = items[0] or [], items[1:]
        is_header = all(isinstance(c, str) and re.search(r"^[^\W\d]", c) for c in first)
        if (
            is_header
            and below
            and not any(cell in row for row in below if row for cell in first[:3])
        ):
            return _named_rows(first, below)
        return _named_rows([], items)
    is_table = kinds == {dict} or not (keys or kinds & {dict, list})
    return [("", items)] if is_table else []


def _named_rows(headings: list[Any], rows: list[Any]) -> Columns:
    width = max(len(headings), *(len(row or ()) for row in rows))
    require_cells("The JSON table", len(rows), width)
    headings = [_text(each) for each in headings] + [""] * width
    return [
        (headings[i], [row[i] if row and i < len(row) else None for row in rows])
        for i in range(width)
    ]


def _keyed(value: dict[str, Any]) -> Columns:
    names, rows = value.get("columns"), value.get("data")
    if isinstance(names, list) and isinstance(rows, list) and set(map(type, rows)) == {list}:
        return _named_rows(names, rows)
    if {"schema", "data"} == set(value) and rows and isinstance(rows, list):
        return _listed(rows, ("data",))
    lists = {key: each for key, each in value.items() if each and isinstance(each, list)}
    if lists and not any(isinstance(each[0], dict) for each in lists.values()):
        longest = max(map(len, lists.values()))
        columns = [(key, each) for key, each in lists.items() if len(each) == longest]
        if len(columns) > 1 and len(columns) >= len(lists) / 2:
            return columns if any(_is_cell(each[0]) for _, each in columns) else []
    inner = list(value.values())
    if not all(each and isinstance(each, dict) for each in inner):
        return []
    if not any(map(_is_cell, inner[0].values())):
        return []
    below = dict.fromkeys(chain.from_iterable(inner))
    if sum(map(len, inner)) < len(inner) * len(below) * 0.6:  # they are not alike
        return []
    # Rows are the side that is numbered, or else the longer side.
    outer_rank, inner_rank = ((all(map(str.isdecimal, k)), len(k)) for k in (value, below))
    is_by_column = inner_rank >= outer_rank
    labels = list(below if is_by_column else value)
    index: Columns = [] if all(map(str.isdecimal, labels)) else [("index", labels)]
    if is_by_column:
        return index + [(key, list(map(each.get, labels))) for key, each in value.items()]
    return [*index, ("", inner)] if len(inner) > 1 else []


def _flatten(name: str, heading: str, values: list[Any], columns: Columns) -> None:
    """Adds columns of text. An object's keys, and lists of one length, get a column each."""
    pause_point()
    kinds = set(map(type, values))
    if dict in kinds:
        objects = [each if isinstance(each, dict) else {} for each in values]
        keys = dict.fromkeys(chain.from_iterable(objects))
        require_cells(name, len(values), len(columns) + len(keys))
        for key in keys:
            inner = [each.get(key) for each in objects]
            _flatten(name, f"{heading}.{key}" if heading else key, inner, columns)
        if kinds - {dict, type(None)}:
            _flatten(name, heading, [None if isinstance(v, dict) else v for v in values], columns)
    elif kinds - {type(None)} == {list} and len(sizes := {len(v) for v in values if v}) == 1:
        require_cells(name, len(values), len(columns) + (size := sizes.pop()))
        for i in range(size):
            inner = [each[i] if each else None for each in values]
            _flatten(name, heading and f"{heading}.{i + 1}", inner, columns)
    else:
        require_cells(name, len(values), len(columns) + 1)
        cells = values if kinds == {str} else list(map(_text, values))
        if _SURROGATE.search("".join(cells)):  # half of an emoji cannot be saved
            cells = [_SURROGATE.sub("\ufffd", cell) for cell in cells]
        columns.append((heading, cells))


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if _is_cell(value):
        return _WORDS[value]
    # The brackets keep a list of numbers from being read as one number.
    return f"[{', '.join(map(_text, value.values() if isinstance(value, dict) else value))}]"
