"""What the cards of a network for pictures draw."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.data.pictures.dataset import PictureDataset
from labapp.engine.layers import Input, Layer, Pretrained
from labapp.teaching.filters import filters_of
from labapp.ui.canvas.card_parts import Picture, split_sizes, waiting
from labapp.ui.drawing.maps import (
    draw_list,
    draw_maps,
    draw_picture,
    draw_tiles,
    filter_pixels,
    room_for,
)
from labapp.ui.kinds.pictures.pretrained import pretrained_card
from labapp.ui.state.document import Document
from labapp.words import counted

FILTERS_SHARE = 0.32  # of a convolution's card


def input_summary(dataset: PictureDataset) -> str:
    height, width, channels = dataset.input_shape
    return f"{height}×{width} pixels · {'grey' if channels == 1 else 'colour'}"


def _picture(painter: QPainter, rect: QRectF, document: Document, id: str) -> str:
    draw_picture(painter, rect, document.example.inputs[0])
    return split_sizes(document.work.dataset)


def _filters_and_output(painter: QPainter, rect: QRectF, document: Document, id: str) -> str:
    """The layer's output for the chosen example, after any weights that make pictures."""
    moment, stage = document.moment, document.work.analysis.stages.get(id)
    footer = "its output" if stage else ""
    if stage and stage.parameters:
        footer = counted(stage.parameters, "parameter")
    if moment is None or stage is None or id not in moment.trace(document.example):
        waiting(painter, rect)
        return footer
    output = moment.trace(document.example)[id]["output"][0]
    if filters := filters_of(moment.work.analysis, id, moment.checkpoint.weights.get(id, {})):
        share, least = (FILTERS_SHARE, 7) if stage.shape.is_maps else (0.52, 28)
        beside = QRectF(rect.left(), rect.top(), rect.width() * share, rect.height())
        shown = filters.W[: room_for(beside, least), :, :, : 3 if filters.in_colour else 1]
        draw_tiles(painter, beside, filter_pixels(shown, filters.in_colour)[0][0])
        rect = rect.adjusted(beside.width() + 5, 0, 0, 0)
    goal = moment.task.goal
    if goal.reconstructs and output.shape == (goal.numbers,):  # a number for each pixel
        output = output.reshape(tuple(moment.dataset.input_shape))
    if output.ndim == 3:
        draw_maps(painter, rect, output[:, :, : room_for(rect, 9)])
    else:
        draw_list(painter, rect, output)
    return footer


CARDS: dict[type[Layer], Picture] = {
    Input: _picture,
    Pretrained: pretrained_card,
    Layer: _filters_and_output,
}
