"""Tells ink from paper, whichever is lighter and however unevenly the paper is lit."""

from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from labapp.engine.arrays import Array

FAINTEST = 0.12  # of the contrast that the paper leaves room for
SPECK = 0.08  # of the ink in the largest mark
GRID = 32


def ink_of(grey: Array) -> Array | None:
    """uint8, from 0 for paper to 255 for the strongest ink. None for a blank sheet."""
    light = grey if _has_light_ink(grey) else 255 - grey
    marks = light[light > 16]
    if marks.size and np.median(_rim(light)) <= 2 and marks.mean() > 128:  # drawn on a screen
        return (light * np.float32(255 / marks.max())).round().astype(np.uint8)

    paper = _paper(light)
    ink = (light - paper) / np.maximum(255 - paper, 64).astype(np.float32)  # shadows dim the ink
    sample = ink.ravel()[:: 1 + ink.size // 5000]
    floor = np.median(sample)
    grain = np.median(np.abs(sample - floor))
    if ink.max() - floor < max(FAINTEST, 12 * grain):
        return None
    strong = np.percentile(ink[ink > (floor + ink.max()) / 2], 75)
    return ((ink - floor) * (255 / (strong - floor))).clip(0, 255).astype(np.uint8)


def _rim(grey: Array) -> Array:
    return np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])


def _has_light_ink(grey: Array) -> bool:
    from PIL import Image

    rim = np.median(_rim(grey))
    if rim <= 2 and np.median(grey) < 128:
        return True
    if rim >= 128:
        return False
    # Dim paper or a blackboard: ink is what stands out from its surroundings.
    small = np.asarray(Image.fromarray(grey).resize((GRID, GRID), Image.Resampling.BOX), float)
    around = sliding_window_view(np.pad(small, GRID // 4, "edge"), (GRID // 2 + 1,) * 2)
    return bool(((small - np.median(around, axis=(2, 3))) ** 3).sum() >= 0)


def _paper(light: Array) -> Array:
    """Wipes out light marks narrower than a third of the sheet, and keeps the edges of shadows."""
    reach = max(light.shape) // 6 + 1
    paper = np.pad(light, 2 * reach, "edge")
    for extreme in (np.minimum, np.maximum):
        for _ in ("down", "across"):
            window = 1
            while window <= 2 * reach:  # doubling the window takes few steps
                step = min(window, 2 * reach + 1 - window)
                paper, window = extreme(paper[:-step], paper[step:]), window + step
            paper = np.ascontiguousarray(paper.T)
    return paper


def without_specks(strokes: Array) -> Array:
    """Drops small marks that lie apart from the rest, which would spoil the cropping."""
    rows, columns = np.nonzero(strokes)
    cell = max(strokes.shape) // GRID + 1
    cells = rows // cell * (GRID + 1) + columns // cell
    mass = np.bincount(cells)
    unvisited, marks = set(np.flatnonzero(mass).tolist()), []
    while unvisited:
        mark = [unvisited.pop()]
        for here in mark:  # the list grows until the whole mark is found
            touching = {here + y * (GRID + 1) + x for y, x in product((-1, 0, 1), repeat=2)}
            mark += touching & unvisited
            unvisited -= touching
        marks.append(mark)
    largest = max(mass[mark].sum() for mark in marks)
    specks = [here for mark in marks if mass[mark].sum() < SPECK * largest for here in mark]
    dropped, kept = np.isin(cells, specks), strokes.copy()
    kept[rows[dropped], columns[dropped]] = False
    return kept
