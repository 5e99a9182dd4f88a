"""Recognises a table whose rows are pictures: a label, and a column for each pixel."""

import math
import re
from collections.abc import Sequence

import numpy as np

from labapp.data.pictures.digits import SIDE
from labapp.data.pictures.folders import require_classes
from labapp.data.pictures.pictures import UNKNOWN, Pictures
from labapp.data.pictures.stacks import finished
from labapp.data.tables.table import Column, Table, natural_order
from labapp.engine.arrays import Array
from labapp.words import counted

SMALLEST_SIDE = 8
MOST_MISSING = 0.01
_LABEL_HEADING = re.compile("label|class|target|digit|y", re.IGNORECASE)
_ID_HEADING = re.compile(r"(image|row)?[ _]?(id|index)|unnamed: 0", re.IGNORECASE)


def pictures_from_table(table: Table, like: Pictures | None = None) -> Pictures | None:
    """None for an ordinary table."""
    columns = _numbered_columns(table)
    side = math.isqrt(len(columns))
    spare = len(columns) - side**2  # without a header: a label, a row number, or both
    if side < SMALLEST_SIDE or spare > 2 or not table.rows:
        return None
    start = _first_pixel(columns, spare)
    columns = columns[start : start + side**2]
    others = set(table.columns) - set(columns)
    labels = [column for column in others if not _is_row_number(column)]
    if len(labels) > 1:
        labels = [c for c in labels if _LABEL_HEADING.fullmatch(c.name)] or labels
    if len(labels) > 1 or any(_is_measurement(column) for column in labels):
        return None
    if any(column.type != "number" for column in columns):
        return None

    values = np.concatenate([column.values for column in columns])
    missing = sum(column.missing for column in columns)
    brightest = np.nanmax(values)
    if np.nanmin(values) < 0 or brightest > 255 or missing > MOST_MISSING * table.rows * side**2:
        return None
    is_expected = side == SIDE or (like is not None and like.pixels.shape[1:3] == (side, side))
    if _has_fractions(values) and not (is_expected and brightest <= 1):
        return None
    scale = 255 if brightest <= 1 else 1
    by_pixel = [np.rint(np.nan_to_num(c.values) * scale).astype(np.uint8)[c.cells] for c in columns]
    pixels = np.ascontiguousarray(np.array(by_pixel).T).reshape(table.rows, side, side, 1)
    if not is_expected and not (brightest > 127 and _neighbours_agree(pixels)):
        return None

    notes = [*table.notes, f"Each row was read as a grey picture of {side}×{side} pixels."]
    if missing:
        notes.append(f"{counted(missing, 'pixel')} had no value and became black.")
    codes = labels[0].codes if labels else np.full(table.rows, UNKNOWN, np.int32)
    classes = labels[0].labels if labels else ()
    require_classes(table.name, len(classes))
    return finished(Pictures(table.name, pixels, codes, classes, notes=tuple(notes)), like)


def _numbered_columns(table: Table) -> list[Column]:
    """The most columns whose headings differ only in their numbers, in the order of those."""
    families: dict[str, list[Column]] = {}
    for column in table.columns:
        families.setdefault(re.sub(r"\d+", "#", column.name.casefold()), []).append(column)
    largest = max(families.values(), key=len, default=[])
    return sorted(largest, key=lambda column: natural_order(column.name))


def _first_pixel(columns: Sequence[Column], spare: int) -> int:
    def misfit(start: int) -> tuple[int, float]:
        end = len(columns) - spare + start
        odd = sum(column.type != "number" for column in columns[start:end])
        # A corner pixel is much like the one beside it, and a label is not.
        corners = [(columns[start], columns[start + 1]), (columns[end - 1], columns[end - 2])]
        return odd, sum(float(np.nansum(np.abs(a.numbers - b.numbers))) for a, b in corners)

    return min(range(spare, -1, -1), key=misfit)


def _is_row_number(column: Column) -> bool:
    if _ID_HEADING.fullmatch(column.name):
        return True
    return len(column.cells) > 30 and len(column.spellings) == len(column.cells)


def _is_measurement(column: Column) -> bool:
    return column.type == "number" and _has_fractions(column.values)


def _has_fractions(values: Array) -> bool:
    return bool((values % 1 > 0).any())


def _neighbours_agree(pixels: Array) -> bool:
    """In a picture, but not in a survey or a spectrum, a value is like those above and beside it."""
    sample = pixels[:500].astype(np.float32)
    sample -= sample.mean(axis=0)
    down, across = (np.abs(np.diff(sample, axis=axis)).mean() for axis in (1, 2))
    far = np.abs(sample - np.roll(sample, sample.shape[1] // 2, axis=(1, 2))).mean()
    return bool(max(down, across) < min(0.8 * far, 2 * min(down, across)))
