"""Judges a forecast. Every error is measured against "same as last" in the same stretch of time."""

import math
from functools import cached_property

import numpy as np

from labapp.data.series.dataset import SeriesDataset
from labapp.engine.arrays import Array
from labapp.tasks import scoring
from labapp.tasks.base import Predictions
from labapp.tasks.forecast import SAME_AS_LAST
from labapp.teaching.coach import fixes
from labapp.teaching.coach.case import Case
from labapp.teaching.coach.verdict import Fix, Verdict
from labapp.words import brief

NO_BETTER = f"The forecast is no better than “{SAME_AS_LAST}”"
SLIGHT = 0.02  # a share of an error. A gain this small counts only if luck cannot explain it.
OFTEN = 0.1  # a share of the held-out values


class ForecastCase(Case):
    dataset: SeriesDataset
    guessing_headline = f"{NO_BETTER}."

    @property
    def targets(self) -> Array:
        return self.task.targets(self.rows)[0]

    @property
    def gap(self) -> float:
        """A wilder stretch of time makes every forecast's errors larger, and that is no fault."""
        last = self.baselines[0]
        if not (last.score and last.held_out):
            return super().gap
        return self.held_out_score / last.held_out - self.train_score / last.score

    @cached_property
    def rivals(self) -> dict[str, Predictions]:
        """The Test page's baselines, on the same windows as `held_out`."""
        return scoring.baselines(self.task, self.held_out.rows)

    @property
    def best_rival(self) -> str:
        return min(self.rivals, key=lambda name: self.rivals[name].score)

    def beats(self, one: Predictions, other: Predictions) -> bool:
        """Clearly, or slightly but in one stretch of time after another."""
        if not one.score < (1 - SLIGHT) * other.score:
            return False
        saved = (other.values - other.answers) ** 2 - (one.values - one.answers) ** 2
        by_stretch = np.bincount(self.dataset.groups(one.rows), saved.sum(axis=1))
        is_steady = by_stretch.mean() * math.sqrt(len(by_stretch) - 1) > 2 * by_stretch.std()
        return is_steady or self.is_far_behind(other, one)

    def is_far_behind(self, one: Predictions, other: Predictions) -> bool:
        return one.score > (1 + self.held_out_margin) * other.score

    @property
    def notes(self) -> list[str]:
        if not self.can_compare:
            return []
        named = self.metric.named
        rules = ", ".join(f"“{name}” {named(each.score)}" for name, each in self.rivals.items())
        return [f"On held-out windows the network scores {named(self.held_out.score)}; {rules}."]

    @property
    def can_compare(self) -> bool:
        return self.is_over and len(self.dataset.split.held_out) > 0


def out_of_range(case: ForecastCase) -> Verdict | None:
    if case.dataset.choice.as_changes or not case.can_compare:
        return None
    known, asked = case.task.answers(case.dataset.split.train), case.held_out.answers
    low, high = known.min(), known.max()
    share = np.mean((asked < low) | (asked > high))
    if share < OFTEN or not case.beats(case.rivals[case.best_rival], case.held_out):
        return None
    return Verdict(
        "out of range",
        "The series leaves the range that the network was trained on.",
        (
            f"In training, “{case.dataset.target.name}” runs from {brief(low, 4)} to "
            f"{brief(high, 4)}. {share:.0%} of the held-out values lie outside that.",
            "A network knows little about values that it has never seen. The changes from the "
            "last value stay in much the same range, however far the series goes.",
        ),
        Fix("Predict the change", fixes.data(as_changes=True)),
    )


def unpredictable(case: ForecastCase) -> Verdict | None:
    if not case.can_compare:
        return None
    last = case.rivals[SAME_AS_LAST]
    if any(case.beats(each, last) for each in (case.held_out, *case.rivals.values())):
        return None
    evidence = (
        "No other baseline clearly beats it either. The series behaves like a random walk: its "
        "past says nothing about its next change, so the last value is the best forecast.",
        "The forecast can still seem to follow the truth, because it is the truth one step late.",
    )
    if not case.is_far_behind(case.held_out, last):
        return Verdict("baseline", f"{NO_BETTER}, but nothing is wrong with the network.", evidence)
    if case.gain(case.train_score, case.baselines[0].score) <= 0:
        return None  # it fails on its training windows too, and a later check says why
    why = "The network does worse still, because it has fitted chance patterns in its training windows."
    return Verdict("baseline", f"{NO_BETTER}: there is only noise to learn.", (*evidence, why))


def beaten(case: ForecastCase) -> Verdict | None:
    if not case.can_compare:
        return None
    if not case.beats(case.held_out, case.rivals[SAME_AS_LAST]):
        headline = case.guessing_headline
    elif case.is_far_behind(case.held_out, case.rivals[case.best_rival]):
        headline = f"The baseline “{case.best_rival}” does clearly better than the network."
    else:
        return None
    return Verdict("baseline", headline, (case.comparison(),))
