"""Drawing that the cards and the views share."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QGuiApplication,
    QImage,
    QLinearGradient,
    QPaintDevice,
    QPainter,
    QPen,
    QPixmap,
)

from labapp.engine.arrays import Array
from labapp.ui.drawing.theme import THICK_LINES, Colours, font, look

Align = Qt.AlignmentFlag
LEFT = Align.AlignLeft | Align.AlignVCenter
RIGHT = Align.AlignRight | Align.AlignVCenter
CENTRE = Align.AlignCenter
TOP_LEFT = Align.AlignLeft | Align.AlignTop
SMALL = 11  # pixels: the size of notes, captions and names
Colour = QColor | str
_HINT = re.compile(
    r"(^|; | · )(click|drag|enlarge|hover) (a|any|for|over|the|to) [^·;]*?(?=$|;| ·)"
)
_NUMBER_AT_END = re.compile(r"(?<![\w.,])[−+-]?[\d.,]+(e[−+-]?\d*)?$")


def pen(colour: Colour, width: float = 1, dashed: bool = False) -> QPen:
    width *= THICK_LINES if look.is_presenting and width < 4 else 1
    return QPen(QColor(colour), width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)


def plot_pen(colour: Colour, width: float = 1, **style: Any) -> QPen:
    """pyqtgraph counts the screen's own pixels, which neither scaling nor presenting enlarges."""
    width *= look.paper_ratio or QGuiApplication.primaryScreen().devicePixelRatio()
    made: QPen = pg.mkPen(colour, width=width * (2 if look.is_presenting else 1), **style)
    return made


def smooth_painter(device: QPaintDevice) -> QPainter:
    painter = QPainter(device)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    return painter


def drawn_pixmap(size: QSize, draw: Callable[[QPainter], None], ratio: float = 1) -> QPixmap:
    """On a clear background, with `ratio` device pixels to each of the painter's."""
    picture = QPixmap(size * ratio)
    picture.setDevicePixelRatio(ratio)
    picture.fill(Qt.GlobalColor.transparent)
    with smooth_painter(picture) as painter:
        draw(painter)
    return picture


@cache
def _metrics(size: int, bold: bool) -> QFontMetrics:
    return QFontMetrics(font(size, bold))


@lru_cache(maxsize=4096)
def text_width(text: str, size: int = 12, bold: bool = False) -> int:
    return _metrics(size, bold).horizontalAdvance(text)


def widest(texts: Iterable[str], size: int = 12, bold: bool = False) -> int:
    return max((text_width(text, size, bold) for text in texts), default=0)


def paragraph_height(text: str, rect: QRectF, size: int = 12) -> int:
    return (
        _metrics(size, False).boundingRect(rect.toRect(), Qt.TextFlag.TextWordWrap, text).height()
    )


@lru_cache(maxsize=64)
def room_for_names(names: tuple[str, ...], width: float, size: int = SMALL) -> QSize:
    """What `draw_name` needs for any of them, if those wider than `width` wrap."""
    limit = QRect(0, 0, int(width), 0)
    boxes = [_metrics(size, False).boundingRect(limit, Qt.TextFlag.TextWordWrap, n) for n in names]
    needed = QSize(max(box.width() for box in boxes) + 2, max(box.height() for box in boxes))
    return needed.boundedTo(QSize(int(1.5 * width), 6 * size))


def draw_text(
    painter: QPainter,
    rect: QRectF,
    text: str,
    colour: Colour | None = None,
    size: int = 12,
    bold: bool = False,
    align: Align = LEFT,
) -> None:
    """One line, cut short if need be."""
    painter.setFont(font(size, bold))
    painter.setPen(QColor(colour or look.colours.ink))
    painter.drawText(rect, align, cut_short(text, int(rect.width()), size, bold))


@lru_cache(maxsize=4096)  # most labels are the same in the next frame
def cut_short(text: str, width: int, size: int, bold: bool = False) -> str:
    """At the end, but never inside a number, which would then read as another one."""
    line = " ".join(text.splitlines())
    fitted = _metrics(size, bold).elidedText(line, Qt.TextElideMode.ElideRight, width)
    if fitted == line:
        return line
    kept = _NUMBER_AT_END.sub("", fitted.removesuffix("…")).rstrip()
    return kept and f"{kept}…"


@lru_cache(maxsize=4096)
def broken_lines(text: str, width: int, size: int = SMALL, bold: bool = False) -> tuple[str, ...]:
    """The whole text, broken after a space, _ or -. Only a word wider than a line is split."""
    lines = [""]
    for word in re.findall(r".+?(?:[ _]|(?<=[^\W\d]{2})-|$)", " ".join(text.split())):
        for piece in [word] if text_width(word.strip(), size, bold) <= width else word:
            if lines[-1] and text_width((lines[-1] + piece).strip(), size, bold) > width:
                lines.append("")
            lines[-1] += piece
    return tuple(line.strip() for line in lines)


def short_names(
    names: Sequence[str], width: float, size: int = SMALL, bold: bool = False
) -> list[str]:
    """Each cut at the end. Those that would then look alike lose the start that they share."""
    short = [cut_short(name, int(width), size, bold) for name in names]
    alike: defaultdict[str, list[int]] = defaultdict(list)
    for index, text in enumerate(short):
        alike[text].append(index)
    for group in alike.values():
        first, last = (pick(names[index] for index in group) for pick in (min, max))
        shared = next((n for n in range(len(last)) if first[n : n + 1] != last[n]), 0)
        whole_words = len(re.sub(r"[^\W_]*$", "", first[:shared]))
        if (start := whole_words if whole_words > 1 else shared) > 1:
            rests = short_names([f"…{names[index][start:]}" for index in group], width, size, bold)
            for index, rest in zip(group, rests, strict=True):
                short[index] = rest
    return short


def draw_name(
    painter: QPainter,
    rect: QRectF,
    name: str,
    align: Align = LEFT,
    size: int = SMALL,
    colour: Colour | None = None,
    bold: bool = False,
) -> None:
    """The name of a class, a column or a layer. It wraps if `rect` is high enough for that."""
    if text_width(name, size, bold) > rect.width():
        room = QRect(0, 0, int(rect.width()), int(rect.height()))
        box = _metrics(size, bold).boundingRect(room, Qt.TextFlag.TextWordWrap, name)
        if box.width() <= rect.width() and box.height() <= rect.height():
            painter.setFont(font(size, bold))
            painter.setPen(QColor(colour or look.colours.ink))
            painter.drawText(rect, align | Qt.TextFlag.TextWordWrap, name)
            return
    draw_text(painter, rect, name, colour, size, bold, align)


def without_hints(text: str) -> str:
    """For paper: without the phrases that say what to do with the mouse."""
    return _HINT.sub("", text).strip(" ·")


def draw_note(
    painter: QPainter, rect: QRectF, text: str, align: Align = CENTRE, size: int = SMALL
) -> None:
    text = without_hints(text) if look.paper_ratio else text
    draw_text(painter, rect, text, look.colours.muted, size, align=align)


def draw_caption(painter: QPainter, rect: QRectF, text: str, height: float = 15) -> None:
    """A note on the last line of `rect`."""
    draw_note(painter, rect.adjusted(0, rect.height() - height, 0, 0), text)


def draw_paragraph(
    painter: QPainter, rect: QRectF, text: str, ink: Colour, align: Align = CENTRE, size: int = 12
) -> None:
    painter.setFont(font(size))
    painter.setPen(QColor(ink))
    painter.drawText(rect, align | Qt.TextFlag.TextWordWrap, text)


def draw_box(
    painter: QPainter, rect: QRectF, fill: Colour, radius: float, outline: QPen | None = None
) -> None:
    painter.setPen(outline or Qt.PenStyle.NoPen)
    painter.setBrush(QColor(fill))
    painter.drawRoundedRect(rect, radius, radius)


def draw_dot(
    painter: QPainter, centre: QPointF, radius: float, fill: Colour, outline: QPen | None = None
) -> None:
    painter.setPen(outline or Qt.PenStyle.NoPen)
    painter.setBrush(QColor(fill))
    painter.drawEllipse(centre, radius, radius)


def draw_bar(painter: QPainter, track: QRectF, length: float, colour: Colour) -> None:
    draw_box(painter, track, look.colours.well, 3)
    if length > 0:
        draw_box(painter, QRectF(track.x(), track.y(), length, track.height()), colour, 3)


def rgb(colour: Colour) -> Array:
    shade = QColor(colour)
    return np.array([shade.red(), shade.green(), shade.blue()], np.float32)


def packed(channels: Array) -> Array:
    """(..., 3) from 0 to 255 -> the 32-bit pixels of a QImage"""
    whole = channels.astype(np.uint32)
    return 0xFF000000 | whole[..., 0] << 16 | whole[..., 1] << 8 | whole[..., 2]


def as_image(pixels: Array) -> QImage:
    pixels = np.ascontiguousarray(pixels, np.uint32)
    height, width = pixels.shape
    return QImage(pixels.data, width, height, 4 * width, QImage.Format.Format_RGB32).copy()


@cache
def diverging_scale(colours: Colours) -> Array:
    """255 pixels, from the most negative through zero to the most positive."""
    share = np.linspace(-1, 1, 255)[:, None]
    ends = np.where(share < 0, rgb(colours.negative), rgb(colours.positive))
    return packed(rgb(colours.well) + np.abs(share) ** 0.85 * (ends - rgb(colours.well)))


def heat_pixels(values: Array, limit: float) -> Array:
    shades = (
        np.fmin(np.fmax(values * (127 / (limit or 1)), -127), 127) + 127.5
    )  # these two drop NaN
    return diverging_scale(look.colours).take(shades.astype(np.intp))


def round_up(value: float) -> float:
    """A round number at or above this one, so that a live scale holds still."""
    if not 1e-30 < value < 1e300:
        return 1.0
    decade = 10.0 ** math.floor(math.log10(value))
    return decade * next(step for step in (1, 1.5, 2, 3, 4, 6, 8, 10, 15) if decade * step >= value)


def tick_step(least: float) -> float:
    """1, 2 or 5 times a power of ten, and not much less than `least`."""
    decade = 10.0 ** int(f"{least:e}".split("e")[1])
    return decade * next(step for step in (1, 2, 5, 10) if decade * step >= least * 0.8)


def limit_of(values: Array) -> float:
    return round_up(float(np.abs(values).max(initial=0)))


def draw_heat_map(painter: QPainter, rect: QRectF, values: Array) -> float:
    """Returns the value that the scale's end stands for."""
    # There is no use in more values than pixels.
    down = math.ceil(len(values) / max(rect.height(), 1))
    across = math.ceil(values.shape[1] / max(rect.width(), 1))
    shown = values[::down, ::across]
    limit = limit_of(shown)
    painter.drawImage(rect, as_image(heat_pixels(shown, limit)))
    rows, columns = shown.shape
    if rect.height() >= 6 * rows and rect.width() >= 6 * columns:
        gap = QColor(look.colours.panel)
        for row in range(1, rows):
            y = round(rect.top() + rect.height() * row / rows)
            painter.fillRect(QRectF(rect.left(), y, rect.width(), 1), gap)
        for column in range(1, columns):
            x = round(rect.left() + rect.width() * column / columns)
            painter.fillRect(QRectF(x, rect.top(), 1, rect.height()), gap)
    return limit


def cell_at(rect: QRectF, shape: tuple[int, ...], point: QPointF) -> tuple[int, int]:
    """The row and column of a heat map that lie under a point."""
    down = (point.y() - rect.top()) / rect.height()
    across = (point.x() - rect.left()) / rect.width()
    return min(int(down * shape[0]), shape[0] - 1), min(int(across * shape[1]), shape[1] - 1)


def draw_scale(painter: QPainter, rect: QRectF, limit: float, size: int = SMALL) -> None:
    """The legend of the diverging scale."""
    stops = (look.colours.negative, look.colours.well, look.colours.positive)
    draw_colour_bar(painter, rect, stops, f"−{limit:g}", f"+{limit:g}", size)


def draw_colour_bar(
    painter: QPainter, rect: QRectF, stops: Sequence[str], low: str, high: str, size: int = SMALL
) -> None:
    left, right = (text_width(text, size) + 4 for text in (low, high))
    bar = QRectF(rect.left() + left, rect.center().y() - 3, rect.width() - left - right, 6)
    fade = QLinearGradient(bar.topLeft(), bar.topRight())
    for place, colour in enumerate(stops):
        fade.setColorAt(place / (len(stops) - 1), QColor(colour))
    painter.fillRect(bar, fade)
    draw_note(painter, rect, low, LEFT, size=size)
    draw_note(painter, rect, high, RIGHT, size=size)


def fitting_size(text: str, width: float, sizes: Sequence[int], bold: bool = False) -> int:
    """The first of the sizes at which the text fits, or else the last."""
    return next((size for size in sizes if text_width(text, size, bold) < width), sizes[-1])
