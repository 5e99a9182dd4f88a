"""The picture layers give PyTorch's outputs and gradients, over random sizes."""

import numpy as np
import pytest

from labapp.engine.layers import (
    Add,
    BatchNormalisation,
    Concatenate,
    Context,
    Convolution,
    Flatten,
    Pooling,
)
from labapp.engine.shapes import Holds, Shape

pytestmark = pytest.mark.slow
PYTORCH_NAMES = {
    "W": "weight",
    "b": "bias",
    "gamma": "weight",
    "beta": "bias",
    "mean": "running_mean",
    "variance": "running_var",
}


def assert_same(layer, X, random, training=True):
    torch = pytest.importorskip("torch")
    from tests.engine.in_pytorch import channels_first, twin

    def check(ours, theirs):
        np.testing.assert_allclose(channels_first(ours), theirs.detach(), rtol=1e-7, atol=1e-8)

    shapes = [Shape(Holds.MAPS if X.ndim == 4 else Holds.FLAT, X.shape[1:])]
    weights = {
        name: random.normal(size=shape) for name, shape in layer.parameter_shapes(shapes).items()
    }
    weights |= {name: random.random(shape) for name, shape in layer.state_shapes(shapes).items()}
    module, activation = twin(layer, shapes[0])
    module.double().train(training)
    theirs = {name: getattr(module, PYTORCH_NAMES[name]) for name in weights}
    for name, array in weights.items():
        theirs[name].data.copy_(torch.tensor(channels_first(array)))
    their_X = torch.tensor(channels_first(X).copy(), requires_grad=True)
    their_Z = activation(module(their_X))

    Z, backward = layer.forward(weights, [X], Context(random if training else None))
    check(Z, their_Z)
    upstream = random.normal(size=Z.shape)
    gradients = {name: np.empty_like(weights[name]) for name in layer.parameter_shapes(shapes)}
    their_Z.backward(torch.tensor(channels_first(upstream).copy()))
    check(*backward(upstream, gradients), their_X.grad)
    for name, gradient in gradients.items():
        check(gradient, theirs[name].grad)
    for name in layer.state_shapes(shapes):
        check(weights[name], theirs[name])


@pytest.mark.parametrize("seed", range(150))
def test_convolution(seed):
    random = np.random.default_rng(seed)
    size, stride, padding = map(int, random.integers([1, 1, 0], [7, 5, 5]))
    # Every third is large enough to be multiplied in strips and bands.
    batch, channels, filters = map(int, random.integers(1, 5 if seed % 3 else [70, 20, 40], 3))
    height, width = random.integers(max(1, size - 2 * padding), 15, 2)
    activation = ("relu", "tanh", "none", "relu")[seed % 4]
    layer = Convolution(
        filters=filters,
        size=size,
        stride=stride,
        padding=padding,
        activation=activation,
        bias=seed % 5 > 0,
    )
    assert_same(layer, random.normal(size=(batch, height, width, channels)), random)


@pytest.mark.parametrize("mode", ["max", "average", "sum"])
@pytest.mark.parametrize("seed", range(50))
def test_pooling_of_maps_full_of_ties(mode, seed):
    random = np.random.default_rng(seed)
    size, stride, batch, channels = map(int, random.integers(1, 5, 4))
    X = random.integers(-1, 3, (batch, *random.integers(size, 12, 2), channels)).astype(float)
    assert_same(Pooling(mode=mode, size=size, stride=stride, is_global=seed % 5 == 0), X, random)


@pytest.mark.parametrize("training", [True, False])
@pytest.mark.parametrize("seed", range(20))
def test_batch_normalisation(seed, training):
    random = np.random.default_rng(seed)
    X = random.normal(3, 2, random.integers(2, 7, 4 if seed % 2 else 2))
    assert_same(BatchNormalisation(momentum=random.uniform(0.01, 1)), X, random, training)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("layer", [Add(), Concatenate(), Flatten()], ids=lambda layer: layer.kind)
def test_layers_that_only_move_numbers(layer, seed):
    torch, random = pytest.importorskip("torch"), np.random.default_rng(seed)
    inputs = list(random.normal(size=(min(layer.max_inputs, 3), *random.integers(1, 6, 4))))
    theirs = [torch.tensor(X, requires_grad=True) for X in inputs]
    their_Z = {
        "add": sum(theirs),
        "concatenate": torch.cat(theirs, -1),
        "flatten": theirs[0].flatten(1),
    }[layer.kind]
    Z, backward = layer.forward({}, inputs, Context())
    np.testing.assert_allclose(Z, their_Z.detach())
    upstream = random.normal(size=Z.shape)
    their_Z.backward(torch.tensor(upstream))
    np.testing.assert_allclose(backward(upstream, {}), [X.grad for X in theirs])
