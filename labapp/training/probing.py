"""Ways to ask what a network has really learned: change its input, and watch its answer."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from labapp.data.pictures.augment import moved
from labapp.data.tables.dataset import TableDataset
from labapp.engine.arrays import Array, NetworkWeights
from labapp.engine.graph import INPUT
from labapp.engine.layers import Context
from labapp.engine.network import Network
from labapp.tasks import Task

DEGREES = np.arange(-60, 61, 15)
REPEATS = 5  # of each shuffle


def saliency(network: Network, X: Array, answer: int) -> Array:
    """∂(the score of this class)/∂X: backpropagation, carried on to the input."""
    return score_trace(network, X, answer)[INPUT]["upstream"]


def score_trace(network: Network, X: Array, answer: int) -> NetworkWeights:
    """Each layer's "output", and as "upstream" the gradient of this class's score there."""
    trace: NetworkWeights = {INPUT: {"output": X}}
    with np.errstate(all="ignore"):
        scores, backward = network.forward(X.astype(network.parameters.dtype), Context(trace=trace))
        delta = np.zeros_like(scores)
        if scores.shape[-1] == 1:  # a single output is the score of the second class
            delta[:] = 1 if answer else -1
        else:
            delta[:, answer] = 1
        backward(delta)
    return trace


class Curve(NamedTuple):
    amounts: Array
    accuracies: Array


def accuracy_when_moved(
    network: Network, task: Task, rows: Array, progress: Callable[[float], None]
) -> tuple[Curve, Curve]:
    """Two curves: for pictures shifted sideways by up to a quarter, and for rotated ones."""
    dataset = task.dataset
    X, answers = dataset.inputs(rows), dataset.answers[rows]
    reach = max(1, dataset.input_shape[1] // 4)
    shifts = np.unique(np.linspace(-reach, reach, 15).round().astype(int))
    moves = [(shift, 0) for shift in shifts] + [(0, degrees) for degrees in DEGREES]
    accuracies = np.zeros(len(moves))
    for index, (shift, degrees) in enumerate(moves):
        progress(index / len(moves))
        shares = task.decode(network.predict(moved(X, (0, shift), float(degrees))))
        accuracies[index] = (task.guesses(shares) == answers).mean()
    return Curve(shifts, accuracies[: len(shifts)]), Curve(DEGREES, accuracies[len(shifts) :])


def permutation_importance(
    network: Network,
    task: Task,
    rows: Array,
    progress: Callable[[float], None] = lambda _: None,
) -> Array:
    """How far the score falls, as (features, repeats), when a feature is shuffled between rows."""
    dataset = task.dataset
    assert isinstance(dataset, TableDataset)
    inputs, places = dataset.inputs(rows), dataset.encoder.places

    def score(X: Array) -> float:
        return task.predictions(rows, task.decode(network.predict(X))).score

    random = np.random.default_rng(0)
    intact, shuffled = score(inputs), inputs.copy()
    falls = np.empty((len(places), REPEATS))
    for feature, place in enumerate(places):  # a category's inputs move together
        progress(feature / len(places))
        for repeat in range(REPEATS):
            shuffled[:, place] = inputs[random.permutation(len(rows)), place]
            falls[feature, repeat] = task.metric.gain(intact, score(shuffled))
        shuffled[:, place] = inputs[:, place]
    return falls
