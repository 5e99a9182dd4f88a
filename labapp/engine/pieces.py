"""A large batch goes through the network in pieces, each small enough for the processor's cache.

The loss is a mean over the examples. So the batch's loss is the mean of the pieces' losses, each
weighted by its share of the targets, and the same holds for the gradient. The pieces depend only on
the network and the batch, never on the computer, so a run stays repeatable.
"""

import math
from collections.abc import Callable

import numpy as np

from labapp.background import pause_point
from labapp.engine.arrays import Array
from labapp.engine.network import Network
from labapp.engine.plan import VALUES_AT_ONCE, Plan, cost_of_one

FEWEST_EXAMPLES = 32  # with fewer, NumPy spends its time on starting loops
USES_OF_A_WEIGHT = 256  # in one piece, so that adding up the pieces' gradients costs little
MOST_VALUES = 16 * VALUES_AT_ONCE  # overrules both, so that no single operation takes long

# Takes X, T and the targets' weights. Returns the mean loss, and fills in the network's gradient.
Backpropagate = Callable[[Array, Array, Array | None], float]


def piece_count(plan: Plan, X: Array) -> int:
    if any(stage.layer.mixes_examples for stage in plan):
        return 1
    values, work = cost_of_one(plan, X)
    parameters = sum(stage.parameters for stage in plan)
    size = max(VALUES_AT_ONCE // values, FEWEST_EXAMPLES, USES_OF_A_WEIGHT * parameters // work)
    return max(1, len(X) // size, math.ceil(len(X) / max(1, MOST_VALUES // values)))


class Pieces:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._counts: dict[tuple[int, ...], int] = {}  # by the shape of the batch

    def mean(
        self, backpropagate: Backpropagate, X: Array, T: Array, weights: Array | None
    ) -> float:
        """Does what `backpropagate(X, T, weights)` does, in pieces if the batch is large."""
        network = self._network
        if (count := self._counts.get(X.shape)) is None:
            count = self._counts[X.shape] = piece_count(network.plan, X)
        if count == 1:
            return backpropagate(X, T, weights)

        counted = np.ones(len(X)) if weights is None else weights
        total = float(counted.sum(dtype=np.float64)) or 1
        loss, gradient = 0.0, np.zeros_like(network.gradient)
        for index in range(count):
            pause_point()
            rows = slice(index * len(X) // count, (index + 1) * len(X) // count)
            share = float(counted[rows].sum(dtype=np.float64)) / total
            own_weights = None if weights is None else weights[rows]
            loss += share * backpropagate(X[rows], T[rows], own_weights)
            network.gradient *= share
            gradient += network.gradient
        network.clear_table_gradients(X)  # also notes the words of the whole batch, for the update
        network.gradient[:] = gradient
        return loss
