"""What happens at one word in each kind of recurrent layer, forward and back."""

from abc import abstractmethod
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from labapp.engine.arrays import Array
from labapp.teaching.explainers.default import Shown
from labapp.teaching.explainers.explanation import (
    NOW,
    Explanation,
    Focus,
    Line,
    Piece,
    Working,
    equation,
    factor,
    number,
    plain_name,
    product,
    slope_of,
)
from labapp.teaching.explainers.recurrent import AT_STATE, EachWord, RecurrentExplainer
from labapp.teaching.explainers.unit_in_time import UnitInTime

AT_H, AT_C = slope_of("h"), slope_of("c")
_precise = partial(factor, digits=6)  # more figures, as it is about to be taken from 1


def _slope(gate: float) -> str:
    return f"{number(gate)} · (1 − {number(gate, 6)})"


class RNNExplainer(RecurrentExplainer):
    """With no gates, one step each way holds it all."""

    gate_letters = ("",)

    def at_each_word(self, is_forward: bool) -> EachWord:
        if is_forward:
            return [("sum", "h", self.explain_sum)]
        return [("delta", "δ", self.explain_state_gradient)]

    def explain_sum(self, focus: Focus) -> Explanation:
        shown, here = super().explain_sum(focus), self.at(focus)
        a, h = here.now("a")[here.unit], here.now("hidden")[here.unit]
        shown.lines.append(equation(f"h{NOW}", f"tanh({number(a)})", h))
        words = (
            f"Unit {here.unit + 1} weighs this {self.noun}, and the state left by the one before."
        )
        formula = rf"h{NOW} = \mathrm{{tanh}}(a{NOW})"
        return replace(shown, words=words, formulas=[*shown.formulas, formula])

    def explain_state_gradient(self, focus: Focus) -> Explanation:
        shown, here = super().explain_state_gradient(focus), self.at(focus)
        h, at_h, delta = (here.now(n)[here.unit] for n in ("hidden", "hidden_gradient", "delta"))
        working = f"(1 − {_precise(h)}²) · {factor(at_h)}"
        shown.lines.append(equation(rf"\delta{NOW}", working, delta))
        words = (
            f"Each {self.noun} back multiplies it by U and by tanh's slope, so it can fade away."
        )
        return shown.adding(words, rf"\delta{NOW} = (1 - h^2)\, {AT_STATE}")


class GatedExplainer(RecurrentExplainer):
    def at_each_word(self, is_forward: bool) -> EachWord:
        if is_forward:
            return [("sum", "a", self.explain_sum), ("value", "h", self.explain_state)]
        return [("delta", "∂h", self.explain_state_gradient), ("delta", "δ", self.explain_deltas)]

    @abstractmethod
    def explain_state(self, focus: Focus) -> Explanation: ...

    @abstractmethod
    def explain_deltas(self, focus: Focus) -> Explanation: ...

    def _state(
        self, here: UnitInTime, words: str, formulas: list[str], lines: list[Line], **more: Array
    ) -> Explanation:
        """Each gate from its sum, and then the cell's own `lines`."""
        gates, columns = [], {}
        for name, letter, a in zip(
            self.layer.sums, self.gate_letters, here.by_gate("a"), strict=True
        ):
            working = f"{'tanh' if name == 'candidate' else 'σ'}({number(a[here.unit])})"
            columns[letter] = here.now(name)
            gates.append(equation(letter, working, columns[letter][here.unit], plain_name(name)))
        grid = here.grid(columns | more | {"h": here.now("hidden")}, len(gates))
        return Explanation(f"{here.name}: gates and state", words, formulas, gates + lines, grid)

    def _deltas(
        self, here: UnitInTime, words: str, formulas: list[str], lines: list[Line], **workings: str
    ) -> Explanation:
        """The cell's own `lines`, and then the working of each gate, given under its letter."""
        deltas = dict(zip(self.gate_letters, here.by_gate("delta"), strict=True))
        for letter, working in workings.items():
            piece = Piece(
                working, style="lit" if letter == self.gate_letters[here.gate] else "plain"
            )
            lines.append(equation(rf"\delta_{letter}", [piece], deltas[letter][here.unit]))
        grid = here.grid({f"δ {letter}": each for letter, each in deltas.items()}, len(deltas))
        grid = replace(grid, current=(here.unit, here.gate))
        return Explanation(f"{here.name}: each gate's δ", words, formulas, lines, grid)

    def part_choices(self, focus: Focus) -> dict[str, Focus]:
        here = self.at(focus)
        return {plain_name(name): here.moved(gate) for gate, name in enumerate(self.layer.sums)}

    def fitted(self, focus: Focus) -> Focus:
        return focus._replace(source=focus.source or 0)

    def sums_shown(self, focus: Focus) -> Shown:
        here = self.at(focus)
        return self.gate_letters[here.gate], here.read(self.layer.sums[here.gate])


class GRUExplainer(GatedExplainer):
    gate_letters = ("r", "z", "n")
    CANDIDATE = 2

    def sum_of(self, here: UnitInTime, of: str, from_word: float, from_state: float) -> Working:
        formula, (word, state, bias) = super().sum_of(here, of, from_word, from_state)
        second = factor(here.weights["b_U"][here.row])
        if here.gate != self.CANDIDATE:
            return f"{formula} + b'{of}", [word, state, bias, Piece(f"+ {second}", "b′")]
        scaled = f"+ {number(here.gates()[0])} · ({number(from_state)} + {second})"
        formula = f"W_n x{NOW} + b_n + r (U_n h{here.before} + b'_n)"
        return formula, [word, bias, Piece(scaled, "r · (U h + b′)")]

    def explain_state(self, focus: Focus) -> Explanation:
        here = self.at(focus)
        _, z, n = here.gates()
        terms = [
            Piece(f"(1 − {number(z, 6)}) · {factor(n)}", "new"),
            Piece(f"+ {product(z, here.earlier('hidden')[here.unit])}", "kept"),
        ]
        return self._state(
            here,
            "The update gate z says how much of the old state to keep. The candidate n makes up "
            "the rest.",
            [f"h{NOW} = (1 - z) n + z h{here.before}"],
            [equation(f"h{NOW}", terms, here.now("hidden")[here.unit])],
        )

    def explain_state_gradient(self, focus: Focus) -> Explanation:
        shown = super().explain_state_gradient(focus)
        return shown.adding("The candidate's δ is first scaled by the reset gate.")

    def from_next_word(self, here: UnitInTime) -> tuple[Working, Array]:
        (formula, line), total = super().from_next_word(here)
        z, at_h = (here.later(here.read(name)) for name in ("update_gate", "hidden_gradient"))
        formula += rf" + z{here.after} {slope_of(f'h_j{here.after}')}"
        kept = Piece(f"+ {product(z[here.unit], at_h[here.unit])}", "kept by z")
        return (formula, [*line, kept]), total + z * at_h

    def delta_through_U(self, here: UnitInTime) -> Array:
        delta = here.read("delta").copy()
        delta[:, self.CANDIDATE * self.layer.units :] *= here.read("reset_gate")
        return delta

    def explain_deltas(self, focus: Focus) -> Explanation:
        here = self.at(focus)
        (r, z, n), h, unit = here.gates(), here.earlier("hidden"), here.unit
        at_h, row = factor(here.now("hidden_gradient")[unit]), self.CANDIDATE * len(h) + unit
        recalled = here.weights["U"][row] @ h + here.weights["b_U"][row]
        return self._deltas(
            here,
            "Each sum takes its share of ∂L/∂h, times the slope of its own σ or tanh.",
            [
                rf"\delta_n = (1 - z)(1 - n^2)\, {AT_H}",
                rf"\delta_z = z (1 - z)(h{here.before} - n)\, {AT_H}",
                rf"\delta_r = r (1 - r)(U_n h{here.before} + b'_n)\, \delta_n",
            ],
            [],
            n=f"(1 − {number(z, 6)}) · (1 − {_precise(n)}²) · {at_h}",
            z=f"{_slope(z)} · ({number(h[unit], 6)} − {_precise(n)}) · {at_h}",
            r=f"{_slope(r)} · {product(recalled, here.now('delta')[row])}",
        )

    def explain_gradients(self, focus: Focus) -> Explanation:
        shown, here = super().explain_gradients(focus), self.at(focus)
        if here.gate != self.CANDIDATE or here.parameter.name in ("W", "b"):
            return shown
        formula = shown.formulas[0].replace(r"\sum_t", rf"\sum_t r_i{NOW}")
        return replace(shown, formulas=[formula]).adding("Here δ is scaled by the reset gate.")


class LSTMExplainer(GatedExplainer):
    gate_letters = ("i", "f", "o", "g")

    def explain_state(self, focus: Focus) -> Explanation:
        here = self.at(focus)
        i, f, o, g = here.gates()
        c, h = here.now("cell")[here.unit], here.now("hidden")[here.unit]
        terms = [
            Piece(product(f, here.earlier("cell")[here.unit]), "kept"),
            Piece(f"+ {product(i, g)}", "added"),
        ]
        return self._state(
            here,
            "The forget gate f scales the old cell, the input gate i scales the candidate g, and "
            "the output gate o scales what goes on as h.",
            [f"c{NOW} = f c{here.before} + i g", rf"h{NOW} = o\, \mathrm{{tanh}}(c{NOW})"],
            [
                equation(f"c{NOW}", terms, c),
                equation(f"h{NOW}", f"{number(o)} · tanh({number(c)})", h),
            ],
            c=here.now("cell"),
        )

    def explain_deltas(self, focus: Focus) -> Explanation:
        here = self.at(focus)
        (i, f, o, g), unit, at_cells = here.gates(), here.unit, _cell_gradients(here)
        c, at_h = number(here.now("cell")[unit]), factor(here.now("hidden_gradient")[unit])
        at_c, next_f = at_cells[here.t, unit], here.later(here.read("forget_gate"))[unit]
        terms = [
            Piece(f"{number(o)} · (1 − tanh({c})²) · {at_h}", "through h"),
            Piece(f"+ {product(next_f, here.later(at_cells)[unit])}", "from the next cell"),
        ]
        of_cell = (
            rf"{AT_C} = o (1 - \mathrm{{tanh}}^2 c)\, {AT_H} + f{here.after} {AT_C}{here.after}"
        )
        of_gates = [
            rf"\delta_i = i (1 - i) g\, {AT_C}",
            rf"\delta_f = f (1 - f) c{here.before} {AT_C}",
            rf"\delta_o = o (1 - o) \mathrm{{tanh}}(c)\, {AT_H}",
            rf"\delta_g = (1 - g^2) i\, {AT_C}",
        ]
        return self._deltas(
            here,
            "The cell's error comes back through the forget gate alone, with no weight to shrink "
            f"it. That is why an LSTM can learn from far-off {self.noun}s.",
            [of_cell, of_gates[here.gate]],
            [equation(AT_C, terms, at_c)],
            i=f"{_slope(i)} · {product(g, at_c)}",
            f=f"{_slope(f)} · {product(here.earlier('cell')[unit], at_c)}",
            o=f"{_slope(o)} · tanh({c}) · {at_h}",
            g=f"(1 − {_precise(g)}²) · {product(i, at_c)}",
        )


def _cell_gradients(here: UnitInTime) -> Array:
    """∂L/∂c at every word, which the layer hands on without recording it."""
    gradients = here.read("hidden_gradient") * here.read("output_gate")
    gradients *= 1 - np.tanh(here.read("cell")) ** 2
    order = list(range(len(gradients)))[:: 1 if here.direction else -1]
    for onward, t in pairwise(order):
        gradients[t] += here.read("forget_gate")[onward] * gradients[onward]
    return gradients
