"""Self-attention's steps, and its four matrices. `attending.py` has what happens between them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from labapp.engine.arrays import Array, Weights
from labapp.engine.layers import SelfAttention
from labapp.project.parameters import ParameterRef
from labapp.teaching.explainers import attending
from labapp.teaching.explainers.default import Explainer, Shown, Switch
from labapp.teaching.explainers.explanation import (
    NOW,
    Explanation,
    Focus,
    Grid,
    Line,
    Piece,
    Reading,
    Step,
    StepKind,
    Working,
    equation,
    factor,
    slope_of,
    summed,
)
from labapp.teaching.explainers.grids import counting, telling
from labapp.teaching.explainers.one_head import OneHead, at, joined


class Projection(NamedTuple):
    letter: str
    name: str
    record: str
    purpose: str


PROJECTIONS = (
    Projection("q", "query", "queries", "what it looks for"),
    Projection("k", "key", "keys", "what it can be found by"),
    Projection("v", "value", "values", "what it passes on to those that read it"),
)
MATRICES = "QKVO"
Q, K, V, MIX = range(4)
FROM_READERS = ("∂v", "∂k")  # the steps that sum over the positions that read this one
# For a step's label: the letter and the record of the vectors that its row shows.
BY_UNIT = {
    **dict.fromkeys(("q", "q·k", "S", "Mask", "A", "∂q", "∂Wq"), ("q", "queries")),
    **dict.fromkeys(("k", "∂k", "∂Wk"), ("k", "keys")),
    **dict.fromkeys(("v", "∂v", "∂Wv"), ("v", "values")),
    **dict.fromkeys(("r", "Join", "∂r", "∂A", "∂S"), ("r", "read")),
}
# And the symbol and the record of the number that each position has at that step.
BY_POSITION = {
    **dict.fromkeys(("q", "k", "v", "q·k"), ("", "")),
    **dict.fromkeys(("S", "Mask"), ("S", "scores")),
    "∂A": ("∂L/∂A", "attention_gradient"),
    **dict.fromkeys(("∂S", "∂q", "∂k"), ("∂L/∂S", "scores_gradient")),
}


class AttentionExplainer(Explainer):
    """`Focus.source` counts through the unit's row of [W_Q b_Q], then of K, of V and of O."""

    layer: SelfAttention

    def set_up(self) -> None:
        self.width = self.stage.shape[-1]

    def at(self, focus: Focus, label: str = "") -> OneHead:
        return OneHead(self.trace, self.layer, focus, label in FROM_READERS)

    def _joined(self, name: str) -> Array:
        return joined(self.trace.recorded[self.id][name])

    # The steps.

    def _step(
        self, kind: StepKind, label: str, matrix: int, explain: Callable[[OneHead], Explanation]
    ) -> Step:
        refocus = partial(self._in_matrix, matrix)
        return Step(kind, self.id, label, lambda focus: explain(self.at(focus, label)), refocus)

    def forward_steps(self) -> list[Step]:
        step = self._step
        return [
            *(step("sum", "qkv"[m], m, partial(self._explain_projection, m)) for m in (Q, K, V)),
            step("sum", "q·k", Q, attending.match),
            step("sum", "S", Q, attending.scores),
            *[step("sum", "Mask", Q, attending.mask)] * self.layer.causal,
            step("sum", "A", V, attending.softmax),
            step("sum", "r", MIX, attending.weighted_values),
            *[step("sum", "Join", MIX, self._explain_join)] * (self.layer.heads > 1),
            step("value", self.label, MIX, self._explain_mix),
        ]

    def backward_steps(self) -> list[Step]:
        step, of_weights = self._step, self._explain_gradients
        return [
            Step("delta", self.id, f"∂{self.label}", self.explain_arriving_gradient),
            step("gradients", "∂Wo", MIX, of_weights),
            step("delta", "∂r", MIX, self._explain_read_gradient),
            step("delta", "∂v", V, attending.value_gradient),
            step("delta", "∂A", V, attending.attention_gradient),
            step("delta", "∂S", Q, attending.score_gradient),
            step("delta", "∂q", Q, attending.query_gradient),
            step("delta", "∂k", K, attending.key_gradient),
            *(step("gradients", f"∂W{'qkv'[m]}", m, of_weights) for m in (Q, K, V)),
        ]

    def _sum(self, matrix: int, focus: Focus, inputs: Array) -> Line:
        *W, b = self._with_bias(matrix, self.weights)[focus.unit]
        column = self._place(focus)[1]
        lit = column if column < self.width else None
        terms = summed([np.array(W), inputs], self._input_names(matrix), lit)
        return [*terms, Piece(f"+ {factor(b)}", "bias")]

    def _explain_projection(self, matrix: int, here: OneHead) -> Explanation:
        (letter, name, record, purpose), of = PROJECTIONS[matrix], MATRICES[matrix]
        position, when = (here.t, NOW) if matrix == Q else (here.s, at("s"))
        terms = self._sum(matrix, here.focus, self.trace.over_words(self.before.id)[position])
        words = f"Every {self.noun} puts out a {name}: {purpose}."
        if matrix != Q:
            words += f" This is that of s = {self.trace.labels[position]}. Click another s in the "
            words += "picture."
        elif self.layer.heads > 1:
            words += f" This head has units {here.first + 1} to {here.first + here.d} of it."
        return Explanation(
            f"{here.name}: the {name}",
            words,
            [rf"{letter}_i{when} = \sum_j W_{{ij}}^{of} X_j{when} + b_i^{of}"],
            [equation(here.symbol(letter, position), terms, here.read(record)[position, here.i])],
            self.editable_grid(self._in_matrix(matrix, here.focus)),
        )

    def _explain_join(self, here: OneHead) -> Explanation:
        read, heads = self.trace.recorded[self.id]["read"][0, :, here.t], self.layer.heads

        def focus_at(row: int, head: int) -> Focus:
            return here.focus._replace(unit=head * here.d + row)

        rows, columns, cell = counting(here.d), counting(heads, "head"), (here.i, here.head)
        caption = f"number {here.i + 1} of head {here.head + 1}"
        return Explanation(
            f"{self.name}: the heads joined",
            f"Each of the {heads} heads has read in its own way. Their readings are put end to "
            f"end, which makes {self.width} numbers again.",
            [r"r = (r_{\text{head 1}}, r_{\text{head 2}}, \dots)"],
            [equation(here.symbol("r", here.t), [], read[here.head, here.i], caption)],
            Grid(read.T, rows, columns, cell, focus_at, is_tinted=True),
        )

    def _explain_mix(self, here: OneHead) -> Explanation:
        focus = self._in_matrix(MIX, here.focus)
        terms = self._sum(MIX, focus, self._joined("read")[here.t])
        return Explanation(
            f"{self.name}: the output",
            "Each output weighs all that was read, by every head, as a Dense layer would.",
            [rf"{self.symbol('i')} = \sum_j W_{{ij}}^O r_j{NOW} + b_i^O"],
            [equation(self.symbol(str(focus.unit + 1)), terms, self.value()[focus.unit])],
            self.editable_grid(focus),
        )

    def _explain_read_gradient(self, here: OneHead) -> Explanation:
        at_read, W = here.row("read_gradient"), self.weights["W_O"][:, here.focus.unit]
        terms = summed([W, self.value("upstream")], self.unit_names)
        if here.is_off:
            terms = [Piece("0", "switched off")]
        return Explanation(
            f"{here.name}: back to what it read",
            "Each number that was read fed every output, so it collects their gradients through "
            "the same weights. Each head then takes its own part.",
            [rf"{slope_of(f'r_j{NOW}')} = \sum_i W_{{ij}}^O\, {slope_of(self.symbol('i'))}"],
            [equation(slope_of(here.symbol("r", here.t)), terms, at_read[here.i])],
            here.unit_grid({"r": here.row("read"), "∂L/∂r": at_read}),
        )

    def _explain_gradients(self, here: OneHead) -> Explanation:
        focus, (matrix, column) = here.focus, self._place(here.focus)
        if matrix == MIX:
            ends, starts = self.trace.over_words(self.id, "upstream"), self._joined("read")
            name, end, start = "output", self.symbol("i"), f"r_j{NOW}"
        else:
            letter, name, record, _ = PROJECTIONS[matrix]
            ends, starts = self._joined(f"{record}_gradient"), self.trace.over_words(self.before.id)
            end, start = f"{letter}_i{NOW}", f"X_j{NOW}"
        at_end, j, of = ends[:, focus.unit], column % self.width, MATRICES[matrix]
        weight, bias = (self._moved(focus, matrix, each) for each in (j, self.width))
        return Explanation(
            f"{self.name}: the gradients of the {name} weights",
            f"Every position used the same weights, so each gradient is a sum over all "
            f"{self.trace.length} positions.",
            [
                rf"{slope_of(f'W_{{ij}}^{of}')} = \sum_t ({slope_of(end)})\, {start}",
                rf"{slope_of(f'b_i^{of}')} = \sum_t {slope_of(end)}",
            ],
            [
                self.gradient_line(weight, self.summed_over_words(at_end, starts[:, j])),
                self.gradient_line(bias, self.summed_over_words(at_end)),
            ],
            self.gradient_grid(focus, "The gradients."),
        )

    def handed_down(self, j: int) -> Working:
        arrived = [self._joined(f"{each.record}_gradient")[self.trace.word] for each in PROJECTIONS]
        names = [name for each in PROJECTIONS for name in counting(self.width, each.letter)]
        formula = rf"\sum_i W_{{ij}}\, {slope_of('(q, k, v)_i' + NOW)}"
        return formula, summed([self.weights["W"][:, j], np.hstack(arrived)], names)

    # The weight in focus.

    def _place(self, focus: Focus) -> tuple[int, int]:
        """The matrix, and the column in it. The last column is the bias."""
        return divmod(focus.source or 0, self.width + 1)

    def _moved(self, focus: Focus, matrix: int, column: int) -> Focus:
        return focus._replace(source=matrix * (self.width + 1) + column)

    def _in_matrix(self, matrix: int, focus: Focus) -> Focus:
        return self._moved(focus, matrix, self._place(focus)[1])

    def _with_bias(self, matrix: int, arrays: Weights) -> Array:
        if matrix == MIX:
            return np.column_stack([arrays["W_O"], arrays["b_O"]])
        rows = slice(matrix * self.width, (matrix + 1) * self.width)
        return np.column_stack([arrays["W"][rows], arrays["b"][rows]])

    def _input_names(self, matrix: int) -> Sequence[str]:
        return counting(self.width, "r") if matrix == MIX else self.before.unit_names

    def parameter(self, focus: Focus) -> ParameterRef:
        matrix, column = self._place(focus)
        of, row = ("_O", focus.unit) if matrix == MIX else ("", matrix * self.width + focus.unit)
        if column == self.width:
            return ParameterRef(self.id, f"b{of}", (row,))
        return ParameterRef(self.id, f"W{of}", (row, column))

    @property
    def weight_choices(self) -> Sequence[int]:
        return range(len(MATRICES) * (self.width + 1))

    def parameter_symbol(self, focus: Focus) -> str:
        matrix, column = self._place(focus)
        if column == self.width:
            return f"b_{{{focus.unit + 1}}}^{MATRICES[matrix]}"
        return f"W_{{{focus.unit + 1},{column + 1}}}^{MATRICES[matrix]}"

    def parameter_in_words(self, focus: Focus) -> str:
        matrix, column = self._place(focus)
        end = f"{'output' if matrix == MIX else PROJECTIONS[matrix].name} {focus.unit + 1}"
        if column == self.width:
            return f"the bias of {end}"
        return f"{self._input_names(matrix)[column]} → {end}"

    def weight_grid(self, focus: Focus, arrays: Weights, title: str) -> Grid:
        matrix, column = self._place(focus)

        def focus_at(row: int, place: int) -> Focus:
            return self._moved(focus._replace(unit=row), matrix, place)

        rows = counting(self.width, "qkvZ"[matrix])
        values, columns = self._with_bias(matrix, arrays), [*self._input_names(matrix), "bias"]
        return Grid(values, rows, columns, (focus.unit, column), focus_at, title, is_tinted=True)

    def figures(self, focus: Focus) -> dict[str, float]:
        """Named with their position, as the working beside them may have another's key."""
        t = self.trace.word
        return {
            f"{each.letter}⟨{t + 1}⟩": self._joined(each.record)[t, focus.unit]
            for each in PROJECTIONS
        }

    def input_weighed(self, focus: Focus) -> int | None:
        matrix, column = self._place(focus)
        return None if matrix == MIX or column == self.width else column

    def first_focus(self) -> Focus:
        query = self.trace.recorded[self.id]["queries"][0, 0, self.trace.word]
        return Focus(self.id, telling(query), telling(self.X))

    def fitted(self, focus: Focus) -> Focus:
        return focus._replace(source=focus.source or 0)

    def following(self, focus: Focus) -> Focus:
        return focus._replace(key=None)

    def part_choices(self, focus: Focus) -> dict[str, Focus]:
        here, heads = self.at(focus), range(self.layer.heads if self.layer.heads > 1 else 0)
        return {f"head {h + 1}": focus._replace(unit=h * here.d + here.i) for h in heads}

    def off_switch(self, focus: Focus) -> Switch:
        return Switch("head", self.at(focus).head, self.layer.heads_off)

    # What the picture shows of it.

    def shown_at(self, step: Step) -> Shown | None:
        if step.label not in BY_UNIT:
            return None
        letter, record = BY_UNIT[step.label]
        if step.is_backward:
            return f"∂L/∂{letter}", self._joined(f"{record}_gradient")
        return letter, self._joined(record)

    def reading(self, focus: Focus, step: Step) -> Reading | None:
        if step.kind == "gradients" or step.layer_id is None:
            return None
        here = self.at(focus, step.label)
        symbol, record = BY_POSITION.get(step.label, ("A", "attention"))
        is_masked = step.label == "Mask" or record not in ("", "scores")
        return Reading(
            symbol,
            here.read(record)[here.links] if record else None,
            here.read("attention")[here.links] if is_masked and step.label != "Mask" else None,
            here.hidden[here.links] & is_masked,
            here.s,
            step.label in FROM_READERS,
        )
