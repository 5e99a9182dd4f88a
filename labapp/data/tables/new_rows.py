"""Lines up another file's columns with those that a network was trained on."""

from dataclasses import replace

import numpy as np

from labapp.data.tables.dataset import TableDataset, has_value
from labapp.data.tables.encoder import NumberFeature
from labapp.data.tables.table import Column, Table, make_table, quoted
from labapp.engine.arrays import Array
from labapp.errors import LabError
from labapp.words import counted


def matching_columns(new: Table, known: Table, wanted: list[str], target: str) -> list[Column]:
    """By name, in any order or letter case; by position if the new file has no header."""
    if new.has_header:
        exact = {column.name: column for column in new.columns}
        alike = {column.name.strip().casefold(): column for column in new.columns}
        found = [exact.get(name) or alike.get(name.strip().casefold()) for name in wanted]
        lacking = [name for name, each in zip(wanted, found, strict=True) if each is None]
        if lacking:
            raise LabError(f"{new.name} has no column {quoted(lacking)}, which the network needs.")
        return [column for column in found if column is not None]
    every = [column.name for column in known.columns]
    for layout in (every, [name for name in every if name != target], wanted):
        if len(layout) == len(new.columns) and set(wanted) <= set(layout):
            return [new.columns[layout.index(name)] for name in wanted]
    raise LabError(
        f"{new.name} has no header, and its {counted(len(new.columns), 'column')} do not line up "
        f"with the training data's. Add a first line that names them, such as “{wanted[0]}”."
    )


def encode_new_rows(dataset: TableDataset, new: Table) -> tuple[Array, list[str]]:
    """The network's inputs for every row, and notes on any cell that had to be made good."""
    features, choice = dataset.encoder.features, dataset.choice
    found = matching_columns(new, dataset.table, [each.name for each in features], choice.target)
    columns, notes = [], list(new.notes)
    for feature, column in zip(features, found, strict=True):
        if feature.name in choice.missing_values:
            column = column.without(choice.missing_values[feature.name])
        if isinstance(feature, NumberFeature):
            _require_numbers(column)
            if gaps := int(np.isnan(column.numbers).sum()):
                notes.append(
                    f"“{column.name}”: {counted(gaps, 'gap')} filled with {feature.fill:g}."
                )
        else:
            column = column.as_type("category")
            if unmet := int((~feature.encode(column).any(axis=1)).sum()):
                rows = counted(unmet, "row")
                notes.append(f"“{column.name}”: {rows} with a value that training never met.")
        columns.append(column)
    return dataset.encoder.encode(columns, new.rows), notes


def featureless_rows(dataset: TableDataset, new: Table) -> Array:
    """The rows that give the network nothing to go on."""
    choice = dataset.choice
    names = [feature.name for feature in dataset.encoder.features]
    described = np.zeros(new.rows, bool)
    found = matching_columns(new, dataset.table, names, choice.target)
    for name, column in zip(names, found, strict=True):
        described |= has_value(column.without(choice.missing_values.get(name, ())))
    return np.flatnonzero(~described)


def _require_numbers(column: Column) -> None:
    if np.isnan(column.numbers).all() and has_value(column).any():
        first = column.cell(int(has_value(column).argmax()))
        raise LabError(f"“{column.name}” should hold numbers, but holds “{first}”.")


def with_rows_of(table: Table, more: Table, names: list[str], target: str) -> Table:
    """These columns of one table with the same of another below them."""
    joined: dict[str, Array | list[str]] = {}
    for name, below in zip(names, matching_columns(more, table, names, target), strict=True):
        above = table.column(name)
        if above.type in ("number", "date"):
            _require_numbers(below)
            joined[name] = np.concatenate([above.numbers, below.numbers])
        else:
            parts = (above, below.as_type("category"))
            joined[name] = [p.labels[code] if code >= 0 else "" for p in parts for code in p.codes]
    return replace(make_table(table.name, joined), notes=table.notes + more.notes)
