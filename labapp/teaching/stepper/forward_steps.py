"""From the raw values to the loss."""

import numpy as np

from labapp.data.tables.encoder import NumberFeature
from labapp.data.targets import NumberTarget
from labapp.engine.activations import ACTIVATIONS, ActivationName
from labapp.engine.arrays import Array
from labapp.engine.graph import INPUT, OUTPUT
from labapp.engine.layers import Activation, Convolution, Dense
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
from labapp.teaching.stepper.worked import Focus, Worked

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


def raw_inputs(worked: Worked) -> Array:
    """A value for each input: a number as it is written, and a category as its one-hot 1 or 0."""
    encoder, raw = worked.work.tabular.encoder, worked.value(INPUT).copy()
    for feature, place, cell in zip(
        encoder.features, encoder.places, worked.example.raw, strict=True
    ):
        if isinstance(feature, NumberFeature):
            raw[place] = np.nan if cell is None else cell
    return raw


def raw_values(worked: Worked, focus: Focus) -> Explanation:
    cells = [
        Piece(
            "missing" if cell is None else cell[:24] if isinstance(cell, str) else number(cell, 7),
            name,
        )
        for name, cell in zip(
            worked.work.tabular.feature_names[:12], worked.example.raw, strict=False
        )
    ]
    return Explanation(
        "The example, as it is written",
        "Step forward to follow it through the network to a loss, and then back again to every "
        "weight's share of the blame. Click any unit or line on the way.",
        lines=[cells],
        grid=unit_grid(worked, focus, {"value": raw_inputs(worked)}),
    )


def scaled_inputs(worked: Worked, focus: Focus) -> Explanation:
    encoder, j = worked.work.tabular.encoder, focus.unit
    X, raw = worked.value(INPUT), raw_inputs(worked)
    owners = [feature for feature in encoder.features for _ in range(feature.width)]
    scaling = worked.work.tabular.choice.scaling
    centre, scale = ("mean", "spread") if scaling == "standard" else ("least", "range")
    feature, start = owners[j], math(f"X_{{{subscript(j)}}} =")
    if not isinstance(feature, NumberFeature):
        words = (
            "A category has an input for each of its values: 1 for this example's, 0 for the rest."
        )
        formula, line = "", [start, Piece(number(X[j]), names(worked, INPUT)[j], "result")]
    else:
        value = feature.fill if np.isnan(raw[j]) else raw[j]
        words = "This cell is empty, so the training rows' median stands in. " * bool(
            np.isnan(raw[j])
        )
        if scaling == "none":
            words += "Scaling is off, so the network gets the values as they are."
            formula, line = "", [start, Piece(number(X[j], 7), names(worked, INPUT)[j], "result")]
        else:
            words += (
                f"Each feature is brought to a like size, by the {centre} and {scale} of the "
                "training rows."
            )
            formula = rf"X_j = (\mathrm{{value}} - \mathrm{{{centre}}}) / \mathrm{{{scale}}}"
            line = [
                start,
                Piece(f"({number(value, 7)}", names(worked, INPUT)[j]),
                Piece(
                    f"− {number(feature.centre, 6)})"
                    if feature.centre >= 0
                    else f"+ {number(-feature.centre, 6)})",
                    centre,
                ),
                Piece(f"/ {number(feature.scale)}", scale),
                result(X[j]),
            ]
    used = [
        (f.centre, f.scale) if isinstance(f, NumberFeature) else (np.nan, np.nan) for f in owners
    ]
    columns = {"value": raw, centre: np.array(used)[:, 0], scale: np.array(used)[:, 1], "X": X}
    if scaling == "none":
        columns = {"X": X}
    return Explanation(
        "The inputs X",
        words,
        [formula] if formula else [],
        [line],
        unit_grid(worked, focus, columns),
    )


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
    skipped = " Dropout is off here." * (source != worked.stage(id).sources[0])
    return Explanation(
        f"{worked.work.analysis.names[id]}: the weighted sums",
        (f"Each unit weighs every input and adds them up{', with its bias' * has_bias}.{skipped}"),
        [formula + f" + {symbol('b', 'i', r)}" * has_bias],
        [line],
        weight_grid(worked, focus, weights, "The weights. Double-click one to type another.", True),
    )


def sums_into(worked: Worked, id: str) -> Array:
    """What a Dense or an Activation layer bends."""
    return worked.value(id, "a") if "a" in worked.trace[id] else worked.arriving(id)


def is_off(worked: Worked, focus: Focus) -> bool:
    return focus.unit in getattr(worked.stage(focus.layer_id).layer, "off", ())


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
    if output_formulas := getattr(layer, "output_formulas", None):
        arriving = worked.arriving(id)
        formula = output_formulas(len(arriving))[i]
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
        words += (
            f" These are large, so {number(shift)} is first taken from each, which changes nothing."
            * bool(shift)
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
            lines.append([*undone, result(float(target.decode(Y)), target.name)])
    grid = list_grid(focus, labels, columns)
    return Explanation(f"{loss.function_name}: the output Y", words, loss.formulas[:1], lines, grid)


def output_names(worked: Worked) -> list[str]:
    return worked.dataset.output_names(len(worked.Y))


def loss(worked: Worked, focus: Focus) -> Explanation:
    Y, T, kind, target = worked.Y, worked.T, worked.network.loss, worked.dataset.target
    labels, lines = output_names(worked), []
    if kind.loss_name == "squared error":
        words = "The further Y is from the true answer T, the larger the loss."
        working = [Piece(f"½ · ({number(Y[0])} − {factor(T[0])})²")]
        if isinstance(target, NumberTarget) and (target.centre, target.scale) != (0, 1):
            scaled = (
                f"({number(worked.example.answer or 0, 7)} − {factor(target.centre)}) / "
                f"{number(target.scale)}"
            )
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
