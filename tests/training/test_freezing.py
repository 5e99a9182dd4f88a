"""Frozen layers, and units that are switched off."""

import numpy as np
import pytest

from labapp.engine.layers import Context, Dense
from labapp.engine.optimizers import RULES
from labapp.errors import LabError
from tests.engine.slopes import assert_gradient
from tests.training.runs import short_run, trained


def switched(work, id, **switches):
    graph = work.project.graph
    layer = graph.layers[id].changed(**switches)
    return work.edited(work.project.with_graph(graph.with_layer(id, layer)))


@pytest.mark.parametrize("optimizer", RULES)
@pytest.mark.parametrize(("still", "moving"), [("dense1", "dense2"), ("dense2", "dense1")])
def test_nothing_in_training_moves_a_frozen_layer(optimizer, still, moving):
    before = trained(short_run(optimizer=optimizer, l1=0.01, l2=0.01, clip=0.1), steps=5)
    frozen = switched(before, still, frozen=True)
    assert frozen.checkpoint is before.checkpoint
    trainer = frozen.trainer()
    trainer.run()
    first, last = before.checkpoint.weights, trainer.checkpoint().weights
    np.testing.assert_equal(last[still], first[still])
    assert all((last[moving][name] != first[moving][name]).any() for name in "Wb")
    assert trainer.network.gradients[still]["W"].any()


def test_keeping_the_best_epoch_does_not_undo_a_frozen_layer():
    before = trained(short_run(keep_best=True), steps=20)
    unbeatable = before.checkpoint.best._replace(loss=0)
    before = before.at(type(before.checkpoint)(**vars(before.checkpoint) | {"best": unbeatable}))
    after = trained(switched(before, "dense1", frozen=True))
    np.testing.assert_equal(after.checkpoint.weights["dense1"], before.checkpoint.weights["dense1"])


def test_a_wholly_frozen_network_says_why_it_cannot_train():
    work = switched(switched(short_run(), "dense1", frozen=True), "dense2", frozen=True)
    with pytest.raises(LabError, match="frozen"):
        work.trainer()


@pytest.mark.parametrize("activation", ["none", "sigmoid"])
def test_a_unit_that_is_off_puts_out_zero_and_takes_no_blame(activation):
    layer, random = Dense(units=3, activation=activation, off=(1, 7)), np.random.default_rng(0)
    weights = {"W": random.normal(size=(3, 2)), "b": random.normal(size=3)}
    X, upstream = random.normal(size=(4, 2)), random.normal(size=(4, 3))
    Z, backward = layer.forward(weights, [X], Context())
    gradients = {name: np.empty_like(each) for name, each in weights.items()}
    (handed_down,) = backward(upstream, gradients)
    assert Z.any(axis=0).tolist() == gradients["W"].any(axis=1).tolist() == [True, False, True]
    assert_gradient(
        handed_down, lambda: np.vdot(upstream, layer.forward(weights, [X], Context())[0]), X
    )
