"""The examples at their codes. A point that is dragged among them is decoded as it goes."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QResizeEvent

from labapp.data.tables.plane import padded
from labapp.engine.arrays import Array
from labapp.project.naming import class_names
from labapp.ui.drawing.inputs import draw_input
from labapp.ui.drawing.painting import draw_dot, draw_note, pen
from labapp.ui.drawing.theme import look
from labapp.ui.state.document import Document
from labapp.ui.state.moment import Moment
from labapp.ui.views.decoder import CodeView
from labapp.ui.views.scatter import ScatterView, faded

SLACK = 3  # pixels that the mouse may move in a click
LINE, RING = 15, 7
SPARE, EMPTIEST = 0.12, 0.55  # shares of an axis in training: added at each end, and the least used
DECODED_SHARE = 0.3, 0.42  # of the width: for a picture, and for a row


def steady(shown: Array, needed: Array) -> Array:
    """Axes, as rows of (low, high), that hold what is needed and change as seldom as they can."""
    width = np.diff(needed)
    holds = (shown[:, :1] <= needed[:, :1]) & (needed[:, 1:] <= shown[:, 1:])
    stays = holds & (width >= EMPTIEST * np.diff(shown))
    return np.where(stays, shown, needed + SPARE * width * (-1, 1))


class CodeMapView(CodeView, ScatterView):
    """It shows the decoded point beside the map, unless another view in sight does."""

    title = "Map of the code"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.probe.displays_changed.connect(self.renew)
        self.decoded: Array | None = None
        self._pressed: QPointF | None = None
        self._is_dragging = False
        self._height = 0.5  # of the point, where a code of one number leaves that free
        self._spans = np.zeros((2, 2))
        self.ring_at = np.zeros(2)
        self._is_sliding = False  # from one example to the other
        self.plot.overlay = self._draw_ring
        self.setCursor(Qt.CursorShape.CrossCursor)

    def rebuild(self, moment: Moment) -> None:
        dataset, space, colours = moment.dataset, self.probe.space(moment), look.colours
        labels, size = dataset.answers[space.rows], space.size
        if size == 1:
            self.plot.start("the code", "spread out to be seen")
            self.plot.left.setTicks([[]])
        elif size == 2:
            self.plot.start("code number 1", "number 2")
        else:
            self.plot.start(f"principal component 1 of {size:,}", "component 2")
        # A code of one number is a line, so the points are spread upwards, each class in a band.
        bands = max(len(dataset.classes), 1)
        jitter = np.random.default_rng(0).uniform(0.15, 0.85, len(labels))
        self._heights = (np.maximum(labels, 0) + jitter) / bands
        self.add_points(dataset, space.rows, space.places[:, 0], space.places[:, 1], coloured=False)
        if names := class_names(dataset):
            shades = [*map(look.class_colour, range(len(names))), QColor(colours.muted)]
            brushes = [pg.mkBrush(faded(shade, 0.85)) for shade in shades]
            self.points.setBrush([brushes[label] for label in labels])
            self.plot.key = [(name, look.class_colour(k).name()) for k, name in enumerate(names)]
        self.plot.extras = self.key_to_points(dataset)[-1:] if names and self.zoom > 0.8 else []
        if not names:
            self.plot.key = [("● training", colours.muted), ("◆ held out", colours.held_out)]
        for unused in (self.rings, self.marker):  # even an empty item takes time in each frame
            self.plot.removeItem(unused)

    def refresh(self, moment: Moment) -> None:
        self.space = space = self.probe.space(moment)
        x, y = space.places.T
        self.move_points(x, self._heights if space.size == 1 else y)
        self._ends = self.probe.ends(space) @ space.directions.T
        if space.size == 1:
            for end, example in zip(self._ends, self.probe.examples(space), strict=True):
                end[1] = next(iter(self._heights[space.rows == example.row]), 0.5)
        across, up = map(padded, np.concatenate([space.places, self._ends]).T)
        needed = np.array([across, (0, 1) if space.size == 1 else up])
        # Axes that move in every frame are slow to draw, and hide how the points move.
        is_live = self.document.is_training and not self.is_exporting
        self._spans = steady(self._spans, needed) if is_live else needed
        (left, right), (bottom, top) = self._spans.tolist()
        self.plot.show_range((left, right), (bottom, top))
        self.note = "drag the ring"
        if self.is_exporting:
            self.note = "the ring marks the code that is decoded"
        self._make_room()
        self.show_probe()

    def _beside(self) -> int:
        if self.probe.displays and not self.is_exporting:
            return 0
        return int(self.width() * DECODED_SHARE[not self.dataset.input_shape.is_maps])

    def _make_room(self) -> None:
        if layout := self.layout():
            layout.setContentsMargins(0, 0, self._beside(), 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._make_room()

    def show_probe(self) -> None:
        probe, space = self.probe, self.space
        code = probe.code(space)
        place = code @ space.directions.T
        if space.size == 1:
            along = np.interp(probe.share, (0, 1), self._ends[:, 1])
            place[1] = along if probe.placed is None else self._height
        self.ring_at = np.clip(place, *self._spans.T)
        self._is_sliding = probe.placed is None and probe.share < 1
        self.decoded = space.decode(code[None])[0] if self._beside() else None

    def _draw_ring(self, painter: QPainter) -> None:
        """And the square around the chosen example."""
        if self.reason:
            return
        colours, half = look.colours, 6 * self.zoom
        ring, start, end = (
            self.plot.box.mapViewToScene(QPointF(*each)) for each in (self.ring_at, *self._ends)
        )
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self._is_sliding:
            dashes = pen(colours.ink, 1.2)
            dashes.setStyle(Qt.PenStyle.DashLine)
            painter.setPen(dashes)
            painter.drawLine(start, end)
        if not self.is_exporting:  # a reader has chosen none
            painter.setPen(pen(colours.ink, 1.6))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(QRectF(end.x() - half, end.y() - half, 2 * half, 2 * half))
        draw_dot(painter, ring, RING, faded(colours.panel, 0.75), pen(colours.ink, 2.5))
        painter.restore()

    def redraw(self) -> None:
        super().redraw()
        if self._beside():
            self.update()

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        if self.decoded is not None and self._beside():
            room = rect.adjusted(rect.width() - self._beside() + 4, 0, -2, 0)
            draw_note(painter, QRectF(room.left(), 0, room.width(), LINE), "decoded")
            room.setTop(LINE)
            if moment.dataset.input_shape.is_maps:
                room.setHeight(min(room.height(), room.width()))
            draw_input(painter, room, moment.dataset, self.decoded)

    def _drag_to(self, point: QPointF) -> None:
        at = self.plot.box.mapSceneToView(self.plot.mapToScene(point.toPoint()))
        place = np.clip([at.x(), at.y()], *self._spans.T)
        self._height = float(place[1])
        self.probe.place(self.space.code_at(place))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        is_on_map = not self.reason and self.plot.value_at(event.position()) is not None
        if event.button() == Qt.MouseButton.LeftButton and is_on_map:
            self._pressed, self._is_dragging = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None or self.reason:
            super().mouseMoveEvent(event)
        elif self._is_dragging or (event.position() - self._pressed).manhattanLength() > SLACK:
            self._is_dragging = True
            self._drag_to(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """A click chooses an example, or else puts the point there."""
        pressed, self._pressed = self._pressed, None
        if pressed is not None and not self.reason:
            row = self.row_at(pressed)
            is_click = (event.position() - pressed).manhattanLength() <= SLACK
            if row is not None and is_click and not self._is_dragging:
                self.document.choose_row(row)
            else:
                self._drag_to(event.position())
