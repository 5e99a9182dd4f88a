"""From the inputs to the loss."""

import numpy as np

from labapp.data.targets import NumberTarget
from labapp.engine.activations import ACTIVATIONS, ActivationName
from labapp.engine.arrays import Array
from labapp.engine.graph import OUTPUT
from labapp.engine.layers import Activation, Basis, Convolution, Dense
from labapp.tasks import task_of
from labapp.teaching.stepper.explanation import (
    Explanation,
    Piece,
    factor,
    math,
    number,
    product,
    result,
    subscript,
    summed,
)
from labapp.teaching.stepper.grids import list_grid, names, unit_grid, weight_grid
from labapp.teaching.stepper.notation import (
    depth,
    index_of,
    output_label,
    output_symbol,
    symbol,
    unit_symbol,
)
from labapp.teaching.stepper.worked import Focus, Worked, units_off

BENDS: dict[ActivationName, tuple[str, str, str]] = {  # in words, in LaTeX, and to hold numbers
    "none": ("With no activation, the sum passes on unchanged.", "a", "{a}"),
    "sigmoid": (
        "The sigmoid squeezes each sum to between 0 and 1.",
        r"\frac{e^a}{1 + e^a}",
        "σ({a})",
    ),
    "tanh": (
        "tanh squeezes each sum to between −1 and 1.",
        r"\frac{e^a - e^{-a}}{e^a + e^{-a}}",
        "tanh({a})",
    ),
    "relu": (
        "ReLU keeps a positive sum, and turns a negative one into 0.",
        r"\max(0, a)",
        "max(0, {a})",
    ),
    "leaky-relu": (
        "Leaky ReLU keeps a positive sum, and a hundredth of a negative one.",
        r"\max(0.01 a, a)",
        "max(0.01 · ({a}), {a})",
    ),
    "gelu": (
        "GELU is a ReLU with its corner rounded off.",
        r"\tfrac{a}{2}(1 + \tanh(0.7979 (a + 0.044715 a^3)))",
        "GELU({a})",
    ),
}


def weighted_sum(worked: Worked, focus: Focus) -> Explanation:
    id, i, r = focus.layer_id, focus.unit, depth(worked, focus.layer_id)
    weights, X, source = worked.weights[id], worked.arriving(id), worked.before(id).id
    W, has_bias = weights["W"][i], "b" in weights
    line = [math(unit_symbol(worked, id, "a", subscript(i)) + " =")]
    line += summed(W * X, lambda j: product(W[j], X[j]), names(worked, source), focus.source)
    if has_bias:
        line.append(Piece(f"+ {factor(weights['b'][i])}", "bias"))
    line.append(result(worked.value(id, "a")[i]))
    term = symbol("W", "ij", r) + output_symbol(worked, source, "j")
    formula = rf"{unit_symbol(worked, id, 'a', 'i')} = \sum_j {term}"
    words = "Each unit weighs every input and adds them up"
    if has_bias:
        words += ", with its bias"
        formula += f" + {symbol('b', 'i', r)}"
    if source != worked.stage(id).sources[0]:
        words += ". Dropout is off here"
    return Explanation(
        f"{worked.work.analysis.names[id]}: the weighted sums",
        f"{words}.",
        [formula],
        [line],
        weight_grid(worked, focus, weights, "The weights. Double-click one to type another.", True),
    )


def sums_into(worked: Worked, id: str) -> Array:
    """What a Dense or an Activation layer bends."""
    return worked.value(id, "a") if "a" in worked.trace[id] else worked.arriving(id)


def is_off(worked: Worked, focus: Focus) -> bool:
    return focus.unit in units_off(worked.stage(focus.layer_id).layer)


def bend(worked: Worked, focus: Focus) -> Explanation:
    id, i = focus.layer_id, focus.unit
    layer = worked.stage(id).layer
    assert isinstance(layer, Dense | Convolution | Activation)
    kind, (words, definition, numbers) = ACTIVATIONS[layer.activation], BENDS[layer.activation]
    a, Z = sums_into(worked, id), worked.value(id)
    working = (
        Piece("0", "switched off")
        if is_off(worked, focus)
        else Piece(numbers.format(a=number(a.flat[i])))
    )
    return Explanation(
        f"{worked.work.analysis.names[id]}: the activation",
        words,
        [
            f"{unit_symbol(worked, id, 'Z', 'i')} = {kind.formula(unit_symbol(worked, id, 'a', 'i'))}",
            f"{kind.formula('a')} = {definition}",
        ][: 1 + bool(kind.symbol)],
        [
            [
                math(unit_symbol(worked, id, "Z", index_of(worked, id, i)) + " ="),
                working,
                result(Z.flat[i]),
            ]
        ],
        unit_grid(worked, focus, {"a": a, "Z": Z}),
    )


def other_layer(worked: Worked, focus: Focus) -> Explanation:
    """Serves any kind of layer that has no step of its own."""
    id, i = focus.layer_id, focus.unit
    layer, output = worked.stage(id).layer, worked.value(id).ravel()
    line = [math(output_symbol(worked, id, subscript(i))), result(output[i], names(worked, id)[i])]
    if isinstance(layer, Basis):
        arriving = worked.arriving(id)
        formula = layer.output_formulas(len(arriving))[i]
        line.insert(1, math(f"= {formula}"))
        used = [
            j
            for j in range(len(arriving))
            if f"X_{j + 1}" in formula or f"X_{{{j + 1}}}" in formula
        ]
        given = [
            piece
            for j in used[:6]
            for piece in (math(f"X_{{{j + 1}}}"), Piece(f"= {number(arriving[j])}"))
        ]
        lines = [given, line]
    else:
        lines = [line]
    grid = unit_grid(worked, focus, {output_label(worked, id): output})
    return Explanation(
        worked.work.analysis.names[id], str(layer.__doc__), layer.formulas(), lines, grid
    )


def output(worked: Worked, focus: Focus) -> Explanation:
    k, a, Y = focus.unit, worked.value(OUTPUT, "a"), worked.Y
    loss, target, labels = worked.network.loss, worked.dataset.target, output_names(worked)
    columns = {"a": a, "Y": Y}
    if loss.function_name == "Softmax":
        words = (
            "Softmax makes every score positive, then shares out a total of 1 among the classes."
        )
        shift = a.max() if np.abs(a).max() > 20 else 0
        if shift:
            words += (
                f" These are large, so {number(shift)} is first taken from each, which changes "
                "nothing."
            )
        powers = np.exp(a - shift)
        below = summed(powers, lambda j: number(powers[j]), labels, k)
        lines = [
            [math(r"\textstyle\sum_i \exp(a_i) ="), *below, result(powers.sum())],
            [
                math(f"Y_{{{subscript(k)}}} ="),
                Piece(f"exp({number(a[k] - shift)})", labels[k]),
                Piece(f"/ {number(powers.sum())}"),
                result(Y[k]),
            ],
        ]
        columns = {"a": a, "exp": powers, "Y": Y}
    elif loss.function_name == "Sigmoid":
        words = f"The sigmoid turns the one score into the probability of {labels[0]}."
        lines = [
            [math("Y ="), Piece(f"exp({number(a[0])}) / (1 + exp({number(a[0])}))"), result(Y[0])]
        ]
    else:
        words, lines = "The last sum is the prediction itself.", [[math("Y"), result(Y[0])]]
        if isinstance(target, NumberTarget) and (target.centre, target.scale) != (0, 1):
            words += " It is on the scale that the network learns on; the second line undoes that."
            undone = [
                Piece(product(Y[0], target.scale), "Y · spread"),
                Piece(f"+ {factor(target.centre)}", "mean"),
            ]
            lines.append([*undone, result(float(worked.work.task.decode(Y)), target.name)])
    grid = list_grid(focus, labels, columns)
    return Explanation(f"{loss.function_name}: the output Y", words, loss.formulas[:1], lines, grid)


def output_names(worked: Worked) -> list[str]:
    return task_of(worked.dataset).output_names(len(worked.Y))


def missing_answer(worked: Worked, focus: Focus) -> Explanation:
    words = "The loss, the gradients and the update all need the true answer T. "
    if worked.dataset.per_word:
        words += (
            "Click a true tag, in the top row, to set it. The other words then start as "
            f"{worked.dataset.classes[0]}."
        )
    else:
        words += "Only you know it for this example: set it on the left."
    grid = list_grid(focus, output_names(worked), {"Y": worked.Y})
    return Explanation("No true answer yet", words, grid=grid)


def loss(worked: Worked, focus: Focus) -> Explanation:
    Y, T, kind, target = worked.Y, worked.T, worked.network.loss, worked.dataset.target
    labels, lines = output_names(worked), []
    if kind.loss_name == "squared error":
        words = "The further Y is from the true answer T, the larger the loss."
        working = [Piece(f"½ · ({number(Y[0])} − {factor(T[0])})²")]
        if isinstance(target, NumberTarget) and (target.centre, target.scale) != (0, 1):
            answer = worked.example.answer
            assert answer is not None
            scaled = f"({number(answer, 7)} − {factor(target.centre)}) / {number(target.scale)}"
            lines.append([math("T ="), Piece(scaled, f"{target.name}, scaled"), result(T[0])])
    elif kind.function_name == "Softmax":
        k = int(T.argmax())
        words = (
            "T is 1 for the true class and 0 for the rest, so only the true class's probability "
            "counts."
        )
        working = [Piece(f"−ln({number(Y[k], 6)})", labels[k])]
    else:
        words = f"T is {T[0]:g} here, so only one of the two terms counts."
        working = [Piece(f"−ln({number(Y[0], 6)})" if T[0] else f"−ln(1 − {number(Y[0], 6)})")]
    lines.append([math("L ="), *working, result(worked.loss)])
    grid = list_grid(focus, labels, {"Y": Y, "T": T})
    return Explanation(f"The loss: {kind.loss_name}", words, kind.formulas[1:], lines, grid)
