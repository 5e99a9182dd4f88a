"""Each class's probability as a bar."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.engine.arrays import Array
from labapp.ui.drawing.legend import draw_lines, wrapped
from labapp.ui.drawing.painting import (
    CENTRE,
    LEFT,
    RIGHT,
    SMALL,
    draw_bar,
    draw_note,
    draw_text,
    widest,
)
from labapp.ui.drawing.theme import look

LINE, NUMBER, LEAST_BAR = 15, 28, 24  # pixels


def draw_class_bars(
    painter: QPainter,
    rect: QRectF,
    names: Sequence[str],
    probabilities: Array,
    answer: float | None,
    line_height: float = 26,
) -> None:
    """A bar per class, the true one named in bold. If not all fit, the likeliest are shown."""
    values = np.nan_to_num(probabilities)
    likeliest = np.argsort(-values, kind="stable")[: max(1, int(rect.height() // LINE))].tolist()
    label = widest((names[index] for index in likeliest), SMALL, bold=True)
    is_beside = label + 6 <= rect.width() - NUMBER - LEAST_BAR
    # A name that leaves no room for its bar goes above it, and wraps.
    lines = {k: wrapped(names[k], int(rect.width()) - NUMBER, SMALL, True) for k in likeliest}
    heights = {k: LINE if is_beside else len(lines[k]) * (SMALL + 2) + 7 for k in likeliest}
    if len(likeliest) < len(values) or sum(heights.values()) > rect.height():
        ends = np.cumsum(list(heights.values()))
        likeliest = likeliest[: max(1, int((ends <= rect.height() - LINE).sum()))]
        if ends[0] <= rect.height() - LINE:
            last = QRectF(rect.left(), rect.bottom() - LINE, rect.width(), LINE)
            draw_note(painter, last, f"and {len(values) - len(likeliest)} less likely", LEFT)
            rect = rect.adjusted(0, 0, 0, -LINE)
    needed = sum(heights[index] for index in likeliest)
    spare = min(max(rect.height() - needed, 0) / len(likeliest), line_height - LINE)
    top = rect.top() + max(rect.height() - needed - spare * len(likeliest), 0) / 2
    growth = min(1 + spare / 50, rect.width() / 2 / (label + NUMBER))
    size = max(SMALL, int((SMALL + 1) * growth)) if is_beside else SMALL
    for index in sorted(likeliest):
        row = QRectF(rect.left(), top, rect.width(), heights[index] + spare)
        top, is_true = row.bottom(), index == answer
        if is_beside:
            draw_text(painter, row, names[index], size=size, bold=is_true)
            margin, scale = (row.height() - min(row.height() / 2, 28)) / 2, size / SMALL
            bar = row.adjusted((label + 6) * scale, margin, -NUMBER * scale, -margin)
        else:
            row = QRectF(row.left(), row.top() + spare / 3, row.width(), heights[index] - 6)
            draw_lines(painter, row, lines[index], None, SMALL, is_true)
            bar = QRectF(row.left(), row.bottom() + 1, row.width(), 4 + spare / 3)
        draw_note(painter, row, f"{probabilities[index]:.2f}", RIGHT, size)
        draw_bar(painter, bar, max(1.5, bar.width() * values[index]), look.class_colour(index))


def draw_class_columns(
    painter: QPainter,
    rect: QRectF,
    names: Sequence[str],
    probabilities: Array,
    answer: float | None,
) -> None:
    """Upright bars, of which more fit if the names are short. The tallest has its value above."""
    values, width = np.nan_to_num(probabilities).tolist(), rect.width() / len(names)
    for index, name in enumerate(names):
        left = round(rect.left() + index * width)
        below = QRectF(left - 2, rect.bottom() - 13, width + 4, 13)
        draw_text(painter, below, name, size=SMALL, bold=index == answer, align=CENTRE)
        bar = QRectF(left + 2, rect.top() + 12, int(width) - 3, rect.height() - 26)
        painter.fillRect(bar, look.colours.well)
        if index < len(values):  # a class that training never met has no output
            bar.setTop(bar.bottom() - max(1, bar.height() * values[index]))
            painter.fillRect(bar, look.class_colour(index))
    tallest = int(np.argmax(values))
    across = min(max((tallest + 0.5) * width - 14, 0), rect.width() - 28)
    above = QRectF(rect.left() + across, rect.top() - 1, 28, 13)
    draw_note(painter, above, f"{probabilities[tallest]:.2f}")
