"""Lines up another file's columns with those that a network was trained on."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from labapp.data.dataset import NewExamples, in_pieces
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.encoder import NumberFeature, TableEncoder
from labapp.data.tables.formula_parser import columns_in
from labapp.data.tables.formulas import computed, needed_for, sources_of
from labapp.data.tables.outliers import fit_limits
from labapp.data.tables.table import Column, Table, make_table, quoted
from labapp.data.tables.writing import read_like
from labapp.engine.arrays import Array
from labapp.errors import LabError
from labapp.words import counted


def matching_columns(
    new: Table, known: Table, wanted: list[str], targets: Sequence[str]
) -> list[Column]:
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
    for layout in (every, [name for name in every if name not in targets], wanted):
        if len(layout) == len(new.columns) and set(wanted) <= set(layout):
            return [new.columns[layout.index(name)] for name in wanted]
    raise LabError(
        f"{new.name} has no header, and its {counted(len(new.columns), 'column')} do not line up "
        f"with the training data's. Add a first line that names them, such as “{wanted[0]}”."
    )


def read_columns(
    table: Table, choice: TableChoice, new: Table, names: list[str]
) -> tuple[list[Column], list[str]]:
    """These columns for a new file's rows, and notes. It needs only what formulas start from."""
    whole = choice.extended(table)
    needed, sources = needed_for(whole, names), sources_of(whole, names)
    found = dict(zip(sources, matching_columns(new, table, sources, choice.targets), strict=True))
    as_numbers = {
        name for each in needed for leaf, name in columns_in(each.tree) if leaf == "number_in"
    }
    columns, notes = dict[str, Column](), []
    for model in needed:
        name, type = model.name, choice.types.get(model.name, model.type)
        if model.tree:
            column = computed(name, model.tree, columns.__getitem__)
        else:
            column, how = read_like(new, found[name], table, name)
            notes += how
            if name in as_numbers or type not in ("category", "text"):
                _require_numbers(column)
        columns[name] = column.without(choice.missing_values.get(name, ())).as_type(type)
    return [columns[name] for name in names], notes


def encode_new_rows(
    table: Table, choice: TableChoice, encoder: TableEncoder, train: Array, new: Table
) -> NewExamples:
    features = encoder.features
    columns, notes = read_columns(table, choice, new, [each.name for each in features])
    notes = [*new.notes, *notes]
    described, far_out = np.zeros(new.rows, bool), dict[int, list[str]]()
    for feature, column in zip(features, columns, strict=True):
        known = choice.column(table, feature.name)
        described |= column.is_filled
        if not isinstance(feature, NumberFeature):
            if feature.fill and column.missing:
                filled = f"{counted(column.missing, 'gap')} filled with {quoted([feature.fill])}"
                notes.append(f"“{column.name}”: {filled}.")
            if unmet := int((~feature.encode(column).any(axis=1)).sum()):
                rows = counted(unmet, "row")
                notes.append(f"“{column.name}”: {rows} with a value that training never met.")
            continue
        if gaps := int(np.isnan(column.numbers).sum()):
            notes.append(f"“{column.name}”: {counted(gaps, 'gap')} filled with {feature.fill:g}.")
        seen = feature.used(known.numbers[train])
        if limits := feature.limits or (fit_limits(seen) if len(seen) else None):
            is_new = ~np.isin(column.numbers, limits.learned_outside(known.numbers[train]))
            for row in np.flatnonzero(limits.is_outside(column.numbers) & is_new).tolist():
                far_out.setdefault(row, []).append(column.name)
    if far_out:
        row, names = min(far_out.items())
        notes.append(
            f"Far outside the training range: {counted(len(far_out), 'row')}, such as row "
            f"{row + 1:,} in {quoted(names)}. Do not rely on those predictions."
        )
    empty = np.flatnonzero(~described).tolist()
    inputs = encoder.encode(columns, new.rows)
    warnings = {
        row: f"outside the training range: {', '.join(each)}" for row, each in far_out.items()
    }
    return NewExamples(in_pieces(new.rows, inputs.__getitem__), notes, {}, empty, warnings)


def _require_numbers(column: Column) -> None:
    is_filled = ~column.absent[column.cells]
    if np.isnan(column.numbers).all() and is_filled.any():
        wanted = "dates" if column.type == "date" else "numbers"
        first = column.cell(int(is_filled.argmax()))
        raise LabError(f"“{column.name}” should hold {wanted}, but holds “{first}”.")


def with_rows_of(table: Table, more: Table, choice: TableChoice) -> Table:
    """One table with another's rows below, which have cells only for the features and the target."""

    def matched(targets: Sequence[str]) -> dict[str, Column]:
        names = sources_of(choice.extended(table), [*choice.features, *targets])
        return dict(zip(names, matching_columns(more, table, names, choice.targets), strict=True))

    found = matched(choice.predicted)
    with suppress(LabError):  # a label that only colours the views may be absent
        found = matched(choice.targets)
    columns, notes = [], [*table.notes, *more.notes]
    for above in table.columns:
        if above.name in found:
            below, how = read_like(more, found[above.name], table, above.name)
            notes += how
            if above.type in ("number", "date"):
                _require_numbers(below)
        else:
            blank = make_table("", {above.name: [""]}).columns[0]
            below = replace(blank, cells=np.zeros(more.rows, np.intp))
        spellings = np.append(above.spellings, below.spellings)
        values, absent = (
            np.append(above.values, below.values),
            np.append(above.absent, below.absent),
        )
        cells = np.append(above.cells, below.cells.astype(np.intp) + len(above.spellings))
        columns.append(
            replace(above, spellings=spellings, values=values, absent=absent, cells=cells)
        )
    return replace(table, columns=tuple(columns), rows=table.rows + more.rows, notes=tuple(notes))
