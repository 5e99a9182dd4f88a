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
    score: Estimate  # accuracy or R²
    rmse: Estimate | None = None


def scored(predictions: Predictions) -> Scored:
    if not predictions.are_classes:
        return Scored(predictions, *bootstrap(predictions))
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
    random = np.random.default_rng(0)
    # Both scores are made of sums, and random bundles of rows make a sum vary as single rows do.
    # Drawing bundles therefore takes the same time however many rows there are.
    bundles = min(count, MOST_BUNDLES)
    bundle = random.permutation(count) % bundles
    drawn = random.integers(bundles, size=(RESAMPLES, bundles))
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


def _middle(value: float, resampled: np.ndarray) -> Estimate:
    if not len(resampled):
        return Estimate(value)
    return Estimate(value, *np.quantile(resampled, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]))
