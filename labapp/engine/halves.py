"""An autoencoder is two networks in a row. The encoder ends at the code, and the decoder starts there."""

import math
from dataclasses import replace

from labapp.engine.graph import INPUT, OUTPUT
from labapp.engine.layers import Output
from labapp.engine.network import Network
from labapp.engine.plan import Plan, Stage, after_weights


def code_of(plan: Plan) -> Stage | None:
    """The narrowest layer that everything passes through, with weights both before and after it.

    If an activation follows that layer, the code is what the activation puts out.
    """
    learned, code = after_weights(plan), None
    for place, stage in enumerate(plan):
        earlier, later = {each.id for each in plan[:place]}, plan[place + 1 :]
        is_skipped = any(earlier.intersection(each.sources) for each in later)
        is_inside = (stage.id in learned or stage.parameters) and any(e.parameters for e in later)
        if is_inside and not is_skipped:
            size, least = math.prod(stage.shape), math.prod(code.shape) if code else math.inf
            passes_on = code and stage.sources == (code.id,) and stage.layer.keeps_shape
            code = stage if size < least or passes_on else code
    return code


def encoder_of(network: Network, code: Stage) -> Network:
    """Its `scores` are the code."""
    first = network.plan[: network.plan.index(code) + 1]
    end = Stage(OUTPUT, Output(function="linear"), (code.id,), [code.shape], code.shape, {})
    return Network((*first, end), network.weights)


def decoder_of(network: Network, code: Stage) -> Network:
    """Its input is a code."""
    rest = (
        replace(stage, sources=tuple(INPUT if id == code.id else id for id in stage.sources))
        for stage in network.plan[network.plan.index(code) + 1 :]
    )
    return Network((replace(network.plan[0], shape=code.shape), *rest), network.weights)
