"""Where predictions go wrong: between which classes, and on which rows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from labapp.engine.arrays import Array
from labapp.tasks.base import Predictions
from labapp.tasks.classification import confidence

MOST_LISTED = 1000


@dataclass(frozen=True, eq=False)
class Confusion:
    counts: Array  # [true class, predicted class]

    @classmethod
    def of(cls, predictions: Predictions, classes: int) -> "Confusion":
        cells = predictions.answers.astype(np.intp) * classes + predictions.guesses
        return cls(np.bincount(cells, minlength=classes**2).reshape(classes, classes))

    @property
    def right(self) -> Array:
        return self.counts.diagonal()

    @property
    def truly(self) -> Array:
        return self.counts.sum(axis=1)

    @property
    def called(self) -> Array:
        return self.counts.sum(axis=0)

    @property
    def precision(self) -> Array:
        """Of the rows called each class, the share that truly are. NaN if none was."""
        with np.errstate(invalid="ignore"):
            return self.right / self.called

    @property
    def recall(self) -> Array:
        """Of the rows that truly are each class, the share that were found. NaN if none is."""
        with np.errstate(invalid="ignore"):
            return self.right / self.truly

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
