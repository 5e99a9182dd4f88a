"""Adds, changes and removes a formula, with all that refers to its column."""

import re
from dataclasses import replace

from labapp.data.tables import advice
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.formula_parser import renamed
from labapp.data.tables.formula_tokens import in_formula, name_key
from labapp.data.tables.formulas import Formula, column_of, kinds_in, made_from
from labapp.data.tables.table import Column, Table, quoted
from labapp.errors import LabError

DATE_PARTS = ("month", "weekday", "hour")
_BY_NAME = ("types", "missing_values", "fills")


def usable_by(table: Table, choice: TableChoice, name: str | None) -> Table:
    """A formula can use the columns to its left, so none can depend on itself."""
    whole = choice.extended(table)
    names = [each.name for each in whole.columns]
    return replace(whole, columns=whole.columns[: names.index(name) if name else None])


def free_name(table: Table, choice: TableChoice, *wishes: str) -> str:
    """The first of these that no column has, or else the last with a number."""
    taken = {name_key(each.name) for each in choice.extended(table).columns}
    numbered = (f"{wishes[-1]} {n}" for n in range(2, len(taken) + 3))
    return next(each for each in (*wishes, *numbered) if name_key(each) not in taken)


def suggested_name(table: Table, choice: TableChoice, text: str) -> str:
    words = re.findall(r"\w+", text.replace("/", " per "))
    return free_name(table, choice, " ".join(words[:5])[:40].strip() or "new column")


def tried(table: Table, choice: TableChoice, formula: Formula, old: str | None = None) -> Column:
    """The column that this formula would give, in place of `old` or as a new one."""
    for column in choice.extended(table).columns:
        if column.name != old and name_key(column.name) == name_key(formula.name):
            raise LabError(f"There is already a column named {quoted([column.name])}.")
    return column_of(formula, usable_by(table, choice, old), choice)


def with_formula(
    table: Table, choice: TableChoice, formula: Formula, old: str | None = None
) -> TableChoice:
    """A new column is a feature, unless it is made from the target."""
    tried(table, choice, formula, old)
    if old:
        changed = _replaced(table, choice, formula, old)
    else:
        features = (*choice.features, formula.name)
        changed = choice.changed(formulas=(*choice.formulas, formula), features=features)
    leaking = made_from(changed.extended(table), changed.predicted)
    return changed.changed(features=tuple(n for n in changed.features if n not in leaking))


def _replaced(table: Table, choice: TableChoice, formula: Formula, old: str) -> TableChoice:
    def new(name: str | None) -> str | None:
        return formula.name if name == old else name

    def rewritten(each: Formula) -> Formula:
        if each.name == old or formula.name == old:
            return formula if each.name == old else each
        kinds = kinds_in(usable_by(table, choice, each.name).columns, choice)
        return each.changed(text=renamed(each.text, kinds, old, formula.name))

    changed = choice.changed(
        formulas=tuple(map(rewritten, choice.formulas)),
        features=tuple(map(new, choice.features)),
        target=new(choice.target),
        more_targets=tuple(map(new, choice.more_targets)),
        split=choice.split.changed(column=new(choice.split.column)),
        **{key: {new(k): v for k, v in getattr(choice, key).items()} for key in _BY_NAME},
    )
    before = choice.column(table, old)
    if choice.extended(table).column(old).type != changed.extended(table).column(formula.name).type:
        changed = _forgetting(changed, formula.name)
    task = advice.propose_task(changed.column(table, formula.name))
    if choice.predicted == (old,) and task != advice.propose_task(before):
        return changed.changed(task=task)
    return changed


def _forgetting(choice: TableChoice, name: str) -> TableChoice:
    return choice.changed(
        **{key: {k: v for k, v in getattr(choice, key).items() if k != name} for key in _BY_NAME}
    )


def without_formulas(table: Table, choice: TableChoice, names: list[str]) -> TableChoice:
    whole = choice.extended(table)
    for name in names:
        shown = quoted([name])
        if not whole.column(name).tree:
            raise LabError(
                f"{shown} comes from the file. To do without it, set its Role to Ignored."
            )
        if users := [each for each in made_from(whole, [name]) if each not in names]:
            raise LabError(f"{shown} is used to make {quoted(users)}. Change or remove that first.")
        if name in choice.predicted:
            raise LabError(f"{shown} is the target. Make another column the target first.")
        if name == choice.split.column:
            raise LabError(f"The rows are split by {shown}. Split them another way first.")
        choice = _forgetting(choice, name).without_targets([name])
    return choice.changed(
        formulas=tuple(each for each in choice.formulas if each.name not in names),
        features=tuple(each for each in choice.features if each not in names),
    )


def date_parts(table: Table, choice: TableChoice, name: str) -> dict[str, Formula]:
    """Those that differ between rows, and that have not been added yet."""
    whole, parts = choice.extended(table), {}
    for part in DATE_PARTS:
        title = free_name(table, choice, part, f"{name} {part}")
        formula = Formula(name=title, text=f"{part}({in_formula(name)})")
        is_added = any(each.tree == [part, ["number_in", name]] for each in whole.columns)
        if not is_added and len(column_of(formula, whole, choice).labels) > 1:
            parts[part] = formula
    return parts


def with_date_parts(table: Table, choice: TableChoice, name: str) -> TableChoice:
    """As categories: December is next to January, and 8 o'clock is not twice 4 o'clock."""
    parts = date_parts(table, choice, name)
    if not parts:
        raise LabError(f"{quoted([name])} has no further month, weekday or hour to add.")
    for formula in parts.values():
        choice = with_formula(table, choice, formula).with_type(table, [formula.name], "category")
    return choice


def with_gap_marks(table: Table, choice: TableChoice, names: list[str]) -> TableChoice:
    for name in names:
        text = f"missing({in_formula(name)})"
        if not choice.column(table, name).missing:
            raise LabError(f"{quoted([name])} has no gaps to mark.")
        if all(each.text != text for each in choice.formulas):
            title = free_name(table, choice, f"{name} missing")
            choice = with_formula(table, choice, Formula(name=title, text=text))
    return choice
