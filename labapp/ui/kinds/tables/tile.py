"""A sample's own points, in small, for the gallery."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from labapp.data.kinds import fit_dataset
from labapp.data.samples import Sample
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.plane import FeatureAxis, padded, telling_features
from labapp.ui.drawing.painting import CENTRE, draw_dot, draw_text
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.base import Tile


def points_tile(sample: Sample) -> Tile:
    dataset = fit_dataset(*sample.load(), seed=0)
    assert isinstance(dataset, TableDataset)
    rows, answers = dataset.split.train, dataset.answers[dataset.split.train]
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
