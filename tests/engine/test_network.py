import threading

import numpy as np
import pytest

from labapp.background import Cancelled, Job
from labapp.design.analysis import analyse
from labapp.design.goal import Goal
from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import INPUT, OUTPUT, Graph, Wire
from labapp.engine.layers import (
    Activation,
    Add,
    Context,
    Convolution,
    Dense,
    Dropout,
    Input,
    Output,
    Pooling,
)
from labapp.engine.network import Network, initial_weights
from labapp.engine.plan import WORK_AT_ONCE
from labapp.engine.shapes import Shape
from tests.engine.slopes import assert_gradient

CHAIN = Graph.chain(Dense(units=5), Dropout(), Activation(activation="gelu"), LAST_DENSE)
FAN_OUT = Graph(
    layers={
        INPUT: Input(),
        "trunk": Dense(units=5, activation="tanh"),
        "branch": Dense(units=5, activation="sigmoid", bias=False),
        "sum": Add(),
        "last": LAST_DENSE,
        OUTPUT: Output(),
    },
    wires=[
        *(Wire(INPUT, "trunk"), Wire("trunk", "branch"), Wire("trunk", "sum")),
        *(Wire("branch", "sum"), Wire("sum", "last"), Wire("last", OUTPUT)),
    ],
)
X = np.random.default_rng(0).normal(size=(6, 4))
T = np.eye(3)[[0, 1, 2, 2, 1, 0]]


def network_of(graph):
    plan = analyse(graph, Goal(Shape.flat(4), 3)).plan()
    return Network(plan, initial_weights(plan, seed=0), np.float64)


@pytest.mark.parametrize("graph", [Graph.chain(LAST_DENSE), CHAIN, FAN_OUT])
def test_backpropagation_gives_the_slope_of_the_loss(graph):
    network = network_of(graph)
    network.parameters += np.random.default_rng(2).normal(0, 0.3, network.parameters.shape)

    def forward():
        scores, backward = network.forward(X, Context(random=np.random.default_rng(1)))
        return *network.loss.mean(scores, T), backward

    _, delta, backward = forward()
    backward(delta)
    assert_gradient(network.gradient, lambda: forward()[0], network.parameters)


def test_a_trace_holds_the_numbers_that_the_gradient_is_made_of():
    network, trace = network_of(Graph.chain(Dense(), LAST_DENSE)), {}
    scores, backward = network.forward(X, Context(trace=trace))
    backward(network.loss.mean(scores, T)[1])
    assert np.allclose(trace["dense2"]["delta"], (network.predict(X) - T) / len(X))
    by_hand = trace["dense2"]["delta"].T @ trace["dense1"]["output"]
    assert np.allclose(network.gradients["dense2"]["W"], by_hand)


def test_predicting_in_pieces_changes_nothing(monkeypatch):
    network = network_of(CHAIN)
    whole = network.predict(X)
    monkeypatch.setattr("labapp.engine.plan.VALUES_AT_ONCE", 1)
    assert np.allclose(network.predict(X), whole)
    assert network.predict(X[:0]).shape == (0, 3)


def test_a_costly_network_scores_in_short_pieces_that_can_be_interrupted(monkeypatch):
    wide = [Convolution(filters=256), Convolution(filters=256), Pooling(is_global=True)]
    plan = analyse(Graph.chain(*wide, LAST_DENSE), Goal(Shape.maps(16, 16, 1), 3)).plan()
    network, X = Network(plan, initial_weights(plan, 0)), np.zeros((1000, 16, 16, 1), np.float32)
    pieces, forward = [], network.forward

    def watched(X, context):
        pieces.append(len(X))
        threading.current_thread().stop()
        return forward(X, context)

    monkeypatch.setattr(network, "forward", watched)
    with pytest.raises(Cancelled):
        Job(lambda: network.scores(X)).result()
    (examples,) = pieces
    assert examples * sum(stage.work for stage in plan) <= WORK_AT_ONCE
