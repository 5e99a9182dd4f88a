"""Where predictions go wrong: between which classes, and on which rows."""

from typing import NamedTuple

import numpy as np

from labapp.engine.arrays import Array
from labapp.tasks.base import Predictions
from labapp.tasks.classification import confidence

MOST_LISTED = 1000


class Confusion:
    """`counts` is [true class, predicted class]. The other arrays have a number for each class."""

    def __init__(self, predictions: Predictions, classes: int) -> None:
        cells = predictions.answers.astype(np.intp) * classes + predictions.guesses
        self.counts = np.bincount(cells, minlength=classes**2).reshape(classes, classes)
        self.right = self.counts.diagonal()
        self.truly, self.called = self.counts.sum(axis=1), self.counts.sum(axis=0)
        with np.errstate(invalid="ignore"):  # a share of no rows is NaN
            self.precision = self.right / self.called  # of those called it, the share that are
            self.recall = self.right / self.truly  # of those that are, the share that were found

    def most_confused(self, among: Array, most: int) -> Array:
        """The classes that take part in the most mistakes, in their usual order."""
        mistakes = (self.truly + self.called - 2 * self.right)[among]
        return np.sort(among[np.argsort(-mistakes, kind="stable")[:most]])


class Listing(NamedTuple):
    places: Array  # in the predictions, the most telling first
    total: int  # how many qualify, listed or not


def worst_mistakes(predictions: Predictions) -> Listing:
    return _largest(predictions.task.mistakes(predictions))


def in_cell(predictions: Predictions, true: int, predicted: int) -> Listing:
    wanted = (predictions.answers == true) & (predictions.guesses == predicted)
    return _largest(confidence(predictions, wanted))


def disagreements(predictions: Predictions, other: Predictions) -> Listing:
    return _largest(predictions.task.disagreements(predictions, other))


def _largest(sizes: Array) -> Listing:
    places = np.flatnonzero(~np.isnan(sizes))
    return Listing(places[np.argsort(-sizes[places], kind="stable")[:MOST_LISTED]], len(places))
