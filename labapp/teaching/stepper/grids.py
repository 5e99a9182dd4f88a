"""Lays a step's arrays out as grids whose cells can be chosen."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from labapp.engine.arrays import Array, Weights
from labapp.engine.layers import Flatten, Pooling
from labapp.project.naming import unit_names
from labapp.teaching.stepper.explanation import Grid
from labapp.teaching.stepper.worked import Focus, Worked
from labapp.teaching.stepper.worked_sentence import ARROWS, GateFocus, RowFocus, WorkedSentence


@dataclass(frozen=True)
class PixelNames(Sequence[str]):
    """A name for each number of some maps, made only when it is asked for."""

    shape: Sequence[int]
    brief: bool = False

    def __len__(self) -> int:
        return prod(self.shape)

    def __getitem__(self, index: Any) -> Any:
        pixel, channel = divmod(range(len(self))[index], self.shape[2])
        y, x = divmod(pixel, self.shape[1])
        which = f"map {channel + 1}, " if self.shape[2] > 1 else ""
        return which + (f"({y + 1}, {x + 1})" if self.brief else f"row {y + 1}, column {x + 1}")


def names(worked: Worked, id: str) -> Sequence[str]:
    shape = worked.stage(id).shape
    if own := worked.own_names(id):
        return own
    if len(shape) == 3:
        return PixelNames(shape)
    if isinstance(worked.stage(id).layer, Flatten) and worked.arriving(id).ndim == 3:
        return PixelNames(worked.arriving(id).shape, brief=True)
    word = "map" if isinstance(worked.stage(id).layer, Pooling) else "unit"
    return unit_names(worked.work, id) or [f"{word} {index + 1}" for index in range(shape[-1])]


def counting(count: int) -> list[str]:
    return [str(index + 1) for index in range(count)]


def list_grid(focus: Focus, rows: Sequence[str], columns: dict[str, Array]) -> Grid:
    values = np.column_stack(list(columns.values()))
    return Grid(
        values, rows, list(columns), (focus.unit, None), lambda unit, _: Focus(focus.layer_id, unit)
    )


def unit_grid(worked: Worked, focus: Focus, columns: dict[str, Array]) -> Grid:
    """A row per unit; or, of maps, the one in focus, for the last of the columns."""
    id, shape = focus.layer_id, worked.stage(focus.layer_id).shape
    if len(shape) != 3:
        return list_grid(focus, names(worked, id), columns)
    title, maps = list(columns.items())[-1]
    y, x, channel = map(int, np.unravel_index(focus.unit, shape))

    def focus_at(row: int, column: int) -> Focus:
        return focus._replace(unit=int(np.ravel_multi_index((row, column, channel), shape)))

    if shape[-1] > 1:
        title += f", map {channel + 1} of {shape[-1]}"
    return Grid(
        maps[..., channel],
        counting(shape[0]),
        counting(shape[1]),
        (y, x),
        focus_at,
        title,
        is_tinted=True,
    )


def weight_grid(
    worked: Worked, focus: Focus, arrays: Weights, title: str, is_editable: bool = False
) -> Grid:
    """A layer's weights, or anything of their shape. Of a convolution, one filter on one map."""
    id, count = focus.layer_id, worked.stage(focus.layer_id).shape[-1]
    if isinstance(worked, WorkedSentence) and isinstance(focus, RowFocus):
        return _row_grid(worked, focus, arrays["W"], title, is_editable)
    if isinstance(worked, WorkedSentence) and isinstance(focus, GateFocus):
        return _gate_grid(worked, focus, arrays, title, is_editable)
    if "gamma" in arrays:
        values, rows, columns = (
            np.column_stack([arrays["gamma"], arrays["beta"]]),
            counting(count),
            ["γ", "β"],
        )
        sources: int = 1
    elif arrays["W"].ndim == 2:
        inputs = names(worked, worked.stage(id).sources[0])
        values = np.column_stack([arrays["W"], arrays["b"]]) if "b" in arrays else arrays["W"]
        rows, columns, sources = (
            list(names(worked, id)),
            [*inputs, *(["bias"] if "b" in arrays else [])],
            len(inputs),
        )
    else:
        return _kernel_grid(focus, arrays["W"], title, is_editable)
    at = (focus.unit % count, len(columns) - 1 if focus.source is None else focus.source)

    def focus_at(row: int, column: int) -> Focus:
        return Focus(id, focus.unit // count * count + row, column if column < sources else None)

    return Grid(values, rows, columns, at, focus_at, title, is_editable, is_tinted=True)


def _words_used(worked: WorkedSentence, chosen: int | None) -> list[int]:
    """Of thousands of entries, only the sentence's own words and shapes play a part."""
    used = worked.positions.T.ravel().tolist()
    return list(dict.fromkeys(used if chosen is None else [*used, chosen]))


def _row_grid(
    worked: WorkedSentence, focus: RowFocus, W: Array, title: str, is_editable: bool
) -> Grid:
    used = _words_used(worked, focus.source)

    def focus_at(row: int, column: int) -> Focus:
        return focus._replace(unit=column, source=used[row])

    rows, at = [worked.entries[row] for row in used], (used.index(focus.source or 0), focus.unit)
    return Grid(W[used], rows, counting(W.shape[1]), at, focus_at, title, is_editable, True)


def _gate_grid(
    worked: WorkedSentence, focus: GateFocus, arrays: Weights, title: str, is_editable: bool
) -> Grid:
    """W, U and the biases side by side, for one gate in one direction."""
    id, layer = focus.layer_id, worked.recurrent(focus.layer_id)
    way, gate, unit, column = focus.parts(worked.weights)
    features, inputs = arrays["W"].shape[-1], list(range(arrays["W"].shape[-1]))
    labels = [f"W: x {number}" for number in counting(features)]
    if worked.looks_up(id):
        inputs = _words_used(worked, column if column < features else None)
        labels = [f"W: {worked.entries[place]}" for place in inputs]
    labels += [f"U: h {number}" for number in counting(layer.units)]
    labels += ["b", "b′"][: 1 + layer.has_second_bias]
    columns = [*inputs, *range(features, features + len(labels) - len(inputs))]
    block = (way, slice(gate * layer.units, (gate + 1) * layer.units))
    rest = [arrays[name][block] for name in ("U", "b", "b_U") if name in arrays]
    values = np.column_stack([arrays["W"][block][:, inputs], *rest])

    def focus_at(row: int, place: int) -> Focus:
        moved = focus.moved(worked.weights, column=columns[place])
        return moved._replace(unit=way * layer.units + row)

    if len(layer.sums) > 1 or layer.bidirectional:
        which = layer.sums[gate].replace("_", " ").capitalize()
        if layer.bidirectional:
            which += f" {ARROWS[way]}"
        title = f"{which}. {title}"
    rows, at = [f"unit {number}" for number in counting(layer.units)], (unit, columns.index(column))
    return Grid(values, rows, labels, at, focus_at, title, is_editable, True)


def _kernel_grid(focus: Focus, W: Array, title: str, is_editable: bool) -> Grid:
    filter, shape = focus.unit % len(W), W.shape[1:]
    i, j, channel = map(int, np.unravel_index(focus.source or 0, shape))

    def focus_at(row: int, column: int) -> Focus:
        return focus._replace(source=int(np.ravel_multi_index((row, column, channel), shape)))

    on_map = f" on map {channel + 1}" if shape[-1] > 1 else ""
    title = f"Filter {filter + 1}{on_map}. {title}"
    sides = counting(shape[0])
    return Grid(
        W[filter, ..., channel], sides, sides, (i, j), focus_at, title, is_editable, is_tinted=True
    )
