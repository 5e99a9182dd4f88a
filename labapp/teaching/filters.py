"""Weights that can be looked at as pictures."""

from typing import NamedTuple

import numpy as np

from labapp.design.analysis import Analysis
from labapp.engine.arrays import Array, NetworkWeights
from labapp.engine.graph import INPUT
from labapp.engine.shapes import Shape
from labapp.teaching.explainers import explainer_class

# Well-known 3×3 filters that a student can put into a convolution.
KERNELS = {
    "Vertical edges": ((-1, 0, 1), (-2, 0, 2), (-1, 0, 1)),
    "Horizontal edges": ((-1, -2, -1), (0, 0, 0), (1, 2, 1)),
    "Outline": ((-1, -1, -1), (-1, 8, -1), (-1, -1, -1)),
    "Blur": ((1 / 9,) * 3,) * 3,
    "Sharpen": ((0, -1, 0), (-1, 5, -1), (0, -1, 0)),
}


class Filters(NamedTuple):
    W: Array  # (filters or units, height, width, channels)
    in_colour: bool  # whether the channels are a picture's red, green and blue


def filters_of(analysis: Analysis, id: str, weights: dict[str, Array]) -> Filters | None:
    """A convolution's filters, or the weights of a Dense layer that has one for each pixel."""
    stage = analysis.stages[id]
    picture = _picture_from(analysis, stage.sources[0]) if stage.sources else None
    W = explainer_class(stage.layer).as_filters(weights, picture)
    return None if W is None else Filters(W, picture is not None and picture[-1] == 3)


def _picture_from(analysis: Analysis, id: str) -> Shape | None:
    """The shape of the picture that a layer passes on, if nothing has mixed its channels yet."""
    stage = analysis.stages[id]
    if id == INPUT:
        return stage.shape if stage.shape.is_maps else None
    if len(stage.sources) > 1 or not explainer_class(stage.layer).keeps_pixels:
        return None
    picture = _picture_from(analysis, stage.sources[0])
    if picture is None or stage.shape.is_maps:
        return picture and stage.shape
    return picture if stage.shape[0] == picture[0] * picture[1] * picture[2] else None


def with_classic_filter(weights: NetworkWeights, id: str, filter: int, name: str) -> NetworkWeights:
    """The kernel lies in the filter's middle, shared evenly among its channels, with no bias."""
    arrays = {key: each.copy() for key, each in weights[id].items()}
    for each in arrays.values():
        each[filter] = 0
    size, _, channels = arrays["W"][filter].shape
    middle = slice((size - 3) // 2, (size + 3) // 2)
    arrays["W"][filter, middle, middle] = np.array(KERNELS[name])[..., None] / channels
    return weights | {id: arrays}
