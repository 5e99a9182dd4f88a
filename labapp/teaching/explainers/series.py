"""A forecast: from a window's values to the inputs, and from the output back to the series' units."""

import numpy as np

from labapp.engine.arrays import Array
from labapp.teaching.explainers.default import Shown
from labapp.teaching.explainers.explanation import (
    NOW,
    Explanation,
    Focus,
    Line,
    Piece,
    Step,
    equation,
    factor,
    number,
    product,
    result,
)
from labapp.teaching.explainers.grids import word_grid
from labapp.teaching.explainers.inputs import InputExplainer
from labapp.teaching.explainers.outputs import FROM_THE_DATA, OutputExplainer
from labapp.teaching.trace import SeriesTrace

FIGURES = 7  # a small change between two large values needs many
LOG, CHANGE = "Log", "Change"


def _logarithm(level: float, name: str) -> Line:
    return [Piece(f"ln({number(np.exp(level), FIGURES)})", name), result(level, digits=FIGURES)]


class WindowExplainer(InputExplainer):
    """The series itself is the first input of each time step. Other columns follow it."""

    trace: SeriesTrace

    @property
    def raw(self) -> Array:
        return self.trace.example.raw[:, 0]

    @property
    def levels(self) -> Array:
        return self.trace.dataset.levels(self.raw)

    def forward_steps(self) -> list[Step]:
        steps = [Step("raw", self.id, "Raw", self.explain_raw)]
        if self.trace.dataset.encoder.target.log:
            steps.append(Step("raw", self.id, LOG, self.explain_log))
        if self.trace.dataset.choice.as_changes:
            steps.append(Step("raw", self.id, CHANGE, self.explain_change))
        return [*steps, *super().forward_steps()]

    def shown_at(self, step: Step) -> Shown | None:
        if step.kind != "raw":
            return None
        values = {LOG: self.levels, CHANGE: self.levels - self.trace.origin}.get(
            step.label, self.raw
        )
        return step.label.lower(), values[:, None]

    def explain_raw(self, focus: Focus) -> Explanation:
        trace, name = self.trace, self.unit_names[0]
        return Explanation(
            "The window, as it is written",
            f"The network sees the last {trace.length} values of “{name}”, and nothing later. A gap "
            "takes the value before it. Step forward to follow them to a forecast and back.",
            lines=[[Piece(number(self.raw[trace.word], FIGURES), name)]],
            grid=word_grid(trace, {"value": self.raw}),
        )

    def explain_log(self, focus: Focus) -> Explanation:
        t = self.trace.word
        return Explanation(
            "The logarithm",
            "From here on, each value is its logarithm. Growth by a steady share then looks the "
            "same at any height.",
            lines=[_logarithm(self.levels[t], self.unit_names[0])],
            grid=word_grid(self.trace, {"value": self.raw, "log": self.levels}),
        )

    def _less_origin(self) -> list[Piece]:
        return [
            Piece(f"({number(self.levels[self.trace.word], FIGURES)}", "value"),
            Piece(f"− {factor(self.trace.origin, FIGURES)})", self.trace.origin_name),
        ]

    def explain_change(self, focus: Focus) -> Explanation:
        changes = self.levels - self.trace.origin
        return Explanation(
            "The change",
            "Each value is measured from the window's last one. The same shape then gives the same "
            "inputs, however high the series has risen.",
            [rf"\mathrm{{change}}{NOW} = \mathrm{{value}}{NOW} - \mathrm{{last}}"],
            [equation(rf"\mathrm{{change}}{NOW}", self._less_origin(), changes[self.trace.word])],
            word_grid(self.trace, {"value": self.levels, "change": changes}),
        )

    def explain_output(self, focus: Focus) -> Explanation:
        trace, X, j = self.trace, self.trace.over_words(self.id), focus.unit
        words = "The values are scaled by the mean and spread of the training windows."
        top = rf"(\mathrm{{value}}{NOW} - \mathrm{{mean}})"
        if trace.dataset.choice.as_changes:
            words = "Each change is divided by the usual size of one in the training windows."
            top = rf"\mathrm{{change}}{NOW}"
        spread = Piece(f"/ {number(trace.dataset.encoder.input_scale)}", "spread")
        lines = [equation(self.symbol("1"), [*self._less_origin(), spread], X[trace.word, 0])]
        if X.shape[1] > 1:
            words += " The other columns are scaled, or one-hot, as in any table."
        if j:
            lines.append(
                equation(self.symbol(str(j + 1)), [], X[trace.word, j], self.unit_names[j])
            )
        names = ["X"] if X.shape[1] == 1 else [f"X: {name}" for name in self.unit_names]
        grid = word_grid(trace, {"value": self.levels} | dict(zip(names, X.T, strict=True)))
        formula = rf"{self.symbol('1')} = {top} / \mathrm{{spread}}"
        return Explanation("The inputs X", words, [formula], lines, grid)


class ForecastExplainer(OutputExplainer):
    trace: SeriesTrace
    how_to_answer, truth_title, likeliest_title = FROM_THE_DATA, "true, t + 1", "Y, t + 1"

    def set_up(self) -> None:
        super().set_up()
        self.scale = self.trace.dataset.encoder.target.scale

    @property
    def forecast(self) -> Array:
        return self.trace.task.decode_for(self.trace.example, self.trace.Y[None])

    def explain_output(self, focus: Focus) -> Explanation:
        shown, trace, k = super().explain_output(focus), self.trace, focus.unit
        level, name = trace.Y[k] * self.scale + trace.origin, self.unit_names[k]
        log = trace.dataset.encoder.target.log
        shown.lines.append(
            [
                Piece(product(trace.Y[k], self.scale), "Y · spread"),
                Piece(f"+ {factor(trace.origin, FIGURES)}", trace.origin_name),
                result(level, log.written(name) if log else name, digits=6),
            ]
        )
        if log:
            power = Piece(f"exp({number(min(level, log.ceiling), 6)})")
            shift = [Piece(f"− {log.shift:g}")] if log.shift else []
            shown.lines.append([power, *shift, result(self.forecast[k], name, digits=6)])
        what = "change from the last value" if trace.dataset.choice.as_changes else "value"
        return shown.adding(
            f"It is a scaled {what}; below, it is turned back into the series' own units."
        )

    def explain_loss(self, focus: Focus) -> Explanation:
        shown, trace, k = super().explain_loss(focus), self.trace, focus.unit
        level = trace.dataset.levels(np.array(trace.example.answer))[k]
        working = [
            Piece(f"({number(level, FIGURES)}", self.unit_names[k]),
            Piece(f"− {factor(trace.origin, FIGURES)})", trace.origin_name),
            Piece(f"/ {number(self.scale)}", "spread"),
        ]
        shown.lines.insert(0, equation(self.indexed("T", k), working, trace.T[k]))
        if trace.dataset.encoder.target.log:
            shown.lines.insert(0, _logarithm(level, self.unit_names[k]))
        return shown.adding("T is scaled as Y is.")

    def truth(self, word: int) -> tuple[str, None]:
        return number(self.trace.example.answer[0], 6), None

    def likeliest(self, word: int) -> tuple[str, float]:
        return number(self.forecast[0], 6), float(self.trace.Y[0])

    def first_word(self) -> int:
        """Not the last, whose change is always 0."""
        return max(0, self.trace.length - 2)

    def distances_to(self, rows: Array) -> Array:
        return np.abs(rows - (self.trace.example.row or 0))
