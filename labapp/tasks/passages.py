"""A passage read token by token: what the network expected, and what came."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from labapp.data.text.dataset import FIRST_CLASS, SCORES_AT_ONCE, TextDataset, as_inputs
from labapp.data.text.text import BREAK
from labapp.engine.arrays import PADDING, Array
from labapp.engine.network import Network
from labapp.errors import LabError

PASSAGES = 37  # a prime, so that "another" visits them all in steps of any size
OVERFLOWED = "The network's answers have overflowed. Reset, and lower the learning rate."


class Reading(NamedTuple):
    tokens: Sequence[str]
    probabilities: Array  # that each was given
    favourites: Array  # the class that was likeliest in its place
    favoured: Array  # and that one's probability


def held_out_passage(dataset: TextDataset, number: int, length: int) -> list[str]:
    """Up to `length` tokens, after one that only leads up to them. A list gives several items."""
    rows = np.sort(dataset.split.held_out)
    last_start = max(len(rows) - length // dataset.input_shape[0], 1)
    rows = rows[number * 14 % PASSAGES * last_start // PASSAGES :][:length]
    places = dataset.windows.places(rows)[:length] + 1
    if not dataset.choice.by_line:  # it ends where the held-out text does
        places = places[places - places[0] == np.arange(len(places))]
    cells = dataset.windows.cells[np.append(rows[0], places)]
    tokens = [dataset.windows.spellings[cell] for cell in cells.tolist()]
    near_start = tokens[: len(tokens) // 5]  # it reads better from the start of a line
    return tokens[near_start.index(BREAK) :] if BREAK in near_start else tokens


def read(network: Network, dataset: TextDataset, tokens: Sequence[str]) -> Reading:
    """Of all but the first. Each is predicted from as many tokens before it as the network sees."""
    indices, places = dataset.encoder.encode(tokens), np.arange(len(tokens) - 1)
    starts = np.maximum(places - dataset.choice.context + 1, 0)
    if dataset.choice.by_line:
        begins_item = np.array([token == BREAK for token in tokens[:-1]])
        starts = np.maximum(starts, np.maximum.accumulate(places * begins_item))
    # Tokens whose context has the same start share a window.
    firsts, window_of = np.unique(starts, return_inverse=True)
    positions = places - starts
    steps = np.arange(positions.max() + 1)
    windows = indices.take(firsts[:, None] + steps, mode="clip")
    lengths = np.zeros(len(firsts), int)
    np.maximum.at(lengths, window_of, positions + 1)
    windows[steps >= lengths[:, None]] = PADDING

    size, parts = 1 + SCORES_AT_ONCE // (len(steps) * len(dataset.classes)), []
    for first in range(0, len(windows), size):
        scores = network.scores(as_inputs(windows[first : first + size]))
        here = np.flatnonzero(window_of // size == first // size)
        scores = scores[window_of[here] - first, positions[here]]
        if not np.isfinite(scores).all():
            raise LabError(OVERFLOWED)
        shares = network.loss.predict(scores)
        given = shares[np.arange(len(here)), indices[here + 1] - FIRST_CLASS]
        parts.append((given, shares.argmax(axis=1), shares.max(axis=1)))
    return Reading(tokens[1:], *map(np.concatenate, zip(*parts, strict=True)))
