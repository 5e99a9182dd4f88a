"""Scores for whole entities. One counts only if its first word, last word and type are all right."""

from typing import NamedTuple

import numpy as np

from labapp.data.sentences.tags import Scheme
from labapp.engine.arrays import Array


class Tally(NamedTuple):
    """Numbers of entities. A share of none is 0."""

    right: int
    called: int
    truly: int

    @property
    def precision(self) -> float:
        return self.right / max(self.called, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.truly, 1)

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
        return 2 * self.right / max(self.called + self.truly, 1)


class Entities(NamedTuple):
    """For each word: the type of the entity that starts there, or −1."""

    types: tuple[str, ...]
    right: Array
    called: Array
    truly: Array

    @classmethod
    def of(cls, scheme: Scheme, answers: Array, guesses: Array, positions: Array) -> "Entities":
        def by_first_word(tags: Array) -> Array:
            spans, marks = scheme.spans(tags, positions), np.full((2, len(tags)), -1, np.int32)
            marks[:, spans.first] = spans.type, spans.last
            return marks

        called, truly = by_first_word(guesses), by_first_word(answers)
        right = np.where((called == truly).all(axis=0), truly[0], -1)
        return cls(scheme.types, right, called[0], truly[0])

    @property
    def marks(self) -> tuple[Array, Array, Array]:
        return self.right, self.called, self.truly

    @property
    def total(self) -> Tally:
        return Tally(*(int((each >= 0).sum()) for each in self.marks))

    @property
    def by_type(self) -> dict[str, Tally]:
        """Of the types that are there, or were called."""
        tallies = {
            name: Tally(*(int((each == type).sum()) for each in self.marks))
            for type, name in enumerate(self.types)
        }
        return {name: tally for name, tally in tallies.items() if any(tally)}
