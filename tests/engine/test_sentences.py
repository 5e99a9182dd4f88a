"""Whole networks on padded batches of sentences."""

import numpy as np
import pytest

from labapp.design.analysis import analyse
from labapp.design.goal import Goal
from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import Graph
from labapp.engine.layers import (
    GRU,
    LSTM,
    RNN,
    Activation,
    Add,
    BatchNormalisation,
    Concatenate,
    Context,
    Dense,
    Dropout,
    Embedding,
    MeanOverWords,
    OneHot,
)
from labapp.engine.network import Network, initial_weights
from labapp.engine.shapes import Shape
from tests.engine.slopes import assert_gradient

WORDS, SHAPES, CLASSES = 9, 3, 3
LENGTHS = [3, 5, 0, 1, 5, 2]
EMBEDDING = Embedding(size=4)


def chain(*layers):
    return Graph.chain(*layers, LAST_DENSE)


BRANCHES = (
    chain(EMBEDDING, GRU(units=2, bidirectional=True), Add(), Activation(), Concatenate())
    .connect("embedding1", "add1")
    .connect("gru1", "concatenate1")
)
TAGGERS = {
    "one-hot-dense": chain(OneHot(), Dense(units=3, activation="tanh")),
    "one-hot-rnn": chain(OneHot(), RNN(units=3)),
    "one-hot-lstm": chain(OneHot(), LSTM(units=2, bidirectional=True)),
    "stacked": chain(EMBEDDING, Dropout(), LSTM(units=2), BatchNormalisation(), RNN(units=2)),
    "branches": BRANCHES,
}
CLASSIFIERS = {
    "bag": chain(OneHot(), MeanOverWords()),
    "mean": chain(EMBEDDING, Dense(units=3), MeanOverWords(), BatchNormalisation(), Dropout()),
    "last": chain(EMBEDDING, LSTM(units=2, bidirectional=True, gives="last")),
    "one-hot-gru": chain(OneHot(), GRU(units=2, gives="last")),
}
every_network = pytest.mark.parametrize("name", TAGGERS | CLASSIFIERS)


def sentences(lengths, padded_to=None):
    lengths = np.array(lengths)
    X = np.zeros((len(lengths), padded_to or lengths.max(), 2), np.int32)
    real = np.arange(X.shape[1]) < lengths[:, None]
    X[real] = np.random.default_rng(0).integers((1, 0), (WORDS, SHAPES), (real.sum(), 2))
    return X


def goal(per_word, shape_classes=SHAPES):
    return Goal(Shape.words(4, WORDS, shape_classes), CLASSES, per_word)


def network_of(graph, per_word, shape_classes=SHAPES, dtype=np.float64):
    plan = analyse(graph, goal(per_word, shape_classes)).plan()
    network = Network(plan, initial_weights(plan, seed=0), dtype)
    network.parameters += np.random.default_rng(2).uniform(-0.3, 0.3, network.parameters.shape)
    return network


def named(name, **options):
    return network_of((TAGGERS | CLASSIFIERS)[name], name in TAGGERS, **options)


def training_pass(network, X, trace=None):
    """The loss, and a function that backpropagates it."""
    scores, backward = network.forward(X, Context(np.random.default_rng(1), trace=trace))
    mask = X[..., 0] > 0 if scores.ndim == 3 else None
    answers = np.arange(len(X)) if mask is None else X[..., 0]
    loss, delta = network.loss.mean(scores, np.eye(CLASSES)[answers % CLASSES], mask)
    return loss, lambda: backward(delta)


@every_network
@pytest.mark.parametrize("shape_classes", [0, SHAPES])
def test_backpropagation_gives_the_slope_of_the_loss(name, shape_classes):
    network, X = named(name, shape_classes=shape_classes), sentences(LENGTHS)
    training_pass(network, sentences([40]))[1]()  # must leave nothing behind
    training_pass(network, X)[1]()
    assert_gradient(network.gradient, lambda: training_pass(network, X)[0], network.parameters)


@every_network
def test_more_padding_changes_no_loss_gradient_or_running_average(name):
    results = []
    for padded_to in (5, 9):
        network = named(name)
        loss, backward = training_pass(network, sentences(LENGTHS, padded_to))
        backward()
        results.append([loss, *network.gradient, *network.parameters])
    np.testing.assert_allclose(*results, atol=1e-12)


@every_network
def test_a_sentence_scores_the_same_alone_and_in_a_batch(name):
    network, X = named(name), sentences(LENGTHS, padded_to=7)
    for words, length, together in zip(X, LENGTHS, network.scores(X), strict=True):
        (alone,) = network.scores(words[None, :length])
        np.testing.assert_allclose(alone, together[:length] if name in TAGGERS else together)


@pytest.mark.slow
@every_network
@pytest.mark.parametrize("lengths", [[5000, 2], [0, 0]], ids=["long", "empty"])
def test_very_long_and_empty_sentences_get_probabilities_and_gradients(name, lengths):
    network, X = named(name, dtype=np.float32), sentences(lengths, max(*lengths, 1))
    np.testing.assert_allclose(network.predict(X).sum(axis=-1), 1, rtol=1e-5)
    assert len(network.predict(X[:0])) == 0
    scores, backward = network.forward(X, Context(trace={}))
    backward(np.full_like(scores, 1e-3))
    assert np.isfinite(network.gradient).all()


def test_looking_up_rows_is_multiplying_by_one_hot_vectors():
    network, X = network_of(chain(OneHot()), per_word=True), sentences([4, 4])
    vectors = np.concatenate([np.eye(WORDS)[X[..., 0]], np.eye(SHAPES)[X[..., 1]]], axis=-1)
    dense = network.weights["dense1"]
    np.testing.assert_allclose(network.scores(X), vectors @ dense["W"].T + dense["b"])


def test_weights_come_back_from_the_flat_array_as_they_went_in():
    plan = named("one-hot-lstm").plan
    weights = initial_weights(plan, seed=0)
    assert np.array_equal(Network(plan, weights).weights["lstm1"]["W"], weights["lstm1"]["W"])


def test_a_trace_holds_each_direction_in_sentence_order():
    network = network_of(chain(EMBEDDING, LSTM(units=2, bidirectional=True)), per_word=True)
    X, trace = sentences([3, 5]), {}
    training_pass(network, X, trace)[1]()
    seen = trace["lstm1"]
    assert np.array_equal(seen["hidden"].reshape(2, 5, 4), seen["output"])
    np.testing.assert_allclose(seen["hidden"], seen["output_gate"] * np.tanh(seen["cell"]))
    np.testing.assert_allclose(seen["forget_gate"][1], 1 / (1 + np.exp(-seen["a"][1, ..., 2:4])))
    stored = seen["input_gate"] * seen["candidate"]
    for place in [(0, 0, 0), (0, 2, 1)]:  # where each direction starts, its cell is empty
        np.testing.assert_allclose(seen["cell"][place], stored[place])
    by_hand = np.einsum("btds,btf->dsf", seen["delta"], trace["embedding1"]["output"])
    np.testing.assert_allclose(network.gradients["lstm1"]["W"], by_hand)
    assert not any(seen[name][0, 3:].any() for name in seen)


@pytest.mark.parametrize("kind", [RNN, GRU, LSTM])
def test_the_traced_gradient_is_the_whole_slope_of_the_loss_by_the_hidden_state(kind):
    """With one unit, nudging a step's sums moves the loss only through h, and an LSTM's cell."""
    network, trace = network_of(chain(EMBEDDING, kind(units=1, gives="last")), False), {}
    training_pass(network, sentences([6]), trace)[1]()
    seen = trace[kind().kind + "1"]
    if kind is RNN:
        slope, block = 1 - seen["hidden"] ** 2, 0
    elif kind is GRU:
        slope, block = (1 - seen["update_gate"]) * (1 - seen["candidate"] ** 2), 2
    else:
        slope, block = np.tanh(seen["cell"]) * seen["output_gate"] * (1 - seen["output_gate"]), 2
    assert seen["hidden_gradient"].all()
    np.testing.assert_allclose(seen["delta"][..., [block]], seen["hidden_gradient"] * slope)


@pytest.mark.slow
@pytest.mark.parametrize("gives", ["every", "last"])
@pytest.mark.parametrize("bidirectional", [False, True])
@pytest.mark.parametrize("kind", [RNN, GRU, LSTM])
@pytest.mark.parametrize("first", [EMBEDDING, OneHot()], ids=["embedding", "one-hot"])
def test_outputs_and_gradients_match_pytorch(first, kind, bidirectional, gives):
    reader = kind(units=5, bidirectional=bidirectional, gives=gives)
    assert_matches_pytorch(network_of(chain(first, reader), per_word=gives == "every"))


@pytest.mark.slow
@pytest.mark.parametrize("first", [EMBEDDING, OneHot()], ids=["embedding", "one-hot"])
def test_the_mean_matches_pytorch(first):
    assert_matches_pytorch(network_of(chain(first, MeanOverWords()), per_word=False))


def assert_matches_pytorch(network):
    torch = pytest.importorskip("torch")
    from tests.engine.sentences_in_pytorch import SentenceTwin

    X, twin = sentences([3, 7, 1, 7, 2]), SentenceTwin(network.plan).double()
    for parameter, value in twin.paired_with(network.weights):
        parameter.data = torch.tensor(value.copy())
    scores, backward = network.forward(X, Context())
    theirs = twin(torch.from_numpy(X).long())
    np.testing.assert_allclose(scores, theirs.detach(), atol=1e-6)

    upstream = np.random.default_rng(3).normal(size=scores.shape)
    backward(upstream)
    theirs.backward(torch.from_numpy(upstream))
    for parameter, gradient in twin.paired_with(network.gradients):
        np.testing.assert_allclose(gradient, parameter.grad, atol=1e-6)
