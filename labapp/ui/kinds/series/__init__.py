"""A table in time order, to forecast."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.data.kinds import fit_dataset
from labapp.data.samples import Sample
from labapp.data.series.dataset import SeriesDataset
from labapp.data.tables.plane import padded
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.base import Kind, Tile, Views
from labapp.ui.kinds.series.ahead import ContinuationView, StepErrorView
from labapp.ui.kinds.series.bench import SeriesBench
from labapp.ui.kinds.series.cards import CARDS, input_summary
from labapp.ui.kinds.series.editor import WindowEditor
from labapp.ui.kinds.series.forecasts import HeldOutView, WindowView
from labapp.ui.kinds.series.frame import Frame
from labapp.ui.kinds.series.history import HistoryView
from labapp.ui.kinds.series.workspace import SeriesWorkspace

WINDOWS_ON_TILE = 5


def _tile(sample: Sample) -> Tile:
    """The end of a sample's own series, in small."""
    dataset = fit_dataset(*sample.load(), seed=0)
    assert isinstance(dataset, SeriesDataset)
    values = dataset.values[-WINDOWS_ON_TILE * dataset.encoder.window :]

    def draw(painter: QPainter, rect: QRectF) -> None:
        frame = Frame(painter, rect.adjusted(3, 4, -3, -4), (0, len(values)), padded(values))
        frame.line(np.arange(len(values)), values, look.colours.accent)

    return draw


SERIES = Kind(
    workspace=SeriesWorkspace,
    bench=SeriesBench,
    editor=WindowEditor,
    views=Views(
        weights=[ContinuationView],
        outputs=[WindowView, StepErrorView],
        data=[HeldOutView, HistoryView],
        inside=[WindowView, HeldOutView],
    ),
    input_summary=input_summary,
    cards=CARDS,
    tile=_tile,
)
