"""What each kind of card says and draws. A kind with no picture of its own shows its output."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.engine.arrays import as_rows, holds_indices
from labapp.engine.graph import INPUT, OUTPUT
from labapp.engine.halves import code_of
from labapp.engine.layers import Layer, Output
from labapp.project.borrowing import origin_text
from labapp.project.naming import caption
from labapp.project.work import Work
from labapp.ui.canvas.attention_cards import ATTENTION_CARDS
from labapp.ui.canvas.card_parts import (
    LINE,
    Picture,
    answer,
    draw_lines,
    draw_one_hots,
    lines_within,
    waiting,
)
from labapp.ui.drawing.painting import draw_heat_map, draw_scale
from labapp.ui.drawing.theme import look
from labapp.ui.kinds import kind_of
from labapp.ui.state.document import Document
from labapp.words import counted

ABOVE_FOOTER = 26  # a picture keeps this height, and if need be there is no footer


def summary(work: Work, id: str) -> str:
    text = _summary(work, id)
    return text if id == INPUT else work.dataset.input_shape.steps.worded(text)


def _summary(work: Work, id: str) -> str:
    code = code_of(work.plan) if work.plan and work.task.policy.code_size else None
    words = _settings(work, id)
    return f"the code · {words}".removesuffix(" · ") if code and code.card == id else words


def _settings(work: Work, id: str) -> str:
    layer, stage = work.project.graph.layers[id], work.analysis.stages.get(id)
    if id == INPUT:
        return kind_of(work.project.data).input_summary(work.dataset)
    origin, applies = origin_text(work, id)
    start = ["brought in" if applies else "random again"] if origin else []
    if switched := start + (stage.layer if stage else layer).switched():
        return " · ".join([*switched, (stage.layer if stage else layer).summary()])
    outputs = work.task.goal.outputs(work.project.graph.output.function)
    if (sized := layer.sized_for(outputs)) != layer:  # its size follows the task
        return f"{sized.summary()} ({work.task.outputs_text(outputs)})"
    return layer.summary() or (stage.shape.description if stage else "")


def draw(painter: QPainter, rect: QRectF, document: Document, id: str) -> None:
    lines = 2 if rect.width() < 130 and rect.height() > 85 else 1
    if id == OUTPUT:  # its footer names the true answer, which may be long
        most = min(3, (rect.height() - 2 * ABOVE_FOOTER) // LINE)
        truth = caption(document.work.dataset, document.example)
        lines = len(lines_within(truth, rect.width(), max(most, 1)))
    if rect.height() - lines * LINE < ABOVE_FOOTER * (2 if id in (INPUT, OUTPUT) else 1):
        lines = 0
    pictures = PICTURES | dict(kind_of(document.project.data).cards)
    picture = pictures.get(type(document.project.graph.layers[id]), pictures[Layer])
    gap = 4 if rect.height() > 100 else 1
    above = rect.adjusted(0, 0, 0, -lines * LINE - gap - gap // 2)
    text = picture(painter, above, document, id)
    wordings = text, *(text.replace("parameters", short) for short in ("params", "par."))
    fitting = next(filter(None, (lines_within(each, rect.width(), lines) for each in wordings)), ())
    footer = QRectF(rect.left(), above.bottom() + gap, rect.width(), lines * LINE)
    draw_lines(painter, footer, fitting, look.colours.muted)


def _weights_or_output(painter: QPainter, rect: QRectF, document: Document, id: str) -> str:
    moment, stage = document.moment, document.work.analysis.stages.get(id)
    parameters = counted(stage.parameters, "parameter") if stage else ""
    if moment is None or stage is None or id not in document.work.analysis.used:
        waiting(painter, rect)
        return parameters
    weights = moment.checkpoint.weights.get(id, {})
    names = stage.weight_names
    values = weights[names[0]] if names else moment.trace(document.example)[id]["output"]
    if holds_indices(values):
        last = values[0, -max(1, int(rect.height() // 6)) :]
        draw_one_hots(painter, rect, last, len(last), stage.shape[-1])
        return f"a row for each {stage.shape.steps.noun}"
    roomy = rect.height() > 70 and rect.width() > 95
    limit = draw_heat_map(painter, rect.adjusted(0, 0, 0, -15 * roomy), as_rows(values))
    if roomy:
        draw_scale(painter, QRectF(rect.left(), rect.bottom() - 12, rect.width(), 13), limit)
    return parameters if weights else "its output"


# `Layer` stands for every kind that is not named. A kind of data adds pictures, or replaces these.
PICTURES: dict[type[Layer], Picture] = {
    Output: answer,
    Layer: _weights_or_output,
    **ATTENTION_CARDS,
}
