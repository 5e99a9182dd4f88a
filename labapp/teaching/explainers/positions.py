"""A vector for each position: a learned row of a table, or fixed waves."""

import numpy as np

from labapp.engine.layers import Positions
from labapp.teaching.explainers.explanation import (
    NOW,
    Explanation,
    Focus,
    Piece,
    Working,
    equation,
    factor,
    number,
    slope_of,
)
from labapp.teaching.explainers.words import LookUpExplainer


class PositionsExplainer(LookUpExplainer):
    layer: Positions
    letter, short_name, table, is_numbered = "H", "+ P", "P", False

    def set_up(self) -> None:
        rows = len(self.weights["P"]) if self.weights else self.trace.length
        self.picked = np.minimum(np.arange(self.trace.length), rows - 1)[:, None]

    def row_name(self, row: int) -> str:
        return f"position {row + 1}"

    def explain_output(self, focus: Focus) -> Explanation:
        j, t, P, H = focus.unit, self.trace.word, self.value("positions"), self.value()
        terms = [Piece(number(self.X[j]), self.before.name), Piece(f"+ {factor(P[j])}", "P", "lit")]
        lines = [equation(self.symbol(str(j + 1)), terms, H[j])]
        formulas = [f"{self.symbol('j')} = {self.before.symbol('j')} + P_{{tj}}"]
        words = (
            f"Attention cannot tell where a {self.noun} stands, so its position's vector is added."
        )
        if self.weights:
            grid = self.editable_grid(focus, "P: a row for each position. Double-click to type.")
            if t >= len(self.weights["P"]):
                words += " No training example was this long, so the last row stands in."
        else:
            wave = f"{'cos' if j % 2 else 'sin'}({t} / {number(1e4 ** (j // 2 * 2 / len(P)), 6)})"
            lines.insert(0, equation("P", wave, P[j]))
            formulas += self.layer.formulas()[1:]
            words += " In the waves, positions and units count from 0."
            grid = self.unit_grid(focus, {"X": self.X, "P": P, "H": H})
        return Explanation(self.name, words, formulas, lines, grid)

    def explain_gradients(self, focus: Focus) -> Explanation:
        return Explanation(
            f"{self.name}: the gradients",
            "The position's vector was only added, so it gets the whole gradient that arrives "
            "here, as does the input. In a batch, each row sums that over the examples.",
            [f"{slope_of('P_{tj}')} = {slope_of('H_j' + NOW)}"],
            self.gradient_lines(focus),
            self.gradient_grid(focus, "The gradient of each position's row"),
        )

    def handed_down(self, j: int) -> Working:
        return self.handed_on(j)

    def parameter_symbol(self, focus: Focus) -> str:
        return f"P_{{{(focus.source or 0) + 1},{focus.unit + 1}}}"

    def parameter_in_words(self, focus: Focus) -> str:
        return f"number {focus.unit + 1} of {self.row_name(focus.source or 0)}"
