"""Whether a difference between two sets of scores is more than luck, for a conclusion in words."""

import math
from collections.abc import Sequence
from statistics import fmean, stdev

from labapp.tasks import Metric

TELLING_ROWS = 4  # a difference of fewer rows than this may be chance
FEWEST_FOLDS = 3  # to judge a difference by


def spread(numbers: Sequence[float]) -> float:
    return stdev(numbers) if len(numbers) > 1 else 0


def few_rows(metric: Metric, rows: int) -> float:
    """A difference in a share that a few lucky rows could make."""
    return TELLING_ROWS / max(rows, 1) if metric.style == "percent" else 0


def _student_t(freedom: int) -> float:
    return 1.96 + 2.37 / freedom + 4.6 / freedom**2  # close to Student's t for 95%


def beats_over_seeds(metric: Metric, one: list[float], other: list[float], rows: int) -> bool:
    """A t-test, for scores on the same rows."""
    seeds = min(len(one), len(other))
    if seeds < 2:
        return False
    error = math.sqrt(sum(spread(each) ** 2 / len(each) for each in (one, other)))
    needed = max(_student_t(2 * (seeds - 1)) * error, few_rows(metric, rows))
    return metric.gain(fmean(one), fmean(other)) > needed


def beats_over_folds(
    metric: Metric, one: dict[int, float], other: dict[int, float], rows: int
) -> bool:
    """A paired t-test. Nadeau and Bengio's correction allows for the folds' shared training rows."""
    gains = [metric.gain(score, other[fold]) for fold, score in one.items() if fold in other]
    folds = len(gains)
    if folds < FEWEST_FOLDS:
        return False
    error = spread(gains) * math.sqrt(1 / folds + 1 / (folds - 1))
    t, least = _student_t(folds - 1), few_rows(metric, rows)
    # A rival that is far behind on every fold is worse, however wildly its own scores vary.
    is_far_ahead = min(gains) > max(t * spread([*one.values()]), least)
    return is_far_ahead or fmean(gains) > max(t * error, least)
