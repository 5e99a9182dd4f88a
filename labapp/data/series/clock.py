"""Finds and reads the time of each row. It may be spread over columns, such as a year and a month."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from labapp.data.tables.series import time_column
from labapp.data.tables.table import Column, Table, quoted
from labapp.engine.arrays import Array

MOSTLY = 0.9  # the share of rows that must fit a pattern, so that a typo or a footer does no harm
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_PERIOD = re.compile(r"([12]\d{3})[-_/: ]*(?:([QMW])(\d\d?)|([A-Z]{3})[A-Z]*)", re.IGNORECASE)
_YEAR_LAST = re.compile(r"(Q\d)[-_/ ]*(\d{4})", re.IGNORECASE)
# A part of a time, from the longest: its usual headings, and its least and greatest value.
_PARTS = {
    "quarter": ("quarter|qtr|q", 1, 4),
    "month": ("month|mnth|mon?|mm|monat|mes|mois", 1, 12),
    "day": ("day|dy|dd|tag|dia|jour", 1, 31),
    "hour": ("hour|hr|hh?|time|stunde|hora|heure", 0, 24),
    "minute": ("minute|min|mn", 0, 59),
}


class Times(NamedTuple):
    values: Array  # for each row; NaN if it has none
    is_dated: bool  # if so, they are days since 1970
    notes: tuple[str, ...] = ()


def months_of(days: Array) -> Array:
    """Since 1970."""
    months = np.floor(np.nan_to_num(days)).astype("datetime64[D]").astype("datetime64[M]")
    return np.where(np.isnan(days), np.nan, months.astype(float))


def days_of(months: Array) -> Array:
    """The first day of each month since 1970."""
    days = np.nan_to_num(months).astype("datetime64[M]").astype("datetime64[D]")
    return np.where(np.isnan(months), np.nan, days.astype(float))


def _mostly(values: Array) -> bool:
    return bool(len(values) and np.mean(~np.isnan(values)) >= MOSTLY)


def _within(numbers: Array, least: float, most: float, whole: bool = True) -> Array:
    fits = (numbers >= least) & (numbers <= most) & ((numbers % 1 == 0) | (not whole))
    return np.where(fits, numbers, np.nan)


def _month(word: str) -> float:
    return MONTHS.index(start) + 1 if (start := word[:3].lower()) in MONTHS else np.nan


def _period(word: str) -> float:
    """The first day of 1950Q1, 1995M01, 1995 Jan or 2015-W01."""
    if not (match := _PERIOD.fullmatch(_YEAR_LAST.sub(r"\2\1", word.strip()))):
        return np.nan
    january, letter = (int(match[1]) - 1970) * 12.0, (match[2] or "M").upper()
    number = _month(match[4]) if match[4] else int(match[3])
    if not 1 <= number <= {"Q": 4, "M": 12, "W": 53}[letter]:
        return np.nan
    if letter == "W":  # week 1 has 4 January in it, and day 0 was a Thursday
        fourth = float(days_of(np.array(january))) + 3
        return fourth - (fourth + 3) % 7 + 7 * (number - 1)
    return float(days_of(np.array(january + (number - 1) * (3 if letter == "Q" else 1))))


def _written_as_numbers(numbers: Array) -> Array | None:
    """Days, if these are dates such as 19580329, 195803 or 1958.25, or are Unix times."""
    for a_day in (86_400, 86_400_000):  # in seconds or milliseconds, from 1997 to 2035
        if _mostly(days := _within(numbers / a_day, 10_000, 24_000, whole=False)):
            return days
    for digits, day in ((numbers // 100, _within(numbers % 100, 1, 31)), (numbers, 1)):
        year, month = _within(digits // 100, 1600, 2200), _within(digits % 100, 1, 12)
        if _mostly(days := days_of((year - 1970) * 12 + month - 1) + day - 1):
            return days
    years = _within(numbers, 1600, 2200, whole=False)
    if not _mostly(years) or len(distinct := np.unique(years[~np.isnan(years)])) < 2:
        return None
    a_year = 1 / np.median(np.diff(distinct))
    if min(abs(a_year / 12 - 1), abs(a_year / 4 - 1)) > 0.1:
        return None
    months = (years - 1970) * 12  # a month may be marked by its start or by its middle
    is_start = np.nanmedian(np.abs(months - np.round(months))) < 0.25
    return days_of(np.round(months) if is_start else np.floor(months))


def _mended(name: str, days: Array) -> Times:
    """A date's own cell cannot show these two misreadings, but a series of them does."""
    months = months_of(days)
    day, known = days - days_of(months), ~np.isnan(days)
    in_january = (months % 12 == 0) & (day < 12) & (day % 1 == 0)
    if in_january[known].all() and len(np.unique(months[known])) > 1 and day[known].any():
        note = f"The day and the month in {quoted([name])} were swapped, to give equal steps."
        return Times(days_of(months + day), True, (note,))
    is_late = months > 12 * 70  # a year such as 65 is read as 2065, but 70 as 1970
    if is_late.sum() > 2 and (is_early := months < 12 * 10).sum() > 2:
        shifted = np.where(is_late, days_of(months - 1200) + day, days)
        if 0 < shifted[is_early].min() - shifted[is_late].max() <= 366:
            return Times(shifted, True, (f"Every year in {quoted([name])} was read as 19…",))
    return Times(days, True)


def _alone(column: Column) -> Times:
    if column.type == "date":
        return _mended(column.name, column.numbers)
    if column.type == "number":
        days = _written_as_numbers(column.numbers)
        return Times(column.numbers, False) if days is None else Times(days, True)
    words = column.spellings.tolist()
    if not any(_period(word) == _period(word) for word in words[:20]):
        return Times(np.full(len(column.cells), np.nan), False)
    return Times(np.array([_period(word) for word in words])[column.cells], True)


def _as_part(column: Column) -> tuple[str, Array] | None:
    """Which part of a time the column holds, and its numbers."""
    if column.type == "date":
        hours = _within(column.numbers, 0, 1, whole=False) * 24
        return ("hour", hours) if _mostly(hours) else None
    if column.type == "category":
        words = [word.strip().upper() for word in column.spellings.tolist()]
        quarters = [float(w[1]) if re.fullmatch("Q[1-4]", w) else np.nan for w in words]
        for part, spelled in (("month", [*map(_month, words)]), ("quarter", quarters)):
            if _mostly(found := np.array(spelled)[column.cells]):
                return part, found
    for part, (headings, least, most) in _PARTS.items():
        if re.fullmatch(headings, column.name.strip(), re.IGNORECASE):
            numbers = _within(column.numbers, least, most)
            return (part, numbers) if _mostly(numbers) else None
    return None


def read_times(columns: Sequence[Column]) -> Times:
    """From a date or a year, and then any finer parts."""
    times, parts = _alone(columns[0]), dict(filter(None, map(_as_part, columns[1:])))
    if not parts:
        return times
    days = times.values
    if not times.is_dated:
        month = parts["month"] - 1 if "month" in parts else 3 * (parts.get("quarter", 1) - 1)
        days = days_of((_within(days, 1, 9999) - 1970) * 12 + month) + parts.get("day", 1) - 1
    days = days + parts.get("hour", 0) / 24 + parts.get("minute", 0) / 1440
    return Times(days, True, times.notes)


def count_distinct(values: Array) -> int:
    return len(np.unique(values[~np.isnan(values)]))


def finer_parts(time: Column, others: Sequence[Column]) -> list[Column]:
    """The columns that tell apart rows of the same date or year."""
    times, found = _alone(time), list[Column]()
    count = count_distinct(times.values)
    if count > MOSTLY * len(time.cells) or not (times.is_dated or _holds_years(time)):
        return []
    parts = {
        part[0]: each for each in others[::-1] if each is not time and (part := _as_part(each))
    }
    for name in [*_PARTS][3 * times.is_dated :]:
        if name in parts and not (name == "quarter" and "month" in parts):
            finer = count_distinct(read_times([time, *found, parts[name]]).values)
            if finer > 1.5 * count:
                count, found = finer, [*found, parts[name]]
        elif name == "month" and not found:
            break
    return found


def _holds_years(column: Column) -> bool:
    return column.type == "number" and _mostly(_within(column.numbers, 1600, 2100, whole=False))


def could_be_time(column: Column) -> bool:
    return column.type in ("date", "number") or _mostly(_alone(column).values)


def find_time(table: Table, target: Column) -> list[Column]:
    """The column of the time, then its finer parts. Empty if the table has none."""
    others = [each for each in table.columns if each is not target]
    dated = [
        each
        for each in others
        if each.type != "number" and _mostly(_alone(each).values) and not _as_part(each)
    ]
    if dated:
        time = max(dated, key=lambda each: len(each.spellings))
        return [time, *finer_parts(time, others)]
    for time in filter(_holds_years, others):
        years = np.unique(time.numbers[~np.isnan(time.numbers)])
        if len(years) > 1 and np.median(np.diff(years)) > 1:
            continue
        parts = finer_parts(time, others)
        steps = np.diff(time.numbers)
        is_sorted = max(np.mean(steps > 0), np.mean(steps < 0)) >= MOSTLY if len(steps) else False
        if parts or is_sorted:
            return [time, *parts]
    named = time_column(table, target)
    return [named] if named else []
