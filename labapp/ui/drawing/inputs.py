"""Drawing inputs and their reconstructions: pictures as tiles, and rows in their own units."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.data.dataset import Dataset
from labapp.data.tables.cells import cell_texts, feature_errors
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.names import with_unit
from labapp.engine.arrays import Array
from labapp.ui.drawing.maps import draw_picture
from labapp.ui.drawing.painting import (
    RIGHT,
    SMALL,
    draw_note,
    draw_text,
    short_names,
    text_width,
    widest,
)
from labapp.ui.drawing.theme import look

LEAST_NAME, WIDEST_CELL, BETWEEN = 44, 80, 8  # pixels
FAR_OFF = 0.25  # a squared error that is marked: half a standard deviation


def draw_input(painter: QPainter, rect: QRectF, dataset: Dataset, values: Array) -> None:
    """One example, as the network gets it or gives it back."""
    if isinstance(dataset, TableDataset):
        draw_cells(painter, rect, dataset, [values])
    else:
        draw_picture(painter, rect, values.reshape(tuple(dataset.input_shape)))


def cell_width(dataset: TableDataset, values: Array, size: int = SMALL) -> int:
    return min(widest(cell_texts(dataset.encoder, values), size), WIDEST_CELL) + BETWEEN


def draw_cells(
    painter: QPainter,
    rect: QRectF,
    dataset: TableDataset,
    rows: Sequence[Array],
    headings: Sequence[str] = (),
    wanted: Sequence[Array | None] = (),
) -> list[QRectF]:
    """A line for each feature, and a column for each of `rows`. Returns where the columns are.

    Cells far from what is `wanted` are marked, and their features are kept if not all fit.
    """
    encoder, colours = dataset.encoder, look.colours
    count, above = len(encoder.features), int(bool(headings))
    columns = [cell_texts(encoder, each) for each in rows]
    is_large = rect.height() > 22 * (count + above) and rect.width() > 220 + 80 * len(rows)
    size = 14 if is_large else SMALL
    height = min(max(rect.height() / (count + above), size + 3), 2 * size)
    errors = [
        np.zeros(count) if target is None else feature_errors(encoder, values, target)
        for values, target in zip(rows, wanted or [None] * len(rows), strict=True)
    ]
    room = int(rect.height() / height + 1e-6) - above
    first = next((each for each in errors if each.any()), errors[0])
    kept = count if count <= room else max(room - 1, min(room, 1), 0)
    shown = np.sort(np.argsort(-first, kind="stable")[:kept]).tolist()
    widths = [
        max(min(widest([texts[k] for k in shown], size), WIDEST_CELL * size // SMALL), 24)
        for texts in columns
    ]
    for place, heading in enumerate(headings):
        widths[place] = max(widths[place], text_width(heading, size))
    widths = [each + BETWEEN for each in widths]
    names = [with_unit(encoder.features[k].name) for k in shown]
    spare = rect.width() - sum(widths)
    if widest(names, size) + 2 > spare:
        names = [dataset.feature_names[k] for k in shown]
    name_width = min(widest(names, size) + 2, spare) if spare >= LEAST_NAME / 2 else 0
    extra = min(max(spare - name_width, 0) / len(rows), 30)
    left = rect.left() + max(spare - name_width - extra * len(rows), 0) / 2
    for line, name in enumerate(short_names(names, name_width, size) if name_width else ()):
        cell = QRectF(left, rect.top() + (line + above) * height, name_width, height)
        draw_text(painter, cell, name, colours.muted, size)
    places, x = [], left + name_width
    for place, (texts, width) in enumerate(zip(columns, widths, strict=True)):
        cell = QRectF(x, rect.top(), width + extra, height)
        places.append(QRectF(x, rect.top(), cell.width(), height * (len(shown) + above)))
        if headings:
            draw_note(painter, cell, headings[place], RIGHT, size)
        usual = colours.accent if wanted and wanted[place] is not None else colours.ink
        for line, k in enumerate(shown):
            ink = colours.bad if errors[place][k] > FAR_OFF else usual
            box = cell.translated(0, (line + above) * height).adjusted(BETWEEN - 2, 0, 0, 0)
            draw_text(painter, box, texts[k], ink, size, align=RIGHT)
        x += cell.width()
    if kept < min(count, room):
        last = QRectF(rect.left(), places[0].bottom(), rect.width(), height)
        draw_note(painter, last, f"and {count - kept:,} more")
    return places
