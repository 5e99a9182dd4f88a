"""Permutation importance: shuffle one feature between the rows, and see how far the score falls."""

from collections.abc import Callable

import numpy as np

from labapp.data.tables.dataset import TableDataset
from labapp.engine.arrays import Array
from labapp.engine.network import Network
from labapp.training.metrics import Predictions

REPEATS = 5


def permutation_importance(
    network: Network,
    dataset: TableDataset,
    rows: Array,
    progress: Callable[[float], None] = lambda _: None,
) -> Array:
    """The fall in accuracy or R², as (features, repeats). A category's inputs move together."""
    inputs, answers, places = dataset.inputs(rows), dataset.answers[rows], dataset.encoder.places

    def score(X: Array) -> float:
        return Predictions(rows, answers, dataset.target.decode(network.predict(X))).score

    random = np.random.default_rng(0)
    intact, shuffled = score(inputs), inputs.copy()
    falls = np.empty((len(places), REPEATS))
    for feature, place in enumerate(places):
        progress(feature / len(places))
        for repeat in range(REPEATS):
            shuffled[:, place] = inputs[random.permutation(len(rows)), place]
            falls[feature, repeat] = intact - score(shuffled)
        shuffled[:, place] = inputs[:, place]
    return falls
