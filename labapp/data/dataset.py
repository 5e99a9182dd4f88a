"""What training and the views need from data, whatever its kind."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Protocol, Self

import numpy as np

from labapp.data.choice import DataChoice
from labapp.data.noise import fixed_noise
from labapp.data.split import Split
from labapp.data.targets import ClassTarget, InputTarget, Target
from labapp.design.goal import StoredPictures
from labapp.engine.arrays import Array
from labapp.engine.settings import Settings
from labapp.engine.shapes import Shape

Piece = tuple[Array, Array]  # the places of some examples among those asked for, and their inputs
VALUES_AT_ONCE = 65_536
ROWS_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class Example:
    """One row of the data, or something that the student typed."""

    raw: Any
    inputs: Array  # as a batch of one
    answer: Any = None  # a class's index, a number, or a tuple of numbers
    row: int | None = None
    tags: tuple[int, ...] | None = None  # each word's true class, where words are tagged
    copy_of: int | None = None  # the row that it was, before the student gave it another answer
    prompt: str | None = None  # all that was typed, where `raw` is only the end that is seen
    clean: Array | None = None  # the inputs before any noise was added


class Source(Protocol):
    """Data as a reader gives it, before any choice is made."""

    @property
    def name(self) -> str: ...

    @property
    def rows(self) -> int: ...

    @property
    def notes(self) -> tuple[str, ...]: ...


@dataclass
class NewExamples:
    """Another file's examples, prepared as the training examples were."""

    pieces: Iterable[Piece]
    notes: list[str]  # on anything that had to be made good
    labels: dict[str, list[Any]] = field(default_factory=dict)  # columns that say which is which
    unanswered: Sequence[int] = ()  # those that give the network nothing to go on
    warnings: dict[int, str] = field(default_factory=dict)
    as_held_out: "Dataset | None" = None  # given if the examples are their own answers


def in_pieces(count: int, inputs: Callable[[Array], Array], size: int = 0) -> Iterator[Piece]:
    size = size or ROWS_AT_ONCE
    for start in range(0, max(count, 1), size):
        places = np.arange(start, min(start + size, count))
        yield places, inputs(places)


class Dataset(ABC):
    """Examples under their row numbers in the source. It never changes once it is made."""

    noun = "row"
    encoder_type: ClassVar[type[Settings]]

    name: str
    source: Source
    choice: DataChoice
    encoder: Settings  # all that was fitted on the training rows
    split: Split
    target: Target
    task_name: str  # among `tasks.TASKS`
    input_shape: Shape
    input_names: list[str]
    answers: Array  # per source row: an index into `classes`, or a number
    classes: tuple[str, ...]  # the target's classes, then any that training never met
    unmet_classes: tuple[str, ...] = ()
    varies_in_training = False  # whether `varied` does anything
    extrapolates = False  # whether the held-out rows lie beyond the training rows in a feature
    rows_sampled = 2000  # how many stand in for a large part, for a point on a curve
    noise = 0.0  # the spread of what is added to the inputs
    stored = StoredPictures()  # what a pretrained card could be given
    is_drawn = False  # whether the examples are drawings from the pad
    why_no_rows = ""  # what to do about it, if examples are still being collected
    per_word = False  # whether each word has an answer, and not each row

    @abstractmethod
    def __init__(self, source: Any, choice: Any, split: Split, encoder: Any) -> None: ...

    @classmethod
    def fit(cls, source: Any, choice: Any, seed: int, validation: bool) -> Self:
        return cls.fit_on(source, choice, cls.divide(source, choice, seed, validation))

    @classmethod
    @abstractmethod
    def divide(cls, source: Any, choice: Any, seed: int, validation: bool) -> Split:
        """Decides which of the source's rows go to which part."""

    @classmethod
    @abstractmethod
    def fit_on(cls, source: Any, choice: Any, split: Split) -> Self:
        """With an encoder that is fitted on this split's training rows alone."""

    @abstractmethod
    def copies(self) -> Array | None:
        """For each row, the row of its first copy. None where repeats are natural."""

    @abstractmethod
    def inputs(self, rows: Array) -> Array:
        """These rows as the network sees them."""

    @abstractmethod
    def example(self, row: int) -> Example: ...

    @abstractmethod
    def typed_example(self, raw: Any, answer: Any = None) -> Example: ...

    @abstractmethod
    def new_examples(self, source: Any) -> NewExamples:
        """`source` is of the same class as this dataset's own."""

    def pieces(self, rows: Array) -> Iterator[Piece]:
        """A few at a time, so that memory does not grow with the rows."""
        return in_pieces(len(rows), lambda places: self.given(rows[places]))

    def features(self, rows: Array) -> Array:
        """What a pretrained network makes of these rows. The first call can take many seconds."""
        raise NotImplementedError

    @property
    def baseline_width(self) -> int:
        return math.prod(self.input_shape)

    def baseline_inputs(self, rows: Array) -> Array:
        """What simple rules are fitted to: (rows, baseline_width)."""
        return self.inputs(rows).reshape(len(rows), -1)

    def given(self, rows: Array) -> Array:
        """What the network gets outside training: the inputs, with each row's own fixed noise."""
        X = self.inputs(rows)
        return X + self.noise * fixed_noise(rows, X.shape[1:]) if self.noise else X

    def with_noise(self, example: Example) -> Example:
        if not self.noise:
            return example
        clean = example.inputs if example.clean is None else example.clean
        noise = self.noise * fixed_noise(np.array([example.row or 0]), clean.shape[1:])
        return replace(example, inputs=clean + noise, clean=clean)

    def with_answers(self, target: Target, answers: Array) -> Self:
        """The same inputs and split, for a baseline that is fitted to other answers."""
        other = copy(self)
        other.target, other.answers = target, answers
        return other

    def order_of(self, rows: Array) -> Array:
        """Numbers that put these rows in the order in which a student steps through them."""
        return rows

    def groups(self, rows: Array) -> Array:
        """Equal for rows that are not independent of each other."""
        copies = self.copies()
        return rows if copies is None else copies[rows]

    def first_example(self, like: Example | None = None) -> Example:
        split = self.split
        return self.example(int((split.held_out if len(split.held_out) else split.train)[0]))

    def answers_of(self, rows: Array) -> Array:
        return self.answers[rows]

    def is_known(self, answers: Array) -> Array:
        if isinstance(self.target, InputTarget):  # it needs no label
            return np.ones_like(answers, bool)
        return answers >= 0 if self.classes else ~np.isnan(answers)

    def require_answer(self, example: Example) -> None:
        """Raises ValueError unless its true answer, if it has one, is possible for this data."""
        given = example.tags or ([] if example.answer is None else [example.answer])
        if self.classes and not set(given) <= set(range(len(self.classes))):
            raise ValueError("the example's class does not exist")
        if example.tags and len(example.tags) != len(example.raw):
            raise ValueError("each word needs one tag")

    @property
    def strata(self) -> Array | None:
        """Each row's class, if a split should keep the shares of the classes."""
        return self.answers if self.classes else None

    def shuffled(self, random: np.random.Generator) -> Array:
        """The training rows in the order of one epoch."""
        return random.permutation(self.split.train)

    def varied(self, X: Array, random: np.random.Generator) -> Array:
        """A training batch, changed a little by chance so that the network cannot learn it by heart."""
        return X + self.noise * random.standard_normal(X.shape, np.float32) if self.noise else X

    def set_classes(self, labels: Sequence[str], codes: Array, places: Array) -> None:
        """`codes` has each row's label; `places`, each label's place among the classes, or −1."""
        assert isinstance(self.target, ClassTarget | InputTarget)
        unmet = np.flatnonzero(places < 0)
        places[unmet] = len(self.target.classes) + np.arange(len(unmet))
        self.unmet_classes = tuple(labels[code] for code in unmet.tolist())
        self.classes = (*self.target.classes, *self.unmet_classes)
        self.answers = np.concatenate([places, [-1]])[codes]

    def whole_batches(self, order: Array, size: int) -> Iterator[Array]:
        """The rows of several batches at a time. Gathering those in one go saves most of the work."""
        at_once = size * max(1, VALUES_AT_ONCE // (size * math.prod(self.input_shape)))
        return (order[first : first + at_once] for first in range(0, len(order), at_once))
