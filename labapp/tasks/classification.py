"""Classification: the answer is one of a few classes, and the network gives each a probability."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from labapp.data.dataset import Dataset
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.targets import ClassTarget
from labapp.design.goal import Goal
from labapp.engine.arrays import Array
from labapp.tasks import baselines
from labapp.tasks.base import PLAIN, Columns, Policy, Predictions, Task
from labapp.tasks.class_scores import BALANCED_ACCURACY, F1
from labapp.tasks.metrics import ACCURACY, Metric
from labapp.tasks.ranking import AUC, AVERAGE_PRECISION

DOMINANT_SHARE = 0.8  # of the training rows
_SIZES: WeakKeyDictionary[Dataset, Array] = WeakKeyDictionary()  # a task is made for every score


class ClassTask(Task):
    """An answer is a class's index. An index past `classes` is a class that training never met."""

    metrics: tuple[Metric, ...] = (ACCURACY,)
    worst_title = "Most confident mistakes"
    differs_title = "Disagrees with"
    remark_title = "how sure"

    @property
    def classes(self) -> tuple[str, ...]:
        """Those that the network can give."""
        assert isinstance(self.dataset.target, ClassTarget)
        return self.dataset.target.classes

    @property
    def sizes(self) -> Array:
        """How many training answers each class has."""
        dataset = self.dataset
        if dataset not in _SIZES:
            answers = self.answers(dataset.split.train).astype(np.intp)
            _SIZES[dataset] = np.bincount(answers, minlength=len(self.classes))
        return _SIZES[dataset]

    @property
    def balancing_weights(self) -> Array:
        """With these, every class has the same total weight in the training rows."""
        sizes = self.sizes
        return (sizes > 0) * sizes.sum() / np.maximum(np.count_nonzero(sizes) * sizes, 1)

    @property
    def class_weights(self) -> Array | None:
        return self.balancing_weights if self.policy.balances_loss and self.sizes.any() else None

    @property
    def goal(self) -> Goal:
        return Goal(self.dataset.input_shape, len(self.classes), pictures=self.dataset.stored)

    def output_names(self, outputs: int) -> list[str]:
        """A lone output stands for the second class."""
        return list(self.classes[-outputs:])

    def encode(self, answers: Array) -> Array:
        return answers.astype(np.intp)

    def targets(self, rows: Array) -> tuple[Array, Array | None]:
        """A class that training never met is a mistake, but has no output to take a loss from."""
        T = self.encode(self.answers(rows))
        if (weights := self.class_weights) is not None:
            return T, np.append(weights, 0).astype(np.float32).take(T, mode="clip")
        return T, np.less(T, len(self.classes)) if self.dataset.unmet_classes else None

    def decode(self, outputs: Array) -> Array:
        """One probability per class."""
        return outputs if outputs.shape[-1] > 1 else np.concatenate([1 - outputs, outputs], axis=-1)

    def guesses(self, values: Array, counts: Array | None = None) -> Array:
        return values.argmax(axis=-1)

    def baselines(self, rows: Array) -> dict[str, Array]:
        sizes = self.sizes
        shape = len(self.answers(rows)), len(sizes)
        return {baselines.COMMONEST: np.broadcast_to(sizes / sizes.sum(), shape)}

    def mistakes(self, predictions: Predictions) -> Array:
        return confidence(predictions, ~predictions.right)

    def disagreements(self, predictions: Predictions, other: Predictions) -> Array:
        return confidence(predictions, predictions.guesses != other.guesses)

    def answer_text(self, answer: Any) -> str:
        return self.dataset.classes[int(answer)]

    def value_text(self, value: Array) -> str:
        return f"{super().value_text(value)} · {self._given(value):.0%} sure"

    def _given(self, value: Array) -> float:
        """The probability of the class that is the answer."""
        return float(value.max())

    def outputs_text(self, outputs: int) -> str:
        return "one per class" if outputs > 1 else super().outputs_text(outputs)

    def remark(self, value: Array, answer: Any) -> str:
        return f"{self._given(value):.1%}"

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


def _reweighted(probabilities: Array, weights: Array) -> Array:
    weighted = probabilities * (weights + 1e-12)
    return weighted / weighted.sum(axis=-1, keepdims=True)


class Classification(ClassTask):
    """One class for each example."""

    name = "classification"
    metrics: tuple[Metric, ...] = (ACCURACY, BALANCED_ACCURACY, F1, AUC, AVERAGE_PRECISION)

    def __init__(self, dataset: Dataset, policy: Policy = PLAIN) -> None:
        super().__init__(dataset, policy)
        accuracies = ACCURACY, BALANCED_ACCURACY
        ranked = (AUC, AVERAGE_PRECISION) if len(self.classes) == 2 else ()
        self.metrics = (*(accuracies[::-1] if policy.balances_score else accuracies), F1, *ranked)

    @property
    def is_dominated(self) -> bool:
        sizes = self.sizes
        return bool(0 < DOMINANT_SHARE * sizes.sum() <= sizes.max() < sizes.sum())

    @property
    def positive(self) -> int | None:
        """Of two classes, the rarer in the training rows; in a tie, the second. Else None."""
        return int(self.sizes[1] <= self.sizes[0]) if len(self.classes) == 2 else None

    @property
    def cut(self) -> tuple[int, float] | None:
        if not self.policy.has_threshold or (positive := self.positive) is None:
            return None
        return positive, self.policy.threshold

    def guesses(self, values: Array, counts: Array | None = None) -> Array:
        if self.cut is None:
            return super().guesses(values, counts)
        positive, threshold = self.cut
        return np.where(values[..., positive] >= threshold, positive, 1 - positive)

    def leanings(self, values: Array) -> Array:
        """Probabilities rescaled so that the largest is the answer, whatever the threshold."""
        if self.cut is None:
            return values
        positive, threshold = self.cut
        return _reweighted(values, np.where(np.arange(2) == positive, 1 - threshold, threshold))

    def as_rival(self, values: Array) -> Array:
        return _reweighted(values, self.balancing_weights) if self.policy.balances_score else values

    def _given(self, value: Array) -> float:
        return float(value[self.guesses(value)])

    def explanation(self, predictions: Predictions) -> str:
        if not self.policy.balances_score:
            return super().explanation(predictions)
        classes = int(np.count_nonzero(np.bincount(predictions.answers))) or 1
        lazy = np.count_nonzero(predictions.answers == self.sizes.argmax())
        return (
            f"The mean of the classes' recalls: guessing gets {1 / classes:.0%}. "
            f"{Task.explanation(self, predictions)} "
            f"Plain accuracy is {ACCURACY.text(ACCURACY.value(predictions))}; the commonest class "
            f"gets {ACCURACY.text(lazy / max(len(predictions.answers), 1))}."
        )

    def baselines(self, rows: Array) -> dict[str, Array]:
        linear = baselines.softmax_regression(self.dataset, len(self.classes), rows)
        return super().baselines(rows) | {
            baselines.NEAREST: baselines.nearest_average(self.dataset, len(self.classes), rows),
            baselines.LINEAR: self.as_rival(linear),
        }


class TextClassification(Classification):
    name = "text-classification"
    dataset: SentenceDataset

    def baselines(self, rows: Array) -> dict[str, Array]:
        bag = baselines.bag_model(self.dataset, len(self.classes), rows)
        return ClassTask.baselines(self, rows) | {baselines.BAG: self.as_rival(bag)}
