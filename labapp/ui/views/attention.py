"""Where each attention head looks in the chosen example, and what changes without it."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QMenu

from labapp.data.text.text import shown
from labapp.engine.arrays import Array
from labapp.project.work import Work
from labapp.teaching.heads import (
    Head,
    attends,
    heads_of,
    scores_before_and_after,
    toggled,
    with_every_head,
)
from labapp.ui.drawing.attention import Arcs, Matrix, draw_head
from labapp.ui.drawing.maps import best_grid
from labapp.ui.drawing.painting import (
    SMALL,
    TOP_LEFT,
    draw_box,
    draw_paragraph,
    paragraph_height,
    pen,
)
from labapp.ui.drawing.theme import look
from labapp.ui.state.document import Document
from labapp.ui.state.finding import Finding
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import View
from labapp.ui.widgets.parts import button
from labapp.ui.widgets.wheel import Wheel

BUTTON, GAP, LARGEST_TILE = 22, 8, 72
ARCS_WIDTH, ARCS_HEIGHT = 260, 130  # the least room for arcs beside, or below, the matrix


class AttentionView(View):
    title = "Attention"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.place = 0  # of the chosen head, among all of the network's
        self.position: int | None = None  # of the chosen query; None for the last
        self.prefers_arcs = False  # where there is room for only one picture
        self.shows_whole = False
        self.heads: list[Head] = []
        self._wheel = Wheel()
        self._scores = Finding(document, scores_before_and_after)
        self._scores.changed.connect(self.renew)
        help = "A head that is off reads nothing. The weights are kept, and Undo switches it back."
        self.power = button("Switch off", self.toggle_head, "link", help)
        self.power.setParent(self)
        self.swap = button("Arcs", self._swap_picture, "link", "The matrix, or arcs over the text")
        self.swap.setParent(self)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    @classmethod
    def suits(cls, work: Work) -> bool:
        return attends(work)

    @property
    def head(self) -> Head:
        return self.heads[min(self.place, len(self.heads) - 1)]

    @property
    def query(self) -> int:
        last = len(self.tokens) - 1
        return last if self.position is None else min(self.position, last)

    def why_empty(self, moment: Moment) -> str | None:
        return None if self.document.example.raw else "Type something to see where it attends."

    def rebuild(self, moment: Moment) -> None:
        self.heads = heads_of(moment.network.plan)

    def refresh(self, moment: Moment) -> None:
        example = self.document.example
        self.tokens = [*map(shown, example.raw)]
        self._trace = moment.trace(example)
        self.note = self._name(self.head)
        self._answers: tuple[Array, Array] | None = None
        if any(head.is_off for head in self.heads):
            before = moment.task.decode(with_every_head(moment.work).predict(example.inputs))[0]
            self._answers = before, moment.answer_to(example)
            self._scores.catch_up()

    def redraw(self) -> None:
        self.power.setVisible(not (self.reason or self.is_exporting))
        if self.reason:
            self.swap.hide()
        else:
            self.power.setText("Switch on" if self.head.is_off else "Switch off")
            self._lay_out()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.redraw()

    def _name(self, head: Head) -> str:
        names, head_name = self.document.work.analysis.names, f"head {head.number + 1}"
        layer = names[head.layer_id].removesuffix(" attention")
        is_alone = self.heads[0].card == self.heads[-1].card
        return head_name if is_alone else f"{layer}, {head_name}"

    def effect(self) -> str:
        """What has changed since every head was on."""
        if self._answers is None:
            return ""
        before, after = (each[self.query] if each.ndim > 1 else each for each in self._answers)
        said = [f"“{self.dataset.classes[p.argmax()]}” {p.max():.0%}" for p in (before, after)]
        lines = [f"answer: {' → '.join(said)}"]
        if len(self.dataset.split.held_out):
            metric, scores = self.task.metric, self._scores.result
            change = " → ".join(map(metric.text, scores)) if scores else "…"
            lines.insert(0, f"held-out {metric.label}: {change}")
        return "\n".join(lines)

    def caption(self) -> str:
        if self.prefers_arcs:
            return self.effect() or f"what the ringed {self.dataset.input_shape.steps.noun} reads"
        return self.effect() or "rows read columns" + " · hatched: masked" * self.head.is_causal

    def _lay_out(self) -> None:
        room = QRectF(self.rect()).adjusted(2, 0, -2, 0)
        room.setBottom(room.bottom() - paragraph_height(self.caption(), room, SMALL) - 3)
        side = min(max(0.22 * room.width(), self.power.sizeHint().width()), 4 * LARGEST_TILE)
        self._lay_out_tiles(room.adjusted(room.width() - side, 2, 0, -2 * BUTTON))
        room.setRight(self.tiles[0].left() - GAP)
        attention, head = self.head.attention(self._trace), self.head
        for_matrix = for_arcs = room
        if room.width() >= room.height() + 60 + ARCS_WIDTH:
            for_matrix = room.adjusted(0, 0, room.height() + 60 - room.width(), 0)
            for_arcs = room.adjusted(for_matrix.width() + GAP, 0, 0, 0)
        elif room.height() >= 2.8 * ARCS_HEIGHT:
            for_matrix = room.adjusted(0, 0, 0, -ARCS_HEIGHT)
            for_arcs = room.adjusted(0, for_matrix.height() + GAP, 0, 0)
        has_both = for_matrix is not for_arcs
        self.matrix: Matrix | None = None
        self.arcs: Arcs | None = None
        if has_both or not self.prefers_arcs:
            self.matrix = Matrix(for_matrix, self.tokens, attention, self.query, self.shows_whole)
        if has_both or self.prefers_arcs:
            weights = attention[self.query]
            self.arcs = Arcs(for_arcs, self.tokens, weights, self.query, head.is_causal)
        self.swap.setVisible(not (has_both or self.is_exporting))
        self.swap.setText("Matrix" if self.prefers_arcs else "Arcs")
        self.swap.setGeometry(self.power.geometry().translated(0, BUTTON))

    def _lay_out_tiles(self, room: QRectF) -> None:
        """A column for each layer or a row, whichever makes the tiles larger; else any grid."""
        count, layers = len(self.heads), len({head.layer_id for head in self.heads})
        is_even = count == layers * (self.heads[-1].number + 1) and layers > 1
        across = count // layers if is_even else best_grid(room.size(), count, (1, 1))[0]
        down = math.ceil(count / across)
        flat = min(room.width() / across, room.height() / down, LARGEST_TILE)
        upright = min(room.width() / down, room.height() / across, LARGEST_TILE)
        is_turned = is_even and upright > flat
        side, wide = upright if is_turned else flat, self.power.sizeHint().width()
        self.tiles: list[QRectF] = []
        left = room.right() - max(side * (down if is_turned else across), wide)
        for place in range(count):
            y, x = divmod(place, across)[:: -1 if is_turned else 1]
            tile = QRectF(left + x * side, room.top() + y * side, side, side)
            self.tiles.append(tile.adjusted(2, 2, -2, -2))
        self.power.setGeometry(int(left), int(self.tiles[-1].bottom()) + 3, wide, BUTTON)

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        colours = look.colours
        for head, tile in zip(self.heads, self.tiles, strict=True):
            edge = pen(colours.ink, 2) if head == self.head else pen(colours.edge)
            draw_box(painter, tile.adjusted(-0.5, -0.5, 0.5, 0.5), colours.panel, 1, edge)
            draw_head(painter, tile, head.attention(self._trace), head.is_causal, head.is_off)
        if self.matrix:
            self.matrix.draw(painter, self.head.is_causal)
        if self.arcs:
            self.arcs.draw(painter)
        words, below = self.caption(), rect.adjusted(2, 0, -2, 0)
        below.setTop(below.bottom() - paragraph_height(words, below, SMALL))
        ink = colours.ink if self._answers else colours.muted
        draw_paragraph(painter, below, words, ink, TOP_LEFT, SMALL)

    def _tile_at(self, point: QPointF) -> int | None:
        return next((n for n, tile in enumerate(self.tiles) if tile.contains(point)), None)

    def describe(self, point: QPointF, moment: Moment) -> str | None:
        if (place := self._tile_at(point)) is not None:
            return self._name(self.heads[place])
        pair = (self.matrix and self.matrix.at(point)) or (self.arcs and self.arcs.at(point))
        if not pair:
            return None
        query, key = (f"⟨{step + 1}⟩ “{self.tokens[step]}”" for step in pair)
        if self.head.is_causal and pair[1] > pair[0]:
            return f"{query} cannot see {key}: the causal mask hides what comes later"
        return f"{query} reads {key} with weight {self.head.attention(self._trace)[pair]:.3f}"

    def click(self, point: QPointF, moment: Moment) -> None:
        if (place := self._tile_at(point)) is not None:
            self.set_option("place", place)
        elif self.matrix and (pair := self.matrix.at(point)):
            self.set_option("position", pair[0])
        elif self.arcs and (pair := self.arcs.at(point)):
            self.set_option("position", pair[1])

    def _move(self, by: int) -> None:
        if not self.reason:
            self.set_option("position", int(np.clip(self.query + by, 0, len(self.tokens) - 1)))

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not self.reason and (steps := self._wheel.steps(event)):
            self._move(-round(steps) * max(1, len(self.tokens) // 100))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key
        steps = {key.Key_Left: -1, key.Key_Up: -1, key.Key_Right: 1, key.Key_Down: 1}
        if by := steps.get(key(event.key())):
            self._move(by)
        else:
            event.ignore()

    def _swap_picture(self) -> None:
        self.set_option("prefers_arcs", not self.prefers_arcs)

    def toggle_head(self) -> None:
        label = f"Switch a head {'on' if self.head.is_off else 'off'}"
        self.document.edit(label, toggled(self.document.project, self.head))

    def add_options(self, menu: QMenu) -> None:
        if self.reason:
            return
        heads = menu.addMenu("Head")
        for place, head in enumerate(self.heads):
            self.add_option(heads, self._name(head), head == self.head, "place", place)
        arcs, whole = self.prefers_arcs, self.shows_whole
        if not (self.matrix and self.arcs):
            self.add_option(menu, "Arcs over the text", arcs, "prefers_arcs", not arcs)
        self.add_option(menu, "The whole matrix, however long", whole, "shows_whole", not whole)
