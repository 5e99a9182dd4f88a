"""The rows of the unrolled network: how high each is, its name, and the wires that skip rows."""

import re
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from labapp.teaching.explainers.unit_in_time import ARROWS
from labapp.ui.drawing.painting import SMALL, draw_text, pen, text_width, widest
from labapp.ui.drawing.theme import look
from labapp.ui.pages.inside.picture import Target, tone_of, whole
from labapp.ui.pages.inside.stepper import Held, Stepper

THIN, LOW, OPEN, TALLEST = 13, 30, 48, 140  # a row under LOW has no room for numbers
READING = 38  # below a row that reads other positions
LEAST_MARGIN, SKIP_LANE = 68, 10


class Band(NamedTuple):
    row: Held
    top: float
    height: float

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def middle(self) -> float:
        return self.top + self.height / 2

    @property
    def is_thin(self) -> bool:
        return self.height < LOW


def rows_of(stepper: Stepper) -> list[Held]:
    """A layer, or one direction of a recurrent one, from the input upward."""
    plan = stepper.trace.plan
    first = int(plan[0].shape.is_words)  # words are written out below the rows instead
    layers = [stepper.explainer(stage.id) for stage in plan[first:-1]]
    used = [each for each in layers if not each.is_skipped]
    rows = [stepper.held(each.id, way) for each in used for way in each.directions]
    return [row._replace(values=row.values.reshape(len(row.values), -1)) for row in rows]


def stacked(
    stepper: Stepper, rows: list[Held], top: float, bottom: float, has_reading: bool
) -> list[Band]:
    """In a deep network, only the row in play and its inputs are open, and the rest are thin.

    If even thin rows do not all fit, those far from the row in play are left out.
    """
    room = bottom - top - READING * has_reading
    in_play = next((n for n, row in enumerate(rows) if row.is_in_play), 0)
    heights = dict.fromkeys(range(len(rows)), min(room / len(rows), TALLEST))
    if room < LOW * len(rows):
        count = max(1, min(len(rows), 1 + int((room - OPEN) // THIN)))
        first = max(0, min(in_play - count // 2, len(rows) - count))
        heights = dict.fromkeys(range(first, first + count), THIN) | {in_play: OPEN}
        sources = _sources(stepper, rows[in_play].id)
        for n in reversed(heights):
            if rows[n].id in sources and sum(heights.values()) + OPEN - THIN <= room:
                heights[n] = OPEN
        spare = max(0, room - sum(heights.values())) / count
        heights = {n: height + spare for n, height in heights.items()}
    bands = []
    for n, height in heights.items():
        bottom -= height + READING * (has_reading and n == in_play)
        bands.append(Band(rows[n], bottom, height))
    return bands


def _sources(stepper: Stepper, id: str) -> list[str]:
    return [(each.before if each.is_skipped else each).id for each in stepper.explainer(id).sources]


def marked_unit(stepper: Stepper, row: Held) -> int:
    """The unit whose number a row shows. An input shows the one that the chosen weight multiplies."""
    focus, width = stepper.focus, row.values.shape[1]
    if row.id in _sources(stepper, focus.layer_id):
        weighed = stepper.explainer(focus.layer_id).input_weighed(focus)
        if weighed is not None and weighed // width == (row.direction or 0):
            return weighed % width
    return stepper.focus_in(row.id).unit % width


def _name(stepper: Stepper, row: Held) -> str:
    here = stepper.explainer(row.id)
    arrow = f" {ARROWS[row.direction or 0]}" if len(here.directions) > 1 else ""
    return re.sub(" (over )?words", "", here.name) + arrow  # the margin is narrow


def margin_for(stepper: Stepper, rows: list[Held]) -> int:
    names = widest((_name(stepper, row) for row in rows), SMALL, bold=True)
    has_joins = any(len(stage.sources) > 1 for stage in stepper.trace.plan)
    return max(LEAST_MARGIN, names + 2 + SKIP_LANE * has_joins)


def draw_names(
    painter: QPainter, stepper: Stepper, rows: list[Held], bands: list[Band], margin: float
) -> dict[tuple[object, ...], Target]:
    """A click on a name goes to that layer. An arrow says that there are more rows that way."""
    colours, targets = look.colours, dict[tuple[object, ...], Target]()
    for band in bands:
        row, name = band.row, _name(stepper, band.row)
        line = QRectF(0, band.middle - (7 if band.is_thin else 15), margin, 14)
        ink = tone_of(row.is_gradient) if row.is_in_play else colours.muted
        draw_text(painter, line, name, ink, SMALL, row.is_in_play)
        if not band.is_thin:
            ink = ink if row.is_in_play else colours.ink
            draw_text(painter, line.translated(0, 15), row.symbol, ink, 12, True)
        for end, arrow in ((0, "↓"), (-1, "↑")):
            if band is bands[end] and row is not rows[end]:
                after = line.adjusted(text_width(name, SMALL) + 3, 0, 12, 0)
                draw_text(painter, after, arrow, colours.ink, SMALL, True)
        box = QRectF(0, band.top, margin, band.height)
        targets["name", row.id, row.direction] = whole(box, stepper.go_to_nearest, row.holds)
    _draw_skips(painter, stepper, bands, margin + 3)
    return targets


def _draw_skips(painter: QPainter, stepper: Stepper, bands: list[Band], right: float) -> None:
    """Beside the names, a wire into each row from any input that is not the row just below."""
    places = {band.row.id: n for n, band in enumerate(bands)}
    for n, band in enumerate(bands):
        for source in _sources(stepper, band.row.id):
            if places.get(source, n) >= n - 1 - (band.row.direction or 0):
                continue
            start, end = bands[places[source]].middle - 2, band.middle + 2
            is_lit = band.row.is_in_play or bands[places[source]].row.is_in_play
            tone = tone_of(stepper.step.is_backward)
            painter.setPen(pen(tone, 2) if is_lit else pen(look.colours.faint, 1.2))
            left = right - SKIP_LANE + 1
            corners = ((right, start), (left, start), (left, end), (right, end))
            painter.drawPolyline([QPointF(*corner) for corner in corners])
