"""A recurrent layer reads one word: its sums, its gates and its new hidden state."""

from labapp.engine.layers import GRU, RNN
from labapp.teaching.stepper.explanation import (
    Explanation,
    Line,
    Piece,
    factor,
    math,
    number,
    product,
    result,
    summed,
)
from labapp.teaching.stepper.grids import counting, names, unit_grid, weight_grid
from labapp.teaching.stepper.unit_in_time import UnitInTime, equation
from labapp.teaching.stepper.word_steps import NOW
from labapp.teaching.stepper.worked import Focus
from labapp.teaching.stepper.worked_sentence import WorkedSentence


def _weighed(here: UnitInTime, of_gate: str) -> tuple[list[Line], float, float]:
    """The lines for W x and U h, and what each comes to."""
    worked, W, U = here.worked, here.weights["W"][here.row], here.weights["U"][here.row]
    x, h = worked.arriving(here.id), here.earlier("hidden")
    inputs = names(worked, worked.before(here.id).id)
    used = worked.positions[here.t].tolist() if worked.looks_up(here.id) else list(range(len(x)))
    from_word = summed(
        (W * x)[used],
        lambda n: product(W[used[n]], x[used[n]]),
        [inputs[j] for j in used],
        used.index(here.column) if here.column in used else None,
    )
    lit = here.column - len(x)
    labels = [f"h {number}" for number in counting(len(h))]
    from_state = summed(
        U * h, lambda k: product(U[k], h[k]), labels, lit if 0 <= lit < len(h) else None
    )
    if here.t == worked.last_read(1 - here.way):
        from_state = [Piece("0", "h starts as zeros")]
    lines = [
        equation(f"W{of_gate} x{NOW}", from_word, W @ x),
        equation(f"U{of_gate} h{here.before}", from_state, U @ h),
    ]
    return lines, W @ x, U @ h


def weighted_sum(worked: WorkedSentence, focus: Focus) -> Explanation:
    here = UnitInTime(worked, focus)
    gate, a = here.layer.sums[here.gate], here.now("a")[here.row]
    of = "" if isinstance(here.layer, RNN) else f"_{here.letters[here.gate]}"
    lines, from_word, from_state = _weighed(here, of)
    word, bias = (
        Piece(factor(from_word), "W x"),
        Piece(f"+ {factor(here.weights['b'][here.row])}", "b"),
    )
    terms = [word, Piece(f"+ {factor(from_state)}", "U h"), bias]
    formula = f"W{of} x{NOW} + U{of} h{here.before} + b{of}"
    if isinstance(here.layer, GRU):
        second = factor(here.weights["b_U"][here.row])
        terms, formula = [*terms, Piece(f"+ {second}", "b′")], f"{formula} + b'{of}"
        if gate == "candidate":
            scaled = f"+ {number(here.gates()[0])} · ({number(from_state)} + {second})"
            terms = [word, bias, Piece(scaled, "r · (U h + b′)")]
            formula = f"W_n x{NOW} + b_n + r (U_n h{here.before} + b'_n)"
    lines.append(equation(f"a{of}{NOW}", terms, a))
    formulas = [f"a{of}{NOW} = {formula}"]
    if isinstance(here.layer, RNN):
        words = f"Unit {here.unit + 1} weighs this word, and the state left by the word before."
        formulas.append(rf"h{NOW} = \mathrm{{tanh}}(a{NOW})")
        lines.append(equation(f"h{NOW}", f"tanh({number(a)})", here.now("hidden")[here.unit]))
    else:
        words = (
            f"The {gate.replace('_', ' ')} of unit {here.unit + 1} weighs this word, and the state "
            "left by the word read before. Choose another gate above the picture."
        )
    title = "The weights. Double-click one to type another."
    grid = weight_grid(worked, focus, worked.weights[here.id], title, True)
    return Explanation(f"{here.name}: the sum", words, formulas, lines, grid)


def new_state(worked: WorkedSentence, focus: Focus) -> Explanation:
    here = UnitInTime(worked, focus)
    unit, gates, h = here.unit, here.gates(), here.now("hidden")
    lines, columns = [], {}
    for name, letter, a in zip(here.layer.sums, here.letters, here.by_gate("a"), strict=True):
        working = f"{'tanh' if name == 'candidate' else 'σ'}({number(a[unit])})"
        columns[letter] = here.now(name)
        lines.append(equation(letter, working, columns[letter][unit], name.replace("_", " ")))
    if isinstance(here.layer, GRU):
        _, z, n = gates
        words = "z says how much of the old state to keep. The candidate n makes up the rest."
        formulas = [f"h{NOW} = (1 - z) n + z h{here.before}"]
        terms = [
            Piece(f"(1 − {number(z, 6)}) · {factor(n)}", "new"),
            Piece(f"+ {product(z, here.earlier('hidden')[unit])}", "kept"),
        ]
        lines.append(equation(f"h{NOW}", terms, h[unit]))
    else:
        (i, f, o, g), c = gates, here.now("cell")
        words = "f keeps some of the old cell, i stores some of g, and o shows some of the result."
        formulas = [f"c{NOW} = f c{here.before} + i g", rf"h{NOW} = o\, \mathrm{{tanh}}(c{NOW})"]
        terms = [
            Piece(product(f, here.earlier("cell")[unit]), "kept"),
            Piece(f"+ {product(i, g)}", "stored"),
        ]
        lines.append(equation(f"c{NOW}", terms, c[unit]))
        lines.append(equation(f"h{NOW}", f"{number(o)} · tanh({number(c[unit])})", h[unit]))
        columns["c"] = c
    grid = here.grid(columns | {"h": h}, first_gate=0)
    return Explanation(f"{here.name}: gates and state", words, formulas, lines, grid)


def last_step(worked: WorkedSentence, focus: Focus) -> Explanation:
    here, Z = UnitInTime(worked, focus), worked.value(focus.layer_id)
    words = "Only the state at the end goes on, so it has to stand for the whole sentence."
    if here.layer.bidirectional:
        words += " Reading from right to left ends at the first word."
    at = "1" if here.way else "T_x"
    line = [
        math(rf"h_{{{here.unit + 1}}}^{{\langle {at} \rangle}}"),
        result(Z[focus.unit], worked.labels[worked.last_read(here.way)]),
    ]
    return Explanation("The last step", words, [], [line], unit_grid(worked, focus, {"h": Z}))
