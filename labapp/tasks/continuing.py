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
from labapp.tasks.base import Columns
from labapp.tasks.forecast import Forecast

COVERED = 0.9  # the share of the held-out errors that the band holds
FEWEST_ERRORS, FEWEST_FED_BACK, MOST_PASSES = 10, 12, 60
MOST_TRIED = 400  # held-out windows, for the band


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


def whole_outlook(network: Network, task: Forecast) -> Outlook:
    passes = continue_series(network, task, MOST_TRIED)
    try:
        while True:
            next(passes)
    except StopIteration as end:
        outlook: Outlook = end.value
        return outlook


def outlook_columns(network: Network, task: Forecast) -> Columns:
    """A row for each step past the end, with its time first."""
    dataset, outlook = task.dataset, whole_outlook(network, task)
    ahead = range(1, len(outlook.values) + 1)
    names = "forecast", f"low ({COVERED:.0%})", f"high ({COVERED:.0%})"
    columns: Columns = {
        name: [float(f"{value:.7g}") if np.isfinite(value) else "" for value in values]
        for name, values in zip(names, outlook[1:], strict=True)
    }
    columns["fed back in"] = ["yes" if n > dataset.choice.horizon else "no" for n in ahead]
    time = dataset.choice.time or "row"
    times: list[object] = [dataset.grid.text(outlook.end + n) for n in ahead]
    return {"time" if time in columns else time: times} | columns


def _middle_range(errors: Array) -> Array:
    """For each column, the two values between which `COVERED` of those that are known lie."""
    counts = (~np.isnan(errors)).sum(axis=0)
    if not (counts >= FEWEST_ERRORS).any():
        return np.full((2, len(counts)), np.nan)
    left_out = ((1 - COVERED) / 2 * counts + 1e-9).astype(int)
    ends = np.take_along_axis(np.sort(errors, 0), np.stack([left_out, counts - 1 - left_out]), 0)
    return np.where(counts >= FEWEST_ERRORS, ends, np.nan)
