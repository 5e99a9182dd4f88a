"""What the pictures on all kinds of card share."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.data.dataset import Dataset
from labapp.engine.arrays import Array
from labapp.project.naming import caption, class_names
from labapp.tasks import ClassTask
from labapp.tasks.reconstruction import Reconstruction
from labapp.ui.drawing.class_bars import draw_class_bars, draw_class_columns
from labapp.ui.drawing.inputs import draw_input
from labapp.ui.drawing.painting import (
    CENTRE,
    LEFT,
    RIGHT,
    SMALL,
    Align,
    Colour,
    broken_lines,
    draw_bar,
    draw_box,
    draw_note,
    draw_text,
    fitting_size,
    text_width,
    widest,
)
from labapp.ui.drawing.theme import look
from labapp.ui.state.document import Document

# Draws a layer of the document, and returns the text for the line below the picture.
Picture = Callable[[QPainter, QRectF, Document, str], str]
LINE = 14  # the height of a line of text
BESIDE_NAME = 28  # the room for a probability


def lines_within(
    text: str, width: float, most: float, size: int = SMALL, bold: bool = False
) -> tuple[str, ...]:
    """Wrapped, and never cut. Of "a · b (c)", the last parts are left out until the rest fits."""
    while text:
        if most >= 1 and text_width(text, size, bold) < width:
            return (text,)
        if widest(re.split(r"[ _-]", text), size, bold) < width:
            by_part = [
                line
                for part in text.split(" · ")
                for line in broken_lines(part, int(width) - 1, size, bold)
            ]
            if len(by_part) <= most:
                return tuple(by_part)
        text = shorter if (shorter := re.sub(r"( · [^·]*| \([^()]*\))$", "", text)) != text else ""
    return ()


def draw_lines(
    painter: QPainter,
    rect: QRectF,
    lines: Sequence[str],
    colour: Colour | None = None,
    size: int = SMALL,
    bold: bool = False,
    align: Align = LEFT,
) -> None:
    for index, text in enumerate(lines):
        line = QRectF(rect.x(), rect.y() + index * LINE, rect.width(), LINE)
        draw_text(painter, line, text, colour, size, bold, align)


def waiting(painter: QPainter, rect: QRectF) -> None:
    draw_box(painter, rect, look.colours.well, 6)
    lines = lines_within("not running yet", rect.width(), rect.height() // LINE)
    middle = rect.translated(0, (rect.height() - LINE * len(lines)) / 2)
    draw_lines(painter, middle, lines, look.colours.faint, align=CENTRE)


def draw_one_hots(painter: QPainter, rect: QRectF, indices: Array, words: int, size: int) -> None:
    height = rect.height() / len(indices)
    for t, ones in enumerate(indices[:words].tolist()):
        strip = QRectF(rect.x(), rect.y() + t * height + 1, rect.width(), height - 2)
        painter.fillRect(strip, look.colours.well)
        for position in ones:
            x = strip.x() + (strip.width() - 2) * position / size
            painter.fillRect(QRectF(x, strip.y(), 2, strip.height()), look.colours.positive)


def split_sizes(dataset: Dataset) -> str:
    train, held_out = (
        f"{len(part) / 1000:.0f}k" if len(part) >= 10_000 else f"{len(part):,}"
        for part in (dataset.split.train, dataset.split.held_out)
    )
    if dataset.why_no_rows:
        return f"too few {dataset.noun}s yet"
    return f"{train} train · {held_out} held out" if dataset.split.rows else "no data: typed in"


def answer(painter: QPainter, rect: QRectF, document: Document, id: str) -> str:
    dataset, example, moment = document.work.dataset, document.example, document.moment
    if moment is None:
        waiting(painter, rect)
    elif isinstance(moment.task, Reconstruction):
        draw_input(painter, rect, dataset, moment.answer_to(example))
    elif isinstance(moment.task, ClassTask):
        names = class_names(dataset)
        are_short = len(names) <= rect.width() / (widest(names, SMALL, bold=True) + 2)
        bars: Callable[..., None]
        if are_short and 42 <= rect.height() < 15 * len(names):
            bars = draw_class_columns
        elif widest(names, bold=True) + 6 <= rect.width() * 0.47 and rect.width() >= 120:
            bars = draw_class_bars
        else:
            bars = _draw_likeliest
        bars(painter, rect, names, moment.answer_to(example), example.answer)
    else:
        _draw_number(painter, rect, moment.task.value_text(moment.answer_to(example)), dataset)
    return caption(dataset, example)


def _draw_number(painter: QPainter, rect: QRectF, number: str, dataset: Dataset) -> None:
    size = fitting_size(number, rect.width(), (22, 16, 13, SMALL), bold=True)
    size = min(size, int(rect.height()) - 4)
    name = lines_within(dataset.target.name, rect.width(), (rect.height() - size - 4) // LINE)
    top = rect.center().y() - (size + 4 + LINE * len(name)) / 2
    line = QRectF(rect.x(), top, rect.width(), size + 4)
    if text_width(number, size, bold=True) <= rect.width():
        draw_text(painter, line, number, size=size, bold=True, align=CENTRE)
    draw_lines(painter, line.translated(0, size + 4), name, look.colours.muted, align=CENTRE)


def _draw_likeliest(
    painter: QPainter,
    rect: QRectF,
    names: Sequence[str],
    probabilities: Array,
    answer: float | None,
) -> None:
    """Each name is whole, above its bar. There are as many classes as fit, the likeliest first."""
    values, spare = np.nan_to_num(probabilities), rect.height()
    shown: dict[int, tuple[str, ...]] = {}
    for index in np.argsort(-values, kind="stable").tolist():
        name, bold = names[index], index == answer
        beside = rect.width() - BESIDE_NAME
        lines = broken_lines(name, int(rect.width()) - 1, SMALL, bold)
        if text_width(lines[-1], SMALL, bold) > beside:
            lines = (*lines, "")  # the probability has a line of its own
        if (needed := LINE * len(lines) + 4) > spare + 2:
            break
        shown[index], spare = lines, spare - needed
    if 3 < len(shown) < len(values):
        spare += LINE * (len(shown.popitem()[1]) - 1)
        more = lines_within(f"and {len(values) - len(shown)} more", rect.width(), 1)
        draw_lines(painter, rect.translated(0, rect.height() - LINE), more, look.colours.muted)
    gap = min(8, max(spare, 0) / (len(shown) + 1))
    top = rect.top() + gap
    for index in sorted(shown) if len(shown) == len(values) else shown:
        box = QRectF(rect.x(), top, rect.width(), LINE * len(shown[index]))
        draw_lines(painter, box, shown[index], bold=index == answer)
        last = box.adjusted(0, box.height() - LINE, 0, 0)
        draw_note(painter, last, f"{probabilities[index]:.2f}", RIGHT)
        bar = QRectF(rect.x(), box.bottom(), rect.width(), 3 + gap / 4)
        draw_bar(painter, bar, max(1.5, bar.width() * values[index]), look.class_colour(index))
        top = box.bottom() + 4 + gap
