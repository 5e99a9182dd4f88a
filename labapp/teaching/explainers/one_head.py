"""One head of a self-attention layer, seen from one position."""

import math

import numpy as np

from labapp.engine.arrays import Array
from labapp.engine.heads import hidden_keys
from labapp.engine.layers import SelfAttention
from labapp.teaching.explainers.explanation import Focus, Grid, Line, Piece, number, summed
from labapp.teaching.trace import Trace


def at(position: int | str) -> str:
    """The superscript of a position, or of the letter that stands for one."""
    return rf"^{{\langle {position if isinstance(position, str) else position + 1} \rangle}}"


def joined(by_head: Array) -> Array:
    """(1, heads, T, d) -> (T, width)"""
    return np.hstack(list(by_head[0]))


class OneHead:
    """Position t reads, and position s is the one whose key and value are worked through.
    With `is_read` it is the other way about: s reads t.

    `Focus.unit` counts through one head after another, so it also says which head is chosen.
    """

    def __init__(self, trace: Trace, layer: SelfAttention, focus: Focus, is_read: bool) -> None:
        self.trace, self.focus, self.t = trace, focus, trace.word
        self.d = trace.stage(focus.layer_id).shape[-1] // layer.heads
        self.head, self.i = divmod(focus.unit, self.d)
        self.first = self.head * self.d
        self.is_off = self.head in layer.heads_off
        self.name = trace.work.analysis.names[focus.layer_id]
        self.name += f", head {self.head + 1}" if layer.heads > 1 else ""
        self.units = [f"unit {self.first + i + 1}" for i in range(self.d)]
        hidden = hidden_keys(np.ones((1, trace.length), bool), layer.causal)
        self.hidden = np.zeros((trace.length,) * 2, bool) if hidden is None else hidden
        self.links = (slice(None), self.t) if is_read else self.t  # a column or a row of A
        strongest = int(self.read("attention")[self.links].argmax())
        self.s = strongest if focus.key is None else min(focus.key, trace.length - 1)
        self.pair = f"_{{{self.t + 1},{self.s + 1}}}"

    def read(self, name: str) -> Array:
        """What the layer recorded for this head, with a row for each position."""
        return self.trace.recorded[self.focus.layer_id][name][0, self.head]

    def row(self, name: str) -> Array:
        return self.read(name)[self.t]

    def symbol(self, letter: str, position: int) -> str:
        return f"{letter}_{{{self.focus.unit + 1}}}{at(position)}"

    @property
    def over_root(self) -> Piece:
        return Piece(f"/ {number(math.sqrt(self.d))}", f"√{self.d}")

    def unit_grid(self, columns: dict[str, Array]) -> Grid:
        """A row for each of this head's units."""

        def focus_at(row: int, _: int) -> Focus:
            return self.focus._replace(unit=self.first + row)

        values = np.column_stack(list(columns.values()))
        return Grid(values, self.units, list(columns), (self.i, None), focus_at)

    def position_grid(self, columns: dict[str, Array]) -> Grid:
        def focus_at(row: int, _: int) -> Focus:
            return self.focus._replace(key=row)

        values = np.column_stack(list(columns.values()))
        title = "Click a row to work through that position."
        return Grid(values, self.trace.labels, list(columns), (self.s, None), focus_at, title)

    def summed_over(self, seen: Array, *factors: Array) -> Line:
        """A sum over the positions that are marked in `seen`. The mask makes the other terms 0."""
        places = np.flatnonzero(seen).tolist()
        lit = places.index(self.s) if self.s in places else None
        names = [self.trace.labels[place] for place in places]
        return summed([each[places] for each in factors], names, lit)
