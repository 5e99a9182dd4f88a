"""What every task provides. A dataset gives the inputs, and its task gives all that follows them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np

from labapp.data.dataset import Dataset, Example, Piece, in_pieces
from labapp.design.analysis import Analysis
from labapp.design.goal import Goal
from labapp.engine.arrays import Array
from labapp.engine.network import Network
from labapp.tasks.intervals import Estimate
from labapp.tasks.metrics import Metric

Columns = dict[str, list[object]]
ThresholdSource = Literal["held_out", "validation"]  # the rows that it was chosen on
USUAL_THRESHOLD = 0.5


class Policy(NamedTuple):
    """What a task needs to know of the project. Each task ignores what is not about it."""

    balances_score: bool = False  # whether the headline is balanced accuracy
    balances_loss: bool = False  # whether each class counts equally in the loss
    threshold: float = USUAL_THRESHOLD  # the probability from which the rarer of two is the answer
    threshold_source: ThresholdSource = "held_out"
    code_size: int = 0  # of an autoencoder, whose baseline gets as many numbers
    is_precomputed: bool = False  # whether the network can be given the dataset's `features`

    @property
    def has_threshold(self) -> bool:
        return self.threshold != USUAL_THRESHOLD


PLAIN = Policy()


def rounded(values: Array) -> list[object]:
    """For a column of a file: seven figures, which is all that a float32 holds."""
    return [float(f"{value:.7g}") for value in values.tolist()]


class Batch(NamedTuple):
    X: Array
    targets: Array
    weights: Array | None  # how much each target counts in the loss; None if all count alike


@dataclass(frozen=True, eq=False)
class Predictions:
    """A network's, or a baseline's, answers beside the true ones.

    There is an entry for each answer, so `rows` repeats a sentence's row for each of its words.
    """

    task: "Task"
    rows: Array
    answers: Array
    values: Array  # what `Task.decode` gives, such as each class's probability
    guesses: Array  # the one answer that each value stands for
    loss: float = math.nan
    _estimates: dict[str, Estimate] = field(default_factory=dict, init=False, repr=False)

    @property
    def right(self) -> Array:
        return self.guesses == self.answers

    @property
    def score(self) -> float:
        return self.task.metric.value(self)

    def estimate(self, metric: Metric | None = None) -> Estimate:
        """With its 95% range. The first call for a metric can take some milliseconds."""
        metric = metric or self.task.metric
        if metric.key not in self._estimates:
            self._estimates[metric.key] = metric.estimate(self)
        return self._estimates[metric.key]

    @property
    def headline(self) -> str:
        """Such as "97.1% right"."""
        return self.task.metric.headline(self.score)

    @property
    def explanation(self) -> str:
        return self.task.explanation(self)

    def decided_by(self, task: "Task") -> "Predictions":
        """The same values with that task's threshold. The network is not run again."""
        if task.policy == self.task.policy:
            return self
        decided = replace(self, task=task)
        if task.policy.threshold != self.task.policy.threshold:
            decided = replace(decided, guesses=task.guesses(self.values))
        return decided

    def with_ranges(self) -> "Predictions":
        """Works out the ranges now, as a background job should before it hands them over."""
        self.explanation  # noqa: B018
        return self


class Task(ABC):
    """A true answer is *encoded* as a target, and an output Y is *decoded* as a value."""

    name: ClassVar[str]
    metrics: tuple[Metric, ...]  # the first is the headline. An instance may have only some.
    answered = "example"  # what has one answer
    shows_score_first: ClassVar[bool] = False  # on Build & train, in place of the loss

    # For the Test page's lists of examples.
    worst_title: ClassVar[str] = "Largest errors"
    differs_title: ClassVar[str] = "Furthest from"
    remark_title: ClassVar[str] = "error"

    def __init__(self, dataset: Dataset, policy: Policy = PLAIN) -> None:
        self.dataset, self.policy = dataset, policy

    def with_policy(self, **changes: Any) -> Self:
        return type(self)(self.dataset, self.policy._replace(**changes))

    def for_network(self, analysis: Analysis) -> Self:
        """With whatever it must know of the network, such as for its baselines to be fair."""
        return self.with_policy(is_precomputed=True) if analysis.is_precomputed else self

    @property
    def without_threshold(self) -> Self:
        """As training's curves and the baselines decide: the likeliest class is the answer."""
        return self.with_policy(threshold=USUAL_THRESHOLD)

    @property
    def is_dominated(self) -> bool:
        """Whether always giving the commonest answer would look like a good result."""
        return False

    @property
    def cut(self) -> tuple[int, float] | None:
        """If a threshold is set: a class, and the probability from which it is the answer."""
        return None

    def as_rival(self, values: Array) -> Array:
        """The values of a model that was fitted without class weights, to suit the headline."""
        return values

    @property
    def class_weights(self) -> Array | None:
        """How much an answer of each class counts in the loss. None if all count alike."""
        return None

    @property
    def metric(self) -> Metric:
        return self.metrics[0]

    @property
    @abstractmethod
    def goal(self) -> Goal:
        """The shapes that go into a network for this task, and that must come out."""

    @abstractmethod
    def output_names(self, outputs: int) -> list[str]: ...

    # From answers to targets.

    def answers(self, rows: Array) -> Array:
        return self.dataset.answers_of(rows)

    @abstractmethod
    def encode(self, answers: Array) -> Array:
        """As the loss takes them."""

    def targets(self, rows: Array) -> tuple[Array, Array | None]:
        """For a batch of these rows, with each target's weight if they differ."""
        return self.encode(self.answers(rows)), None

    def example_targets(self, example: Example) -> Array | None:
        """As a batch of one. None if its true answer is not known."""
        return None if example.answer is None else self.encode(np.array([example.answer]))

    def inputs(self, rows: Array) -> Array:
        """What to give the network for these rows, if they will not be varied."""
        return (self.dataset.features if self.policy.is_precomputed else self.dataset.inputs)(rows)

    def precompute(self, *parts: Array) -> None:
        """Works out any features of these rows in one go, so that there is one count of progress."""
        if self.policy.is_precomputed:
            self.dataset.features(np.concatenate(parts))

    def pieces(self, rows: Array) -> Iterator[Piece]:
        if self.policy.is_precomputed:
            return in_pieces(len(rows), lambda places: self.inputs(rows[places]))
        return self.dataset.pieces(rows)

    def batches(self, order: Array, size: int) -> Iterator[Batch]:
        inputs = self.dataset.inputs if self.dataset.varies_in_training else self.inputs
        for rows in self.dataset.whole_batches(order, size):
            X, (T, weights) = inputs(rows), self.targets(rows)
            for start in range(0, len(rows), size):
                part = slice(start, start + size)
                yield Batch(X[part], T[part], None if weights is None else weights[part])

    # From outputs to answers.

    def by_answer(self, outputs: Array, X: Array) -> tuple[Array, Array]:
        """A batch's outputs with a row for each answer, and how many answers each example has."""
        return outputs, np.ones(len(X), int)

    @abstractmethod
    def decode(self, outputs: Array) -> Array: ...

    def decode_for(self, example: Example, outputs: Array) -> Array:
        """The value for one example, from its outputs as a batch of one."""
        return self.decode(outputs)[0]

    def kept(self, values: Array, rows: Array) -> Array:
        """What `Predictions` hold of these rows' values: less, if all would fill the memory."""
        return values

    def guesses(self, values: Array, counts: Array | None = None) -> Array:
        """`counts` says how many answers each example has. Without it, they are one example's."""
        return values

    def predictions(self, rows: Array, values: Array, loss: float = math.nan) -> Predictions:
        return Predictions(self, rows, self.answers(rows), values, self.guesses(values), loss)

    @abstractmethod
    def baselines(self, rows: Array) -> dict[str, Array]:
        """The values that simple rules give these rows. The first rule ignores the inputs."""

    def details(self, predictions: Predictions) -> dict[str, dict[str, float]]:
        """Scores of parts, such as each entity type, for the command line."""
        return {}

    def by_target(self, predictions: Predictions) -> dict[str, Predictions]:
        """If there are several targets: each one's own predictions, under its name."""
        return {}

    # Where the answers are wrong. Each gives a size for every answer, and NaN for those not to list.

    @abstractmethod
    def mistakes(self, predictions: Predictions) -> Array: ...

    @abstractmethod
    def disagreements(self, predictions: Predictions, other: Predictions) -> Array: ...

    # In words.

    @abstractmethod
    def answer_text(self, answer: Any) -> str: ...

    def truth_text(self, example: Example) -> str:
        """Empty if its true answer is not known."""
        if example.answer is None:
            return ""
        rows = np.array([example.row])
        return self.answer_text(example.answer if example.row is None else self.answers(rows)[0])

    def value_text(self, value: Array) -> str:
        """What the network says about one example."""
        return self.answer_text(self.guesses(value))

    def verdict(self, example: Example, value: Array) -> str:
        """A few words to put beside the example."""
        return self.value_text(value)

    def outputs_text(self, outputs: int) -> str:
        """What the last layer's units stand for."""
        return "the answer"

    @abstractmethod
    def remark(self, value: Array, answer: Any) -> str:
        """How sure one answer is, or how far off."""

    def explanation(self, predictions: Predictions) -> str:
        """What the headline score means."""
        score = predictions.estimate()
        if not score.has_range:
            return f"These {self.dataset.noun}s are too few, or too alike, to say how sure that is."
        return f"On new examples like these, expect about {self.metric.range_text(score)}."

    @abstractmethod
    def columns(self, values: Array, guesses: Array) -> Columns:
        """For a file of predictions."""

    def submitted(self, columns: Columns) -> Columns:
        """Those of the `columns` that a competition wants, under the targets' names."""
        answers = columns.get("prediction")
        return {} if answers is None else {self.dataset.target.name: answers}

    def self_scored(
        self, network: Network, pieces: Iterable[Piece]
    ) -> tuple[Array, Columns] | None:
        """If new inputs are their own targets: the values to score, and the columns to save."""
        return None
