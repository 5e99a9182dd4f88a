"""Columns that are made by formulas. The table itself never changes: the choice holds them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import Field

from labapp.data.tables.formula_parser import columns_in, parse
from labapp.data.tables.formula_values import Tree, as_cell, worked_out
from labapp.data.tables.table import STRINGS, Column, Table, make_table, quoted
from labapp.engine.arrays import Array
from labapp.engine.settings import Settings
from labapp.errors import LabError

if TYPE_CHECKING:
    from labapp.data.tables.choice import TableChoice


class Formula(Settings):
    name: str = Field(min_length=1)
    text: str

    def __str__(self) -> str:
        return f"{self.name} = {self.text}"


class _Step(NamedTuple):
    formula: Formula
    corrections: list[object]  # of the columns that it uses
    table: Table  # ends in its column


_LATEST: WeakKeyDictionary[Table, list[_Step]] = WeakKeyDictionary()


def extended(table: Table, choice: "TableChoice") -> Table:
    """Only formulas from the first changed one on are worked out again."""
    if not choice.formulas or table.columns[-1].tree:
        return table

    def corrections(made: Table) -> list[object]:
        used = (name for _, name in columns_in(made.columns[-1].tree))
        return [(choice.types.get(name), choice.missing_values.get(name)) for name in used]

    steps: list[_Step] = []
    for formula, step in zip(choice.formulas, _LATEST.get(table, ()), strict=False):
        if (formula, corrections(step.table)) != step[:2]:
            break
        steps.append(step)
    for formula in choice.formulas[len(steps) :]:
        before = steps[-1].table if steps else table
        if any(each.name == formula.name for each in before.columns):
            raise LabError(f"There is already a column named {quoted([formula.name])}.")
        try:
            made = replace(before, columns=(*before.columns, column_of(formula, before, choice)))
        except LabError as error:
            raise LabError(f"In the formula for {quoted([formula.name])}: {error}") from None
        steps.append(_Step(formula, corrections(made), made))
        _LATEST[table] = steps.copy()
    return steps[-1].table


def kinds_in(columns: Iterable[Column], choice: "TableChoice") -> dict[str, str]:
    """Numbers stay numbers in a formula, even where the network gets them as categories."""

    def kind(column: Column) -> str:
        if column.type in ("number", "date"):
            return column.type
        return "number" if choice.types.get(column.name) == "number" else "text"

    return {each.name: kind(each) for each in columns}


def column_of(formula: Formula, table: Table, choice: "TableChoice") -> Column:
    """`table` holds just the columns that the formula may use."""
    tree = parse(formula.text, kinds_in(table.columns, choice))
    return computed(formula.name, tree, lambda name: choice.corrected(table.column(name)))


def computed(name: str, tree: Tree, source: Callable[[str], Column]) -> Column:
    def read(leaf: str, used: str) -> Array:
        column = source(used)
        if leaf == "number_in":
            return column.numbers
        return np.where(column.absent, "", column.spellings.astype(object))[column.cells]

    results = worked_out(tree, read)
    if results.dtype == object:
        return replace(make_table("", {name: results.tolist()}).columns[0], tree=tree)
    distinct, cells = np.unique(results, return_inverse=True)
    words = list(map(as_cell, distinct.tolist()))
    values = np.array([word or "nan" for word in words], float)
    spellings = np.array(words, STRINGS)
    return Column(name, "number", spellings, values, np.isnan(values), cells, tree=tree)


def needed_for(table: Table, names: Sequence[str]) -> list[Column]:
    """These columns of an extended table, each after all that it is made from."""
    columns, found = {each.name: each for each in table.columns}, dict[str, Column]()

    def visit(name: str) -> None:
        if name not in found:
            column = columns.get(name) or table.column(name)
            for _, used in columns_in(column.tree):
                visit(used)
            found[name] = column

    for name in names:
        visit(name)
    return list(found.values())


def sources_of(table: Table, names: Sequence[str]) -> list[str]:
    """The file's own columns that it takes to work these out."""
    return [each.name for each in needed_for(table, names) if not each.tree]


def made_from(table: Table, names: Iterable[str]) -> list[str]:
    """The columns whose formulas use one of these, directly or through another."""
    reached, found = set(names), []
    for column in table.columns:
        if any(used in reached for _, used in columns_in(column.tree)):
            reached.add(column.name)
            found.append(column.name)
    return found


def tied_features(table: Table, features: Sequence[str]) -> dict[str, list[str]]:
    """For each feature that formulas tie to other features, those others."""
    made = [each.name for each in table.columns if each.tree and each.name in features]
    ties: dict[str, dict[str, None]] = {}
    for name in made:
        related = related_to(table, name)
        for other in features:
            if other != name and other in related:
                ties.setdefault(name, {})[other] = ties.setdefault(other, {})[name] = None
    return {name: [*others] for name, others in ties.items()}


def related_to(table: Table, name: str) -> set[str]:
    """The columns that this one is made from, and all that are made from those."""
    sources = sources_of(table, [name])
    return {*sources, *made_from(table, sources)}
