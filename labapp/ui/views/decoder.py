"""The decoder by itself: a slider for each number of the code, and one between two examples."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSignalBlocker, Qt
from PySide6.QtGui import (
    QHideEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QResizeEvent,
    QShowEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QSlider

from labapp.engine.arrays import Array
from labapp.project.naming import caption
from labapp.project.work import Work
from labapp.tasks.reconstruction import Reconstruction
from labapp.ui.drawing.inputs import draw_input
from labapp.ui.drawing.maps import draw_tiles, picture_pixels
from labapp.ui.drawing.painting import LEFT, RIGHT, draw_box, draw_dot, draw_note, pen, text_width
from labapp.ui.drawing.theme import look
from labapp.ui.state.code import Probe, why_no_code
from labapp.ui.state.document import Document
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import View
from labapp.ui.widgets.parts import tip
from labapp.ui.widgets.wheel import Wheel
from labapp.words import brief, counted

LINE, SLIDER = 15, 20  # pixels of height
NARROWEST, NAMED, WIDEST = 9, 22, 64  # widths of one number's slider
SHORTEST, TALL = 30, 70  # and its heights
FRAMES, POSITIONS, KEY_STEPS = 9, 100, 20
MARGIN = 0.25  # how far a slider goes beyond the examples, as a share of their range


class CodeView(View):
    """It follows the code that the student is moving."""

    needs = (Reconstruction,)
    needs_rows = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.probe = document.shared(Probe)
        self.probe.moved.connect(self._follow_probe)

    @classmethod
    def comes_first(cls, work: Work) -> bool:
        return True

    def why_empty(self, moment: Moment) -> str | None:
        return why_no_code(moment)

    def show_probe(self) -> None:
        """Does only the work that a move of the code needs."""
        raise NotImplementedError

    def _follow_probe(self) -> None:
        if not self.isVisible():
            self._refreshed = ()
        elif not self.reason:
            self.show_probe()
            self.redraw()


class DecoderView(CodeView):
    title = "Decoder"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.active = 0  # the number that the arrow keys change
        self.cells: dict[int, QRectF] = {}  # of the numbers in sight
        self._is_dragging = False
        self._wheel = Wheel()
        self.slider = QSlider(Qt.Orientation.Horizontal, self)
        self.slider.setMaximum(POSITIONS)
        self.slider.setAccessibleName("From one example to another")
        self.slider.setToolTip(tip("Slides from the example that you chose before to this one."))
        self.slider.valueChanged.connect(lambda value: self.probe.slide(value / POSITIONS))
        self.slider.sliderPressed.connect(lambda: self.probe.slide(self.probe.share))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.probe.displays.add(id(self))
        self.probe.displays_changed.emit()

    def hideEvent(self, event: QHideEvent) -> None:
        self.probe.displays.discard(id(self))
        self.probe.displays_changed.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.slider.setGeometry(4, self.height() - LINE - SLIDER, self.width() - 8, SLIDER)

    def rebuild(self, moment: Moment) -> None:
        self.active, self.cells = 0, {}

    def refresh(self, moment: Moment) -> None:
        self.space = space = self.probe.space(moment)
        codes = np.concatenate([space.codes, self.probe.ends(space)])
        margin = MARGIN * np.where((spread := np.ptp(codes, axis=0)) > 0, spread, 1)
        self._low, self._high = codes.min(axis=0) - margin, codes.max(axis=0) + margin
        is_picture = moment.dataset.input_shape.is_maps
        way = self.probe.between(space, np.linspace(0, 1, FRAMES * is_picture))
        # In one batch, since reading the decoder's weights takes most of the time.
        decoded = space.decode(np.vstack([self.probe.code(space), way]))
        self._frames = decoded[1:] if is_picture else None
        self._names = [caption(moment.dataset, each) for each in self.probe.examples(space)]
        self.note = f"a code of {counted(space.size, 'number')}"
        self._show_decoded(decoded[0])

    def show_probe(self) -> None:
        self._show_decoded(self.space.decode(self.probe.code(self.space)[None])[0])

    def _show_decoded(self, decoded: Array) -> None:
        self.code, self.decoded = self.probe.code(self.space), decoded
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(self.probe.share * POSITIONS))

    def redraw(self) -> None:
        self.slider.setVisible(not self.reason and not self.is_exporting)
        self.update()

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        rect = rect.adjusted(4, 0, -4, 0)
        last = QRectF(rect.left(), rect.bottom() - LINE, rect.width(), LINE)
        names = self._names
        if text_width("".join(names), 11) + 16 > last.width():
            names = [name.partition(" · ")[0] for name in names]
        for name, side in zip(names, (LEFT, RIGHT), strict=True):
            if self._frames is not None or not self.is_exporting:
                draw_note(painter, last, name, side)
        rect.setBottom(last.top() - SLIDER * (not self.is_exporting))
        if self._frames is not None:
            height = min(rect.width() / FRAMES, rect.height() / 4)
            strip = QRectF(rect.left(), rect.bottom() - height, rect.width(), height)
            draw_tiles(painter, strip, picture_pixels(self._frames), FRAMES)
            rect.setBottom(strip.top() - 4)
        width = max(rect.width() * 0.55, rect.width() - WIDEST * self.space.size)
        if self._frames is not None:
            width = min(rect.height(), rect.width() * (0.4 if self.space.size > 8 else 0.55))
        elif self.space.size <= 2:
            width = rect.width() - 84
        bank = rect.adjusted(0, 0, -width - 6, 0)
        self._draw_sliders(painter, bank)
        draw_input(painter, rect.adjusted(bank.width() + 6, 0, 0, 0), moment.dataset, self.decoded)

    def _lay_out(self, rect: QRectF) -> None:
        """If not all the numbers fit, those around the active one are shown."""
        size = self.space.size
        most_across = max(int(rect.width() // NARROWEST), 1)
        roomy = min(math.ceil(size / max(rect.width() // NAMED, 1)), rect.height() // TALL)
        needed = min(math.ceil(size / most_across), rect.height() // SHORTEST)
        down = int(max(roomy, needed, 1))
        across = max(min(math.ceil(size / down), most_across), 1)
        width, height = min(rect.width() / across, WIDEST), rect.height() / down
        left, first = (
            rect.center().x() - width * across / 2,
            self.active - self.active % (across * down),
        )
        self.cells = {
            first + n: QRectF(
                left + n % across * width, rect.top() + n // across * height, width, height
            )
            for n in range(min(across * down, size - first))
        }

    def track(self, number: int) -> QRectF:
        cell = self.cells[number]
        below = LINE * ((cell.width() >= NAMED) + (cell.width() >= 38 and cell.height() > 80))
        return QRectF(cell.center().x() - 1.5, cell.top() + 6, 3, cell.height() - 12 - below)

    def _draw_sliders(self, painter: QPainter, rect: QRectF) -> None:
        colours, size = look.colours, self.space.size
        self._lay_out(rect.adjusted(0, 0, 0, -LINE * (size > 2)))
        shares = np.clip((self.code - self._low) / (self._high - self._low), 0, 1)
        for number, cell in self.cells.items():
            track = self.track(number)
            draw_box(painter, track, colours.edge, 1.5)
            at = QPointF(track.center().x(), track.bottom() - shares[number] * track.height())
            is_active = number == self.active and self.hasFocus()
            fill, radius = colours.accent if is_active else colours.panel, cell.width() / 2 - 1.2
            draw_dot(painter, at, min(radius, 6), fill, pen(colours.accent, 1.6))
            line = QRectF(cell.left(), track.bottom() + 6, cell.width(), LINE)
            name = f"no. {number + 1}" if cell.width() >= 38 else str(number + 1)
            for text in (name, self._value(number, 2)):
                if line.bottom() <= cell.bottom() + 1 and text_width(text, 11) <= line.width():
                    draw_note(painter, line, text)
                line.translate(0, LINE)
        if size > 2:
            words = f"number {self.active + 1} = {self._value(self.active, 2)}"
            if len(self.cells) < size:
                words = f"{min(self.cells) + 1}–{max(self.cells) + 1} · scroll for more"
            draw_note(painter, rect.adjusted(0, rect.height() - LINE, 0, 0), words)

    def _value(self, number: int, digits: int) -> str:
        return brief(float(self.code[number]), digits)

    def _number_at(self, point: QPointF) -> int | None:
        return next((number for number, cell in self.cells.items() if cell.contains(point)), None)

    def describe(self, point: QPointF, moment: Moment) -> str | None:
        number = self._number_at(point)
        return None if number is None else f"code number {number + 1} = {self._value(number, 4)}"

    def _set(self, share: float) -> None:
        """Moves the active number to this share of its slider."""
        code, n = self.code.copy(), self.active
        code[n] = np.interp(share, (0, 1), (self._low[n], self._high[n]))
        self.probe.place(code)

    def click(self, point: QPointF, moment: Moment) -> None:
        if (number := self._number_at(point)) is not None:
            self.active, self._is_dragging = number, True
            self._drag_to(point)

    def _drag_to(self, point: QPointF) -> None:
        track = self.track(self.active)
        self._set((track.bottom() - point.y()) / max(track.height(), 1))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._is_dragging and not self.reason and self.active in self.cells:
            self._drag_to(event.position())
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._is_dragging = False

    def _activate(self, number: int) -> None:
        self.active = min(max(number, 0), self.space.size - 1)
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not self.reason and len(self.cells) < self.space.size:
            steps = self._wheel.steps(event)
            if steps and self.cells:
                self._activate(min(self.cells) - 1 if steps > 0 else max(self.cells) + 1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys, n = Qt.Key, self.active
        if not self.reason and event.key() in (keys.Key_Left, keys.Key_Right):
            self._activate(n + (1 if event.key() == keys.Key_Right else -1))
        elif not self.reason and event.key() in (keys.Key_Up, keys.Key_Down):
            share = (self.code[n] - self._low[n]) / (self._high[n] - self._low[n])
            self._set(share + (1 if event.key() == keys.Key_Up else -1) / KEY_STEPS)
        else:
            super().keyPressEvent(event)
