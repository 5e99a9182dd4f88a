"""The forward steps of convolution, pooling and the layers that go with them."""

import numpy as np

from labapp.engine.activations import ACTIVATION_LABELS
from labapp.engine.layers import Add, Convolution, Pooling
from labapp.engine.layers.batch_normalisation import EPSILON
from labapp.teaching.stepper.explanation import (
    Explanation,
    Piece,
    bracketed,
    factor,
    math,
    number,
    product,
    result,
    summed,
)
from labapp.teaching.stepper.grids import PixelNames, unit_grid, weight_grid
from labapp.teaching.stepper.notation import (
    depth,
    index_of,
    output_symbol,
    symbol,
)
from labapp.teaching.stepper.windows import patch, pixel_of
from labapp.teaching.stepper.worked import Focus, Worked

MOST_LISTED = 16


def convolve(worked: Worked, focus: Focus) -> Explanation:
    id, weights, layer = (
        focus.layer_id,
        worked.weights[focus.layer_id],
        worked.stage(focus.layer_id).layer,
    )
    assert isinstance(layer, Convolution)
    filter = pixel_of(worked, focus)[2]
    W, X = weights["W"][filter], patch(worked, focus)
    line = [math(symbol("a", index_of(worked, id, focus.unit), depth(worked, id)) + " =")]
    line += summed(
        (W * X).ravel(),
        lambda n: product(W.flat[n], X.flat[n]),
        PixelNames(W.shape, brief=True),
        focus.source,
    )
    if layer.bias:
        line.append(Piece(f"+ {factor(weights['b'][filter])}", "bias"))
    every = f", in all {W.shape[-1]} maps" if W.shape[-1] > 1 else ""
    bend = (
        f" {ACTIVATION_LABELS[layer.activation]} comes next." if layer.activation != "none" else ""
    )
    return Explanation(
        f"{worked.work.analysis.names[id]}: filter {filter + 1} at one place",
        f"The filter lies on a patch{every}. Each weight multiplies the number under it, and the "
        f"products add up to one pixel. Drag on a map to slide it.{bend}",
        layer.formulas()[:1],
        [[*line, result(worked.value(id, "a").flat[focus.unit])]],
        weight_grid(worked, focus, weights, "Double-click a weight to type another.", True),
    )


def pool(worked: Worked, focus: Focus) -> Explanation:
    id, layer = focus.layer_id, worked.stage(focus.layer_id).layer
    assert isinstance(layer, Pooling)
    window = patch(worked, focus)[..., pixel_of(worked, focus)[2]]
    values, Z = window.ravel(), worked.value(id)
    if layer.mode == "max":
        listed = np.sort(np.argsort(-values, kind="stable")[:MOST_LISTED]).tolist()
        texts = [f"{number(values[n])}," for n in listed]
        texts[0] = f"max({texts[0]}"
        texts[-1] = texts[-1].removesuffix(",") + ")"
        working = [
            Piece(text, style="lit" if n == values.argmax() else "plain")
            for n, text in zip(listed, texts, strict=True)
        ]
    else:
        working = summed(
            values, lambda n: factor(values[n]), PixelNames((*window.shape, 1), brief=True)
        )
        working = (
            [*bracketed(working), Piece(f"/ {len(values)}")] if layer.mode == "average" else working
        )
    keeps = {"max": "largest number", "average": "average", "sum": "sum"}[layer.mode]
    start = math(output_symbol(worked, id, index_of(worked, id, focus.unit)) + " =")
    return Explanation(
        f"{worked.work.analysis.names[id]}: one window",
        f"Each window of {len(window)}×{window.shape[1]} is replaced by its {keeps}, map by map.",
        layer.formulas(),
        [[start, *working, result(Z.flat[focus.unit])]],
        unit_grid(worked, focus, {"Z": Z}),
    )


def flatten(worked: Worked, focus: Focus) -> Explanation:
    id, X = focus.layer_id, worked.arriving(focus.layer_id)
    where = PixelNames(X.shape)[focus.unit] if X.ndim == 3 else ""
    return Explanation(
        "Flatten",
        f"The same {X.size:,} numbers, laid out as one list for the Dense layers. Nothing is computed.",
        lines=[
            [
                math(output_symbol(worked, id, str(focus.unit + 1))),
                result(X.flat[focus.unit], where),
            ]
        ],
        grid=unit_grid(worked, focus, {"Z": worked.value(id)}),
    )


def normalise(worked: Worked, focus: Focus) -> Explanation:
    id, unit = focus.layer_id, focus.unit
    X, normal, Z = worked.arriving(id), worked.value(id, "normalised"), worked.value(id)
    own = {name: float(each[unit % len(each)]) for name, each in worked.weights[id].items()}
    return Explanation(
        worked.work.analysis.names[id],
        "One example has no batch to be measured against, so μ and σ² are the running averages "
        "from training, as they are for every prediction.",
        worked.stage(id).layer.formulas(),
        [
            [
                math(r"\hat{X} ="),
                Piece(f"({number(X.flat[unit])} − {factor(own['mean'])})", "X − μ"),
                Piece(f"/ {number((own['variance'] + EPSILON) ** 0.5)}", "√(σ² + ε)"),
                result(normal.flat[unit]),
            ],
            [
                math("Z ="),
                Piece(product(own["gamma"], normal.flat[unit]), "γ · X̂"),
                Piece(f"+ {factor(own['beta'])}", "β"),
                result(Z.flat[unit]),
            ],
        ],
        unit_grid(worked, focus, {"X": X, "Z": Z}),
    )


def join(worked: Worked, focus: Focus) -> Explanation:
    id, stage = focus.layer_id, worked.stage(focus.layer_id)
    sources = [worked.work.analysis.names[source] for source in stage.sources]
    if isinstance(stage.layer, Add):
        values = np.array([worked.value(source).flat[focus.unit] for source in stage.sources])
        working, origin = summed(values, lambda n: factor(values[n]), sources), ""
    else:
        ends = np.cumsum([shape[-1] for shape in stage.input_shapes])
        working, origin = (
            [],
            f"from {sources[np.searchsorted(ends, focus.unit % ends[-1], 'right')]}",
        )
    start = math(
        output_symbol(worked, id, index_of(worked, id, focus.unit)) + (" =" if working else "")
    )
    return Explanation(
        worked.work.analysis.names[id],
        str(stage.layer.__doc__),
        stage.layer.formulas(),
        [[start, *working, result(worked.value(id).flat[focus.unit], origin)]],
        unit_grid(worked, focus, {"Z": worked.value(id)}),
    )
