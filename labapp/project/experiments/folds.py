"""The results of a cross-validation, and what can honestly be concluded from them."""

from statistics import fmean

from pydantic import Field, NonNegativeInt

from labapp.engine.settings import Settings
from labapp.files import csv_text
from labapp.project.experiments.noise import beats_over_folds, spread
from labapp.project.experiments.tokens import Tokens
from labapp.project.project import Project
from labapp.tasks import METRICS, Metric, MetricKey
from labapp.words import counted, listed

NETWORK = "network"


class FoldResult(Settings):
    """One network, trained from fresh weights and scored on rows that it never met."""

    training_rows: NonNegativeInt = 0
    rows: NonNegativeInt = 0  # how many answers were scored
    scores: dict[str, dict[MetricKey, float | None]] = Field(default_factory=dict)  # by model
    loss: float | None = None  # the network's
    details: dict[str, dict[str, float]] = Field(default_factory=dict)  # as `Task.details`
    failure: str = ""
    tokens: Tokens | None = None

    def score(self, model: str, metric: Metric) -> float | None:
        return self.scores.get(model, {}).get(metric.key)


class CrossValidation(Settings):
    project: Project
    data_name: str
    data_key: str
    metric_key: MetricKey
    folds: tuple[FoldResult, ...] = Field(min_length=2)

    @property
    def metric(self) -> Metric:
        return METRICS[self.metric_key]

    @property
    def models(self) -> list[str]:
        """The network, and then the baselines."""
        return list(dict.fromkeys([NETWORK, *(name for f in self.folds for name in f.scores)]))

    @property
    def metrics(self) -> list[Metric]:
        """The headline comes first."""
        keys = (key for fold in self.folds for scores in fold.scores.values() for key in scores)
        return [METRICS[key] for key in dict.fromkeys([self.metric_key, *keys])]

    def scores(self, model: str, metric: Metric) -> dict[int, float]:
        """By fold, counted from 1. A fold that gave no score is left out."""
        found = enumerate((fold.score(model, metric) for fold in self.folds), 1)
        return {number: score for number, score in found if score is not None}

    def summary(self, model: str, metric: Metric) -> str:
        """The mean and the standard deviation, such as "98.0% ± 1.3%"."""
        if not (scores := [*self.scores(model, metric).values()]):
            return "–"
        return f"{metric.text(fmean(scores))} ± {metric.text(spread(scores))}"

    def conclusion(self, metric: Metric) -> str:
        said = []
        if scores := [*self.scores(NETWORK, metric).values()]:
            said.append(
                f"Mean {metric.label} {self.summary(NETWORK, metric)}; the folds range from "
                f"{metric.text(min(scores))} to {metric.text(max(scores))}."
            )
            said.append(self._beside_baselines(metric))
        return " ".join(filter(None, [*said, self.gaps(metric)]))

    def beside_baseline(self, metric: Metric) -> str:
        """Such as "RMSE 27,548 (linear model 38,581)"."""
        ours, rival = self.scores(NETWORK, metric), self._best_baseline(metric)
        said = f"{metric.title} {metric.text(fmean(ours.values()) if ours else None)}"
        if rival:
            said += f" ({rival} {metric.text(fmean(self.scores(rival, metric).values()))})"
        return said

    def _best_baseline(self, metric: Metric) -> str:
        scored = {name: found for name in self.models[1:] if (found := self.scores(name, metric))}
        return max(scored, key=lambda n: metric.gain(fmean(scored[n].values()), 0), default="")

    def gaps(self, metric: Metric) -> str:
        """Says which folds the mean leaves out, and why."""
        missing: dict[str, list[str]] = {}
        for number, fold in enumerate(self.folds, 1):
            if fold.score(NETWORK, metric) is None:
                why = fold.failure or f"The rows give no {metric.label}."
                missing.setdefault(why, []).append(str(number))
        return " ".join(
            f"No score for fold{'s' * (len(numbers) > 1)} {listed(numbers)}: {why}"
            for why, numbers in missing.items()
        )

    def _beside_baselines(self, metric: Metric) -> str:
        ours, rows = self.scores(NETWORK, metric), sum(fold.rows for fold in self.folds)
        if not (name := self._best_baseline(metric)):
            return ""
        theirs = self.scores(name, metric)
        best = f"the best baseline ({name}, {metric.text(fmean(theirs.values()))})"
        if beats_over_folds(metric, ours, theirs, rows):
            return f"That is clearly better than {best}."
        if beats_over_folds(metric, theirs, ours, rows):
            return f"That is clearly worse than {best}."
        return f"Any difference from {best} may be only noise."

    def extent(self) -> str:
        return counted(len(self.folds), "fold")

    def csv(self) -> str:
        metrics = self.metrics
        headings = ["Model", "Fold", *(metric.title for metric in metrics)]
        adds_loss = "Loss" not in headings  # a text has it among its scores
        headings += ["Loss"] * adds_loss
        rows: list[list[object]] = [[*headings, "Training examples", "Answers scored", "Failure"]]
        for model in self.models:
            for number, fold in enumerate(self.folds, 1):
                loss, failure = (fold.loss, fold.failure) if model == NETWORK else (None, "")
                scores = [fold.score(model, metric) for metric in metrics] + [loss] * adds_loss
                rows.append([model, number, *scores, fold.training_rows, fold.rows, failure])
        return csv_text(rows)
