import numpy as np
import pytest

from labapp.engine import mobilenet
from labapp.engine.graph import Graph
from labapp.engine.layers import Convolution, Dense, Flatten, Pretrained
from labapp.engine.layers.pretrained import pretrained_weights
from labapp.engine.mobilenet_pass import last_maps_gradient
from labapp.engine.network import Network
from labapp.project.work import Work
from labapp.teaching.grad_cam import grad_cam, maps_and_gradient


def network_of(*layers):
    work = Work.of_sample("shapes")
    graph = Graph.chain(
        *layers, Dense(units=len(work.dataset.classes)), output=work.project.graph.output
    )
    work = work.edited(work.project.changed(graph=graph, data=work.project.data))
    return Network(work.plan, work.checkpoint.weights, np.float64), work.dataset.first_example()


def test_the_way_back_through_the_frozen_dense_matches_finite_differences(pretrained):
    random, weights = np.random.default_rng(0), pretrained_weights()
    maps, direction = random.normal(size=(2, 2, 3, len(weights["dense"].W)))
    maps *= 4 / (maps.mean(axis=(0, 1)) @ weights["dense"].W).std()  # all three parts of hard swish
    upstream = random.normal(size=mobilenet.FEATURES)
    above, below = mobilenet.features(
        weights, np.stack([maps + 1e-6 * direction, maps - 1e-6 * direction])
    )
    slope = (last_maps_gradient(maps, upstream) * direction).sum()
    assert np.isclose(slope, (above - below) @ upstream / 2e-6, rtol=1e-5)


@pytest.mark.slow
def test_the_gradient_goes_through_the_students_layers_too(pretrained):
    network, _ = network_of(Pretrained(), Dense(units=7, activation="tanh"))
    random = np.random.default_rng(0)
    maps, gradient = maps_and_gradient(network, random.random((1, 96, 96, 3)), 2)
    direction = 1e-6 * random.normal(size=maps.shape)
    features = mobilenet.features(
        pretrained_weights(), np.stack([maps + direction, maps - direction])
    )
    above, below = network.scores(features)[:, 2]
    assert np.isclose((gradient * direction).sum(), (above - below) / 2, rtol=1e-4, atol=0)


@pytest.mark.slow
def test_the_heat_lies_where_the_evidence_is():
    network, example = network_of(Convolution(filters=1, size=1, bias=False), Flatten())
    filters, dense = (weights["W"] for weights in network.weights.values())
    filters[:], dense[:], dense[0] = 1, -1, 1
    X = np.zeros_like(example.inputs)
    X[0, 3, 9] = 1
    assert np.argwhere(grad_cam(network, X, 0)).tolist() == [[3, 9]]
    assert not grad_cam(network, X, 1).any()
