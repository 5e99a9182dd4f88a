"""What the network sees of the chosen picture: numbers."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from labapp.data.dataset import Example
from labapp.data.pictures.dataset import BRIGHTEST, PictureDataset
from labapp.engine.arrays import Array
from labapp.project.naming import caption
from labapp.ui.drawing.maps import draw_picture
from labapp.ui.drawing.painting import CENTRE, SMALL, cell_at, draw_caption, draw_text, pen
from labapp.ui.drawing.theme import look
from labapp.ui.widgets.parts import Message, Panel, column, label

LINE = 16
CELL_WIDTH, CELL_HEIGHT = 34, 22
CHANNELS = ("red", "green", "blue")


class Pixels(QWidget):
    """The picture, and beside it the numbers under the mouse."""

    def __init__(self) -> None:
        super().__init__()
        self.picture: Array = np.zeros((1, 1, 1), np.uint8)
        self.pointed = QPointF(0.5, 0.5)  # as shares of the picture's width and height
        self._place = QRectF()
        self.setMouseTracking(True)
        self.setMinimumSize(170, 90)
        self.setAccessibleName("What the network sees")

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._place.contains(event.position()):
            at = event.position() - self._place.topLeft()
            self.pointed = QPointF(at.x() / self._place.width(), at.y() / self._place.height())
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        height, width, channels = self.picture.shape
        room = QRectF(self.rect()).adjusted(0, 0, 0, -LINE - 2)
        side = min(room.height(), room.width() * (0.45 if channels == 1 else 0.31))
        beside = room.adjusted(side + 8, 0, 0, 0)
        y, x = cell_at(QRectF(0, 0, 1, 1), self.picture.shape, self.pointed)
        with QPainter(self) as painter:
            self._place = draw_picture(painter, QRectF(0, 0, side, room.height()), self.picture)
            if channels == 1:
                window = self._draw_numbers(painter, beside, y, x)
            else:
                window = self._draw_channels(painter, beside, y, x)
            zoom = self._place.width() / width
            painter.setPen(pen(look.colours.accent, 2))
            outline = QRectF(window.topLeft() * zoom, window.size() * zoom)
            painter.drawRect(outline.translated(self._place.topLeft()))
            text = f"{height}×{width}×{channels} numbers: each is a pixel's brightness"
            draw_caption(painter, QRectF(self.rect()), f"{text} ÷ {BRIGHTEST}", LINE)

    def _draw_numbers(self, painter: QPainter, rect: QRectF, y: int, x: int) -> QRectF:
        """Returns the pixels that are written out."""
        height, width, _ = self.picture.shape
        zoom = max(1, min(rect.width() / CELL_WIDTH, rect.height() / CELL_HEIGHT) / 7)
        cell_width, cell_height = int(CELL_WIDTH * zoom), int(CELL_HEIGHT * zoom)
        rows = int(np.clip(rect.height() // cell_height, 1, min(height, 9)))
        columns = int(np.clip(rect.width() // cell_width, 1, min(width, 7)))
        top = int(np.clip(y - rows // 2, 0, height - rows))
        left = int(np.clip(x - columns // 2, 0, width - columns))
        first = QRectF(
            rect.x(), rect.center().y() - rows * cell_height // 2, cell_width, cell_height
        )
        for down, across in np.ndindex(rows, columns):
            grey = int(self.picture[top + down, left + across, 0])
            cell = first.translated(across * cell_width, down * cell_height)
            painter.fillRect(cell.adjusted(0, 0, -1, -1), QColor(grey, grey, grey))
            ink = "black" if grey > 120 else "white"
            draw_text(
                painter, cell, f"{grey / BRIGHTEST:.2f}", ink, int(SMALL * zoom), align=CENTRE
            )
        return QRectF(left, top, columns, rows)

    def _draw_channels(self, painter: QPainter, rect: QRectF, y: int, x: int) -> QRectF:
        width = rect.width() / len(CHANNELS)
        for index, name in enumerate(CHANNELS):
            room = QRectF(rect.x() + index * width, rect.y(), width - 4, rect.height() - LINE)
            alone = self.picture * np.eye(3, dtype=np.uint8)[index]
            tile = draw_picture(painter, room, alone)
            text = f"{name} {self.picture[y, x, index] / BRIGHTEST:.2f}"
            below = QRectF(room.x(), tile.bottom(), room.width(), LINE)
            draw_text(painter, below, text, size=SMALL, align=CENTRE)
        return QRectF(x, y, 1, 1)


class PixelsPanel(Panel):
    def __init__(self) -> None:
        super().__init__()
        self.caption, self.pixels = Message("muted"), Pixels()
        heading = column(label("What the network sees", "heading"), self.caption, gap=1)
        self.hold(column(heading, self.pixels, gap=5, grow=self.pixels), down=9)

    def show_example(self, dataset: PictureDataset, example: Example) -> None:
        self.caption.setText(
            caption(dataset, example) + " · before the noise" * bool(dataset.noise)
        )
        self.pixels.picture = example.raw
        self.pixels.update()
