"""A table in time order, to forecast."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.ui.drawing.painting import CENTRE, draw_text
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.base import Kind, Views
from labapp.ui.kinds.series.bench import SeriesBench
from labapp.ui.kinds.series.editor import WindowEditor
from labapp.ui.kinds.series.workspace import SeriesWorkspace


def _draw_tile(painter: QPainter, rect: QRectF) -> None:
    draw_text(painter, rect, "t + 1", look.colours.muted, 13, True, CENTRE)


SERIES = Kind(
    workspace=SeriesWorkspace,
    bench=SeriesBench,
    editor=WindowEditor,
    views=Views(),
    input_summary=lambda dataset: f"window of {dataset.encoder.window:,}",
    cards={},
    tile=lambda _: _draw_tile,
)
