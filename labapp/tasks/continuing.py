"""The part of a series that may be shown, and a forecast that goes on from its end."""

import math
from collections.abc import Generator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from labapp.data.series.dataset import SeriesDataset
from labapp.data.split import spread_sample
from labapp.engine.arrays import Array
from labapp.engine.network import Network
from labapp.tasks.forecast import Forecast

COVERED = 0.9  # the share of the held-out errors that the band holds
FEWEST_ERRORS, FEWEST_FED_BACK, MOST_PASSES = 10, 12, 60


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


class Outlook(NamedTuple):
    """Each array has an entry for each step after `end`."""

    end: int
    values: Array
    low: Array  # these two are NaN where too few held-out errors are known
    high: Array


def steps_to_continue(dataset: SeriesDataset) -> int:
    """With other columns it stops at the horizon, since their future is not known."""
    horizon, encoder = dataset.choice.horizon, dataset.encoder
    if dataset.input_shape[-1] > 1:
        return horizon
    wanted = max(encoder.window, encoder.season, FEWEST_FED_BACK)
    return horizon * min(max(math.ceil(wanted / horizon), 2), MOST_PASSES)


def continue_series(network: Network, task: Forecast, most: int) -> Generator[None, None, Outlook]:
    """Yields after each pass through the network.

    Up to `most` held-out windows are continued in the same way, and their errors give the band.
    """
    dataset, past = task.dataset, past_of(task.dataset)
    end, reach = int(np.flatnonzero(~np.isnan(past.values))[-1]), steps_to_continue(dataset)
    tried = spread_sample(dataset.split.held_out, most)
    windows = dataset.windows(np.append(tried, dataset.grid.row_of[end]))
    forecasts = np.zeros((len(windows), 0))
    while forecasts.shape[1] < reach:
        with np.errstate(all="ignore"):
            outputs = network.predict(dataset.encoded(windows).astype(np.float32))
            ahead = dataset.from_levels(task.decode(outputs) + dataset.origin_of(windows))
        forecasts = np.hstack([forecasts, ahead])
        windows[..., 0] = np.hstack([windows[..., 0], ahead])[:, -windows.shape[1] :]
        yield
    steps = dataset.grid.step_of[tried][:, None] + np.arange(1, reach + 1)
    truth = np.where(steps <= end, past.values.take(steps, mode="clip"), np.nan)
    with np.errstate(all="ignore"):
        low, high = _middle_range(truth - forecasts[:-1])
        return Outlook(end, forecasts[-1], forecasts[-1] + low, forecasts[-1] + high)


def _middle_range(errors: Array) -> Array:
    """For each column, the two values between which `COVERED` of those that are known lie."""
    counts = (~np.isnan(errors)).sum(axis=0)
    if not (counts >= FEWEST_ERRORS).any():
        return np.full((2, len(counts)), np.nan)
    left_out = ((1 - COVERED) / 2 * counts + 1e-9).astype(int)
    ends = np.take_along_axis(np.sort(errors, 0), np.stack([left_out, counts - 1 - left_out]), 0)
    return np.where(counts >= FEWEST_ERRORS, ends, np.nan)
