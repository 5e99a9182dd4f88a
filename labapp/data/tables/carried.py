"""Carries the student's choices over to another reading of the same file."""

from collections.abc import Callable
from functools import partial

from labapp.data.tables.choice import TableChoice
from labapp.data.tables.formula_edits import with_formula
from labapp.data.tables.formulas import made_from
from labapp.data.tables.table import Table, quoted
from labapp.errors import LabError

_BY_ROW_NUMBER = ("sealed", "sealed_rows")


def carried_over(
    old_table: Table, old: TableChoice, table: Table, target: str | None
) -> tuple[TableChoice, list[str]]:
    """The choice for `table`, and a name for each old choice that no longer applies.

    What the lab proposed is proposed anew: a column that was ignored because it was misread
    becomes a feature once it is read properly.
    """
    usual, choice = _proposed(old_table, old.target), _proposed(table, target)
    lost = []

    def attempt(what: str, name: str, change: Callable[[TableChoice], TableChoice]) -> None:
        nonlocal choice
        try:
            choice = change(choice)
        except LabError:
            lost.append(f"the {what} {quoted([name])}")

    def has(name: str | None) -> bool:
        return any(each.name == name for each in choice.extended(table).columns)

    def correct(name: str) -> None:
        if name in old.missing_values and has(name):
            marks = {name: old.missing_values[name]}
            attempt("gaps of", name, lambda c: c.changed(missing_values=c.missing_values | marks))
        if name in old.types:
            attempt("type of", name, lambda c: c.with_type(table, [name], old.types[name]))

    for column in old_table.columns:  # first, because formulas read the corrected columns
        correct(column.name)
    for formula in old.formulas:
        attempt("formula for", formula.name, partial(with_formula, table, formula=formula))
        correct(formula.name)
    if target and has(target):
        choice = choice.with_target(table, target)
    is_same_aim = (target or "") == old.target
    for name in old.more_targets if is_same_aim else ():
        attempt("target", name, partial(_with_further_target, table, name))
    if is_same_aim and not old.predicted:
        choice = choice.reconstructing(table).changed(noise=old.noise)
        if choice.target != old.target:
            features = {*choice.features, choice.target}
            choice = choice.with_label(table, old.target if has(old.target) else "")
            choice = choice.with_features(table, features)
    for name, fill in old.fills.items():
        attempt(
            "fill of", name, partial(TableChoice.with_fill, table=table, names=[name], fill=fill)
        )

    offered = {*usual.features, *(each.name for each in old.formulas)}
    added = {*old.features} - offered
    removed = {*offered, usual.target} - {*old.features, *old.targets}
    leaking = made_from(choice.extended(table), choice.predicted)
    choice = choice.with_features(table, ({*choice.features} | added) - removed - {*leaking})
    choice = choice.changed(scaling=old.scaling, limit_outliers=old.limit_outliers)
    if choice.target == old.target:
        task = old.task if old.task != usual.task or choice.more_targets else choice.task
        choice = choice.changed(task=task, log_target=old.log_target and task == "regression")

    split = {name: value for name, value in old.split if value != getattr(usual.split, name)}
    if split.keys() & {"method", "column"}:
        split |= {"method": old.split.method, "column": old.split.column}
        if old.split.column and not has(old.split.column):
            del split["method"], split["column"]
            lost.append(f"the split by {quoted([old.split.column])}")
    if table.rows != old_table.rows and old.split.sealed:
        split = {name: value for name, value in split.items() if name not in _BY_ROW_NUMBER}
        lost.append("the sealed final test")
    return choice.changed(split=choice.split.changed(**split)), lost


def _with_further_target(table: Table, name: str, choice: TableChoice) -> TableChoice:
    return choice.with_targets(table, [*choice.targets, name])


def _proposed(table: Table, target: str | None) -> TableChoice:
    is_in_file = any(each.name == target for each in table.columns)
    return TableChoice.proposed(table, target if is_in_file else None)
