"""Vital signs of a network: how much gradient reaches each layer, and which units are stuck."""

import math
from typing import NamedTuple

import numpy as np

from labapp.data.split import spread_sample
from labapp.engine.arrays import PADDING, Array, NetworkWeights, as_rows
from labapp.engine.graph import INPUT
from labapp.engine.layers import Context
from labapp.engine.network import Network
from labapp.engine.plan import VALUES_AT_ONCE, after_features
from labapp.tasks import Task

NEARLY_ALWAYS = 0.9


class UnitHealth(NamedTuple):
    units: int
    dead: int  # ReLUs that give 0 for every example
    saturated: int  # sigmoid or tanh units on a flat end for nearly every example
    values: Array  # (examples × positions, units)


def rows_for_one_pass(network: Network, task: Task, rows: Array) -> Array:
    running = after_features(network.plan) if task.policy.is_precomputed else network.plan
    values = sum(
        stage.values_held if stage.shape.is_sequence else math.prod(stage.shape)
        for stage in running
    )
    return spread_sample(rows, max(16, VALUES_AT_ONCE // values))


def layer_outputs(network: Network, X: Array) -> dict[str, Array]:
    """What every layer puts out, with dropout off."""
    trace: NetworkWeights = {}
    with np.errstate(all="ignore"):
        network.forward(X, Context(trace=trace))
    return {INPUT: X} | {id: recorded["output"] for id, recorded in trace.items()}


def mean_gradients(network: Network, task: Task, rows: Array) -> NetworkWeights:
    """Of the mean loss on these rows, with dropout off. It overwrites `network.gradient`."""
    rows = rows_for_one_pass(network, task, rows)
    rows = next(task.dataset.whole_batches(rows, len(rows)))  # fewer, if one sentence is very long
    X, (T, mask) = task.inputs(rows), task.targets(rows)
    with np.errstate(all="ignore"):
        scores, backward = network.forward(X, Context())
        backward(network.loss.mean(scores, T, mask)[1])
    return network.gradients


def gradient_sizes(network: Network, task: Task, rows: Array) -> dict[str, float]:
    """The root mean square of ∂L/∂W over all of each layer's weights, from first to last."""
    gradients, sizes = mean_gradients(network, task, rows), {}
    for stage in network.plan:
        if arrays := [gradients[stage.id][name].ravel() for name in stage.weight_names]:
            sizes[stage.id] = math.sqrt(np.square(np.concatenate(arrays), dtype=np.float64).mean())
    return sizes


def unit_health(network: Network, task: Task, rows: Array) -> dict[str, UnitHealth]:
    """For each layer that has an activation setting, from first to last."""
    X = task.inputs(rows_for_one_pass(network, task, rows))
    outputs = layer_outputs(network, X)
    health = {}
    for stage in network.plan:
        if activation := stage.layer.activation_kind:
            output = outputs[stage.id]
            values = output[X[..., 0] != PADDING] if stage.shape.is_sequence else as_rows(output)
            dead: Array = (values == 0).all(axis=0) & activation.can_die
            low, high = activation.saturates_outside or (-np.inf, np.inf)
            saturated = ((values < low) | (values > high)).mean(axis=0) >= NEARLY_ALWAYS
            off = stage.layer.units_off  # silent by the student's choice
            dead[off] = saturated[off] = False
            health[stage.id] = UnitHealth(len(dead), int(dead.sum()), int(saturated.sum()), values)
    return health
