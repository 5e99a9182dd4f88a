"""Which positions are being read: as lines under the layer, and along the whole sequence."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from labapp.teaching.explainers.explanation import Reading
from labapp.teaching.trace import TokenTrace
from labapp.ui.drawing.painting import (
    CENTRE,
    LEFT,
    SMALL,
    draw_box,
    draw_note,
    draw_text,
    pen,
    widest,
)
from labapp.ui.drawing.theme import look
from labapp.ui.pages.inside.picture import Target, draw_cell, fitted, tone_of, whole
from labapp.ui.pages.inside.stepper import Stepper

LABEL = 15  # the height of a position's number
COUNT = 76  # the width of "25–32 of 100"


def draw_reading(
    painter: QPainter, stepper: Stepper, reading: Reading, boxes: dict[int, QRectF], margin: float
) -> dict[tuple[object, ...], Target]:
    """A line from each position on show, as thick as its weight. A click works through that one."""
    is_backward = stepper.step.is_backward
    own, targets = boxes[stepper.trace.word], dict[tuple[object, ...], Target]()
    caption = f"{'read by u' if reading.is_read else 'reads s'}{': ' * bool(reading.symbol)}"
    line = QRectF(0, own.bottom() - LABEL - 1, margin, LABEL)
    draw_note(painter, line, caption + reading.symbol, LEFT)
    for s, box in boxes.items():
        cell = QRectF(box.left() + 3, line.top(), box.width() - 6, LABEL)
        if reading.hidden[s]:
            draw_note(painter, cell, "masked")
        else:
            ink, share = QColor(tone_of(is_backward)), 0.0
            if reading.shares is not None:
                share = float(np.nan_to_num(reading.shares[s]))
            ink.setAlphaF(min(1, 0.3 + 1.5 * share))
            painter.setPen(pen(ink, 1 + 6 * share))
            painter.drawLine(
                QPointF(cell.center().x(), cell.top()), QPointF(own.center().x(), own.top() - 2)
            )
            draw_cell(painter, cell, s == reading.chosen, is_backward)
            text = (
                f"⟨{s + 1}⟩" if reading.values is None else fitted(reading.values[s], cell.width())
            )
            draw_text(painter, cell, text, size=SMALL, align=CENTRE)
        targets["key", s] = whole(box, stepper.choose, stepper.focus._replace(key=s), True)
    return targets


def draw_overview(
    painter: QPainter, stepper: Stepper, line: QRectF, shown: range, reading: Reading | None
) -> Target:
    """Every position, shaded by its attention weight, with a frame around those on show."""
    trace, colours = stepper.trace, look.colours
    draw_note(painter, line, f"{shown.start + 1}–{shown.stop} of {trace.length}", LEFT)
    bar = line.adjusted(COUNT, 0, 0, 0)
    width = bar.width() / trace.length
    frame = QRectF(bar.left() + shown.start * width, bar.top(), len(shown) * width, bar.height())
    draw_box(painter, frame, colours.panel, 3, pen(colours.accent))
    words = trace.words if isinstance(trace, TokenTrace) else ()
    has_words = bool(words) and widest(words, SMALL) < width
    shares = np.zeros(trace.length)
    if reading and reading.shares is not None:
        shares = np.nan_to_num(reading.shares)
    for t in range(trace.length):
        place = QRectF(bar.left() + t * width, bar.top() + 1, width, bar.height() - 2)
        shade = QColor(tone_of(stepper.step.is_backward))
        shade.setAlphaF(0.6 * shares[t] / max(shares.max(), 1e-9))
        painter.fillRect(place, shade)
        is_own = t == trace.word
        if has_words:
            ink = colours.faint if reading and reading.hidden[t] else colours.ink
            draw_text(painter, place, words[t], ink, SMALL, align=CENTRE)
        if is_own or not has_words:
            tick = QRectF(place.left() + 0.1 * width, place.bottom() - 3, max(0.8 * width, 1), 3)
            painter.fillRect(tick, colours.accent if is_own else colours.edge)
    return bar, (1, trace.length), lambda _, t: stepper.choose_word(t)
