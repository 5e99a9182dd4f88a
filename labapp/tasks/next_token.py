"""A language model: at each position, the network gives every token a probability of coming next."""

import math
from typing import Any

import numpy as np

from labapp.data.dataset import Example
from labapp.data.text.dataset import FIRST_CLASS, TextDataset
from labapp.design.goal import Goal
from labapp.engine.arrays import PADDING, Array
from labapp.tasks.base import PLAIN, Columns, Policy, Predictions, Task, rounded
from labapp.tasks.metrics import Metric, Terms
from labapp.tasks.ngrams import ngram_probabilities

NGRAMS = {1: "token frequencies", 2: "bigram", 3: "trigram", 5: "5-gram"}
LEAST_PROBABILITY = 1e-37  # the smallest that a float32 holds well


def surprise(probabilities: Array) -> Array:
    """−ln p, in nats."""
    return -np.log(np.maximum(probabilities, LEAST_PROBABILITY), dtype=np.float64)


def _surprises(predictions: Predictions) -> Terms:
    return surprise(predictions.values), np.ones(len(predictions.rows))


LOSS = Metric("loss", "loss", _surprises, lambda total, n: total / n, "decimal", False)
PERPLEXITY = Metric(
    "perplexity", "perplexity", _surprises, lambda total, n: np.exp(total / n), "amount", False
)


class NextToken(Task):
    """`decode` gives every token's probability, but `Predictions` keep only the true token's."""

    name = "next-token"
    metrics = (PERPLEXITY, LOSS)
    worst_title = "Most surprising"
    remark_title = "probability"
    dataset: TextDataset

    def __init__(self, dataset: TextDataset, policy: Policy = PLAIN) -> None:
        super().__init__(dataset, policy)
        self.answered = dataset.choice.unit

    @property
    def goal(self) -> Goal:
        shape, classes = self.dataset.input_shape, len(self.dataset.classes)
        return Goal(shape, classes, per_word=True, functions=("softmax",), predicts_next=True)

    def output_names(self, outputs: int) -> list[str]:
        return list(self.dataset.classes)

    def encode(self, answers: Array) -> Array:
        return answers.astype(np.intp)

    def targets(self, rows: Array) -> tuple[Array, Array | None]:
        """Padding has a weight of 0."""
        following = self.dataset.laid_out(rows, ahead=1)
        real = following != PADDING
        return self.encode(following - FIRST_CLASS * real), None if real.all() else real

    def example_targets(self, example: Example) -> Array | None:
        return self.encode(np.array([example.tags])) if example.tags else None

    def by_answer(self, outputs: Array, X: Array) -> tuple[Array, Array]:
        real = X[..., 0] != PADDING
        return outputs[real], real.sum(axis=1)

    def decode(self, outputs: Array) -> Array:
        return outputs

    def kept(self, values: Array, rows: Array) -> Array:
        return values[np.arange(len(values)), self.answers(rows)]

    def predictions(self, rows: Array, values: Array, loss: float = math.nan) -> Predictions:
        owners = np.repeat(rows.astype(np.int32), self.dataset.windows.lengths(rows))
        return Predictions(self, owners, self.answers(rows), values, values, loss)

    def baselines(self, rows: Array) -> dict[str, Array]:
        models = ngram_probabilities(self.dataset, rows, max(NGRAMS))
        return {name: models[n - 1] for n, name in NGRAMS.items()}

    def mistakes(self, predictions: Predictions) -> Array:
        return surprise(predictions.values)

    def disagreements(self, predictions: Predictions, other: Predictions) -> Array:
        return np.abs(surprise(predictions.values) - surprise(other.values))

    def answer_text(self, answer: Any) -> str:
        return self.dataset.classes[int(answer)]

    def truth_text(self, example: Example) -> str:
        """The token after its last one."""
        return self.answer_text(example.tags[-1]) if example.tags else ""

    def value_text(self, value: Array) -> str:
        """The likeliest token after the last one."""
        last = np.atleast_2d(value)[-1]
        return f"{self.answer_text(last.argmax())} · {last.max():.0%} sure"

    def outputs_text(self, outputs: int) -> str:
        return "one per token"

    def remark(self, value: Array, answer: Any) -> str:
        return f"{float(value):.1%}"

    def explanation(self, predictions: Predictions) -> str:
        choices, loss = PERPLEXITY.text(predictions.score), LOSS.text(LOSS.value(predictions))
        return (
            f"It is as unsure as if it chose among {choices} equally likely {self.answered}s: "
            f"a loss of {loss} nats each. {super().explanation(predictions)}"
        )

    def columns(self, values: Array, guesses: Array) -> Columns:
        return {"probability": rounded(values)}
