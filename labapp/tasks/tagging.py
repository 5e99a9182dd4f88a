"""Tagging: each word of a sentence gets a class of its own."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from labapp.data.dataset import Example
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.sentences.encoder import padded
from labapp.data.sentences.sentences import positions_in
from labapp.data.sentences.tags import Scheme
from labapp.data.sentences.tokens import is_capitalised
from labapp.design.goal import Goal
from labapp.engine.arrays import PADDING, Array
from labapp.tasks.base import Predictions, Task
from labapp.tasks.classification import ClassTask
from labapp.tasks.metrics import ACCURACY, Metric, Tally, Terms
from labapp.words import counted

NO_NAMES = "no word is a name"
CAPITALS = "every capitalised word is"


@dataclass(frozen=True, eq=False)
class TaggedWords(Predictions):
    """An entity is right only if its first word, its last word and its type are all right."""

    task: "Tagging"

    @cached_property
    def positions(self) -> Array:
        """Of each word in its sentence, from 0."""
        starts = np.flatnonzero(np.diff(self.rows, prepend=-1))
        return positions_in(np.diff(starts, append=len(self.rows)))

    @cached_property
    def marks(self) -> tuple[Array, Array, Array]:
        """The type of the right, the called and the true entity that starts at each word, or −1."""

        def by_first_word(tags: Array) -> Array:
            spans = self.task.scheme.spans(tags, self.positions)
            marks = np.full((2, len(tags)), -1, np.int32)
            marks[:, spans.first] = spans.type, spans.last
            return marks

        called, truly = by_first_word(self.guesses), by_first_word(self.answers)
        return np.where((called == truly).all(axis=0), truly[0], -1), called[0], truly[0]

    @property
    def total(self) -> Tally:
        return Tally(*(int((each >= 0).sum()) for each in self.marks))

    @property
    def by_type(self) -> dict[str, Tally]:
        """Of the types of entity that are there, or were called."""
        tallies = {
            name: Tally(*(int((each == type).sum()) for each in self.marks))
            for type, name in enumerate(self.task.scheme.types)
        }
        return {name: tally for name, tally in tallies.items() if any(tally)}


class Tagging(ClassTask):
    """The tags are plain classes, such as parts of speech."""

    name = "tagging"
    answered = "word"
    dataset: SentenceDataset

    @property
    def goal(self) -> Goal:
        return Goal(self.dataset.input_shape, len(self.classes), per_word=True)

    @property
    def scheme(self) -> Scheme:
        assert self.dataset.scheme is not None
        return self.dataset.scheme

    def targets(self, rows: Array) -> tuple[Array, Array | None]:
        """Padding has a weight of 0."""
        (T, known), lengths = super().targets(rows), self.dataset.words.lengths[rows]
        return padded(T, lengths), padded(
            np.ones(len(T), bool) if known is None else known, lengths
        )

    def example_targets(self, example: Example) -> Array | None:
        return self.encode(np.array([example.tags])) if example.tags else None

    def by_answer(self, outputs: Array, X: Array) -> tuple[Array, Array]:
        is_word = X[..., 0] != PADDING
        return outputs[is_word], is_word.sum(axis=1)

    def predictions(self, rows: Array, values: Array, loss: float = math.nan) -> TaggedWords:
        lengths = self.dataset.words.lengths[rows]
        guesses = self.guesses(values, lengths)
        return TaggedWords(
            self, np.repeat(rows, lengths), self.answers(rows), values, guesses, loss
        )


def _starts(tagged: TaggedWords) -> Terms:
    """Whether a right, a predicted and a true entity starts at each word."""
    return [each >= 0 for each in tagged.marks]


ENTITY_F1 = Metric("entity_f1", "entity F1", _starts, lambda *n: Tally(*n).f1, at_most_one=True)
PRECISION = Metric("entity_precision", "precision", _starts, lambda *n: Tally(*n).precision)
RECALL = Metric("entity_recall", "recall", _starts, lambda *n: Tally(*n).recall)


class EntityTagging(Tagging):
    """The tags mark entities, and an entity is right only as a whole."""

    name = "entity-tagging"
    metrics = (ENTITY_F1, PRECISION, RECALL, ACCURACY)
    shows_score_first = True  # most words are easy, so the loss is low before any entity is found

    def guesses(self, values: Array, counts: Array | None = None) -> Array:
        """The likeliest valid sequence of tags for each sentence."""
        lengths = np.array([len(values)]) if counts is None else counts
        return self.scheme.likeliest(values, positions_in(lengths))

    def baselines(self, rows: Array) -> dict[str, Array]:
        """The second takes a run of capitalised words for one entity, of the commonest type."""
        words, types = self.dataset.words, self.scheme.type_of[: len(self.classes)]
        sizes = np.bincount(self.answers(self.dataset.split.train), minlength=len(types))
        commonest_type = np.bincount(types[types >= 0], sizes[types >= 0]).argmax()
        first, inside = np.flatnonzero(types == commonest_type)[[0, -1]]
        has_capital = np.array([*map(is_capitalised, words.spellings)])
        capitals = has_capital[words.cells[words.places(rows)]]
        goes_on = np.roll(capitals, 1) & (words.positions(rows) > 0)
        tags = np.where(capitals, np.where(goes_on, inside, first), 0)
        certain = np.eye(len(types), dtype=np.float32)
        return {NO_NAMES: certain[np.zeros_like(tags)], CAPITALS: certain[tags]}

    def details(self, predictions: Predictions) -> dict[str, dict[str, float]]:
        by_type = entities_of(predictions).by_type
        return {"entity_f1_by_type": {name: each.f1 for name, each in by_type.items()}}

    def explanation(self, predictions: Predictions) -> str:
        return f"{tally_text(predictions)} {Task.explanation(self, predictions)}"


def entities_of(predictions: Predictions) -> TaggedWords:
    assert isinstance(predictions, TaggedWords)
    return predictions


def tally_text(predictions: Predictions) -> str:
    right, predicted, true = entities_of(predictions).total
    return (
        f"It found {right:,} of {counted(true, 'entity', 'entities')}, each from its first word "
        f"to its last, and called {predicted - right:,} wrongly."
    )
