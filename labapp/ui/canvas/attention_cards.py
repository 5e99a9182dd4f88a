"""The pictures on the cards of a transformer, whatever the kind of data."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.engine.arrays import NetworkWeights, as_rows
from labapp.engine.layers import (
    Layer,
    LayerNormalisation,
    Positions,
    SelfAttention,
    TransformerBlock,
)
from labapp.engine.plan import Stage
from labapp.teaching.heads import heads_of
from labapp.ui.canvas.card_parts import Picture, waiting
from labapp.ui.drawing.attention import draw_head
from labapp.ui.drawing.maps import best_grid
from labapp.ui.drawing.painting import CENTRE, as_image, draw_heat_map, draw_note, heat_pixels
from labapp.ui.state.document import Document
from labapp.words import counted

Drawing = Callable[[QPainter, QRectF, Stage, NetworkWeights], None]
NORMAL_LIMIT = 3  # the end of the colour scale, in standard deviations


def _live(draw: Drawing, painter: QPainter, rect: QRectF, document: Document, id: str) -> str:
    moment, stage = document.moment, document.work.analysis.stages.get(id)
    if moment and stage and id in document.work.analysis.used:
        draw(painter, rect, stage, moment.trace(document.example))
    else:
        waiting(painter, rect)
    return counted(stage.parameters, "parameter") if stage else ""


def _heads(painter: QPainter, rect: QRectF, stage: Stage, trace: NetworkWeights) -> None:
    heads = heads_of(stage.parts or (stage,))
    across, side = best_grid(rect.size(), len(heads), (1, 1))
    left = rect.center().x() - across * side / 2
    for head in heads:
        y, x = divmod(head.number, across)
        tile = QRectF(left + x * side, rect.top() + y * side, side, side).adjusted(1, 1, -1, -1)
        draw_head(painter, tile, head.attention(trace), head.is_causal, head.is_off)


def _positions(painter: QPainter, rect: QRectF, stage: Stage, trace: NetworkWeights) -> None:
    """A column for each position of the example."""
    draw_heat_map(painter, rect, trace[stage.id]["positions"].T)


def _normalised(painter: QPainter, rect: QRectF, stage: Stage, trace: NetworkWeights) -> None:
    """What comes in and what is made of it, on one scale."""
    half = rect.adjusted(0, 0, -rect.width() / 2 - 7, 0)
    pictures = trace[stage.sources[0]]["output"], trace[stage.id]["normalised"]
    for box, values in zip((half, half.translated(half.width() + 14, 0)), pictures, strict=True):
        painter.drawImage(box, as_image(heat_pixels(as_rows(values)[-64:], NORMAL_LIMIT)))
    if rect.height() >= 12:
        draw_note(painter, rect, "→", CENTRE)


ATTENTION_CARDS: dict[type[Layer], Picture] = {
    Positions: partial(_live, _positions),
    SelfAttention: partial(_live, _heads),
    TransformerBlock: partial(_live, _heads),
    LayerNormalisation: partial(_live, _normalised),
}
