"""Simple rules, fitted on the same training rows, that a network has to beat to be worth its cost."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from labapp.background import pause_point
from labapp.data.dataset import Dataset
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.split import spread_sample
from labapp.engine.arrays import Array
from labapp.engine.losses import one_hot, softmax

COMMONEST = "commonest class"
NEAREST = "nearest class average"
MEAN = "mean"
LINEAR = "linear model"
BAG = "bag of words"
FITTING_BUDGET = 2e7  # multiplications in one pass of the linear classifier; more rows are sampled
FEWEST_SAMPLED, MOST_SAMPLED = 5000, 50_000
LINEAR_STEPS = 300
RIDGES = (0, 0.01, 0.1, 1, 10, 100)
VALUES_AT_ONCE = 2_000_000  # rows go through in pieces, so that memory does not grow with them

Rule = Callable[[Array], Array]  # from inputs to scores or numbers


def _applied(rule: Rule, dataset: Dataset, rows: Array) -> Array:
    return np.concatenate([rule(X) for X, _ in _pieces(dataset, rows)])


@dataclass(frozen=True, eq=False)
class Ones:
    """A matrix of zeros, but for a 1 at each (row, column)."""

    rows: Array
    columns: Array
    shape: tuple[int, int]

    @property
    def T(self) -> "Ones":
        return Ones(self.columns, self.rows, self.shape[::-1])

    def __matmul__(self, other: Array) -> Array:
        if other.ndim == 2:
            return np.column_stack([self @ column for column in other.T])
        return np.bincount(self.rows, other[self.columns], self.shape[0])


def bag_of_words(dataset: SentenceDataset, rows: Array) -> Ones:
    """Whether each text holds each word of the vocabulary, then a column of ones for the bias."""
    width, texts = len(dataset.encoder.vocabulary) + 1, np.arange(len(rows))
    indices = dataset.encoded[dataset.words.places(rows), 0]
    cells = np.unique(np.repeat(texts, dataset.words.lengths[rows]) * width + indices)
    cells = np.append(cells, texts * width + width - 1)
    return Ones(cells // width, cells % width, (len(rows), width))


def bag_model(dataset: SentenceDataset, classes: int, rows: Array) -> Array:
    """A linear model of which words a text holds."""
    per_row = 10 * dataset.encoder.typical_length * classes
    train = _affordable_rows(dataset, per_row)
    T = one_hot(dataset.answers[train], classes)
    W = _descend(bag_of_words(dataset, train), T, per_row)
    return softmax(bag_of_words(dataset, rows) @ W)


def _pieces(dataset: Dataset, rows: Array) -> Iterator[tuple[Array, Array]]:
    """Flat inputs and their answers."""
    size = 1 + VALUES_AT_ONCE // (dataset.baseline_width + len(dataset.classes))
    for start in range(0, len(rows), size):
        pause_point()
        part = rows[start : start + size]
        yield dataset.baseline_inputs(part), dataset.answers[part]


def _standardiser(dataset: Dataset, rows: Array) -> Rule:
    """So that the baseline is fair even when the student has switched scaling off."""
    centre = sum(X.sum(axis=0, dtype=np.float64) for X, _ in _pieces(dataset, rows)) / len(rows)
    squares, largest = np.zeros_like(centre), np.zeros_like(centre)
    is_one_hot = np.ones_like(centre, np.bool_)
    for X, _ in _pieces(dataset, rows):
        is_one_hot &= ((X == 0) | (X == 1)).all(axis=0)
        squares += ((X - centre) ** 2).sum(axis=0)
        largest = np.maximum(largest, np.abs(X).max(axis=0))
    # A dim pixel is not blown up, and a category or a constant input is left as it is.
    scale = np.maximum(np.sqrt(squares / len(rows)), np.where(largest <= 1, 0.3, 0))
    scale[is_one_hot | (scale == 0)] = 1
    return lambda X: (X - centre) / scale


def nearest_scores(dataset: Dataset, classes: int) -> Rule:
    """Minus the squared distance to each class's average, less a part that all classes share."""
    sizes = np.bincount(dataset.answers[dataset.split.train], minlength=classes)
    averages = np.zeros((len(sizes), dataset.baseline_width))
    for X, answers in _pieces(dataset, dataset.split.train):
        for answer in np.unique(answers):
            averages[answer] += X[answers == answer].sum(axis=0, dtype=np.float64) / sizes[answer]
    lengths = (averages**2).sum(axis=1)
    return lambda X: 2 * (X @ averages.T) - lengths


def nearest_average(dataset: Dataset, classes: int, rows: Array) -> Array:
    scores = _applied(nearest_scores(dataset, classes), dataset, rows)
    return np.eye(scores.shape[1], dtype=np.float32)[scores.argmax(axis=1)]


def least_squares(dataset: Dataset, rows: Array) -> Array:
    """With the ridge penalty that predicts left-out training rows best: none, for an exact line."""
    train, width = dataset.split.train, dataset.baseline_width
    standardised, mean = _standardiser(dataset, train), dataset.answers[train].mean()
    centred = dataset.answers[train] - mean
    if len(train) < width:
        X = standardised(dataset.baseline_inputs(train))
        _, lengths, directions = np.linalg.svd(X, full_matrices=False)
        variances, directions, towards = lengths**2, directions.T, X.T @ centred
    else:
        products, towards = np.zeros((width, width)), np.zeros(width)
        for inputs, answers in _pieces(dataset, train):
            X = standardised(inputs)
            products += X.T @ X
            towards += X.T @ (answers - mean)
        variances, directions = np.linalg.eigh(products)
    # Columns that repeat each other, such as one-hot ones, leave directions with no variance.
    varies = variances > 1e-10 * variances.max()
    variances, directions = variances[varies], directions[:, varies]
    along = directions.T @ towards

    def cross_validated_error(ridge: float) -> float:
        """Generalised cross-validation: close to leaving each row out in turn, with no refitting."""
        kept = variances / (variances + ridge)
        error = max(centred @ centred - (along**2 / variances) @ (kept * (2 - kept)), 0)
        freedom = len(train) - 1 - kept.sum()
        return float(error / freedom**2) if freedom >= 1 - 1e-9 else math.inf

    weights = directions @ (along / (variances + min(RIDGES, key=cross_validated_error)))
    return _applied(lambda X: standardised(X) @ weights + mean, dataset, rows)


def linear_scores(dataset: Dataset, classes: int) -> Rule:
    per_row = dataset.baseline_width * classes
    train = _affordable_rows(dataset, per_row)
    standardised = _standardiser(dataset, train)

    def with_ones(inputs: Array) -> Array:
        return np.column_stack([standardised(inputs), np.ones(len(inputs))]).astype(np.float32)

    X = _applied(with_ones, dataset, train)
    W = _descend(X, one_hot(dataset.answers[train], classes), per_row)
    return lambda inputs: with_ones(inputs) @ W


def softmax_regression(dataset: Dataset, classes: int, rows: Array) -> Array:
    return softmax(_applied(linear_scores(dataset, classes), dataset, rows))


def _affordable_rows(dataset: Dataset, per_row: int) -> Array:
    most = int(np.clip(FITTING_BUDGET / per_row, FEWEST_SAMPLED, MOST_SAMPLED))
    return spread_sample(dataset.split.train, most)


def _descend(X: Array | Ones, T: Array, per_row: int) -> Array:
    """Nesterov's accelerated descent, with an L2 penalty of 1 / rows. X ends in a column of ones."""
    direction = np.linspace(1, 2, X.shape[1], dtype=np.float32)
    for _ in range(20):  # finds the steepest curvature, which sets the longest safe step
        direction = X.T @ (X @ (direction / np.linalg.norm(direction)))
    rate = 1.5 / (float(np.linalg.norm(direction)) + 2)
    W = ahead = np.zeros((X.shape[1], T.shape[1]), np.float32)
    # Hundreds of inputs times hundreds of classes would take minutes, so they get fewer steps.
    affordable = int(10 * LINEAR_STEPS * FITTING_BUDGET / (len(T) * per_row))
    for step in range(min(LINEAR_STEPS, max(20, affordable))):
        pause_point()
        gradient = X.T @ (softmax(X @ ahead) - T)
        gradient[:-1] += ahead[:-1]
        previous, W = W, ahead - rate * gradient
        ahead = W + step / (step + 3) * (W - previous)
    return W
