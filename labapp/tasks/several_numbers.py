"""Several numbers at once. Each is scaled and scored alone, and the headline is their mean R²."""

from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from labapp.data.targets import NumberTarget, NumberTargets
from labapp.design.goal import Goal
from labapp.engine.arrays import Array
from labapp.tasks.base import Columns, Predictions, Task, rounded
from labapp.tasks.regression import R2, Regression
from labapp.words import brief

# Their ranges are worked out in a job, and then shown by the window.
_BY_TARGET: WeakKeyDictionary[Predictions, dict[str, Predictions]] = WeakKeyDictionary()
MOST_NAMED = 4


def one_output(predictions: Predictions, place: int) -> Predictions:
    """Of predictions with a column for each output."""
    answers, values = predictions.answers[:, place], predictions.values[:, place]
    return replace(predictions, answers=answers, values=values, guesses=values)


class SeveralNumbers(Task):
    name = "several-numbers"
    metrics = (R2,)  # errors in different units have no mean
    remark_title = "predicted − true"

    @property
    def each_target(self) -> tuple[NumberTarget, ...]:
        assert isinstance(self.dataset.target, NumberTargets)
        return self.dataset.target.each

    def alone(self, place: int) -> Regression:
        """The task of predicting only this one of the numbers."""
        return Regression(
            self.dataset.with_answers(self.each_target[place], self.dataset.answers[:, place])
        )

    @property
    def goal(self) -> Goal:
        return Goal(self.dataset.input_shape, numbers=len(self.each_target))

    def output_names(self, outputs: int) -> list[str]:
        return [target.name for target in self.each_target]

    def encode(self, answers: Array) -> Array:
        scaled = [target.scaled(answers[..., k]) for k, target in enumerate(self.each_target)]
        return np.stack(scaled, axis=-1).astype(np.float32)

    def decode(self, outputs: Array) -> Array:
        outputs = outputs.astype(np.float64)
        values = [target.unscaled(outputs[..., k]) for k, target in enumerate(self.each_target)]
        return np.stack(values, axis=-1)

    def baselines(self, rows: Array) -> dict[str, Array]:
        each = [self.alone(place).baselines(rows) for place in range(len(self.each_target))]
        return {name: np.column_stack([one[name] for one in each]) for name in each[0]}

    def by_target(self, predictions: Predictions) -> dict[str, Predictions]:
        if predictions not in _BY_TARGET:
            _BY_TARGET[predictions] = {
                target.name: replace(one_output(predictions, place), task=self.alone(place))
                for place, target in enumerate(self.each_target)
            }
        return _BY_TARGET[predictions]

    def details(self, predictions: Predictions) -> dict[str, dict[str, float]]:
        parts = self.by_target(predictions)
        return {
            f"{metric.key}_by_target": {name: metric.value(part) for name, part in parts.items()}
            for metric in Regression.metrics
        }

    def mistakes(self, predictions: Predictions) -> Array:
        """In scaled units, so that no number counts for more just because it is large."""
        gaps = self.encode(predictions.values) - self.encode(predictions.answers)
        return np.linalg.norm(gaps, axis=1)

    def disagreements(self, predictions: Predictions, other: Predictions) -> Array:
        return np.linalg.norm(self.encode(predictions.values) - self.encode(other.values), axis=1)

    def answer_text(self, answer: Any) -> str:
        return "; ".join(brief(each, 4) for each in answer)

    def outputs_text(self, outputs: int) -> str:
        return "one per target"

    def remark(self, value: Array, answer: Any) -> str:
        return self.answer_text(value - answer)

    def explanation(self, predictions: Predictions) -> str:
        parts = self.by_target(predictions).items()
        each = [f"{name} {R2.text(part.with_ranges().score)}" for name, part in parts]
        named = f": {', '.join(each)}" if len(each) <= MOST_NAMED else ""
        return f"The mean over {len(each)} targets{named}. {super().explanation(predictions)}"

    def submitted(self, columns: Columns) -> Columns:
        return {each.name: columns[f"prediction({each.name})"] for each in self.each_target}

    def columns(self, values: Array, guesses: Array) -> Columns:
        return {
            f"prediction({target.name})": rounded(values[:, place])
            for place, target in enumerate(self.each_target)
        }
