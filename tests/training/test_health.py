import numpy as np
import pytest

from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import Graph
from labapp.engine.layers import Dense
from labapp.training.health import gradient_sizes, unit_health
from tests.training.runs import short_run, trained


def test_a_gradient_size_is_how_far_one_plain_step_moves_the_weights():
    work = short_run(
        Graph.chain(Dense(), LAST_DENSE), optimizer="sgd", batch_size=None, learning_rate=1
    )
    sizes = gradient_sizes(work.network(), work.task, work.dataset.split.train)
    after = trained(work, steps=1).checkpoint.weights
    for id, before in work.checkpoint.weights.items():
        moved = after[id]["W"] - before["W"]
        assert sizes[id] == pytest.approx(np.sqrt(np.mean(moved**2)), rel=1e-4)


@pytest.mark.parametrize(
    ("activation", "stuck"),
    [("relu", (2, 0)), ("tanh", (0, 3)), ("sigmoid", (0, 3)), ("none", (0, 0))],
)
def test_units_pushed_far_by_their_biases_are_counted(activation, stuck):
    work = short_run(Graph.chain(Dense(activation=activation), LAST_DENSE))
    network = work.network()
    network.weights["dense1"]["b"][:3] = -50, -50, 50
    health = unit_health(network, work.task, work.dataset.split.train)["dense1"]
    assert (health.units, health.dead, health.saturated) == (8, *stuck)
