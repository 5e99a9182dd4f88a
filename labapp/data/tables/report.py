"""What a student should know about a table before trusting a score from it."""

from collections.abc import Iterator

import numpy as np

from labapp.data.report import Finding, balance, held_out_part, warnings_first
from labapp.data.tables import advice
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.dataset import TableDataset, has_value
from labapp.data.tables.encoder import MOST_CATEGORIES, CategoryFeature, NumberFeature
from labapp.data.tables.giveaways import giveaways
from labapp.data.tables.table import Table, quoted
from labapp.engine.arrays import Array
from labapp.words import brief, counted


def table_report(dataset: TableDataset) -> list[Finding]:
    table, choice = dataset.table, dataset.choice
    findings = [
        *_giveaways(dataset),
        *_far_out_values(dataset),
        *_stray_held_out_values(dataset),
        *_repeated_rows(dataset),
        *_left_out(dataset),
        *held_out_part(dataset),
        *balance(dataset),
        *_gaps(dataset),
        *_ignored_columns(table, choice),
        *map(Finding, table.notes),
    ]
    return warnings_first(findings)


def _ignored_columns(table: Table, choice: TableChoice) -> Iterator[Finding]:
    by_reason: dict[str, list[str]] = {}
    for column in table.columns:
        if choice.role(column.name) == "ignored":
            reason = advice.reason_to_ignore(choice.column(table, column.name))
            by_reason.setdefault(reason or "", []).append(column.name)
    for reason, names in by_reason.items():
        if len(names) > 1 and reason.startswith("it "):
            reason = "each" + reason.removeprefix("it")
        yield Finding(f"Ignored: {quoted(names)}{reason and f' ({reason})'}.")


def _giveaways(dataset: TableDataset) -> Iterator[Finding]:
    table, choice = dataset.table, dataset.choice
    target = choice.column(table, choice.target)
    for text in giveaways(dataset.columns, target, choice.task, dataset.split.train):
        named = {name for name in choice.features if quoted([name]) in text}
        rest = set(choice.features) - named
        fixed = choice.with_features(table, rest) if named and rest else None
        label = "Ignore it" if len(named) == 1 else "Ignore them"
        yield Finding(text, True, label, fixed, leak="a feature gives the answer away")


def _far_out_values(dataset: TableDataset) -> Iterator[Finding]:
    table, choice = dataset.table, dataset.choice
    by_value: dict[float, list[str]] = {}
    for column in (*dataset.columns, choice.column(table, choice.target)):
        if (value := advice.far_out_value(column)) is not None:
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


def _stray_held_out_values(dataset: TableDataset) -> Iterator[Finding]:
    if dataset.classes:  # there a wild answer is one mistake, and no more
        return
    split = dataset.split
    for column in dataset.columns:
        if column.type != "number":
            continue
        if (row := advice.stray_held_out_row(column, split.train, split.held_out)) is not None:
            yield Finding(
                f"Held-out row {row + 1:,} has {column.numbers[row]:g} in {quoted([column.name])}, "
                "far beyond every training row. One such value can ruin R² and RMSE.",
                True,
            )
            return


def _repeated_rows(dataset: TableDataset) -> Iterator[Finding]:
    def fingerprints(rows: Array) -> Array:
        prints = dataset.answers[rows].astype(np.float64)
        for column in dataset.columns:
            is_number = column.type in ("number", "date")
            values = np.nan_to_num(column.numbers[rows]) if is_number else column.codes[rows]
            mixed = prints.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
            prints = (
                mixed ^ (mixed >> np.uint64(29)) ^ values.astype(np.float64).view(np.uint64)
            ).view(np.float64)
        return prints.view(np.uint64)

    split = dataset.split
    if repeats := int(np.isin(fingerprints(split.held_out), fingerprints(split.train)).sum()):
        yield Finding(
            f"{counted(repeats, 'held-out row')} of {len(split.held_out):,} "
            f"{'is' if repeats == 1 else 'are'} also among the training rows, feature for feature. "
            "Remembering is enough to get those right.",
            is_warning=repeats > 0.02 * len(split.held_out),
        )


def _left_out(dataset: TableDataset) -> Iterator[Finding]:
    table, choice, split = dataset.table, dataset.choice, dataset.split
    if left_out := table.rows - split.rows:
        unanswered = int(
            (dataset.answers < 0).sum() if dataset.classes else np.isnan(dataset.answers).sum()
        )
        reasons = [
            f"{counted(count, 'row')} with no {what}"
            for count, what in (
                (unanswered, f"“{choice.target}”"),
                (left_out - unanswered, "value for any feature"),
            )
            if count
        ]
        yield Finding(f"Left out: {' and '.join(reasons)}.")


def _gaps(dataset: TableDataset) -> Iterator[Finding]:
    used = np.concatenate(list(vars(dataset.split).values()))
    filled = []
    for feature, column in zip(dataset.encoder.features, dataset.columns, strict=True):
        if isinstance(feature, NumberFeature) and column.missing:
            if gaps := int((~has_value(column)[used]).sum()):
                filled.append(f"{gaps:,} in “{feature.name}” with {brief(feature.fill, 4)}")
        elif isinstance(feature, CategoryFeature) and feature.width == MOST_CATEGORIES:
            yield Finding(
                f"Only the {MOST_CATEGORIES} commonest values of “{feature.name}” get an input."
            )
    if filled:
        more = f", and {counted(len(filled) - 3, 'more column')}" if len(filled) > 3 else ""
        yield Finding(f"Gaps are filled with the training median: {'; '.join(filled[:3])}{more}.")
