"""What training and the views need from data, whatever its kind."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, Self

import numpy as np

from labapp.data.choice import DataChoice
from labapp.data.split import Split
from labapp.data.targets import ClassTarget, Target
from labapp.design.goal import Goal
from labapp.engine.arrays import Array
from labapp.engine.settings import Settings
from labapp.engine.shapes import Shape

Batch = tuple[Array, Array, Array | None]  # inputs X, targets T, and a mask if any do not count
VALUES_AT_ONCE = 65_536


@dataclass(frozen=True, eq=False)
class Example:
    """One row of the data, or something that the student typed."""

    raw: Any
    inputs: Array  # as a batch of one
    answer: float | None = None
    row: int | None = None
    tags: tuple[int, ...] | None = None  # each word's true class, where words are tagged
    copy_of: int | None = None  # the row that it was, before the student gave it another answer


class Source(Protocol):
    """Data as a reader gives it, before any choice is made."""

    @property
    def name(self) -> str: ...

    @property
    def rows(self) -> int: ...

    @property
    def notes(self) -> tuple[str, ...]: ...


class Dataset(ABC):
    """Examples under their row numbers in the source. It never changes once it is made."""

    noun: ClassVar[str] = "row"
    encoder_type: ClassVar[type[Settings]]

    name: str
    source: Source
    choice: DataChoice
    encoder: Settings  # all that was fitted on the training rows
    split: Split
    target: Target
    input_shape: Shape
    input_names: list[str]
    answers: Array  # per source row: an index into `classes`, or a number
    classes: tuple[str, ...]  # the target's classes, then any that training never met
    varies_in_training = False  # whether `varied` does anything
    extrapolates = False  # whether the held-out rows lie beyond the training rows in a feature
    per_word = False  # whether each word has an answer, and not each row

    @abstractmethod
    def __init__(self, source: Any, choice: Any, split: Split, encoder: Any) -> None: ...

    @classmethod
    @abstractmethod
    def fit(cls, source: Any, choice: Any, seed: int, validation: bool) -> Self:
        """Splits the source, and fits an encoder on its training rows."""

    @abstractmethod
    def copies(self) -> Array | None:
        """For each row, the row of its first copy. None where repeats are natural."""

    @abstractmethod
    def pack_source(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """As JSON and arrays, for a .lab file."""

    @classmethod
    @abstractmethod
    def unpack_source(
        cls, choice: Any, described: dict[str, Any], arrays: dict[str, Array]
    ) -> Source: ...

    @abstractmethod
    def inputs(self, rows: Array) -> Array:
        """These rows as the network sees them."""

    @abstractmethod
    def example(self, row: int) -> Example: ...

    @abstractmethod
    def typed_example(self, raw: Any, answer: float | None = None) -> Example: ...

    def guesses(self, probabilities: Array, positions: Array | None = None) -> Array:
        """The class for each row of probabilities. Words come with their places in their sentences."""
        return probabilities.argmax(axis=-1)

    def first_example(self, like: Example | None = None) -> Example:
        split = self.split
        return self.example(int((split.held_out if len(split.held_out) else split.train)[0]))

    def answers_of(self, rows: Array) -> Array:
        return self.answers[rows]

    def shuffled(self, random: np.random.Generator) -> Array:
        """The training rows in the order of one epoch."""
        return random.permutation(self.split.train)

    def varied(self, X: Array, random: np.random.Generator) -> Array:
        """A training batch, changed a little by chance so that the network cannot learn it by heart."""
        return X

    def set_classes(self, labels: Sequence[str], codes: Array, places: Array) -> None:
        """`codes` has each row's label; `places`, each label's place among the classes, or −1."""
        assert isinstance(self.target, ClassTarget)
        unmet = np.flatnonzero(places < 0)
        places[unmet] = len(self.target.classes) + np.arange(len(unmet))
        self.classes = (*self.target.classes, *(labels[code] for code in unmet.tolist()))
        self.answers = np.concatenate([places, [-1]])[codes]

    @property
    def goal(self) -> Goal:
        classes = len(self.target.classes) if isinstance(self.target, ClassTarget) else None
        return Goal(self.input_shape, classes, self.per_word)

    @property
    def score_name(self) -> str:
        return "accuracy" if self.classes else "R²"

    def output_names(self, outputs: int) -> list[str]:
        if isinstance(self.target, ClassTarget):
            return list(self.target.classes[-outputs:])
        return [self.target.name]

    def batches(self, order: Array, size: int, outputs: int) -> Iterator[Batch]:
        # Gathering many small batches in one go, and slicing them off, saves most of the work.
        at_once = size * max(1, VALUES_AT_ONCE // (size * (math.prod(self.input_shape) + outputs)))
        for first in range(0, len(order), at_once):
            rows = order[first : first + at_once]
            X, T = self.inputs(rows), self.target.encode(self.answers[rows], outputs)
            for start in range(0, len(rows), size):
                yield X[start : start + size], T[start : start + size], None
