"""The results of varying one setting, and what can honestly be concluded from them."""

from statistics import fmean
from typing import NamedTuple, Self

from pydantic import Field, NonNegativeInt, model_validator

from labapp.engine.settings import Settings
from labapp.errors import LabError
from labapp.files import csv_text
from labapp.project.experiments.noise import (
    FEWEST_FOLDS,
    beats_over_folds,
    beats_over_seeds,
    few_rows,
)
from labapp.project.experiments.tokens import Tokens, any_differ
from labapp.project.experiments.variables import MOST_VALUES, Value, Variable
from labapp.project.project import Project
from labapp.tasks import METRICS, Metric, MetricKey
from labapp.words import counted, listed

MOST_SEEDS = 20
MOST_FOLDS = 10
WIDEST_TIE = 0.02  # however few the rows, shares that are further apart do not tie


class Trial(Settings):
    """One value trained with one seed, and scored on one fold of the training pool."""

    place: NonNegativeInt  # among the sweep's values
    seed: NonNegativeInt
    fold: NonNegativeInt = 0
    score: float | None = None
    loss: float | None = None
    rows: NonNegativeInt = 0
    failure: str = ""
    other_scores: dict[MetricKey, float | None] = Field(default_factory=dict)
    tokens: Tokens | None = None


class Outcome(NamedTuple):
    """All the trials of one value."""

    value: Value
    text: str
    scores: list[float]
    losses: list[float]
    failures: list[str]
    folds: list[int]  # that each score is from

    def by_fold(self) -> dict[int, float]:
        pairs = list(zip(self.folds, self.scores, strict=True))
        return {fold: fmean(s for f, s in pairs if f == fold) for fold in set(self.folds)}


class Sweep(Settings):
    project: Project
    variable: Variable
    values: tuple[Value, ...] = Field(min_length=1, max_length=MOST_VALUES)
    seeds: int = Field(ge=1, le=MOST_SEEDS)
    folds: int = Field(default=1, ge=1, le=MOST_FOLDS)  # 1 stands for a single validation slice
    data_name: str
    metric_key: MetricKey
    trials: tuple[Trial, ...] = ()

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        try:
            for value in self.values:
                self.variable.applied(self.project, value)
        except LabError as error:
            raise ValueError(str(error)) from error
        if any(trial.place >= len(self.values) for trial in self.trials):
            raise ValueError("a trial has no value")
        return self

    @property
    def metric(self) -> Metric:
        return METRICS[self.metric_key]

    @property
    def other_metrics(self) -> list[Metric]:
        keys = dict.fromkeys(key for trial in self.trials for key in trial.other_scores)
        return [METRICS[key] for key in keys]

    def other_means(self, place: int) -> dict[str, str]:
        """One value's mean of each other score, by the score's title."""
        means = {}
        for metric in self.other_metrics:
            found = (t.other_scores.get(metric.key) for t in self.trials if t.place == place)
            scores = [score for score in found if score is not None]
            means[metric.title] = metric.text(fmean(scores)) if scores else "–"
        return means

    @property
    def planned(self) -> int:
        return len(self.values) * self.seeds * self.folds

    def outcomes(self) -> list[Outcome]:
        found = [
            Outcome(v, self.variable.text(self.project, v), [], [], [], []) for v in self.values
        ]
        for trial in self.trials:
            if trial.score is None or trial.loss is None:
                found[trial.place].failures.append(trial.failure)
            else:
                found[trial.place].scores.append(trial.score)
                found[trial.place].losses.append(trial.loss)
                found[trial.place].folds.append(trial.fold)
        return found

    @property
    def why_not_comparable(self) -> str:
        """Empty if the values can be ranked."""
        if self.variable.moves_the_split:
            return "Each value is scored on other rows"
        if self.variable.changes_the_question:
            return "A larger value makes the task harder"
        by_fold = ({t.tokens for t in self.trials if t.fold == fold} for fold in range(self.folds))
        return "Each value has its own vocabulary" if any(map(any_differ, by_fold)) else ""

    def _leaders(self) -> list[Outcome]:
        """The values that tie for the top score. One that ever failed leads only if all did."""
        scored = [each for each in self.outcomes() if each.scores]
        if not scored or self.why_not_comparable:
            return []
        scored = [each for each in scored if not each.failures] or scored
        gains = [self.metric.gain(fmean(each.scores), 0) for each in scored]
        tie = min(few_rows(self.metric, self.validation_rows), WIDEST_TIE)
        tie = 0 if self.variable.changes_the_loss else tie
        return [o for o, gain in zip(scored, gains, strict=True) if max(gains) - gain <= tie + 1e-9]

    def best(self) -> Outcome | None:
        return min(self._leaders(), key=lambda each: fmean(each.losses), default=None)

    def _may_be_noise(self, one: Outcome, other: Outcome) -> bool:
        metric, rows = self.metric, self.validation_rows
        if self.folds > 1:
            return not beats_over_folds(metric, one.by_fold(), other.by_fold(), rows)
        return not beats_over_seeds(metric, one.scores, other.scores, rows)

    @property
    def validation_rows(self) -> int:
        """In all the folds together."""
        sizes: dict[int, int] = {}
        for trial in self.trials:
            sizes[trial.fold] = max(sizes.get(trial.fold, 0), trial.rows)
        return sum(sizes.values())

    def conclusion(self) -> str:
        outcomes, best, said = self.outcomes(), self.best(), []
        if obstacle := self.why_not_comparable:
            said.append(f"{obstacle}, so the values are not comparable.")
        elif best:
            mean = fmean(best.scores)
            label, figure = self.metric.label, self.metric.text(mean)
            said.append(f"{best.text} did best, with a mean {label} of {figure}.")
            if tied := [each.text for each in self._leaders() if each.value != best.value]:
                said.append(f"It ties with {listed(tied)}, and has the lowest loss.")
            others = [each for each in outcomes if each.scores and each.value != best.value]
            close = [each.text for each in others if self._may_be_noise(best, each)]
            worse = [each.text for each in others if each.text not in close]
            close = [text for text in close if text not in tied]
            if self.folds > 1 and len(set(best.folds)) < FEWEST_FOLDS:
                said.append("So few folds cannot tell a real difference from noise.")
            elif len(best.scores) < 2:
                said.append("One seed cannot tell a real difference from noise.")
            elif close:
                said.append(f"Its difference from {listed(close)} may be only noise.")
            if worse:
                said.append(f"{listed(worse)} did clearly worse.")
        failed: dict[str, list[str]] = {}
        for each in outcomes:
            if each.failures:
                failed.setdefault(each.failures[0], []).append(each.text)
        return " ".join([*said, *(f"With {listed(v)}: {why}" for why, v in failed.items())])

    def extent(self) -> str:
        if len(self.trials) < self.planned:
            return f"{len(self.trials)} of {self.planned} runs"
        seeds = counted(self.seeds, "seed")
        return f"{self.folds} folds × {seeds}" if self.folds > 1 else seeds

    def csv(self) -> str:
        scores = (f"Validation {each}" for each in (self.metric.label, "loss", "rows"))
        texts, others = [each.text for each in self.outcomes()], self.other_metrics
        rows = (
            [
                texts[each.place],
                each.seed,
                each.score,
                each.loss,
                each.rows,
                each.failure,
                each.fold + 1,
                *(each.other_scores.get(metric.key) for metric in others),
            ]
            for each in sorted(self.trials, key=lambda each: each.place)
        )
        more = (f"Validation {metric.label}" for metric in others)
        return csv_text([[self.variable.title, "Seed", *scores, "Failure", "Fold", *more], *rows])
