"""Ten steps of the real trainer beside ten of PyTorch, from the same weights on the same batches."""

from functools import partial
from itertools import islice

import numpy as np
import pytest

from labapp.design.problems import LAST_DENSE
from labapp.engine.activations import ACTIVATIONS
from labapp.engine.graph import Graph
from labapp.engine.layers import Dense, Output
from labapp.engine.losses import as_vectors
from labapp.engine.optimizers import RULES
from labapp.engine.streams import Stream
from labapp.tasks import task_of
from tests.training.runs import penguins, short_run, trained

pytestmark = pytest.mark.slow
STEPS = 10


def pytorch_weights(work):
    import torch
    from torch import optim
    from torch.nn import functional as F

    settings, dataset, graph = work.project.training, work.dataset, work.project.graph
    bend = {
        "none": lambda a: a,
        "sigmoid": torch.sigmoid,
        "tanh": torch.tanh,
        "relu": F.relu,
        "leaky-relu": F.leaky_relu,
        "gelu": partial(F.gelu, approximate="tanh"),
    }
    loss_of = {
        "softmax": F.cross_entropy,
        "sigmoid": F.binary_cross_entropy_with_logits,
        "sigmoid-squared": lambda a, T: F.mse_loss(a.sigmoid(), T) / 2,
        "linear": lambda a, T: F.mse_loss(a, T) / 2,
    }[graph.output.function]
    rule = {
        "sgd": optim.SGD,
        "momentum": partial(optim.SGD, momentum=0.9),
        "rmsprop": optim.RMSprop,
        "adam": optim.Adam,
        "adamw": partial(optim.AdamW, weight_decay=settings.weight_decay),
    }[settings.optimizer]
    layers = {
        id: {name: torch.tensor(array, requires_grad=True) for name, array in weights.items()}
        for id, weights in work.checkpoint.weights.items()
    }
    Ws, biases = ([layer[name] for layer in layers.values()] for name in "Wb")
    groups = [{"params": Ws}, {"params": biases, "weight_decay": 0}]
    optimizer = rule(groups, lr=settings.learning_rate)

    order = Stream.SHUFFLE.seeded(work.project.seed).permutation(dataset.split.train)
    for X, T, _ in islice(task_of(dataset).batches(order, settings.batch_size), STEPS):
        Z = torch.tensor(X)
        for id, layer in layers.items():
            Z = bend[graph.layers[id].activation](F.linear(Z, layer["W"], layer["b"]))
        penalty = sum(settings.l1 * W.abs().sum() + settings.l2 / 2 * W.square().sum() for W in Ws)
        optimizer.zero_grad()
        (loss_of(Z, torch.tensor(as_vectors(T, Z.shape[-1]))) + penalty).backward()
        if settings.clip:
            torch.nn.utils.clip_grad_norm_(Ws + biases, settings.clip)
        optimizer.step()
    return {
        id: {name: each.detach().numpy() for name, each in layer.items()}
        for id, layer in layers.items()
    }


def assert_matches_pytorch(work):
    ours = trained(work, steps=STEPS).network()
    np.testing.assert_allclose(
        ours.parameters, ours.flatten(pytorch_weights(work)), atol=1e-5, rtol=0
    )
    assert np.abs(ours.parameters - work.network().parameters).max() > 1e-3


@pytest.mark.parametrize(
    "extras",
    [{}, {"l2": 0.1}, {"l1": 0.01}, {"clip": 0.2, "l2": 0.01, "weight_decay": 0.3}],
    ids=str,
)
@pytest.mark.parametrize("optimizer", RULES)
def test_optimizers(optimizer, extras):
    graph = Graph.chain(Dense(), Dense(activation="tanh"), LAST_DENSE)
    assert_matches_pytorch(short_run(graph, optimizer=optimizer, learning_rate=0.01, **extras))


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_activations(activation):
    assert_matches_pytorch(short_run(Graph.chain(Dense(activation=activation), LAST_DENSE)))


@pytest.mark.parametrize(
    ("function", "target"),
    [("sigmoid", "sex"), ("sigmoid-squared", "sex"), ("linear", "body_mass_g")],
)
def test_outputs(function, target):
    work = penguins()
    choice = work.project.data.with_target(work.dataset.table, target)
    graph = Graph.chain(Dense(), LAST_DENSE, output=Output(function=function))
    assert_matches_pytorch(work.edited(work.project.changed(data=choice, graph=graph)))
