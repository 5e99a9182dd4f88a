"""The steps of the layers that work on maps: convolution, pooling and those that go with them."""

import numpy as np

from labapp.engine.activations import ACTIVATION_LABELS
from labapp.engine.arrays import NetworkWeights
from labapp.engine.graph import INPUT
from labapp.engine.layers import Add, Convolution, Pooling
from labapp.engine.layers.batch_normalisation import EPSILON
from labapp.teaching.stepper.explanation import (
    Explanation,
    Line,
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
    parameter_symbol,
    slope_of,
    symbol,
)
from labapp.teaching.stepper.windows import padded_input, patch, pixel_of, window_of
from labapp.teaching.stepper.worked import Focus, Worked

MOST_LISTED = 16
KERNELS = {
    "Vertical edges": ((-1, 0, 1), (-2, 0, 2), (-1, 0, 1)),
    "Horizontal edges": ((-1, -2, -1), (0, 0, 0), (1, 2, 1)),
    "Outline": ((-1, -1, -1), (-1, 8, -1), (-1, -1, -1)),
    "Blur": ((1 / 9,) * 3,) * 3,
    "Sharpen": ((0, -1, 0), (-1, 5, -1), (0, -1, 0)),
}


def with_classic_filter(weights: NetworkWeights, id: str, filter: int, name: str) -> NetworkWeights:
    """The kernel lies in the filter's middle, shared evenly among its channels, with no bias."""
    arrays = {key: each.copy() for key, each in weights[id].items()}
    for each in arrays.values():
        each[filter] = 0
    size, _, channels = arrays["W"][filter].shape
    middle = slice((size - 3) // 2, (size + 3) // 2)
    arrays["W"][filter, middle, middle] = np.array(KERNELS[name])[..., None] / channels
    return weights | {id: arrays}


def raw_pixels(worked: Worked, focus: Focus) -> Explanation:
    pixels = worked.example.raw
    channels = (
        "one channel of grey" if pixels.shape[-1] == 1 else "three channels: red, green and blue"
    )
    return Explanation(
        "The picture, as numbers",
        f"{len(pixels)} rows of {pixels.shape[1]} pixels, in {channels}. 0 is black and 255 is full "
        "brightness. Step forward to follow it through the network and back.",
        lines=[[Piece(str(pixels.flat[focus.unit]), PixelNames(pixels.shape)[focus.unit])]],
        grid=unit_grid(worked, focus, {"value": pixels}),
    )


def scaled_pixels(worked: Worked, focus: Focus) -> Explanation:
    X = worked.value(INPUT)
    start = math(f"X_{{{index_of(worked, INPUT, focus.unit)}}} =")
    return Explanation(
        "The inputs X",
        "Each pixel is divided by 255, so that the network gets numbers from 0 to 1.",
        [r"X_{yxc} = \mathrm{pixel} / 255"],
        [
            [
                start,
                Piece(f"{worked.example.raw.flat[focus.unit]} / 255"),
                result(X.flat[focus.unit]),
            ]
        ],
        unit_grid(worked, focus, {"X": X}),
    )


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
    every = f", in all {W.shape[-1]} maps" * (W.shape[-1] > 1)
    bend = f" {ACTIVATION_LABELS[layer.activation]} comes next." * (layer.activation != "none")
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
        working = [
            Piece(
                "max(" * (n == listed[0]) + number(values[n]) + ",)"[n == listed[-1]],
                style="lit" if n == values.argmax() else "plain",
            )
            for n in listed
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
    start = math(output_symbol(worked, id, index_of(worked, id, focus.unit)) + " =" * bool(working))
    return Explanation(
        worked.work.analysis.names[id],
        str(stage.layer.__doc__),
        stage.layer.formulas(),
        [[start, *working, result(worked.value(id).flat[focus.unit], origin)]],
        unit_grid(worked, focus, {"Z": worked.value(id)}),
    )


def from_windows_above(worked: Worked, focus: Focus, above: str) -> tuple[str, Line]:
    """∂L/∂Z of one pixel, through every window of the next layer that it lies in."""
    layer, shape = worked.stage(above).layer, worked.stage(above).shape
    y, x, channel = pixel_of(worked, focus)
    height, width = shape[:2] if len(shape) == 3 else (1, 1)
    first = window_of(worked, Focus(above, 0))
    stride = getattr(layer, "stride", 1)
    rows = [
        (oy, i) for oy in range(height) if 0 <= (i := y - first.top - oy * stride) < first.height
    ]
    columns = [
        (ox, j) for ox in range(width) if 0 <= (j := x - first.left - ox * stride) < first.width
    ]
    places = [(oy, ox, i, j) for oy, i in rows for ox, j in columns]
    labels = PixelNames((height, width, shape[-1]), brief=True)
    pairs: list[tuple[float, float]] = []
    names = []
    for oy, ox, i, j in places:
        unit = (oy * width + ox) * shape[-1]
        if isinstance(layer, Convolution):
            W, delta = (
                worked.weights[above]["W"][:, i, j, channel],
                worked.value(above, "delta")[oy, ox],
            )
            pairs += zip(W, delta, strict=True)
            names += [labels[unit + filter] for filter in range(shape[-1])]
        else:
            assert isinstance(layer, Pooling)
            window = patch(worked, Focus(above, unit))[..., channel]
            won = window.argmax() == i * first.width + j
            share = {"max": float(won), "average": 1 / window.size, "sum": 1}[layer.mode]
            pairs.append((share, worked.value(above, "upstream").flat[unit + channel]))
            names.append(
                ("it was the largest" if won else "it was not the largest")
                if layer.mode == "max"
                else "its share"
            )
    formula = (
        r"\sum W \delta"
        if isinstance(layer, Convolution)
        else r"\sum \mathrm{share} \cdot \partial L / \partial Z"
    )
    if not pairs:
        return formula, [Piece("0", "no window covers it")]
    return formula, summed(np.prod(pairs, axis=1), lambda n: product(*pairs[n]), names)


def filter_gradients(worked: Worked, focus: Focus) -> Explanation:
    id, layer = focus.layer_id, worked.stage(focus.layer_id).layer
    assert isinstance(layer, Convolution)
    weight, bias = focus._replace(source=focus.source or 0), focus._replace(source=None)
    i, j, channel = np.unravel_index(weight.source or 0, worked.weights[id]["W"].shape[1:])
    delta = worked.value(id, "delta")[..., pixel_of(worked, focus)[2]]
    under = padded_input(worked, id)[i :: layer.stride, j :: layer.stride, channel][
        : len(delta), : delta.shape[1]
    ]
    places = PixelNames((*delta.shape, 1), brief=True)
    terms = summed((delta * under).ravel(), lambda n: product(delta.flat[n], under.flat[n]), places)
    lines = [
        [
            math(slope_of(parameter_symbol(worked, weight)) + " ="),
            *terms,
            result(weight.of(worked.gradients)),
        ]
    ]
    if layer.bias:
        lines.append(
            [
                math(slope_of(parameter_symbol(worked, bias)) + r" = \Sigma\, \delta"),
                result(bias.of(worked.gradients)),
            ]
        )
    step = layer.stride if layer.stride > 1 else ""
    return Explanation(
        f"{worked.work.analysis.names[id]}: the gradients",
        "One weight was used at every place, so its gradient adds up δ times the number under it, "
        "over the whole map.",
        [rf"{slope_of('W_{fijc}')} = \sum_{{y,x}} \delta_{{yxf}} X_{{{step}y+i,\,{step}x+j,\,c}}"],
        lines,
        weight_grid(worked, weight, worked.gradients[id], "The gradient of each weight."),
    )


def scale_gradients(worked: Worked, focus: Focus) -> Explanation:
    id, gradients = focus.layer_id, worked.gradients[focus.layer_id]
    feature = focus.unit % len(gradients["gamma"])
    above, normal = (
        worked.trace[id][name][..., feature].ravel() for name in ("upstream", "normalised")
    )
    blank = [""] * len(above)
    return Explanation(
        f"{worked.work.analysis.names[id]}: the gradients",
        "γ scaled, and β shifted, every number of this feature or map.",
        [r"\partial L / \partial \gamma = \sum \hat{X}\, \partial L / \partial Z"],
        [
            [
                math(slope_of(r"\gamma") + " ="),
                *summed(above * normal, lambda n: product(normal[n], above[n]), blank),
                result(gradients["gamma"][feature]),
            ],
            [
                math(slope_of(r"\beta") + r" = \Sigma\, \partial L / \partial Z"),
                result(gradients["beta"][feature]),
            ],
        ],
        weight_grid(worked, focus, gradients, "Every gradient of this layer"),
    )
