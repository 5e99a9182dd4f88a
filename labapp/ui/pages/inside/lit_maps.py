"""The pass through any network as pictures: every layer in small, and the one in play in large."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRectF, QSize, QTimer
from PySide6.QtGui import QHideEvent, QMouseEvent, QPainter

from labapp.engine.arrays import Array
from labapp.engine.graph import INPUT, OUTPUT
from labapp.engine.shapes import Shape
from labapp.project.parameters import index_in
from labapp.teaching.explainers.default import Explainer
from labapp.teaching.explainers.explanation import Focus
from labapp.teaching.explainers.maps import SlidingWindow, Window
from labapp.ui.drawing.maps import draw_maps
from labapp.ui.drawing.painting import (
    CENTRE,
    draw_note,
    draw_scale,
    draw_text,
    limit_of,
    pen,
    text_width,
)
from labapp.ui.drawing.theme import look
from labapp.ui.pages.inside.map_drawing import (
    LEAST_FOR_NUMBERS,
    LOW_STRIP,
    STRIP,
    TITLE,
    as_maps,
    draw_numbers,
    draw_strip,
    outline,
)
from labapp.ui.pages.inside.picture import PassPicture, Target, pick_at, short, whole
from labapp.ui.pages.inside.stepper import Stepper
from labapp.ui.widgets.parts import button

CHANNELS, LEGEND = 26, 15
SLIDE_MS, SLIDE_SECONDS = 70, 14


def _across(room: QRectF, count: int, gap: int = 0) -> list[QRectF]:
    width = (room.width() - gap * (count - 1)) / count
    first = QRectF(room.left(), room.top(), width, room.height())
    return [first.translated(n * (width + gap), 0) for n in range(count)]


def _pick_number(pick: Callable[[int], None], values: Array, channel: int, y: int, x: int) -> None:
    place = np.ravel_multi_index((y, x, channel), as_maps(values).shape)
    pick(min(int(place), values.size - 1))


class LitMaps(PassPicture):
    def __init__(self, stepper: Stepper) -> None:
        super().__init__(stepper, "The layer in play, as maps")
        self.targets: list[Target] = []  # what a click can choose
        self.slide = button(
            "Slide", self._toggle_slide, "small", "Move the window over the whole map"
        )
        self.slide.setParent(self)
        self.slide.setCheckable(True)
        self._timer = QTimer(self, interval=SLIDE_MS)
        self._timer.timeout.connect(self._slide_on)
        stepper.changed.connect(self._sync)
        self._strip = STRIP
        self._sync()

    def needs(self) -> QSize:
        """A patch, a filter and their products lie side by side, with their numbers."""
        layers = (self.stepper.explainer(stage.id) for stage in self.stepper.trace.plan)
        slides = any(isinstance(each, SlidingWindow) for each in layers)
        return QSize(500, 285) if slides else QSize(336, 200)

    @property
    def focus(self) -> Focus:
        return self.stepper.focus_in(self.stepper.column_of(self.stepper.focus.layer_id))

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

    def _choose_copy(self, here: Explainer, place: int) -> None:
        self._choose_unit(here.copied_to(place))

    def _choose_source(self, source: int) -> None:
        self.stepper.choose(self.focus._replace(source=source), stay=True)

    def draw(self, painter: QPainter) -> None:
        room, sliding = self.room, self.sliding
        sums = sliding is not None and self.stepper.step.kind == sliding.window_step
        self._strip = LOW_STRIP if room.height() < (400 if sums else 190) else STRIP
        self.targets = draw_strip(painter, QRectF(0, 0, room.width(), self._strip), self.stepper)
        room.setTop(self._strip + 4)
        if sliding and sums:
            below = min(max(0.38 * room.height(), 108), 190)
            self._draw_arithmetic(painter, room.adjusted(0, room.height() - below, 0, 0), sliding)
            room.setHeight(room.height() - below - 2)
        middle = QPointF(room.center().x(), room.bottom() - CHANNELS) * self.zoom
        self.slide.move(middle.toPoint() - QPoint(self.slide.width() // 2, self.slide.height()))
        self._draw_layer(painter, room, shows_weights=not sums)

    def _draw_arithmetic(self, painter: QPainter, room: QRectF, here: SlidingWindow) -> None:
        """The patch times the filter, number by number; or a pooling window."""
        focus = self.focus
        channel, W = here.input_map(focus), here.unit_weights(focus, here.weights)
        under = here.patch(focus)[..., [channel]]
        parts = {"the window": under}
        if W is not None:
            products = under * W[..., [channel]]
            parts = {"the patch": under, "× the filter": W[..., [channel]]}
            parts[f"= products, sum {short(products.sum())}"] = products
        for box, (title, values) in zip(_across(room, len(parts)), parts.items(), strict=True):
            draw_note(painter, QRectF(box.left(), box.top(), box.width(), TITLE), title)
            place = draw_numbers(painter, box.adjusted(3, TITLE, -3, -2), values, is_table=True)
            if W is not None:
                i, j, _ = index_in(W.shape, focus.source or 0)
                outline(painter, place, W.shape, Window(i, j, 1, 1))
                pick = partial(_pick_number, self._choose_source, W, channel)
                self.targets.append((place, W.shape, pick))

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
        many, plane = maps.shape[-1] > 1, maps[..., [channel]]
        is_picture = is_picture and self.stepper.trace.plan[0].shape.is_maps
        beside = 2 * CHANNELS * (many and room.width() > room.height() + CHANNELS)
        below = LEGEND + CHANNELS * (many and not beside) + 2
        inner = room.adjusted(4, TITLE + 1, -4 - beside, -below)
        place = draw_numbers(painter, inner, plane, is_picture)
        above = QRectF(room.left(), place.top() - TITLE - 1, room.width(), TITLE)
        which = f", map {channel + 1} of {maps.shape[-1]}" if many else ""
        if text_width(title + which, 11, bold=True) > room.width():
            which = which.replace(", map", ",").replace(" of ", "/")
        draw_text(painter, above, title + which, size=11, bold=True, align=CENTRE)
        if not is_picture and place.width() / maps.shape[1] < LEAST_FOR_NUMBERS:
            legend = QRectF(place.center().x() - 55, place.bottom() + 1, 110, LEGEND) & room
            draw_scale(painter, legend, limit_of(np.nan_to_num(plane)))
        self.targets.append((place, maps.shape, partial(_pick_number, pick, values, channel)))
        if many:
            others = QRectF(room.left(), place.bottom() + LEGEND + 1, room.width(), CHANNELS)
            if beside:
                others = QRectF(place.right() + 6, place.top(), beside - 4, place.height())
            for other, tile in enumerate(draw_maps(painter, others, maps)):
                self.targets.append(whole(tile, _pick_number, pick, values, other, y, x))
                if other == channel:
                    outline(painter, tile, (1, 1), Window(0, 0, 1, 1))
        if index is None:
            return None
        return outline(painter, place, maps.shape, window or Window(y, x, 1, 1))

    def _draw_layer(self, painter: QPainter, room: QRectF, shows_weights: bool) -> None:
        trace, focus, id = self.stepper.trace, self.focus, self.focus.layer_id
        here, held = self.stepper.explainer(id), self.stepper.held(id)
        output = trace.at_word(held.values)
        if id == INPUT:
            self._draw_side(
                painter, room, "The input", output, focus.unit, self._choose_unit, is_picture=True
            )
            return
        step = self.stepper.step
        if step.layer_id == OUTPUT and (pictures := self.stepper.output.pictures(step)):
            for n, (title, values) in enumerate(pictures.items()):
                box = _across(room, len(pictures), gap=8)[n]
                self._draw_side(
                    painter, box, title, values, focus.unit, self._choose_unit, is_picture=n < 2
                )
            return
        is_gradient = step.kind == "gradients"
        arrays = (trace.gradients if is_gradient else trace.weights).get(id, {})
        weights = here.unit_weights(focus, arrays) if shows_weights else None
        left, *middle, right = _across(room, 2 if weights is None else 3, gap=14)
        source, window, padded = here.before.drawn_as, None, ""
        arriving = source.value()
        index = here.copied_from(focus.unit)
        pick: Callable[[int], None] = partial(self._choose_copy, here)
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
            title = "∂L/∂W" if is_gradient else "W"
            self._draw_side(painter, middle[0], title, weights, focus.source, self._choose_source)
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
        self._pick(self.point_of(event))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.point_of(event).y() > self._strip:
            self._pick(self.point_of(event))

    def hideEvent(self, event: QHideEvent) -> None:
        self._stop()
