"""The target's values, step by step. No step's value depends on a later one."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from labapp.data.series.choice import SeriesChoice
from labapp.data.series.clock import Times, count_distinct, read_times
from labapp.data.series.grid import time_grid
from labapp.data.series.marks import Marks, find_marks, with_marks
from labapp.data.tables.outliers import fit_limits
from labapp.data.tables.table import Table, quoted
from labapp.engine.arrays import Array
from labapp.errors import LabError

USUAL_WINDOW, LONGEST_USUAL_WINDOW = 12, 168
RECENT_JUMPS, FEWEST_JUMPS = 8, 15


def last_known(is_known: Array) -> Array:
    """For each step, the latest step so far that is known. It is 0 before the first."""
    return np.maximum.accumulate(np.where(is_known, np.arange(len(is_known)), 0))


class Series:
    def __init__(self, table: Table, choice: SeriesChoice) -> None:
        self._table, self.choice = table, choice
        column, self.rows = choice.column(table, choice.target), choice.rows_in(table)
        if column.type != "number" or np.isnan(column.numbers[self.rows]).all():
            raise LabError(f"“{column.name}” holds no numbers to forecast. Choose another target.")
        self.times = Times(np.arange(1.0, table.rows + 1), False)
        if choice.time is not None:
            self.times = read_times([choice.column(table, name) for name in choice.time_columns])
        elif choice.only:
            self.times.values[self.rows] = np.arange(1, len(self.rows) + 1)
        if count_distinct(self.times.values[self.rows]) < 2:
            where = f" in {quoted(choice.time_columns)}" if choice.time else ""
            raise LabError(f"A forecast needs a series of times, and there is none{where}.")
        self.grid = time_grid(self.times, self.rows)
        used = (self.grid.step_of >= 0) & column.is_filled
        steps, length = self.grid.step_of[used], len(self.grid.row_of)
        if not len(steps):
            raise LabError(f"No row has both a time and a value of “{column.name}”.")
        counts = np.bincount(steps, minlength=length)
        totals = np.bincount(steps, column.numbers[used], length)
        merged = totals if choice.repeats == "sum" else totals / np.maximum(counts, 1)
        self.written = np.where(counts > 0, merged, np.nan)

    def marks(self, last_step: int) -> Marks:
        return find_marks(self._table, self.choice, self.grid, last_step)

    def without(self, marks: Marks) -> "Series":
        return Series(self._table, with_marks(self.choice, marks)) if marks else self

    def window_for(self, choice: SeriesChoice) -> int:
        """A whole season or two, if the series is long enough. Only the dates decide."""
        season, steps = self.grid.season, int((self.grid.row_of >= 0).sum())
        usual = max(USUAL_WINDOW, 2 * season if season <= 12 else season + season // 12)
        fitting = season + 1 if 3 * season <= steps < 5 * (season + 1) else steps // 5
        return choice.window or max(1, min(usual, fitting, LONGEST_USUAL_WINDOW))

    def _jumps(self) -> tuple[Array, Array]:
        """The steps that have a value, and how far each is from the nearer of the two before it."""
        steps = np.flatnonzero(~np.isnan(self.written))
        values, places = self.written[steps], np.arange(len(steps))
        others = [np.where(places < back, 3 - back, places - back) for back in (1, 2)]
        others = np.minimum(others, len(steps) - 1).tolist()
        speeds = [
            np.abs(values - values[each]) / np.maximum(np.abs(steps - steps[each]) - 1, 1)
            for each in others
        ]
        return steps, np.minimum(*speeds)

    def largest_jump(self, last_step: int) -> float | None:
        """That a true value can make, to judge by the steps up to this one."""
        steps, jumps = self._jumps()
        jumps = jumps[steps <= last_step]
        if np.count_nonzero(jumps) < FEWEST_JUMPS:
            return None
        limit = fit_limits(np.concatenate([jumps, -jumps]), few=len(jumps) // 25 + 4).typo_above
        return limit if limit and limit > 0 else None

    def values(self, largest_jump: float | None) -> Array:
        """NaN at a gap, and at a value that is taken as mistyped."""
        values = self.written.copy()
        if largest_jump is not None:
            steps, jumps = self._jumps()
            far = np.flatnonzero(jumps > largest_jump)
            before = sliding_window_view(np.append(np.zeros(RECENT_JUMPS), jumps), RECENT_JUMPS)
            # A series that has grown makes larger jumps than it did in training.
            is_sudden = jumps[far] > 20 * np.median(before[far], axis=1)
            values[steps[far[is_sudden]]] = np.nan
        return values
