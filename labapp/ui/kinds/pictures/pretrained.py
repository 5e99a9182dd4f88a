"""Inside the pretrained card: the chosen picture's feature maps, from early to late."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QWheelEvent
from PySide6.QtWidgets import QMenu

from labapp.data.pictures.dataset import PictureDataset
from labapp.engine.arrays import Array
from labapp.engine.layers import Pretrained
from labapp.engine.mobilenet_pass import frozen_parameters, frozen_pass
from labapp.engine.plan import Stage
from labapp.project.naming import caption
from labapp.project.work import Work
from labapp.ui.canvas.card_parts import waiting
from labapp.ui.drawing.heat import HEAT_COLOURS, draw_over, strength_pixels
from labapp.ui.drawing.maps import draw_picture, draw_tiles
from labapp.ui.drawing.painting import (
    LEFT,
    SMALL,
    draw_colour_bar,
    draw_note,
    draw_paragraph,
    draw_text,
    paragraph_height,
    pen,
    text_width,
)
from labapp.ui.drawing.theme import look
from labapp.ui.state.document import Document
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import View
from labapp.ui.widgets.wheel import NOTCH

LINE, GAP = 17, 4
ROOMY = 760, 380  # pixels across and down, from which there is room for every depth and its words
HINTS = "Click a map to see it here. Scroll a row for more."
SUMMARY = "Early maps respond to edges and colours, late maps to whole things."


class Depth(NamedTuple):
    place: int  # in the pass's maps
    name: str
    finds: str


DEPTHS = (
    Depth(0, "Earliest", "Edges and colours: each number sees only 3×3 pixels."),
    Depth(1, "Early", "Corners, spots and fine lines."),
    Depth(3, "Middle", "Textures and small patterns."),
    Depth(8, "Late", "Shapes, and parts of things."),
    Depth(-1, "Latest", "Whole things: much about what is there, little about where."),
)
FEW_DEPTHS = DEPTHS[::2]


class Map(NamedTuple):
    depth: Depth
    channel: int


def _card(work: Work) -> Stage | None:
    return next((stage for stage in work.plan or () if stage.layer.is_precomputed), None)


def _maps_in(stage: Stage, moment: Moment, document: Document) -> list[Array]:
    return frozen_pass(moment.trace(document.example)[stage.sources[0]]["output"][0]).maps


def _clearest(maps: Array) -> Array:
    """The channels, with strong patterns first. In speckle, neighbours do not vary together."""
    centred = maps - maps.mean(axis=(0, 1))
    together = np.einsum("yxc,yxc->c", centred[1:, 1:], centred[:-1, :-1])
    return np.argsort(-together, kind="stable")


def _strengths(maps: Array, channels: Array | list[int]) -> Array:
    """(channels, height, width), each from 0 to 1 on a scale that a few places may not stretch."""
    chosen = maps[..., channels].transpose(2, 0, 1)
    ordered = np.sort(chosen.reshape(len(chosen), -1))
    extreme = ordered.shape[1] // 200
    low, high = ordered[:, extreme, None, None], ordered[:, -1 - extreme, None, None]
    strengths: Array = ((chosen - low) / np.maximum(high - low, 1e-6)).clip(0, 1)
    return strengths


def _sizes(maps: Array) -> str:
    height, width, count = maps.shape
    return f"{count} maps of {height}×{width}"


def pretrained_card(painter: QPainter, rect: QRectF, document: Document, id: str) -> str:
    """A column each of early, middle and late maps."""
    moment, stage = document.moment, document.work.analysis.stages.get(id)
    if moment is None or stage is None or id not in document.work.analysis.used:
        waiting(painter, rect)
        return "frozen"
    every, step = _maps_in(stage, moment, document), (rect.width() + 2) // len(FEW_DEPTHS)
    count = max(1, int((rect.height() + 2) // step))
    top = round(rect.center().y() - min(count * step - 2, rect.height()) / 2)
    first = QRectF(round(rect.left()), top, step - 2, min(step - 2, rect.height()))
    for column, depth in enumerate(FEW_DEPTHS):
        maps = every[depth.place]
        for row, tile in enumerate(strength_pixels(_strengths(maps, _clearest(maps)[:count]))):
            draw_tiles(painter, first.translated(column * step, row * step), tile[None])
    return f"{frozen_parameters() / 1e6:.1f}M frozen parameters"


class PretrainedView(View):
    title = "Inside Pretrained"
    needs = (PictureDataset,)
    opens = Pretrained
    shows_weights = False

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.chosen: Map | None = None  # it stays chosen, to be followed from picture to picture
        self.tiles: dict[Map, QRectF] = {}
        self._skipped = dict.fromkeys(DEPTHS, 0.0)  # maps that have been scrolled past
        self._rows: dict[Depth, QRectF] = {}

    @classmethod
    def suits(cls, work: Work) -> bool:
        return super().suits(work) and work.project.graph.has_pretrained

    def why_empty(self, moment: Moment) -> str | None:
        return None if _card(moment.work) else "Wire the Pretrained card into the network."

    def refresh(self, moment: Moment) -> None:
        stage = _card(moment.work)
        assert stage is not None
        every = _maps_in(stage, moment, self.document)
        self.maps = {depth: every[depth.place] for depth in DEPTHS}
        self.picture = self.document.example.raw
        self.note = caption(moment.dataset, self.document.example)

    @property
    def enlarged(self) -> Map:
        return self.chosen or Map(DEPTHS[0], int(_clearest(self.maps[DEPTHS[0]])[0]))

    def add_options(self, menu: QMenu) -> None:
        menu.addAction("Next picture", lambda: self.document.step_example(1))
        menu.addAction("Previous picture", lambda: self.document.step_example(-1))

    def height_on_paper(self, usual: int) -> int:
        return max(usual, ROOMY[1] + 60)

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        rect, self.tiles, self._rows = rect.adjusted(4, 0, -4, 0), {}, {}
        is_roomy = rect.width() >= ROOMY[0] and rect.height() >= ROOMY[1]
        if not is_roomy:
            words = rect.adjusted(0, rect.height() - paragraph_height(SUMMARY, rect, SMALL), 0, 0)
            draw_paragraph(painter, words, SUMMARY, look.colours.muted, size=SMALL)
            rect.setBottom(words.top())
        side = rect.width() * 0.3 if is_roomy else min(rect.width() * 0.3, rect.height() / 2 - GAP)
        left = QRectF(rect.left(), rect.top(), side, rect.height())
        if is_roomy:
            self._draw_enlarged(painter, left)
        else:
            self._draw_small(painter, left)
        rect.setLeft(left.right() + (20 if is_roomy else 8))
        depths = DEPTHS if is_roomy or rect.height() >= ROOMY[1] else FEW_DEPTHS
        height = rect.height() / len(depths)
        for index, depth in enumerate(depths):
            row = QRectF(rect.left(), rect.top() + index * height, rect.width(), height)
            self._draw_depth(painter, row, depth, is_roomy)
        if tile := self.tiles.get(self.enlarged):
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(pen(look.colours.accent, 3))
            painter.drawRect(tile.adjusted(-1, -1, 1, 1))

    def _draw_depth(self, painter: QPainter, row: QRectF, depth: Depth, is_roomy: bool) -> None:
        maps, self._rows[depth] = self.maps[depth], row
        size, line = 12 if is_roomy else SMALL, QRectF(row.left(), row.top(), row.width(), LINE)
        draw_text(painter, line, depth.name, size=size, bold=True)
        line.setLeft(line.left() + text_width(depth.name, size, bold=True) + 6)
        wordings = f"{_sizes(maps)} · {depth.finds}", _sizes(maps), _sizes(maps).split()[-1]
        words = next((each for each in wordings if text_width(each, size) < line.width()), "")
        draw_note(painter, line, words, LEFT, size)

        step = max(row.height() - LINE - 2 * is_roomy, 2 * GAP)
        count = min(max(1, round((row.width() + GAP) / step)), maps.shape[-1])
        step = min(step, (row.width() + GAP) / count)
        self._skipped[depth] = min(max(self._skipped[depth], 0), maps.shape[-1] - count)
        channels = _clearest(maps)[round(self._skipped[depth]) :][:count]
        tiles = strength_pixels(_strengths(maps, channels))
        for index, channel in enumerate(channels.tolist()):
            room = QRectF(row.left() + index * step, line.bottom() + 1, step - GAP, step - GAP)
            (self.tiles[Map(depth, channel)],) = draw_tiles(painter, room, tiles[[index]])

    def _draw_overlay(self, painter: QPainter, room: QRectF) -> QRectF:
        depth, channel = self.enlarged
        return draw_over(painter, room, self.picture, _strengths(self.maps[depth], [channel])[0])

    def _draw_small(self, painter: QPainter, rect: QRectF) -> None:
        above = QRectF(rect.left(), rect.center().y() - rect.width() - 2, *[rect.width()] * 2)
        draw_picture(painter, above, self.picture)
        self._draw_overlay(painter, above.translated(0, rect.width() + GAP))

    def _draw_enlarged(self, painter: QPainter, rect: QRectF) -> None:
        """The picture and the chosen map side by side, and below them one over the other."""
        depth, channel = self.enlarged
        words = "Each map has its own scale, and the clearest come first."
        if not self.is_exporting:
            words = f"{words} {HINTS}"
        below = paragraph_height(words, rect) + LINE + 2 * GAP
        side = min(rect.width(), (rect.height() - below - 2 * LINE - GAP) / 1.5)
        left, half = rect.center().x() - side / 2, (side - GAP) / 2
        small = QRectF(left, rect.top() + LINE + 1, half, half)
        beside = small.translated(half + GAP, 0)
        large = QRectF(left, small.bottom() + LINE + GAP, side, side)
        draw_picture(painter, small, self.picture)
        draw_tiles(painter, beside, strength_pixels(_strengths(self.maps[depth], [channel])))
        self._draw_overlay(painter, large)
        titles = "The picture", f"{depth.name}, map {channel + 1}", "That map over the picture"
        for place, title in zip((small, beside, large), titles, strict=True):
            above = QRectF(place.left(), place.top() - LINE - 1, place.width() + 16, LINE)
            draw_text(painter, above, title, bold=True)
        legend = QRectF(left, large.bottom() + GAP, side, LINE)
        draw_colour_bar(painter, legend, HEAT_COLOURS, "low", "high")
        rest = QRectF(rect.left(), legend.bottom(), rect.width(), below - LINE - GAP)
        draw_paragraph(painter, rest, words, look.colours.muted)

    def _map_at(self, point: QPointF) -> Map | None:
        return next((each for each, tile in self.tiles.items() if tile.contains(point)), None)

    def describe(self, point: QPointF, moment: Moment) -> str | None:
        if (found := self._map_at(point)) is None:
            return None
        depth, maps = found.depth, self.maps[found.depth]
        values = maps[..., found.channel]
        return (
            f"{depth.name}: number {found.channel + 1} of {_sizes(maps)}\n{depth.finds}\n"
            f"It runs from {values.min():.3g} (dark) to {values.max():.3g} (bright)."
        )

    def click(self, point: QPointF, moment: Moment) -> None:
        if found := self._map_at(point):
            self.chosen = self.options["chosen"] = found
            self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta()
        for depth, row in self._rows.items():
            if row.contains(event.position()):
                self._skipped[depth] -= (turn.x() + turn.y()) / NOTCH
                self.update()
