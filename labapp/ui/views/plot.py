"""pyqtgraph in the lab's style."""

import html
import math
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QResizeEvent
from PySide6.QtWidgets import QMenu

from labapp.engine.arrays import Array
from labapp.tasks import Metric
from labapp.ui.drawing.painting import (
    RIGHT,
    SMALL,
    as_image,
    cut_short,
    draw_colour_bar,
    draw_name,
    draw_paragraph,
    draw_text,
    plot_pen,
    text_width,
    tick_step,
)
from labapp.ui.drawing.theme import font, look
from labapp.ui.state.document import Document
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import Span, View
from labapp.ui.widgets.parts import column
from labapp.words import brief

pg.setConfigOptions(antialias=True, imageAxisOrder="row-major")

Item = TypeVar("Item", bound=pg.GraphicsObject)
LEGEND_HEIGHT, NARROWEST_ENTRY = 18, 70


class Axis(pg.AxisItem):
    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=0)
        self.metric: Metric | None = None  # if the axis shows a score
        self.title = ""
        self.enableAutoSIPrefix(False)
        self.setStyle(tickFont=font(SMALL), maxTextLevel=0, maxTickLevel=0, tickTextOffset=4)
        self.setStyle(hideOverlappingLabels=8)  # or the ticks at the ends would have no numbers

    def fit_title(self, room: int) -> None:
        short = cut_short(self.title, room, SMALL)
        self.setLabel(html.escape(short) or None, color=look.colours.muted, **{"font-size": "11px"})

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        if self.logMode:
            return [f"{10**value:.3g}" for value in values]
        text = self.metric.tick if self.metric else _tick
        return [text(round(value / spacing) * spacing if spacing else value) for value in values]

    def logTickValues(self, low: float, high: float, size: float, usual: Any) -> Any:
        step = max(1, int((high - low) / 5))
        return [(step, list(range(int(low) - 1, int(high) + 2, step)))]

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        room = 62 if self.orientation == "bottom" else 44
        least = abs(high - low) * room / max(size, room) or 1
        return [(tick_step(least), 0)]


def _tick(value: float) -> str:
    if abs(value) >= 1e9:
        return brief(value, 2).replace("+", "")
    if abs(value) >= 1e7:
        return f"{value / 1e6:g}M"
    if abs(value) >= 1e4:
        return f"{value / 1e3:g}k"
    return f"{value + 0.0:.6g}"


class Plot(pg.PlotWidget):
    """It takes no mouse events of its own, so its view gets them."""

    def __init__(self) -> None:
        self.bottom, self.left = Axis("bottom"), Axis("left")
        super().__init__(axisItems={"bottom": self.bottom, "left": self.left}, enableMenu=False)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plotItem.hideButtons()
        self.box = self.plotItem.vb
        self.box.disableAutoRange()
        self.key: list[tuple[str, str]] = []  # lines of text in the corner, each with its colour
        self.key_is_low = False
        self.colour_bar: tuple[Any, ...] = ()  # its colours, and the values at its ends
        self.hint = ""  # shown in the middle, while there is nothing else
        self.legend: list[tuple[str, str]] = []
        self._ranges: object = None

    def start(self, across: str = "", up: str = "", grid: bool = False, log: bool = False) -> None:
        """Empties the plot and names its axes."""
        colours = look.colours
        self.plotItem.clear()
        self.key, self.colour_bar, self.hint, self._ranges = [], (), "", None
        self.show_legend([])
        self.setBackground(colours.panel)
        for axis, name in ((self.bottom, across), (self.left, up)):
            axis.setPen(QColor(0, 0, 0, 0))
            axis.setTickPen(colours.edge)
            axis.setTextPen(colours.muted)
            axis.setTicks(None)
            axis.title = name
        self._fit_titles()
        self.left.setGrid(110 if grid else False)
        self.left.setLogMode(log)
        self.left.setZValue(-1000)
        self.left.setWidth(52 if up else 36)
        self.bottom.setHeight(35 if across else 20)

    def add(self, item: Item, z: int = 0) -> Item:
        item.setZValue(z)
        self.addItem(item)
        return item

    def add_live_curve(self, colour: str) -> pg.PlotCurveItem:
        curve = pg.PlotCurveItem(pen=plot_pen(colour, width=2))
        curve.setSegmentedLineMode("on")  # a wide path is slow to fill
        return self.add(curve)

    def add_histogram(self, base: float) -> pg.PlotCurveItem:
        fill = look.colours.accent
        return self.add(pg.PlotCurveItem(fillLevel=base, brush=fill, pen=None, antialias=False))

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self._fit_titles()

    def _fit_titles(self) -> None:
        self.bottom.fit_title(self.width() - (52 if self.left.title else 14))
        self.left.fit_title(self.height() - 56)

    def show_legend(self, entries: list[tuple[str, str]]) -> None:
        """Names and their colours, in a row above the plot, where they cover nothing."""
        self.legend = entries
        self._make_room_above()

    def show_colour_bar(self, colours: Sequence[str], low: float, high: float) -> None:
        self.colour_bar = (colours, brief(low), brief(high))
        self._make_room_above()

    def _make_room_above(self) -> None:
        room = LEGEND_HEIGHT if self.legend or self.colour_bar else 0
        self.plotItem.layout.setContentsMargins(0, 6 + room, 8, 0)

    def show_range(self, across: Span, up: Span) -> None:
        if (across, up) != self._ranges:
            self._ranges = (across, up)
            self.box.setRange(xRange=across, yRange=up, padding=0)

    def value_at(self, point: QPointF) -> QPointF | None:
        in_scene = self.mapToScene(point.toPoint())
        inside = self.box.sceneBoundingRect().contains(in_scene)
        return self.box.mapSceneToView(in_scene) if inside else None

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        area = self.box.sceneBoundingRect()
        if self.legend:
            self._draw_legend(painter, QRectF(6, 2, self.width() - 12, LEGEND_HEIGHT))
        if self.hint:
            draw_paragraph(painter, area.adjusted(8, 0, -8, 0), self.hint, look.colours.muted)
        if self.colour_bar:
            corner = QRectF(area.right() - 142, 2, 142, LEGEND_HEIGHT)
            draw_colour_bar(painter, corner, *self.colour_bar)
        top = area.bottom() - 18 * len(self.key) - 4 if self.key_is_low else area.top()
        for index, (text, colour) in enumerate(self.key):
            line = QRectF(area.left(), top + 18 * index, area.width() - 3, 18)
            width = text_width(text, bold=True) + 5
            painter.fillRect(line.adjusted(line.width() - width, 2, 3, -2), look.colours.panel)
            draw_text(painter, line, text, colour, bold=True, align=RIGHT)

    def _draw_legend(self, painter: QPainter, row: QRectF) -> None:
        entries, fitting = self.legend, max(int(row.width() // NARROWEST_ENTRY), 3)
        if len(entries) > fitting:
            more = f"+{len(entries) - fitting + 1} more", look.colours.muted
            entries = [*entries[: fitting - 1], more]
        widths = [text_width(name, SMALL, bold=True) + 12.0 for name, _ in entries]
        if sum(widths) > row.width():
            widths = [row.width() / len(entries)] * len(entries)
        left = row.right() - sum(widths)
        for (name, colour), width in zip(entries, widths, strict=True):
            place = QRectF(left + 8, row.top(), width - 8, row.height())
            draw_name(painter, place, name, colour=colour, bold=True)
            left += width


def log_heights(values: Array, smallest: float = 1e-12, largest: float = math.inf) -> Array:
    return np.log10(np.clip(values, smallest, largest))


class PlotView(View):
    wanted: tuple[Any, ...] = ()  # across and up, where the student has chosen the axes

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.plot = Plot()
        self.setLayout(column(self.plot))

    def offer_axis(self, menu: QMenu, text: str, shown: list[Any], place: int, new: Any) -> None:
        """An entry that puts `new` on one axis. If the other axis has it, the two swap."""
        pair = shown[::-1] if new == shown[1 - place] else list(shown)
        pair[place] = new
        self.add_option(menu, text, new == shown[place], "wanted", tuple(pair))

    def describe_place(self, at: QPointF) -> str | None:
        """What lies under the mouse, in the plot's own coordinates."""
        return None

    def describe(self, point: QPointF, moment: Moment) -> str | None:
        at = self.plot.value_at(point)
        return None if at is None else self.describe_place(at)

    def redraw(self) -> None:
        if self.plot.isHidden() != bool(self.reason):
            self.plot.setHidden(bool(self.reason))
        (self if self.reason else self.plot.viewport()).update()


class Backdrop(pg.GraphicsObject):
    """A small picture, stretched smoothly."""

    def __init__(self, across: Span, up: Span) -> None:
        super().__init__()
        self._rect = QRectF(across[0], up[0], across[1] - across[0], up[1] - up[0])
        self.image = as_image(np.zeros((1, 1)))

    def boundingRect(self) -> QRectF:
        return self._rect

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(self._rect, self.image)
