"""A unit's receptive field: the numbers, in every earlier layer, that can change its value."""

import numpy as np

from labapp.engine.arrays import Array
from labapp.engine.plan import Plan
from labapp.teaching.explainers import explainer_class


def receptive_field(plan: Plan, id: str, unit: tuple[int, ...]) -> dict[str, Array]:
    """By layer, a mask in the shape of its output. Layers with no way to the unit are left out."""
    masks: dict[str, Array] = {}
    for stage in reversed(plan):
        if stage.id == id:
            masks[id] = np.zeros(stage.shape, bool)
            masks[id][unit] = True
        if stage.id in masks and stage.sources:
            inputs_seen = explainer_class(stage.layer).inputs_seen(stage, masks[stage.id])
            for source, seen in zip(stage.sources, inputs_seen, strict=True):
                masks[source] = masks[source] | seen if source in masks else seen
    return masks


def outline(mask: Array) -> Array:
    """The straight lines around a flat mask's marked cells, each as (x, y, x, y)."""
    y, left, right = _level_edges(mask)
    x, top, bottom = _level_edges(mask.T)
    return np.concatenate([np.stack([left, y, right, y], 1), np.stack([x, top, x, bottom], 1)])


def _level_edges(mask: Array) -> tuple[Array, Array, Array]:
    is_edge = np.diff(np.pad(mask, 1), axis=0)
    lines, ends = np.nonzero(np.diff(is_edge, axis=1))
    return lines[::2], ends[::2], ends[1::2]
