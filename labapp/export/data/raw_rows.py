"""Functions that are copied into exports. They read one row's cells with the lab's own code.

Each reader gives "" for a missing value. `how` is a feature as `tables.described` gives it.
"""

import warnings
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from labapp.data.tables.columns import MISSING, MISSING_AMONG_NUMBERS, split_unit
from labapp.data.tables.dates import order_shown, to_days
from labapp.data.tables.encoder import match_categories
from labapp.data.tables.formula_values import as_cell, worked_out
from labapp.data.tables.numbers import to_number
from labapp.data.tables.writing import require_unit
from labapp.engine.arrays import Array

How = Mapping[str, Any]


def cells_by_name(row: Any, names: Collection[str], layouts: Sequence[list[str]]) -> dict[str, Any]:
    """`row` gives its cells by name, in any letter case; or it is a list in one of the layouts."""
    if not hasattr(row, "keys"):
        layout = next((each for each in [*layouts, names] if len(each) == len(row)), None)
        if layout is None or isinstance(row, str):
            raise ValueError(f"A row is a dictionary, or a list of cells for {list(names)}.")
        row = dict(zip(layout, row, strict=True))
    exact = dict(row)
    alike = {str(name).strip().casefold(): cell for name, cell in exact.items()}
    cells = {}
    for name in names:
        if name not in exact and name.strip().casefold() not in alike:
            raise ValueError(f"The row has no column {name!r}, which the network needs.")
        cells[name] = exact[name] if name in exact else alike[name.strip().casefold()]
    return cells


def with_formulas(cells: dict[str, Any], formulas: How, sources: How) -> dict[str, Any]:
    """The row, with a further cell for each formula."""

    def read(leaf: str, name: str) -> Array:
        how = sources[name]
        if leaf == "text_in":
            return np.array([read_text(name, cells[name], how)], object)
        reader = read_date if how.get("written_as") == "date" else read_number
        value = reader(name, cells[name], how)
        return np.array([np.nan if value == "" else value])

    for name, tree in formulas.items():
        cells[name] = as_cell(worked_out(tree, read)[0])
    return cells


def read_text(name: str, cell: object, how: How) -> str:
    word = _text_of(cell)
    is_gap = word in MISSING and word not in how.get("not_missing", ())
    if how.get("written_as") in ("number", "date") and MISSING_AMONG_NUMBERS.fullmatch(word):
        is_gap = True
    if is_gap or to_number(word, how.get("decimal", ".")) in how.get("missing_values", ()):
        return ""
    return word


def read_category(name: str, cell: object, how: How) -> str:
    """The category as training spelled it."""
    if not (word := read_text(name, cell, how)):
        return ""
    (place,) = match_categories([word], how["categories"])
    if place < 0:
        warnings.warn(f"{name}: training never met {word!r}.", stacklevel=2)
    return str(how["categories"][place]) if place >= 0 else word


def read_number(name: str, cell: object, how: How) -> float | str:
    """Text may have thousands separators, and a currency, a per cent sign or a unit."""
    word = amount = _text_of(cell)
    if isinstance(cell, int | float | np.number):
        return _checked(name, word, float(cell), how)
    if how.get("written_as", "number") == "number":
        amount = split_unit(word)[0]
        require_unit(name, [word], how.get("unit", ""))
    return _checked(name, word, to_number(amount, how.get("decimal", ".")), how)


def read_date(name: str, cell: object, how: How) -> float | str:
    """As days since 1970."""
    word = _text_of(cell)
    shown = order_shown([word])
    (days,) = to_days([word], how.get("day_first") if shown is None else shown)
    return _checked(name, word, float(days), how)


def _text_of(cell: object) -> str:
    return "" if cell is None else str(cell).strip()


def _checked(name: str, word: str, value: float, how: How) -> float | str:
    if not np.isfinite(value):
        if word not in MISSING and not MISSING_AMONG_NUMBERS.fullmatch(word):
            warnings.warn(f"{name}: {word!r} cannot be read, so it is a gap.", stacklevel=3)
        return ""
    if value in how.get("missing_values", ()):
        return ""
    is_inside = how.get("low", value) <= value <= how.get("high", value)
    if not is_inside and value not in how.get("learned", ()):
        warnings.warn(f"{name}: {word} is far outside the training range.", stacklevel=3)
    return value
