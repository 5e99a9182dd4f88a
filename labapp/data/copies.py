"""Finds copies of a row, a text or a picture, which must stay on one side of the split.

Each function gives every example the row number of its first copy, which may be its own.
"""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from labapp.background import pause_point
from labapp.engine.arrays import Array

FEW_VALUES, FEW_ROWS = 20, 50
FEWEST_VARIED, MOST_CELLS_COMPARED = 5, 1_000_000
ALIKE = 0.1  # two pictures are copies if they differ by less than this share of their contrast


def first_copies(examples: Iterable[Hashable]) -> Array:
    first: dict[Hashable, int] = {}
    return np.array([first.setdefault(each, row) for row, each in enumerate(examples)], np.intp)


def first_row_copies(
    columns: Sequence[Array], are_categories: Sequence[bool], answers: Array
) -> Array | None:
    """Each column holds whole numbers that are equal where its cells are.

    None if the rows that repeat are natural, or are coincidences.
    """
    everything = _fingerprint(columns)
    first = _first_equal(everything)
    if (first != np.arange(len(first))).any() and (
        _answers_differ(answers, first) or _are_natural(columns, are_categories, first)
    ):
        return None
    # A copy may differ in a cell or two: a new ID, say, or a number that was rounded.
    varied = [codes for codes in columns if codes.max() > FEW_VALUES and not _mostly_one(codes)]
    if len(varied) < FEWEST_VARIED or len(columns) * len(first) > MOST_CELLS_COMPARED:
        return first
    halves = [varied[::2], varied[1::2], varied[: len(varied) // 2], varied[len(varied) // 2 :]]
    # Among many columns, one of the halves leaves out any one that differs.
    but_one = [
        varied[:place] + varied[place + 1 :]
        for place in range(len(varied) if len(varied) < 16 else 0)
    ]
    for some in (each for each in (*but_one, *halves) if len(each) >= FEWEST_VARIED - 1):
        distinct = np.flatnonzero(first == np.arange(len(first)))
        alike = _first_equal(_fingerprint([codes[distinct] for codes in some]))
        more = np.count_nonzero(alike != np.arange(len(alike)))
        if more >= max(10, len(first) / 50) and not _answers_differ(answers[distinct], alike, 0.1):
            first = distinct[alike][np.searchsorted(distinct, first)]
    return first


def _mostly_one(codes: Array) -> bool:
    """Rows that share a gap, or a usual value such as 0, are not copies for that."""
    return bool(np.bincount(codes).max() > len(codes) / 2)


def _fingerprint(columns: Sequence[Array]) -> Array:
    """A 64-bit number for each row, which is equal only for equal rows."""
    random, prints = np.random.default_rng(0), np.zeros(len(columns[0]), np.uint64)
    for codes in columns:
        prints += random.integers(2**64, size=int(codes.max()) + 1, dtype=np.uint64).take(codes)
    return prints


def _first_equal(values: Array) -> Array:
    if np.diff(np.sort(values)).all():  # the usual case, and much quicker
        return np.arange(len(values))
    _, first, groups = np.unique(values, return_index=True, return_inverse=True)
    return first[groups]


def _are_natural(columns: Sequence[Array], are_categories: Sequence[bool], first: Array) -> bool:
    """Whether the columns have so few values that rows repeat by chance, as in a truth table."""
    distinct = np.unique(first)
    chance, all_have_few = 1.0, True  # that two rows are equal, if the columns are independent
    for codes, is_category in zip(columns, are_categories, strict=True):
        counts = np.bincount(codes[distinct]).astype(float)
        values = np.count_nonzero(counts)
        if is_category or values <= min(FEW_VALUES, max(len(distinct) / 2, len(first) / 5)):
            chance *= counts @ counts / len(distinct) ** 2
        else:
            chance *= counts @ (counts - 1) / max(len(distinct) * (len(distinct) - 1), 1)
            all_have_few = False
    repeats = np.bincount(first)[first].mean() - 1
    return (all_have_few and len(distinct) <= FEW_ROWS) or chance * len(first) >= repeats / 2


def _answers_differ(answers: Array, first: Array, share_of_chance: float = 0.25) -> bool:
    """Whether equal rows often have other answers. Then they are coincidences, and not copies."""
    order = np.argsort(first, kind="stable")
    is_repeat = np.diff(first[order]) == 0
    if answers.dtype.kind == "i":  # classes
        differences = np.diff(answers[order]) != 0
        sizes = np.unique(answers, return_counts=True)[1]
        by_chance = 1 - np.sum((sizes / len(answers)) ** 2)
    else:
        ranks = np.searchsorted(np.sort(answers), answers)
        differences, by_chance = np.diff(ranks[order]) ** 2, 2 * ranks.var()
    return bool(differences[is_repeat].mean() > share_of_chance * by_chance)


def _picture_key(picture: Array) -> int:
    pause_point()
    return hash(picture.tobytes())


def first_alike_pictures(pixels: Array, thumbnails: Array | None) -> Array:
    """With `thumbnails`, a picture that was resized or saved again counts as a copy too."""
    first = first_copies(map(_picture_key, pixels))
    if thumbnails is None:
        return first
    small = thumbnails.reshape(len(pixels), -1).astype(np.float32) - 128
    lengths = np.einsum("ij,ij->i", small, small)
    for start in range(0, len(small), 500):
        rows = np.arange(start, min(start + 500, len(small)))
        distances = lengths[: rows[-1] + 1] - 2 * small[rows] @ small[: rows[-1] + 1].T
        distances[np.arange(rows[-1] + 1) >= rows[:, None]] = np.inf  # only earlier pictures
        nearest = distances.argmin(axis=1)
        is_near = distances.min(axis=1) + lengths[rows] <= ALIKE**2 * small.shape[1] * 64**2
        for row, other in zip(rows[is_near].tolist(), nearest[is_near].tolist(), strict=True):
            picture = thumbnails[row].astype(np.float32)
            contrast = picture.var(axis=(0, 1)).mean()
            if np.mean((picture - thumbnails[other]) ** 2) <= ALIKE**2 * contrast:
                first[row] = first[other]
    return first[first]
