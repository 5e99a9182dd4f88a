"""Sorts rows into a few named groups by any one column."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from labapp.data.tables.table import Column
from labapp.engine.arrays import Array

MOST_GROUPS, RANGES = 8, 4
FEWEST_TO_NAME = 5  # rows, where there are too many categories to name them all
UNIT_DAYS = {"Y": 365, "M": 30, "D": 1, "m": 1 / 1440}
MISSING = "(missing)"


class Group(NamedTuple):
    name: str
    places: Array  # among the rows that were grouped


def groups_of(column: Column, rows: Array) -> list[Group]:
    """Every row is in just one group, and no group is empty."""
    is_filled = column.is_filled[rows]
    if column.type in ("number", "date"):
        groups = _by_value(column.numbers[rows], is_filled, column.type == "date")
    else:
        groups = _by_category(column.codes[rows], column.labels)
    groups.append(Group(MISSING, np.flatnonzero(~is_filled)))
    return [group for group in groups if len(group.places)]


def _by_category(codes: Array, labels: tuple[str, ...]) -> list[Group]:
    sizes = np.bincount(codes[codes >= 0])
    present = named = np.flatnonzero(sizes)
    if len(present) > MOST_GROUPS:
        largest = np.argsort(-sizes, kind="stable")[: MOST_GROUPS - 1]
        named = largest[sizes[largest] >= FEWEST_TO_NAME]
    groups = [Group(labels[code], np.flatnonzero(codes == code)) for code in named.tolist()]
    others = np.flatnonzero((codes >= 0) & ~np.isin(codes, named))
    return [*groups, Group(f"({len(present) - len(named):,} others)", others)]


def _by_value(values: Array, is_filled: Array, are_dates: bool) -> list[Group]:
    known = values[is_filled]
    distinct = np.unique(known).tolist()
    text = _date_text if are_dates else "{:,.12g}".format
    if len(distinct) <= MOST_GROUPS:
        return [Group(_plain(text(each)), np.flatnonzero(values == each)) for each in distinct]
    edges = _edges(known, _round_date if are_dates else _round_number)
    below, above = ("before {}", "from {}") if are_dates else ("under {}", "{} or more")
    groups = []
    for low, high in zip([-math.inf, *edges], [*edges, math.inf], strict=True):
        places = np.flatnonzero((values >= low) & (values < high))
        if not np.ptp(values[places]):
            name = text(values[places[0]])
        elif low == -math.inf:
            name = below.format(text(high))
        elif high == math.inf:
            name = above.format(text(low))
        else:
            name = f"{text(low)} to {below.format(text(high))}"
        groups.append(Group(_plain(name), places))
    return groups


def _edges(values: Array, rounded: Callable[[float, float], float]) -> list[float]:
    """Round values that cut these into ranges of about equal size. A common value gets its own."""
    edges = []
    for left in range(RANGES, 1, -1):
        lowest = values.min()
        if not len(higher := values[values > lowest]):
            break
        start, exact, end = np.quantile(values, np.array([0.5, 1, 1.5]) / left, method="lower")
        edge = rounded(exact, end - start) if end > start else exact
        edges.append(float(edge if lowest < edge <= higher.max() else max(exact, higher.min())))
        values = values[values >= edges[-1]]
    return edges


def _round_number(value: float, width: float) -> float:
    return round(float(value), -math.floor(math.log10(width / 2)))


def _round_date(days: float, width: float) -> float:
    """To the nearest year, month, day or minute, whichever is small beside `width` days."""
    unit = next((unit for unit, length in UNIT_DAYS.items() if width > 3 * length), "m")
    start = (
        _moment(days + UNIT_DAYS[unit] / 2).astype(f"datetime64[{unit}]").astype("datetime64[s]")
    )
    return int(start.astype(np.int64)) / 86_400


def _moment(days: float) -> np.datetime64:
    return np.datetime64(round(days * 86_400), "s")


def _date_text(days: float) -> str:
    date, time = str(_moment(days)).split("T")
    if 0 <= days < 1:  # a time of day, with no date
        return time.removesuffix(":00")
    return date if time == "00:00:00" else f"{date} {time.removesuffix(':00')}"


def _plain(name: str) -> str:
    """A year such as 1995 has no comma, and a minus is not a hyphen."""
    return re.sub(r"(?<![\w])-", "−", re.sub(r"(?<![\d,])(\d),(\d{3})(?![\d,])", r"\1\2", name))
