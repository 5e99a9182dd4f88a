"""What to call a layer's inputs and units, in the data's own words where it has some."""

import numpy as np

from labapp.data.dataset import Dataset, Example
from labapp.data.series.dataset import SeriesDataset
from labapp.data.text.dataset import TextDataset
from labapp.design.problems import last_layer
from labapp.engine.graph import INPUT
from labapp.engine.layers import Basis
from labapp.project.work import Work
from labapp.tasks import task_of


def class_names(dataset: Dataset) -> list[str]:
    return [spelled_out(dataset, name) for name in dataset.classes]


def spelled_out(dataset: Dataset, name: str) -> str:
    """In a table, a bare 0 or 1 says nothing without the name of its column."""
    is_bare = dataset.choice.kind == "table" and set(dataset.classes[:3]) == {"0", "1"}
    return f"{dataset.target.name} = {name}" if is_bare else name


def unit_names(work: Work, id: str) -> list[str] | None:
    """None for hidden units, which have only numbers."""
    stage = work.analysis.stages[id]
    if id == INPUT:
        return work.dataset.input_names
    if id == last_layer(work.project.graph):
        return [spelled_out(work.dataset, name) for name in work.task.output_names(stage.shape[-1])]
    if isinstance(stage.layer, Basis):
        hidden = [f"z{unit + 1}" for unit in range(stage.input_shapes[0][-1])]
        return stage.layer.output_names(unit_names(work, stage.sources[0]) or hidden)
    passes_on = not stage.parameters and stage.input_shapes == [stage.shape]
    return unit_names(work, stage.sources[0]) if passes_on else None


def unit_name(work: Work, id: str, index: int) -> str:
    names = unit_names(work, id)
    return names[index] if names else f"unit {index + 1}"


def describe_weight(work: Work, id: str, unit: int, input: int | None) -> str:
    """With no input, it is the unit's bias."""
    assert work.checkpoint is not None
    layer, name = work.analysis.names[id], unit_name(work, id, unit)
    weights, (source,) = work.checkpoint.weights[id], work.analysis.stages[id].sources
    if input is None:
        return f"{layer}: the bias of {name}\nb[{unit + 1}] = {weights['b'][unit]:.4g}"
    return (
        f"{layer}: {unit_name(work, source, input)} → {name}\n"
        f"W[{unit + 1}, {input + 1}] = {weights['W'][unit, input]:.4g}"
    )


def row_name(dataset: Dataset, row: int) -> str:
    """Such as "row 58". A text's row is a place among its tokens, and not a window's number."""
    if isinstance(dataset, SeriesDataset):
        return f"window to {dataset.grid.text(int(dataset.grid.step_of[row]))}"
    if not isinstance(dataset, TextDataset):
        return f"{dataset.noun} {row + 1:,}"
    if dataset.choice.by_line:
        return f"item {dataset.windows.item_of(np.array([row]))[0] + 1:,}"
    return f"from {dataset.choice.unit} {row:,}" if row else "from the start"


def caption(dataset: Dataset, example: Example) -> str:
    """Such as "row 58 · truly Adelie"."""
    own = "your picture" if dataset.choice.kind == "images" else "typed in"
    where = own if example.row is None else row_name(dataset, example.row)
    truth = task_of(dataset).truth_text(example)
    if truth and isinstance(dataset, TextDataset):
        return f"{where} · then “{truth}”"
    if truth and isinstance(dataset, SeriesDataset):
        return f"{where.removeprefix('window ')} · then {truth}"
    return f"{where} · truly {spelled_out(dataset, truth)}" if truth else where
