"""One filter over a small picture, then pooling, then the sizes of a whole layer."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from labapp.engine.activations import ACTIVATION_LABELS, ACTIVATIONS
from labapp.engine.arrays import Array, NetworkWeights
from labapp.engine.layers import Activation, Context, Convolution, Pooling
from labapp.engine.shapes import Shape
from labapp.project.work import Work
from labapp.teaching.handouts.blocks import Beside, Block, Maths, Table, Text
from labapp.teaching.handouts.worksheet import (
    Exercise,
    Sheet,
    factor,
    layers_of,
    products,
    signed,
    trimmed,
)
from labapp.words import counted

FILTER_SIZES, MOST_STRIDE = (2, 3), 2
LEAST_MAP, MOST_MAP = 4, 5  # sums along a side
PIXELS, WEIGHTS, BIASES = (0, 1, 2, 3), (-2, -1, -1, 0, 0, 1, 1, 2), (1, 2)
LARGEST_SUM = 12
SIDES, CHANNELS, FILTERS = (16, 20, 28, 32), (1, 3), (4, 6, 8, 16)


class Maps(NamedTuple):
    X: Array
    W: Array
    b: float
    a: Array
    Z: Array
    P: Array
    whole_picture: Shape  # these two are for the question on sizes
    filters: int


@dataclass(frozen=True)
class ConvolutionExercise(Exercise[Maps]):
    title = "Convolution and pooling"
    teaches = Convolution

    convolution: Convolution
    pooling: Pooling

    @classmethod
    def following(cls, work: Work) -> tuple[Self, str]:
        own = next(iter(layers_of(work, Convolution).values()), None)
        own_pooling = next(iter(layers_of(work, Pooling).values()), None)
        convolution, pooling = own or Convolution(), own_pooling or Pooling()
        if convolution.activation == "none" and (later := layers_of(work, Activation)):
            convolution = convolution.changed(activation=next(iter(later.values())).activation)
        size = convolution.size if convolution.size in FILTER_SIZES else max(FILTER_SIZES)
        fitted = {
            "size": size,
            "stride": min(convolution.stride, MOST_STRIDE),
            "padding": min(convolution.padding, size // 2),
        }
        changes = [
            f"its {name} is {value}, not {getattr(convolution, name)}"
            for name, value in fitted.items()
            if value != getattr(convolution, name)
        ]
        fits = max(2, pooling.stride) <= pooling.size <= MOST_MAP - pooling.stride
        if not (fits or pooling.is_global):
            pooling = Pooling(mode=pooling.mode)
            changes.append("the pooling is 2×2 with stride 2")
        note = (
            "The sheets use one filter like those of your network's first convolution."
            if own
            else "Your network has no Convolution layer, so the sheets use the usual settings."
        )
        if changes:
            note += f" To suit a page, {'; '.join(changes)}."
        if own and not own_pooling:
            note += " Your network has no pooling, so they add the usual kind."
        return cls(convolution.changed(filters=1, **fitted), pooling), note

    def summary(self) -> str:
        side = self._picture_side
        return (
            f"{side}×{side} picture → {self.convolution.summary()} → "
            f"pooling: {self.pooling.summary()}"
        )

    @property
    def _picture_side(self) -> int:
        """Just large enough for two pooling windows each way."""
        layer, pooling = self.convolution, self.pooling
        sums = LEAST_MAP if pooling.is_global else max(LEAST_MAP, pooling.size + pooling.stride)
        return (sums - 1) * layer.stride + layer.size - 2 * layer.padding

    @property
    def _unit(self) -> float:
        """Of the weights. Whole sums would lie where a curved activation is flat or straight."""
        name = self.convolution.activation
        return 1 if name == "none" or ACTIVATIONS[name].has_corner else 0.2

    def drawn(self, random: np.random.Generator) -> Maps:
        layer, side = self.convolution, self._picture_side
        X = random.choice(PIXELS, (side, side)).astype(float)
        W = random.choice(WEIGHTS, (layer.size, layer.size)) * float(self._unit)
        b = signed(random, BIASES, 1) * float(self._unit) * layer.bias
        trace: NetworkWeights = {}
        weights = {"W": W[None, :, :, None], "b": b}
        Z, _ = layer.forward(weights, [X[None, :, :, None]], Context(trace=trace))
        P, _ = self.pooling.forward({}, [Z], Context())
        whole_side, channels, filters = (int(random.choice(n)) for n in (SIDES, CHANNELS, FILTERS))
        a, whole = trace[""]["a"][0, :, :, 0], Shape.maps(whole_side, whole_side, channels)
        return Maps(X, W, b[0], a, Z[0, :, :, 0], np.atleast_2d(P[0, ..., 0]), whole, filters)

    def _windows(self, Z: Array) -> Array:
        """(windows, numbers in each)"""
        window, step = self.pooling.window(Z.shape), self.pooling.stride
        return sliding_window_view(Z, window)[::step, ::step].reshape(-1, window[0] * window[1])

    def faults(self, numbers: Maps) -> tuple[int, ...]:
        W, a, P = numbers.W, np.round(numbers.a / self._unit), numbers.P.round(3)
        ordered = np.sort(self._windows(numbers.Z))
        is_max = self.pooling.mode == "max"
        ties = int((ordered[:, -1] - ordered[:, -2] < 0.005).sum()) if is_max else 0
        blank = int((P == 0).sum())
        one_sided = min((a > 0).mean(), (a < 0).mean()) < 0.25
        # A student who turns or transposes the filter must not get the right answer.
        symmetric = np.array_equal(W, W.T) or np.array_equal(W, W[::-1, ::-1])
        dull = len(np.unique(P)) < min(P.size, 3) or np.count_nonzero(W) <= W.size // 2
        return ties, blank, one_sided, symmetric, np.abs(a).max() > LARGEST_SUM, bool(dull)

    def blocks(self, numbers: Maps, sheet: Sheet) -> Iterator[Block]:
        layer = self.convolution
        is_whole = self.pooling.mode != "average" and layer.activation in ("none", "relu")
        yield from sheet.task(
            "Slide the filter over the picture, without turning it. Then pool the map that it "
            "makes. Rows and columns count from 0.",
            needs_rounding=not is_whole,
        )
        settings = f"The stride is {layer.stride} and the padding is {layer.padding}."
        if layer.bias:
            settings += f" The bias is b = {trimmed(numbers.b)}."
        if layer.padding and not sheet.is_key:
            settings += " First write the padding into the picture's empty border."
        yield Text(settings, "strong")
        weights = sheet.given("Filter W", *_places("i", "j", numbers.W), numbers.W)
        yield Beside([self._picture(numbers.X, sheet), weights])
        yield from self._convolved(numbers, sheet)
        yield from self._pooled(numbers, sheet)
        yield from self._sizes(numbers, sheet)

    def _picture(self, X: Array, sheet: Sheet) -> Table:
        border = self.convolution.padding
        cells = np.pad(X.astype(int).astype(str), border, constant_values="0" * sheet.is_key)
        rows = [[f"row {index}", *row] for index, row in enumerate(cells.tolist())]
        headings = ["", *(f"col {index}" for index in range(len(cells)))]
        return Table(headings, rows, "Picture X", "given")

    def _convolved(self, numbers: Maps, sheet: Sheet) -> Iterator[Block]:
        layer, a, kind = self.convolution, numbers.a, ACTIVATIONS[self.convolution.activation]
        step = layer.stride if layer.stride > 1 else ""
        formulas = [
            rf"a_{{yx}} = \sum_{{i,j}} W_{{ij}} X_{{{step}y+i,\,{step}x+j}}" + " + b" * layer.bias,
            f"Z = {kind.formula('a')}",
        ]
        tables = [sheet.answers("Sums a", *_places("y", "x", a), a)]
        if layer.activation != "none":
            formulas += [f"{kind.formula('a')} = {kind.definition}", *kind.where]
            title = f"Map Z, after {ACTIVATION_LABELS[layer.activation]}"
            tables.append(sheet.answers(title, *_places("y", "x", a), numbers.Z))
        yield Text("1. The convolution", "heading")
        yield Maths(formulas)
        yield Beside(tables)
        patches = sliding_window_view(np.pad(numbers.X, layer.padding), numbers.W.shape)
        yield from sheet.working(
            f"a({n}, {n}) = "
            + products(numbers.W.ravel(), patches[n * layer.stride, n * layer.stride].ravel())
            + f" + {factor(numbers.b)}" * layer.bias
            + f" = {trimmed(a[n, n])}"
            for n in (0, 1, len(a) - 1)
        )

    def _pooled(self, numbers: Maps, sheet: Sheet) -> Iterator[Block]:
        pooling, P = self.pooling, numbers.P
        kept = "largest number" if pooling.mode == "max" else pooling.mode
        where = f"each {pooling.size}×{pooling.size} window of Z, with stride {pooling.stride}"
        yield Text(
            f"2. Pooling: the {kept} of {'all of Z' if pooling.is_global else where}", "heading"
        )
        yield sheet.answers("Pooled map P", *_places("y", "x", P), P)
        lines = []
        for (y, x), window in zip(np.ndindex(P.shape), self._windows(numbers.Z), strict=True):
            total = " + ".join(map(factor, window))
            working = {
                "max": f"max({', '.join(map(trimmed, window))})",
                "average": f"({total}) / {len(window)}",
                "sum": total,
            }[pooling.mode]
            lines.append(f"P({y}, {x}) = {working} = {trimmed(P.item(y, x))}")
        yield from sheet.working(dict.fromkeys([lines[0], lines[-1]]))

    def _sizes(self, numbers: Maps, sheet: Sheet) -> Iterator[Block]:
        layer, picture = self.convolution.changed(filters=numbers.filters), numbers.whole_picture
        side, _, channels = picture
        map_side = layer.output_shape([picture])[0]
        parameters = sum(int(np.prod(each)) for each in layer.parameter_shapes([picture]).values())
        yield Text("3. A whole layer", "heading")
        yield Text(
            f"A layer has {layer.filters} filters with this size, stride and padding"
            f"{', each with a bias' if layer.bias else ', and no biases'}. It gets a {side}×{side} "
            f"picture with {counted(channels, 'channel')}."
        )
        columns = ["number of maps", "width of a map", "parameters"]
        sizes = np.array([[layer.filters, map_side, parameters]])
        yield sheet.answers("", ["answer"], columns, sizes)
        yield from sheet.working(
            [
                f"width = ({side} + 2 · {layer.padding} − {layer.size}) / {layer.stride} + 1, "
                f"rounded down = {map_side};  parameters = {layer.filters} · ({layer.size} · "
                f"{layer.size} · {channels}{' + 1' * layer.bias}) = {parameters}"
            ]
        )


def _places(down: str, across: str, grid: Array) -> tuple[list[str], list[str]]:
    places = range(len(grid))
    return [f"{down} = {n}" for n in places], [f"{across} = {n}" for n in places]
