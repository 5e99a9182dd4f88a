"""A score comes from a sample of rows, so another sample would give another. How different?

Rows of one group, such as the words of a sentence or the days of a week in a series, tend to be right
or wrong together. So a group counts as one piece of luck, however many rows it has.
"""

import math
from collections.abc import Callable, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from labapp.engine.arrays import Array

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


def wilson(right: float, count: float) -> Estimate:
    """Wilson's interval for a share. Unlike the usual ±, it holds up near 0% and 100%."""
    if not count:
        return Estimate(math.nan)
    z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    centre = (right + z * z / 2) / (count + z * z)
    reach = z * math.sqrt(right * (count - right) / count + z * z / 4) / (count + z * z)
    return Estimate(right / count, max(0.0, centre - reach), min(1.0, centre + reach))


def wilson_in_groups(_: Callable[..., Array], terms: Sequence[Array], groups: Array) -> Estimate:
    """The rows count as fewer, by as much as their groups make the share vary more."""
    group = np.unique(groups, return_inverse=True)[1]
    right, sizes = (np.bincount(group, each) for each in terms)
    count, share = float(sizes.sum()), float(right.sum() / sizes.sum())
    if 0 < share < 1:
        design_effect = np.sum((right - share * sizes) ** 2) / (count * share * (1 - share))
    else:
        design_effect = count / len(sizes)
    count /= max(1.0, round(float(design_effect), 9))
    return wilson(share * count, count)._replace(value=share)


def bootstrap(of_sums: Callable[..., Array], terms: Sequence[Array], groups: Array) -> Estimate:
    """How a score varies when the groups are drawn again with replacement."""
    value = float(of_sums(*(np.sum(each) for each in terms)))
    distinct, group = np.unique(groups, return_inverse=True)
    if len(distinct) < FEWEST_TO_RESAMPLE:
        return Estimate(value)
    # Random bundles of groups make a sum vary as single groups do. Drawing bundles therefore takes
    # the same time however many rows there are.
    random, bundles = np.random.default_rng(0), min(len(distinct), MOST_BUNDLES)
    bundle = (random.permutation(len(distinct)) % bundles)[group]
    drawn = random.integers(bundles, size=(RESAMPLES, bundles))
    resampled = of_sums(*(np.bincount(bundle, each)[drawn].sum(axis=1) for each in terms))
    if not len(resampled := resampled[~np.isnan(resampled)]):
        return Estimate(value)
    return Estimate(value, *np.quantile(resampled, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]))
