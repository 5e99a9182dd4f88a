"""A parsed table as it is kept inside a project file: a description and four arrays.

Each array runs through the columns in order. For every spelling there is its text (in `text`, as
UTF-8, ended by a zero byte), its number in `values` and its flag in `absent`. `cells` has a row
per column, which gives each table row's spelling, counted from the column's first.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import BaseModel, NonNegativeInt

from labapp.data.tables.table import STRINGS, Column, ColumnType, ReadOptions, Table

# Saved runs know their data by a hash of its description. So a field that older projects lack is
# left out while it has its default; otherwise their runs would lose their data.
_LATER_FIELDS = {"header_height": None, "quote": None, "declared_target": None, "is_exact": False}

WORDS_AT_ONCE = 2048  # as Python strings they take several times the room


class _ColumnEntry(BaseModel):
    name: str
    type: ColumnType
    spellings: NonNegativeInt
    is_exact: bool = False


class _Description(BaseModel):
    name: str
    rows: NonNegativeInt
    notes: tuple[str, ...]
    options: ReadOptions
    sheets: tuple[str, ...]
    declared_target: str | None = None
    columns: list[_ColumnEntry]


def pack(table: Table) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    columns = table.columns
    entries = [
        _ColumnEntry(name=c.name, type=c.type, spellings=len(c.spellings), is_exact=c.is_exact)
        for c in columns
    ]
    description = _Description(**{**vars(table), "columns": entries})
    text = bytearray()
    for column in columns:
        for start in range(0, len(column.spellings), WORDS_AT_ONCE):
            words = column.spellings[start : start + WORDS_AT_ONCE].tolist()
            text += "".join(word.replace("\0", "") + "\0" for word in words).encode()
    smallest = np.min_scalar_type(max((entry.spellings for entry in entries), default=0))
    described = description.model_dump(mode="json")
    for fields in (described, described["options"], *described["columns"]):
        for name, _ in [each for each in _LATER_FIELDS.items() if each in fields.items()]:
            del fields[name]
    return described, {
        "text": np.frombuffer(text, np.uint8),
        "values": np.concatenate([np.empty(0), *(c.values for c in columns)]),
        "absent": np.concatenate([np.empty(0, bool), *(c.absent for c in columns)]),
        "cells": np.array([c.cells for c in columns], smallest).reshape(len(columns), table.rows),
    }


def unpack(description: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Table:
    """Raises ValueError if the description and the arrays do not make a table."""
    stored = _Description.model_validate(description)
    total = sum(entry.spellings for entry in stored.columns)

    def array(key: str, kind: str, shape: tuple[int, ...] | None = None) -> np.ndarray:
        found = arrays.get(key)
        if found is None or found.dtype.kind != kind or shape not in (None, found.shape):
            raise ValueError(f"The table's array '{key}' is absent or does not fit.")
        return found

    values = array("values", "f", (total,)).astype(np.float64, copy=False)
    absent = array("absent", "b", (total,))
    cells = array("cells", "u", (len(stored.columns), stored.rows))
    text = array("text", "u").tobytes().decode()
    names = {entry.name for entry in stored.columns} - {""}
    if text.count("\0") != total or np.isinf(values).any() or len(names) < len(stored.columns):
        raise ValueError("The table's text, numbers or column names are inconsistent.")
    spellings = np.array(text.split("\0"), STRINGS)

    columns, start = [], 0
    for entry, positions in zip(stored.columns, cells, strict=True):
        if stored.rows and positions.max() >= entry.spellings:
            raise ValueError("A cell of the table points to no spelling.")
        own = slice(start, start + entry.spellings)
        positions = positions.astype(np.min_scalar_type(entry.spellings), copy=False)
        parts = spellings[own], values[own], absent[own], positions
        columns.append(Column(entry.name, entry.type, *parts, entry.is_exact))
        start = own.stop
    return Table(**{**vars(stored), "columns": tuple(columns)})
