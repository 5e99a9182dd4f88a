"""Layers that work on maps: convolution, pooling and flattening."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from labapp.engine.arrays import Array, Weights
from labapp.engine.layers import Convolution, Pooling
from labapp.engine.maps import window_places
from labapp.engine.plan import Stage
from labapp.engine.shapes import Shape
from labapp.project.parameters import index_in
from labapp.teaching.explainers.default import BriefExplainer, Explainer
from labapp.teaching.explainers.dense import WeightedSums
from labapp.teaching.explainers.elementwise import Elementwise
from labapp.teaching.explainers.explanation import (
    Explanation,
    Focus,
    Grid,
    Line,
    Piece,
    Step,
    StepKind,
    Working,
    bracketed,
    equation,
    math,
    number,
    slope_of,
    summed,
)
from labapp.teaching.explainers.grids import PixelNames, StepNames, map_grid

MOST_LISTED = 16


class Window(NamedTuple):
    top: int
    left: int
    height: int
    width: int


class SlidingWindow(Explainer):
    """Each pixel of its output is made from one window on its padded input."""

    layer: Convolution | Pooling
    window_step: StepKind  # the step that works through one window
    padding = 0

    def set_up(self) -> None:
        self.window_size = self.layer.size, self.layer.size
        self.maps_shape = (1, 1, *self.stage.shape)[-3:]  # a flat output counts as one pixel

    def pixel(self, focus: Focus) -> tuple[int, ...]:
        """Row, column and map."""
        return index_in(self.maps_shape, focus.unit)

    def input_map(self, focus: Focus) -> int:
        return self.pixel(focus)[2]

    def window(self, focus: Focus) -> Window:
        y, x, _ = self.pixel(focus)
        return Window(y * self.layer.stride, x * self.layer.stride, *self.window_size)

    @property
    def padded_input(self) -> Array:
        return np.pad(self.X, [(self.padding, self.padding)] * 2 + [(0, 0)])

    def patch(self, focus: Focus) -> Array:
        """(height, width, channels)"""
        top, left, height, width = self.window(focus)
        return self.padded_input[top : top + height, left : left + width]

    def centred_on(self, focus: Focus, y: int, x: int, channel: int) -> Focus:
        """With its window around this number of the padded input."""
        (height, width), stride = self.window_size, self.layer.stride
        at = ((y - (height - 1) // 2) // stride, (x - (width - 1) // 2) // stride, channel)
        return focus._replace(unit=int(np.ravel_multi_index(at, self.maps_shape, mode="clip")))

    def windows_over(self, place: int) -> Iterator[tuple[int, int, int, int]]:
        """For each window that covers this number of the input: the first unit of the window's
        pixel, and the number's row, column and map in the window."""
        y, x, channel = index_in(self.X.shape, place)
        (rows, columns, maps), (height, width) = self.maps_shape, self.window_size
        for row in range(rows):
            if 0 <= (i := y + self.padding - row * self.layer.stride) < height:
                for column in range(columns):
                    if 0 <= (j := x + self.padding - column * self.layer.stride) < width:
                        yield (row * columns + column) * maps, i, j, channel


def _under_windows(stage: Stage, mask: Array, size: int, stride: int, edge: int) -> Array:
    height, width = (side + 2 * edge for side in stage.input_shapes[0][:2])
    padded = np.zeros((height, width, mask.shape[-1]), bool)
    for rows in window_places(height, size, stride):
        for columns in window_places(width, size, stride):
            padded[rows, columns] |= mask
    return padded[edge : height - edge, edge : width - edge]


class ConvolutionExplainer(WeightedSums, SlidingWindow):
    layer: Convolution
    window_step = "sum"
    inputs_of = SlidingWindow.patch

    def set_up(self) -> None:
        super().set_up()
        self.padding, self.takes_classic_filter = self.layer.padding, self.layer.size >= 3

    def input_map(self, focus: Focus) -> int:
        return (focus.source or 0) % self.X.shape[-1]

    def centred_on(self, focus: Focus, y: int, x: int, channel: int) -> Focus:
        """Another input map chooses the weight that lies on it, and the window stays."""
        if channel != self.input_map(focus):
            return focus._replace(source=(focus.source or 0) - self.input_map(focus) + channel)
        return super().centred_on(focus, y, x, self.pixel(focus)[2])

    def explain_sum(self, focus: Focus) -> Explanation:
        shape = self.weights["W"].shape[1:]
        every = f", in all {shape[-1]} maps" if shape[-1] > 1 else ""
        then = f" {self.activation.label} comes next." if self.activation.symbol else ""
        return Explanation(
            f"{self.name}: filter {self.pixel(focus)[2] + 1} at one place",
            f"The filter lies on a patch{every}. Each weight multiplies the number under it, and "
            f"the products add up to one pixel. Drag on a map to slide it.{then}",
            self.layer.formulas()[:1],
            [self.sum_line(focus, PixelNames(shape, brief=True))],
            self.editable_grid(focus, "Double-click a weight to type another."),
        )

    def explain_gradients(self, focus: Focus) -> Explanation:
        weight, stride = focus._replace(source=focus.source or 0), self.layer.stride
        filter, i, j, channel = self.parameter(weight).index
        delta = self.value("delta")[..., filter]
        under = self.padded_input[i::stride, j::stride, channel][: len(delta), : delta.shape[1]]
        terms = summed([delta, under], PixelNames((*delta.shape, 1), brief=True))
        lines = [self.gradient_line(weight, terms)]
        if self.layer.bias:
            bias = focus._replace(source=None)
            lines.append(self.gradient_line(bias, [math(r"\Sigma\, \delta")]))
        s = stride if stride > 1 else ""
        return Explanation(
            f"{self.name}: the gradients",
            "One weight was used at every place, so its gradient adds up δ times the number under "
            "it, over the whole map.",
            [rf"{slope_of('W_{fijc}')} = \sum_{{y,x}} \delta_{{yxf}} X_{{{s}y+i,\,{s}x+j,\,c}}"],
            lines,
            self.gradient_grid(weight, "The gradient of each weight."),
        )

    def handed_down(self, j: int) -> Working:
        W, delta, names = self.weights["W"], self.value("delta"), PixelNames(self.maps_shape, True)
        terms = [
            (W[filter, *within], delta.flat[first + filter], names[first + filter])
            for first, *within in self.windows_over(j)
            for filter in range(len(W))
        ]
        return r"\sum W \delta", _summed_terms(terms)

    def parameter_in_words(self, focus: Focus) -> str:
        filter, *within = (each + 1 for each in self.parameter(focus).index)
        where = "row {}, column {}, map {}".format(*within) if within else "its bias"
        return f"filter {filter}, {where}"

    def weight_grid(self, focus: Focus, arrays: Weights, title: str) -> Grid:
        """One filter on one map."""
        filter = self.pixel(focus)[2]
        grid = map_grid(focus, "source", f"Filter {filter + 1}", arrays["W"][filter])
        return replace(grid, title=f"{grid.title}. {title}")

    @staticmethod
    def inputs_seen(stage: Stage, mask: Array) -> list[Array]:
        layer = stage.layer
        assert isinstance(layer, Convolution)
        places = _under_windows(stage, mask, layer.size, layer.stride, layer.padding)
        return [np.broadcast_to(places.any(axis=-1, keepdims=True), stage.input_shapes[0].sizes)]

    @staticmethod
    def as_filters(weights: Weights, picture: Shape | None) -> Array:
        return weights["W"]


class PoolingExplainer(BriefExplainer, SlidingWindow):
    layer: Pooling
    short_name, unit_word, window_step, keeps_pixels = "Pool", "map", "value", True

    def set_up(self) -> None:
        super().set_up()
        self.window_size = self.layer.window(self.stage.input_shapes[0])
        self.has_ties = self.layer.mode == "max"

    def explain_output(self, focus: Focus) -> Explanation:
        window, Z = self.patch(focus)[..., self.input_map(focus)], self.value()
        values, mode = window.ravel(), self.layer.mode
        if mode == "max":
            listed = np.sort(np.argsort(-values, kind="stable")[:MOST_LISTED]).tolist()
            texts = [f"{number(values[n])}," for n in listed]
            texts[0] = f"max({texts[0]}"
            texts[-1] = texts[-1].removesuffix(",") + ")"
            working = [
                Piece(text, style="lit" if n == values.argmax() else "plain")
                for n, text in zip(listed, texts, strict=True)
            ]
        else:
            working = summed([values], PixelNames((*window.shape, 1), brief=True))
            if mode == "average":
                working = [*bracketed(working), Piece(f"/ {len(values)}")]
        keeps = "largest number" if mode == "max" else mode
        return Explanation(
            f"{self.name}: one window",
            f"Each window of {len(window)}×{window.shape[1]} is replaced by its {keeps}, map by map.",
            self.layer.formulas(),
            [equation(self.symbol(self.index_of(focus.unit)), working, Z.flat[focus.unit])],
            self.unit_grid(focus, {"Z": Z}),
        )

    def handed_down(self, j: int) -> Working:
        terms = []
        for first, row, column, channel in self.windows_over(j):
            window = self.patch(Focus(self.id, first))[..., channel]
            share, name = 1 / window.size if self.layer.mode == "average" else 1, "its share"
            if self.layer.mode == "max":
                share = float(window.argmax() == row * window.shape[1] + column)
                name = "it was the largest" if share else "it was not the largest"
            terms.append((share, self.value("upstream").flat[first + channel], name))
        return rf"\sum \mathrm{{share}} \cdot {slope_of('Z')}", _summed_terms(terms)

    @staticmethod
    def inputs_seen(stage: Stage, mask: Array) -> list[Array]:
        layer = stage.layer
        assert isinstance(layer, Pooling)
        if layer.is_global:
            return [np.broadcast_to(mask, stage.input_shapes[0].sizes)]
        return [_under_windows(stage, mask, layer.size, layer.stride, 0)]


def _summed_terms(terms: Sequence[tuple[float, float, str]]) -> Line:
    if not terms:
        return [Piece("0", "no window covers it")]
    first, second, names = zip(*terms, strict=True)
    return summed([np.array(first), np.array(second)], names)


class Rearranging(BriefExplainer, Elementwise):
    """The same numbers in the same order, so gradients pass back as they are."""

    def backward_steps(self) -> list[Step]:
        return []

    def handed_down(self, j: int) -> Working:
        if self.stage.input_shapes[0].is_sequence:
            j += self.trace.word * self.X.size
        return self.from_above(Focus(self.id, j))


class FlattenExplainer(Rearranging):
    short_name = "Flat"

    def set_up(self) -> None:
        shape = self.stage.input_shapes[0]
        if shape.is_maps:
            self.own_names = PixelNames(shape, brief=True)
        elif shape.is_sequence:
            self.own_names = StepNames((self.trace.length, shape[-1]), self.before.unit_names)

    @property
    def drawn_as(self) -> Explainer:
        return self.before

    def explain_output(self, focus: Focus) -> Explanation:
        Z, unit, shape = self.value(), focus.unit, self.stage.input_shapes[0]
        where = PixelNames(shape)[unit] if shape.is_maps else self.unit_names[unit]
        words = f"The same {Z.size:,} numbers, laid out as one list. Nothing is computed."
        if shape.is_sequence:
            words += f" Each {self.noun} then gets weights of its own."
        return Explanation(
            "Flatten",
            words,
            lines=[equation(self.symbol(str(unit + 1)), [], Z[unit], where)],
            grid=self.unit_grid(focus, {"Z": Z}),
        )
