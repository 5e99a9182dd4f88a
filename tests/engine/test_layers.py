"""The contract that every kind of layer keeps. A new kind is covered once it is registered."""

from typing import Literal, get_args, get_origin

import numpy as np
import pytest
from pydantic import TypeAdapter

from labapp.engine.activations import ACTIVATIONS
from labapp.engine.initialisation import draw_weights
from labapp.engine.layers import (
    LAYER_KINDS,
    AnyLayer,
    BatchNormalisation,
    Context,
    Convolution,
    Dense,
    Dropout,
    Layer,
    Pooling,
    Reshape,
)
from labapp.engine.lookup import positions_of_ones
from labapp.engine.shapes import Holds, Shape
from labapp.errors import LabError
from tests.engine.slopes import assert_gradient

WORDS = Shape.words(4, vocabulary_size=6, shape_classes=3)
SHAPES = {
    Holds.FLAT: Shape.flat(5),
    Holds.MAPS: Shape.maps(5, 6, 2),
    Holds.VECTORS: Shape.vectors(4, 2),
    Holds.WORDS: WORDS,
    Holds.ONE_HOT: Shape.one_hot(4, WORDS.vocabulary),
}
REAL_WORDS = np.arange(4) < np.array([[2], [4], [3]])  # for a batch of three


def variants(kind):
    """The default layer, then each setting in turn at the values that its declaration offers."""
    small = {"units": 3, "heads": 2}  # few slopes to measure
    default = kind(**{name: size for name, size in small.items() if name in kind.model_fields})
    yield default, default.kind
    for name, control in kind.controls().items():
        declared = kind.model_fields[name].annotation
        if get_origin(declared) is Literal:
            values = get_args(declared)
        elif declared is bool:
            values = (False, True)
        else:
            values = (*control.labels, *control.suggestions[:3])
        for value in values:
            if value != getattr(default, name):
                layer = default.changed(**{name: value})
                yield layer, f"{default.kind}-{name}={value}"


def cases():
    for kind in LAYER_KINDS:
        if kind.is_precomputed:  # it passes no gradient back; test_pretrained.py has its contract
            continue
        for layer, name in variants(kind):
            for holds in kind.takes:
                shape = SHAPES[holds]
                shape = shape.with_features(2 * layer.heads) if hasattr(layer, "heads") else shape
                if isinstance(layer, Reshape):
                    shape = Shape.flat(layer.channels * (layer.height or 2) * 2)
                yield pytest.param(layer, shape, id=f"{name}-on-{holds.name.lower()}")


def input_shapes(layer, shape):
    """A layer with several inputs gets three, of different widths if it can take that."""
    if layer.max_inputs == 1:
        return [shape]
    unequal = [shape.with_features(width) for width in (3, 1, 2)][: layer.max_inputs]
    return unequal if layer.can_take(unequal) else [shape] * len(unequal)


def run(layer, weights, inputs, training, mask=None):
    """The same seed each time, so that every pass drops the same numbers."""
    random = np.random.default_rng(1) if training else None
    return layer.forward(weights, inputs, Context(random, mask, vocabulary=WORDS.vocabulary))


def made_up(shape, dtype, random):
    if shape.holds in Holds.NUMBERS:
        return random.normal(size=(3, *shape)).astype(dtype)
    words = random.integers((1, 0), (6, 3), (3, *WORDS), np.int32)
    return words if shape.is_words else positions_of_ones(words, WORDS.vocabulary)


@pytest.mark.parametrize("training", [True, False], ids=["training", "predicting"])
@pytest.mark.parametrize(("declared", "shape"), list(cases()))
def test_layer_contract(declared, shape, training):
    assert TypeAdapter(AnyLayer).validate_json(declared.model_dump_json()) == declared
    assert declared.title and type(declared).__doc__
    assert all(type(declared).model_fields[name].description for name in declared.controls())

    layer, random = declared.sized_for(4), np.random.default_rng(0)
    shapes, mask = input_shapes(layer, shape), REAL_WORDS if shape.is_sequence else None
    assert layer.can_take(shapes)
    if parts := layer.parts(shapes):  # its maths is theirs; test_attention.py has them together
        assert all(type(part.layer) in LAYER_KINDS for part in parts)
        assert any(part.layer.learns for part in parts) == layer.learns
        return
    first, state = layer.initial_weights(shapes, random), layer.state_shapes(shapes)
    assert {name: each.shape for name, each in first.items()} == layer.parameter_shapes(
        shapes
    ) | state
    has_weights = bool(layer.parameter_shapes(shapes))
    assert layer.learns == (has_weights and not layer.frozen)  # weights can always be frozen
    assert all(each.dtype == np.float32 for each in first.values())

    for dtype in (np.float32, np.float64):
        weights = {name: random.normal(size=w.shape).astype(dtype) for name, w in first.items()}
        weights |= {name: np.abs(weights[name]) for name in state}
        inputs = [made_up(each, dtype, random) for each in shapes]
        output, backward = run(layer, weights, inputs, training, mask)
        if layer.output_shape(shapes).is_one_hot:  # the positions of the ones stand in for it
            assert np.array_equal(output, inputs[0] + [0, 6])
            return
        assert output.shape == (3, *layer.output_shape(shapes))
        assert output.dtype == dtype or (shape.is_one_hot and not weights)

        upstream = random.normal(size=output.shape).astype(dtype)
        borrowed = [upstream, output, *inputs, *weights.values()]
        before = [each.copy() for each in borrowed]
        # Gradients are never zeroed between steps, so a layer must overwrite what it finds.
        gradients = {name: np.full_like(each, np.nan) for name, each in weights.items()}
        gradients |= {name: np.zeros_like(weights[name]) for name in layer.tables(shapes)}
        handed_down = backward(upstream, gradients)
        numbers = [X for X in inputs if X.dtype == dtype]  # a word's index has no gradient
        assert [(each.shape, each.dtype) for each in handed_down] == [
            (X.shape, dtype) for X in numbers
        ]
        assert all(map(np.array_equal, borrowed, before))

    def loss():
        return np.vdot(upstream, run(layer, weights, inputs, training, mask)[0])

    for name in layer.parameter_shapes(shapes):
        assert_gradient(gradients[name], loss, weights[name])
    for gradient, array in zip(handed_down, numbers, strict=True):
        assert_gradient(gradient, loss, array)


def test_a_layer_that_does_not_say_what_it_takes_cannot_be_declared():
    with pytest.raises(TypeError, match="must declare what it takes"):

        class Vague(Layer):
            title = "Vague"


def test_two_relu_layers_compose_as_on_paper():
    relu, x = Dense(units=1), np.array([[2.0]])
    first, _ = run(relu, {"W": np.array([[1.0]]), "b": np.array([0.0])}, [x], False)
    second, _ = run(relu, {"W": np.array([[2.0]]), "b": np.array([-1.0])}, [first], False)
    assert (first.item(), second.item()) == (2, 3)


def test_a_filter_finds_an_edge_as_on_paper():
    picture = np.array([[0.0, 0, 5, 5]] * 2).reshape(1, 2, 4, 1)
    weights = {"W": np.array([[-1.0, 1], [-1, 1]]).reshape(1, 2, 2, 1), "b": np.array([-1.0])}
    found, _ = run(Convolution(filters=1, size=2), weights, [picture], False)
    assert found.ravel().tolist() == [0, 9, 0]


def test_the_first_of_equal_maxima_takes_the_whole_gradient():
    _, backward = run(Pooling(), {}, [np.array([0.0, 7, 7, 7]).reshape(1, 2, 2, 1)], False)
    assert backward(np.ones((1, 1, 1, 1)), {})[0].ravel().tolist() == [0, 1, 0, 0]


def test_batch_normalisation_takes_no_notice_of_padding():
    layer, random = BatchNormalisation(), np.random.default_rng(0)
    X, upstream = random.normal(size=(2, 3, 4, 5))
    mask = np.arange(4) < np.array([[4], [1], [2]])
    padded, plain = (layer.initial_weights([(4, 5)], random) for _ in range(2))
    Z, backward = layer.forward(padded, [X], Context(random, mask))
    assert np.allclose(Z[mask], layer.forward(plain, [X[mask]], Context(random))[0])
    assert all(np.allclose(padded[name], plain[name]) for name in plain)
    (dX,) = backward(upstream, {"gamma": np.empty(5), "beta": np.empty(5)})
    assert_gradient(
        dX, lambda: np.vdot(upstream, layer.forward(padded, [X], Context(random, mask))[0]), X
    )


def test_dropout_keeps_the_average_and_rests_outside_training():
    layer, X = Dropout(rate=0.3), np.ones((200, 100))
    dropped, _ = run(layer, {}, [X], training=True)
    assert ((dropped == 0).mean(), dropped.mean()) == pytest.approx((0.3, 1), abs=0.02)
    assert np.array_equal(run(layer, {}, [X], training=False)[0], X)


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_activations_survive_huge_sums(name):
    with np.errstate(over="raise", invalid="raise"):
        Z, slope = ACTIVATIONS[name].apply(np.array([-1e30, -1e3, 0, 1e3, 1e30], np.float32))
        assert np.isfinite([Z, slope()]).all()


@pytest.mark.parametrize("kind", ACTIVATIONS.values(), ids=ACTIVATIONS)
def test_what_an_activation_declares_is_true_of_its_curve(kind):
    a = np.linspace(-8, 8, 1600)
    Z, slope = kind.apply(a)[0], kind.slope(a)
    assert kind.can_die == (not Z[a < 0].any() and not slope[a < 0].any())
    assert kind.has_corner == (np.abs(np.diff(slope)).max() > 0.5)
    assert bool(kind.saturates_outside) == (max(slope[0], slope[-1]) < slope.max() / 20)
    if kind.saturates_outside:
        low, high = kind.saturates_outside
        assert slope[np.clip(Z, low, high) != Z].max() == pytest.approx(slope.max() / 20, rel=0.03)


@pytest.mark.parametrize(("method", "variance"), [("glorot", 2 / 400), ("he", 2 / 300)])
def test_first_weights_are_scaled_to_the_layer(method, variance):
    W = draw_weights(method, (100, 300), 300, 100, np.random.default_rng(0))
    assert (W**2).mean() == pytest.approx(variance, rel=0.05)


def test_a_setting_out_of_range_is_refused_by_name():
    with pytest.raises(LabError, match="Units should be at least 1"):
        Dense().changed(units=0)
