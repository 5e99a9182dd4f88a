"""Deals rows into the folds of a cross-validation."""

import heapq

import numpy as np

from labapp.engine.arrays import Array
from labapp.errors import LabError
from labapp.words import counted


def dealt_folds(count: int, groups: Array, classes: Array | None, noun: str) -> Array:
    """Each row's fold. A group stays whole, and every fold gets its share of each class.

    The rows come in a random order, which breaks ties. `noun` is what a group is called.
    """
    _, first, group, sizes = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    _require_enough(count, len(first), f"The folds would share only {counted(len(first), noun)}")
    labels = np.zeros(len(groups), int) if classes is None else classes.astype(np.int64)
    members = np.bincount(np.unique(labels * len(first) + group) // len(first))  # for each class
    # No number of folds can share out a class of one example, so that is no reason to refuse.
    fewest = int(members[members > 1].min(initial=count))
    _require_enough(count, fewest, f"One class has only {counted(fewest, noun)}")

    # Class by class, the largest group that is left goes to the fold with the fewest rows.
    kinds, folds, totals = labels[first], np.empty(len(first), int), [0] * count
    for of_class in np.split(np.lexsort((first, -sizes, kinds)), np.cumsum(np.bincount(kinds))):
        loads = sorted((0, total, fold) for fold, total in enumerate(totals))
        for place, size in zip(of_class.tolist(), sizes[of_class].tolist(), strict=True):
            load, _, fold = loads[0]
            folds[place] = fold
            totals[fold] += size
            heapq.heapreplace(loads, (load + size, totals[fold], fold))
    return folds[group]


def folds_in_order(count: int, times: Array) -> Array:
    """Each row's fold, for rows in time order. Rows of one time stay together.

    The earliest stretch is fold −1. It is never scored, as there is nothing before it to train on.
    """
    edges = np.flatnonzero(times[1:] != times[:-1]) + 1
    stretches = counted(len(edges) + 1, "point")
    _require_enough(count, len(edges), f"The rows have only {stretches} in time")
    size, cuts, earliest = len(times) // (count + 1), [], 0
    for left in range(count, 0, -1):
        free = edges[earliest : len(edges) - left + 1]  # each later fold needs an edge too
        nearest = int(np.abs(free - (len(times) - left * size)).argmin())
        cuts.append(free[nearest])
        earliest += nearest + 1
    return np.searchsorted(cuts, np.arange(len(times)), side="right") - 1


def _require_enough(count: int, most: int, reason: str) -> None:
    if count > most:
        advice = f"Use at most {most:,}." if most > 1 else "Cross-validation needs more data."
        raise LabError(f"{reason}, which is too few for {count:,} folds. {advice}")
