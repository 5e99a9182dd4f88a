"""What a network for pictures looks for: its filters, or its first Dense layer's weights."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from labapp.data.pictures.dataset import PictureDataset
from labapp.project.naming import unit_name
from labapp.project.work import Work
from labapp.teaching.filters import Filters, filters_of
from labapp.ui.drawing.maps import draw_tiles, filter_pixels, room_for
from labapp.ui.drawing.painting import RIGHT, SMALL, cell_at, draw_note, draw_scale, draw_text
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import View
from labapp.words import counted

HEADING = 18
LEAST_HEIGHT = 100  # for one layer
LEAST_FILTER, LEAST_PICTURE = 9, 44  # pixels along a tile's side
LEGEND = 116


class Sheet(NamedTuple):
    """Where a layer's tiles were drawn: every filter for the first channel, then for the next."""

    id: str
    filters: int
    tiles: list[QRectF]


class FiltersView(View):
    title = "Filters"
    changes_slowly = True
    needs = (PictureDataset,)

    def layers(self, moment: Moment) -> dict[str, Filters]:
        analysis, weights = moment.work.analysis, moment.checkpoint.weights
        found = {id: filters_of(analysis, id, weights.get(id, {})) for id in analysis.used}
        return {id: filters for id, filters in found.items() if filters}

    def why_empty(self, moment: Moment) -> str | None:
        if self.layers(moment):
            return None
        if moment.task.policy.is_precomputed:
            return (
                "The pretrained filters are frozen. Double-click their card to see what they find."
            )
        return "Add a Convolution, or a Dense after Flatten."

    def rebuild(self, moment: Moment) -> None:
        self.sheets: list[Sheet] = []
        self.note = "hover for values"

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        """As many layers as fit, and among them the selected one."""
        layers, chosen = self.layers(moment), self.document.layer_id
        ids, room = list(layers), max(1, int(rect.height() // LEAST_HEIGHT))
        first = max(0, ids.index(chosen) + 1 - room) if chosen in layers else 0
        ids = ids[first : first + room]
        shares = [1.8 if _is_stacked(layers[id]) else 1 for id in ids]
        self.sheets, top = [], rect.top()
        for id, share in zip(ids, shares, strict=True):
            place = QRectF(4, top, rect.width() - 8, rect.height() * share / sum(shares))
            self.sheets.append(self._draw_layer(painter, place, moment.work, id, layers[id]))
            top = place.bottom()

    def _draw_layer(
        self, painter: QPainter, rect: QRectF, work: Work, id: str, filters: Filters
    ) -> Sheet:
        W, room = filters.W, rect.adjusted(0, HEADING + 1, 0, -3)
        slides, is_stacked = work.analysis.stages[id].shape.is_maps, _is_stacked(filters)
        if is_stacked:
            across, down = (
                max(1, int(side // LEAST_FILTER)) for side in (room.width(), room.height())
            )
            shown = W[:across, :, :, :down]
        else:
            shown = W[: room_for(room, LEAST_FILTER if slides else LEAST_PICTURE)]
        pixels, limit = filter_pixels(shown, filters.in_colour)
        tiles = draw_tiles(painter, room, np.concatenate(pixels), len(shown) if is_stacked else 0)

        words = [work.analysis.names[id]]
        if len(shown) < len(W):
            words.append(f"{len(shown)} of {counted(len(W), 'filter' if slides else 'unit')}")
        if shown.shape[-1] < W.shape[-1]:
            words.append(f"{shown.shape[-1]} of {W.shape[-1]} maps")
        elif is_stacked:
            words.append("a row per input map")
        line = QRectF(rect.left(), rect.top(), rect.width(), HEADING)
        is_chosen = id == self.document.layer_id
        draw_text(
            painter, line.adjusted(0, 0, -LEGEND, 0), " · ".join(words), None, SMALL, is_chosen
        )
        line.setLeft(line.right() - LEGEND)
        if filters.in_colour:
            draw_note(painter, line, f"RGB, grey is 0, ±{limit:g}", RIGHT)
        else:
            draw_scale(painter, line, limit)
        return Sheet(id, len(shown), tiles)

    def _tile_at(self, point: QPointF) -> tuple[Sheet, int] | None:
        places = ((sheet, index) for sheet in self.sheets for index in range(len(sheet.tiles)))
        return next((each for each in places if each[0].tiles[each[1]].contains(point)), None)

    def describe(self, point: QPointF, moment: Moment) -> str | None:
        if (found := self._tile_at(point)) is None:
            return None
        (sheet, index), work = found, moment.work
        filters = self.layers(moment)[sheet.id]
        channel, unit = divmod(index, sheet.filters)
        y, x = cell_at(sheet.tiles[index], filters.W.shape[1:], point)
        slides = work.analysis.stages[sheet.id].shape.is_maps
        owner = f"filter {unit + 1}" if slides else unit_name(work, sheet.id, unit)
        source = f", input map {channel + 1}" if _is_stacked(filters) else ""
        weights = filters.W[unit, y, x]
        values = (
            "red {:.3g}, green {:.3g}, blue {:.3g}".format(*weights)
            if filters.in_colour
            else f"W = {weights[channel]:.4g}"
        )
        name = work.analysis.names[sheet.id]
        return f"{name}: {owner}{source}\nrow {y + 1}, column {x + 1}: {values}"

    def click(self, point: QPointF, moment: Moment) -> None:
        if found := self._tile_at(point):
            self.document.choose_layer(found[0].id)


def _is_stacked(filters: Filters) -> bool:
    """Whether each filter needs a column of tiles, one for each map that it reads."""
    return filters.W.shape[-1] > 1 and not filters.in_colour
