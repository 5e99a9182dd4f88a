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
_TIME_HEADING = re.compile(r"year|date(time)?|time_?stamp|unix.?time|week|quarter|period", re.I)


def time_column(table: Table, target: Column) -> Column | None:
    dated = [each for each in table.columns if each is not target and _could_be_time(each)]
    dated.sort(key=lambda each: (each.type != "date", -len(each.spellings)))
    return next((each for each in dated if _forms_series(each, target)), None)


def series_to_split_by(table: Table, target: Column) -> Column | None:
    """None too if the classes come one after another, since training would never meet the last."""
    time = time_column(table, target)
    if time is None or propose_task(target) == "regression":
        return time
    codes = target.codes[np.argsort(time.numbers, kind="stable")]
    codes = codes[codes >= 0]
    early = set(codes[: len(codes) * 7 // 10].tolist())
    late = np.isin(codes, [*early], invert=True)
    return time if len(early) > 1 and late.mean() < 0.1 else None


def _could_be_time(column: Column) -> bool:
    if column.type not in ("date", "number") or column.missing > len(column.cells) / 10:
        return False
    if column.type == "date":
        return bool(np.nanmax(np.abs(column.values)) > 1)  # and not only times of day
    return bool(_TIME_HEADING.fullmatch(column.name.strip()))


def _forms_series(column: Column, target: Column) -> bool:
    known = ~np.isnan(column.numbers)
    in_file = column.numbers[known]
    times, counts = np.unique(in_file, return_counts=True)
    if len(times) < FEWEST_TIMES:
        return False
    one_row_each = len(times) >= 0.8 * len(in_file)
    if column.type == "number" and not one_row_each and np.mean(counts == counts.max()) < 0.8:
        return False  # such as the model year of cars: a property, and not a clock
    steps = np.diff(in_file)
    steps = steps[steps != 0]
    is_sorted = max(np.mean(steps > 0), np.mean(steps < 0)) >= 0.95
    # A row for every day, say, or one for every day and shop. Weekends and holidays may be absent.
    gaps = np.diff(times) / np.median(np.diff(times))
    is_regular = np.mean(np.abs(gaps - 1) < 0.15) >= 0.7 and gaps.mean() < 2
    if is_sorted or (is_regular and np.median(counts) >= counts.max() / 2):
        return True
    answers = (target.numbers if target.type == "number" else target.codes)[known]
    return one_row_each and _neighbours_are_alike(in_file, answers.astype(float))


def _neighbours_are_alike(times: Array, answers: Array) -> bool:
    """More alike than a smooth trend explains. Dates of birth, say, show a trend and no more."""
    answers = answers[np.argsort(times, kind="stable")]
    answers = answers[~np.isnan(answers)]
    if len(answers) < 30 or answers.min() == answers.max():
        return False
    ranks, places = np.searchsorted(np.sort(answers), answers), np.arange(len(answers))
    rest = ranks - np.polynomial.Polynomial.fit(places, ranks, 3)(places)
    return bool(rest[1:] @ rest[:-1] > max(0.4, 3 / len(rest) ** 0.5) * (rest @ rest))
