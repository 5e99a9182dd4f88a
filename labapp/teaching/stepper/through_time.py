"""Backpropagation through time: the error goes back word by word, and the gradients add up."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from labapp.engine.arrays import Array
from labapp.engine.layers import GRU, RNN
from labapp.teaching.stepper.explanation import (
    Explanation,
    Line,
    Piece,
    factor,
    number,
    product,
    summed,
)
from labapp.teaching.stepper.grids import weight_grid
from labapp.teaching.stepper.notation import parameter_symbol, slope_of
from labapp.teaching.stepper.unit_in_time import UnitInTime, equation
from labapp.teaching.stepper.word_steps import NOW, from_above, over_words
from labapp.teaching.stepper.worked import Focus
from labapp.teaching.stepper.worked_sentence import WorkedSentence

AT_STATE = slope_of(f"h{NOW}")


def _from_above(here: UnitInTime) -> tuple[Line, Array]:
    """The working for this unit, and what every unit gets."""
    worked, units = here.worked, here.layer.units
    if here.layer.gives == "last" and here.t != worked.last_read(here.way):
        return [Piece("0", "only the last step")], np.zeros(units)
    upstream = worked.value(here.id, "upstream").reshape(-1, units)
    return from_above(worked, here.focus), upstream[here.way]


def _from_next_word(here: UnitInTime) -> tuple[Line, Array]:
    U, delta, unit = here.weights["U"], here.later(here.delta_through_U()), here.unit
    if here.t == here.worked.last_read(here.way):
        return [Piece("0", "no word is next")], np.zeros(here.layer.units)
    labels = [
        f"δ {gate} {n + 1}" if gate else f"δ {n + 1}"
        for gate in here.letters
        for n in range(U.shape[1])
    ]
    line, total = (
        summed(U[:, unit] * delta, lambda k: product(U[k, unit], delta[k]), labels),
        delta @ U,
    )
    if isinstance(here.layer, GRU):
        z, error = (here.later(here.read(name)) for name in ("update_gate", "hidden_gradient"))
        line.append(Piece(f"+ {product(z[unit], error[unit])}", "kept by z"))
        total += z * error
    return line, total


def state_error(worked: WorkedSentence, focus: Focus) -> Explanation:
    here = UnitInTime(worked, focus)
    (above_line, above), (next_line, onward) = _from_above(here), _from_next_word(here)
    unit, error = here.unit, here.now("hidden_gradient")
    both = [Piece(factor(above[unit]), "above"), Piece(f"+ {factor(onward[unit])}", "next")]
    lines = [
        equation(r"\mathrm{above}", above_line, above[unit]),
        equation(r"\mathrm{next}", next_line, onward[unit]),
        equation(AT_STATE, both, error[unit]),
    ]
    formula = rf"{slope_of(f'h_j{NOW}')} = \mathrm{{above}} + \sum_k U_{{kj}} \delta_k{here.after}"
    words = (
        f"The state of unit {unit + 1} fed the layer above and the word read next, so an error "
        "arrives from each."
    )
    formulas, columns = [formula], {"above": above, "next": onward, "∂L/∂h": error}
    if isinstance(here.layer, GRU):
        formulas = [rf"{formula} + z{here.after} {slope_of(f'h_j{here.after}')}"]
        words += " The candidate's δ is first scaled by the reset gate."
    if isinstance(here.layer, RNN):
        columns["δ"], h = here.now("delta"), here.now("hidden")[unit]
        words += " Each word back multiplies it by U and by tanh's slope, so it can fade away."
        formulas.append(rf"\delta{NOW} = (1 - h^2)\, {AT_STATE}")
        working = f"(1 − {_bracketed(h)}²) · {factor(error[unit])}"
        lines.append(equation(rf"\delta{NOW}", working, columns["δ"][unit]))
    return Explanation(f"{here.name}: back in time", words, formulas, lines, here.grid(columns))


def _bracketed(value: float) -> str:
    """With more figures, as it is about to be taken from 1."""
    return f"({number(value, 6)})" if value < 0 else number(value, 6)


def _slope(gate: float) -> str:
    return f"{number(gate)} · (1 − {number(gate, 6)})"


def _cell_errors(here: UnitInTime) -> Array:
    """∂L/∂c at every word, which the layer hands on without keeping it."""
    errors = here.read("hidden_gradient") * here.read("output_gate")
    errors *= 1 - np.tanh(here.read("cell")) ** 2
    order, keep = list(range(len(errors)))[:: 1 if here.way else -1], here.read("forget_gate")
    for onward, t in pairwise(order):
        errors[t] += keep[onward] * errors[onward]
    return errors


def gate_errors(worked: WorkedSentence, focus: Focus) -> Explanation:
    here = UnitInTime(worked, focus)
    unit, delta, error = here.unit, here.by_gate("delta"), here.now("hidden_gradient")[here.unit]
    columns = {f"δ {letter}": each for letter, each in zip(here.letters, delta, strict=True)}
    if isinstance(here.layer, GRU):
        (r, z, n), h = here.gates(), here.earlier("hidden")[unit]
        words = "Each sum takes its share of ∂L/∂h, times the slope of its own σ or tanh."
        lines, formulas = (
            [],
            [
                rf"\delta_n = (1 - z)(1 - n^2)\, {slope_of('h')}",
                rf"\delta_z = z (1 - z)(h{here.before} - n)\, {slope_of('h')}",
                rf"\delta_r = r (1 - r)(U_n h{here.before} + b'_n)\, \delta_n",
            ],
        )
        workings = {
            2: f"(1 − {number(z, 6)}) · (1 − {_bracketed(n)}²) · {factor(error)}",
            1: f"{_slope(z)} · ({number(h, 6)} − {_bracketed(n)}) · {factor(error)}",
            0: f"{_slope(r)} · {product(here.recalled(), delta[2, unit])}",
        }
    else:
        (i, f, o, g), c, at_cell = here.gates(), here.now("cell")[unit], _cell_errors(here)
        own, keep = at_cell[here.t, unit], here.later(here.read("forget_gate"))[unit]
        words = (
            "The cell's error comes back through the forget gate alone, with no weight to shrink "
            "it. That is why an LSTM can learn from far-off words."
        )
        terms = [
            Piece(f"{number(o)} · (1 − tanh({number(c)})²) · {factor(error)}", "through h"),
            Piece(f"+ {product(keep, here.later(at_cell)[unit])}", "from the next cell"),
        ]
        lines = [equation(slope_of("c"), terms, own)]
        formulas = [
            rf"{slope_of('c')} = o (1 - \mathrm{{tanh}}^2 c)\, {slope_of('h')} + f{here.after} "
            + slope_of(f"c{here.after}"),
            rf"\delta_i = i (1 - i) g\, {slope_of('c')}",
            rf"\delta_f = f (1 - f) c{here.before} {slope_of('c')}",
            rf"\delta_o = o (1 - o) \mathrm{{tanh}}(c)\, {slope_of('h')}",
            rf"\delta_g = (1 - g^2) i\, {slope_of('c')}",
        ]
        formulas = [formulas[0], formulas[1 + here.gate]]
        workings = {
            0: f"{_slope(i)} · {product(g, own)}",
            1: f"{_slope(f)} · {product(here.earlier('cell')[unit], own)}",
            2: f"{_slope(o)} · tanh({number(c)}) · {factor(error)}",
            3: f"(1 − {_bracketed(g)}²) · {product(i, own)}",
        }
    for gate, working in workings.items():
        piece = Piece(working, style="lit" if gate == here.gate else "plain")
        lines.append(equation(rf"\delta_{here.letters[gate]}", [piece], delta[gate, unit]))
    grid = replace(here.grid(columns, first_gate=0), current=(unit, here.gate))
    return Explanation(f"{here.name}: each gate's δ", words, formulas, lines, grid)


def gradients(worked: WorkedSentence, focus: Focus) -> Explanation:
    here, name = UnitInTime(worked, focus), focus.name_in(worked.weights)
    id, column = here.id, focus.place_in(worked.weights)[-1]
    delta = here.read("delta") if name in ("W", "b") else here.delta_through_U()
    factors, term = [delta[:, here.row]], rf"\delta_i{NOW}"
    if name == "W":
        factors.append(worked.over_words(worked.before(id).id)[:, column])
        term += f" x_j{NOW}"
    elif name == "U":
        factors.append(worked.earlier(here.read("hidden"), here.way)[:, column])
        term += f" h_j{here.before}"
    words = "The same weight was used at every word, so its gradient is a sum over the words."
    if isinstance(here.layer, GRU) and here.gate == 2 and name in ("U", "b_U"):
        words, term = f"{words} Here δ is scaled by the reset gate.", f"r_i{NOW} {term}"
    general = {"W": "W_{ij}", "U": "U_{ij}", "b": "b_i", "b_U": "b'_i"}[name]
    start = slope_of(parameter_symbol(worked, focus))
    return Explanation(
        f"{here.name}: the gradients",
        words,
        [rf"{slope_of(general)} = \sum_t {term}"],
        [equation(start, over_words(worked, *factors), focus.of(worked.gradients))],
        weight_grid(worked, focus, worked.gradients[id], "The gradients."),
    )
