"""One picture on its way through the network, and what each number on the way can see."""

import math
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF
from PySide6.QtGui import QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QMenu

from labapp.data.pictures.dataset import PictureDataset
from labapp.engine.arrays import Array
from labapp.engine.graph import INPUT, OUTPUT
from labapp.engine.plan import Stage
from labapp.project.naming import caption, unit_name, unit_names
from labapp.project.work import Work
from labapp.teaching.receptive_field import outline, receptive_field
from labapp.ui.drawing.legend import draw_whole_names
from labapp.ui.drawing.maps import draw_list, draw_maps, draw_picture, list_shape, room_for
from labapp.ui.drawing.painting import (
    CENTRE,
    RIGHT,
    cell_at,
    draw_name,
    draw_note,
    draw_scale,
    limit_of,
    pen,
)
from labapp.ui.drawing.theme import look
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import View
from labapp.words import counted

MAPS_SHARE = 2.5  # the height of a row of maps, beside that of a flat list
NAMES, LEGEND = 80, 120
ROOMY = 700  # pixels across, from which each row has its shape and its scale
LEAST_MAP = 10


class Unit(NamedTuple):
    id: str
    at: tuple[int, ...]


class FeatureMapsView(View):
    title = "Feature maps"
    needs = (PictureDataset,)

    def rebuild(self, moment: Moment) -> None:
        self.stages = {stage.id: stage for stage in moment.network.plan if stage.id != OUTPUT}
        self.tiles: dict[str, list[QRectF]] = {}  # a flat list is one tile
        self._hover(None, moment)

    def refresh(self, moment: Moment) -> None:
        self.note = caption(moment.dataset, self.document.example)

    def add_options(self, menu: QMenu) -> None:
        menu.addAction("Next picture", lambda: self.document.step_example(1))
        menu.addAction("Previous picture", lambda: self.document.step_example(-1))

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        trace = moment.trace(self.document.example)
        is_roomy = rect.width() > ROOMY or self.is_exporting  # paper has no tooltips
        shares = [MAPS_SHARE if stage.shape.is_maps else 1 for stage in self.stages.values()]
        edges = np.rint(np.cumsum([0, *shares]) * rect.height() / sum(shares)).tolist()
        gap = min(8 if is_roomy else 2, rect.height() / sum(shares) / 4)
        for stage, top, bottom in zip(self.stages.values(), edges, edges[1:], strict=False):
            row = QRectF(0, top, rect.width() - 4, max(bottom - top - gap, 1))
            room = row.adjusted(
                NAMES + (70 if is_roomy else 0), 0, -(LEGEND + 12) if is_roomy else 0, 0
            )
            values = trace[stage.id]["output"][0]
            limit = limit_of(values)
            if stage.id == INPUT:
                self.tiles[INPUT] = [draw_picture(painter, room, values)]
            elif stage.shape.is_maps:
                shown = values[:, :, : room_for(room, LEAST_MAP)]
                self.tiles[stage.id] = draw_maps(painter, room, shown, limit)
            else:
                draw_list(painter, room, values)
                self.tiles[stage.id] = [room]
                _name_cells(painter, room, unit_names(moment.work, stage.id) or [], values / limit)
            if bottom - top >= 11:
                self._label(painter, row, stage, moment.work, limit if is_roomy else None)
        for colour, width in ((look.colours.panel, 3), (look.colours.good, 1.6)):
            painter.setPen(pen(colour, width))
            painter.drawLines(self.outlines)

    def _label(
        self, painter: QPainter, row: QRectF, stage: Stage, work: Work, limit: float | None
    ) -> None:
        line = QRectF(2, row.center().y() - 8, NAMES - 2, 16)
        name, is_chosen = work.analysis.names[stage.id], stage.id == self.document.layer_id
        draw_name(painter, line, name, bold=is_chosen)
        if limit is not None:
            shape = "×".join(map(str, stage.shape))
            line.setWidth(NAMES + 58)
            draw_note(painter, line, shape, RIGHT)
            legend = QRectF(row.right() - LEGEND, line.top(), LEGEND, 16)
            if stage.id == INPUT:
                draw_note(painter, legend, "hover over any pixel", RIGHT)
            else:
                draw_scale(painter, legend, limit)

    def unit_at(self, point: QPointF) -> Unit | None:
        for id, tiles in self.tiles.items():
            shape = self.stages[id].shape
            for channel, tile in enumerate(tiles):
                if tile.contains(point) and shape.is_maps:
                    return Unit(id, (*cell_at(tile, shape.sizes, point), channel))
                if tile.contains(point):
                    grid = list_shape(tile, shape[0])
                    index = int(np.ravel_multi_index(cell_at(tile, grid, point), grid))
                    return Unit(id, (index,)) if index < shape[0] else None
        return None

    def _hover(self, unit: Unit | None, moment: Moment) -> None:
        self.hovered = unit
        self.masks = receptive_field(moment.network.plan, *unit) if unit else {}
        self.outlines: list[QLineF] = []
        for id, mask in self.masks.items():
            tiles = self.tiles[id]
            if id == INPUT:
                mask = mask.max(axis=-1, keepdims=True)
            elif mask.ndim != 3:
                grid = list_shape(tiles[0], len(mask))
                mask = np.pad(mask, (0, math.prod(grid) - len(mask))).reshape(*grid, 1)
            for channel, tile in enumerate(tiles):
                self.outlines += _lines_on(tile, mask[:, :, channel])
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moment = self._shown_moment()
        if moment and (unit := self.unit_at(event.position())) != self.hovered:
            self._hover(unit, moment)
        super().mouseMoveEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        if moment := self._shown_moment():
            self._hover(None, moment)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.leaveEvent(event)

    def describe(self, point: QPointF, moment: Moment) -> str | None:
        if (unit := self.hovered) is None:
            return None
        work, values = moment.work, moment.trace(self.document.example)[unit.id]["output"][0]
        name = work.analysis.names[unit.id]
        if len(unit.at) == 1:
            place = unit_name(work, unit.id, unit.at[0])
        else:
            y, x, channel = unit.at
            place = f"row {y + 1}, column {x + 1}"
            if unit.id == INPUT:
                return f"{name}: {place}\nX = {', '.join(f'{each:.3g}' for each in values[y, x])}"
            place = f"map {channel + 1} of {values.shape[-1]}, {place}"
        seen = counted(int(self.masks[INPUT].any(axis=-1).sum()), "pixel")
        return f"{name}: {place}\nZ = {values[unit.at]:.4g}\nIt sees {seen} of the picture."

    def click(self, point: QPointF, moment: Moment) -> None:
        if unit := self.unit_at(point):
            self.document.choose_layer(unit.id)


def _name_cells(painter: QPainter, rect: QRectF, names: list[str], shades: Array) -> None:
    """The classes, on the last layer's scores, if there is room to read them."""
    if not names:
        return
    rows, columns = list_shape(rect, len(names))
    width, height = rect.width() / columns, rect.height() / rows
    first = QRectF(rect.left(), rect.top(), width, height)
    cells = [
        first.translated(n % columns * width, n // columns * height) for n in range(len(names))
    ]
    inks = [look.colours.panel if abs(shade) > 0.6 else look.colours.ink for shade in shades]
    draw_whole_names(painter, cells, names, CENTRE, inks)


def _lines_on(tile: QRectF, mask: Array) -> list[QLineF]:
    cell = (tile.width() / mask.shape[1], tile.height() / mask.shape[0])
    ends = outline(mask) * (*cell, *cell) + (tile.left(), tile.top(), tile.left(), tile.top())
    return [QLineF(*line) for line in ends.tolist()]
