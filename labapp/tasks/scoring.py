"""Runs a network over many examples, a piece at a time, and scores it beside the baselines."""

import math
from collections.abc import Iterable
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from labapp.data.dataset import Dataset, Piece
from labapp.engine.arrays import Array
from labapp.engine.network import Network
from labapp.tasks.base import Predictions, Task

# The Test page, the coach and the command line all ask for these, and fitting takes seconds.
_ON_HELD_OUT: WeakKeyDictionary[Dataset, dict[object, dict[str, Array]]] = WeakKeyDictionary()


def run_over(
    network: Network, task: Task, pieces: Iterable[Piece], rows: Array | None = None
) -> tuple[Array, Array, float]:
    """The values in the examples' own order, and how many answers each example has.

    If the examples are these `rows` of the task's data, there is a mean loss too.
    """
    values, owners, loss, weight = [], [], 0.0, 0.0
    with np.errstate(all="ignore"):
        for places, X in pieces:
            scores = network.scores(X)
            if rows is not None:
                T, weights = task.targets(rows[places])
                counted = T.size if weights is None else float(weights.sum())
                loss += counted * network.loss.mean(scores, T, weights)[0]
                weight += counted
            by_answer, counts = task.by_answer(scores, X)
            decoded = task.decode(network.loss.predict(by_answer))
            values.append(decoded if rows is None else task.kept(decoded, rows[places]))
            owners.append(np.repeat(places, counts))
    owner = np.concatenate(owners)
    in_order = np.concatenate(values)[np.argsort(owner, kind="stable")]
    return in_order, np.bincount(owner), loss / weight if weight else math.nan


def evaluate(network: Network, task: Task, rows: Array) -> Predictions:
    values, _, loss = run_over(network, task, task.pieces(rows), rows)
    return task.predictions(rows, values, loss)


def baselines(task: Task, rows: Array) -> dict[str, Predictions]:
    """What each simple rule, fitted on the training rows, says about these rows."""
    if not len(rows) or not len(task.dataset.split.train):
        return {}
    task, is_held_out = task.without_threshold, rows is task.dataset.split.held_out
    by_metric = _ON_HELD_OUT.setdefault(task.dataset, {}) if is_held_out else {}
    if not (values := by_metric.get(key := (task.metric.key, task.policy.code_size))):
        values = by_metric[key] = task.baselines(rows)
    scored: dict[str, Predictions] = {}
    for name, each in values.items():  # they share one copy of the rows and the true answers
        own = task.predictions(rows, each)
        first = next(iter(scored.values()), own)
        scored[name] = replace(own, rows=first.rows, answers=first.answers)
    return scored
