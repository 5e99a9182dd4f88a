"""Finds copies of a row, a text or a picture, which must stay on one side of the split.

Each function gives every example the row number of its first copy, which may be its own.
"""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from labapp.engine.arrays import Array

FEW_VALUES, FEW_ROWS = 20, 50
ALIKE = 0.1  # two pictures are copies if they differ by less than this share of their contrast


def first_copies(examples: Iterable[Hashable]) -> Array:
    first: dict[Hashable, int] = {}
    return np.array([first.setdefault(each, row) for row, each in enumerate(examples)], np.intp)


def first_equal_rows(columns: Iterable[Array], rows: int) -> Array:
    """Each column holds whole numbers from 0, which are equal where the cells are."""
    groups = np.zeros(rows, np.int64)
    for codes in columns:
        if (int(groups.max(initial=0)) + 1) * (int(codes.max(initial=0)) + 1) >= 2**62:
            groups = np.unique(groups, return_inverse=True)[1]
            if groups.max() == rows - 1:
                break  # they all differ already
        groups = groups * (int(codes.max(initial=0)) + 1) + codes
    _, first, groups = np.unique(groups, return_index=True, return_inverse=True)
    return first[groups]


def are_natural(columns: Sequence[Array], are_categories: Sequence[bool], first: Array) -> bool:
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


def answers_differ(answers: Array, are_classes: bool, first: Array) -> bool:
    """Whether equal rows often have other answers. Then they are coincidences, and not copies."""
    order = np.argsort(first, kind="stable")
    is_repeat = np.diff(first[order]) == 0
    if are_classes:
        differences = np.diff(answers[order]) != 0
        by_chance = 1 - np.sum((np.bincount(answers) / len(answers)) ** 2)
    else:
        ranks = np.searchsorted(np.sort(answers), answers)
        differences, by_chance = np.diff(ranks[order]) ** 2, 2 * ranks.var()
    return bool(differences[is_repeat].mean() > by_chance / 4)


def first_alike_pictures(pixels: Array, thumbnails: Array | None) -> Array:
    """With `thumbnails`, a picture that was saved again as a JPEG counts as a copy too."""
    first = first_copies(hash(picture.tobytes()) for picture in pixels)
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
            picture = pixels[row].astype(np.float32)
            contrast = picture.var(axis=(0, 1)).mean()
            if np.mean((picture - pixels[other]) ** 2) <= ALIKE**2 * contrast:
                first[row] = first[other]
    return first[first]
