"""One unit of a recurrent layer, in one direction, at one word."""

import numpy as np

from labapp.engine.arrays import Array
from labapp.engine.layers import Recurrent
from labapp.project.parameters import ParameterRef
from labapp.teaching.explainers.explanation import Focus, Grid
from labapp.teaching.explainers.grids import counting
from labapp.teaching.trace import Trace

ARROWS = "→←"


class UnitInTime:
    """`Focus.unit` counts through one direction and then the other.

    `Focus.source` counts through the unit's row of [W U b], and then again for each further gate.
    """

    def __init__(self, trace: Trace, layer: Recurrent, focus: Focus) -> None:
        self.trace, self.layer, self.focus = trace, layer, focus
        self.id, self.t = focus.layer_id, trace.word
        self.direction, self.unit = divmod(focus.unit, layer.units)
        self.weights = {name: each[self.direction] for name, each in trace.weights[self.id].items()}
        self.features = self.weights["W"].shape[-1]
        self.biases = [name for name in ("b", "b_U") if name in self.weights]
        self.columns = self.features + layer.units + len(self.biases)
        self.gate, self.column = divmod(focus.source or 0, self.columns)
        self.row = self.gate * layer.units + self.unit  # of W, U and b
        self.gate_name = layer.sums[self.gate].replace("_", " ")
        self.arrow = f" {ARROWS[self.direction]}" if layer.bidirectional else ""
        self.name = trace.work.analysis.names[self.id] + self.arrow
        self.is_first = self.t == trace.last_read(1 - self.direction)
        self.is_last = self.t == trace.last_read(self.direction)
        before, after = ("t+1", "t-1") if self.direction else ("t-1", "t+1")
        self.before, self.after = (rf"^{{\langle {each} \rangle}}" for each in (before, after))

    @property
    def parameter(self) -> ParameterRef:
        row, past_W = (self.direction, self.row), self.column - self.features
        if past_W < 0:
            return ParameterRef(self.id, "W", (*row, self.column))
        if past_W < self.layer.units:
            return ParameterRef(self.id, "U", (*row, past_W))
        return ParameterRef(self.id, self.biases[past_W - self.layer.units], row)

    def moved(
        self, gate: int | None = None, unit: int | None = None, column: int | None = None
    ) -> Focus:
        gate, unit = self.gate if gate is None else gate, self.unit if unit is None else unit
        source = gate * self.columns + (self.column if column is None else column)
        return Focus(self.id, self.direction * self.layer.units + unit, source)

    def read(self, name: str) -> Array:
        """What the layer recorded in this direction, with a row for each word."""
        return self.trace.recorded[self.id][name][0, :, self.direction]

    def now(self, name: str) -> Array:
        return self.read(name)[self.t]

    def all_earlier(self, name: str) -> Array:
        """For each word, the row of the word that was read before it; zeros for the first."""
        return _shifted(self.read(name), self.direction)

    def earlier(self, name: str) -> Array:
        return self.all_earlier(name)[self.t]

    def later(self, values: Array) -> Array:
        """The row of the word that is read next; zeros after the last."""
        return _shifted(values, 1 - self.direction)[self.t]

    def by_gate(self, name: str) -> Array:
        """(gates, units) of "a" or "delta"."""
        return self.now(name).reshape(len(self.layer.sums), -1)

    def gates(self) -> list[float]:
        return [self.now(name)[self.unit] for name in self.layer.sums]

    def grid(self, columns: dict[str, Array], gates: int = 0) -> Grid:
        """A row per unit. Choosing one of the first `gates` columns chooses that gate."""

        def focus_at(row: int, column: int) -> Focus:
            return self.moved(column if column < gates else None, row)

        values, rows = np.column_stack(list(columns.values())), counting(self.layer.units, "unit")
        return Grid(values, rows, list(columns), (self.unit, None), focus_at)


def _shifted(values: Array, direction: int) -> Array:
    return np.pad(values, ((1, 1), (0, 0)))[2 * direction :][: len(values)]
