"""Makes a table a forecast, and a forecast a table."""

from dataclasses import replace

import numpy as np

from labapp.data.series.choice import IN_ORDER, SeriesChoice
from labapp.data.series.clock import MOSTLY, count_distinct, find_time, finer_parts, read_times
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.ranking import rank_targets
from labapp.data.tables.series import neighbours_are_alike
from labapp.data.tables.table import Column, Table
from labapp.errors import LabError

SHARED = ("sample", "recipe", "types", "missing_values", "formulas")
COLUMNS_JUDGED, ROWS_JUDGED = 200, 2000
FEWEST_ROWS = 20  # with fewer, a table that has a feature is better left a table


def as_forecast(table: Table, choice: TableChoice) -> SeriesChoice:
    """The same target, from its own past alone. For one of classes, it is the likeliest number."""
    if isinstance(choice, SeriesChoice):
        return choice
    whole = _corrected(table, choice)
    named = [whole.column(choice.target)] if choice.target else []
    numbers = (each for each in [*named, *rank_targets(whole).columns] if each.type == "number")
    if (target := next(numbers, None)) is None:
        raise LabError(f"{table.name} has no column of numbers to forecast.")
    series = SeriesChoice(
        **{name: getattr(choice, name) for name in SHARED},
        target=target.name,
        task="regression",
        features=(),
        split=IN_ORDER.changed(seed=choice.split.seed, sealed=choice.split.sealed),
    )
    time = find_time(whole, target)
    return with_time(table, series, time[0].name if time else None)


def can_be_forecast(table: Table, choice: TableChoice) -> bool:
    """Whether it has a time and a number. A long table is judged by its first rows."""
    columns = choice.columns(table)[:COLUMNS_JUDGED]
    numbers = [each for each in columns if each.type == "number"]
    if not numbers or choice.recipe or choice.by_hand:
        return False
    if choice.split.method == "order" or any(each.type == "date" for each in columns):
        return True
    first = tuple(replace(each, cells=each.cells[:ROWS_JUDGED]) for each in columns)
    top = Table(table.name, first, min(table.rows, ROWS_JUDGED))
    is_named = any(each.name == choice.target for each in first)
    return bool(find_time(top, top.column(choice.target if is_named else numbers[-1].name)))


def as_table(table: Table, series: SeriesChoice) -> TableChoice:
    """With nothing else to predict from, the time is the feature."""
    choice = TableChoice.proposed(_corrected(table, series), series.target)
    return choice.changed(
        **{name: getattr(series, name) for name in SHARED},
        features=choice.features or series.time_columns,
        split=choice.split.changed(seed=series.split.seed, sealed=series.split.sealed),
    )


def with_time(table: Table, choice: SeriesChoice, name: str | None) -> SeriesChoice:
    """With the finer parts of that time. If the table has several series, the longest is taken."""
    choice = choice.changed(time=name, time_parts=(), only=None)
    if name is None:
        return choice
    time = choice.column(table, name)
    others = [each for each in choice.columns(table) if each.name not in (name, choice.target)]
    parts = finer_parts(time, others[:COLUMNS_JUDGED])
    choice = choice.changed(time_parts=tuple(each.name for each in parts))
    if (group := series_column(table, choice)) is None:
        return choice
    column = choice.column(table, group)
    longest = int(np.bincount(column.codes[column.codes >= 0]).argmax())
    return choice.changed(only=(group, column.labels[longest]))


def series_column(table: Table, choice: SeriesChoice) -> str | None:
    """A column that tells apart the rows of one time, as a shop's name does."""
    if choice.only or choice.time is None:
        return choice.only[0] if choice.only else None
    times = read_times([choice.column(table, name) for name in choice.time_columns]).values
    if not 0 < (count := count_distinct(times)) <= MOSTLY * table.rows:
        return None
    places = np.unique(times, return_inverse=True)[1]
    for column in choice.columns(table)[:COLUMNS_JUDGED]:
        if column.name == choice.target or len(column.spellings) > 2 * table.rows / count + 1:
            continue
        pairs = places * (len(column.labels) + 1) + column.codes
        if len(column.labels) > 1 and len(np.unique(pairs)) > 0.98 * table.rows:
            return column.name
    return None


def _corrected(table: Table, choice: TableChoice) -> Table:
    return replace(table, columns=tuple(choice.columns(table)))


def is_bare_series(table: Table, choice: TableChoice) -> bool:
    """Whether the table has nothing but the time to predict a number from."""
    target = table.column(choice.target)
    if target.type != "number" or len(choice.features) > 5:
        return False
    time = find_time(table, target)
    if choice.features:
        is_number = choice.task == "regression" and table.rows >= FEWEST_ROWS
        if not (is_number and set(choice.features) <= {each.name for each in time}):
            return False
        return count_distinct(read_times(time).values) > MOSTLY * table.rows
    is_alone = all(each is target or each.type == "empty" for each in table.columns)
    if time or is_alone or any(_counts_up(each) for each in table.columns if each is not target):
        return True
    return neighbours_are_alike(np.arange(table.rows), target.numbers)


def _counts_up(column: Column) -> bool:
    """As periods do that the lab cannot read, such as “1-01” or “week 7”."""
    has_digits = column.type == "text" and any(map(str.isdigit, column.cell(0)))
    return has_digits and bool(np.mean(np.diff(column.codes) > 0) >= MOSTLY)
