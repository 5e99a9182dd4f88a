"""Runs a network over the whole range of its one or two inputs, and keeps what each unit says."""

import math
from typing import ClassVar, NamedTuple

import numpy as np

from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.encoder import NumberFeature
from labapp.data.tables.plane import FeatureAxis, slice_inputs, some_training_rows
from labapp.engine.arrays import Array
from labapp.engine.graph import OUTPUT
from labapp.engine.layers import Dropout
from labapp.project.naming import unit_names
from labapp.project.work import Work
from labapp.tasks import Regression
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import View
from labapp.words import brief

MOST_UNITS = 32  # of each layer
MOST_VALUES = 1_000_000  # that one redraw may compute


class Sweep(NamedTuple):
    """A layer's first units, over the whole range of the inputs."""

    id: str
    title: str
    units: int  # shown or not
    names: list[str]
    off: list[int]
    values: Array  # (points, units shown)
    here: Array  # for the chosen example

    def heading(self, shown: int) -> str:
        return self.title + (f" · first {shown} of {self.units:,}" if shown < self.units else "")

    def reading(self, unit: int, value: float) -> str:
        state = "switched off" if unit in self.off else brief(value)
        return f"{self.title}, {self.names[unit]}: {state}"


class SweepView(View):
    needs = (TableDataset,)
    dataset: TableDataset
    inputs: ClassVar[int]

    @classmethod
    def suits(cls, work: Work) -> bool:
        features = work.dataset.encoder.features if isinstance(work.dataset, TableDataset) else ()
        return super().suits(work) and [*map(type, features)] == [NumberFeature] * cls.inputs

    def sweep(self, moment: Moment, side: int) -> None:
        """Runs the network along a line, or over a square, of about `side` points each way."""
        work, dataset, example = moment.work, self.dataset, self.document.example
        plan = moment.network.plan
        room = MOST_VALUES // sum(math.prod(stage.shape.sizes) for stage in plan)
        self.side = min(side, max(4, int(moment.affordable(room) ** (1 / self.inputs))))
        self.axes = [FeatureAxis(dataset, index) for index in range(self.inputs)]
        self.at = [axis.place_of(example) for axis in self.axes]
        self.spans = [axis.span_around(some_training_rows(dataset), example) for axis in self.axes]
        self.steps = [np.linspace(*span, self.side) for span in self.spans]
        grid = {index: each.ravel() for index, each in enumerate(np.meshgrid(*self.steps))}
        # The chosen example is the last row.
        trace = moment.network.trace(np.concatenate([slice_inputs(dataset, grid), example.inputs]))

        self.sweeps = []
        for stage in plan:
            values, names = trace[stage.id]["output"], unit_names(work, stage.id)
            values = values.reshape(len(values), -1)  # each place in a map is a unit
            if isinstance(stage.layer, Dropout):
                continue  # outside training it changes nothing
            if stage.id == OUTPUT and isinstance(self.task, Regression):
                answers = self.task.decode(values)[:, None]
                if np.array_equal(answers, values):
                    continue
                values = answers
            units = values.shape[1]
            values = np.clip(np.nan_to_num(values[:, :MOST_UNITS]), -1e30, 1e30).astype(float)
            names = names or [f"unit {unit + 1}" for unit in range(values.shape[1])]
            off = stage.layer.units_off
            title = work.analysis.names[stage.id]
            self.sweeps.append(Sweep(stage.id, title, units, names, off, values[:-1], values[-1]))

    def fitting(self, most: int) -> list[Sweep]:
        """At most this many. The Input is left out first, then the layers before the last."""
        sweeps = self.sweeps if len(self.sweeps) <= most else self.sweeps[1:]
        return sweeps if len(sweeps) <= most else [*sweeps[: most - 1], sweeps[-1]]
