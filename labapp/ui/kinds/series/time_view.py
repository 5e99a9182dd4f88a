"""What the plots against time share: dates on the axis, zooming, and choosing a window."""

import math
from collections.abc import Callable
from functools import partial
from typing import ClassVar

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QMenu, QToolTip

from labapp.data.dataset import Example
from labapp.data.series.dataset import SeriesDataset
from labapp.data.tables.names import with_unit
from labapp.engine.arrays import Array
from labapp.tasks.continuing import Past, past_of
from labapp.ui.kinds.series.frame import Frame
from labapp.ui.kinds.series.time_ticks import time_ticks
from labapp.ui.state.document import Document
from labapp.ui.views.base import Span
from labapp.ui.views.plot import PlotView
from labapp.ui.widgets.parts import tip
from labapp.words import brief

FEWEST_STEPS, TICK_WIDTH, AXIS_WIDTH = 8, 74, 56
ZOOM = 1.4  # for each notch of the wheel


def end_of(dataset: SeriesDataset, example: Example) -> int | None:
    """A window's last step. An edited window keeps the dates of the one that it was made from."""
    row = example.copy_of if example.row is None else example.row
    return None if row is None else int(dataset.grid.step_of[row])


class Marks(pg.GraphicsObject):
    """Fills a plot with whatever `draw` puts into a frame."""

    def __init__(self, draw: Callable[[Frame], None]) -> None:
        super().__init__()
        self._draw, self._spans = draw, ((0.0, 1.0), (0.0, 1.0))

    def cover(self, across: Span, up: Span) -> None:
        self.prepareGeometryChange()
        self._spans = across, up

    def boundingRect(self) -> QRectF:
        (left, right), (low, high) = self._spans
        return QRectF(left, low, right - left, high - low)

    def paint(self, painter: QPainter, *_: object) -> None:
        area = painter.transform().mapRect(self.boundingRect())
        painter.save()
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._draw(Frame(painter, area, *self._spans))
        painter.restore()


class TimeView(PlotView):
    """A subclass calls `start_plot`, then `show_steps` whenever it has something new to draw."""

    needs = (SeriesDataset,)
    zooms: ClassVar[bool] = False
    dataset: SeriesDataset

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.span: Span = (0, 1)  # the steps in sight
        self.whole: Span = (0, 1)
        self.is_dated = True  # if not, step 0 is called t
        self._zoomed_on: object = None
        self._ticked: object = None
        self._followed: int | None = None

    @property
    def past(self) -> Past:
        return past_of(self.dataset)

    @property
    def steps_in_sight(self) -> Array:
        first, last = math.floor(self.span[0]), math.ceil(self.span[1])
        return np.arange(max(first, 0), min(last + 1, len(self.past.values)))

    def draw_marks(self, frame: Frame) -> None:
        raise NotImplementedError

    def choices(self) -> Array:
        """The last steps of the windows that a click can choose, in order."""
        return self.past.ends

    def start_plot(self) -> None:
        self.plot.start("", with_unit(self.dataset.target.name), grid=True)
        self._ticked, drawn = None, self.dataset
        # New data may be painted before the view has caught up with it.
        self._marks = self.plot.add(
            Marks(lambda frame: self.draw_marks(frame) if self.dataset is drawn else None)
        )

    def set_whole(self, first: int, last: int, at_first: int | None = None) -> None:
        """The limits of zooming out. The zoom is kept while those stay the same."""
        self.whole = first - 0.5, max(last, first + 1) + 0.5
        if self._zoomed_on != (self.dataset.source, self.whole):
            self._zoomed_on, self._followed = (self.dataset.source, self.whole), None
            self._set_span(self.whole[0], at_first or math.inf)

    def follow_example(self) -> None:
        """Brings a newly chosen window into sight."""
        end, (left, right) = end_of(self.dataset, self.document.example), self.span
        if end is not None and end != self._followed and self.whole[0] <= end <= self.whole[1]:
            if not left <= end <= right:
                is_near = left - (right - left) / 2 < end < right + (right - left) / 2
                start = min(end - 1, max(left, end + 2 - (right - left)))
                self._set_span(start if is_near else end - (right - left) / 2, right - left)
            self._followed = end

    def show_steps(self, up: Span) -> None:
        self._marks.cover(self.span, up)
        self.plot.show_range(self.span, up)
        self._name_times()

    def _name_times(self) -> None:
        if (basis := (self.span, self.width(), self.height(), self.is_dated)) == self._ticked:
            return
        self._ticked, name = basis, self.dataset.choice.time or "row"
        is_large = self.width() > 600 and self.height() > 380
        most = (self.width() - AXIS_WIDTH) / TICK_WIDTH / (1.25 if is_large else 1)
        if self.is_dated:
            ticks, when = time_ticks(self.dataset.grid, self.span, most)
            self.plot.bottom.setTicks([ticks])
            self.plot.bottom.title = f"{name} · {when}" if when else name
        else:
            self.plot.bottom.setTicks(None)
            self.plot.bottom.title = "time steps after the window's end"

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._ticked and not self.reason and self.suits(self.document.work):
            self._name_times()
            self.redraw()

    def _set_span(self, first: float, length: float) -> None:
        low, high = self.whole
        length = min(max(length, FEWEST_STEPS), high - low)
        first = min(max(first, low), high - length)
        self.span = first, first + length

    def zoom(self, factor: float, about: float | None = None) -> None:
        """Round the chosen window, unless another step is given."""
        left, right = self.span
        if about is None:
            end = end_of(self.dataset, self.document.example)
            about = end if end is not None and left <= end <= right else (left + right) / 2
        length = min(max((right - left) / factor, FEWEST_STEPS), self.whole[1] - self.whole[0])
        self._set_span(about - (about - left) * length / (right - left), length)
        self._show_at_once()

    def _show_at_once(self) -> None:
        self._throttle.make_due()
        self.renew()

    def add_options(self, menu: QMenu) -> None:
        if self.zooms and not self.reason:
            for text, factor in (("Zoom in", 4), ("Zoom out", 1 / 4), ("Show it all", 1e-12)):
                menu.addAction(text, partial(self.zoom, factor, None))

    def wheelEvent(self, event: QWheelEvent) -> None:
        at = self.plot.value_at(event.position())
        if not self.zooms or self.reason or at is None:
            event.ignore()
            return
        turn, (left, right) = event.angleDelta(), self.span
        if abs(turn.x()) > abs(turn.y()) or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._set_span(left - (turn.x() or turn.y()) / 720 * (right - left), right - left)
            self._show_at_once()
        else:
            self.zoom(ZOOM ** (turn.y() / 120), at.x())

    def press(self, at: QPointF, is_drag: bool) -> None:
        """Chooses the window whose first answer is nearest."""
        if len(ends := self.choices()):
            place = int(np.searchsorted(ends, at.x() - 1))
            near = ends[max(place - 1, 0) : place + 1]
            row = int(self.dataset.grid.row_of[near[np.abs(near + 1 - at.x()).argmin()]])
            if row != self.document.example.row:
                self.document.choose_row(row)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = None if self.reason else self.plot.value_at(event.position())
        if event.button() == Qt.MouseButton.LeftButton and at is not None:
            self.press(at, is_drag=False)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.reason:
            return
        if event.buttons() & Qt.MouseButton.LeftButton:  # it may have left the plot
            in_scene = self.plot.mapToScene(event.position().toPoint())
            self.press(self.plot.box.mapSceneToView(in_scene), is_drag=True)
            return
        at = self.plot.value_at(event.position())
        text = self.plot.legend_at(event.position()) if at is None else self.describe_place(at)
        QToolTip.showText(event.globalPosition().toPoint(), tip(text or ""), self)

    def describe_place(self, at: QPointF) -> str | None:
        step, values = max(round(at.x()), 0), self.past.values
        when = self.dataset.grid.text(step)
        if step >= len(values):
            return when
        return f"{when}: {'no value' if np.isnan(values[step]) else brief(values[step], 5)}"
