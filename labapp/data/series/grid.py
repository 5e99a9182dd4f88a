"""Puts a table's rows on equal steps of time. A date that is absent is a step with no row."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from labapp.data.series.clock import MOSTLY, Times, days_of, months_of
from labapp.engine.arrays import Array

WEEKDAY = "weekday"
SEASONS = {"day": 7, WEEKDAY: 5, "week": 52}
DAYS_IN = {"second": 1 / 86400, "minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7}
MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
MONDAY = 4  # in days since 1970
LONG_GAPS = 5  # this many of the longest gaps do not make a series uneven
MOST_STEPS_A_ROW, STEPS_ALWAYS_ALLOWED = 4, 100_000


@dataclass(frozen=True, eq=False)
class TimeGrid:
    step_of: Array  # for each row of the table; −1 if it is not in the series
    first: float  # the time of step 0: in days, weekdays or months since 1970, or a plain number
    size: float  # of a step, likewise
    unit: str = "time step"
    is_dated: bool = False
    uneven_times: Array | None = None  # each step's own time, where they fit no equal steps
    mended_rows: tuple[int, ...] = ()  # their times were mistyped, and their neighbours show them

    @cached_property
    def row_of(self) -> Array:
        """For each step, the last row that has its time; −1 if none has."""
        rows, timed = np.full(self.step_of.max() + 1, -1), np.flatnonzero(self.step_of >= 0)
        rows[self.step_of[timed]] = timed
        return rows

    @property
    def season(self) -> int:
        """In steps, as the calendar has it; 0 if it has none."""
        if self.is_dated and self.uneven_times is None and 1 / 300 < self.size < 1:
            return round(1 / self.size)
        if self.unit in MONTHS_IN:
            return int(12 // self.size) if self.size in (1, 2, 3, 4, 6) else 0
        return SEASONS.get(self.unit, 0)

    def has_steps_of(self, other: "TimeGrid") -> bool:
        """A few weekdays look like days, and uneven times have no step to compare."""
        if other.uneven_times is not None or {self.unit, other.unit} == {"day", WEEKDAY}:
            return True
        return self.unit == other.unit and abs(self.size / other.size - 1) < 0.05

    def times(self, steps: Array) -> Array:
        """In days since 1970 if it is dated. The steps may lie past the last row."""
        if (own := self.uneven_times) is not None:
            inside = np.clip(steps, 0, len(own) - 1)
            return np.interp(inside, np.arange(len(own)), own) + self.size * (steps - inside)
        times = self.first + self.size * steps
        if self.unit == WEEKDAY:
            return MONDAY + times // 5 * 7 + times % 5
        return days_of(np.asarray(times, float)) if self.unit in MONTHS_IN else times

    def text(self, step: int) -> str:
        time = float(self.times(np.array([step]))[0])
        if not self.is_dated:
            return f"{time:.12g}"
        moment = np.datetime64(round(time * 86400), "s")
        shown = "D" if self.size >= 1 else "m" if self.size > 59 / 86400 else "s"
        shown = "M" if self.unit in MONTHS_IN else shown
        return str(moment.astype(f"datetime64[{shown}]")).replace("T", " ")


def _distinct(times: Array) -> Array:
    return np.unique(times[~np.isnan(times)])


def _usual_step(times: Array) -> float:
    """The mean of the gaps that are near the commonest, so that rounded times do not drift."""
    gaps = np.diff(_distinct(times))
    usual = np.quantile(gaps, 0.4, method="lower")
    return float(gaps[np.abs(gaps / usual - 1) < 0.3].mean())


def _in_calendar_units(days: Array) -> tuple[Array, float, str]:
    """The times, the size of a step and its name."""
    size = _usual_step(days)
    if size > 27 and abs(size / 30.44 - round(size / 30.44)) < 0.06:
        months = float(round(size / 30.44))
        unit = next((name for name, n in MONTHS_IN.items() if n == months), None)
        # A month's figure may be dated by its first or last day, or by its last weekday.
        return months_of(days), months, unit or "month"
    unit = next((name for name, n in DAYS_IN.items() if abs(size / n - 1) < 0.02), "time step")
    weeks, weekday = np.divmod(np.floor(days) - MONDAY, 7)
    if unit == "day" and len(_distinct(weeks)) > 2 and np.mean(weekday >= 5) < 0.02:
        return weeks * 5 + np.minimum(weekday, 4), 1, WEEKDAY
    return days, DAYS_IN.get(unit, size), unit


def _without_strays(times: Array) -> Array:
    """A few times that lie far from all the others are mistyped."""
    distinct = _distinct(times)
    few = max(1, len(distinct) // 100)
    if len(distinct) < 10:
        return times
    low, high = distinct[few], distinct[-1 - few]
    return np.where(np.abs(times - (low + high) / 2) > 1.5 * (high - low), np.nan, times)


def _mend(steps: Array) -> Array:
    """In a sorted file, a row between steps 6 and 8 is step 7. Returns those that it changed."""
    if max(np.mean(np.diff(steps) > 0), np.mean(np.diff(steps) < 0)) < MOSTLY - 0.1:
        return np.zeros(0, int)
    between = (steps[:-2] + steps[2:]) / 2
    places = np.flatnonzero((np.abs(steps[2:] - steps[:-2]) == 2) & ~np.isin(between, steps))
    steps[places + 1] = between[places]
    return places + 1


def time_grid(times: Times, rows: Array) -> TimeGrid:
    """Only these `rows` are in the series. They must have two times or more."""
    step_of, written = np.full(len(times.values), -1), _without_strays(times.values[rows])
    units, size, unit = written, _usual_step(written), "time step"
    if times.is_dated:
        units, size, unit = _in_calendar_units(written)
    distinct = _distinct(units)
    gaps = np.diff(distinct) / size
    lengths = np.round(gaps)
    is_even = (
        len(gaps) > 0
        and np.mean((np.abs(gaps - lengths) < 0.2) & (lengths > 0)) >= MOSTLY
        and np.sort(lengths)[: max(1, len(gaps) - LONG_GAPS)].mean() < 2
        and lengths.sum() <= max(MOST_STEPS_A_ROW * len(rows), STEPS_ALWAYS_ALLOWED)
    )
    if not is_even:
        own, known = _distinct(written), ~np.isnan(written)
        step_of[rows[known]] = np.searchsorted(own, written[known])
        size = float(np.median(np.diff(own)))
        return TimeGrid(step_of, float(own[0]), size, "time step", times.is_dated, own)
    steps = np.round((units - distinct[0]) / size)
    mended = _mend(steps)
    start = np.nanmin(steps)
    step_of[rows] = np.nan_to_num(steps - start, nan=-1)
    grid = TimeGrid(step_of, float(distinct[0] + start * size), size, unit, times.is_dated)
    return replace(grid, mended_rows=tuple(rows[mended].tolist()))
