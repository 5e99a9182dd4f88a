"""The backward steps of the layers that work on maps."""

import numpy as np

from labapp.engine.layers import Convolution, Pooling
from labapp.teaching.stepper.explanation import (
    Explanation,
    Line,
    Piece,
    math,
    product,
    result,
    summed,
)
from labapp.teaching.stepper.grids import PixelNames, weight_grid
from labapp.teaching.stepper.notation import (
    parameter_symbol,
    slope_of,
)
from labapp.teaching.stepper.windows import padded_input, patch, pixel_of, window_of
from labapp.teaching.stepper.worked import Focus, Worked


def from_windows_above(worked: Worked, focus: Focus, above: str) -> tuple[str, Line]:
    """∂L/∂Z of one pixel, through every window of the next layer that it lies in."""
    layer, shape = worked.stage(above).layer, worked.stage(above).shape
    y, x, channel = pixel_of(worked, focus)
    height, width = shape[:2] if len(shape) == 3 else (1, 1)
    first = window_of(worked, Focus(above, 0))
    stride = layer.stride if isinstance(layer, Convolution | Pooling) else 1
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
            if layer.mode == "max":
                names.append("it was the largest" if won else "it was not the largest")
            else:
                names.append("its share")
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
