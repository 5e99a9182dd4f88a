"""A score comes from a sample of rows, so another sample would give another. How different?

Rows of one group, such as the words of a sentence or the days of a week in a series, tend to be right
or wrong together. So a group counts as one piece of luck, however many rows it has.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from labapp.engine.arrays import Array

CONFIDENCE = 0.95
RESAMPLES = 1000
MOST_BUNDLES = 400
MOST_RANKS = 300
FEWEST_TO_RESAMPLE = 5


@dataclass(frozen=True, eq=False)
class Binned:
    """A term with many sums, such as one for each class. Each answer adds to one of them."""

    bins: Array
    size: int
    amounts: Array | None = None  # 1 for each answer, by default

    def sum(self) -> Array:
        return np.bincount(self.bins, self.amounts, self.size)


Term = Array | Binned  # what each answer adds to a sum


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


def bootstrap(of_sums: Callable[..., Array], terms: Sequence[Term], groups: Array) -> Estimate:
    """How a score varies when the groups are drawn again with replacement."""
    value = float(of_sums(*(each.sum() for each in terms)))
    distinct, group = np.unique(groups, return_inverse=True)
    if len(distinct) < FEWEST_TO_RESAMPLE:
        return Estimate(value)
    bundle_of_group, times_drawn = _draws(len(distinct))
    bundle = bundle_of_group[group]
    resampled = of_sums(*(times_drawn @ _sums_by(bundle, each) for each in terms))
    if not len(resampled := resampled[~np.isnan(resampled)]):
        return Estimate(value)
    return Estimate(value, *np.quantile(resampled, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]))


@lru_cache(maxsize=2)
def _draws(groups: int) -> tuple[Array, Array]:
    """Each group's bundle, and how often each resample draws each bundle.

    Random bundles of groups make a sum vary as single groups do. Drawing bundles therefore takes
    the same time however many rows there are.
    """
    random, bundles = np.random.default_rng(0), min(groups, MOST_BUNDLES)
    bundle_of_group = random.permutation(groups) % bundles
    drawn = random.integers(bundles, size=(RESAMPLES, bundles))
    return bundle_of_group, np.array([np.bincount(each, None, bundles) for each in drawn], float)


def _sums_by(bundle: Array, term: Term) -> Array:
    if not isinstance(term, Binned):
        return np.bincount(bundle, term)
    size = (int(bundle.max()) + 1) * term.size
    return np.bincount(bundle * term.size + term.bins, term.amounts, size).reshape(-1, term.size)


def bootstrap_of_counts(
    of_sums: Callable[..., Array], terms: Sequence[Term], groups: Array
) -> Estimate:
    """A perfect score is perfect in every resample. That gives no range, and not a certain one."""
    score = bootstrap(of_sums, terms, groups)
    return score if score.high > score.low else Estimate(score.value)


def bootstrap_of_ranks(
    of_sums: Callable[..., Array], terms: Sequence[Binned], groups: Array
) -> Estimate:
    """Neighbouring ranks are merged, to keep it quick. The range is moved to the exact value."""
    sums = [each.sum() for each in terms]
    value = float(of_sums(*sums))
    if terms[0].size > MOST_RANKS:
        # Each class is cut into equal parts, so that a rare one keeps its detail.
        along = np.mean([each.cumsum() / max(each.sum(), 1) for each in sums], axis=0)
        merged = (along * (MOST_RANKS - 1)).astype(np.intp)
        terms = [Binned(merged[each.bins], MOST_RANKS, each.amounts) for each in terms]
    rough = bootstrap_of_counts(of_sums, terms, groups)
    return Estimate(value, *np.clip(np.array(rough[1:]) + value - rough.value, 0, 1))


def interval_of_mean_share(
    of_sums: Callable[..., Array], terms: Sequence[Binned], groups: Array
) -> Estimate:
    """The bootstrap, but never narrower than the classes' Wilson intervals combined.

    A class with five examples, all right, is right in every resample, although five prove little.
    """
    score = bootstrap(of_sums, terms, groups)
    if not score.has_range:
        return score
    counts = zip(*(each.sum() for each in terms), strict=True)
    shares = np.array([wilson(right, count) for right, count in counts if count])
    below, above = np.linalg.norm(shares[:, 1:] - shares[:, :1], axis=0) / len(shares)
    low, high = min(score.low, score.value - below), max(score.high, score.value + above)
    return Estimate(score.value, low, high)
