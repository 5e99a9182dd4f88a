"""Layers that turn words into vectors, and a sentence's vectors into one."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from labapp.engine.arrays import Array, Weights
from labapp.project.parameters import ParameterRef
from labapp.teaching.explainers.default import BriefExplainer, Shown
from labapp.teaching.explainers.explanation import (
    NOW,
    Explanation,
    Focus,
    Grid,
    Line,
    Piece,
    Step,
    Working,
    bracketed,
    equation,
    factor,
    slope_of,
    summed,
    symbol,
)
from labapp.teaching.explainers.grids import counting, word_grid
from labapp.teaching.trace import TokenTrace
from labapp.words import counted


class OneHotExplainer(BriefExplainer):
    trace: TokenTrace
    letter, short_name = "x", "x⟨t⟩"

    def set_up(self) -> None:
        self.own_names = self.trace.entries

    def explain_output(self, focus: Focus) -> Explanation:
        trace, ones = self.trace, self.trace.positions[self.trace.word].tolist()
        words = f"x⟨t⟩ has {len(trace.entries):,} places, counted from 0. All hold 0, but for a 1 "
        words += f"at the {self.noun}'s index"
        if len(ones) > 1:
            words += " and another, after all the words, for its shape"
        return Explanation(
            "One-hot",
            f"{words}. So W x⟨t⟩ only picks out the weights that belong to these places.",
            self.layer.formulas(),
            [equation(f"x_{{{place}}}{NOW}", [], 1, trace.entries[place]) for place in ones],
            word_grid(
                trace, dict(zip((f"{self.noun}'s 1", "shape's 1"), trace.positions.T, strict=False))
            ),
        )

    def first_focus(self) -> Focus:
        return Focus(self.id, 0)

    def values_shown(self, direction: int | None) -> Shown:
        return self.label, self.trace.positions


class LookUpExplainer(BriefExplainer):
    """Each position picks rows of a table. `Focus.source` is a row, and `Focus.unit` a place in it."""

    table: str
    picked: Array  # for each position, its one or two rows

    @abstractmethod
    def row_name(self, row: int) -> str: ...

    @property
    def own_rows(self) -> list[int]:
        return [int(row) for row in self.picked[self.trace.word]]

    @property
    def gradients_step(self) -> Step:
        step = super().gradients_step
        return step if self.is_numbered else step._replace(label=f"∂{self.table}")

    def uses(self, focus: Focus) -> list[int]:
        """The positions that picked the row in focus."""
        return [int(t) for t in np.flatnonzero((self.picked == focus.source).any(axis=1))]

    def gradient_lines(self, focus: Focus) -> list[Line]:
        trace, j, uses = self.trace, focus.unit, self.uses(focus)
        arrived = trace.over_words(self.id, "upstream")[:, j]
        terms = summed([arrived[uses]], [trace.labels[t] for t in uses])
        own, above = slope_of(self.symbol(str(j + 1))), self.from_above(focus)[1]
        return [
            equation(own, above, arrived[trace.word], trace.labels[trace.word]),
            self.gradient_line(focus, terms or [Piece("0")]),
        ]

    def parameter(self, focus: Focus) -> ParameterRef:
        return ParameterRef(self.id, self.table, (focus.source or 0, focus.unit))

    @property
    def weight_choices(self) -> Sequence[int]:
        return list(dict.fromkeys(self.picked.T.ravel().tolist()))

    def weight_grid(self, focus: Focus, arrays: Weights, title: str) -> Grid:
        used = list(dict.fromkeys([*self.weight_choices, focus.source or 0]))

        def focus_at(row: int, column: int) -> Focus:
            return Focus(self.id, column, used[row])

        rows, columns = [*map(self.row_name, used)], counting(self.stage.shape[-1])
        at = (used.index(focus.source or 0), focus.unit)
        return Grid(arrays[self.table][used], rows, columns, at, focus_at, title, is_tinted=True)

    def fitted(self, focus: Focus) -> Focus:
        return self.following(focus) if focus.source is None else focus

    def following(self, focus: Focus) -> Focus:
        return focus if focus.source in self.own_rows else focus._replace(source=self.own_rows[0])


class EmbeddingExplainer(LookUpExplainer):
    trace: TokenTrace
    letter, short_name, table = "x", "x⟨t⟩", "W"

    def set_up(self) -> None:
        self.picked, self.own_names = self.trace.positions, counting(self.stage.shape[-1], "x")

    def row_name(self, row: int) -> str:
        return self.trace.entries[row]

    def explain_output(self, focus: Focus) -> Explanation:
        j, rows = focus.unit, self.own_rows
        lit = rows.index(focus.source) if focus.source in rows else None
        terms = summed([self.weights["W"][rows, j]], [*map(self.row_name, rows)], lit)
        shape = r" + W_{\mathrm{shape},\,j}" if len(rows) > 1 else ""
        return Explanation(
            self.name,
            f"The {self.noun}'s index picks a row of W, just as multiplying its one-hot vector by "
            "W would." + (" Its shape picks another row, and the two are added." if shape else ""),
            [rf"x_j{NOW} = W_{{\mathrm{{{self.noun}}},\,j}}{shape}"],
            [equation(self.symbol(str(j + 1)), terms, self.value()[j])],
            self.editable_grid(focus, f"This {self.whole}'s rows. Double-click to type."),
        )

    def explain_gradients(self, focus: Focus) -> Explanation:
        return Explanation(
            f"{self.name}: the gradients",
            f"A {self.noun}'s vector collects δ from all that it fed. A row sums that over the "
            f"positions that used it, here {counted(len(self.uses(focus)), 'position')}. Rows that "
            "were not used get no gradient.",
            [rf"{slope_of('W_{wj}')} = \sum_{{t \text{{ uses }} w}} {slope_of('x_j' + NOW)}"],
            self.gradient_lines(focus),
            self.gradient_grid(focus, f"The gradients of this {self.whole}'s rows"),
        )

    def parameter_symbol(self, focus: Focus) -> str:
        return symbol("W", f"{focus.source},{focus.unit + 1}", self.r)  # words count from 0

    def parameter_in_words(self, focus: Focus) -> str:
        return f"number {focus.unit + 1} of “{self.row_name(focus.source or 0)}”"


class MeanOverWordsExplainer(BriefExplainer):
    short_name = "Mean"

    def set_up(self) -> None:
        self.own_names = self.before.own_names

    def explain_output(self, focus: Focus) -> Explanation:
        j, source, Z = focus.unit, self.before, self.value()
        terms = bracketed(self.summed_over_words(self.trace.over_words(source.id)[:, j]))
        return Explanation(
            f"The mean over the {self.noun}s",
            f"One answer needs one vector, so each unit is averaged over the {self.whole}.",
            [rf"{self.symbol('j')} = \frac{{1}}{{T_x}} \sum_t {source.symbol('j')}"],
            [equation(self.symbol(str(j + 1)), [*terms, self.over_length], Z[j])],
            self.unit_grid(focus, {"mean": Z}),
        )

    def handed_down(self, j: int) -> Working:
        arrived = Piece(factor(self.value("upstream")[j]), "at the mean")
        return f"({slope_of(self.symbol('j'))}) / T_x", [arrived, self.over_length]
