"""Works out a parsed formula for whole columns. Exports carry a copy of this code.

A tree is a number, a text, ["number_in", column], ["text_in", column], or a function's name followed
by its arguments. A gap is NaN among numbers and "" among texts. Yes is 1 and no is 0.
Every function looks at one row only, so no held-out row can change a training row.
"""

from collections.abc import Callable
from functools import cache, reduce
from typing import Any

import numpy as np

from labapp.data.tables.table import category_key
from labapp.engine.arrays import Array

Tree = Any
Reader = Callable[[str, str], Array]  # from "number_in" or "text_in", and a column's name


def is_gap(values: Array) -> Array:
    return values == "" if values.dtype == object else np.isnan(values)


def _unless_gap(result: Array, *arguments: Array) -> Array:
    gaps = reduce(np.logical_or, map(is_gap, arguments))
    return np.where(gaps, "" if result.dtype == object else np.nan, result)


def _for_each(function: Callable[..., object], *arguments: Array) -> Array:
    return np.asarray(np.frompyfunc(cache(function), len(arguments), 1)(*arguments))


def _equal(a: Array, b: Array) -> Array:
    if a.dtype == object:
        return _for_each(category_key, a) == _for_each(category_key, b)
    return np.isclose(a, b, rtol=1e-11, atol=0)  # so that 0.1 + 0.2 = 0.3


def _all(*conditions: Array) -> Array:
    """One “no” settles it, even beside a gap."""
    has_no = reduce(np.logical_or, (each == 0 for each in conditions))
    return np.where(has_no, 0.0, _unless_gap(np.ones(1), *conditions))


def _not(condition: Array) -> Array:
    return _unless_gap(condition == 0, condition)


def _rounded(values: Array, decimals: Array | float = 0.0) -> Array:
    """Halves go away from zero, as in a spreadsheet."""
    return np.trunc(values * 10**decimals + np.copysign(0.5 + 1e-9, values)) / 10**decimals


def _calendar(days: Array, unit: str) -> Array:
    """Whole months or years since 1970."""
    dates = np.floor(np.nan_to_num(days)).astype(np.int64).astype("datetime64[D]")
    return dates.astype(f"datetime64[{unit}]")


def _left(text: str, count: float) -> str:
    return text[: int(count)].strip() if count > 0 else ""


# A gap in any argument of these gives a gap.
STRICT: dict[str, Callable[..., Array]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "=": _equal,
    "<>": lambda a, b: ~_equal(a, b),
    "<": lambda a, b: (a < b) & ~_equal(a, b),
    ">": lambda a, b: (a > b) & ~_equal(a, b),
    "<=": lambda a, b: (a < b) | _equal(a, b),
    ">=": lambda a, b: (a > b) | _equal(a, b),
    "log": lambda x, base=np.e: np.log(x) / np.log(np.where(base > 0, base, np.nan)),
    "log10": np.log10,
    "log2": np.log2,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "sin": np.sin,
    "cos": np.cos,
    "round": _rounded,
    "floor": np.floor,
    "ceil": np.ceil,
    "mod": np.mod,
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
    "sum": lambda *values: reduce(np.add, values),
    "mean": lambda *values: reduce(np.add, values) / len(values),
    "year": lambda days: _calendar(days, "Y").astype(np.int64) + 1970,
    "month": lambda days: _calendar(days, "M").astype(np.int64) % 12 + 1,
    "day": lambda days: (_calendar(days, "D") - _calendar(days, "M")).astype(np.int64) + 1,
    "weekday": lambda days: (np.floor(days) + 3) % 7 + 1,  # 1 January 1970 was a Thursday
    "hour": lambda days: np.round(days * 86_400_000) // 3_600_000 % 24,
    "contains": lambda a, b: _for_each(lambda x, y: y.casefold() in x.casefold(), a, b) == 1,
    "left": lambda text, count: _for_each(_left, text, count),
    "len": lambda text: _for_each(len, text).astype(float),
}
LENIENT: dict[str, Callable[..., Array]] = {
    "missing": lambda values: is_gap(values).astype(float),
    "if": lambda test, yes, no: _unless_gap(np.asarray(np.where(test != 0, yes, no)), test),
    "and": _all,
    "or": lambda *conditions: _not(_all(*map(_not, conditions))),
    "not": _not,
}


def worked_out(tree: Tree, read: Reader) -> Array:
    """A value for each row; or just one, if the tree uses no column."""
    if not isinstance(tree, list):
        return np.array([tree], object if isinstance(tree, str) else float)
    name, *parts = tree
    if name in ("number_in", "text_in"):
        return read(name, parts[0])
    arguments = [worked_out(each, read) for each in parts]
    with np.errstate(all="ignore"):
        if name in LENIENT:
            return LENIENT[name](*arguments)
        result = _unless_gap(STRICT[name](*arguments), *arguments)
    return result if result.dtype == object else np.where(np.isinf(result), np.nan, result)


def as_cell(value: float | str) -> str:
    """Twelve figures hide the rounding errors of arithmetic."""
    if isinstance(value, str):
        return value
    return f"{value + 0.0:.12g}" if value == value else ""
