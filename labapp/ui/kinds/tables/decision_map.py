"""What the network would answer anywhere on a plane of two features."""

import math

import numpy as np
import pyqtgraph as pg

from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.plane import padded, slice_inputs
from labapp.tasks import Classification, Regression, task_of
from labapp.ui.drawing.painting import as_image, packed, plot_pen, rgb
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.tables.plane import PlaneView
from labapp.ui.state.moment import Moment
from labapp.ui.views.plot import Backdrop
from labapp.ui.views.scatter import AMOUNT_COLOURS, amount_colours, answer_span

COARSE, FINE = 48, 128  # points along a side, while training and at rest
MOST_RINGED = 120
WASH = 0.34  # how strongly the map is coloured, so that the points stand out


class DecisionMapView(PlaneView):
    title = "Decision map"
    needs = (TableDataset, Classification)

    def rebuild(self, moment: Moment) -> None:
        super().rebuild(moment)
        dataset = self.dataset
        self._grids: dict[int, np.ndarray] = {}
        self.backdrop = Backdrop(self._spans[0], self._up)
        self.backdrop.setZValue(-1)
        self.curve = pg.PlotCurveItem(pen=plot_pen(look.colours.accent, width=2.5))
        self.curve.setZValue(1)
        self.plot.addItem(self.curve if self._is_curve else self.backdrop)
        self._palette = np.array(
            [rgb(look.class_colour(k)) for k in range(task_of(dataset).goal.classes or 0)]
        )
        self._is_slice = len(dataset.encoder.features) > len(self.axes)
        if not (dataset.classes or self._is_curve):
            self.plot.show_colour_bar(AMOUNT_COLOURS, *answer_span(dataset))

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
        values = task_of(dataset).decode(moment.network.predict(self._grids[side]))
        if self._is_curve:
            self.curve.setData(steps[0], np.clip(values, -1e30, 1e30), connect="finite")
            if not len(self.rows):
                heights = np.append(values, self.document.example.answer or 0)
                self.plot.show_range(self._spans[0], padded(heights))
        else:
            if dataset.classes:
                colours = np.nan_to_num(values) @ self._palette
            else:
                low, high = answer_span(dataset)
                colours = amount_colours((values - low) / (high - low))
            wash = WASH if dataset.classes else 2 * WASH
            washed = wash * colours + (1 - wash) * rgb(look.colours.panel)
            self.backdrop.image = as_image(packed(washed).reshape(-1, side))
        if dataset.classes:
            result = moment.predictions(self.rows)
            wrong = result.rows[~result.right]
            is_swamped = len(wrong) > MOST_RINGED  # rings would hide the points
            self.ring(wrong[:0] if is_swamped else wrong)
        notes = ["a slice"] if self._is_slice else []
        if len(self._ringed):
            notes.append("mistakes ringed")
        self.note = " · ".join(notes)
        super().refresh(moment)


class FitView(DecisionMapView):
    title = "Fit"
    needs = (TableDataset, Regression)
