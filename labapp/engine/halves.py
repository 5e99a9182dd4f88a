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
    last_use = {source: place for place, stage in enumerate(plan) for source in stage.sources}
    last_weights = max((place for place, stage in enumerate(plan) if stage.parameters), default=0)
    reach = 0  # the last layer that any earlier one is wired to
    for place, stage in enumerate(plan[:last_weights]):
        is_skipped, reach = reach > place, max(reach, last_use.get(stage.id, 0))
        if (stage.id in learned or stage.parameters) and not is_skipped:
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
