"""Tokens set as running text, with a colour behind any of them. A list is set in columns."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QTextLayout, QTextLine, QTextOption

from labapp.data.text.dataset import TextDataset
from labapp.data.text.text import BREAK, shown, spaced
from labapp.ui.drawing.painting import LEFT, SMALL, Colour, draw_box, draw_note, text_width
from labapp.ui.drawing.theme import font, look

NEW_LINE, NEW_COLUMN = "\u2028", "\t"
LETTERS = {"character": 1, "word": 5}  # about how many a token has
LETTER_WIDTH = 0.5  # about, as a share of the size
KEY_LINE = 16


def qt_length(text: str) -> int:
    """Qt counts a rare character, such as an emoji, as two."""
    return len(text.encode("utf-16-le", "replace")) // 2


def size_for(width: float, height: float) -> int:
    """It depends on the room alone, so that it holds still while the writing changes."""
    return int(min(max(min(width / 30, height / 22), 13), 26))


def line_height(size: int) -> int:
    return round(1.3 * size)


def column_letters(dataset: TextDataset) -> int:
    """Room for most items of a list."""
    return dataset.input_shape[0] * LETTERS[dataset.choice.unit] + 4


def wash(colour: Colour, strength: float) -> QColor:
    """The panel's colour, with this share of another."""
    ground, top = QColor(look.colours.panel), QColor(colour)
    parts = (QColor.redF, QColor.greenF, QColor.blueF)
    return QColor.fromRgbF(
        *(part(ground) + strength * (part(top) - part(ground)) for part in parts)
    )


def copied_colour() -> QColor:
    return wash(look.colours.warning, 0.35)


def draw_key(painter: QPainter, line: QRectF, colour: Colour, *wordings: str) -> None:
    """A patch of colour, and the first wording of its meaning that fits."""
    draw_box(painter, QRectF(line.left(), line.center().y() - 5, 14, 10), colour, 2)
    words = line.adjusted(19, 0, 0, 0)
    fitting = (each for each in wordings if text_width(each, SMALL) < words.width())
    draw_note(painter, words, next(fitting, wordings[-1]), LEFT)


class Passage:
    def __init__(
        self,
        dataset: TextDataset,
        tokens: Sequence[str],
        width: float,
        size: int,
        shows_breaks: bool = False,
    ) -> None:
        self.height = line_height(size)
        is_list, pieces, seen = dataset.choice.by_line, [], []
        for token in spaced(tokens, dataset.choice.unit):
            text = token if token.isprintable() else shown(token) * (token != BREAK or shows_breaks)
            text = text.replace(" ", "\xa0") if is_list else text  # an item stays on one line
            ending = NEW_COLUMN * (not shows_breaks) if is_list else NEW_LINE
            pieces.append(text + ending * (token == BREAK))
            seen.append(qt_length(text))
        self._starts = list(accumulate(map(qt_length, pieces), initial=0))[:-1]
        self._ends = [start + length for start, length in zip(self._starts, seen, strict=True)]
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        option.setTabStopDistance(width // max(width // self._column(dataset, size), 1))
        self._layout = QTextLayout("".join(pieces).removesuffix(NEW_LINE), font(size))
        self._layout.setTextOption(option)
        self._layout.setCacheEnabled(True)
        self._layout.beginLayout()
        self.lines: list[QTextLine] = []
        while (line := self._layout.createLine()).isValid():
            line.setLineWidth(width)
            self.lines.append(line)
        self._layout.endLayout()
        self.boxes: list[tuple[int, QRectF]] = []  # of the coloured tokens, as last drawn

    @staticmethod
    def _column(dataset: TextDataset, size: int) -> float:
        return column_letters(dataset) * LETTER_WIDTH * size

    def lines_in(self, rect: QRectF) -> int:
        return max(int((rect.height() + 1) // self.height), 0)

    def tokens_on(self, lines: int) -> int:
        """How many there are on the first so many lines."""
        if lines >= len(self.lines):
            return len(self._starts)
        return bisect_left(self._starts, self.lines[lines].textStart())

    def last_page(self, rect: QRectF) -> int:
        """The line to start from, if the end is to be seen."""
        return max(len(self.lines) - self.lines_in(rect), 0)

    def draw(
        self, painter: QPainter, rect: QRectF, fills: Mapping[int, Colour], first_line: int = 0
    ) -> None:
        """As many whole lines as fit. `fills` has colours by the tokens' numbers."""
        self.boxes = []
        painter.setPen(QColor(look.colours.ink))
        for count, line in enumerate(self.lines[first_line:][: self.lines_in(rect)]):
            top = round(rect.top()) + count * self.height
            start, end = line.textStart(), line.textStart() + line.textLength()
            for token in range(bisect_right(self._ends, start), bisect_left(self._starts, end)):
                if token in fills:
                    ends = max(self._starts[token], start), min(self._ends[token], end)
                    left, right = sorted(round(rect.left() + _x(line, each)) for each in ends)
                    box = QRectF(left, top, right - left, self.height - 1)
                    painter.fillRect(box, fills[token])
                    self.boxes.append((token, box))
            line.draw(painter, QPointF(rect.left(), top + (self.height - line.height()) / 2))

    def token_at(self, point: QPointF) -> int | None:
        return next((token for token, box in self.boxes if box.contains(point)), None)


def _x(line: QTextLine, place: int) -> float:
    found: Any = line.cursorToX(place)
    return float(found[0])
