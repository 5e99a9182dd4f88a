"""What simple rules score on rows that they were not fitted to: what to ask of a network."""

import copy
import math
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from labapp.data.dataset import Dataset
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.split import spread_sample
from labapp.engine.arrays import Array
from labapp.engine.losses import one_hot
from labapp.tasks import task_of
from labapp.tasks.scoring import baselines

MOST_ROWS, MOST_VALUES = 1000, 200_000
NEIGHBOURS, FOLDS = 5, 3


class Baseline(NamedTuple):
    name: str
    score: float  # on training rows, each left out of the fit that answers it
    held_out: float
    from_memory: float = math.nan  # on the very rows that it was fitted to

    @property
    def fall(self) -> float:
        return self.score - self.held_out


_scored: WeakKeyDictionary[Dataset, list[Baseline]] = WeakKeyDictionary()


def sample(dataset: Dataset, rows: Array) -> Array:
    if isinstance(dataset, SentenceDataset):
        return spread_sample(rows, MOST_ROWS)
    affordable = max(50, MOST_VALUES // math.prod(dataset.input_shape))
    return spread_sample(rows, min(MOST_ROWS, affordable))


def scored_baselines(dataset: Dataset) -> list[Baseline]:
    """The first ignores the inputs. With a handful of rows, it is the only one."""
    if dataset not in _scored:
        _scored[dataset] = _score(dataset)
    return _scored[dataset]


def _score(dataset: Dataset) -> list[Baseline]:
    train, held_out = sample(dataset, dataset.split.train), sample(dataset, dataset.split.held_out)
    found = []
    for name, values in _rules(dataset, train, np.concatenate([train, held_out])).items():
        inside, outside = np.split(values, [len(dataset.answers_of(train))])
        own = task_of(dataset).predictions(train, inside).score
        found.append(
            Baseline(name, own, task_of(dataset).predictions(held_out, outside).score, own)
        )
    guess, *learners = found
    if len(train) <= 2 * NEIGHBOURS:
        return [guess]
    honest = _cross_validated(dataset, train)
    learners = [each._replace(score=honest[each.name]) for each in learners]
    if not isinstance(dataset, SentenceDataset):
        learners.append(_neighbours(dataset, train, held_out))
    return [guess, *learners]


def _cross_validated(dataset: Dataset, train: Array) -> dict[str, float]:
    mixed = np.random.default_rng(0).permutation(train)
    folds = [
        _rules(dataset, np.setdiff1d(train, part), part) for part in np.array_split(mixed, FOLDS)
    ]
    return {
        name: task_of(dataset)
        .predictions(mixed, np.concatenate([each[name] for each in folds]))
        .score
        for name in folds[0]
    }


def _rules(dataset: Dataset, fitted: Array, asked: Array) -> dict[str, Array]:
    fewer = copy.copy(dataset)
    fewer.split = replace(dataset.split, train=fitted)
    said = {name: each.values for name, each in baselines(task_of(fewer), asked).items()}
    if isinstance(dataset, SentenceDataset) and dataset.per_word:
        said["each word's commonest tag"] = _commonest_tags(dataset, fitted, asked)
    return said


def _commonest_tags(dataset: SentenceDataset, fitted: Array, asked: Array) -> Array:
    words, tags = dataset.words, dataset.answers_of(fitted)
    counts = np.zeros((len(words.spellings), len(dataset.target.classes)), np.float32)
    np.add.at(counts, (words.cells[words.places(fitted)], tags), 1)
    # An unknown word has no counts, so it gets the commonest tag of all.
    votes = counts[words.cells[words.places(asked)]] + counts.sum(axis=0) / len(tags)
    return votes / votes.sum(axis=1, keepdims=True)


def _neighbours(dataset: Dataset, train: Array, held_out: Array) -> Baseline:
    """It can follow any shape of pattern, and no row has a say in its own answer."""
    rows = np.concatenate([train, held_out])
    X = dataset.inputs(rows).reshape(len(rows), -1)
    known = X[: len(train)]
    distances = (known * known).sum(axis=1) - 2 * X @ known.T  # less a constant per row
    np.fill_diagonal(distances[: len(train)], np.inf)
    nearest = np.argpartition(distances, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
    answers, classes = dataset.answers[train], task_of(dataset).goal.classes
    votes = one_hot(answers, classes) if classes else answers
    inside, outside = np.split(votes[nearest].mean(axis=1), [len(train)])
    score = task_of(dataset).predictions(train, inside).score
    later = task_of(dataset).predictions(held_out, outside).score
    return Baseline("nearest neighbours", score, later)
