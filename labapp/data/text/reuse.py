"""A token has another index in each vocabulary, so its weights go by the token itself."""

import numpy as np

from labapp.data.meaning import Marks, Meaning, combined, marks_of
from labapp.data.text.choice import TextChoice
from labapp.data.text.dataset import PASSAGE, TextDataset
from labapp.engine.arrays import UNKNOWN, Array

NOUN = "a text"


def _reading(choice: TextChoice) -> str:
    return f"{'a list' if choice.by_line else 'running text'}, read by {choice.unit}s"


def meaning(dataset: TextDataset) -> Meaning:
    needs = {"tokens": _reading(dataset.choice)}
    return Meaning(needs=needs, names=dataset.encoder.vocabulary, unknown=UNKNOWN)


def prepared(dataset: TextDataset, like: TextDataset) -> tuple[TextChoice, list[str]]:
    ours, theirs = dataset.choice, like.choice
    if (ours.unit, ours.context) == (theirs.unit, theirs.context):
        return ours, []
    said = f"The text is read by {theirs.unit}s, with a context of {theirs.context:,}."
    return ours.changed(unit=theirs.unit, context=theirs.context), [said]


def marks(dataset: TextDataset, rows: Array) -> Marks:
    """Windows can be cut anywhere, so each token is marked by the passage around it."""
    windows, places = dataset.windows, np.arange(len(rows))
    if dataset.choice.by_line:
        return Marks(dataset.source.item_codes[windows.item_of(rows)].astype(np.uint64), places)
    size = PASSAGE[dataset.choice.unit]
    tokens = np.pad(marks_of(windows.spellings).values[windows.cells], size // 2)
    passages = combined(tokens[first : first + len(windows.cells)] for first in range(size))
    return Marks(passages[windows.places(rows)], np.repeat(places, windows.lengths(rows)))
