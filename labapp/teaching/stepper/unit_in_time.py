"""One unit of a recurrent layer, in one direction, at one word."""

import numpy as np

from labapp.engine.arrays import Array
from labapp.teaching.stepper.explanation import Grid, Line, Piece, math, result
from labapp.teaching.stepper.grids import counting, names
from labapp.teaching.stepper.notation import gate_letters
from labapp.teaching.stepper.worked import Focus
from labapp.teaching.stepper.worked_sentence import ARROWS, GateFocus, WorkedSentence


class UnitInTime:
    def __init__(self, worked: WorkedSentence, focus: Focus) -> None:
        assert isinstance(focus, GateFocus)
        self.worked, self.focus, self.id, self.t = worked, focus, focus.layer_id, worked.word
        self.layer = worked.recurrent(self.id)
        self.way, self.gate, self.unit, self.column = focus.parts(worked.weights)
        self.row = self.gate * self.layer.units + self.unit  # of W, U and b
        self.letters = gate_letters(self.layer)
        self.weights = {name: each[self.way] for name, each in worked.weights[self.id].items()}
        self.name = worked.work.analysis.names[self.id]
        if self.layer.bidirectional:
            self.name += f" {ARROWS[self.way]}"
        before, after = ("t+1", "t-1") if self.way else ("t-1", "t+1")
        self.before, self.after = (rf"^{{\langle {each} \rangle}}" for each in (before, after))

    def read(self, name: str) -> Array:
        return self.worked.read(self.id, name, self.way)

    def now(self, name: str) -> Array:
        return self.read(name)[self.t]

    def earlier(self, name: str) -> Array:
        return self.worked.earlier(self.read(name), self.way)[self.t]

    def later(self, values: Array) -> Array:
        return self.worked.later(values, self.way)[self.t]

    def by_gate(self, name: str) -> Array:
        """(gates, units) of "a" or "delta"."""
        return self.now(name).reshape(len(self.letters), -1)

    def gates(self) -> list[float]:
        return [self.now(name)[self.unit] for name in self.layer.sums]

    def recalled(self) -> float:
        """U h + b′ of a GRU's candidate, which the reset gate scales."""
        row = 2 * self.layer.units + self.unit
        return self.weights["U"][row] @ self.earlier("hidden") + self.weights["b_U"][row]

    def delta_through_U(self) -> Array:
        """∂L/∂(U h) at every word. It is δ, but for a GRU's candidate."""
        delta = self.read("delta").copy()
        if self.layer.has_second_bias:
            delta[:, 2 * self.layer.units :] *= self.read("reset_gate")
        return delta

    def weight_in_words(self) -> str:
        worked, name = self.worked, self.focus.name_in(self.worked.weights)
        column = self.focus.place_in(worked.weights)[-1]
        unit = f"unit {self.unit + 1}" + (", reading leftward" if self.way else "")
        if len(self.letters) > 1:
            unit = f"{self.layer.sums[self.gate].replace('_', ' ')} of {unit}"
        if name == "W" and worked.looks_up(self.id):
            return f"“{names(worked, worked.before(self.id).id)[column]}” → {unit}"
        starts = {"W": f"x {column + 1} →", "U": f"h {column + 1} →", "b": "the bias of"}
        return f"{starts.get(name, 'the second bias of')} {unit}"

    def grid(self, columns: dict[str, Array], first_gate: int | None = None) -> Grid:
        """A row per unit. From column `first_gate` on, choosing a column chooses a gate."""

        def focus_at(row: int, column: int) -> Focus:
            gate = -1 if first_gate is None else column - first_gate
            chosen = gate if 0 <= gate < len(self.letters) else None
            moved = self.focus.moved(self.worked.weights, chosen)
            return moved._replace(unit=self.way * self.layer.units + row)

        rows = [f"unit {number}" for number in counting(self.layer.units)]
        values = np.column_stack(list(columns.values()))
        return Grid(values, rows, list(columns), (self.unit, None), focus_at)


def equation(latex: str, working: Line | str, value: float, caption: str = "") -> Line:
    pieces = [Piece(working)] if isinstance(working, str) else working
    return [math(f"{latex} ="), *pieces, result(value, caption)]
