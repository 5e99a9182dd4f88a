"""Keeps a typed row's formula columns in step with the features that they are made from."""

from collections.abc import Sequence

import numpy as np

from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.encoder import CategoryFeature, Cell
from labapp.data.tables.formula_edits import DATE_PARTS
from labapp.data.tables.formula_parser import columns_in
from labapp.data.tables.formula_values import as_cell, worked_out
from labapp.data.tables.formulas import needed_for, sources_of
from labapp.data.tables.numbers import to_number
from labapp.engine.arrays import Array


def following(dataset: TableDataset) -> list[str]:
    """The formula columns that can be worked out from features alone, in order."""
    known, found = set(dataset.choice.features), []
    for column in needed_for(dataset.extended, dataset.choice.features):
        if column.tree and all(used in known for _, used in columns_in(column.tree)):
            known.add(column.name)
            found.append(column.name)
    return found


def may_contradict(dataset: TableDataset) -> dict[str, list[str]]:
    """For each formula that cannot follow, the other features that share a source with it."""
    table, choice, followers = dataset.extended, dataset.choice, following(dataset)
    made = {n: sources_of(table, [n]) for n in choice.features if choice.formula_of(n)}
    # Any month goes with any weekday and any hour.
    free = {name for name in made if table.column(name).tree[0] in DATE_PARTS}
    found = {
        name: [
            other
            for other in choice.features
            if other != name
            and other not in followers
            and not {name, other} <= free
            and set(sources).intersection(made.get(other, [other]))
        ]
        for name, sources in made.items()
        if name not in followers
    }
    return {name: others for name, others in found.items() if others}


def in_step(dataset: TableDataset, cells: Sequence[Cell]) -> list[Cell]:
    features = dataset.encoder.features
    row = {feature.name: cell for feature, cell in zip(features, cells, strict=True)}

    def read(leaf: str, name: str) -> Array:
        cell = row[name]
        if leaf == "text_in":
            return np.array(["" if cell is None else as_cell(cell)], object)
        if isinstance(cell, str):  # a number or a date that the network gets as a category
            column = dataset.extended.column(name)
            cell = next(iter(column.values[column.spellings == cell]), to_number(cell))
        return np.array([cell], float)

    categories = {each.name for each in features if isinstance(each, CategoryFeature)}
    for name in following(dataset):
        (value,) = worked_out(dataset.extended.column(name).tree, read).tolist()
        word = as_cell(value)
        is_word = name in categories or (isinstance(value, str) and name not in row)
        number = to_number(word)
        if not word or number in dataset.choice.missing_values.get(name, ()):
            row[name] = None
        else:
            row[name] = word if is_word else number if number == number else None
    return [row[feature.name] for feature in features]
