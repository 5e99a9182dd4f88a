"""What the network would answer anywhere on a plane of two features."""

import math
from typing import ClassVar

import numpy as np
import pyqtgraph as pg

from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.plane import padded, slice_inputs
from labapp.engine.arrays import Array
from labapp.tasks import Classification, Regression
from labapp.ui.drawing.painting import as_image, packed, plot_pen, rgb
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.tables.plane import PlaneView
from labapp.ui.state.moment import Moment
from labapp.ui.views.plot import Backdrop
from labapp.ui.views.scatter import amount_colours, answer_span

COARSE, FINE = 48, 128  # points along a side, while training and at rest
MOST_RINGED = 120


class AnswerMap(PlaneView):
    opacity: ClassVar[float]  # how strongly the map is coloured, so that the points stand out

    def colours(self, values: Array) -> Array:
        """(points, 3), for what the network says at each point."""
        raise NotImplementedError

    def rebuild(self, moment: Moment) -> None:
        super().rebuild(moment)
        self._grids: dict[int, np.ndarray] = {}
        self.backdrop = self.plot.add(Backdrop(self._spans[0], self._up), z=-1)
        self.backdrop.setVisible(not self._is_curve)
        self.curve = self.plot.add(pg.PlotCurveItem(pen=plot_pen(look.colours.accent, 2.5)), z=1)
        self._is_slice = len(self.dataset.encoder.features) > len(self.axes)

    def refresh(self, moment: Moment) -> None:
        dataset = self.dataset
        if not len(self.rows) and self._spans != self.typed_spans():
            self.rebuild(moment)
        wanted = COARSE if self.document.is_training else FINE
        side = math.isqrt(moment.affordable(wanted**2)) if len(self.axes) == 2 else 2 * wanted
        steps = [np.linspace(*span, 2 * side + 1)[1::2] for span in self._spans]
        if side not in self._grids:
            along = zip(self.axes, np.meshgrid(*steps), strict=True)
            self._grids[side] = slice_inputs(
                dataset, {axis.index: at.ravel() for axis, at in along}
            )
        values = self.task.decode(moment.network.predict(self._grids[side]))
        if self._is_curve:
            self.curve.setData(steps[0], np.clip(values, -1e30, 1e30), connect="finite")
            if not len(self.rows):
                heights = np.append(values, self.document.example.answer or 0)
                self.plot.show_range(self._spans[0], padded(heights))
        else:
            panel = rgb(look.colours.panel)
            blended = self.opacity * self.colours(values) + (1 - self.opacity) * panel
            self.backdrop.image = as_image(packed(blended).reshape(-1, side))
        notes = ["a slice"] if self._is_slice else []
        if len(self._ringed):
            notes.append("mistakes ringed")
        self.note = " · ".join(notes)
        super().refresh(moment)


class DecisionMapView(AnswerMap):
    title = "Decision map"
    needs = (TableDataset, Classification)
    opacity = 0.34

    def colours(self, values: Array) -> Array:
        return np.nan_to_num(values) @ [rgb(look.class_colour(k)) for k in range(values.shape[1])]

    def refresh(self, moment: Moment) -> None:
        result = moment.predictions(self.rows)
        wrong = result.rows[~result.right]
        self.ring(wrong if len(wrong) <= MOST_RINGED else wrong[:0])  # more would hide the points
        super().refresh(moment)


class FitView(AnswerMap):
    title = "Fit"
    needs = (TableDataset, Regression)
    opacity = 0.68

    def colours(self, values: Array) -> Array:
        low, high = answer_span(self.dataset)
        return amount_colours((values - low) / (high - low))
