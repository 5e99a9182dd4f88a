"""What the cards of a network that forecasts draw."""

from dataclasses import replace

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.data.dataset import Example
from labapp.data.series.dataset import SeriesDataset
from labapp.engine.arrays import Array
from labapp.engine.layers import GRU, LSTM, RNN, Input, Layer, Output
from labapp.project.naming import caption
from labapp.ui.canvas.card_parts import (
    LINE,
    Picture,
    draw_lines,
    lines_within,
    split_sizes,
    waiting,
)
from labapp.ui.drawing.painting import CENTRE, draw_heat_map
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.series.forecasts import draw_window, window_heights
from labapp.ui.kinds.series.frame import Frame
from labapp.ui.state.document import Document
from labapp.words import counted

STEPS_BEFORE = 8  # of the window, on the Output card


def input_summary(dataset: SeriesDataset) -> str:
    steps, inputs = dataset.input_shape
    return counted(steps, "time step") + f" · {inputs:,} inputs each" * (inputs > 1)


def _draw(painter: QPainter, rect: QRectF, example: Example, forecast: Array | None) -> None:
    across = 0.5 - len(example.raw), 0.5 + (0 if forecast is None else len(forecast))
    frame = Frame(painter, rect.adjusted(0, 3, -3, -3), across, window_heights(example, forecast))
    draw_window(frame, example, forecast)


def _below_a_line(painter: QPainter, rect: QRectF, text: str, bold: bool = False) -> QRectF:
    """Writes the line if there is room for it, and returns the rest."""
    if rect.height() < 3 * LINE or not (lines := lines_within(text, rect.width(), 1, bold=bold)):
        return rect
    draw_lines(painter, rect, lines, None if bold else look.colours.muted, bold=bold, align=CENTRE)
    return rect.adjusted(0, LINE + 1, 0, 0)


def _window(painter: QPainter, rect: QRectF, document: Document, id: str) -> str:
    dataset = document.work.dataset
    assert isinstance(dataset, SeriesDataset)
    seen = "seen as changes" if dataset.choice.as_changes else "seen as levels"
    _draw(painter, _below_a_line(painter, rect, seen), replace(document.example, answer=None), None)
    return split_sizes(dataset)


def _forecast(painter: QPainter, rect: QRectF, document: Document, id: str) -> str:
    example, moment = document.example, document.moment
    if moment is None:
        waiting(painter, rect)
    else:
        forecast = moment.answer_to(example)
        rect = _below_a_line(painter, rect, moment.task.value_text(forecast), bold=True)
        recent = example.raw[-max(STEPS_BEFORE, len(forecast)) :]
        _draw(painter, rect, replace(example, raw=recent), forecast)
    return caption(document.work.dataset, example)


def _states(painter: QPainter, rect: QRectF, document: Document, id: str) -> str:
    """A recurrent layer's hidden state: a row for each unit, and a column for each time step."""
    moment, stage = document.moment, document.work.analysis.stages.get(id)
    if stage and moment and (traced := moment.trace(document.example).get(id)):
        states = traced["hidden"][0]
        rect = _below_a_line(painter, rect, "time steps →")
        draw_heat_map(painter, rect, states.reshape(len(states), -1).T)
    else:
        waiting(painter, rect)
    return counted(stage.parameters, "parameter") if stage else ""


CARDS: dict[type[Layer], Picture] = {Input: _window, Output: _forecast}
CARDS |= dict.fromkeys((RNN, GRU, LSTM), _states)
