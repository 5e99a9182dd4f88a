"""The results of varying one setting, and what can honestly be concluded from them."""

import math
from statistics import fmean, stdev
from typing import NamedTuple, Self

from pydantic import Field, NonNegativeInt, model_validator

from labapp.engine.settings import Settings
from labapp.errors import LabError
from labapp.files import csv_text
from labapp.project.experiments.variables import MOST_VALUES, Value, Variable
from labapp.project.project import Project
from labapp.tasks import METRICS, Metric, MetricKey
from labapp.words import counted

MOST_SEEDS = 20
TELLING_ROWS = 4  # a difference of fewer validation rows than this may be chance


class Trial(Settings):
    """One value trained with one seed, and scored on the validation rows."""

    place: NonNegativeInt  # among the sweep's values
    seed: NonNegativeInt
    score: float | None = None
    loss: float | None = None
    rows: NonNegativeInt = 0
    failure: str = ""


class Outcome(NamedTuple):
    """All the trials of one value."""

    value: Value
    text: str
    scores: list[float]
    losses: list[float]
    failures: list[str]


def spread(numbers: list[float]) -> float:
    return stdev(numbers) if len(numbers) > 1 else 0


class Sweep(Settings):
    project: Project
    variable: Variable
    values: tuple[Value, ...] = Field(min_length=1, max_length=MOST_VALUES)
    seeds: int = Field(ge=1, le=MOST_SEEDS)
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
    def planned(self) -> int:
        return len(self.values) * self.seeds

    def outcomes(self) -> list[Outcome]:
        found = [Outcome(v, self.variable.text(self.project, v), [], [], []) for v in self.values]
        for trial in self.trials:
            if trial.score is None or trial.loss is None:
                found[trial.place].failures.append(trial.failure)
            else:
                found[trial.place].scores.append(trial.score)
                found[trial.place].losses.append(trial.loss)
        return found

    def best(self) -> Outcome | None:
        """A value that ever failed comes last, and the loss breaks ties."""
        scored = [each for each in self.outcomes() if each.scores]
        if not scored or self.variable.moves_the_split:
            return None
        gain = self.metric.gain
        return min(
            scored,
            key=lambda o: (bool(o.failures), gain(0, round(fmean(o.scores), 9)), fmean(o.losses)),
        )

    def _may_be_noise(self, one: Outcome, other: Outcome) -> bool:
        seeds = min(len(one.scores), len(other.scores))
        if seeds < 2:
            return True
        freedom = 2 * (seeds - 1)
        t = 1.96 + 2.37 / freedom + 4.6 / freedom**2  # close to Student's t for 95%
        error = math.sqrt(sum(spread(o.scores) ** 2 / len(o.scores) for o in (one, other)))
        few_rows = TELLING_ROWS / self.validation_rows if self.metric.style == "percent" else 0
        return self.metric.gain(fmean(one.scores), fmean(other.scores)) <= max(t * error, few_rows)

    @property
    def validation_rows(self) -> int:
        return max([1, *(trial.rows for trial in self.trials)])

    def conclusion(self) -> str:
        outcomes, best, said = self.outcomes(), self.best(), []
        if self.variable.moves_the_split:
            said.append("Each value is scored on other rows, so the values are not comparable.")
        elif best:
            mean = fmean(best.scores)
            label, figure = self.metric.label, self.metric.text(mean)
            said.append(f"{best.text} did best, with a mean {label} of {figure}.")
            others = [each for each in outcomes if each.scores and each.value != best.value]
            close = [each.text for each in others if self._may_be_noise(best, each)]
            worse = [each.text for each in others if each.text not in close]
            if len(best.scores) < 2:
                said.append("One seed cannot tell a real difference from noise.")
            elif close:
                said.append(f"Its difference from {_listed(close)} may be only noise.")
            if worse:
                said.append(f"{_listed(worse)} did clearly worse.")
        failed: dict[str, list[str]] = {}
        for each in outcomes:
            if each.failures:
                failed.setdefault(each.failures[0], []).append(each.text)
        return " ".join([*said, *(f"With {_listed(v)}: {why}" for why, v in failed.items())])

    def extent(self) -> str:
        if len(self.trials) < self.planned:
            return f"{len(self.trials)} of {self.planned} runs"
        return counted(self.seeds, "seed")

    def csv(self) -> str:
        scores = (f"Validation {each}" for each in (self.metric.label, "loss", "rows"))
        texts = [each.text for each in self.outcomes()]
        rows = (
            [texts[each.place], each.seed, each.score, each.loss, each.rows, each.failure]
            for each in sorted(self.trials, key=lambda each: each.place)
        )
        return csv_text([[self.variable.title, "Seed", *scores, "Failure"], *rows])


def _listed(texts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(texts[:-1]), texts[-1]]))
