"""A forecast: from a window of the past, the network gives the next few values of a series."""

from typing import Any

import numpy as np

from labapp.data.dataset import Example
from labapp.data.series.dataset import SeriesDataset
from labapp.data.split import spread_sample
from labapp.design.goal import Goal
from labapp.engine.arrays import Array
from labapp.tasks.base import Columns, Predictions, Task, rounded
from labapp.tasks.baselines import LINEAR
from labapp.tasks.regression import MAE, R2, RMSE
from labapp.words import brief, counted

SAME_AS_LAST, SEASONAL = "same as last", "seasonal"
VALUES_FITTED = 5_000_000  # by the linear model; with more, it takes a sample of the windows


class Forecast(Task):
    """Answers and values have a column for each step ahead, and are in the series' own units.

    `decode` alone gives only the distance from the window's origin: its last value, as a rule.
    """

    name = "forecast"
    metrics = (RMSE, MAE, R2)  # R² flatters any forecast of a series with a trend
    remark_title = "forecast − true"
    dataset: SeriesDataset

    @property
    def goal(self) -> Goal:
        return Goal(self.dataset.input_shape, numbers=self.dataset.choice.horizon)

    def output_names(self, outputs: int) -> list[str]:
        return [f"{self.dataset.target.name} (t + {ahead + 1})" for ahead in range(outputs)]

    def encode(self, answers: Array) -> Array:
        """Of distances from the origin."""
        return (answers / self.dataset.encoder.target.scale).astype(np.float32)

    def targets(self, rows: Array) -> tuple[Array, Array | None]:
        return self.encode(
            self.dataset.levels(self.answers(rows)) - self.dataset.origins(rows)
        ), None

    def example_targets(self, example: Example) -> Array | None:
        if example.answer is None:
            return None
        levels = self.dataset.levels(np.array([example.answer]))
        return self.encode(levels - self.dataset.origin_of(example.raw[None]))

    def decode(self, outputs: Array) -> Array:
        return outputs.astype(np.float64) * self.dataset.encoder.target.scale

    def decode_for(self, example: Example, outputs: Array) -> Array:
        origin = self.dataset.origin_of(example.raw[None])
        return self.dataset.from_levels(self.decode(outputs) + origin)[0]

    def kept(self, values: Array, rows: Array) -> Array:
        return self.dataset.from_levels(values + self.dataset.origins(rows))

    def baselines(self, rows: Array) -> dict[str, Array]:
        dataset, ahead = self.dataset, np.arange(1, self.dataset.choice.horizon + 1)
        ends = dataset.grid.step_of[rows][:, None]
        rules = {SAME_AS_LAST: dataset.filled[ends + 0 * ahead]}
        if season := dataset.encoder.season:
            back = ends + ahead - season * -(-ahead // season)  # in the last season that has passed
            known = back >= dataset.first_known
            rules[SEASONAL] = dataset.filled[np.where(known, back, ends)]
        return rules | {LINEAR: self._linear(rows)}

    def _linear(self, rows: Array) -> Array:
        """Least squares on the same window, which is also called an autoregression."""
        dataset, size = self.dataset, np.prod(self.dataset.input_shape)
        train = spread_sample(dataset.split.train, int(VALUES_FITTED // size) + 1)
        centre = dataset.encoder.target.centre

        def design(some: Array) -> Array:
            windows = dataset.windows(some)
            windows[..., 0] = (
                dataset.levels(windows[..., 0]) - centre
            ) / dataset.encoder.input_scale
            return np.column_stack([windows.reshape(len(some), size), np.ones(len(some))])

        answers = dataset.levels(self.answers(train)) - centre
        weights = np.linalg.lstsq(design(train), answers, rcond=1e-9)[0]
        pieces = np.array_split(rows, int(len(rows) * size // VALUES_FITTED) + 1)
        return dataset.from_levels(np.vstack([design(some) @ weights for some in pieces]) + centre)

    def details(self, predictions: Predictions) -> dict[str, dict[str, float]]:
        errors = np.sqrt(np.mean((predictions.values - predictions.answers) ** 2, axis=0))
        by_step = {f"t + {ahead}": float(error) for ahead, error in enumerate(errors, 1)}
        return {"rmse_by_step": by_step} if len(by_step) > 1 else {}

    def mistakes(self, predictions: Predictions) -> Array:
        return np.abs(predictions.values - predictions.answers).mean(axis=1)

    def disagreements(self, predictions: Predictions, other: Predictions) -> Array:
        return np.abs(predictions.values - other.values).mean(axis=1)

    def answer_text(self, answer: Any) -> str:
        return "; ".join(brief(each, 4) for each in answer[:3]) + "; …" * (len(answer) > 3)

    def outputs_text(self, outputs: int) -> str:
        return "one per step ahead" if outputs > 1 else "the next value"

    def remark(self, value: Array, answer: Any) -> str:
        return self.answer_text(value - answer)

    def explanation(self, predictions: Predictions) -> str:
        horizon = self.dataset.choice.horizon
        ahead = "up to " * (horizon > 1) + counted(horizon, self.dataset.grid.unit)
        return f"A typical error, {ahead} ahead. {super().explanation(predictions)}"

    def columns(self, values: Array, guesses: Array) -> Columns:
        return {"prediction": rounded(values.ravel())}
