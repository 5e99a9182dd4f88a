"""The part of a series that may be shown, and a forecast that goes on from its end."""

from dataclasses import dataclass
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np

from labapp.data.series.dataset import SeriesDataset
from labapp.engine.arrays import Array


@dataclass(frozen=True, eq=False)
class Past:
    values: Array  # by step, with NaN at a gap. They end before the first sealed one.
    ends: Array  # the last step of each window that is not sealed, in order
    parts: dict[str, tuple[int, int]]  # the first and the last step of each part of the split


_PASTS: WeakKeyDictionary[SeriesDataset, Past] = WeakKeyDictionary()


def past_of(dataset: SeriesDataset) -> Past:
    if dataset not in _PASTS:
        split, values = dataset.split, dataset.values
        ends = {
            name: dataset.grid.step_of[rows]
            for name in ("unused", "train", "validation", "held_out")
            if len(rows := split.part(name))
        }
        every = np.sort(np.concatenate([*ends.values()]))
        if len(split.sealed):
            values = values[: every[-1] + dataset.choice.horizon + 1]
        names = sorted(ends, key=lambda name: ends[name].min())
        cuts = [0, *(int(ends[name].min()) for name in names[1:]), len(values) - 1]
        _PASTS[dataset] = Past(values, every, dict(zip(names, pairwise(cuts), strict=True)))
    return _PASTS[dataset]
