"""Each class's probability as a bar."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.engine.arrays import Array
from labapp.ui.drawing.painting import (
    CENTRE,
    RIGHT,
    SMALL,
    draw_bar,
    draw_name,
    draw_note,
    draw_text,
    widest,
)
from labapp.ui.drawing.theme import look


def draw_class_bars(
    painter: QPainter,
    rect: QRectF,
    names: Sequence[str],
    probabilities: Array,
    answer: float | None,
    line_height: float = 26,
) -> None:
    """A bar per class, the true one named in bold. If not all fit, the likeliest are shown."""
    room = max(1, int(rect.height() // 15))
    values = np.nan_to_num(probabilities)
    if len(values) > room > 2:
        room -= 1
        last = QRectF(rect.left(), rect.bottom() - 14, rect.width(), 14)
        draw_text(painter, last, f"and {len(values) - room} less likely", look.colours.faint, SMALL)
        rect = rect.adjusted(0, 0, 0, -14)
    shown = np.sort(np.argsort(-values, kind="stable")[:room]).tolist()
    height = min(line_height, rect.height() / len(shown))
    label = min(widest((names[index] for index in shown), bold=True) + 6, rect.width() * 0.47)
    thickness = min(height * 0.5, 22)
    for line, index in enumerate(shown):
        top = rect.center().y() + (line - len(shown) / 2) * height
        row = QRectF(rect.left(), top, rect.width(), height)
        beside = QRectF(rect.left(), top, label - 3, height)
        draw_name(painter, beside, names[index], bold=index == answer, size=12)
        draw_note(painter, row, f"{probabilities[index]:.2f}", RIGHT)
        margin = (height - thickness) / 2
        bar = row.adjusted(label, margin, -28, -margin)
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
    above = QRectF(rect.left() + across, rect.top(), 28, 11)
    draw_note(painter, above, f"{probabilities[tallest]:.2f}", size=10)
