"""What the report says about formulas, and about a logarithmic target."""

from collections.abc import Callable, Iterator

import numpy as np

from labapp.data.report import FEW_ROWS, Finding
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.formula_parser import columns_in
from labapp.data.tables.formulas import related_to, sources_of
from labapp.data.tables.table import Column, quoted
from labapp.data.targets import Logarithm, NumberTarget
from labapp.engine.arrays import Array
from labapp.words import counted

SKEWED = 0.75


def gaps_text(column: Column, source: Callable[[str], Column]) -> str:
    """Why a formula's column has gaps. Empty if it has none."""
    if not column.missing:
        return ""
    gaps, names = ~column.is_filled, dict.fromkeys(name for _, name in columns_in(column.tree))
    empty = {name: gaps & ~source(name).is_filled for name in names}
    inherited = int(np.any(list(empty.values()), axis=0).sum())
    causes = []
    if inherited:
        lacking = quoted([name for name in names if empty[name].any()])
        causes.append(f"{counted(inherited, 'gap')} from gaps in {lacking}")
    if own := column.missing - inherited:
        causes.append(
            f"{counted(own, 'gap')} where there is no result, as for a division by 0 or the log of 0"
        )
    return ", and ".join(causes)


def formula_gaps(dataset: TableDataset) -> Iterator[Finding]:
    table, choice = dataset.extended, dataset.choice
    for name in (each.name for each in choice.formulas if choice.role(each.name) != "ignored"):
        if gaps := gaps_text(table.column(name), lambda used: choice.column(table, used)):
            yield Finding(f"{quoted([name])} has {gaps}.", changes_data=True)


def shared_with_target(dataset: TableDataset) -> Iterator[Finding]:
    for target in dataset.choice.predicted:
        yield from _shared_with(dataset, target)


def _shared_with(dataset: TableDataset, target: str) -> Iterator[Finding]:
    """Area is a fair feature for price per area, but price and area together are not."""
    table, choice = dataset.extended, dataset.choice
    parts, related = sources_of(table, [target]), related_to(table, target)
    if not (shared := [name for name in choice.features if name in related]):
        return
    is_complete, rest = set(parts) <= set(sources_of(table, shared)), {*choice.features} - related
    yield Finding(
        f"The target is made from {quoted(parts)}, so {quoted(shared)} can give it away. If that "
        "would not be known when predicting, leave it out.",
        True,
        f"Leave out {quoted(shared) if len(shared) == 1 else 'these columns'}",
        choice.with_features(table, rest) if rest else None,
        leak=f"the target is made from {quoted(parts, 2)}" if is_complete else "",
    )


def _skewness(values: Array) -> float:
    centred = values / np.abs(values).max()
    centred -= centred.mean()
    return float(np.mean(centred**3) / (centred.std() ** 3 or 1))


def skewed_targets(dataset: TableDataset) -> Iterator[Finding]:
    every = dataset.each_alone()
    for each in every:
        yield from _skewed_target(each, every)


def _skewed_target(dataset: TableDataset, every: list[TableDataset]) -> Iterator[Finding]:
    """The logarithm is taken of `every` target, or of none."""
    target, training = dataset.target, dataset.answers[dataset.split.train]
    if not isinstance(target, NumberTarget):
        return
    name = quoted([target.name])
    if target.log:
        zeros = ", since some values are 0" if target.log.shift else ""
        yield Finding(
            f"The network learns {target.log.written(name)}{zeros}. Scores and predictions are in "
            "the target's own units.",
            changes_data=True,
        )
    elif len(training) >= FEW_ROWS and training.min() >= 0:
        skewness = _skewness(training)
        logs = Logarithm.fit(target.name, training).of(training)
        if skewness > SKEWED and abs(_skewness(logs)) < skewness / 2:
            can_log = all(each.answers[each.split.train].min() >= 0 for each in every)
            yield Finding(
                f"{name} is skewed: a few large values outweigh the many small ones. With its "
                "logarithm, errors count as percentages. Try both, and compare.",
                fix_label="Learn its logarithm",
                fixed=dataset.choice.changed(log_target=True) if can_log else None,
            )
