"""Simple rules, fitted on the same training rows, that a network has to beat to be worth its cost."""

import numpy as np

from labapp.data.dataset import Dataset
from labapp.engine.arrays import Array
from labapp.engine.losses import log_softmax
from labapp.training.metrics import Predictions, spread_sample

COMMONEST, NEAREST, MEAN, LINEAR = (
    "commonest class",
    "nearest class average",
    "mean",
    "linear model",
)
FITTING_BUDGET = 2e7  # multiplications in one pass of the linear model; more rows are sampled
LINEAR_STEPS = 300


def baselines(dataset: Dataset, rows: Array) -> dict[str, Predictions]:
    """What each rule says about these rows."""
    train, classes = dataset.split.train, dataset.goal.classes
    if not len(rows) or not len(train):
        return {}
    X, new = (dataset.inputs(part).reshape(len(part), -1) for part in (train, rows))
    answers = dataset.answers[train]
    if classes is None:
        values = {
            MEAN: np.full(len(rows), answers.mean()),
            LINEAR: _least_squares(*_standardised(X, new), answers),
        }
    else:
        T = dataset.target.encode(answers, classes)
        averages = (T.T @ X).astype(np.float64) / T.sum(axis=0)[:, None]
        distances = (averages**2).sum(axis=1) - 2 * new @ averages.T  # less a constant per row
        some = spread_sample(
            np.arange(len(X)), max(5000, int(FITTING_BUDGET / X.shape[1] / classes))
        )
        values = {
            COMMONEST: np.tile(T.mean(axis=0), (len(rows), 1)),
            NEAREST: np.eye(classes, dtype=np.float32)[distances.argmin(axis=1)],
            LINEAR: _softmax_regression(*_standardised(X[some], new), T[some]),
        }
    return {name: Predictions(rows, dataset.answers[rows], each) for name, each in values.items()}


def _standardised(X: Array, new: Array) -> tuple[Array, Array]:
    """So that the baseline is fair even when the student has switched scaling off."""
    centre, spread = X.mean(axis=0, dtype=np.float64), X.std(axis=0, dtype=np.float64)
    scale = np.maximum(spread, np.where(np.abs(X).max(axis=0) <= 1, 0.3, 1e-12))
    return ((X - centre) / scale).astype(np.float32), ((new - centre) / scale).astype(np.float32)


def _least_squares(X: Array, new: Array, answers: Array) -> Array:
    X = X.astype(np.float64)
    # The small ridge keeps columns that repeat each other, such as one-hot ones, from blowing up.
    weights = np.linalg.solve(X.T @ X + np.eye(X.shape[1]), X.T @ (answers - answers.mean()))
    return new @ weights + answers.mean()


def _softmax_regression(X: Array, new: Array, T: Array) -> Array:
    """Nesterov's accelerated descent, with an L2 penalty of 1 / rows."""
    X, new = (np.column_stack([each, np.ones(len(each), np.float32)]) for each in (X, new))
    direction = np.ones(X.shape[1], np.float32)
    for _ in range(20):  # finds the steepest curvature, which sets the longest safe step
        direction = X.T @ (X @ (direction / np.linalg.norm(direction)))
    rate = 1.5 / (float(np.linalg.norm(direction)) + 2)
    W = ahead = np.zeros((X.shape[1], T.shape[1]), np.float32)
    for step in range(LINEAR_STEPS):
        gradient = X.T @ (np.exp(log_softmax(X @ ahead)) - T)
        gradient[:-1] += ahead[:-1]
        previous, W = W, ahead - rate * gradient
        ahead = W + step / (step + 3) * (W - previous)
    return np.exp(log_softmax(new @ W))
