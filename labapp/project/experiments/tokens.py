"""What a language model chooses among. Perplexities can be compared only if that is the same.

A word is harder to guess than a character. A small vocabulary makes a text easy, since every word
that is left out becomes the one token "unknown".
"""

import math
from collections.abc import Iterable
from itertools import combinations

from pydantic import NonNegativeInt

from labapp.engine.arrays import Array
from labapp.engine.settings import Settings
from labapp.tasks import Task

# Another context moves the split by less than a window, and may add a few words to the vocabulary.
SLACK = 0.02


class Tokens(Settings):
    noun: str  # "character" or "word"
    vocabulary: NonNegativeInt
    passage: tuple[NonNegativeInt, NonNegativeInt] | None = None  # if the scored part is unbroken

    def difference(self, other: "Tokens") -> str:
        if self.noun != other.noun:
            return f"{self.noun}s, not {other.noun}s"
        is_alike = math.isclose(self.vocabulary, other.vocabulary, rel_tol=SLACK)
        return "" if is_alike else "other vocabulary"

    def shares_passage(self, other: "Tokens") -> bool:
        if not (self.passage and other.passage):
            return False
        (start, end), (other_start, other_end) = self.passage, other.passage
        return abs(start - other_start) + abs(end - other_end) <= SLACK * (end - start)


def tokens_of(task: Task, scored: Array) -> Tokens | None:
    """None unless it is a language model, whose row is the place of a window's first token."""
    if not task.goal.predicts_next:
        return None
    dataset, passage = task.dataset, None
    if len(scored):
        start, length = int(scored[0]), len(dataset.answers_of(scored))
        passage = (start, start + length) if scored[-1] < start + length else None
    noun = dataset.input_shape.steps.noun
    return Tokens(noun=noun, vocabulary=len(dataset.classes), passage=passage)


def any_differ(several: Iterable[Tokens | None]) -> bool:
    return any(one and other and one.difference(other) for one, other in combinations(several, 2))
