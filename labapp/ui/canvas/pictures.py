"""What each kind of card says and draws. A kind with no picture of its own shows its output."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.engine.arrays import as_rows
from labapp.engine.graph import INPUT
from labapp.engine.layers import Layer, Output
from labapp.project.work import Work
from labapp.ui.canvas.card_parts import Picture, answer, note, waiting
from labapp.ui.drawing.painting import draw_heat_map, draw_scale
from labapp.ui.kinds import kind_of
from labapp.ui.state.document import Document
from labapp.words import counted

FOOTER, SMALL_FOOTER = 20, 14


def summary(work: Work, id: str) -> str:
    layer, stage = work.project.graph.layers[id], work.analysis.stages.get(id)
    if id == INPUT:
        return kind_of(work.project.data).input_summary(work.dataset)
    if switched := (stage.layer if stage else layer).switched():
        return " · ".join([*switched, (stage.layer if stage else layer).summary()])
    if stage and stage.layer != layer:  # its size follows the task
        return f"{stage.layer.summary()} ({work.task.outputs_text(stage.shape[-1])})"
    return layer.summary() or (stage.shape.description if stage else "")


def draw(painter: QPainter, rect: QRectF, document: Document, id: str) -> None:
    height = FOOTER if rect.height() > 100 else SMALL_FOOTER
    footer = QRectF(rect.left(), rect.bottom() - height, rect.width(), height)
    pictures = PICTURES | dict(kind_of(document.project.data).cards)
    picture = pictures.get(type(document.project.graph.layers[id]), pictures[Layer])
    note(painter, footer, picture(painter, rect.adjusted(0, 0, 0, -height - 2), document, id))


def _weights_or_output(painter: QPainter, rect: QRectF, document: Document, id: str) -> str:
    moment, stage = document.moment, document.work.analysis.stages.get(id)
    parameters = counted(stage.parameters, "parameter") if stage else ""
    if moment is None or stage is None or id not in document.work.analysis.used:
        waiting(painter, rect)
        return parameters
    weights = moment.checkpoint.weights.get(id, {})
    names = stage.weight_names
    values = weights[names[0]] if names else moment.trace(document.example)[id]["output"]
    roomy = rect.height() > 80
    limit = draw_heat_map(painter, rect.adjusted(0, 0, 0, -15 * roomy), as_rows(values))
    if roomy:
        draw_scale(painter, QRectF(rect.left(), rect.bottom() - 12, rect.width(), 13), limit, 10)
    return parameters if weights else "its output for this example"


# `Layer` stands for every kind that is not named. A kind of data adds pictures, or replaces these.
PICTURES: dict[type[Layer], Picture] = {Output: answer, Layer: _weights_or_output}
