"""What all recurrent layers share: the sums at each word, and backpropagation through time."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import partial

import numpy as np

from labapp.engine.arrays import Array, Weights
from labapp.engine.layers import Recurrent
from labapp.project.parameters import ParameterRef
from labapp.teaching.explainers.default import Explainer, Shown
from labapp.teaching.explainers.explanation import (
    NOW,
    Explain,
    Explanation,
    Focus,
    Grid,
    Piece,
    Step,
    StepKind,
    Working,
    equation,
    factor,
    plain_name,
    slope_of,
    summed,
)
from labapp.teaching.explainers.grids import counting, telling
from labapp.teaching.explainers.unit_in_time import ARROWS, UnitInTime
from labapp.teaching.trace import as_tokens

AT_STATE = slope_of(f"h{NOW}")
EachWord = list[tuple[StepKind, str, Explain]]


class RecurrentExplainer(Explainer):
    """`cells.py` has what differs between an RNN, a GRU and an LSTM."""

    layer: Recurrent
    directions: range
    letter = "h"
    gate_letters: Sequence[str]  # in the order of the layer's `sums`

    def at(self, focus: Focus) -> UnitInTime:
        return UnitInTime(self.trace, self.layer, focus)

    def set_up(self) -> None:
        self.directions = range(self.layer.directions)
        if self.layer.bidirectional:
            units = counting(self.layer.units, "unit")
            self.own_names = [f"{unit} ({arrow})" for arrow in ARROWS for unit in units]

    # The steps.

    @abstractmethod
    def at_each_word(self, is_forward: bool) -> EachWord: ...

    def forward_steps(self) -> list[Step]:
        last = Step("value", self.id, "Last", self.explain_output)
        return self._word_by_word(True) + ([last] if self.layer.gives == "last" else [])

    def backward_steps(self) -> list[Step]:
        return [*self._word_by_word(False), self.gradients_step]

    def _word_by_word(self, is_forward: bool) -> list[Step]:
        return [
            Step(
                kind,
                self.id,
                label + (ARROWS[direction] if self.layer.bidirectional else "⟨t⟩"),
                explain,
                partial(self._facing, direction),
                direction,
                sweep=1 if is_forward != bool(direction) else -1,
            )
            for direction in self.directions
            for kind, label, explain in self.at_each_word(is_forward)
        ]

    def _facing(self, direction: int, focus: Focus) -> Focus:
        return focus._replace(unit=direction * self.layer.units + focus.unit % self.layer.units)

    def explain_sum(self, focus: Focus) -> Explanation:
        here, x, inputs = self.at(focus), self.X, self.before.unit_names
        W, U, h = here.weights["W"][here.row], here.weights["U"][here.row], here.earlier("hidden")
        used, in_U = self.places_of_ones or list(range(len(x))), here.column - len(x)
        lit = used.index(here.column) if here.column in used else None
        from_word = summed([W[used], x[used]], [inputs[j] for j in used], lit)
        from_state = summed([U, h], counting(len(h), "h"), in_U if 0 <= in_U < len(h) else None)
        if here.is_first:
            from_state = [Piece("0", "h starts as zeros")]
        of = self.gate_letters[here.gate] and f"_{self.gate_letters[here.gate]}"
        formula, terms = self.sum_of(here, of, W @ x, U @ h)
        return Explanation(
            f"{here.name}: the sum",
            f"The {here.gate_name} of unit {here.unit + 1} weighs this {self.noun}, and the state "
            "left by the one read before. Choose another gate above the picture.",
            [f"a{of}{NOW} = {formula}"],
            [
                equation(f"W{of} x{NOW}", from_word, W @ x),
                equation(f"U{of} h{here.before}", from_state, U @ h),
                equation(f"a{of}{NOW}", terms, here.now("a")[here.row]),
            ],
            self.editable_grid(focus),
        )

    def sum_of(self, here: UnitInTime, of: str, from_word: float, from_state: float) -> Working:
        return f"W{of} x{NOW} + U{of} h{here.before} + b{of}", [
            Piece(factor(from_word), "W x"),
            Piece(f"+ {factor(from_state)}", "U h"),
            Piece(f"+ {factor(here.weights['b'][here.row])}", "b"),
        ]

    def explain_output(self, focus: Focus) -> Explanation:
        here, Z = self.at(focus), self.value()
        words = f"Only the state at the end goes on, so it has to stand for the whole {self.whole}."
        if self.layer.bidirectional:
            words += f" Reading from right to left ends at the first {self.noun}."
        start = rf"h_{{{here.unit + 1}}}^{{\langle {'1' if here.direction else 'T_x'} \rangle}}"
        word = self.trace.labels[self.trace.last_read(here.direction)]
        line = equation(start, [], Z[focus.unit], word)
        return Explanation("The last step", words, [], [line], self.unit_grid(focus, {"h": Z}))

    def explain_state_gradient(self, focus: Focus) -> Explanation:
        here, nothing = self.at(focus), np.zeros(self.layer.units)
        above_line, above = [Piece("0", "only the last step")], nothing
        if self.layer.gives == "every" or here.is_last:
            above_line = self.from_above(focus)[1]
            above = self.value("upstream").reshape(-1, self.layer.units)[here.direction]
        (formula, next_line), onward = self.from_next_word(here)
        if here.is_last:
            next_line, onward = [Piece("0", f"no {self.noun} is next")], nothing
        unit, total = here.unit, here.now("hidden_gradient")
        both = [Piece(factor(above[unit]), "above"), Piece(f"+ {factor(onward[unit])}", "next")]
        columns = {"above": above, "next": onward, "∂L/∂h": total}
        if len(self.gate_letters) == 1:  # gates have a step of their own for δ
            columns["δ"] = here.now("delta")
        return Explanation(
            f"{here.name}: back in time",
            f"The state of unit {unit + 1} fed the layer above and the {self.noun} read next, so "
            "an error arrives from each.",
            [rf"{slope_of(f'h_j{NOW}')} = \mathrm{{above}} + {formula}"],
            [
                equation(r"\mathrm{above}", above_line, above[unit]),
                equation(r"\mathrm{next}", next_line, onward[unit]),
                equation(AT_STATE, both, total[unit]),
            ],
            here.grid(columns),
        )

    def from_next_word(self, here: UnitInTime) -> tuple[Working, Array]:
        """The working for this unit, and what every unit gets."""
        U, delta = here.weights["U"], here.later(self.delta_through_U(here))
        names = [n for gate in self.gate_letters for n in counting(U.shape[1], f"δ {gate}".strip())]
        line = summed([U[:, here.unit], delta], names)
        return (rf"\sum_k U_{{kj}} \delta_k{here.after}", line), delta @ U

    def delta_through_U(self, here: UnitInTime) -> Array:
        """∂L/∂(U h) at every word."""
        return here.read("delta")

    def explain_gradients(self, focus: Focus) -> Explanation:
        here = self.at(focus)
        name, column = here.parameter.name, here.parameter.index[-1]
        delta = here.read("delta") if name in ("W", "b") else self.delta_through_U(here)
        factors, term = [delta[:, here.row]], rf"\delta_i{NOW}"
        if name == "W":
            factors.append(self.trace.over_words(self.before.id)[:, column])
            term += f" x_j{NOW}"
        elif name == "U":
            factors.append(here.all_earlier("hidden")[:, column])
            term += f" h_j{here.before}"
        general = {"W": "W_{ij}", "U": "U_{ij}", "b": "b_i", "b_U": "b'_i"}[name]
        return Explanation(
            f"{here.name}: the gradients",
            f"The same weight was used at every {self.noun}, so its gradient is a sum over all "
            f"{self.trace.length} positions.",
            [rf"{slope_of(general)} = \sum_t {term}"],
            [self.gradient_line(focus, self.summed_over_words(*factors))],
            self.gradient_grid(focus, "The gradients."),
        )

    def handed_down(self, j: int) -> Working:
        W = self.weights["W"][..., j]
        delta = self.trace.recorded[self.id]["delta"][0, self.trace.word]
        return rf"\sum_i W_{{ij}} \delta_i{NOW}", summed([W, delta], ["W · δ"] * W.size)

    # The weight in focus.

    def parameter(self, focus: Focus) -> ParameterRef:
        return self.at(focus).parameter

    @property
    def weight_choices(self) -> Sequence[int]:
        return range(len(self.gate_letters) * self.at(Focus(self.id, 0)).columns)

    def parameter_symbol(self, focus: Focus) -> str:
        here, parameter = self.at(focus), self.parameter(focus)
        first = 0 if parameter.name == "W" and self.places_of_ones else 1  # words count from 0
        column = [n + first for n in parameter.index[2:]]
        parts = [self.gate_letters[here.gate], here.unit + 1, *column]
        return parameter.name.replace("_U", "'") + f"_{{{','.join(filter(None, map(str, parts)))}}}"

    def parameter_in_words(self, focus: Focus) -> str:
        here = self.at(focus)
        name, column = here.parameter.name, here.parameter.index[-1]
        unit = f"unit {here.unit + 1}" + (", reading leftward" if here.direction else "")
        if len(self.gate_letters) > 1:
            unit = f"{here.gate_name} of {unit}"
        if name == "W" and self.places_of_ones:
            return f"“{self.before.unit_names[column]}” → {unit}"
        starts = {"W": f"x {column + 1} →", "U": f"h {column + 1} →", "b": "the bias of"}
        return f"{starts.get(name, 'the second bias of')} {unit}"

    def weight_grid(self, focus: Focus, arrays: Weights, title: str) -> Grid:
        """W, U and the biases side by side, for one gate in one direction."""
        here, units = self.at(focus), self.layer.units
        inputs, labels = list(range(here.features)), counting(here.features, "W: x")
        if self.places_of_ones:
            sentence = as_tokens(self.trace)
            inputs = sentence.entries_used(here.column if here.column < here.features else None)
            labels = [f"W: {sentence.entries[place]}" for place in inputs]
        labels += [*counting(units, "U: h"), *map(plain_name, here.biases)]
        columns = [*inputs, *range(here.features, here.columns)]
        block = (here.direction, slice(here.gate * units, (here.gate + 1) * units))
        rest = [arrays[name][block] for name in ("U", *here.biases)]
        values = np.column_stack([arrays["W"][block][:, inputs], *rest])

        def focus_at(row: int, place: int) -> Focus:
            return here.moved(unit=row, column=columns[place])

        if len(self.gate_letters) > 1 or self.layer.bidirectional:
            title = f"{here.gate_name.capitalize()}{here.arrow}. {title}"
        at = (here.unit, columns.index(here.column))
        return Grid(values, counting(units, "unit"), labels, at, focus_at, title, is_tinted=True)

    def figures(self, focus: Focus) -> dict[str, float]:
        here = self.at(focus)
        forward = {"a": here.now("a")[here.row], "h": here.now("hidden")[here.unit]}
        return forward | ({"δ": here.now("delta")[here.row]} if self.trace.has_answer else {})

    def first_focus(self) -> Focus:
        _, values = self.gradients_shown(0) if self.trace.has_answer else self.values_shown(0)
        source = (self.places_of_ones or [telling(self.X)])[0]
        return Focus(self.id, telling(np.abs(values).sum(axis=0)), source)

    def following(self, focus: Focus) -> Focus:
        here, own = self.at(focus), self.places_of_ones
        if own and here.parameter.name == "W" and here.column not in own:
            return here.moved(column=own[0])
        return focus

    def direction_of(self, focus: Focus) -> int:
        return focus.unit // self.layer.units

    def values_shown(self, direction: int | None) -> Shown:
        if direction is None:
            return super().values_shown(None)
        return "h", self.trace.recorded[self.id]["hidden"][0, :, direction]

    def gradients_shown(self, direction: int | None) -> Shown:
        if direction is None:
            return super().gradients_shown(None)
        return "∂L/∂h", self.trace.recorded[self.id]["hidden_gradient"][0, :, direction]
