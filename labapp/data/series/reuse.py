"""Each series is measured in its own spread, so weights carry a pattern's shape and not its size."""

import numpy as np

from labapp.data.meaning import Marks, Meaning, combined
from labapp.data.series.choice import SeriesChoice
from labapp.data.series.dataset import SeriesDataset
from labapp.engine.arrays import Array
from labapp.words import counted

NOUN = "a forecast"
STRETCH = 8  # values in a row that tell one place in a series from all others


def _reading(dataset: SeriesDataset) -> str:
    values = "logarithms" if dataset.choice.log_target else "values"
    origin = "its last" if dataset.choice.as_changes else "the mean"
    return f"a window of {counted(dataset.encoder.window, values[:-1])}, measured from {origin}"


def meaning(dataset: SeriesDataset) -> Meaning:
    others = ", ".join(dataset.input_names[1:])
    columns = f"the other inputs {others}" if others else "a series with no other columns"
    return Meaning(needs={"window": _reading(dataset), "columns": columns})


def prepared(dataset: SeriesDataset, like: SeriesDataset) -> tuple[SeriesChoice, list[str]]:
    theirs = like.choice
    choice = dataset.choice.changed(
        window=like.encoder.window, as_changes=theirs.as_changes, log_target=theirs.log_target
    )
    said = [f"The network sees {_reading(like)}."] * (_reading(dataset) != _reading(like))
    return choice, [*said, "Each series is measured in its own spread, as it was there."]


def marks(dataset: SeriesDataset, rows: Array) -> Marks:
    """Each answer is marked by the values that lead up to it. A flat stretch could be anywhere."""
    horizon, filled = dataset.choice.horizon, dataset.filled
    with np.errstate(over="ignore"):  # huge values share one mark
        single = filled.astype(np.float32)
    bits = np.pad(single.view(np.uint32).astype(np.uint64), (STRETCH - 1, 0))
    stretches = np.lib.stride_tricks.sliding_window_view(bits, STRETCH)
    varies = np.count_nonzero(np.diff(np.sort(stretches)), axis=1) >= STRETCH // 2
    steps = (dataset.grid.step_of[rows][:, None] + np.arange(1, horizon + 1)).ravel()
    # A flat one is marked by its step's number too.
    values = combined([*stretches.T, np.arange(len(filled), dtype=np.uint64) * ~varies])
    return Marks(values[steps], np.repeat(np.arange(len(rows)), horizon))
