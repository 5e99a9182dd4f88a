"""What simple rules score on rows that they were not fitted to. A network should match that."""

import copy
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from labapp.data.dataset import Dataset
from labapp.data.split import spread_sample
from labapp.engine.arrays import Array
from labapp.engine.losses import one_hot
from labapp.tasks import Classification, Tagging, Task

MOST_ROWS, MOST_VALUES = 1000, 200_000
NEIGHBOURS, FOLDS = 5, 3
Rules = Callable[[Any, Array], dict[str, Array]]  # a task and some rows -> each rule's values


class Baseline(NamedTuple):
    name: str
    score: float  # on training rows, each left out of the fit that answers it
    held_out: float
    from_memory: float = math.nan  # on the same rows that it was fitted to


def sample(dataset: Dataset, rows: Array) -> Array:
    shape = dataset.input_shape  # words are only indices, so they cost little
    affordable = MOST_ROWS if shape.is_words else max(50, MOST_VALUES // dataset.baseline_width)
    return spread_sample(rows, min(MOST_ROWS, affordable))


def of_task(
    task: Task, train: Array, held_out: Array, rules: Rules | None = None
) -> list[Baseline]:
    """The first rule ignores the inputs. With very few rows, it is the only one that is scored."""

    def fitted_to(rows: Array, asked: Array) -> dict[str, Array]:
        fewer = copy.copy(task.dataset)
        fewer.split = replace(fewer.split, train=rows)
        return (rules or type(task).baselines)(type(task)(fewer, task.policy), asked)

    found = []
    for name, values in fitted_to(train, np.concatenate([train, held_out])).items():
        own, later = _scores(task, train, held_out, values)
        found.append(Baseline(name, own, later, own))
    if len(train) <= 2 * NEIGHBOURS:
        return found[:1]
    mixed = np.random.default_rng(0).permutation(train)
    folds = [fitted_to(np.setdiff1d(train, part), part) for part in np.array_split(mixed, FOLDS)]
    for place, each in enumerate(found[1:], 1):
        values = np.concatenate([fold[each.name] for fold in folds])
        found[place] = each._replace(score=task.predictions(mixed, values).score)
    return found


def _scores(task: Task, train: Array, held_out: Array, values: Array) -> tuple[float, float]:
    inside, outside = np.split(values, [len(task.answers(train))])
    return task.predictions(train, inside).score, task.predictions(held_out, outside).score


def tagging_rules(task: Tagging, asked: Array) -> dict[str, Array]:
    words, train = task.dataset.words, task.dataset.split.train
    tags, counts = task.answers(train), np.zeros((len(words.spellings), len(task.classes)), "f4")
    np.add.at(counts, (words.cells[words.places(train)], tags), 1)
    # An unknown word has no counts, so it gets the commonest tag of all.
    votes = counts[words.cells[words.places(asked)]] + counts.sum(axis=0) / len(tags)
    shares = votes / votes.sum(axis=1, keepdims=True)
    return task.baselines(asked) | {"each word's commonest tag": shares}


def with_neighbours_vote(task: Classification, train: Array, held_out: Array) -> list[Baseline]:
    votes = one_hot(task.answers(train), len(task.classes))
    if task.policy.balances_score:
        votes = votes * task.balancing_weights
    return _with_neighbours(task, train, held_out, votes)


def with_neighbours_mean(task: Task, train: Array, held_out: Array) -> list[Baseline]:
    return _with_neighbours(task, train, held_out, task.answers(train))


def _with_neighbours(task: Task, train: Array, held_out: Array, votes: Array) -> list[Baseline]:
    """Nearest neighbours can follow a pattern of any shape. No row is its own neighbour."""
    found = of_task(task, train, held_out)
    if len(train) <= 2 * NEIGHBOURS:
        return found
    rows = np.concatenate([train, held_out])
    X = task.dataset.baseline_inputs(rows)
    known = X[: len(train)]
    distances = (known * known).sum(axis=1) - 2 * X @ known.T  # less a constant for each row
    np.fill_diagonal(distances[: len(train)], np.inf)
    nearest = np.argpartition(distances, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
    scores = _scores(task, train, held_out, votes[nearest].mean(axis=1))
    return [*found, Baseline("nearest neighbours", *scores)]
