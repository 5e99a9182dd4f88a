"""Names that must stay whole: they wrap, and flow into rows as a legend."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QTextLayout, QTextOption

from labapp.ui.drawing.painting import LEFT, SMALL, Align, Colour, draw_text, text_width
from labapp.ui.drawing.theme import font, look

Entry = tuple[str, str]  # a name and its colour
BETWEEN = 12  # pixels between two entries


@lru_cache(maxsize=1024)
def wrapped(text: str, width: int, size: int, bold: bool = False) -> tuple[str, ...]:
    """Its lines. Only a word that is wider than a line is broken."""
    text, lines = " ".join(text.split()), []
    layout, option = QTextLayout(text, font(size, bold)), QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    units = text.encode("utf-16-le", "replace")  # which is how Qt counts letters
    layout.beginLayout()
    while text and (line := layout.createLine()).isValid():
        line.setLineWidth(width - 2)
        part = units[2 * line.textStart() :][: 2 * line.textLength()]
        lines.append(part.decode("utf-16-le").strip())
    layout.endLayout()
    return tuple(lines)


def draw_lines(
    painter: QPainter,
    rect: QRectF,
    lines: Sequence[str],
    colour: Colour | None,
    size: int,
    bold: bool = False,
    align: Align = LEFT,
) -> None:
    """From the top of `rect`, each `size + 2` pixels high."""
    for index, text in enumerate(lines):
        line = QRectF(rect.left(), rect.top() + index * (size + 2), rect.width(), size + 3)
        draw_text(painter, line, text, colour, size, bold, align)


def draw_whole_names(
    painter: QPainter,
    cells: Sequence[QRectF],
    names: Sequence[str],
    align: Align,
    colours: Sequence[Colour] = (),
) -> None:
    """Each in its cell, all of one size. If any would be cut, they are left to the tooltip."""
    width, height = int(cells[0].width()), cells[0].height()
    texts = [wrapped(name, width, SMALL) for name in names]
    if max(map(len, texts)) * (SMALL + 2) <= height + 2:
        for index, (cell, lines) in enumerate(zip(cells, texts, strict=True)):
            box = cell.translated(0, (height - len(lines) * (SMALL + 2)) / 2)
            draw_lines(painter, box, lines, colours[index] if colours else None, SMALL, align=align)


class Label(NamedTuple):
    box: QRectF
    lines: tuple[str, ...]
    colour: str


def _flowed(entries: Sequence[Entry], room: QRectF, size: int) -> list[Label]:
    labels, left, top, bottom = [], room.left(), room.top(), room.top()
    for text, colour in entries:
        lines = wrapped(text, int(room.width()), size, True)
        width = max((text_width(line, size, True) for line in lines), default=0) + 2
        if left + width > room.right():
            left, top = room.left(), bottom
        box = QRectF(left, top, width, len(lines) * (size + 2) + 2)
        labels.append(Label(box, lines, colour))
        left, bottom = left + width + BETWEEN, max(bottom, box.bottom())
    return labels


def whole_legend(entries: Sequence[Entry], room: QRectF, size: int) -> list[Label]:
    """For paper, where there is no tooltip. A name that has no symbol gets a patch of its colour."""
    marked = [(f"■ {text}" if text[:1].isalnum() else text, colour) for text, colour in entries]
    return legend(marked, (), room, size)


def legend(
    entries: Sequence[Entry], extras: Sequence[Sequence[Entry]], room: QRectF, size: int
) -> list[Label]:
    """Entries that find no room are counted. Each group of `extras` is shown whole, or not at all."""

    def fitting(*groups: Sequence[Entry], share: float = 1) -> list[Label]:
        labels = _flowed([*chain(*groups)], room, size)
        fits = all(each.box.bottom() <= room.top() + share * room.height() for each in labels)
        return labels if fits else []

    if entries and not fitting(entries):
        inside = sum(each.box.bottom() <= room.bottom() for each in _flowed(entries, room, size))
        for count in range(inside, -1, -1):
            more = f"+{len(entries) - count} more", look.colours.muted
            if labels := fitting(entries[:count], [more]):
                return labels
        return []
    for group in extras:
        if len(group) * size < room.width() and fitting(entries, group, share=0.5):
            entries = [*entries, *group]
    return fitting(entries)
