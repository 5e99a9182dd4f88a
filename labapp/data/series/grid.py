"""Puts a table's rows on equal steps of time. A date that is absent is a step with no row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from labapp.data.tables.table import Column
from labapp.engine.arrays import Array
from labapp.errors import LabError

SEASONS = {"hour": 24, "day": 7, "week": 52, "month": 12, "quarter": 4}
DAYS_IN = {"hour": 1 / 24, "day": 1, "week": 7}
MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
MOST_STEPS_A_ROW = 4


@dataclass(frozen=True, eq=False)
class TimeGrid:
    step_of: Array  # for each row of the table; −1 if it has no time
    first: float  # the time of step 0: in days since 1970, in months since then, or a plain number
    size: float  # of a step, likewise
    unit: str = "time step"
    is_dated: bool = False

    @cached_property
    def row_of(self) -> Array:
        """For each step; −1 if no row has its time."""
        rows, timed = np.full(self.step_of.max() + 1, -1), np.flatnonzero(self.step_of >= 0)
        rows[self.step_of[timed]] = timed
        return rows

    def times(self, steps: Array) -> Array:
        """In days since 1970 if it is dated. The steps may lie past the last row."""
        times = self.first + self.size * steps
        if self.is_dated and self.unit in MONTHS_IN:
            return times.astype("datetime64[M]").astype("datetime64[D]").astype(float)
        return times

    def text(self, step: int) -> str:
        time = float(self.times(np.array([step]))[0])
        if not self.is_dated:
            return f"{time:.10g}"
        moment = np.datetime64(round(time * 1440), "m")
        shown = "M" if self.unit in MONTHS_IN else "D" if self.size >= 1 else "m"
        return str(moment.astype(f"datetime64[{shown}]")).replace("T", " ")


def _days(column: Column) -> Array | None:
    """None unless it holds dates, which may be written as 19580329."""
    numbers = column.numbers
    if column.type == "date":
        return numbers
    month, day = numbers // 100 % 100, numbers % 100
    is_date = (numbers > 1e7) & (numbers < 3e7) & (numbers % 1 == 0)
    is_date &= (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    if not (is_date | np.isnan(numbers)).all():
        return None
    months = np.where(is_date, (numbers // 10_000 - 1970) * 12 + month - 1, 0).astype(int)
    return months.astype("datetime64[M]").astype("datetime64[D]").astype(float) + day - 1


def time_grid(column: Column | None, rows: int) -> TimeGrid:
    if column is None:
        return TimeGrid(np.arange(rows), 1, 1)
    days = _days(column) if column.type in ("date", "number") else None
    if column.type in ("category", "text"):  # periods such as 1950Q1 count up by their names
        times = np.where(column.codes < 0, np.nan, column.codes)
    else:
        times = column.numbers if days is None else days
    known = ~np.isnan(times)
    if len(distinct := np.unique(times[known])) < known.sum() or len(distinct) < 2:
        raise LabError(f"“{column.name}” must give each row a time of its own to forecast by.")
    size, unit = float(np.median(np.diff(distinct))), "time step"
    if days is not None and size > 27:
        months = np.where(known, days, 0).astype("datetime64[D]").astype("datetime64[M]")
        times = np.where(known, months.astype(float), np.nan)
        size = float(np.median(np.diff(np.unique(times[known]))))
        unit = next((name for name, length in MONTHS_IN.items() if length == size), "month")
    elif days is not None:
        unit = next((name for name, n in DAYS_IN.items() if abs(size / n - 1) < 0.01), unit)
        size = DAYS_IN.get(unit, size)
    first = float(np.nanmin(times))
    steps = np.where(known, np.round((times - first) / size), -1).astype(int)
    if steps.max() > MOST_STEPS_A_ROW * rows or len(np.unique(steps[known])) < known.sum():
        raise LabError(f"The times in “{column.name}” are too uneven to make equal steps of.")
    return TimeGrid(steps, first, size, unit, days is not None)
