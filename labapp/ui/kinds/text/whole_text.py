"""The whole text, with the parts of the split marked. Only the lines on the screen are laid out."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, islice

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QAbstractSlider

from labapp.data.text.dataset import TextDataset
from labapp.data.text.text import shown, spaced
from labapp.ui.drawing.painting import LEFT, SMALL, Align, draw_box, draw_text, pen, smooth_painter
from labapp.ui.drawing.theme import font, look
from labapp.ui.pages.data.split import part_colour
from labapp.ui.widgets.table_grid import PART_NAMES, parts_of_rows
from labapp.ui.widgets.wheel import NOTCH

LINE, GUTTER, SIZE = 21, 70, 13
LONGEST_PARAGRAPH = 3000  # tokens; a longer one is broken, so that scrolling never reads far back
LONGEST_WORD = 30
Action = QAbstractSlider.SliderAction


@lru_cache(maxsize=8192)
def _width(text: str) -> float:
    return QFontMetricsF(font(SIZE)).horizontalAdvance(text)


def _visible(token: str) -> str:
    text = token if token == " " else shown(token)
    return text if len(text) <= LONGEST_WORD else f"{text[:LONGEST_WORD]}…"


class WholeText(QAbstractScrollArea):
    """The scroll bar's value is the place of a token in the top line."""

    chosen = Signal(int)  # a window's row
    dataset: TextDataset

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The text")
        self.setFrameShape(QAbstractScrollArea.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.viewport().setAutoFillBackground(False)
        self.boxes: list[tuple[QRectF, int]] = []  # on the screen, each with its window's number
        self._chosen, self._turned = -1, 0.0
        self._bar = self.verticalScrollBar()
        self._bar.actionTriggered.connect(self._step)
        look.changed.connect(self.viewport().update)

    def show_data(self, dataset: TextDataset) -> None:
        self.dataset, self._starts = dataset, dataset.windows.starts
        self._parts = parts_of_rows(dataset.split, len(dataset.indices))
        self._breaks = np.flatnonzero(dataset.windows.cells == dataset.windows.cells[0])
        self._bar.setRange(1, len(dataset.indices) - 1)
        self._bar.setPageStep(1 + min(len(dataset.indices) // 10, 1000))
        self.viewport().update()

    def show_row(self, row: int | None) -> None:
        self._chosen = -1 if row is None else int(self._starts.searchsorted(row, "right")) - 1
        if row is not None and not any(line[0] <= row + 1 < line[1] for line in self._lines()):
            self.go_to(row)
        self.viewport().update()

    def part_of(self, window: int) -> str:
        return PART_NAMES[self._parts[self._starts[window]]]

    def _texts(self, start: int, end: int) -> list[str]:
        before, *tokens = self.dataset.tokens(start - 1, end)
        with_spaces = spaced(tokens, self.dataset.choice.unit, before)
        return [
            text.removesuffix(token) + _visible(token)
            for text, token in zip(with_spaces, tokens, strict=True)
        ]

    def _paragraph(self, place: int) -> tuple[int, int]:
        after = int(self._breaks.searchsorted(place))
        first, end = int(self._breaks[after - 1]) + 1, int(self._breaks[after]) + 1
        first = place - (place - first) % LONGEST_PARAGRAPH
        return first, min(end, first + LONGEST_PARAGRAPH)

    def _wrapped(self, place: int) -> list[tuple[int, int]]:
        """Where each line of the paragraph at this place starts and ends."""
        first, end = self._paragraph(place)
        room = 0.97 * max(self.viewport().width() - GUTTER - 8, 100)
        is_word = self.dataset.choice.unit == "word"
        texts, cuts = self._texts(first, end), [0]
        used = np.cumsum([0, *map(_width, texts)])
        while (fits := int(used.searchsorted(used[cuts[-1]] + room)) - 1) < len(texts):
            gaps = range(fits, max(cuts[-1], fits - LONGEST_WORD), -1)
            at_space = (
                at for at in gaps if texts[at - 1] == " " or (is_word and texts[at][0] == " ")
            )
            cuts.append(next(at_space, max(fits, cuts[-1] + 1)))
        cuts = [first + cut for cut in cuts if cut < len(texts)]
        return list(zip(cuts, [*cuts[1:], end], strict=True))

    def _lines_from(self, place: int) -> Iterator[tuple[int, int]]:
        while place < len(self.dataset.indices):
            lines = self._wrapped(place)
            yield from (line for line in lines if line[1] > place)
            place = lines[-1][1]

    def _lines(self) -> list[tuple[int, int]]:
        return [*islice(self._lines_from(self._bar.value()), self._lines_shown)]

    @property
    def _lines_shown(self) -> int:
        return max(1, self.viewport().height() // LINE)

    def _moved(self, place: int, lines: int) -> int:
        """The start of the line so far below this place, or above it."""
        start = [*islice(self._lines_from(place), 1 + max(lines, 0))][-1][0]
        for _ in range(-lines):
            start = next(self._lines_from(max(start - 1, 1)))[0]
        return start

    def _step(self, action: int) -> None:
        lines = {
            Action.SliderSingleStepAdd.value: 1,
            Action.SliderSingleStepSub.value: -1,
            Action.SliderPageStepAdd.value: self._lines_shown,
            Action.SliderPageStepSub.value: -self._lines_shown,
        }
        if action in lines:
            self._bar.setSliderPosition(self._moved(self._bar.value(), lines[action]))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._turned -= 3 * event.angleDelta().y() / NOTCH
        lines = int(self._turned)
        self._turned -= lines
        self._bar.setValue(self._moved(self._bar.value(), lines))

    def paintEvent(self, event: QPaintEvent) -> None:
        self.boxes, named = [], ""
        with smooth_painter(self.viewport()) as painter:
            for number, (start, end) in enumerate(self._lines()):
                part = self._draw_line(painter, number * LINE, start, end)
                if part != named or self.dataset.choice.by_line:
                    colour = part_colour(part) if part != "training" else look.colours.muted
                    draw_text(painter, QRectF(0, number * LINE, GUTTER, LINE), part, colour, SMALL)
                named = part

    def _draw_line(self, painter: QPainter, top: float, start: int, end: int) -> str:
        """Returns the part that it ends in. An item's window starts with the line break before it."""
        places = np.arange(start, end) - self.dataset.choice.by_line
        windows = (self._starts.searchsorted(places, "right") - 1).tolist()
        left, part = float(GUTTER), ""
        pairs = zip(windows, self._texts(start, end), strict=True)
        for window, run in groupby(pairs, lambda pair: pair[0]):
            text, part = "".join(each for _, each in run), self.part_of(window)
            box, shade = QRectF(left, top + 1, _width(text), LINE - 2), QColor(part_colour(part))
            shade.setAlphaF((0.04, 0.11)[window % 2] + 0.07 * (part != "training"))
            is_chosen, colours = window == self._chosen, look.colours
            outline = pen(colours.accent, 1.5) if is_chosen else None
            draw_box(painter, box, colours.tint if is_chosen else shade, 3, outline)
            painter.setFont(font(SIZE))
            painter.setPen(QColor(colours.muted if part == "sealed" else colours.ink))
            painter.drawText(box.adjusted(0, 0, 2, 0), LEFT | Align.AlignAbsolute, text)
            self.boxes.append((box, window))
            left = box.right()
        return part

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Beside a line, the nearest window of that line is meant."""
        point = event.position()
        in_line = [each for each in self.boxes if abs(each[0].center().y() - point.y()) <= LINE / 2]
        if in_line:
            under = (window for box, window in in_line if point.x() <= box.right())
            self._choose(next(under, in_line[-1][1]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            window = self._chosen + (1 if event.key() == Qt.Key.Key_Right else -1)
            self._choose(min(max(window, 0), len(self._starts) - 1))
        else:
            super().keyPressEvent(event)

    def _choose(self, window: int) -> None:
        self.chosen.emit(int(self._starts[window]))

    def go_to(self, row: int) -> None:
        self._bar.setValue(self._moved(row + 1, -2))
