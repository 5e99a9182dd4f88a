"""The line along which one class gives way to another."""

import numpy as np

from labapp.engine.arrays import Array

CORNERS = np.array([(0, 0), (0, 1), (1, 1), (1, 0)])  # of a cell, as (row, column), going round


def border(scores: Array) -> Array:
    """(rows, columns, classes) -> (segments, 2, 2): the ends of each, as (column, row).

    This is marching squares for any number of classes. It is exact where the scores are linear.
    """
    winners = scores.argmax(axis=-1)
    first = winners[:-1, :-1]
    is_mixed = (
        (first != winners[1:, :-1]) | (first != winners[:-1, 1:]) | (first != winners[1:, 1:])
    )
    starts = np.argwhere(is_mixed)[:, None] + CORNERS
    ends = np.roll(starts, -1, axis=1)
    is_crossed = winners[*starts.T].T != winners[*ends.T].T
    cells, start, end = np.nonzero(is_crossed)[0], starts[is_crossed], ends[is_crossed]
    one, other = winners[*start.T], winners[*end.T]
    lead = scores[*start.T, one] - scores[*start.T, other]
    lag = scores[*end.T, other] - scores[*end.T, one]
    crossings = start + (lead / (lead + lag))[:, None] * (end - start)
    # Each crossing is joined to the middle of its cell's crossings, so three classes can meet.
    middles = np.zeros((len(starts), 2))
    np.add.at(middles, cells, crossings)
    middles /= is_crossed.sum(axis=1, keepdims=True)
    return np.stack([crossings, middles[cells]], axis=1)[..., ::-1]


def dashed(segments: Array, dash: float) -> Array:
    """Leaves gaps. A dashed pen would start afresh in each short segment, and so leave none."""
    along = np.abs(segments[:, 1] - segments[:, 0]).argmax(axis=1)
    places = segments.mean(axis=1)[np.arange(len(segments)), along]
    return segments[places / dash % 1 < 0.55]
