"""pyqtgraph in the lab's style."""

import html
from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter

from labapp.ui.document import Document
from labapp.ui.painting import RIGHT, draw_box, draw_colour_bar, draw_text, tick_step
from labapp.ui.theme import font, look
from labapp.ui.views.base import View
from labapp.ui.widgets.parts import column
from labapp.words import brief

pg.setConfigOptions(antialias=True, imageAxisOrder="row-major")


class Axis(pg.AxisItem):
    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=0)
        self.percent = False
        self.enableAutoSIPrefix(False)
        self.setStyle(tickFont=font(11), maxTextLevel=0, maxTickLevel=0, tickTextOffset=4)

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        if self.logMode:
            return [f"{10**value:.3g}" for value in values]
        if self.percent:
            return [f"{round(100 * value, 6):g}%" for value in values]
        return [_tick(round(value / spacing) * spacing if spacing else value) for value in values]

    def logTickValues(self, low: float, high: float, size: float, usual: Any) -> Any:
        step = max(1, int((high - low) / 5))
        return [(step, list(range(int(low) - 1, int(high) + 2, step)))]

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        room = 62 if self.orientation == "bottom" else 44
        least = abs(high - low) * room / max(size, room) or 1
        return [(tick_step(least), 0)]


def _tick(value: float) -> str:
    for size, suffix in ((1e8, ""), (1e6, "M"), (1e3, "k")):
        if abs(value) >= 10 * size:
            return f"{value / size:g}{suffix}" if suffix else brief(value, 2).replace("+", "")
    return f"{value + 0.0:.6g}"


class Plot(pg.PlotWidget):
    """It takes no mouse events of its own, so its view gets them."""

    def __init__(self) -> None:
        self.bottom, self.left = Axis("bottom"), Axis("left")
        super().__init__(axisItems={"bottom": self.bottom, "left": self.left}, enableMenu=False)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plotItem.hideButtons()
        self.plotItem.layout.setContentsMargins(0, 6, 8, 0)
        self.box = self.plotItem.vb
        self.box.disableAutoRange()
        self.key: list[tuple[str, str]] = []  # lines of text in the corner, each with its colour
        self.key_is_low = False
        self.colour_bar: tuple[
            Any, ...
        ] = ()  # a colour bar: its colours, and the values at its ends
        self._ranges: object = None

    def start(self, across: str = "", up: str = "", grid: bool = False) -> None:
        """Empties the plot and names its axes."""
        colours = look.colours
        self.plotItem.clear()
        self.key, self.colour_bar, self._ranges = [], (), None
        self.setBackground(colours.panel)
        for axis, name in ((self.bottom, across), (self.left, up)):
            axis.setPen(QColor(0, 0, 0, 0))
            axis.setTickPen(colours.edge)
            axis.setTextPen(colours.muted)
            axis.setTicks(None)
            room = (self.width() if axis is self.bottom else self.height()) - 56
            short = QFontMetrics(font(11)).elidedText(
                name, Qt.TextElideMode.ElideMiddle, max(room, 190 if axis is self.left else 270)
            )
            axis.setLabel(html.escape(short) or None, color=colours.muted, **{"font-size": "11px"})
        self.left.setGrid(110 if grid else False)
        self.left.setZValue(-1000)
        self.left.setWidth(36 + 16 * bool(up))
        self.bottom.setHeight(20 + 15 * bool(across))

    def show_range(self, across: tuple[float, float], up: tuple[float, float]) -> None:
        if (across, up) != self._ranges:
            self._ranges = (across, up)
            self.box.setRange(xRange=across, yRange=up, padding=0)

    def value_at(self, point: QPointF) -> QPointF | None:
        in_scene = self.mapToScene(point.toPoint())
        inside = self.box.sceneBoundingRect().contains(in_scene)
        return self.box.mapSceneToView(in_scene) if inside else None

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        area = self.box.sceneBoundingRect()
        if self.colour_bar:
            corner = QRectF(area.right() - 152, area.bottom() - 19, 150, 17)
            draw_box(painter, corner, look.colours.panel, 4)
            draw_colour_bar(painter, corner.adjusted(4, 0, -4, 0), *self.colour_bar)
        top = area.bottom() - 18 * len(self.key) - 4 if self.key_is_low else area.top()
        for index, (text, colour) in enumerate(self.key):
            line = QRectF(area.left(), top + 18 * index, area.width() - 3, 18)
            width = QFontMetrics(font(12, bold=True)).horizontalAdvance(text) + 5
            painter.fillRect(line.adjusted(line.width() - width, 2, 3, -2), look.colours.panel)
            draw_text(painter, line, text, colour, bold=True, align=RIGHT)


class PlotView(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.plot = Plot()
        self.setLayout(column(self.plot))

    def redraw(self) -> None:
        if self.plot.isHidden() != bool(self.excuse):
            self.plot.setHidden(bool(self.excuse))
        (self if self.excuse else self.plot.viewport()).update()
