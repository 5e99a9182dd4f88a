"""Scores in which a rare class counts as much as a common one."""

from typing import Any

import numpy as np

from labapp.engine.arrays import Array
from labapp.tasks.intervals import Binned, bootstrap_of_counts, interval_of_mean_share
from labapp.tasks.metrics import Metric, Tally, Terms, share


def _recalls(predictions: Any) -> Terms:
    answers, classes = predictions.answers, len(predictions.task.dataset.classes)
    return Binned(answers, classes, predictions.right), Binned(answers, classes)


def _mean_share(parts: Array, wholes: Array) -> Array:
    """Over the classes that are there."""
    return share(parts, wholes).sum(axis=-1) / (wholes > 0).sum(axis=-1)


def _tallies(predictions: Any) -> Terms:
    """The right, the called and the true examples of each class that F1 is about."""
    answers, guesses, task = predictions.answers, predictions.guesses, predictions.task
    if task.positive is None:
        right, truly = _recalls(predictions)
        return right, Binned(guesses, len(task.dataset.classes)), truly
    called, is_positive = guesses == task.positive, answers == task.positive
    alone = np.zeros(len(answers), np.intp)
    return [Binned(alone, 1, each) for each in (called & is_positive, called, is_positive)]


def _mean_f1(right: Array, called: Array, truly: Array) -> Array:
    return _mean_share(2 * right, called + truly)


def positive_tally(predictions: Any) -> Tally:
    """Of the rarer of two classes."""
    return Tally(*(int(each.sum()[0]) for each in _tallies(predictions)))


BALANCED_ACCURACY = Metric(
    "balanced_accuracy",
    "balanced accuracy",
    _recalls,
    _mean_share,
    interval=interval_of_mean_share,
    at_most_one=True,
)
F1 = Metric("f1", "F1", _tallies, _mean_f1, interval=bootstrap_of_counts, at_most_one=True)
