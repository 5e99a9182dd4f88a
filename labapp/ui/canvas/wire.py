"""A wire between two cards, labelled with the shape that it carries."""

import math
import re
from functools import reduce

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPainterPathStroker
from PySide6.QtWidgets import QGraphicsItem

from labapp.engine.graph import Wire
from labapp.ui.drawing.painting import CENTRE, SMALL, draw_text, fitting_size, pen, widest
from labapp.ui.drawing.theme import GROUP_COLOURS, look

ONE_CURVE = 4  # elements of a path


def foldings(label: str) -> list[list[str]]:
    """The ways to write a shape such as 28×28×6, on one line or on several."""
    parts = re.split(r"(?=×)", label)
    ways = [[label], ["".join(parts[:-1]), parts[-1]], parts, re.split(r"(?<=×)", label)]
    return ways if len(parts) > 1 else [[label], label.split()]


def route(
    start: QPointF, end: QPointF, card_height: float, leaps: bool = False, is_skip: bool = False
) -> QPainterPath:
    """A gentle curve; or, back to the left or past other cards, a way round between the rows."""
    path = QPainterPath(start)
    if end.x() >= start.x() and not leaps:
        pull = QPointF(max(10, (end.x() - start.x()) / 2), 0)
        path.cubicTo(start + pull, end - pull, end)
        return path
    apart = abs(end.y() - start.y()) > card_height
    lane = (start.y() + end.y()) / 2 if apart else max(start.y(), end.y()) + card_height / 2 + 9
    if leaps:
        lane = min(start.y(), end.y()) - card_height / 2 - 9
    lane += 5 if is_skip and apart and not leaps else -4 if is_skip else 0  # clear of a shared lane
    bulge, reach = (4, 36) if leaps else (14, -4)  # of each curve, outward from its port
    out = QPointF(22 if leaps else 14, 0)
    path.cubicTo(start + out, QPointF(start.x() + bulge, lane), QPointF(start.x() + reach, lane))
    path.lineTo(end.x() - reach, lane)
    path.cubicTo(QPointF(end.x() - bulge, lane), end - out, end)
    return path


class WireItem(QGraphicsItem):
    def __init__(self, wire: Wire | None) -> None:
        """None is the wire that follows the mouse."""
        super().__init__()
        self.path = QPainterPath()
        self.text, self._is_low = "", False
        self.labels: list[tuple[QRectF, str]] = []
        self._lit, self.is_skip = wire is None, False
        self.setZValue(-1 if wire else 10)
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIsSelectable, wire is not None)

    def lay(self, path: QPainterPath, text: str = "", is_low: bool = False) -> None:
        """`is_low` keeps the label below the wire, clear of another that leaps from the same port."""
        if (path, text, is_low) != (self.path, self.text, self._is_low):
            self.prepareGeometryChange()
            self.path, self.text, self._is_low = path, text, is_low
            self._place_label()

    def _place_label(self) -> None:
        """On a way round, the label sits on the wire. Between two cards it folds, or is left out."""
        path, middle = self.path, self.path.pointAtPercent(0.5)
        self._goes_round = path.elementCount() > ONE_CURVE
        room = math.inf if self._goes_round else path.boundingRect().width()
        lines = next(
            (way for way in foldings(self.text) if widest(way, SMALL, True) + 2 <= room), []
        )
        self._size = fitting_size(max(lines, key=len, default=""), room - 6, (12, SMALL), bold=True)
        width = widest(lines, self._size, bold=True) + (8 if self._goes_round else 2)
        if self._goes_round:
            top = -7  # on the wire
        elif self._is_low:
            top = 5  # below it
        else:
            top = -7 - 13 * len(lines)
        self.labels = [
            (QRectF(middle.x() - width / 2, middle.y() + top + 13 * index, width, 14), line)
            for index, line in enumerate(lines)
            if line
        ]

    def light(self, lit: bool) -> None:
        self._lit = lit
        self.update()

    def distance_to(self, point: QPointF) -> float:
        steps = max(2, int(self.path.length() / 12))
        along = (self.path.pointAtPercent(step / steps) - point for step in range(steps + 1))
        return min((gap.x() ** 2 + gap.y() ** 2) ** 0.5 for gap in along)

    def boundingRect(self) -> QRectF:
        around = self.path.boundingRect().adjusted(-7, -7, 7, 7)
        return reduce(QRectF.united, (place for place, _ in self.labels), around)

    def shape(self) -> QPainterPath:
        return QPainterPathStroker(pen("black", 14)).createStroke(self.path)

    def paint(self, painter: QPainter, *_: object) -> None:
        colours, lit = look.colours, self._lit or self.isSelected()
        usual = GROUP_COLOURS["Combine"] if self.is_skip else colours.faint
        painter.setPen(pen(colours.accent, 3.5) if lit else pen(usual, 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawPath(self.path)
        for place, line in self.labels:
            if self._goes_round:
                painter.fillRect(place, colours.canvas)
            draw_text(painter, place, line, colours.muted, self._size, bold=True, align=CENTRE)
