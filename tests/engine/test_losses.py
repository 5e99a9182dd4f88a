import numpy as np
import pytest

from labapp.engine.losses import LOSSES
from tests.engine.slopes import assert_gradient


def batch(name, leading):
    random, outputs = np.random.default_rng(0), 4 if name == "softmax" else 1
    scores = 2 * random.normal(size=(*leading, outputs))
    if name == "softmax":
        return scores, np.eye(outputs)[random.integers(outputs, size=leading)]
    return scores, random.integers(2, size=scores.shape).astype(float)


@pytest.mark.parametrize("leading", [(5,), (2, 3)])
@pytest.mark.parametrize("name", LOSSES)
def test_delta_is_the_slope_of_the_mean_loss(name, leading):
    loss, (scores, T) = LOSSES[name], batch(name, leading)
    assert_gradient(loss.mean(scores, T)[1], lambda: loss.mean(scores, T)[0], scores)


@pytest.mark.parametrize("name", LOSSES)
def test_masked_positions_do_not_count(name):
    loss, (scores, T) = LOSSES[name], batch(name, (2, 3))
    mask = np.array([[True, True, False], [True, False, False]])
    value, delta = loss.mean(scores, T, mask)
    assert value == pytest.approx(loss.mean(scores[mask], T[mask])[0])
    assert_gradient(delta, lambda: loss.mean(scores, T, mask)[0], scores)
    nothing, delta = loss.mean(scores, T, np.zeros_like(mask))
    assert nothing == 0 and not delta.any()


@pytest.mark.parametrize(("name", "outputs"), [("softmax", 4), ("softmax", 300), ("sigmoid", 1)])
def test_a_target_may_be_a_class_index_and_a_weight_of_two_counts_it_twice(name, outputs):
    scores, classes = np.random.default_rng(0).normal(size=(2, outputs)), np.array([1, 0])
    T = np.eye(max(outputs, 2))[classes][:, -outputs:]
    value, delta = LOSSES[name].mean(scores, classes, np.array([2.0, 1.0]))
    twice, deltas = LOSSES[name].mean(scores[[0, 0, 1]], T[[0, 0, 1]])
    assert value == pytest.approx(twice)
    assert np.allclose(delta, [2 * deltas[0], deltas[2]])


@pytest.mark.parametrize(
    ("name", "scores", "T", "expected", "delta"),
    [
        ("softmax", np.log([0.2, 0.4, 0.1, 0.3]), [0, 0, 1, 0], np.log(10), [0.2, 0.4, -0.9, 0.3]),
        ("sigmoid", [0], [1], np.log(2), [-0.5]),
        ("sigmoid-squared", [0], [1], 0.125, [-0.125]),
        ("linear", [3], [1], 2, [2]),
        ("softmax", [1e30, -1e30, 0], [0, 1, 0], 2e30, [1, -1, 0]),
        ("softmax", [1e30, -1e30, 0], [1, 0, 0], 0, [0, 0, 0]),
        ("sigmoid", [-1e30], [1], 1e30, [-1]),
        ("sigmoid", [1e30], [1], 0, [0]),
        ("sigmoid-squared", [-1e30], [1], 0.5, [0]),
        ("linear", [1e15], [0], 5e29, [1e15]),
    ],
)
def test_small_and_huge_scores_give_the_answer_on_paper(name, scores, T, expected, delta):
    scores, T = np.array([scores], np.float32), np.array([T], np.float32)
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        value, gradient = LOSSES[name].mean(scores, T)
        assert np.isfinite(LOSSES[name].predict(scores)).all()
    assert [value, *gradient[0]] == pytest.approx([expected, *delta], rel=1e-5)
    assert gradient.dtype == np.float32
