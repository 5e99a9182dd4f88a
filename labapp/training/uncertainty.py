"""A score comes from a sample of rows, so another sample would give another. How different?"""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from labapp.training.metrics import Predictions

CONFIDENCE = 0.95
RESAMPLES = 1000
MOST_BUNDLES = 400
FEWEST_TO_RESAMPLE = 5


class Estimate(NamedTuple):
    """A measured value, and its 95% interval. The ends are NaN if there is none."""

    value: float
    low: float = math.nan
    high: float = math.nan

    @property
    def has_range(self) -> bool:
        return math.isfinite(self.low) and math.isfinite(self.high)

    def overlaps(self, other: "Estimate") -> bool:
        return not (self.low > other.high or other.low > self.high)


class Scored(NamedTuple):
    predictions: Predictions
    score: Estimate  # entity F1, accuracy or R²
    rmse: Estimate | None = None


def scored(predictions: Predictions) -> Scored:
    if not predictions.are_classes:
        return Scored(predictions, *bootstrap(predictions))
    if predictions.entities:
        return Scored(predictions, entity_bootstrap(predictions))
    return Scored(predictions, wilson(int(predictions.right.sum()), len(predictions.rows)))


def wilson(right: int, count: int) -> Estimate:
    """Wilson's interval for a share. Unlike the usual ±, it holds up near 0% and 100%."""
    if not count:
        return Estimate(math.nan)
    z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    centre = (right + z * z / 2) / (count + z * z)
    reach = z * math.sqrt(right * (count - right) / count + z * z / 4) / (count + z * z)
    return Estimate(right / count, max(0.0, centre - reach), min(1.0, centre + reach))


def bootstrap(predictions: Predictions) -> tuple[Estimate, Estimate]:
    """R² and RMSE, and how they vary when the rows are drawn again with replacement."""
    count = len(predictions.rows)
    if count < FEWEST_TO_RESAMPLE:
        return Estimate(predictions.score), Estimate(predictions.rmse)
    bundle, drawn = _draws(count)
    centred = predictions.answers - predictions.answers.mean()
    with np.errstate(all="ignore"):
        errors = (predictions.values - predictions.answers) ** 2
        rows, error, total, squares = (
            np.bincount(bundle, each)[drawn].sum(axis=1)
            for each in (np.ones(count), errors, centred, centred**2)
        )
        variation = squares - total**2 / rows
        r2 = (1 - error / variation)[variation > 1e-9 * squares]  # equal answers have no R²
        return _middle(predictions.score, r2), _middle(predictions.rmse, np.sqrt(error / rows))


def entity_bootstrap(predictions: Predictions) -> Estimate:
    """Whole sentences are drawn again, since the words of one are not separate pieces of luck."""
    sentences, sentence = np.unique(predictions.rows, return_inverse=True)
    if len(sentences) < FEWEST_TO_RESAMPLE or not predictions.entities:
        return Estimate(predictions.score)
    bundle, drawn = _draws(len(sentences))
    right, called, truly = (
        np.bincount(bundle[sentence], marks >= 0)[drawn].sum(axis=1)
        for marks in predictions.entities.marks
    )
    return _middle(predictions.score, 2 * right / np.maximum(called + truly, 1))


def _draws(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's bundle, and the bundles of each new sample."""
    random = np.random.default_rng(0)
    # The scores are made of sums, and random bundles of rows make a sum vary as single rows do.
    # Drawing bundles therefore takes the same time however many rows there are.
    bundles = min(count, MOST_BUNDLES)
    return random.permutation(count) % bundles, random.integers(bundles, size=(RESAMPLES, bundles))


def _middle(value: float, resampled: np.ndarray) -> Estimate:
    if not len(resampled):
        return Estimate(value)
    return Estimate(value, *np.quantile(resampled, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]))
