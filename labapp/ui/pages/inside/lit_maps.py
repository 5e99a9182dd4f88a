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
from labapp.engine.layers import Convolution, Dense, Flatten, Pooling
from labapp.teaching.stepper.windows import Window, padded_input, padding_of, pixel_of, window_of
from labapp.teaching.stepper.worked import Focus, Worked
from labapp.ui.drawing.maps import draw_maps
from labapp.ui.drawing.painting import (
    CENTRE,
    draw_scale,
    draw_text,
    limit_of,
    pen,
)
from labapp.ui.drawing.theme import look
from labapp.ui.pages.inside.layer_strip import STRIP, draw_strip, held_by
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
    def worked(self) -> Worked:
        assert self.stepper.worked is not None
        return self.stepper.worked

    @property
    def focus(self) -> Focus:
        return self.stepper.focus._replace(
            layer_id=self.stepper.column_of(self.stepper.focus.layer_id)
        )

    def _has_window(self) -> bool:
        return isinstance(self.worked.stage(self.focus.layer_id).layer, Convolution | Pooling)

    def _sync(self) -> None:
        slides = self._has_window() and self.stepper.step.phase == "Forward"
        self.slide.setVisible(slides and len(self.worked.stage(self.focus.layer_id).shape) == 3)
        if self.slide.isHidden():
            self._stop()
        self.update()

    def _toggle_slide(self) -> None:
        if self._timer.isActive():
            self._stop()
        else:
            self._timer.start()
            self._choose(unit=pixel_of(self.worked, self.focus)[2])

    def _slide_on(self) -> None:
        height, width, channels = self.worked.stage(self.focus.layer_id).shape
        pixels = math.ceil(height * width * SLIDE_MS / 1000 / SLIDE_SECONDS)
        unit = self.focus.unit + pixels * channels
        if unit < height * width * channels:
            self._choose(unit=unit)
        else:
            self._stop()

    def _stop(self) -> None:
        self._timer.stop()
        self.slide.setChecked(False)
        self.update()

    def _choose(self, **changes: int) -> None:
        self.stepper.choose(self.focus._replace(**changes), stay=True)  # type: ignore[arg-type]

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.targets = draw_strip(painter, self.width(), self.stepper)
            room = QRectF(self.rect()).adjusted(0, STRIP + 6, 0, 0)
            sums = (
                self._has_window()
                and self.stepper.step.kind in ("sum", "value")
                and self.stepper.step.label[0] != "Z"
            )
            if sums:
                below = min(0.4 * room.height(), 170)
                self.targets += draw_arithmetic(
                    painter,
                    room.adjusted(0, room.height() - below, 0, 0),
                    self.worked,
                    self.focus,
                    self._input_map(),
                    lambda source: self._choose(source=source),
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
        y, x, channel = map(int, np.unravel_index(index or 0, maps.shape))
        which = f", map {channel + 1} of {maps.shape[-1]}" if maps.shape[-1] > 1 else ""
        many = maps.shape[-1] > 1
        is_picture = is_picture and not self.worked.work.is_tabular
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
        worked, focus, names = self.worked, self.focus, self.worked.work.analysis.names
        id, stage = focus.layer_id, worked.stage(focus.layer_id)
        symbol, output = held_by(self.stepper, id, is_in_play=True)
        if id == INPUT:
            self._draw_side(
                painter,
                room,
                "The input",
                output,
                focus.unit,
                lambda unit: self._choose(unit=unit),
                is_picture=True,
            )
            return
        has_weights = shows_weights and "W" in worked.weights.get(id, {})
        count = 3 if has_weights else 2
        width = (room.width() - 14 * (count - 1)) / count
        left, *middle, right = (
            QRectF(room.left() + n * (width + 14), room.top(), width, room.height())
            for n in range(count)
        )
        source = worked.before(id)
        if isinstance(source.layer, Flatten):
            source = worked.before(source.id)
        arriving, window = worked.value(source.id), None
        if isinstance(stage.layer, Dense):
            index = focus.source
        else:
            index = focus.unit if arriving.size == output.size else None
        pick: Callable[[int], None] = (
            (lambda n: self._choose(source=n))
            if isinstance(stage.layer, Dense)
            else lambda n: self._choose(unit=n % output.size)
        )
        if self._has_window():
            arriving, edge = padded_input(worked, id), padding_of(worked, id)
            window = window_of(worked, focus)
            window = window._replace(top=window.top + edge, left=window.left + edge)
            index = (window.top * arriving.shape[1] + window.left) * arriving.shape[
                2
            ] + self._input_map()
            pick = partial(self._centre_window, arriving.shape)
        padded = ", padded" if padding_of(worked, id) else ""
        start = self._draw_side(
            painter,
            left,
            names[source.id] + padded,
            arriving,
            index,
            pick,
            window,
            source.id == INPUT,
        )
        if self._timer.isActive():  # the map is written as the window goes
            output = np.where(np.arange(output.size).reshape(output.shape) <= focus.unit, output, 0)
        end = self._draw_side(
            painter, right, symbol, output, focus.unit, lambda unit: self._choose(unit=unit)
        )
        if has_weights:
            is_gradient = self.stepper.step.kind == "gradients"
            W = (worked.gradients if is_gradient else worked.weights)[id]["W"]
            row = W[focus.unit % len(W)]
            row = row.reshape(arriving.shape) if isinstance(stage.layer, Dense) else row
            self._draw_side(
                painter,
                middle[0],
                "∂L/∂W" if is_gradient else "W",
                row,
                focus.source,
                lambda n: self._choose(source=n),
            )
        elif start and end:
            painter.setPen(pen(look.colours.accent, 1, dashed=True))
            painter.drawLine(start.topRight(), end.topLeft())
            painter.drawLine(start.bottomRight(), end.bottomLeft())

    def _input_map(self) -> int:
        stage, focus = self.worked.stage(self.focus.layer_id), self.focus
        return (
            focus.unit if isinstance(stage.layer, Pooling) else focus.source or 0
        ) % stage.input_shapes[0][-1]

    def _centre_window(self, shape: tuple[int, ...], index: int) -> None:
        worked, focus = self.worked, self.focus
        stage, window = worked.stage(focus.layer_id), window_of(worked, focus)
        y, x, channel = map(int, np.unravel_index(index, shape))
        if isinstance(stage.layer, Convolution):
            if channel != self._input_map():
                self._choose(source=(focus.source or 0) - self._input_map() + channel)
                return
            channel = pixel_of(worked, focus)[2]
        stride = stage.layer.stride if isinstance(stage.layer, Convolution | Pooling) else 1
        at = (
            (y - (window.height - 1) // 2) // stride,
            (x - (window.width - 1) // 2) // stride,
            channel,
        )
        self._choose(unit=int(np.ravel_multi_index(at, (1, 1, *stage.shape)[-3:], mode="clip")))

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
