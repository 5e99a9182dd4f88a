"""A unit's receptive field: the numbers, in every earlier layer, that can change its value."""

import numpy as np

from labapp.engine.arrays import Array
from labapp.engine.layers import Basis, Concatenate, Convolution, Dense, Pooling
from labapp.engine.maps import window_places
from labapp.engine.plan import Plan, Stage


def receptive_field(plan: Plan, id: str, unit: tuple[int, ...]) -> dict[str, Array]:
    """By layer, a mask in the shape of its output. Layers with no way to the unit are left out."""
    masks: dict[str, Array] = {}
    for stage in reversed(plan):
        if stage.id == id:
            masks[id] = np.zeros(stage.shape, bool)
            masks[id][unit] = True
        if stage.id in masks and stage.sources:
            for source, seen in zip(stage.sources, _seen_by(stage, masks[stage.id]), strict=True):
                masks[source] = masks[source] | seen if source in masks else seen
    return masks


def _seen_by(stage: Stage, mask: Array) -> list[Array]:
    """For each of a layer's inputs, what the marked outputs are made from."""
    layer, shape = stage.layer, stage.input_shapes[0].sizes
    match layer:
        case Convolution():
            places = _under_windows(mask, shape, layer.size, layer.stride, layer.padding)
            return [np.broadcast_to(places.any(axis=-1, keepdims=True), shape)]
        case Pooling(is_global=True):
            return [np.broadcast_to(mask, shape)]
        case Pooling():
            return [_under_windows(mask, shape, layer.size, layer.stride, 0)]
        case Concatenate():
            return np.split(mask, np.cumsum([each[-1] for each in stage.input_shapes])[:-1], -1)
        case Dense() | Basis():
            return [np.broadcast_to(mask.any(axis=-1, keepdims=True), shape)]
    return [mask.reshape(each) for each in stage.input_shapes]  # number by number


def _under_windows(mask: Array, shape: tuple[int, ...], size: int, stride: int, edge: int) -> Array:
    height, width = shape[0] + 2 * edge, shape[1] + 2 * edge
    padded = np.zeros((height, width, mask.shape[-1]), bool)
    for rows in window_places(height, size, stride):
        for columns in window_places(width, size, stride):
            padded[rows, columns] |= mask
    return padded[edge : height - edge, edge : width - edge]


def outline(mask: Array) -> Array:
    """The straight lines around a flat mask's marked cells, each as (x, y, x, y)."""
    y, left, right = _level_edges(mask)
    x, top, bottom = _level_edges(mask.T)
    return np.concatenate([np.stack([left, y, right, y], 1), np.stack([x, top, x, bottom], 1)])


def _level_edges(mask: Array) -> tuple[Array, Array, Array]:
    is_edge = np.diff(np.pad(mask, 1), axis=0)
    lines, ends = np.nonzero(np.diff(is_edge, axis=1))
    return lines[::2], ends[::2], ends[1::2]
