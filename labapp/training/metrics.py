"""How well a network does on some rows."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from labapp.data.dataset import Dataset
from labapp.engine.arrays import Array
from labapp.engine.network import Network

ROWS_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class Predictions:
    """A network's, or a baseline's, answers beside the true ones."""

    rows: Array
    answers: Array
    values: Array  # (rows, classes) probabilities, or (rows,) numbers in the target's units
    loss: float = math.nan

    @property
    def are_classes(self) -> bool:
        return self.values.ndim == 2

    @cached_property
    def guesses(self) -> Array:
        return self.values.argmax(axis=1) if self.are_classes else self.values

    @property
    def right(self) -> Array:
        return self.guesses == self.answers

    @property
    def rmse(self) -> float:
        with np.errstate(all="ignore"):
            return float(np.sqrt(np.mean((self.values - self.answers) ** 2)))

    @property
    def score(self) -> float:
        """Accuracy, or R²: the share of the answers' variance that is explained."""
        if not len(self.rows):
            return math.nan
        if self.are_classes:
            return np.count_nonzero(self.right) / len(self.rows)
        spread = float(self.answers.std())
        error = self.rmse / spread if spread else math.nan
        return 1 - error * error

    def metrics(self) -> dict[str, float]:
        if not len(self.rows):
            return {}
        return (
            {"accuracy": self.score} if self.are_classes else {"r2": self.score, "rmse": self.rmse}
        )


def evaluate(network: Network, dataset: Dataset, rows: Array) -> Predictions:
    starts = range(0, max(len(rows), 1), ROWS_AT_ONCE)
    scores = np.concatenate(
        [network.scores(dataset.inputs(rows[at : at + ROWS_AT_ONCE])) for at in starts]
    )
    answers = dataset.answers[rows]
    # A class that training never met counts as a mistake, but has no output to take a loss from.
    known = dataset.goal.classes
    mask = answers < known if known and len(dataset.classes) > known else None
    with np.errstate(all="ignore"):
        loss, _ = network.loss.mean(scores, dataset.target.encode(answers, scores.shape[-1]), mask)
        values = dataset.target.decode(network.loss.predict(scores))
    return Predictions(rows, answers, values, loss if len(rows) else math.nan)


def spread_sample(rows: Array, most: int) -> Array:
    """At most this many of the rows, evenly spread, and the same ones every time."""
    return rows if len(rows) <= most else rows[np.arange(most) * len(rows) // most]
