"""Finds marks for "missing", such as −200, which would otherwise be forecast as if they were values."""

import numpy as np

from labapp.data.series.choice import SeriesChoice
from labapp.data.series.grid import TimeGrid
from labapp.data.tables.formulas import needed_for
from labapp.data.tables.outliers import frequent_far_value
from labapp.data.tables.table import Table

Marks = dict[str, float]  # by column


def find_marks(table: Table, choice: SeriesChoice, grid: TimeGrid, last_step: int) -> Marks:
    """To judge by the steps up to this one, so that no later value changes how they are read."""
    if not choice.limit_outliers:
        return {}
    rows, marks = np.flatnonzero((grid.step_of >= 0) & (grid.step_of <= last_step)), {}
    for each in needed_for(choice.extended(table), [choice.target, *choice.features]):
        column = choice.corrected(each)
        if column.type != "number" or column.name in choice.time_columns:
            continue
        mark = frequent_far_value(column.numbers[rows])
        if mark is not None and (mark < 0 or set(f"{mark:g}") <= set("9.")):
            marks[column.name] = mark
    return marks


def with_marks(choice: SeriesChoice, marks: Marks) -> SeriesChoice:
    """The choice that reads these as gaps, besides the student's own."""
    own = choice.missing_values
    more = {name: (*own.get(name, ()), mark) for name, mark in marks.items()}
    return choice.changed(missing_values=own | more) if marks else choice
