"""What training and the views need from data, whatever its kind."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from labapp.data.split import Split
from labapp.data.targets import ClassTarget, Target
from labapp.engine.arrays import Array, Shape
from labapp.engine.problems import Goal

Batch = tuple[Array, Array, Array | None]  # inputs X, targets T, and a mask if any do not count
VALUES_AT_ONCE = 65_536


@dataclass(frozen=True, eq=False)
class Example:
    """One row of the data, or something that the student typed."""

    raw: Any
    inputs: Array  # as a batch of one
    answer: float | None = None
    row: int | None = None


class Dataset(ABC):
    """Examples under their row numbers in the source. It never changes once it is made."""

    name: str
    split: Split
    target: Target
    input_shape: Shape
    input_names: list[str]
    answers: Array  # per source row: an index into `classes`, or a number
    classes: tuple[str, ...]  # the target's classes, then any that training never met

    @abstractmethod
    def inputs(self, rows: Array) -> Array:
        """These rows as the network sees them."""

    @abstractmethod
    def example(self, row: int) -> Example: ...

    @property
    def goal(self) -> Goal:
        classes = len(self.target.classes) if isinstance(self.target, ClassTarget) else None
        return Goal(self.input_shape, classes)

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
