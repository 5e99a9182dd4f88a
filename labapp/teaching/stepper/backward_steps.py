"""From the loss back to every weight, and the update."""

import numpy as np

from labapp.engine.activations import ACTIVATIONS, ActivationName
from labapp.engine.graph import OUTPUT
from labapp.engine.layers import Activation, Convolution, Dense, Flatten, Pooling
from labapp.teaching.stepper.explanation import (
    Explanation,
    Grid,
    Line,
    Piece,
    bracketed,
    factor,
    math,
    number,
    product,
    result,
    subscript,
    summed,
)
from labapp.teaching.stepper.forward_steps import is_off, output_names, sums_into
from labapp.teaching.stepper.grids import list_grid, names, unit_grid, weight_grid
from labapp.teaching.stepper.map_gradients import from_windows_above
from labapp.teaching.stepper.notation import (
    depth,
    index_of,
    output_symbol,
    parameter_symbol,
    slope_of,
    symbol,
    unit_symbol,
)
from labapp.teaching.stepper.worked import Focus, Worked, units_off

SLOPES: dict[ActivationName, tuple[str, str]] = {  # in words, and to hold numbers
    "none": ("With no activation, f′ is 1.", ""),
    "sigmoid": ("For the sigmoid, f′ = Z (1 − Z).", "{Z} · (1 − {Z})"),
    "tanh": ("For tanh, f′ = 1 − Z².", "1 − {Z}²"),
    "relu": ("For ReLU, f′ is 1 where a is positive, and otherwise 0.", ""),
    "leaky-relu": ("For leaky ReLU, f′ is 1 where a is positive, and otherwise 0.01.", ""),
    "gelu": ("f′ is the slope of GELU at a.", ""),
}


def output_delta(worked: Worked, focus: Focus) -> Explanation:
    k, Y, T, delta = focus.unit, worked.Y, worked.T, worked.value(OUTPUT, "delta")
    kind, last = worked.network.loss, worked.before(OUTPUT)
    is_sum = isinstance(last.layer, Dense) and last.layer.activation == "none"

    def named(index: str) -> str:
        if is_sum:
            return unit_symbol(worked, last.id, r"\delta", index)
        return slope_of(output_symbol(worked, last.id, index))

    formula, working = "Y_k - T_k", f"{number(Y[k])} − {factor(T[k])}"
    if (kind.function_name, kind.loss_name) == ("Sigmoid", "squared error"):
        formula, working = (
            "(Y_k - T_k) Y_k (1 - Y_k)",
            f"({working}) · {number(Y[k])} · (1 − {number(Y[k])})",
        )
    return Explanation(
        "The error at the output",
        "Now the way back. δ = ∂L/∂a says how fast the loss would rise if a score rose. "
        "A negative δ means that the score should be higher.",
        [f"{named('k')} = {formula}"],
        [
            [
                math(f"{named(subscript(k))} ="),
                Piece(working, output_names(worked)[k]),
                result(delta[k]),
            ]
        ],
        list_grid(focus, output_names(worked), {"Y": Y, "T": T, "δ" if is_sum else "∂L/∂Z": delta}),
    )


def from_above(worked: Worked, focus: Focus) -> tuple[str, Line]:
    """∂L/∂Z of one unit, in symbols and in numbers."""
    id, j, above = focus.layer_id, focus.unit, worked.after(focus.layer_id)
    if above and isinstance(above.layer, Convolution | Pooling):
        return from_windows_above(worked, focus, above.id)
    if above and isinstance(above.layer, Flatten):
        above = worked.after(above.id)
    if above is None or not isinstance(above.layer, Dense):
        arrived = Piece(factor(worked.value(id, "upstream").ravel()[j]), "from above")
        return rf"\frac{{\partial L}}{{\partial {output_symbol(worked, id, 'j')}}}", [arrived]
    r, W, delta = (
        depth(worked, above.id),
        worked.weights[above.id]["W"][:, j],
        worked.value(above.id, "delta"),
    )
    formula = rf"\sum_i {symbol('W', 'ij', r)} " + unit_symbol(worked, above.id, r"\delta", "i")
    return formula, summed(W * delta, lambda i: product(W[i], delta[i]), names(worked, above.id))


def hidden_delta(worked: Worked, focus: Focus) -> Explanation:
    id, j = focus.layer_id, focus.unit
    layer = worked.stage(id).layer
    assert isinstance(layer, Dense | Convolution | Activation)
    a, upstream = sums_into(worked, id), worked.value(id, "upstream")
    with np.errstate(all="ignore"):
        slopes = ACTIVATIONS[layer.activation].apply(a)[1]()
    slopes[[unit for unit in units_off(layer) if unit < len(slopes)]] = 0
    delta = worked.value(id, "delta") if "delta" in worked.trace[id] else slopes * upstream
    words, numbers = SLOPES[layer.activation]
    slope = [
        math(f"f'({unit_symbol(worked, id, 'a', index_of(worked, id, j))})"),
        result(slopes.flat[j], f"at a = {number(a.flat[j])}"),
    ]
    if is_off(worked, focus):
        words = "This unit is switched off, so nothing passes."
    elif numbers:
        slope.insert(1, Piece("= " + numbers.format(Z=factor(worked.value(id).flat[j]))))
    formula, above = from_above(worked, focus)
    start = [
        math(unit_symbol(worked, id, r"\delta", index_of(worked, id, j)) + " ="),
        Piece(f"{factor(slopes.flat[j])} ·", "f′"),
    ]
    return Explanation(
        f"{worked.work.analysis.names[id]}: its share of the error",
        (
            "A unit collects δ from the units that it feeds, through the same weights, and its "
            f"slope scales the total. {words}"
        ),
        [
            unit_symbol(worked, id, r"\delta", "j")
            + rf" = f'({unit_symbol(worked, id, 'a', 'j')})\, {formula}"
        ],
        [slope, [*start, *bracketed(above), result(delta.flat[j])]],
        unit_grid(worked, focus, {"a": a, "f′(a)": slopes, "from above": upstream, "δ": delta}),
    )


def other_layer(worked: Worked, focus: Focus) -> Explanation:
    id, j = focus.layer_id, focus.unit
    upstream = worked.value(id, "upstream")
    formula, above = from_above(worked, focus)
    return Explanation(
        f"{worked.work.analysis.names[id]}: the error passes through",
        (
            "Each output collects δ from the units that it feeds, and hands it on to the inputs "
            "it was made from."
        ),
        [f"{slope_of(output_symbol(worked, id, 'j'))} = {formula}"],
        [
            [
                math(slope_of(output_symbol(worked, id, index_of(worked, id, j))) + " ="),
                *above,
                result(upstream.flat[j]),
            ]
        ],
        unit_grid(worked, focus, {"∂L/∂Z": upstream}),
    )


def with_source(worked: Worked, focus: Focus) -> Focus:
    """A unit's bias, unless it has none."""
    return (
        focus
        if focus.name_in(worked.weights) in worked.weights[focus.layer_id]
        else focus._replace(source=0)
    )


def gradients(worked: Worked, focus: Focus) -> Explanation:
    id, i, j, r = focus.layer_id, focus.unit, focus.source or 0, depth(worked, focus.layer_id)
    source, delta, Z = worked.before(id).id, worked.value(id, "delta"), worked.arriving(id)
    weight, bias, any_delta = Focus(id, i, j), Focus(id, i), unit_symbol(worked, id, r"\delta", "i")
    formulas = [
        f"{slope_of(symbol('W', 'ij', r))} = {any_delta} {output_symbol(worked, source, 'j')}"
    ]
    lines = [
        [
            math(slope_of(parameter_symbol(worked, weight)) + " ="),
            Piece(factor(delta[i]), f"δ of {names(worked, id)[i]}"),
            Piece(f"· {factor(Z[j])}", names(worked, source)[j], "lit"),
            result(weight.of(worked.gradients)),
        ]
    ]
    if "b" in worked.weights[id]:
        formulas.append(f"{slope_of(symbol('b', 'i', r))} = {any_delta}")
        lines.append(
            [math(slope_of(parameter_symbol(worked, bias))), result(bias.of(worked.gradients))]
        )
    return Explanation(
        f"{worked.work.analysis.names[id]}: the gradients",
        "A weight's gradient is the δ where it ends, times the value where it starts.",
        formulas,
        lines,
        weight_grid(worked, focus, worked.gradients[id], "Every gradient of this layer"),
    )


def update(worked: Worked, focus: Focus) -> Explanation:
    focus = with_source(worked, focus)
    id, name = focus.layer_id, worked.work.analysis.names[focus.layer_id]
    step = [
        Piece(f"− {number(worked.rate)}", "η"),
        Piece(f"· {factor(focus.of(worked.gradients))}", "gradient"),
    ]
    line = [
        math(parameter_symbol(worked, focus) + r" \leftarrow"),
        Piece(number(focus.of(worked.weights), 6), "frozen" if worked.is_frozen(id) else "now"),
        *([] if worked.is_frozen(id) else step),
        Piece(f"= {number(focus.of(worked.updated), 6)}", style="result"),
    ]
    return Explanation(
        "The update: plain SGD, with no penalty",
        "Every weight and bias takes a small step against its gradient, for this one example.",
        [r"W \leftarrow W - \eta\, \partial L / \partial W"],
        [line],
        weight_grid(worked, focus, worked.updated[id], f"{name} after the update."),
    )


def batch_passes(worked: Worked) -> tuple[list[Worked], list[str]]:
    """Each example of a batch worked through, and what to call it."""
    noun = worked.dataset.noun
    return [type(worked)(worked.work, example) for example in worked.batch], [
        "typed in" if each.row is None else f"{noun} {each.row + 1:,}" for each in worked.batch
    ]


def batch(worked: Worked, focus: Focus) -> Explanation:
    focus = with_source(worked, focus)
    passes, labels = batch_passes(worked)
    slopes = np.array([focus.of(each.gradients) for each in passes])
    terms = bracketed(summed(slopes, lambda m: factor(slopes[m]), labels))
    weight = parameter_symbol(worked, focus)
    return Explanation(
        "A batch averages such gradients",
        f"Training does all of this for a batch of examples at once, here {len(passes)}, and steps "
        "along the mean of their gradients. No one example can then pull the weights far.",
        [r"\partial L / \partial W = \frac{1}{s} \sum_{i=1}^{s} \partial L^{(i)} / \partial W"],
        [
            [
                math(slope_of(weight) + " ="),
                *terms,
                Piece(f"/ {len(passes)}", "s"),
                result(slopes.mean()),
            ]
        ],
        Grid(
            np.column_stack([[each.loss for each in passes], slopes]), labels, ["loss", "gradient"]
        ),
    )
