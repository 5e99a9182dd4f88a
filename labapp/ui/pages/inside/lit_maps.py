"""The pass through any network as pictures: every layer in small, and the one in play in large."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QHideEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from labapp.engine.arrays import Array
from labapp.engine.graph import INPUT
from labapp.engine.shapes import Shape
from labapp.project.parameters import index_in
from labapp.teaching.explainers.explanation import Focus
from labapp.teaching.explainers.maps import SlidingWindow, Window
from labapp.ui.drawing.maps import draw_maps
from labapp.ui.drawing.painting import CENTRE, draw_scale, draw_text, limit_of, pen
from labapp.ui.drawing.theme import look
from labapp.ui.pages.inside.layer_strip import STRIP, draw_strip
from labapp.ui.pages.inside.map_drawing import (
    TITLE,
    Target,
    as_maps,
    draw_numbers,
    outline,
    pick_at,
)
from labapp.ui.pages.inside.stepper import Stepper
from labapp.ui.pages.inside.window_arithmetic import draw_arithmetic
from labapp.ui.widgets.parts import button

CHANNELS, LEGEND = 26, 15
SLIDE_MS, SLIDE_SECONDS = 70, 14


class LitMaps(QWidget):
    def __init__(self, stepper: Stepper) -> None:
        super().__init__()
        self.stepper = stepper
        self.targets: list[Target] = []  # what a click can choose
        self.slide = button(
            "Slide", self._toggle_slide, "small", "Move the window over the whole map"
        )
        self.slide.setParent(self)
        self.slide.setCheckable(True)
        self._timer = QTimer(self, interval=SLIDE_MS)
        self._timer.timeout.connect(self._slide_on)
        self.setAccessibleName("The layer in play, as maps")
        self.setMinimumSize(300, 200)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        stepper.changed.connect(self._sync)
        self._sync()

    @property
    def focus(self) -> Focus:
        return self.stepper.focus._replace(
            layer_id=self.stepper.column_of(self.stepper.focus.layer_id)
        )

    @property
    def sliding(self) -> SlidingWindow | None:
        """The layer in play, if it slides a window over its input."""
        here = self.stepper.explainer(self.focus.layer_id)
        return here if isinstance(here, SlidingWindow) else None

    @property
    def _shape(self) -> Shape:
        return self.stepper.trace.stage(self.focus.layer_id).shape

    def _sync(self) -> None:
        slides = self.sliding is not None and self.stepper.step.is_forward
        self.slide.setVisible(slides and self._shape.is_maps)
        if self.slide.isHidden():
            self._stop()
        self.update()

    def _toggle_slide(self) -> None:
        if self._timer.isActive():
            self._stop()
        else:
            self._timer.start()
            self._choose_unit(self.focus.unit % self._shape[-1])

    def _slide_on(self) -> None:
        height, width, channels = self._shape
        pixels = math.ceil(height * width * SLIDE_MS / 1000 / SLIDE_SECONDS)
        unit = self.focus.unit + pixels * channels
        if unit < height * width * channels:
            self._choose_unit(unit)
        else:
            self._stop()

    def _stop(self) -> None:
        self._timer.stop()
        self.slide.setChecked(False)
        self.update()

    def _choose_unit(self, unit: int) -> None:
        units = self.stepper.trace.value(self.focus.layer_id).size
        self.stepper.choose(self.focus._replace(unit=unit % units), stay=True)

    def _choose_source(self, source: int) -> None:
        self.stepper.choose(self.focus._replace(source=source), stay=True)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.targets = draw_strip(painter, self.width(), self.stepper)
            room = QRectF(self.rect()).adjusted(0, STRIP + 6, 0, 0)
            sliding = self.sliding
            sums = sliding is not None and self.stepper.step.kind == sliding.window_step
            if sliding and sums:
                below = min(0.4 * room.height(), 170)
                self.targets += draw_arithmetic(
                    painter,
                    room.adjusted(0, room.height() - below, 0, 0),
                    sliding,
                    self.focus,
                    self._choose_source,
                )
                room.setHeight(room.height() - below - 4)
            self._draw_layer(painter, room, shows_weights=not sums)

    def _draw_side(
        self,
        painter: QPainter,
        room: QRectF,
        title: str,
        values: Array,
        index: int | None,
        pick: Callable[[int], None],
        window: Window | None = None,
        is_picture: bool = False,
    ) -> QRectF | None:
        """One map of `values` in large, the others to choose from, and the number at `index` marked."""
        maps = as_maps(values)
        y, x, channel = index_in(maps.shape, index or 0)
        which = f", map {channel + 1} of {maps.shape[-1]}" if maps.shape[-1] > 1 else ""
        many = maps.shape[-1] > 1
        is_picture = is_picture and self.stepper.trace.plan[0].shape.is_maps
        limit = limit_of(np.nan_to_num(maps[..., channel]))
        plane = maps[..., channel : channel + 1]
        place = draw_numbers(
            painter,
            room.adjusted(4, TITLE + 1, -4, -LEGEND - CHANNELS * many - 2),
            plane,
            is_picture,
            limit,
        )
        above = QRectF(room.left(), place.top() - TITLE - 1, room.width(), TITLE)
        draw_text(painter, above, title + which, size=11, bold=True, align=CENTRE)
        if not is_picture and place.width() / maps.shape[1] < 22:
            draw_scale(
                painter, QRectF(room.center().x() - 70, place.bottom() + 1, 140, LEGEND), limit, 10
            )

        def pick_pixel(row: int, column: int, channel: int = channel) -> None:
            pick(
                min(int(np.ravel_multi_index((row, column, channel), maps.shape)), values.size - 1)
            )

        self.targets.append((place, maps.shape, pick_pixel))
        if many:
            tiles = draw_maps(
                painter,
                QRectF(room.left(), place.bottom() + LEGEND + 1, room.width(), CHANNELS),
                maps,
            )
            for other, tile in enumerate(tiles):
                self.targets.append((tile, (1, 1), lambda *_, other=other: pick_pixel(y, x, other)))
            if channel < len(tiles):
                outline(painter, tiles[channel], (1, 1), Window(0, 0, 1, 1))
        return (
            None
            if index is None
            else outline(painter, place, maps.shape, window or Window(y, x, 1, 1))
        )

    def _draw_layer(self, painter: QPainter, room: QRectF, shows_weights: bool) -> None:
        trace, focus, id = self.stepper.trace, self.focus, self.focus.layer_id
        here, held = self.stepper.explainer(id), self.stepper.held(id)
        output = trace.at_word(held.values)
        if id == INPUT:
            self._draw_side(
                painter, room, "The input", output, focus.unit, self._choose_unit, is_picture=True
            )
            return
        is_gradient = self.stepper.step.kind == "gradients"
        arrays = (trace.gradients if is_gradient else trace.weights).get(id, {})
        weights = here.unit_weights(focus, arrays) if shows_weights else None
        count = 2 if weights is None else 3
        width = (room.width() - 14 * (count - 1)) / count
        left, *middle, right = (
            QRectF(room.left() + n * (width + 14), room.top(), width, room.height())
            for n in range(count)
        )
        source, window, padded = here.before.drawn_as, None, ""
        arriving = source.value()
        index = focus.unit if here.keeps_pixels and arriving.size == output.size else None
        pick: Callable[[int], None] = self._choose_unit
        if here.weighs_inputs:
            index, pick = focus.source, self._choose_source
        elif sliding := self.sliding:
            arriving, window = sliding.padded_input, sliding.window(focus)
            corner = (window.top, window.left, sliding.input_map(focus))
            index = int(np.ravel_multi_index(corner, arriving.shape))
            pick = partial(self._centre_window, sliding, arriving.shape)
            padded = ", padded" if sliding.padding else ""
        start = self._draw_side(
            painter, left, source.name + padded, arriving, index, pick, window, source.id == INPUT
        )
        if self._timer.isActive():  # the map is written as the window goes
            output = np.where(np.arange(output.size).reshape(output.shape) <= focus.unit, output, 0)
        end = self._draw_side(painter, right, held.symbol, output, focus.unit, self._choose_unit)
        if weights is not None:
            self._draw_side(
                painter,
                middle[0],
                "∂L/∂W" if is_gradient else "W",
                weights,
                focus.source,
                self._choose_source,
            )
        elif start and end:
            painter.setPen(pen(look.colours.accent, 1, dashed=True))
            painter.drawLine(start.topRight(), end.topLeft())
            painter.drawLine(start.bottomRight(), end.bottomLeft())

    def _centre_window(self, sliding: SlidingWindow, shape: tuple[int, ...], place: int) -> None:
        self.stepper.choose(sliding.centred_on(self.focus, *index_in(shape, place)), stay=True)

    def _pick(self, point: QPointF) -> None:
        if pick_at(self.targets, point):
            self._stop()
            self.repaint()  # the targets belong to the step that was drawn

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pick(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.position().y() > STRIP:
            self._pick(event.position())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.slide.move(0, STRIP + 2)

    def hideEvent(self, event: QHideEvent) -> None:
        self._stop()
