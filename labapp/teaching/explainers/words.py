"""Layers that turn words into vectors, and a sentence's vectors into one."""

from collections.abc import Sequence

import numpy as np

from labapp.engine.arrays import Weights
from labapp.project.parameters import ParameterRef
from labapp.teaching.explainers.default import BriefExplainer, Shown
from labapp.teaching.explainers.explanation import (
    NOW,
    Explanation,
    Focus,
    Grid,
    Piece,
    Working,
    bracketed,
    equation,
    factor,
    slope_of,
    summed,
    symbol,
)
from labapp.teaching.explainers.grids import counting, word_grid
from labapp.teaching.trace import SentenceTrace
from labapp.words import counted


class OneHotExplainer(BriefExplainer):
    trace: SentenceTrace
    letter, short_name = "x", "x⟨t⟩"

    def set_up(self) -> None:
        self.own_names = self.trace.entries

    def explain_output(self, focus: Focus) -> Explanation:
        trace, ones = self.trace, self.trace.positions[self.trace.word].tolist()
        words = f"x⟨t⟩ has {len(trace.entries):,} places, counted from 0. All hold 0, but for a 1 "
        words += "at the word's index"
        if len(ones) > 1:
            words += " and another, after all the words, for its shape"
        return Explanation(
            "One-hot",
            f"{words}. So W x⟨t⟩ only picks out the weights that belong to these places.",
            self.layer.formulas(),
            [equation(f"x_{{{place}}}{NOW}", [], 1, trace.entries[place]) for place in ones],
            word_grid(trace, dict(zip(("word's 1", "shape's 1"), trace.positions.T, strict=False))),
        )

    def first_focus(self) -> Focus:
        return Focus(self.id, 0)

    def values_shown(self, direction: int | None) -> Shown:
        return self.label, self.trace.positions


class EmbeddingExplainer(BriefExplainer):
    """`Focus.source` is a word's row of W, and `Focus.unit` a place in it."""

    trace: SentenceTrace
    letter, short_name = "x", "x⟨t⟩"

    def set_up(self) -> None:
        self.own_names = counting(self.stage.shape[-1], "x")
        self._rows = self.trace.positions[self.trace.word].tolist()  # of this word and its shape

    def explain_output(self, focus: Focus) -> Explanation:
        j, rows = focus.unit, self._rows
        lit = rows.index(focus.source) if focus.source in rows else None
        terms = summed([self.weights["W"][rows, j]], [self.trace.entries[n] for n in rows], lit)
        shape = r" + W_{\mathrm{shape},\,j}" if len(rows) > 1 else ""
        title = "This sentence's rows. Double-click to type."
        return Explanation(
            self.name,
            "The word's index picks a row of W, just as multiplying its one-hot vector by W would."
            + (" Its shape picks another row, and the two are added." if shape else ""),
            [rf"x_j{NOW} = W_{{\mathrm{{word}},\,j}}{shape}"],
            [equation(self.symbol(str(j + 1)), terms, self.value()[j])],
            self.editable_grid(focus, title),
        )

    def explain_gradients(self, focus: Focus) -> Explanation:
        trace, j = self.trace, focus.unit
        arrived = trace.over_words(self.id, "upstream")[:, j]
        uses = np.flatnonzero((trace.positions == focus.source).any(axis=1)).tolist()
        terms = summed([arrived[uses]], [trace.labels[t] for t in uses])
        own, above = slope_of(self.symbol(str(j + 1))), self.from_above(focus)[1]
        return Explanation(
            f"{self.name}: the gradients",
            "A word's vector collects δ from all that it fed. A row adds that up over the words "
            f"that used it, here {counted(len(uses), 'word')}. Rows that were not used get no "
            "gradient.",
            [rf"{slope_of('W_{wj}')} = \sum_{{t \text{{ uses }} w}} {slope_of('x_j' + NOW)}"],
            [
                equation(own, above, arrived[trace.word], trace.labels[trace.word]),
                self.gradient_line(focus, terms or [Piece("0")]),
            ],
            self.gradient_grid(focus, "The gradients of this sentence's rows"),
        )

    def parameter(self, focus: Focus) -> ParameterRef:
        return ParameterRef(self.id, "W", (focus.source or 0, focus.unit))

    @property
    def weight_choices(self) -> Sequence[int]:
        return self.trace.entries_used(None)

    def parameter_symbol(self, focus: Focus) -> str:
        return symbol("W", f"{focus.source},{focus.unit + 1}", self.r)  # words count from 0

    def parameter_in_words(self, focus: Focus) -> str:
        return f"number {focus.unit + 1} of “{self.trace.entries[focus.source or 0]}”"

    def weight_grid(self, focus: Focus, arrays: Weights, title: str) -> Grid:
        used = self.trace.entries_used(focus.source)

        def focus_at(row: int, column: int) -> Focus:
            return Focus(self.id, column, used[row])

        rows, columns = [self.trace.entries[row] for row in used], counting(self.stage.shape[-1])
        at = (used.index(focus.source or 0), focus.unit)
        return Grid(arrays["W"][used], rows, columns, at, focus_at, title, is_tinted=True)

    def fitted(self, focus: Focus) -> Focus:
        return focus._replace(source=focus.source or self._rows[0])

    def following(self, focus: Focus) -> Focus:
        return focus if focus.source in self._rows else focus._replace(source=self._rows[0])


class MeanOverWordsExplainer(BriefExplainer):
    short_name = "Mean"

    def set_up(self) -> None:
        self.own_names = self.before.own_names

    def explain_output(self, focus: Focus) -> Explanation:
        j, source, Z = focus.unit, self.before, self.value()
        terms = bracketed(self.summed_over_words(self.trace.over_words(source.id)[:, j]))
        return Explanation(
            "The mean over the words",
            "One answer needs one vector, so each unit is averaged over the sentence.",
            [rf"{self.symbol('j')} = \frac{{1}}{{T_x}} \sum_t {source.symbol('j')}"],
            [equation(self.symbol(str(j + 1)), [*terms, self.over_length], Z[j])],
            self.unit_grid(focus, {"mean": Z}),
        )

    def handed_down(self, j: int) -> Working:
        arrived = Piece(factor(self.value("upstream")[j]), "at the mean")
        return f"({slope_of(self.symbol('j'))}) / T_x", [arrived, self.over_length]
