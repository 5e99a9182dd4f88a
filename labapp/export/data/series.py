"""A series' past values as the network's inputs, and the series itself as a CSV file."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from labapp.data.series.dataset import SeriesDataset
from labapp.engine.graph import INPUT, OUTPUT
from labapp.export.data import tables
from labapp.export.data.base import EXAMPLES, PREPARING, DataCode, borrow, parts
from labapp.export.data.raw_rows import read_number
from labapp.export.listing import Companions, Operators, Section, literal
from labapp.export.tasks.base import TaskCode
from labapp.export.tasks.forecast import onnx_levels, onnx_origin

RECIPE = (
    "X is (batch, time steps, inputs), oldest first. The first input is the series itself, in its "
    "own units: the model scales it. A gap takes the last value before it. Any further inputs are "
    f"other columns, prepared as those of a table. {tables.RECIPE}"
)
VALUES_ALONE = '''
def steps_of(rows):
    """A gap takes the last value before it."""
    steps, last = [], np.nan
    for row in rows:
        last = last if row[TARGET] == "" else float(row[TARGET])
        steps.append([last])
    return np.array(steps)

def parsed_step(step):
    cell = step[TARGET] if hasattr(step, "keys") else step
    return {TARGET: read_number(TARGET, cell, WRITTEN)}
'''
WITH_COLUMNS = '''
def steps_of(rows):
    """The series' value, then the other columns. A gap takes the last value before it."""
    steps, last = [], dict.fromkeys(FEATURES, "") | {TARGET: np.nan}
    for row in rows:
        last |= {name: row[name] for name in last if row[name] != ""}
        steps.append([float(last[TARGET]), *scaled(last)])
    return np.array(steps)

def parsed_step(step):
    cell = cells_by_name(step, [TARGET], LAYOUTS)[TARGET]
    return parsed(step) | {TARGET: read_number(TARGET, cell, WRITTEN)}
'''
LAST_WINDOW = """
def last_window(past):
    steps = steps_of([parsed_step(step) for step in past])
    if len(steps) < WINDOW or np.isnan(steps[-WINDOW, 0]):
        raise ValueError(f"The network needs the last {WINDOW} time steps.")
    return steps[-WINDOW:]
"""
LOGARITHM = """
SHIFT, LEAST = {!r}, {!r}  # the network learns log(value + SHIFT)
CEILING = {!r}  # of a predicted logarithm

def logarithms(values):
    return np.log(np.where(values + SHIFT > 0, values + SHIFT, LEAST))
"""
PREDICT_NEXT = '''
def predict_next(past):
    """The next HORIZON values, in the series' own units."""
    windows = last_window(past)[None]
    return decode(predict(inputs_of(windows)), windows)[0].tolist()
'''


def _as_table(dataset: SeriesDataset) -> Any:
    """What the code for tables needs to know, to read the other columns."""
    table, choice, features = dataset.source, dataset.reading, dataset.encoder.features
    return SimpleNamespace(
        table=table,
        extended=choice.extended(table),
        choice=choice,
        split=dataset.split,
        encoder=dataset.encoder,
        columns=[choice.column(table, feature.name) for feature in features],
    )


def _level(dataset: SeriesDataset, values: str) -> str:
    return f"logarithms({values})" if dataset.encoder.target.log else values


def preparation(dataset: SeriesDataset, task: TaskCode, companions: Companions | None) -> Section:
    encoder, table, name = dataset.encoder, _as_table(dataset), dataset.choice.target
    section = Section(PREPARING, "The network sees a window: the last few time steps.")
    if encoder.features:
        tables.add_reading(section, table, companions, [read_number])
    else:
        borrow(section, companions, [read_number])
    section.block(f"TARGET = {literal(name)}")
    written = literal(tables.how_written(table, name, "number"))
    section.add(f"WRITTEN = {written}  # anything unusual in how the file writes its numbers")
    section.add(f"WINDOW, HORIZON = {encoder.window}, {dataset.choice.horizon}  # in time steps")
    section.block(WITH_COLUMNS if encoder.features else VALUES_ALONE, INPUT)
    section.block(LAST_WINDOW, INPUT)
    if companions is None:
        section.block("def encode(past):\n    return last_window(past).astype(np.float32)")
        return section
    if log := encoder.target.log:
        section.block(LOGARITHM.format(log.shift, log.least, log.ceiling), INPUT)
    origin = f"{_level(dataset, 'windows[:, -1, :1]')}  # the network learns the change from this"
    if not dataset.choice.as_changes:
        origin = f"{encoder.target.centre!r}  # the mean of the training values"
    section.block(
        f"""
        INPUT_SCALE, SCALE = {encoder.input_scale!r}, {encoder.target.scale!r}

        def origin_of(windows):
            return {origin}

        def inputs_of(windows):
            X = windows.copy()
            X[..., 0] = ({_level(dataset, "X[..., 0]")} - origin_of(windows)) / INPUT_SCALE
            return X.astype(np.float32)

        def encode(past):
            return inputs_of(last_window(past)[None])[0]""",
        INPUT,
    )
    return section


def answering(dataset: SeriesDataset, task: TaskCode) -> Section:
    past = "rows, each a dictionary of cells" if dataset.encoder.features else "values"
    section = Section("Answering", f"Call predict_next with a list of past {past}, oldest first.")
    section.add("def decode(Y, windows):", OUTPUT)
    values = "origin_of(windows) + SCALE * Y.astype(float)"
    if dataset.encoder.target.log:
        values = f"np.exp(np.minimum({values}, CEILING)) - SHIFT"
    section.add(f"return {values}", OUTPUT, 1)
    section.block(PREDICT_NEXT)
    return section


def examples(dataset: SeriesDataset, task: TaskCode, companions: Companions) -> Section:
    section = Section(
        EXAMPLES,
        "The file has a row for each time step. Its first cell names the part of the window that "
        "ends there, if one does.",
    )
    section.add("def windows_in(part):")
    headings = [*(each.name for each in dataset.encoder.features), dataset.choice.target]
    part = tables.add_file_rows(section, dataset, headings, lambda: _columns(dataset), companions)
    section.add(
        f"""
        ends = np.flatnonzero([row[{part}] == part for row in rows])[:, None]
        steps = steps_of(rows)
        return steps[ends + np.arange(1 - WINDOW, 1)], steps[ends + np.arange(1, HORIZON + 1), 0]""",
        depth=1,
    )
    section.block(f"""
        def load(part):
            windows, truth = windows_in(part)
            return inputs_of(windows), ({_level(dataset, "truth")} - origin_of(windows)) / SCALE""")
    return section


def _columns(dataset: SeriesDataset) -> list[Sequence[object]]:
    """They end with the last answer that is needed, so sealed values stay in the lab."""
    ends = {name: dataset.grid.step_of[rows] for name, rows in parts(dataset).items()}
    count = max(int(steps.max()) for steps in ends.values()) + dataset.choice.horizon + 1
    names, rows = np.full(count, "", object), dataset.grid.row_of[:count]
    for name, steps in ends.items():
        names[steps] = name
    others = (
        [cell if row >= 0 else "" for cell, row in zip(cells, rows, strict=True)]
        for cells in tables.feature_cells(_as_table(dataset), rows)
    )
    return [names.tolist(), *others, tables.number_cells(dataset.values[:count])]


def onnx_inputs(dataset: SeriesDataset, op: Operators) -> str:
    values = onnx_levels(dataset, op, op("Gather", "X", np.array(0), axis=2))
    scaled = op("Div", op("Sub", values, onnx_origin(dataset, op)), dataset.encoder.input_scale)
    others = op("Slice", "X", [1], [dataset.input_shape[-1]], [2])
    first = op("Unsqueeze", scaled, [2])
    return op("Concat", first, others, axis=2) if dataset.encoder.features else first


def records(dataset: SeriesDataset, task: TaskCode) -> dict[str, Any]:
    return tables.records(_as_table(dataset), task) | {"horizon": dataset.choice.horizon}


CODE = DataCode(preparation, examples, answering, RECIPE, records, onnx_inputs=onnx_inputs)
