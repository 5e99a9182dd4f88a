"""What a student should know about a table before trusting a score from it."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from labapp.data.report import Finding, balance, copies, held_out_part, warnings_first
from labapp.data.tables import advice
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.column_findings import formula_gaps, shared_with_target, skewed_targets
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.encoder import MOST_CATEGORIES, CategoryFeature, FillName, NumberFeature
from labapp.data.tables.formulas import made_from
from labapp.data.tables.giveaways import giveaways
from labapp.data.tables.outliers import fit_limits, frequent_far_value
from labapp.data.tables.series import time_column
from labapp.data.tables.table import Column, Table, quoted
from labapp.engine.arrays import Array
from labapp.words import brief, counted

_FILLS = {
    "median": "the training median",
    "mean": "the training mean",
    "commonest value": "the commonest training value",
    "chosen value": "a value that you chose",
}


def table_report(dataset: TableDataset) -> list[Finding]:
    table, choice = dataset.table, dataset.choice
    findings = [
        *_giveaways(dataset),
        *shared_with_target(dataset),
        *skewed_targets(dataset),
        *formula_gaps(dataset),
        *_split(dataset),
        *copies(dataset),
        *_frequent_far_values(dataset),
        *_outliers(dataset),
        *_left_out(dataset),
        *held_out_part(dataset),
        *(finding for each in dataset.each_alone() for finding in balance(each)),
        *_reconstructed(dataset),
        *_gaps(dataset),
        *_ignored_columns(table, choice),
        *map(Finding, table.notes),
    ]
    return warnings_first(findings)


def _reconstructed(dataset: TableDataset) -> Iterator[Finding]:
    choice = dataset.choice
    if choice.predicted:
        return
    features = counted(len(choice.features), "feature")
    yield Finding(f"The network learns to give back its own input: {features}.")
    if choice.target:
        use = "only colours the views" if dataset.classes else "is left out"
        text = f"{quoted([choice.target])} {use}. It is neither an input nor an answer."
        yield Finding(text, changes_data=True)


def _ignored_columns(table: Table, choice: TableChoice) -> Iterator[Finding]:
    by_reason: dict[str, list[str]] = {}
    leaking = made_from(choice.extended(table), choice.predicted)
    for column in choice.columns(table):
        if choice.role(column.name) == "ignored":
            is_leak = column.name in leaking
            reason = "it is made from the target" if is_leak else advice.reason_to_ignore(column)
            by_reason.setdefault(reason or "", []).append(column.name)
    for reason, names in by_reason.items():
        if len(names) > 1 and reason.startswith("it "):
            reason = "each" + reason.removeprefix("it")
        yield Finding(
            f"Ignored: {quoted(names)}{reason and f' ({reason})'}.", changes_data=bool(reason)
        )


def _giveaways(dataset: TableDataset) -> Iterator[Finding]:
    table, choice = dataset.table, dataset.choice
    found = (
        giveaways(dataset.columns, choice.column(table, name), choice.task, dataset.split.train)
        for name in choice.predicted
    )
    for text, names in chain.from_iterable(found):
        rest = set(choice.features) - set(names)
        verb = "gives" if len(names) == 1 else "give"
        label = f"Leave out {quoted(names) if len(names) == 1 else 'these columns'}"
        fixed = choice.with_features(table, rest) if rest else None
        yield Finding(text, True, label, fixed, leak=f"{quoted(names, 2)} {verb} the answer away")


def _split(dataset: TableDataset) -> Iterator[Finding]:
    table, choice, split = dataset.table, dataset.choice, dataset.choice.split
    if split.held_out_from is not None or not len(dataset.split.held_out):
        return
    if split.method == "group":
        text = (
            f"Rows that share their {quoted([split.column or ''])} stay on one side of the split."
        )
        yield Finding(text, changes_data=True)
    time = time_column(table, dataset.extended.column(choice.target or choice.features[0]))
    if time and split.method == "order" and split.column == time.name:
        yield Finding(
            f"The rows are a series in {quoted([time.name])}, so the latest ones are held out.",
            changes_data=True,
        )
    elif time and split.method == "random":
        yield Finding(
            f"The rows are a series in {quoted([time.name])}, but are split at random. Each held-out "
            "row has close neighbours in training, so the score says little about the future.",
            True,
            "Split in time order",
            choice.changed(split=split.changed(method="order", column=time.name)),
            leak="a series, split at random",
        )


def _frequent_far_values(dataset: TableDataset) -> Iterator[Finding]:
    table, choice = dataset.table, dataset.choice
    by_value: dict[float, list[str]] = {}
    for column in (*dataset.columns, *(choice.column(table, name) for name in choice.predicted)):
        if column.type == "number" and (value := frequent_far_value(column.numbers)) is not None:
            by_value.setdefault(value, []).append(column.name)
    for value, names in by_value.items():
        marked = {name: (*choice.missing_values.get(name, ()), value) for name in names}
        yield Finding(
            f"{value:g} is frequent and far from the other values in {quoted(names, 3)}. "
            "It may stand for “missing”.",
            True,
            "Treat as missing",
            choice.changed(missing_values=choice.missing_values | marked),
        )


def _cells(column: Column, rows: Array) -> str:
    """Such as “area” in row 7 (120000)."""
    named = ", ".join(f"row {row + 1:,} ({column.cell(row)})" for row in rows[:3].tolist())
    more = f" and {len(rows) - 3:,} more" if len(rows) > 3 else ""
    return f"{quoted([column.name])} in {named}{more}"


def _listed(cells: list[str]) -> str:
    more = f"; and {counted(len(cells) - 3, 'more column')}" if len(cells) > 3 else ""
    return "; ".join(cells[:3]) + more


def _outliers(dataset: TableDataset) -> Iterator[Finding]:
    """The sealed rows are not looked at."""
    split, as_they_are = dataset.split, dataset.choice.changed(limit_outliers=False)
    rows = np.sort(np.concatenate([split.train, split.validation, split.held_out]))
    typos, clipped, kept = list[str](), list[str](), list[str]()
    for feature, column in zip(dataset.encoder.features, dataset.columns, strict=True):
        if not isinstance(feature, NumberFeature) or not len(split.train):
            continue
        limits = feature.limits or fit_limits(feature.used(column.numbers[split.train]))
        is_typo, is_outside = limits.is_typo(column.values), limits.is_outside(column.values)
        for is_wanted, found in (
            (is_typo, typos if feature.limits else kept),
            (is_outside & ~is_typo, clipped if feature.limits else []),
        ):
            if is_wanted.any() and len(named := rows[is_wanted[column.cells[rows]]]):
                found.append(_cells(column, named))
    if typos:
        text = f"Far beyond all other values, so taken as mistyped: {_listed(typos)}."
        stand_in = (
            "They are filled as gaps are." if dataset.choice.fills else "The median stands in."
        )
        yield Finding(f"{text} {stand_in}", True, "Keep as written", as_they_are, changes_data=True)
    if clipped:
        text = f"Far outside the training range, so clipped: {_listed(clipped)}."
        yield Finding(text, changes_data=True)
    if kept:
        text = f"Far beyond all other values: {_listed(kept)}. One such cell can spoil the model."
        yield Finding(text, True, "Limit outliers", dataset.choice.changed(limit_outliers=True))


def _left_out(dataset: TableDataset) -> Iterator[Finding]:
    table, choice = dataset.table, dataset.choice
    rows = np.setdiff1d(np.arange(table.rows), dataset.split.every_row)
    answers = dataset.answers[rows]
    unanswered = ~dataset.is_known(answers)
    described = np.any([column.is_filled[rows] for column in dataset.columns], axis=0)
    reasons = [
        f"{counted(int(count), 'row')} with no {what}"
        for count, what in (
            (unanswered.sum(), " or no ".join(f"“{name}”" for name in choice.predicted)),
            ((~unanswered & ~described).sum(), "value for any feature"),
        )
        if count
    ]
    if reasons:
        yield Finding(f"Left out: {' and '.join(reasons)}.", changes_data=True)
    if len(mistyped := rows[~unanswered & described]):
        cells = _listed([_cells(choice.column(table, name), mistyped) for name in choice.predicted])
        yield Finding(
            f"Left out: {counted(len(mistyped), 'row')} with an answer far beyond all others, taken "
            f"as mistyped or missing: {cells}.",
            True,
            "Keep as written",
            choice.changed(limit_outliers=False),
            changes_data=True,
        )


def _gaps(dataset: TableDataset) -> Iterator[Finding]:
    used = dataset.split.every_row
    filled: dict[FillName, list[str]] = {}
    for feature, column in zip(dataset.encoder.features, dataset.columns, strict=True):
        if feature.fill is not None and column.missing:
            if isinstance(feature, NumberFeature):
                how: FillName = feature.filled_with
                value = brief(feature.fill, 4)
            else:
                how, value = "commonest value", quoted([feature.fill])
            if gaps := int((~column.is_filled[used]).sum()):
                filled.setdefault(how, []).append(f"{gaps:,} in “{feature.name}” with {value}")
        if isinstance(feature, CategoryFeature) and feature.width == MOST_CATEGORIES:
            yield Finding(
                f"Only the {MOST_CATEGORIES} commonest values of “{feature.name}” get an input.",
                changes_data=True,
            )
    for how, cells in filled.items():
        yield Finding(f"Gaps are filled with {_FILLS[how]}: {_listed(cells)}.", changes_data=True)
