"""Finds the column that makes a table a series in time.

Rows that follow each other in a series are alike. Split at random, each held-out row would have
a near copy among the training rows, and the score would say nothing about the future.
"""

import re

import numpy as np

from labapp.data.tables.advice import propose_task
from labapp.data.tables.table import Column, Table
from labapp.engine.arrays import Array

FEWEST_TIMES = 10
_UNITS = "date(time)?|time(_?stamp)?|unix.?time|year|quarter|month|week|day|period"
_TIME_HEADING = re.compile(_UNITS, re.IGNORECASE)
# Such a heading may also name a duration, so the rows must show that it is a clock.
_TIMELIKE_HEADING = re.compile(
    rf"t|(.*[\W_])?({_UNITS}|hour|minute|sec(ond)?|step)s?([\W_].*)?", re.I
)
_PERIOD = re.compile(r"[12]\d{3}[-_/ ]?[A-Za-z]\d\d?")  # 1950Q1, 1995M01 or 2015-W01


def time_column(table: Table, target: Column) -> Column | None:
    dated = [each for each in table.columns if each is not target and _could_be_time(each)]
    dated.sort(key=lambda each: (each.type != "date", -len(each.spellings)))
    return next((each for each in dated if _forms_series(each, target)), None)


def series_to_split_by(table: Table, target: Column) -> Column | None:
    """None too if the classes come one after another, since training would never meet the last."""
    time = time_column(table, target)
    if time is None or propose_task(target) == "regression":
        return time
    codes = target.codes[np.argsort(_times(time), kind="stable")]
    codes = codes[codes >= 0]
    early = set(codes[: len(codes) * 7 // 10].tolist())
    late = np.isin(codes, [*early], invert=True)
    return time if len(early) > 1 and late.mean() < 0.1 else None


def _times(column: Column) -> Array:
    """Periods such as 1950Q1 count up in the order of their names."""
    if column.type in ("date", "number"):
        return column.numbers
    return np.where(column.codes < 0, np.nan, column.codes)


def _could_be_time(column: Column) -> bool:
    if column.type == "empty" or column.missing > len(column.cells) / 10:
        return False
    if column.type in ("category", "text"):
        return all(map(_PERIOD.fullmatch, column.spellings[~column.absent][:50].tolist()))
    return column.type == "date" or bool(_TIMELIKE_HEADING.fullmatch(column.name.strip()))


def _forms_series(column: Column, target: Column) -> bool:
    known = ~np.isnan(_times(column))
    in_file = _times(column)[known]
    times, counts = np.unique(in_file, return_counts=True)
    if len(times) < FEWEST_TIMES:
        return False
    one_row_each = len(times) >= 0.8 * len(in_file)
    if column.type == "number" and not one_row_each and np.mean(counts == counts.max()) < 0.8:
        return False  # such as the model year of cars: a property, and not a clock
    if column.type == "date" and times[-1] <= 1 and not one_row_each:
        return False  # times of day, on many days
    is_named = column.type != "number" or _TIME_HEADING.fullmatch(column.name.strip())
    steps = np.diff(in_file)
    steps = steps[steps != 0]
    is_sorted = max(np.mean(steps > 0), np.mean(steps < 0)) >= 0.95
    # A row for every day, say, or one for every day and shop. Weekends and holidays may be absent.
    gaps = np.diff(times) / np.median(np.diff(times))
    is_regular = np.mean(np.abs(gaps - 1) < 0.15) >= 0.7 and gaps.mean() < 2
    if is_named and (is_sorted or (is_regular and np.median(counts) >= counts.max() / 2)):
        return True
    answers = (target.numbers if target.type == "number" else target.codes)[known]
    is_clock = is_named or is_sorted or is_regular
    return bool(is_clock) and one_row_each and neighbours_are_alike(in_file, answers.astype(float))


def neighbours_are_alike(times: Array, answers: Array) -> bool:
    """More alike than a smooth trend explains. Dates of birth, say, show a trend and no more."""
    answers = answers[np.argsort(times, kind="stable")]
    answers = answers[~np.isnan(answers)]
    if len(answers) < 30 or answers.min() == answers.max():
        return False
    ranks, places = np.searchsorted(np.sort(answers), answers), np.arange(len(answers))
    if (np.diff(ranks) >= 0).all() or (np.diff(ranks) <= 0).all():
        return False  # the file is sorted by its answers
    rest = ranks - np.polynomial.Polynomial.fit(places, ranks, 3)(places)
    return bool(rest[1:] @ rest[:-1] > max(0.4, 3 / len(rest) ** 0.5) * (rest @ rest))
