"""What each kind of data says about weights that were trained on other data of its kind."""

from dataclasses import replace
from types import ModuleType

import numpy as np

from labapp.data.choice import DataChoice
from labapp.data.dataset import Dataset
from labapp.data.meaning import Meaning
from labapp.data.pictures import reuse as pictures
from labapp.data.sentences import reuse as sentences
from labapp.data.series import reuse as series
from labapp.data.tables import reuse as tables
from labapp.data.text import reuse as text
from labapp.engine.arrays import Array
from labapp.errors import LabError

# Each has a `NOUN`, and the functions `meaning`, `prepared` and `marks`.
REUSE: dict[str, ModuleType] = {
    "table": tables,
    "images": pictures,
    "sentences": sentences,
    "text": text,
    "series": series,
}


def meaning_of(dataset: Dataset) -> Meaning:
    kind = REUSE[dataset.choice.kind]
    meaning: Meaning = kind.meaning(dataset)
    return meaning.changed(needs={"kind": kind.NOUN} | meaning.needs)


def prepared_like(dataset: Dataset, like: Dataset) -> tuple[DataChoice, list[str]]:
    """The choice that gives this data the form of the other, and what it changes, in words."""
    ours, theirs = REUSE[dataset.choice.kind], REUSE[like.choice.kind]
    if ours is not theirs:
        raise LabError(f"These layers read {theirs.NOUN}, but this project has {ours.NOUN}.")
    prepared: tuple[DataChoice, list[str]] = ours.prepared(dataset, like)
    return prepared


def learned_marks(dataset: Dataset) -> Array:
    """Of all the examples that have a say in a network's weights, sorted."""
    rows = np.concatenate([dataset.split.train, dataset.split.validation])
    return np.sort(REUSE[dataset.choice.kind].marks(dataset, rows).values)


def unseen(dataset: Dataset, rows: Array, seen: Array) -> Array:
    """Those of the rows that have none of these sorted marks."""
    if not (len(rows) and len(seen)):
        return rows
    values, places = REUSE[dataset.choice.kind].marks(dataset, rows)
    return np.delete(rows, places[seen.take(seen.searchsorted(values), mode="clip") == values])


def scored_on_unseen(dataset: Dataset, seen: Array) -> Dataset:
    """Seen rows leave the held-out and sealed parts. The training rows stay as they are."""
    split = dataset.split
    held_out, sealed = (unseen(dataset, rows, seen) for rows in (split.held_out, split.sealed))
    left_out = np.setdiff1d(np.append(split.held_out, split.sealed), np.append(held_out, sealed))
    if not len(left_out):
        return dataset
    unused = np.union1d(split.unused, left_out)
    split = replace(split, held_out=held_out, sealed=sealed, unused=unused)
    return type(dataset)(dataset.source, dataset.choice, split, dataset.encoder)
