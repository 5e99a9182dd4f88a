"""Names on several lines, for where cutting them would lose too much."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.ui.drawing.painting import (
    SMALL,
    Align,
    Colour,
    draw_text,
    short_names,
    text_width,
    widest,
)

LINE = 13


def wrapped(name: str, width: float, size: int = SMALL, bold: bool = False) -> list[str]:
    """Broken between words. A word that is wider than `width` has a line of its own."""
    lines: list[str] = []
    for word in name.split():
        if lines and text_width(f"{lines[-1]} {word}", size, bold) < width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines or [""]


def width_on_two_lines(
    names: Sequence[str], wanted: float, size: int = SMALL, bold: bool = False
) -> float:
    """The width of the longest name, or as near to `wanted` as two lines for each allow."""

    def narrowest(words: list[str]) -> int:
        halves = ((" ".join(words[:n]), " ".join(words[n:])) for n in range(len(words) + 1))
        return min(widest(each, size, bold) for each in halves)

    if (whole := widest(names, size, bold)) <= wanted:
        return whole + 1
    return max(wanted, *(narrowest(name.split()) + 1 for name in names))


def names_on_lines(names: Sequence[str], width: float, most: int, size: int = SMALL) -> list[str]:
    """Each whole, on at most so many lines, or else cut so that it still differs from the rest."""
    fitted = short_names(names, width, size)
    for index, name in enumerate(names):
        lines = wrapped(name, width, size)
        if fitted[index] != name and len(lines) <= most and widest(lines, size) <= width:
            fitted[index] = "\n".join(lines)
    return fitted


def draw_lines_of_text(
    painter: QPainter,
    rect: QRectF,
    lines: Sequence[str],
    align: Align,
    colour: Colour | None = None,
    bold: bool = False,
) -> None:
    """Around the middle of `rect`, however low that is."""
    top = rect.center().y() - LINE * len(lines) / 2
    for place, line in enumerate(lines):
        box = QRectF(rect.left(), top + LINE * place - 1, rect.width(), LINE + 2)
        draw_text(painter, box, line, colour, SMALL, bold, align)
