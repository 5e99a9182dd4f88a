"""The network unrolled over a sequence: a column for each position, with the part in play lit."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPolygonF, QWheelEvent

from labapp.engine.arrays import UNKNOWN, holds_indices
from labapp.engine.graph import OUTPUT
from labapp.teaching.explainers.explanation import Reading
from labapp.teaching.trace import TokenTrace
from labapp.ui.drawing.painting import (
    CENTRE,
    LEFT,
    SMALL,
    as_image,
    draw_box,
    draw_colour_bar,
    draw_note,
    draw_paragraph,
    draw_text,
    fitting_size,
    heat_pixels,
    limit_of,
    pen,
    text_width,
    widest,
)
from labapp.ui.drawing.theme import look
from labapp.ui.drawing.wrapping import draw_lines_of_text
from labapp.ui.pages.inside.map_drawing import as_maps
from labapp.ui.pages.inside.picture import (
    PassPicture,
    Target,
    draw_cell,
    fitted,
    pick_at,
    tone_of,
    whole,
)
from labapp.ui.pages.inside.reading import draw_overview, draw_reading
from labapp.ui.pages.inside.rows import (
    READING,
    THIN,
    Band,
    draw_names,
    margin_for,
    marked_unit,
    rows_of,
    stacked,
)
from labapp.ui.pages.inside.stepper import Held, Stepper
from labapp.ui.widgets.wheel import Wheel

NARROWEST, WIDEST = 54, 96  # a position's column
TOP, TAGS, OUTPUTS, WORDS, OVERVIEW = 24, 22, 34, 32, 22  # heights
NUMBER = 13


class Unrolled(PassPicture):
    def __init__(self, stepper: Stepper) -> None:
        super().__init__(stepper, "The network, unrolled over the sequence")
        self.targets: dict[tuple[object, ...], Target] = {}  # what a click can choose
        self.shown = range(0)  # the words that there is room for
        self._width = self._names = self._margin = 0.0
        self._step = 0  # the one that was drawn last
        self._wheel = Wheel()

    def needs(self) -> QSize:
        return QSize(554, min(max(265, 190 + THIN * len(self.stepper.trace.plan)), 430))

    def _lay_out(self, reading: Reading | None) -> None:
        """The columns hold still until the word in play comes to their edge.

        On coming to a step with a mask, they move to the side that the mask leaves open.
        """
        length, word = self.stepper.trace.length, self.stepper.trace.word
        self._names = widest(self._answer_names(), SMALL, bold=True) + 14
        least = max(NARROWEST, self._names * self.stepper.trace.is_sequence(OUTPUT))
        count = min(length, max(3, int((self.room.width() - self._margin) // least)))
        first = min(max(self.shown.start, word + 2 - count), word - 1)
        if reading and reading.hidden.any() and self._step != self.stepper.index:
            first = word - 1 if reading.is_read else word + 2 - count
        first, self._step = max(0, min(first, length - count)), self.stepper.index
        self.shown = range(first, first + count)
        self._width = min((self.room.width() - self._margin) / count, max(WIDEST, least))

    def _answer_names(self) -> set[str]:
        """A few classes all count, so that the columns keep their width. Of many, those on show."""
        trace, output = self.stepper.trace, self.stepper.output
        if len(classes := trace.dataset.classes) <= 30 or not trace.is_sequence(OUTPUT):
            return set(classes)
        names, kinds = output.unit_names, ["output", "T"][: 1 + trace.has_answer]
        return {names[k] for kind in kinds for k in trace.over_words(OUTPUT, kind).argmax(axis=1)}

    def _box(self, word: int | None, top: float, height: float) -> QRectF:
        """In a word's column, or in the middle for the whole sentence."""
        middle = (self.room.width() + self._margin) / 2
        if word is None:
            width = max(140, self._names + 10)
            return QRectF(middle - width / 2, top, width, height)
        left = middle + (word - self.shown.start - len(self.shown) / 2) * self._width
        return QRectF(left, top, self._width, height)

    def draw(self, painter: QPainter) -> None:
        self.targets, trace, colours = {}, self.stepper.trace, look.colours
        if trace.is_empty:
            text = "The network will be unrolled here, with a column for each word."
            draw_paragraph(painter, QRectF(self.rect()), text, colours.muted)
            return
        stepper, rows = self.stepper, rows_of(self.stepper)
        self._margin = margin_for(stepper, rows)
        reading = stepper.explainer(stepper.focus.layer_id).reading(stepper.focus, stepper.step)
        self._lay_out(reading)
        is_cut = len(self.shown) < trace.length
        bottom = self.room.height() - (OVERVIEW if is_cut else 0) - WORDS
        bands = stacked(stepper, rows, TOP + TAGS + OUTPUTS, bottom, reading is not None)
        top = bands[-1].top - OUTPUTS - TAGS
        draw_box(painter, self._box(trace.word, top, bottom + WORDS - top), colours.well, 6)
        self._draw_wires(painter, bands)
        for band in bands:
            self._draw_row(painter, band)
            if reading and band.row.is_in_play:
                boxes = {t: self._box(t, band.bottom, READING) for t in self.shown}
                self.targets |= draw_reading(painter, stepper, reading, boxes, self._margin)
        self.targets |= draw_names(painter, stepper, rows, bands, self._margin)
        self._draw_words(painter, bottom)
        self._draw_outputs(painter, top)
        self._draw_parts(painter)
        stops = (colours.negative, colours.well, colours.positive)  # each row has its own limit
        draw_colour_bar(painter, QRectF(0, 0, 60, TOP - 4), stops, "−", "+")
        if is_cut:
            line = QRectF(0, bottom + WORDS + 2, self.room.width() - 2, OVERVIEW - 3)
            self.targets["overview",] = draw_overview(painter, stepper, line, self.shown, reading)

    def _cell(self, band: Band, word: int) -> QRectF:
        box = self._box(word if band.row.is_sequence else None, band.top, band.height)
        gap = 2 if band.is_thin else 4
        return box.adjusted(5, gap, -5, -gap)

    def _draw_wires(self, painter: QPainter, bands: list[Band]) -> None:
        trace, colours = self.stepper.trace, look.colours
        for band, above in zip(bands, [*bands[1:], bands[-1]], strict=True):
            row = band.row
            is_narrowing = row.is_sequence and not above.row.is_sequence
            ends = [trace.last_read(each) for each in range(1 + (row.direction or 0))]
            for t in self.shown:
                cell, is_lit = self._cell(band, t), t == trace.word
                painter.setPen(pen(colours.accent if is_lit else colours.edge))
                start = QPointF(cell.center().x(), cell.top())
                if row.is_sequence:
                    painter.drawLine(start, QPointF(start.x(), band.bottom + 2))
                if not is_narrowing:
                    painter.drawLine(start, QPointF(start.x(), band.top - 2))
                elif trace.is_sequence(row.id) or t in ends:
                    end = self._cell(above, t)
                    painter.drawLine(start, QPointF(end.center().x(), end.bottom()))

    def _draw_row(self, painter: QPainter, band: Band) -> None:
        trace, row = self.stepper.trace, band.row
        unit = marked_unit(self.stepper, row)
        limit = limit_of(np.nan_to_num(row.values))
        for t in self.shown if row.is_sequence else [0]:
            cell = self._cell(band, t)
            is_summed = self.stepper.step.kind == "gradients" or not row.is_sequence
            is_lit = row.is_in_play and (t == trace.word or is_summed)
            draw_cell(painter, cell, is_lit, row.is_gradient)
            word = t if row.is_sequence else trace.word
            if row.reached[t] and not band.is_thin:
                self._draw_values(painter, row, t, cell, unit, limit, word)
            elif row.reached[t] and not holds_indices(row.values):
                strip = as_image(heat_pixels(row.values[t][None], limit))
                painter.drawImage(cell.adjusted(3, 1.5, -3, -1.5), strip)
            self.targets[row.id, row.direction, t] = whole(cell, self._choose, row, word, None)
            if row.direction is not None:
                self._draw_arrow(painter, row, t, cell, tone_of(row.is_gradient))

    def _draw_values(
        self, painter: QPainter, row: Held, t: int, cell: QRectF, unit: int, limit: float, word: int
    ) -> None:
        """Every unit as a heat map, and below it the chosen unit's number."""
        values = row.values[t]
        if holds_indices(values):
            lines = ["1 at", *map(str, values.tolist())]
            draw_lines_of_text(painter, cell, lines[cell.height() < NUMBER * len(lines) :], CENTRE)
            return
        below = QRectF(cell.left() - 4, cell.bottom() - NUMBER - 1, cell.width() + 8, NUMBER)
        draw_text(painter, below, fitted(values[unit], cell.width()), size=SMALL, align=CENTRE)
        place, plane = cell.adjusted(4, 4, -4, -NUMBER - 1), as_maps(values)[..., 0]
        if place.height() < 4:
            return
        painter.drawImage(place, as_image(heat_pixels(np.nan_to_num(plane), limit)))
        down, across = place.height() / len(plane), place.width() / plane.shape[1]
        y, x = divmod(unit, plane.shape[1])
        painter.setPen(pen(look.colours.ink))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(QRectF(place.left() + x * across, place.top() + y * down, across, down))
        self.targets["units", row.id, row.direction, t] = (
            place,
            plane.shape,
            lambda y, x: self._choose(row, word, min(y * plane.shape[1] + x, len(values) - 1)),
        )

    def _draw_arrow(self, painter: QPainter, row: Held, t: int, cell: QRectF, tone: str) -> None:
        """Into this cell: from the word read before, or on the way back from the one read next."""
        trace, heading = self.stepper.trace, 1 if bool(row.direction) == row.is_gradient else -1
        if 0 <= t - heading < trace.length:
            tip = QPointF(cell.left() - 1 if heading > 0 else cell.right() + 1, cell.center().y())
            is_lit = row.is_in_play and t == trace.word
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(pen(tone if is_lit else look.colours.faint).color())
            corners = [tip + QPointF(-8 * heading, side * (6 if is_lit else 4)) for side in (-1, 1)]
            painter.drawPolygon(QPolygonF([tip, *corners]))

    def _draw_words(self, painter: QPainter, top: float) -> None:
        trace, colours = self.stepper.trace, look.colours
        draw_text(painter, QRectF(0, top + 2, self._margin, 15), trace.noun, colours.muted, SMALL)
        for t in self.shown:
            self.targets["word", t] = whole(self._box(t, top, WORDS), self.stepper.choose_word, t)
        if not isinstance(trace, TokenTrace):
            for t in self.shown:
                draw_note(painter, self._box(t, top + 2, 15), f"⟨{t + 1}⟩")
            return
        draw_text(painter, QRectF(0, top + 17, self._margin, 13), "⟨t⟩ index", colours.muted, SMALL)
        for t in self.shown:
            box, word, index = self._box(t, top + 2, 15), trace.words[t], trace.positions[t, 0]
            size = fitting_size(word[:40], box.width(), (13, 12, SMALL), t == trace.word)
            draw_text(painter, box, word[:40], None, size, t == trace.word, CENTRE)
            text, ink = ("?", colours.warning) if index == UNKNOWN else (index, colours.muted)
            if text_width(both := f"⟨{t + 1}⟩ {text}", SMALL) >= box.width():
                both = str(text)
            draw_text(painter, box.translated(0, 14), both, ink, SMALL, align=CENTRE)

    def _draw_outputs(self, painter: QPainter, top: float) -> None:
        stepper, colours = self.stepper, look.colours
        trace, output = stepper.trace, stepper.output
        is_reached = any(step.layer_id == OUTPUT for step in stepper.steps[: stepper.index + 1])
        draw_note(painter, QRectF(0, top, self._margin, TAGS), output.truth_title, LEFT)
        draw_note(
            painter, QRectF(0, top + TAGS, self._margin, OUTPUTS), output.likeliest_title, LEFT
        )
        for t in self.shown if trace.is_sequence(OUTPUT) else [None]:
            name, index = output.truth(t or 0) if trace.has_answer else ("?", None)
            edge = pen(colours.edge if index is None else look.class_colour(index), 1.5)
            box = self._box(t, top, TAGS).adjusted(4, 2, -4, -2)
            draw_box(painter, box, colours.panel, 8, edge)
            draw_text(painter, box, name, size=SMALL, bold=True, align=CENTRE)
            if t is not None:
                self.targets["tag", t] = whole(box, stepper.change_tag, t)
            box = self._box(t, top + TAGS, OUTPUTS).adjusted(5, 1, -5, -3)
            draw_cell(painter, box, stepper.step.layer_id == OUTPUT and t in (None, trace.word))
            if is_reached:
                (best, Y), half = output.likeliest(t or 0), box.adjusted(0, 1, 0, -box.height() / 2)
                is_wrong = trace.has_answer and output.output_range and best != name
                ink = colours.bad if is_wrong else colours.ink
                draw_text(painter, half, best, ink, SMALL, True, CENTRE)
                sure = f"{Y:.2f}" if Y >= 0.01 else fitted(Y, half.width())
                draw_text(painter, half.translated(0, 13), sure, size=SMALL, align=CENTRE)
            if t is not None:
                self.targets["output", t] = whole(box, stepper.choose_word, t)

    def _draw_parts(self, painter: QPainter) -> None:
        """Gates or heads. Of more than fit, those around the chosen one."""
        focus = self.stepper.focus
        line = QRectF(self._margin, 0, self.room.width() - self._margin, TOP - 4)
        parts = list(self.stepper.explainer(focus.layer_id).part_choices(focus).items())
        if not parts:
            hint = f"Click a {self.stepper.trace.noun} or a unit."
            if self.stepper.output.with_next_answer(0):
                hint += " Click a true tag to change it."
            draw_note(painter, line, hint)
            return
        count = min(len(parts), int(line.width() // NARROWEST))
        chosen = next((n for n, (_, moved) in enumerate(parts) if moved == focus), 0)
        first = max(0, min(chosen - count // 2, len(parts) - count))
        width = min(96, line.width() / count)
        for place, (name, moved) in enumerate(parts[first : first + count]):
            left = line.center().x() + (place - count / 2) * width
            box, is_chosen = QRectF(left + 2, 1, width - 4, TOP - 5), moved == focus
            draw_cell(painter, box, is_chosen)
            draw_text(painter, box, name, None, 11, is_chosen, CENTRE)
            self.targets["part", first + place] = whole(box, self.stepper.choose, moved, True)

    def _choose(self, row: Held, word: int, unit: int | None) -> None:
        stepper, focus = self.stepper, self.stepper.focus_in(row.id)
        units = row.values.shape[1]
        within = focus.unit % units if unit is None else unit
        stepper.choose_word(word)
        if stepper.step.layer_id and not (row.is_in_play or row.holds(stepper.step)):
            stepper.go_to_nearest(row.holds)
        unit = (row.direction or 0) * units + within
        stepper.choose(stepper.focus_in(row.id)._replace(unit=unit), stay=True)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if pick_at(self.targets.values(), self.point_of(event)):
            self.repaint()  # the targets belong to the step that was drawn

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if overview := self.targets.get(("overview",)):
            pick_at([overview], self.point_of(event))

    def wheelEvent(self, event: QWheelEvent) -> None:
        if steps := self._wheel.steps(event):
            self.stepper.choose_word(self.stepper.trace.word - steps)
