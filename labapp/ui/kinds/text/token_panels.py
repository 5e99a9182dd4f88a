"""The chosen window's tokens above their targets, and the vocabulary."""

from itertools import zip_longest

import numpy as np
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from labapp.data.dataset import Example
from labapp.data.text.dataset import FIRST_CLASS, TextDataset
from labapp.data.text.text import shown, spaced
from labapp.engine.arrays import UNKNOWN
from labapp.ui.drawing.painting import (
    CENTRE,
    LEFT,
    SMALL,
    draw_box,
    draw_note,
    draw_text,
    pen,
    smooth_painter,
)
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.sentences.drawing import flowed, index_text, indices_of, width_of
from labapp.ui.widgets.form import search_field
from labapp.ui.widgets.parts import STRETCH, Panel, column, label, row, scrolling
from labapp.ui.widgets.tables import ExampleModel, ListColumn, RowTable
from labapp.words import counted

TOKEN, INDEX, GAP, NAMES, SIZE = 19, 14, 8, 44, 13
BLOCK = 2 * (TOKEN + INDEX) + GAP
MOST_QUOTED = 24  # characters


def _width(text: str, index: int) -> int:
    return max(width_of(text, SIZE, True), width_of(index_text(index), SMALL)) + 5


class TokenGrid(QWidget):
    """A column for each position. The chosen one's target is marked again where it is read."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Tokens and their targets")
        self.inputs: list[tuple[str, int]] = []  # each token as it is shown, and its index
        self.targets: list[tuple[str, int]] = []
        self.boxes: list[QRectF] = []
        self.position = 0
        self.sentence = label(style="muted", wrap=True)

    def show_example(self, dataset: TextDataset, example: Example) -> None:
        self._dataset, self._tokens = dataset, example.raw
        self.inputs = list(zip(map(shown, example.raw), indices_of(example), strict=True))
        self.targets = self.inputs[1:]
        if example.tags:
            last = dataset.classes[example.tags[-1]]
            if example.row is not None:
                end = example.row + len(example.raw)
                last = shown(*dataset.tokens(end, end + 1))
            self.targets.append((last, example.tags[-1] + FIRST_CLASS))
        self._lay_out()
        self._choose(min(3, len(self.inputs) - 1))

    def _lay_out(self) -> None:
        cells = zip_longest(self.inputs, self.targets, fillvalue=("", 0))
        widths = [max(_width(*above), _width(*below)) for above, below in cells]
        room = QRectF(NAMES, 0, max(self.width() - NAMES, 60), BLOCK * len(widths))
        self.boxes = flowed(widths, room, BLOCK, 1)
        self.setFixedHeight(int(self.boxes[-1].bottom()) - GAP if self.boxes else 0)

    def _choose(self, position: int) -> None:
        self.position, unit = position, self._dataset.choice.unit
        seen = "".join(spaced(self._tokens[: position + 1], unit))
        seen = "".join(each if each == " " else shown(each) for each in seen)
        seen = seen if len(seen) <= MOST_QUOTED else f"…{seen[-MOST_QUOTED:]}"
        answer = "is not known, as this is a prompt"
        if position < len(self.targets):
            text, index = self.targets[position]
            answer = f"is “{text[:MOST_QUOTED]}”" + ", which counts as “unknown”" * (
                index == UNKNOWN
            )
        self.sentence.setText(
            f"Each target is the next {unit}. After “{seen}”, the answer {answer}."
        )
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(200, BLOCK)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for position, box in enumerate(self.boxes):
            if box.contains(event.position()):
                self._choose(position)

    def paintEvent(self, event: QPaintEvent) -> None:
        with smooth_painter(self) as painter:
            for t, box in enumerate(self.boxes):
                if not box.intersects(QRectF(event.rect())):
                    continue
                above = QRectF(box.left(), box.top(), box.width(), TOKEN + INDEX)
                below = above.translated(0, TOKEN + INDEX)
                if box.left() == NAMES:
                    for name, cell in (("input", above), ("target", below)):
                        draw_note(painter, QRectF(0, cell.top(), NAMES, TOKEN), name, LEFT)
                        draw_note(
                            painter, QRectF(0, cell.top() + TOKEN, NAMES, INDEX), "index", LEFT
                        )
                self._draw(
                    painter, above, *self.inputs[t], t <= self.position, t == self.position + 1
                )
                if t < len(self.targets):
                    self._draw(painter, below, *self.targets[t], False, t == self.position)

    def _draw(
        self, painter: QPainter, cell: QRectF, text: str, index: int, is_seen: bool, is_answer: bool
    ) -> None:
        colours, token = look.colours, QRectF(cell.left(), cell.top(), cell.width(), TOKEN)
        outline = pen(colours.accent, 1.5) if is_answer else None
        draw_box(
            painter,
            token.adjusted(0, 1, 0, 0),
            colours.tint if is_seen else colours.well,
            3,
            outline,
        )
        draw_text(painter, token, text, colours.accent if is_answer else None, SIZE, True, CENTRE)
        draw_note(painter, cell.adjusted(0, TOKEN, 0, 0), index_text(index))


class WindowPanel(Panel):
    def __init__(self) -> None:
        super().__init__()
        self.title, self.grid = label("The chosen window", "heading"), TokenGrid()
        area = scrolling(column(self.grid, STRETCH, gap=0))
        self.hold(column(self.title, self.grid.sentence, area, gap=3, grow=area), down=7)


class TokenList(Panel):
    """The tokens that the network knows, each with its index and its count."""

    def __init__(self) -> None:
        super().__init__()
        self.search = search_field("Search the vocabulary", clearButtonEnabled=True)
        self.about, self.model = label(style="muted", wrap=True), ExampleModel()
        self.table = RowTable("Vocabulary", 24, self.model)
        heading = row(label("Vocabulary", "heading"), self.search, grow=self.search)
        self.hold(column(heading, self.about, self.table, gap=3, grow=self.table), down=7)
        self.search.textChanged.connect(self._fill)

    def show_data(self, dataset: TextDataset) -> None:
        self._dataset = dataset
        self._fill()

    def _fill(self) -> None:
        dataset, wanted = self._dataset, self.search.text().casefold()
        encoder, unit = dataset.encoder, dataset.choice.unit
        total = int(dataset.windows.lengths(dataset.split.train).sum())
        counts = [0, max(total - sum(encoder.counts), 0), *encoder.counts]  # by index
        found = [
            index
            for index, token in enumerate(encoder.vocabulary)
            if (token.casefold().startswith(wanted) and index > UNKNOWN) or (index and not wanted)
        ]
        self.about.setText(
            f"{counted(len(encoder.tokens), unit)}, counted in the training text only."
            if found
            else "That is not in the vocabulary, so it is read as:"
        )
        columns = [
            ListColumn("index", str),
            ListColumn(unit, lambda index: shown(encoder.vocabulary[index])),
            ListColumn("count", lambda index: f"{counts[index]:,}"),
            ListColumn("share", lambda index: f"{counts[index] / max(total, 1):.2%}"),
        ]
        self.model.show_rows(np.array(found or [UNKNOWN]), columns)
        for place, width in enumerate((50, 100, 72, 62)):
            self.table.setColumnWidth(place, width)
