"""Decides which windows there are, and which part of the split each is in."""

import numpy as np

from labapp.data.series.choice import SeriesChoice
from labapp.data.series.series import Series
from labapp.data.split import SEALED_SHARE, Split, split_rows
from labapp.engine.arrays import Array
from labapp.errors import LabError
from labapp.words import counted

FEWEST_WINDOWS = 4


def split_windows(series: Series, choice: SeriesChoice, seed: int, validation: bool) -> Split:
    """Each part is in time order, and no answer is in two parts."""
    window, horizon = series.window_for(choice), choice.horizon
    parts = _cut(series, choice, seed, validation)
    limit = len(series.written)
    for name in ("sealed", "held_out", "validation"):
        parts[name] = parts[name][parts[name] + horizon <= limit]
        limit = int(parts[name].min(initial=limit))
    for name in ("train", "unused"):
        parts[name] = parts[name][parts[name] + horizon <= limit]
    # Training alone says what is a mark or a typo. Leaving one out can move the end of training.
    last = None
    while len(parts["train"]) >= FEWEST_WINDOWS and last != parts["train"].max():
        last = parts["train"].max()
        read = series.without(series.marks(last))
        values = read.values(read.largest_jump(last) if choice.limit_outliers else None)
        usable = {
            name: _usable(ends[~np.isnan(read.written[ends])], values, window, horizon)
            for name, ends in parts.items()
        }
        parts["train"] = usable["train"]
    if len(parts["train"]) < FEWEST_WINDOWS:
        count = counted(int(np.count_nonzero(~np.isnan(series.written))), "value")
        advice = "Make those shorter, or hold out less." if window + horizon > 3 else "Add rows."
        raise LabError(
            f"A series of {count} is too short to learn from, with a window of {window:,} and a "
            f"horizon of {horizon:,}. {advice}"
        )
    return Split(**{name: series.grid.row_of[ends] for name, ends in usable.items()})


def _cut(series: Series, choice: SeriesChoice, seed: int, validation: bool) -> dict[str, Array]:
    """The cuts depend on neither the window nor the horizon, so that runs can be compared."""
    ends = np.flatnonzero(~np.isnan(series.written))[:-1]
    how = choice.split.changed(sealed=False, sealed_rows="")
    sealed = int(SEALED_SHARE * len(ends)) * choice.split.sealed
    if how.held_out_from is not None:
        own, added = np.split(series.grid.step_of, [how.held_out_from])
        first = int(added[added >= 0].min(initial=len(series.written)))
        if first <= own.max() or first == len(series.written):
            raise LabError(
                "A forecast is judged on later times than it learns from, so the held-out data "
                f"must start after {series.grid.text(own.max())}."
            )
        how = how.changed(held_out_from=max(0, first - 1))
        sealed = min(sealed, int(np.count_nonzero(ends >= first)) // 2)
    ends, final = np.split(ends, [len(ends) - sealed])
    return vars(split_rows(ends, how, seed, validation)) | {"sealed": final}


def _usable(ends: Array, values: Array, window: int, horizon: int) -> Array:
    """A window needs all its answers, and at least half of its own values."""
    is_known = np.append(~np.isnan(values), np.zeros(horizon, bool))
    ends = ends[ends - window + 1 >= is_known.argmax()]
    known = np.append(0, np.cumsum(is_known))
    is_answered = known[ends + horizon + 1] - known[ends + 1] == horizon
    return ends[is_answered & (2 * (known[ends + 1] - known[ends + 1 - window]) >= window)]
