"""What simple rules score on the training rows: the least, and the most, to ask of a network."""

import copy
import math
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from labapp.data.dataset import Dataset
from labapp.data.sentences.dataset import SentenceDataset
from labapp.engine.arrays import Array
from labapp.training.baselines import COMMONEST, LINEAR, MEAN, baselines, simple_rules
from labapp.training.metrics import Predictions, spread_sample

MOST_ROWS, MOST_VALUES = 1000, 200_000
NEIGHBOURS = 5
ROWS_PER_WEIGHT = 15  # with fewer, a linear model's score on its own rows is mostly memory


class Rule(NamedTuple):
    name: str
    score: float


class Yardsticks(NamedTuple):
    guess: Rule  # ignores the inputs
    best: Rule


_fitted: WeakKeyDictionary[Dataset, Yardsticks] = WeakKeyDictionary()


def sample_rows(dataset: Dataset) -> Array:
    affordable = max(50, MOST_VALUES // math.prod(dataset.input_shape))
    return spread_sample(dataset.split.train, min(MOST_ROWS, affordable))


def yardsticks(dataset: Dataset) -> Yardsticks:
    if dataset not in _fitted:
        _fitted[dataset] = _fit(dataset)
    return _fitted[dataset]


def _fit(dataset: Dataset) -> Yardsticks:
    rows, classes = sample_rows(dataset), dataset.goal.classes
    if isinstance(dataset, SentenceDataset):
        return _fit_to_sentences(dataset, rows)
    answers = dataset.answers[rows]
    if classes:
        guess = Rule(f"always guessing the {COMMONEST}", np.bincount(answers).max() / len(rows))
    else:
        guess = Rule(f"always guessing the {MEAN}", 0.0)
    rules = [guess]
    if len(rows) > 2 * NEIGHBOURS:
        rules.append(Rule("copying the most similar other rows", _neighbours(dataset, rows).score))
    if len(rows) >= ROWS_PER_WEIGHT * math.prod(dataset.input_shape) * ((classes or 2) - 1):
        fewer = copy.copy(dataset)
        fewer.split = replace(dataset.split, train=rows)
        rules.append(Rule(f"a {LINEAR}", baselines(fewer, rows)[LINEAR].score))
    return Yardsticks(guess, max(rules, key=lambda rule: rule.score))


def _fit_to_sentences(dataset: SentenceDataset, rows: Array) -> Yardsticks:
    """A bag of words is left out: it knows its own training rows by heart."""
    said = simple_rules(dataset, rows)
    rules = [
        Rule(f"the rule “{name}”", Predictions.of(dataset, rows, said[name]).score) for name in said
    ]
    return Yardsticks(rules[0], max(rules, key=lambda rule: rule.score))


def _neighbours(dataset: Dataset, rows: Array) -> Predictions:
    """It can follow any shape of pattern, and no row has a say in its own answer."""
    X, answers = dataset.inputs(rows).reshape(len(rows), -1), dataset.answers[rows]
    distances = (X * X).sum(axis=1) - 2 * X @ X.T  # less a constant per row
    np.fill_diagonal(distances, np.inf)
    nearest = np.argpartition(distances, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
    classes = dataset.goal.classes
    votes = dataset.target.encode(answers, classes) if classes else answers
    return Predictions(rows, answers, votes[nearest].mean(axis=1))
