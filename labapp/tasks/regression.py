"""Regression: the answer is a number. The network learns it scaled, and it is scored in its units."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from labapp.data.tables.names import spoken
from labapp.data.targets import NumberTarget
from labapp.design.goal import Goal
from labapp.engine.arrays import Array
from labapp.tasks import baselines
from labapp.tasks.base import Columns, Predictions, Task, rounded
from labapp.tasks.metrics import Metric, Terms
from labapp.words import brief


def _outputs(predictions: Predictions) -> Iterator[tuple[Array, Array]]:
    """The true answers and the errors of each output. Most networks have one."""
    answers = predictions.answers.reshape(len(predictions.answers), -1)
    return zip(answers.T, (predictions.values.reshape(answers.shape) - answers).T, strict=True)


def _squares(predictions: Predictions) -> Terms:
    terms = []
    for answers, errors in _outputs(predictions):
        centred = answers - answers.mean()
        terms += [np.ones(len(errors)), errors**2, centred, centred**2]
    return terms


def _distances(predictions: Predictions) -> Terms:
    return [each for _, e in _outputs(predictions) for each in (np.ones(len(e)), np.abs(e))]


def _mean_over_outputs(score: Callable[..., Array], terms: int) -> Callable[..., Array]:
    def mean(*sums: Array) -> Array:
        return np.mean([score(*sums[at : at + terms]) for at in range(0, len(sums), terms)], axis=0)

    return mean


def _r2(count: Array, error: Array, total: Array, squares: Array) -> Array:
    """The share of the answers' variance that is explained. Equal answers have none."""
    variation = squares - total**2 / count
    return np.where(variation > 1e-9 * squares, 1 - error / variation, np.nan)


_RMSE = _mean_over_outputs(lambda count, error, *_: np.sqrt(error / count), 4)
R2 = Metric("r2", "R²", _squares, _mean_over_outputs(_r2, 4), "decimal", at_most_one=True)
RMSE = Metric("rmse", "RMSE", _squares, _RMSE, "amount", False)
MAE = Metric(
    "mae", "MAE", _distances, _mean_over_outputs(lambda n, far: far / n, 2), "amount", False
)


class Regression(Task):
    name = "regression"
    metrics = (R2, RMSE, MAE)
    remark_title = "predicted − true"  # the course's Y − T, in the target's own units

    @property
    def target(self) -> NumberTarget:
        assert isinstance(self.dataset.target, NumberTarget)
        return self.dataset.target

    @property
    def goal(self) -> Goal:
        return Goal(self.dataset.input_shape, None)

    def output_names(self, outputs: int) -> list[str]:
        return [self.target.name]

    def encode(self, answers: Array) -> Array:
        return self.target.scaled(answers[..., None]).astype(np.float32)

    def decode(self, outputs: Array) -> Array:
        """The prediction in the target's own units."""
        return self.target.unscaled(outputs[..., 0].astype(np.float64))

    def baselines(self, rows: Array) -> dict[str, Array]:
        return {
            baselines.MEAN: np.full(len(rows), self.answers(self.dataset.split.train).mean()),
            baselines.LINEAR: self._linear(rows),
        }

    def _linear(self, rows: Array) -> Array:
        """It may use the logarithm if the network does, and does so if that fits training better."""
        dataset, log = self.dataset, self.target.log
        if log is None:
            return baselines.least_squares(dataset, rows)
        train, logged = (
            dataset.split.train,
            dataset.with_answers(self.target, log.of(dataset.answers)),
        )
        both = np.concatenate([train, rows])
        fits = (
            baselines.least_squares(dataset, both),
            log.undone(baselines.least_squares(logged, both)),
        )
        best = min(fits, key=lambda fit: np.sum((fit[: len(train)] - self.answers(train)) ** 2))
        return best[len(train) :]

    def mistakes(self, predictions: Predictions) -> Array:
        return np.abs(predictions.values - predictions.answers)

    def disagreements(self, predictions: Predictions, other: Predictions) -> Array:
        return np.abs(predictions.values - other.values)

    def answer_text(self, answer: Any) -> str:
        return brief(answer, 4)

    def remark(self, value: Array, answer: Any) -> str:
        return brief(float(value - answer), 4)

    def amount(self, value: float) -> str:
        """With the target's unit."""
        return f"{brief(value)} {spoken(self.target.name)[1]}".strip()

    def explanation(self, predictions: Predictions) -> str:
        score, rmse = predictions.estimate(R2), predictions.estimate(RMSE)
        error = (
            f"The mean absolute error (MAE) is {self.amount(predictions.estimate(MAE).value)}. "
            f"A typical error (RMSE) is {self.amount(rmse.value)}."
        )
        if not score.has_range:
            return f"{error} {super().explanation(predictions)}"
        return (
            f"{error} On new examples like these, expect an RMSE of {brief(rmse.low)} to "
            f"{self.amount(rmse.high)}, and an R² of {R2.range_text(score)}."
        )

    def columns(self, values: Array, guesses: Array) -> Columns:
        return {"prediction": rounded(values)}
