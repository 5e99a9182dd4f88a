"""What a student should know about a series before trusting a forecast of it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from labapp.data.report import Finding, held_out_part, warnings_first
from labapp.data.series.grid import WEEKDAY
from labapp.data.series.marks import with_marks
from labapp.data.tables.table import quoted
from labapp.engine.arrays import Array
from labapp.words import counted, listed

if TYPE_CHECKING:
    from labapp.data.series.dataset import SeriesDataset

MOST_NAMED = 3


def series_report(dataset: SeriesDataset) -> list[Finding]:
    findings = [_span(dataset), *series_findings(dataset), *_later_marks(dataset), *_log(dataset)]
    findings += held_out_part(dataset)
    return warnings_first([*findings, *map(Finding, dataset.source.notes)])


def series_findings(dataset: SeriesDataset) -> list[Finding]:
    """How the rows became a series. These hold for a file to continue, too."""
    return [*_order(dataset), *_repeats(dataset), *_gaps(dataset), *_far_values(dataset)]


def _some(names: list[str], count: int) -> str:
    return ", ".join(names) + (f" and {count - len(names):,} more" if count > len(names) else "")


def _steps(dataset: SeriesDataset, steps: Array) -> str:
    return _some([*map(dataset.grid.text, steps[:MOST_NAMED].tolist())], len(steps))


def _rows(dataset: SeriesDataset, rows: Array) -> str:
    time = dataset.choice.column(dataset.source, dataset.choice.time or dataset.choice.target)
    named = [f"row {row + 1:,} ({quoted([time.cell(row)])})" for row in rows[:MOST_NAMED].tolist()]
    return _some(named, len(rows))


def _span(dataset: SeriesDataset) -> Finding:
    grid, choice = dataset.grid, dataset.choice
    if choice.time is None:
        return Finding("The rows are taken in the file's order, oldest first.", changes_data=True)
    names, last = listed([quoted([name]) for name in choice.time_columns]), len(grid.row_of) - 1
    weekends = " Weekends are not gaps." * (grid.unit == WEEKDAY)
    span = f"{counted(last + 1, 'time step')}, from {grid.text(0)} to {grid.text(last)}"
    return Finding(f"A series in {names}: {span}.{weekends}", changes_data=True)


def _order(dataset: SeriesDataset) -> Iterator[Finding]:
    grid, series = dataset.grid, dataset.series
    yield from (Finding(note, changes_data=True) for note in series.times.notes)
    moves = np.diff(grid.step_of[grid.step_of >= 0])
    if (moves < 0).any():
        how = "not in time order, so they were sorted"
        how = how if (moves > 0).any() else "newest first, so they were turned round"
        yield Finding(f"The rows are {how}.", changes_data=True)
    if grid.uneven_times is not None:
        text = (
            "The times are uneven. Each counts as one step, however long after the last it comes."
        )
        yield Finding(text, True, changes_data=True)
    if grid.mended_rows:
        rows = np.array(grid.mended_rows)
        text = f"The time in {_rows(dataset, rows)} does not fit its neighbours, so it was read as"
        yield Finding(f"{text} {_steps(dataset, grid.step_of[rows])}.", True, changes_data=True)
    if len(lost := series.rows[grid.step_of[series.rows] < 0]):
        text = f"Left out, with no time or one far from all others: {_rows(dataset, lost)}."
        yield Finding(text, changes_data=True)


def _repeats(dataset: SeriesDataset) -> Iterator[Finding]:
    choice, step_of = dataset.choice, dataset.grid.step_of
    if choice.only:
        name, value = choice.only
        count = len(choice.column(dataset.source, name).labels)
        if count > 1:
            text = f"There are {count:,} series, one for each {quoted([name])}. Only that of "
            text += f"{quoted([value])} is forecast."
            total = choice.changed(only=None, repeats="sum")
            yield Finding(text, True, "Forecast their sum", total, changes_data=True)
    if len(repeated := np.flatnonzero(np.bincount(step_of[step_of >= 0]) > 1)):
        other = "sum" if choice.repeats == "mean" else "mean"
        text = f"Several rows have the same time, so their {choice.repeats} is used: "
        text += f"{_steps(dataset, repeated)}."
        fixed = choice.changed(repeats=other)
        yield Finding(text, True, f"Use their {other}", fixed, changes_data=True)


def _gaps(dataset: SeriesDataset) -> Iterator[Finding]:
    grid, choice = dataset.grid, dataset.choice
    is_gap, is_absent = np.isnan(dataset.series.written), grid.row_of < 0
    for steps, noun, what in (
        (np.flatnonzero(is_absent), "date" if grid.is_dated else "time", "absent from the file"),
        (np.flatnonzero(is_gap & ~is_absent), "gap", f"in {quoted([choice.target])}"),
    ):
        if len(steps):
            text = f"{counted(len(steps), noun)} {what}: {_steps(dataset, steps)}. In a window, "
            text += "the last value before stands in. It is never used as an answer."
            yield Finding(text, changes_data=True)
    known = np.flatnonzero(~is_gap)
    lengths = np.diff(known) - 1
    if lengths.max(initial=0) > max(dataset.encoder.window / 2, 1):
        text = f"The longest gap is {counted(int(lengths.max()), 'time step')}, from "
        text += (
            f"{grid.text(known[lengths.argmax()] + 1)}. Windows that are mostly gaps are left out."
        )
        yield Finding(text, changes_data=True)
    columns = [dataset.reading.column(dataset.source, name) for name in choice.features]
    if gappy := [each.name for each in columns if each.missing]:
        yield Finding(
            f"A gap in {quoted(gappy)} takes the last value before it.", changes_data=True
        )


def _far_values(dataset: SeriesDataset) -> Iterator[Finding]:
    choice, written = dataset.choice, dataset.series.written
    for name in (choice.target, *choice.features):
        if marks := choice.missing_values.get(name):
            rest = {key: each for key, each in choice.missing_values.items() if key != name}
            text = (
                f"In {quoted([name])}, {listed([f'{mark:g}' for mark in marks])} means “missing”."
            )
            fixed = choice.changed(missing_values=rest)
            yield Finding(text, False, "Keep as written", fixed, changes_data=True)
    for name, mark in dataset.encoder.marks.items():
        text = f"In {quoted([name])}, {mark:g} means “missing”."
        fixed = choice.changed(limit_outliers=False)
        yield Finding(text, False, "Keep as written", fixed, changes_data=True)
    typos = np.flatnonzero(np.isnan(dataset.values) & ~np.isnan(written))
    sealed = dataset.grid.step_of[dataset.split.sealed]
    if len(typos := typos[typos <= sealed.min(initial=len(written))]):
        named = [
            f"{written[s]:.10g} at {dataset.grid.text(s)}" for s in typos[:MOST_NAMED].tolist()
        ]
        text = "Far beyond the values before it, so taken as mistyped and made a gap: "
        text += f"{_some(named, len(typos))}."
        fixed = choice.changed(limit_outliers=False)
        yield Finding(text, True, "Keep as written", fixed, changes_data=True)


def _later_marks(dataset: SeriesDataset) -> Iterator[Finding]:
    """Held-out values decide nothing by themselves, so the student is asked."""
    sealed = dataset.grid.step_of[dataset.split.sealed]
    for name, mark in dataset.series.marks(sealed.min(initial=len(dataset.values))).items():
        text = f"In {quoted([name])}, {mark:g} may mean “missing”, but the training part does not "
        fixed = with_marks(dataset.choice, {name: mark})
        yield Finding(f"{text}show that.", True, "Treat as missing", fixed)


def _log(dataset: SeriesDataset) -> Iterator[Finding]:
    target = dataset.encoder.target
    if target.log:
        text = f"The network learns {target.log.written(quoted([target.name]))}. Scores and "
        yield Finding(f"{text}forecasts are in the target's own units.", changes_data=True)
        return
    training = dataset.filled[np.sort(dataset.grid.step_of[dataset.split.train])]
    if len(training) < 30 or training.min() <= 0:
        return
    early, _, late = np.array_split(training, 3)
    swings = [np.abs(np.diff(part)).mean() for part in (early, late)]
    if late.mean() > 1.5 * early.mean() and swings[1] > 1.5 * swings[0]:
        text = "The swings grow with the level. In the logarithm they would stay alike."
        yield Finding(text, False, "Learn its logarithm", dataset.choice.changed(log_target=True))
