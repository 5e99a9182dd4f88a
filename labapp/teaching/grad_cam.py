"""Grad-CAM (Selvaraju and others, 2017): which parts of a picture speak for a class.

The last maps still know where things are. Each is weighed by the mean gradient of the class's
score, and they are added up. Only what raises the score is kept.
"""

import numpy as np

from labapp.engine.arrays import Array
from labapp.engine.mobilenet_pass import frozen_pass, last_maps_gradient
from labapp.engine.network import Network
from labapp.engine.plan import Plan, Stage
from labapp.training.probing import score_trace


def last_map_maker(plan: Plan) -> Stage | None:
    """The last layer that makes maps with filters, whether it learns them or has them frozen."""
    makers = (s for s in plan if s.layer.is_precomputed or (s.shape.is_maps and s.weight_names))
    return [None, *makers][-1]


def maps_and_gradient(network: Network, X: Array, answer: int) -> tuple[Array, Array]:
    """For a batch of one: the last maps, and ∂(the score of this class)/∂(those maps)."""
    stage, trace = last_map_maker(network.plan), score_trace(network, X, answer)
    assert stage is not None
    output = trace[stage.id]["output"]
    upstream = trace[stage.id].get("upstream", np.zeros_like(output))[0]
    if not stage.layer.is_precomputed:
        return output[0], upstream
    maps = frozen_pass(trace[stage.sources[0]]["output"][0]).maps[-1]
    return maps, last_maps_gradient(maps, upstream)


def grad_cam(network: Network, X: Array, answer: int) -> Array:
    """(height, width) of the last maps: from 0, to 1 where it is strongest."""
    with np.errstate(all="ignore"):
        maps, gradient = maps_and_gradient(network, X, answer)
        heat: Array = np.nan_to_num(maps @ gradient.mean(axis=(0, 1))).clip(min=0)
    return heat / (heat.max() or 1)
