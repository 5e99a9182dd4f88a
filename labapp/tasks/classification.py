"""Classification: the answer is one of a few classes, and the network gives each a probability."""

from typing import Any, ClassVar

import numpy as np

from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.targets import ClassTarget
from labapp.design.goal import Goal
from labapp.engine.arrays import Array
from labapp.tasks import baselines
from labapp.tasks.base import Columns, Predictions, Task
from labapp.tasks.metrics import ACCURACY, Metric


class ClassTask(Task):
    """An answer is a class's index. An index past `classes` is a class that training never met."""

    metrics: ClassVar[tuple[Metric, ...]] = (ACCURACY,)
    worst_title = "Most confident mistakes"
    differs_title = "Disagrees with"
    remark_title = "how sure"

    @property
    def classes(self) -> tuple[str, ...]:
        """Those that the network can give."""
        assert isinstance(self.dataset.target, ClassTarget)
        return self.dataset.target.classes

    @property
    def goal(self) -> Goal:
        return Goal(self.dataset.input_shape, len(self.classes))

    def output_names(self, outputs: int) -> list[str]:
        """A lone output stands for the second class."""
        return list(self.classes[-outputs:])

    def encode(self, answers: Array) -> Array:
        return answers.astype(np.intp)

    def targets(self, rows: Array) -> tuple[Array, Array | None]:
        """A class that training never met is a mistake, but has no output to take a loss from."""
        T = self.encode(self.answers(rows))
        return T, np.less(T, len(self.classes)) if self.dataset.unmet_classes else None

    def decode(self, outputs: Array) -> Array:
        """One probability per class."""
        return outputs if outputs.shape[-1] > 1 else np.concatenate([1 - outputs, outputs], axis=-1)

    def guesses(self, values: Array, counts: Array | None = None) -> Array:
        return values.argmax(axis=-1)

    def baselines(self, rows: Array) -> dict[str, Array]:
        sizes = np.bincount(self.answers(self.dataset.split.train), minlength=len(self.classes))
        shape = len(self.answers(rows)), len(sizes)
        return {baselines.COMMONEST: np.broadcast_to(sizes / sizes.sum(), shape)}

    def mistakes(self, predictions: Predictions) -> Array:
        return confidence(predictions, ~predictions.right)

    def disagreements(self, predictions: Predictions, other: Predictions) -> Array:
        return confidence(predictions, predictions.guesses != other.guesses)

    def answer_text(self, answer: Any) -> str:
        return self.dataset.classes[int(answer)]

    def value_text(self, value: Array) -> str:
        return f"{super().value_text(value)} · {value.max():.0%} sure"

    def outputs_text(self, outputs: int) -> str:
        return "one per class" if outputs > 1 else super().outputs_text(outputs)

    def remark(self, value: Array, answer: Any) -> str:
        return f"{value.max():.1%}"

    def explanation(self, predictions: Predictions) -> str:
        right, count = np.count_nonzero(predictions.right), len(predictions.rows)
        return f"{right:,} of {count:,}. {super().explanation(predictions)}"

    def columns(self, values: Array, guesses: Array) -> Columns:
        shares = values.astype(float).round(7).T.tolist()
        columns: Columns = {"prediction": [self.classes[index] for index in guesses]}
        return columns | {f"P({c})": each for c, each in zip(self.classes, shares, strict=True)}


def confidence(predictions: Predictions, wanted: Array) -> Array:
    """The probability of each wanted guess, and NaN for the others."""
    given = predictions.values[np.arange(len(wanted)), predictions.guesses]
    return np.where(wanted, np.nan_to_num(given), np.nan)


class Classification(ClassTask):
    """One class for each example."""

    name = "classification"

    def baselines(self, rows: Array) -> dict[str, Array]:
        return super().baselines(rows) | {
            baselines.NEAREST: baselines.nearest_average(self.dataset, len(self.classes), rows),
            baselines.LINEAR: baselines.softmax_regression(self.dataset, len(self.classes), rows),
        }


class TextClassification(Classification):
    name = "text-classification"
    dataset: SentenceDataset

    def baselines(self, rows: Array) -> dict[str, Array]:
        bag = baselines.bag_model(self.dataset, len(self.classes), rows)
        return ClassTask.baselines(self, rows) | {baselines.BAG: bag}
