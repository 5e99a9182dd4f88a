"""How well a network does on some rows."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from labapp.data.dataset import Dataset
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.sentences.encoder import padded, pieces
from labapp.data.sentences.sentences import Words
from labapp.data.sentences.tags import Scheme
from labapp.engine.arrays import PADDING, Array
from labapp.engine.network import Network
from labapp.training.entities import Entities

ROWS_AT_ONCE = 4096
SENTENCES_AT_ONCE, WORDS_AT_ONCE = 128, 8192


@dataclass(frozen=True, eq=False)
class Predictions:
    """A network's, or a baseline's, answers beside the true ones.

    Where words are tagged there is an entry for each word, and `rows` has its sentence's row.
    """

    rows: Array
    answers: Array
    values: Array  # (rows, classes) probabilities, or (rows,) numbers in the target's units
    loss: float = math.nan
    positions: Array | None = None  # of each word in its sentence, from 0
    scheme: Scheme | None = None  # given if the classes mark entities
    tags: Array | None = None  # chosen for each sentence as a whole

    @classmethod
    def of(
        cls, dataset: Dataset, rows: Array, values: Array, loss: float = math.nan
    ) -> "Predictions":
        answers = dataset.answers_of(rows)
        if not (isinstance(dataset, SentenceDataset) and dataset.per_word):
            return cls(rows, answers, values, loss)
        sentences = np.repeat(rows, dataset.words.lengths[rows])
        positions = dataset.words.positions(rows)
        tags = dataset.guesses(values, positions)
        return cls(sentences, answers, values, loss, positions, dataset.scheme, tags)

    @cached_property
    def entities(self) -> Entities | None:
        if self.scheme is None or self.positions is None:
            return None
        return Entities.of(self.scheme, self.answers, self.guesses, self.positions)

    @property
    def accuracy(self) -> float:
        return np.count_nonzero(self.right) / len(self.rows)

    @property
    def are_classes(self) -> bool:
        return self.values.ndim == 2

    @cached_property
    def guesses(self) -> Array:
        if self.tags is not None:
            return self.tags
        return self.values.argmax(axis=1) if self.are_classes else self.values

    @property
    def right(self) -> Array:
        return self.guesses == self.answers

    @property
    def rmse(self) -> float:
        with np.errstate(all="ignore"):
            return float(np.sqrt(np.mean((self.values - self.answers) ** 2)))

    @property
    def score(self) -> float:
        """Entity F1, accuracy, or R²: the share of the answers' variance that is explained."""
        if not len(self.rows):
            return math.nan
        if self.entities:
            return self.entities.total.f1
        if self.are_classes:
            return self.accuracy
        spread = float(self.answers.std())
        error = self.rmse / spread if spread else math.nan
        return 1 - error * error

    def metrics(self) -> dict[str, Any]:
        if not len(self.rows):
            return {}
        if self.entities:
            total, by_type = self.entities.total, self.entities.by_type
            return {
                "entity_f1": total.f1,
                "entity_precision": total.precision,
                "entity_recall": total.recall,
                "entity_f1_by_type": {name: tally.f1 for name, tally in by_type.items()},
                "accuracy": self.accuracy,
            }
        return (
            {"accuracy": self.score} if self.are_classes else {"r2": self.score, "rmse": self.rmse}
        )


def evaluate(network: Network, dataset: Dataset, rows: Array) -> Predictions:
    if isinstance(dataset, SentenceDataset):
        scores = sentence_scores(network, dataset.words, dataset.encoded, rows, dataset.per_word)
    else:
        starts = range(0, max(len(rows), 1), ROWS_AT_ONCE)
        scores = np.concatenate(
            [network.scores(dataset.inputs(rows[at : at + ROWS_AT_ONCE])) for at in starts]
        )
    answers = dataset.answers_of(rows)
    # A class that training never met counts as a mistake, but has no output to take a loss from.
    known = dataset.goal.classes
    mask = answers < known if known and len(dataset.classes) > known else None
    with np.errstate(all="ignore"):
        loss, _ = network.loss.mean(scores, dataset.target.encode(answers, scores.shape[-1]), mask)
        values = dataset.target.decode(network.loss.predict(scores))
    return Predictions.of(dataset, rows, values, loss if len(rows) else math.nan)


def sentence_scores(
    network: Network, words: Words, encoded: Array, rows: Array, per_word: bool
) -> Array:
    """For each word or each sentence, in the rows' order. Like lengths go through together."""
    lengths = words.lengths[rows]
    order = np.argsort(lengths, kind="stable")
    owners = np.repeat(np.arange(len(rows)), lengths if per_word else 1)
    places = np.argsort(lengths[owners], kind="stable")  # where each result belongs
    scores = np.empty((len(owners), network.plan[-1].shape[-1]), network.parameters.dtype)
    done = 0
    for piece in pieces(lengths[order], SENTENCES_AT_ONCE, WORDS_AT_ONCE):
        X = padded(encoded[words.places(rows[order[piece]])], lengths[order[piece]])
        found = network.scores(X)[X[..., 0] != PADDING] if per_word else network.scores(X)
        scores[places[done : done + len(found)]] = found
        done += len(found)
    return scores


def spread_sample(rows: Array, most: int) -> Array:
    """At most this many of the rows, evenly spread, and the same ones every time."""
    return rows if len(rows) <= most else rows[np.arange(most) * len(rows) // most]
