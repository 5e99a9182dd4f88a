"""Keeps a typed row's formula columns in step with the features that they are made from."""

from collections.abc import Sequence

import numpy as np

from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.encoder import CategoryFeature, Cell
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


def may_contradict(dataset: TableDataset, name: str) -> list[str]:
    """The other features that share a source with this one."""
    table, others = dataset.extended, (n for n in dataset.choice.features if n != name)
    own = set(sources_of(table, [name]))
    made = {each.name for each in table.columns if each.tree}
    return [n for n in others if own.intersection(sources_of(table, [n]) if n in made else [n])]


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
