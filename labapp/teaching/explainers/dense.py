"""Dense layers, what they share with convolutions, and the basis functions that can feed them."""

import re
from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from labapp.engine.arrays import Array, Weights
from labapp.engine.layers import Basis, Dense
from labapp.engine.plan import Plan, Stage
from labapp.engine.shapes import Holds, Shape
from labapp.project.parameters import ParameterRef, index_in
from labapp.teaching.explainers.default import BriefExplainer, Shown
from labapp.teaching.explainers.elementwise import EndsWithActivation
from labapp.teaching.explainers.explanation import (
    DELTA,
    Explanation,
    Focus,
    Grid,
    Line,
    Piece,
    Step,
    Working,
    equation,
    factor,
    math,
    number,
    slope_of,
    subscript,
    summed,
    superscript,
    symbol,
)
from labapp.teaching.explainers.grids import telling
from labapp.teaching.trace import as_tokens


class WeightedSums(EndsWithActivation):
    """`Focus.source` counts through the unit's own weights in W. None stands for its bias."""

    gradient_record = "delta"

    @property
    def a(self) -> Array:
        return self.value("a")

    @property
    def gives_sums(self) -> bool:
        return not self.activation.symbol and (above := self.after) is not None and above.takes_sums

    def forward_steps(self) -> list[Step]:
        sums = Step("sum", self.id, f"a{superscript(self.r)}", self.explain_sum)
        changes_sums = self.activation.symbol or self.layer.units_off
        return [sums, *super().forward_steps()] if changes_sums else [sums]

    def backward_steps(self) -> list[Step]:
        if self.gives_sums and not self.layer.units_off:
            return [self.gradients_step]  # the step above has shown δ already
        return [*super().backward_steps(), self.gradients_step]

    @abstractmethod
    def explain_sum(self, focus: Focus) -> Explanation: ...

    @abstractmethod
    def inputs_of(self, focus: Focus) -> Array:
        """The numbers that the unit in focus weighs."""

    def sum_line(self, focus: Focus, names: Sequence[str]) -> Line:
        row = focus.unit % len(self.weights["W"])
        W, X, lit = self.weights["W"][row], self.inputs_of(focus), focus.source
        if ones := self.places_of_ones:  # every other term is 0
            W, X, names = W[ones], X[ones], [names[j] for j in ones]
            lit = ones.index(lit) if lit in ones else None
        terms = summed([W, X], names, lit)
        if "b" in self.weights:
            terms.append(Piece(f"+ {factor(self.weights['b'][row])}", "bias"))
        start = self.unit_symbol("a", self.index_of(focus.unit))
        return equation(start, terms, self.a.flat[focus.unit])

    def parameter(self, focus: Focus) -> ParameterRef:
        rows, *shape = self.weights["W"].shape
        if focus.source is None:
            return ParameterRef(self.id, "b", (focus.unit % rows,))
        return ParameterRef(self.id, "W", (focus.unit % rows, *index_in(shape, focus.source)))

    @property
    def weight_choices(self) -> Sequence[int | None]:
        return [*range(self.weights["W"][0].size), *([None] if "b" in self.weights else [])]

    def parameter_symbol(self, focus: Focus) -> str:
        parameter = self.parameter(focus)
        return symbol(parameter.name, subscript(*parameter.index), self.r)

    def figures(self, focus: Focus) -> dict[str, float]:
        names = {"a": "a", "Z": "output"} | ({"δ": "delta"} if self.trace.has_answer else {})
        return {shown: self.value(name).flat[focus.unit] for shown, name in names.items()}

    def first_focus(self) -> Focus:
        focus = super().first_focus()
        return focus._replace(source=telling(self.inputs_of(focus)))

    def fitted(self, focus: Focus) -> Focus:
        return focus if "b" in self.weights else focus._replace(source=focus.source or 0)

    def sums_shown(self, focus: Focus) -> Shown:
        return f"a{superscript(self.r)}", self.trace.over_words(self.id, "a")

    def gradients_shown(self, direction: int | None) -> Shown:
        return "δ", self.trace.over_words(self.id, "delta")

    def unit_weights(self, focus: Focus, arrays: Weights) -> Array | None:
        return arrays["W"][focus.unit % len(arrays["W"])]


def whole_rows_seen(stage: Stage, mask: Array) -> list[Array]:
    return [np.broadcast_to(mask.any(axis=-1, keepdims=True), stage.input_shapes[0].sizes)]


class DenseExplainer(WeightedSums):
    weighs_inputs = True
    inputs_seen = staticmethod(whole_rows_seen)

    def inputs_of(self, focus: Focus) -> Array:
        return self.X

    def explain_sum(self, focus: Focus) -> Explanation:
        term = symbol("W", "ij", self.r) + self.before.symbol("j")
        formula = rf"{self.unit_symbol('a', 'i')} = \sum_j {term}"
        words = "Each unit weighs every input and adds them up"
        if "b" in self.weights:
            words += ", with its bias"
            formula += f" + {symbol('b', 'i', self.r)}"
        if self.places_of_ones:
            words += ". Only the places that hold a 1 add anything"
        if self.sources[0].is_skipped:
            words += ". Dropout is off here"
        return Explanation(
            f"{self.name}: the weighted sums",
            f"{words}.",
            [formula],
            [self.sum_line(focus, self.before.unit_names)],
            self.editable_grid(focus),
        )

    def explain_gradients(self, focus: Focus) -> Explanation:
        i, j, source = focus.unit, focus.source or 0, self.before
        any_delta = self.unit_symbol(DELTA, "i")
        delta = self.trace.over_words(self.id, "delta")[:, i]
        Z = self.trace.over_words(source.id)[:, j]
        if self.stage.shape.is_sequence:
            words = (
                f"Every {self.noun} used the same weights, so δ · {source.unit_names[j]} is summed "
                f"over all {len(delta)} positions. For the bias, δ alone is."
            )
            formulas = [rf"{slope_of('W_{ij}')} = \sum_t {any_delta}{source.symbol('j')}"]
            of_weight, of_bias = self.summed_over_words(delta, Z), self.summed_over_words(delta)
        else:
            words = "A weight's gradient is the δ where it ends, times the value where it starts."
            formulas = [f"{slope_of(symbol('W', 'ij', self.r))} = {any_delta} {source.symbol('j')}"]
            if "b" in self.weights:
                formulas.append(f"{slope_of(symbol('b', 'i', self.r))} = {any_delta}")
            ends = Piece(factor(delta[0]), f"δ of {self.unit_names[i]}")
            of_weight, of_bias = [ends, Piece(f"· {factor(Z[0])}", source.unit_names[j], "lit")], []
        lines = [self.gradient_line(Focus(self.id, i, j), of_weight)]
        if "b" in self.weights:
            lines.append(self.gradient_line(Focus(self.id, i), of_bias))
        grid = self.gradient_grid(focus)
        return Explanation(f"{self.name}: the gradients", words, formulas, lines, grid)

    def handed_down(self, j: int) -> Working:
        formula = rf"\sum_i {symbol('W', 'ij', self.r)} {self.unit_symbol(DELTA, 'i')}"
        return formula, summed([self.weights["W"][:, j], self.value("delta")], self.unit_names)

    def parameter_in_words(self, focus: Focus) -> str:
        unit = self.unit_names[focus.unit]
        if focus.source is None:
            return f"the bias of {unit}"
        return f"{self.before.unit_names[focus.source]} → {unit}"

    def weight_grid(self, focus: Focus, arrays: Weights, title: str) -> Grid:
        values, names = arrays["W"], self.before.unit_names
        inputs = list(range(len(names)))
        if self.places_of_ones:
            inputs = as_tokens(self.trace).entries_used(focus.source)
            values = values[:, inputs]
        columns = [names[j] for j in inputs]
        if "b" in arrays:
            values, columns = np.column_stack([values, arrays["b"]]), [*columns, "bias"]

        def focus_at(row: int, column: int) -> Focus:
            return Focus(self.id, row, inputs[column] if column < len(inputs) else None)

        at = (focus.unit, len(columns) - 1 if focus.source is None else inputs.index(focus.source))
        return Grid(values, self.unit_names, columns, at, focus_at, title, is_tinted=True)

    def following(self, focus: Focus) -> Focus:
        if (above := self.after) and above.follows_answer:
            focus = focus._replace(unit=self.first_focus().unit)
        own = self.places_of_ones
        return focus._replace(source=own[0]) if own and focus.source not in (None, *own) else focus

    def unit_weights(self, focus: Focus, arrays: Weights) -> Array:
        return arrays["W"][focus.unit].reshape(self.before.drawn_as.value().shape)

    @staticmethod
    def as_filters(weights: Weights, picture: Shape | None) -> Array | None:
        return None if picture is None else weights["W"].reshape(-1, *picture)


class BasisExplainer(BriefExplainer):
    layer: Basis
    letter, label = r"\Phi", "Φ"
    inputs_seen = staticmethod(whole_rows_seen)

    def explain_output(self, focus: Focus) -> Explanation:
        shown = super().explain_output(focus)
        formula = self.layer.output_formulas(len(self.X))[focus.unit]
        given: Line = []
        for j in sorted({int(each) for each in re.findall(r"X_\{?(\d+)", formula)})[:6]:
            given += [math(f"X_{{{j}}}"), Piece(f"= {number(self.X[j - 1])}")]
        shown.lines[0].insert(1, math(f"= {formula}"))
        shown.lines.insert(0, given)
        return shown


def parameter_formula(plan: Plan) -> tuple[str, str]:
    """The number of parameters: in symbols if the course has a formula for it, and in numbers."""
    stages = [stage for stage in plan if stage.parameters]
    total = f"{sum(stage.parameters for stage in stages):,} parameters"
    is_all_dense = all(isinstance(stage.layer, Dense) for stage in stages)
    if not is_all_dense or plan[0].shape.holds is not Holds.FLAT:
        terms = " + ".join(f"{stage.parameters:,}" for stage in stages)
        return "", f"{terms} = {total}" if len(stages) > 1 else total
    shapes = [stage.parameter_shapes for stage in stages]
    weights = " + ".join(f"{each['W'][1]}·{each['W'][0]}" for each in shapes)
    biases = " + ".join(str(each["b"][0]) for each in shapes if "b" in each)
    general = r"[n \cdot n_1 + \Sigma\, n_r \cdot n_{r+1} + n_R \cdot K] + [\Sigma\, n_r + K]"
    if len(shapes) == 1:
        general = r"[n \cdot K] + [K]"
    return (
        general if all(len(stage.sources) < 2 for stage in plan) else "",
        f"[{weights}] weights" + (biases and f" + [{biases}] biases") + f" = {total}",
    )
