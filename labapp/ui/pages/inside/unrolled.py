"""The network unrolled over the sentence: a column for each word, with the part in play lit."""

import re

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPolygonF, QWheelEvent

from labapp.engine.arrays import UNKNOWN, holds_indices
from labapp.engine.graph import OUTPUT
from labapp.teaching.explainers.unit_in_time import ARROWS
from labapp.teaching.trace import as_sentence
from labapp.ui.drawing.painting import (
    CENTRE,
    LEFT,
    SMALL,
    as_image,
    cut_short,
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
from labapp.ui.pages.inside.stepper import Held, Stepper
from labapp.ui.widgets.wheel import Wheel

MARGIN, NARROWEST, WIDEST = 68, 54, 96  # for the rows' names; a word's column
TOP, TAGS, OUTPUTS, WORDS, OVERVIEW, TALLEST = 24, 22, 34, 32, 20, 140  # heights
NUMBER = 13


class Unrolled(PassPicture):
    def __init__(self, stepper: Stepper) -> None:
        super().__init__(stepper, "The network, unrolled over the sentence")
        self.targets: dict[tuple[object, ...], Target] = {}  # what a click can choose
        self.shown = range(0)  # the words that there is room for
        self._width = self._names = 0.0
        self._wheel = Wheel()

    def needs(self) -> QSize:
        return QSize(MARGIN + 9 * NARROWEST, 265)

    def _lay_out(self) -> None:
        """The columns hold still until the word in play comes to their edge."""
        length, word = self.stepper.trace.length, self.stepper.trace.word
        self._names = widest(self.stepper.trace.dataset.classes, SMALL, bold=True) + 14
        least = max(NARROWEST, self._names * self.stepper.trace.is_sequence(OUTPUT))
        count = min(length, max(3, int((self.room.width() - MARGIN) // least)))
        first = min(max(self.shown.start, word + 2 - count), word - 1)
        first = max(0, min(first, length - count))
        self.shown = range(first, first + count)
        self._width = min((self.room.width() - MARGIN) / count, max(WIDEST, least))

    def _box(self, word: int | None, top: float, height: float) -> QRectF:
        """In a word's column, or in the middle for the whole sentence."""
        middle = (self.room.width() + MARGIN) / 2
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
        self._lay_out()
        rows, is_cut = self._rows(), len(self.shown) < trace.length
        bottom = self.room.height() - (OVERVIEW if is_cut else 0) - WORDS
        height = min((bottom - TOP - TAGS - OUTPUTS) / len(rows), TALLEST)
        top = bottom - height * len(rows) - OUTPUTS - TAGS
        draw_box(painter, self._box(trace.word, top, bottom + WORDS - top), colours.well, 6)
        tops = [bottom - height * (place + 1) for place in range(len(rows))]
        self._draw_wires(painter, rows, tops, height)
        for row, y in zip(rows, tops, strict=True):
            self._draw_row(painter, row, y, height)
        self._draw_words(painter, bottom)
        self._draw_outputs(painter, top)
        self._draw_gates(painter)
        stops = (colours.negative, colours.well, colours.positive)  # each row has its own limit
        draw_colour_bar(painter, QRectF(0, 0, MARGIN - 8, TOP - 4), stops, "−", "+")
        if is_cut:
            self._draw_overview(painter)

    def _rows(self) -> list[Held]:
        """A layer, or one direction of a recurrent one, from the words upward."""
        layers = [self.stepper.explainer(stage.id) for stage in self.stepper.trace.plan[1:-1]]
        used = [each for each in layers if not each.is_skipped]
        rows = [self.stepper.held(each.id, way) for each in used for way in each.directions]
        return [row._replace(values=row.values.reshape(len(row.values), -1)) for row in rows]

    def _cell(self, row: Held, word: int, top: float, height: float) -> QRectF:
        return self._box(word if row.is_sequence else None, top, height).adjusted(5, 4, -5, -4)

    def _draw_wires(
        self, painter: QPainter, rows: list[Held], tops: list[float], height: float
    ) -> None:
        trace, colours = self.stepper.trace, look.colours
        for place, (row, top) in enumerate(zip(rows, tops, strict=True)):
            above = rows[place + 1] if place + 1 < len(rows) else row
            is_narrowing = row.is_sequence and not above.is_sequence
            ends = [trace.last_read(each) for each in range(1 + (row.direction or 0))]
            for t in self.shown:
                cell, is_lit = self._cell(row, t, top, height), t == trace.word
                painter.setPen(pen(colours.accent if is_lit else colours.edge))
                start = QPointF(cell.center().x(), cell.top())
                if row.is_sequence:
                    painter.drawLine(start, start + QPointF(0, height - 2))
                if not is_narrowing:
                    painter.drawLine(start, start - QPointF(0, 8))
                elif trace.is_sequence(row.id) or t in ends:
                    end = self._cell(above, t, top - height, height)
                    painter.drawLine(start, QPointF(end.center().x(), end.bottom()))

    def _draw_row(self, painter: QPainter, row: Held, top: float, height: float) -> None:
        trace, colours = self.stepper.trace, look.colours
        tone = tone_of(row.is_gradient)
        name = QRectF(0, top + height / 2 - 15, MARGIN, 14)
        here = self.stepper.explainer(row.id)
        arrow = f" {ARROWS[row.direction or 0]}" if len(here.directions) > 1 else ""
        brief = re.sub(" (over )?words", "", here.name)  # the margin is narrow
        draw_note(painter, name, cut_short(brief, MARGIN - 16 * bool(arrow), SMALL) + arrow, LEFT)
        ink = tone if row.is_in_play else colours.ink
        draw_text(painter, name.translated(0, 15), row.symbol, ink, 12, True)
        unit = self.stepper.focus_in(row.id).unit % row.values.shape[1]
        limit = limit_of(np.nan_to_num(row.values))
        for t in self.shown if row.is_sequence else [0]:
            cell = self._cell(row, t, top, height)
            is_summed = self.stepper.step.kind == "gradients" or not row.is_sequence
            is_lit = row.is_in_play and (t == trace.word or is_summed)
            draw_cell(painter, cell, is_lit, row.is_gradient)
            word = t if row.is_sequence else trace.word
            if row.reached[t]:
                self._draw_values(painter, row, t, cell, unit, limit, word)
            self.targets[row.id, row.direction, t] = whole(cell, self._choose, row, word, None)
            if row.direction is not None:
                self._draw_arrow(painter, row, t, cell, tone)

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
        trace, colours = as_sentence(self.stepper.trace), look.colours
        draw_text(painter, QRectF(0, top + 2, MARGIN, 15), "word", colours.muted, SMALL)
        draw_text(painter, QRectF(0, top + 17, MARGIN, 13), "⟨t⟩ index", colours.muted, SMALL)
        for t in self.shown:
            box, word, index = self._box(t, top + 2, 15), trace.words[t], trace.positions[t, 0]
            size = fitting_size(word[:40], box.width(), (13, 12, SMALL), t == trace.word)
            draw_text(painter, box, word[:40], None, size, t == trace.word, CENTRE)
            text, ink = ("?", colours.warning) if index == UNKNOWN else (index, colours.muted)
            if text_width(both := f"⟨{t + 1}⟩ {text}", SMALL) >= box.width():
                both = str(text)
            draw_text(painter, box.translated(0, 14), both, ink, SMALL, align=CENTRE)
            self.targets["word", t] = whole(self._box(t, top, WORDS), self.stepper.choose_word, t)

    def _draw_outputs(self, painter: QPainter, top: float) -> None:
        stepper, colours = self.stepper, look.colours
        trace, output = stepper.trace, stepper.output
        is_reached = any(step.layer_id == OUTPUT for step in stepper.steps[: stepper.index + 1])
        draw_note(painter, QRectF(0, top, MARGIN, TAGS), output.truth_title, LEFT)
        draw_note(painter, QRectF(0, top + TAGS, MARGIN, OUTPUTS), "likeliest, Y", LEFT)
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
                ink = colours.bad if trace.has_answer and best != name else colours.ink
                draw_text(painter, half, best, ink, SMALL, True, CENTRE)
                draw_text(painter, half.translated(0, 13), f"{Y:.2f}", size=SMALL, align=CENTRE)
            if t is not None:
                self.targets["output", t] = whole(box, stepper.choose_word, t)

    def _draw_gates(self, painter: QPainter) -> None:
        focus = self.stepper.focus
        line = QRectF(MARGIN, 0, self.room.width() - MARGIN, TOP - 4)
        gates = self.stepper.explainer(focus.layer_id).gate_choices(focus)
        if not gates:
            hint = "Click a word or a unit."
            if self.stepper.output.with_next_answer(0):
                hint += " Click a true tag to change it."
            draw_note(painter, line, hint)
            return
        width = min(96, (self.room.width() - MARGIN) / len(gates))
        for gate, (name, moved) in enumerate(gates.items()):
            left = (self.room.width() + MARGIN) / 2 + (gate - len(gates) / 2) * width
            box, is_chosen = QRectF(left + 2, 1, width - 4, TOP - 5), moved == focus
            draw_cell(painter, box, is_chosen)
            draw_text(painter, box, name, None, 11, is_chosen, CENTRE)
            self.targets["gate", gate] = whole(box, self.stepper.choose, moved, True)

    def _draw_overview(self, painter: QPainter) -> None:
        """A tick for every word, and a frame around those on show."""
        trace, colours = self.stepper.trace, look.colours
        bar = QRectF(
            MARGIN, self.room.height() - OVERVIEW + 4, self.room.width() - MARGIN - 2, OVERVIEW - 6
        )
        width = bar.width() / trace.length
        text = f"{self.shown.start + 1}–{self.shown.stop} of {trace.length}"
        draw_text(painter, QRectF(0, bar.top(), MARGIN, bar.height()), text, colours.muted, SMALL)
        frame = QRectF(
            bar.left() + self.shown.start * width, bar.top(), len(self.shown) * width, bar.height()
        )
        draw_box(painter, frame, colours.tint, 3, pen(colours.accent))
        for t in range(trace.length):
            tick = QRectF(bar.left() + t * width + 1, bar.top() + 4, width - 2, bar.height() - 8)
            painter.fillRect(tick, colours.accent if t == trace.word else colours.edge)
        self.targets["overview",] = bar, (1, trace.length), lambda _, t: self.stepper.choose_word(t)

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
