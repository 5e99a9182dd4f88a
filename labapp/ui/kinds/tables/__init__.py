"""Tables, and examples that are typed by hand, which are a table with no rows."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from labapp.data.kinds import fit_dataset
from labapp.data.samples import Sample
from labapp.data.split import spread_sample
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.plane import FeatureAxis, padded, telling_features
from labapp.ui.drawing.painting import CENTRE, draw_dot, draw_text
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.base import Kind, Tile, Views
from labapp.ui.kinds.tables.bench import TableBench
from labapp.ui.kinds.tables.by_hand import ByHandWorkspace
from labapp.ui.kinds.tables.by_unit import FunctionsView, UnitMapsView
from labapp.ui.kinds.tables.cards import CARDS, input_summary
from labapp.ui.kinds.tables.decision_map import DecisionMapView, FitView
from labapp.ui.kinds.tables.editor import RowEditor
from labapp.ui.kinds.tables.neurons import NeuronView
from labapp.ui.kinds.tables.several import TargetPredictedView
from labapp.ui.kinds.tables.target_outputs import TargetOutputsView
from labapp.ui.kinds.tables.workspace import TableWorkspace

MOST_DOTS = 600


def points_tile(sample: Sample) -> Tile:
    """A sample's own points, in small, for the gallery."""
    dataset = fit_dataset(*sample.load(), seed=0)
    assert isinstance(dataset, TableDataset)
    rows = spread_sample(dataset.split.train, MOST_DOTS)
    answers = dataset.answers[rows]
    axes = [FeatureAxis(dataset, index).positions(rows) for index in telling_features(dataset)]
    x, y = axes if dataset.classes else (axes[0], answers)

    def draw(painter: QPainter, rect: QRectF) -> None:
        across, up = (np.interp(each, padded(each), (2, rect.width() - 2)) for each in (x, y))
        radius = 1.1 if len(rows) > 60 else 1.8
        for left, height, answer in zip(across, up, answers, strict=True):
            colour = look.class_colour(answer) if dataset.classes else look.colours.muted
            draw_dot(painter, QPointF(left, rect.height() - height), radius, colour)

    return draw


def draw_typed(painter: QPainter, rect: QRectF) -> None:
    draw_text(painter, rect, "x = 2", look.colours.muted, 13, True, CENTRE)


TABLES = Kind(
    workspace=TableWorkspace,
    bench=TableBench,
    editor=RowEditor,
    views=Views(
        weights=[NeuronView],
        outputs=[TargetPredictedView, TargetOutputsView],
        data=[DecisionMapView, FitView, FunctionsView, UnitMapsView],
        inside=[FunctionsView, DecisionMapView, UnitMapsView, FitView],
    ),
    input_summary=input_summary,
    cards=CARDS,
    tile=points_tile,
)
BY_HAND = replace(TABLES, workspace=ByHandWorkspace, tile=lambda _: draw_typed)
