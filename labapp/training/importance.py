"""Permutation importance: shuffle one feature between the rows, and see how far the score falls."""

from collections.abc import Callable

import numpy as np

from labapp.data.tables.dataset import TableDataset
from labapp.engine.arrays import Array
from labapp.engine.network import Network
from labapp.tasks import task_of

REPEATS = 5


def permutation_importance(
    network: Network,
    dataset: TableDataset,
    rows: Array,
    progress: Callable[[float], None] = lambda _: None,
) -> Array:
    """The fall in the score, as (features, repeats). A category's inputs move together."""
    inputs, task, places = dataset.inputs(rows), task_of(dataset), dataset.encoder.places

    def score(X: Array) -> float:
        return task.predictions(rows, task.decode(network.predict(X))).score

    random = np.random.default_rng(0)
    intact, shuffled = score(inputs), inputs.copy()
    falls = np.empty((len(places), REPEATS))
    for feature, place in enumerate(places):
        progress(feature / len(places))
        for repeat in range(REPEATS):
            shuffled[:, place] = inputs[random.permutation(len(rows)), place]
            falls[feature, repeat] = task.metric.gain(intact, score(shuffled))
        shuffled[:, place] = inputs[:, place]
    return falls
