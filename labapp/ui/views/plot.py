"""pyqtgraph in the lab's style."""

import math
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any, TypeVar

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QResizeEvent
from PySide6.QtWidgets import QGraphicsItem, QMenu

from labapp.engine.arrays import Array
from labapp.ui.drawing.legend import Entry, Label, draw_lines, legend, whole_legend, wrapped
from labapp.ui.drawing.painting import (
    CENTRE,
    SMALL,
    as_image,
    draw_colour_bar,
    draw_paragraph,
    plot_pen,
    widest,
)
from labapp.ui.drawing.theme import look
from labapp.ui.state.document import Document
from labapp.ui.state.moment import Moment
from labapp.ui.views.axis import Axis
from labapp.ui.views.base import Span, View
from labapp.ui.views.items import Curve
from labapp.ui.widgets.parts import column
from labapp.words import brief

pg.setConfigOptions(antialias=True, imageAxisOrder="row-major")

Item = TypeVar("Item", bound=pg.GraphicsObject)
COLOUR_BAR = 142  # pixels
SPILL = 4  # pixels that Qt may add to what is drawn again; the legend and titles are further off
LEGEND_SHARE = 0.32  # the most that the legend may take of the height
LARGE, TITLE_LINES = 14, 3  # the size of text in a large plot; the most lines of an axis's title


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
        self.key: list[Entry] = []  # the legend, which lies above the plot and so covers nothing
        self.extras: list[list[Entry]] = []  # groups that join the legend if there is room
        self.colour_bar: tuple[Any, ...] = ()  # its colours, and the values at its ends
        self.hint = ""  # shown in the middle, while there is nothing else
        self.overlay: Callable[[QPainter], None] | None = None  # draws on top, and is never cut off
        self.labels: list[Label] = []  # the legend as it is laid out
        self._titles: tuple[tuple[str, ...], ...] = (), ()
        self._margins = 0, 0, 0  # above, left and below
        self._fitted: object = None
        self._size = SMALL
        self._ranges: object = None

    def start(self, across: str = "", up: str = "", grid: bool = False, log: bool = False) -> None:
        """Empties the plot and names its axes."""
        colours = look.colours
        self.plotItem.clear()
        self.key, self.colour_bar, self.hint, self._ranges = [], (), "", None
        self.extras, self._margins, self._fitted = [], (0, 0, 0), None
        self.setBackground(colours.panel)
        ticks = pg.mkPen(colours.edge, width=look.paper_ratio or 1)
        ticks.setCapStyle(Qt.PenCapStyle.FlatCap if look.paper_ratio else ticks.capStyle())
        caching = QGraphicsItem.CacheMode
        is_plain = not (look.paper_ratio or look.is_presenting)  # a kept picture would blur
        for axis, name in ((self.bottom, across), (self.left, up)):
            axis.setPen(QColor(0, 0, 0, 0))
            axis.setTickPen(ticks)
            axis.setTextPen(colours.muted)
            axis.name_places(())
            axis.title = name
            axis.setCacheMode(caching.DeviceCoordinateCache if is_plain else caching.NoCache)
        self.left.setGrid(110 if grid else False)
        self.left.setLogMode(log)
        self.left.setZValue(-1000)

    def add(self, item: Item, z: int = 0) -> Item:
        item.setZValue(z)
        self.addItem(item)
        return item

    def add_live_curve(self, colour: str) -> pg.PlotCurveItem:
        curve = Curve(pen=plot_pen(colour, width=2))
        curve.setSegmentedLineMode("on")  # a wide path is slow to fill
        return self.add(curve)

    def add_histogram(self, base: float) -> pg.PlotCurveItem:
        fill = look.colours.accent
        return self.add(pg.PlotCurveItem(fillLevel=base, brush=fill, pen=None, antialias=False))

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self._margins = 0, 0, 0
        if event is not None:  # pyqtgraph calls this itself, before the plot is complete
            self.fit()

    def fit(self) -> None:
        """Makes room for the legend, the titles and the numbers around the plot."""
        width, height = self.width(), self.height()
        titles = self.bottom.title, self.left.title
        basis = width, height, titles, [*self.key], self.extras, self.colour_bar, self._ranges
        if basis == self._fitted and any(self._margins):
            return
        self._fitted = basis
        self.viewport().update()
        self._size = size = LARGE if width > 600 and height > 380 else SMALL
        line, bar = size + 2, COLOUR_BAR + 8 if self.colour_bar else 0
        room = QRectF(6, 0, max(width - 12 - bar, 40), max(height * LEGEND_SHARE, 2 * line + 4))
        if look.paper_ratio:
            room.setHeight(2 * room.height())
            self.labels = whole_legend([*chain(self.key, *self.extras)], room, size)
        else:
            self.labels = legend(self.key, self.extras, room, size)
        bottoms = [each.box.bottom() for each in self.labels]
        above = max(int(max(bottoms, default=line if bar else 0)) + 6, self._margins[0])
        across = wrapped(titles[0], width - 12, size)[:TITLE_LINES]
        up = wrapped(titles[1], height - above, size)[:TITLE_LINES]
        has_numbers = self.bottom.fit(width - self._margins[1] - 8, 0, size)
        below = line * len(across) + (line + 7 if has_numbers else 5)
        numbers = self.left.fit(height - above - below, width * 0.3, size)
        # Margins only grow, so that the plot holds still while its numbers change.
        left = max(line * len(up) + widest(numbers, size) + 11, self._margins[1])
        self.bottom.fit(width - left - 8, 0, size)
        self._titles = across, up
        if (above, left, below) != self._margins:
            self._margins = above, left, below
            self.plotItem.layout.setContentsMargins(0, above, 8, 0)
            self.left.setWidth(left)
            self.bottom.setHeight(below)
            self.plotItem.layout.activate()

    def redraw(self) -> None:
        """What lies around the plot is drawn again only if it has changed."""
        self.fit()
        area = self.rect() if self.overlay else self.box.sceneBoundingRect().toAlignedRect()
        self.viewport().update(area)

    def show_colour_bar(self, colours: Sequence[str], low: float, high: float) -> None:
        self.colour_bar = (colours, brief(low), brief(high))

    def show_range(self, across: Span, up: Span) -> None:
        if (across, up) != self._ranges:
            self._ranges = (across, up)
            self.box.setRange(xRange=across, yRange=up, padding=0)

    def value_at(self, point: QPointF) -> QPointF | None:
        in_scene = self.mapToScene(point.toPoint())
        inside = self.box.sceneBoundingRect().contains(in_scene)
        return self.box.mapSceneToView(in_scene) if inside else None

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        area, size, muted = self.box.sceneBoundingRect(), self._size, look.colours.muted
        if self.overlay:
            self.overlay(painter)
        if self.hint:
            draw_paragraph(painter, area.adjusted(8, 0, -8, 0), self.hint, muted)
        if area.adjusted(-SPILL, -SPILL, SPILL, SPILL).contains(rect):
            return
        if self.colour_bar:
            corner = QRectF(area.right() - COLOUR_BAR, 0, COLOUR_BAR, size + 4)
            draw_colour_bar(painter, corner, *self.colour_bar)
        for label in self.labels:
            draw_lines(painter, label.box, label.lines, label.colour, size, bold=True)
        across, up = self._titles
        width, height = self.width(), self.height()
        below = height - len(across) * (size + 2) - 2
        self._draw_title(painter, across, area.center().x(), width, below)
        painter.save()
        painter.translate(0, height)
        painter.rotate(-90)
        self._draw_title(painter, up, height - area.center().y(), height - area.top(), 0)
        painter.restore()

    def _draw_title(
        self, painter: QPainter, lines: Sequence[str], middle: float, end: float, top: float
    ) -> None:
        """As near to the middle of its axis as it can be, between 0 and `end`."""
        width = widest(lines, self._size) + 2
        box = QRectF(max(min(middle - width / 2, end - width), 0), top, width, 0)
        draw_lines(painter, box, lines, look.colours.muted, self._size, align=CENTRE)

    def legend_at(self, point: QPointF) -> str | None:
        """All of the legend, as a small plot may show only a part."""
        names = [text for group in (self.key, *self.extras) for text, _ in group]
        return "\n".join(names[:60]) if point.y() < self._margins[0] else None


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
        return self.plot.legend_at(point) if at is None else self.describe_place(at)

    def redraw(self) -> None:
        if self.plot.isHidden() != bool(self.reason):
            self.plot.setHidden(bool(self.reason))
        self.plot.redraw()
        if self.reason:
            self.update()


class Backdrop(pg.GraphicsObject):
    """A small picture, stretched smoothly. The middles of its outer pixels lie on the edges."""

    def __init__(self, across: Span, up: Span) -> None:
        super().__init__()
        self._rect = QRectF(across[0], up[0], across[1] - across[0], up[1] - up[0])
        self.image = as_image(np.zeros((1, 1)))

    def boundingRect(self) -> QRectF:
        return self._rect

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(
            self._rect, self.image, QRectF(self.image.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        )
