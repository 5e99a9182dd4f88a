"""The score and both kinds of error for each group of rows, and whether a gap is more than luck."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from labapp.data.tables.grouping import Group
from labapp.engine.arrays import Array
from labapp.tasks.base import Predictions, Task
from labapp.tasks.classification import ClassTask
from labapp.tasks.intervals import (
    CONFIDENCE,
    FEWEST_TO_RESAMPLE,
    Estimate,
    bootstrap,
    wilson_in_groups,
)
from labapp.tasks.metrics import ACCURACY, Metric, share
from labapp.tasks.regression import MAE

FEWEST_TO_COMPARE = 10  # rows
WHOLE = "all"


class Error(NamedTuple):
    """A kind of error. Its measure is the mean of `sizes` over the rows where it `applies`."""

    name: str
    sizes: Array
    applies: Array
    style: Metric  # whose figures are written in the same way
    interval: Callable[..., Estimate]

    def among(self, places: Array) -> Array:
        return places[self.applies[places]]


class Scored(NamedTuple):
    group: Group
    scores: tuple[Estimate, ...]  # the headline, then each kind of error


class Gap(NamedTuple):
    """Between one group and all the other rows."""

    deviations: float  # its size, in standard errors
    group: Group
    error: Error
    inside: float
    outside: float


@dataclass(frozen=True, eq=False)
class GroupScores:
    predictions: Predictions
    errors: tuple[Error, ...]
    whole: Scored
    groups: list[Scored]
    gaps: list[Gap]  # every comparison that had enough rows

    @property
    def clear_gap(self) -> Gap | None:
        """The surest gap, if it passes a 5% test with Bonferroni's correction."""
        if not self.gaps:
            return None
        limit = NormalDist().inv_cdf(1 - (1 - CONFIDENCE) / 2 / len(self.gaps))
        surest = max(self.gaps, key=lambda gap: gap.deviations)
        return surest if surest.deviations > limit else None

    def verdict(self, column: str) -> str:
        if len(self.groups) < 2:
            return f"“{column}” does not sort these rows into groups, so there is no gap to judge."
        if not self.gaps:
            return "Too few rows of these groups can be compared to tell a gap from chance."
        if gap := self.clear_gap:
            text = gap.error.style.text
            others = [each.group.name for each in self.groups if each.group is not gap.group]
            rest = f"where it is {others[0]}" if len(others) == 1 else "elsewhere"
            return (
                f"The {gap.error.name} is {text(gap.inside)} where {column} is {gap.group.name} "
                f"and {text(gap.outside)} {rest}: a larger gap than chance would give."
            )
        return (
            "No gap in errors is larger than chance would give, though small groups can hide one."
        )


def rarest_class(task: Task) -> int:
    """In the training rows; in a tie, the last. It is the usual choice for "positive"."""
    assert isinstance(task, ClassTask)
    return len(task.sizes) - 1 - int(task.sizes[::-1].argmin())


def kinds_of_error(predictions: Predictions, positive: int | None) -> tuple[Error, ...]:
    """For the class `positive` against the rest; None is for numbers."""
    guesses, answers = predictions.guesses, predictions.answers
    if positive is None:
        errors, every = guesses - answers, np.ones(len(answers), bool)
        return (
            Error("mean error", errors, every, MAE, bootstrap),
            Error("MAE", np.abs(errors), every, MAE, bootstrap),
        )
    truly = answers == positive
    wrong = (truly != (guesses == positive)).astype(float)
    return (
        Error("false positive rate", wrong, ~truly, ACCURACY, wilson_in_groups),
        Error("false negative rate", wrong, truly, ACCURACY, wilson_in_groups),
    )


def score_groups(
    predictions: Predictions, groups: Sequence[Group], positive: int | None
) -> GroupScores:
    errors, every = kinds_of_error(predictions, positive), np.arange(len(predictions.rows))
    # Rows of one cluster, such as copies or one patient's visits, are right or wrong together.
    clusters = np.unique(predictions.task.dataset.groups(predictions.rows), return_inverse=True)[1]

    def scored(group: Group, part: Predictions) -> Scored:
        measures = (_measure(error, error.among(group.places), clusters) for error in errors)
        has_one_class = positive is not None and (part.answers == part.answers[0]).all()
        is_void = has_one_class and part.task.metric is not ACCURACY  # it needs both classes
        return Scored(group, (Estimate(math.nan) if is_void else part.estimate(), *measures))

    return GroupScores(
        predictions,
        errors,
        scored(Group(WHOLE, every), predictions),
        [scored(group, subset(predictions, group.places)) for group in groups],
        [gap for error in errors for gap in _gaps(error, groups, clusters)],
    )


def subset(predictions: Predictions, places: Array) -> Predictions:
    return replace(
        predictions,
        rows=predictions.rows[places],
        answers=predictions.answers[places],
        values=predictions.values[places],
        guesses=predictions.guesses[places],
        loss=math.nan,
    )


def _measure(error: Error, places: Array, clusters: Array) -> Estimate:
    if not len(places):
        return Estimate(math.nan)
    return error.interval(share, (error.sizes[places], np.ones(len(places))), clusters[places])


def _gaps(error: Error, groups: Sequence[Group], clusters: Array) -> list[Gap]:
    sizes, every = error.sizes, np.flatnonzero(error.applies)
    if not len(every):
        return []

    def own_variance(places: Array) -> float:
        """Of the mean over these rows."""
        sums = np.bincount(clusters[places], sizes[places] - sizes[places].mean())
        return float(sums @ sums) / len(places) ** 2

    for_one_row = max(own_variance(every) * len(every), float(sizes[every].var()))

    def variance(places: Array) -> float:
        """A small group can look steady by luck, so it never counts as steadier than the whole."""
        return max(own_variance(places), for_one_row / len(places))

    def is_enough(places: Array) -> bool:
        independent = int(np.count_nonzero(np.bincount(clusters[places])))
        return len(places) >= FEWEST_TO_COMPARE and independent >= FEWEST_TO_RESAMPLE

    gaps = []
    for group in groups:
        inside = error.among(group.places)
        outside = np.setdiff1d(every, inside, assume_unique=True)
        if is_enough(inside) and is_enough(outside):
            means = float(sizes[inside].mean()), float(sizes[outside].mean())
            spread = math.sqrt(variance(inside) + variance(outside))
            gaps.append(Gap(abs(means[0] - means[1]) / (spread or math.inf), group, error, *means))
    if len(groups) == len(gaps) == 2:  # one comparison, seen from both sides
        return [max(gaps, key=lambda gap: abs(gap.inside))]
    return gaps
