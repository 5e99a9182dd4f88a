"""How well the probabilities put one class above the other, whatever the threshold."""

import math
from typing import Any, NamedTuple

import numpy as np

from labapp.engine.arrays import Array
from labapp.tasks.intervals import Binned, bootstrap_of_ranks
from labapp.tasks.metrics import Metric, Tally, Terms, share

RECALLS = 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.99  # that a threshold can be picked for


def scores_of(predictions: Any) -> tuple[Array, Array]:
    """The probability given to the rarer class, and whether each example is of that class."""
    positive = predictions.task.positive
    return np.nan_to_num(predictions.values[:, positive]), predictions.answers == positive


def _ranks(predictions: Any) -> Terms:
    """The positives and the negatives by rank, from the highest score. Ties share a rank."""
    scores, is_positive = scores_of(predictions)
    distinct, rank = np.unique(-scores, return_inverse=True)
    return Binned(rank, len(distinct), is_positive), Binned(rank, len(distinct), ~is_positive)


def _auc(positives: Array, negatives: Array) -> Array:
    """How often a positive outranks a negative. A tie counts as a half."""
    above = positives.cumsum(axis=-1) - positives / 2
    return np.vecdot(above, negatives) / (positives.sum(axis=-1) * negatives.sum(axis=-1))


def _average_precision(positives: Array, negatives: Array) -> Array:
    """The mean precision at each positive's score. It does not interpolate, which would flatter."""
    precision = share(positives.cumsum(axis=-1), (positives + negatives).cumsum(axis=-1))
    return np.vecdot(precision, positives) / positives.sum(axis=-1)


AUC = Metric("auc", "AUC", _ranks, _auc, "decimal", interval=bootstrap_of_ranks, at_most_one=True)
AVERAGE_PRECISION = Metric(
    "average_precision",
    "average precision",
    _ranks,
    _average_precision,
    "decimal",
    interval=bootstrap_of_ranks,
    at_most_one=True,
)


class Ranking(NamedTuple):
    """What happens with each distinct score as the threshold, from the highest down."""

    thresholds: Array
    found: Array  # true positives
    false_alarms: Array  # false positives

    @classmethod
    def of(cls, predictions: Any) -> "Ranking":
        scores, is_positive = scores_of(predictions)
        distinct, rank = np.unique(-scores, return_inverse=True)
        counts = (np.bincount(rank, each).cumsum() for each in (is_positive, ~is_positive))
        return cls(-distinct, *counts)

    @property
    def has_both_classes(self) -> bool:
        return bool(len(self.found) and self.found[-1] and self.false_alarms[-1])

    @property
    def tally(self) -> Tally:
        """Of arrays, with a number for each threshold."""
        counts: Any = self.found, self.found + self.false_alarms, self.found[-1]
        return Tally(*counts)

    @property
    def false_positive_rate(self) -> Array:
        return self.false_alarms / self.false_alarms[-1]

    def roc(self) -> tuple[Array, Array]:
        """The false and the true positive rate."""
        return np.append(0, self.false_positive_rate), np.append(0, self.tally.recall)

    def precision_recall(self) -> tuple[Array, Array]:
        """Recall and precision as steps, so that the area below them is the average precision."""
        tally = self.tally
        return np.append(0, tally.recall).repeat(2)[1:-1], tally.precision.repeat(2)

    def best_threshold(self, key: str) -> float:
        """For the metric with this key."""
        tally = self.tally
        merits = {"f1": tally.f1, "balanced_accuracy": tally.recall - self.false_positive_rate}
        return self._just_below(int(merits[key].argmax()))

    def threshold_for_recall(self, recall: float) -> float:
        """The highest that is expected to find this share of the positives in new rows.

        A new positive is as likely to fall in any of the n + 1 gaps around the n known ones. So
        finding k of those finds k / (n + 1) of new ones on average, and not k / n.
        """
        positives = self.found[-1]
        needed = min(math.ceil(round(recall * (positives + 1), 6)), positives)
        return self._just_below(int(np.searchsorted(self.found, needed)))

    def _just_below(self, place: int) -> float:
        """A short number between this score and the next lower one."""
        low, high = np.append(self.thresholds, 0).astype(float)[[place + 1, place]]
        middle = float(low + high) / 2
        rounded = (round(middle, decimals) for decimals in range(2, 9))
        return next((each for each in rounded if low < each < high), float(high))
