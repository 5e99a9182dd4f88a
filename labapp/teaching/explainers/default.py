"""The default explainer. It shows all that any layer holds and records, whatever the names.

Every other explainer is a subclass, which adds the working behind the numbers.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import prod
from typing import NamedTuple

import numpy as np

from labapp.engine.arrays import Array, Weights
from labapp.engine.graph import OUTPUT
from labapp.engine.plan import Stage
from labapp.engine.shapes import Shape
from labapp.project.parameters import ParameterRef, index_in
from labapp.teaching.explainers.explanation import (
    Explain,
    Explanation,
    Focus,
    Grid,
    Line,
    Piece,
    Reading,
    Step,
    StepKind,
    Working,
    equation,
    factor,
    latex_name,
    plain_name,
    slope_of,
    subscript,
    summed,
    superscript,
)
from labapp.teaching.explainers.grids import array_grid, telling
from labapp.teaching.explainers.notation import Notation

Shown = tuple[str, Array]  # a symbol, and its values with a row for each word


class Switch(NamedTuple):
    """The part of a layer that can be switched off, such as unit 3."""

    noun: str
    place: int
    off: list[int]


class Explainer(Notation):
    weighs_inputs = False  # whether `Focus.source` is also a place in its input
    keeps_pixels = False  # whether a picture that goes in is still that picture afterwards
    gradient_record = "upstream"  # the name in the trace of each unit's own gradient
    has_ties = False  # whether it picks the largest of numbers that may be equal
    stops_gradient = False  # whether the way back ends at it, with a step that says why
    takes_classic_filter = False
    follows_answer = False  # whether each position has the unit of its own answer chosen
    directions: Sequence[int | None] = (None,)  # the unrolled network has a row for each

    # The steps.

    def forward_steps(self) -> list[Step]:
        recorded = [name for name in self.trace.recorded_forward[self.id] if name != "output"]
        return [
            *self._for_each_array("weights", "", self.explain_weights),
            *self._for_each_record("value", recorded),
            Step("value", self.id, self.label, self.explain_output),
        ]

    def backward_steps(self) -> list[Step]:
        known = [*self.trace.recorded_forward[self.id], "upstream"]
        recorded = [name for name in self.trace.recorded[self.id] if name not in known]
        takers = [each for each in self.sources if "upstream" in self.trace.recorded[each.id]]
        return [
            Step("delta", self.id, f"∂{self.label}", self.explain_arriving_gradient),
            *self._for_each_record("delta", recorded),
            *self._for_each_array("gradients", "∂", self.explain_gradients),
            *(
                Step("delta", self.id, f"→ {each.name}", partial(self._explain_handed_down, each))
                for each in takers
            ),
        ]

    @property
    def gradients_step(self) -> Step:
        """One step for all its arrays."""
        return Step("gradients", self.id, f"∂W{superscript(self.r)}", self.explain_gradients)

    def _for_each_array(self, kind: StepKind, prefix: str, explain: Explain) -> list[Step]:
        return [
            Step(kind, self.id, prefix + plain_name(name), explain, partial(self._focus_on, name))
            for name in self.stage.parameter_shapes
        ]

    def _for_each_record(self, kind: StepKind, names: list[str]) -> list[Step]:
        return [
            Step(kind, self.id, plain_name(name), partial(self._explain_record, name))
            for name in names
        ]

    def explain_weights(self, focus: Focus) -> Explanation:
        parameter = self.parameter(focus)
        return Explanation(
            f"{self.name}: the weights {plain_name(parameter.name)}",
            self.layer.__doc__ or "",
            self.layer.formulas(),
            [equation(self.parameter_symbol(focus), [], parameter.value_in(self.trace.weights))],
            self.editable_grid(focus),
        )

    def _explain_record(self, name: str, focus: Focus) -> Explanation:
        return Explanation(
            f"{self.name}: {plain_name(name)}",
            "The layer works this out on the way.",
            self.layer.formulas(),
            grid=self._recorded_grid(self.id, name),
        )

    def _recorded_grid(self, id: str, name: str) -> Grid:
        values = self.trace.recorded[id][name]
        values = values[0] if values.shape[:1] == (1,) else values
        grid, trace = array_grid(values, ""), self.trace
        if self.stage.input_shapes[0].is_sequence and values.shape[:-1] == (trace.length,):
            return replace(grid, rows=trace.labels, current=(trace.word, None), has_word_rows=True)
        return grid

    def explain_output(self, focus: Focus) -> Explanation:
        Z, unit = self.value(), focus.unit
        line = equation(self.symbol(self.index_of(unit)), [], Z.flat[unit], self.unit_names[unit])
        grid = self.unit_grid(focus, {self.label: Z})
        return Explanation(self.name, self.layer.__doc__ or "", self.layer.formulas(), [line], grid)

    def explain_arriving_gradient(self, focus: Focus) -> Explanation:
        upstream, (formula, working) = self.value("upstream"), self.from_above(focus)
        start = slope_of(self.symbol(self.index_of(focus.unit)))
        words = (
            "Each output collects δ from the units that it feeds, and hands it on to the inputs "
            "it was made from."
        )
        if len(self.fed) > 1:
            words = f"This output went down {len(self.fed)} branches, so their gradients add up."
        return Explanation(
            f"{self.name}: the error passes through",
            words,
            [f"{slope_of(self.symbol('j'))} = {formula}"],
            [equation(start, working, upstream.flat[focus.unit])],
            self.unit_grid(focus, {f"∂L/∂{self.label if self.letter else 'Z'}": upstream}),
        )

    def explain_gradients(self, focus: Focus) -> Explanation:
        return Explanation(
            f"{self.name}: the gradients of {plain_name(self.parameter(focus).name)}",
            "Each says how fast the loss would rise if that weight rose. Check measures it.",
            self.layer.formulas(),
            [self.gradient_line(focus, [])],
            self.gradient_grid(focus, "The gradient of each weight."),
        )

    def _explain_handed_down(self, source: "Explainer", focus: Focus) -> Explanation:
        words = f"This is ∂L/∂{source.label}, for each number that came in from {source.name}."
        if source.after is None:
            words += f" It is the sum over all the layers that {source.name} feeds."
        grid = self._recorded_grid(source.id, "upstream")
        return Explanation(f"{self.name}: the gradient that it hands down", words, grid=grid)

    def from_above(self, focus: Focus) -> Working:
        """∂L/∂Z of one unit."""
        if (above := self.after) and (working := above.handed_down(focus.unit)):
            return working
        if len(fed := self.fed) > 1:
            shares = [self.trace.handed_down(each.id, self.id)[focus.unit] for each in fed]
            terms = summed([np.array(shares)], [f"from {each.name}" for each in fed])
            return rf"\sum_{{\text{{branches}}}} {slope_of('X_j')}", terms
        arrived = Piece(factor(self.value("upstream").flat[focus.unit]), "from above")
        return rf"\frac{{\partial L}}{{\partial {self.symbol('j')}}}", [arrived]

    def handed_down(self, j: int) -> Working | None:
        """∂L/∂X of its input's number j, if the working is known."""
        return None

    def handed_on(self, j: int) -> Working:
        """What a layer hands down if it only adds to its input."""
        arrived = Piece(factor(self.value("upstream").flat[j]), f"from {self.name}")
        return slope_of(self.symbol("j")), [arrived]

    # The weight in focus. Here, `Focus.source` counts through one array after another.

    def parameter(self, focus: Focus) -> ParameterRef:
        source, shapes = focus.source or 0, self.stage.parameter_shapes
        name = [name for name in shapes if self._start_of(name) <= source][-1]
        return ParameterRef(self.id, name, index_in(shapes[name], source - self._start_of(name)))

    def _start_of(self, name: str) -> int:
        shapes = self.stage.parameter_shapes
        return sum(map(prod, list(shapes.values())[: list(shapes).index(name)]))

    def _focus_on(self, name: str, focus: Focus) -> Focus:
        if self.parameter(focus).name == name:
            return focus
        gradients = self.trace.gradients[self.id][name]
        return focus._replace(source=self._start_of(name) + telling(gradients))

    @property
    def weight_choices(self) -> Sequence[int | None]:
        """Every value that `Focus.source` can take."""
        return range(self.stage.parameters)

    def parameter_symbol(self, focus: Focus) -> str:
        parameter = self.parameter(focus)
        return f"{latex_name(parameter.name)}_{{{subscript(*parameter.index)}}}"

    def parameter_in_words(self, focus: Focus) -> str:
        parameter = self.parameter(focus)
        return f"{plain_name(parameter.name)}{[each + 1 for each in parameter.index]}"

    def weight_grid(self, focus: Focus, arrays: Weights, title: str) -> Grid:
        """The weights around the one in focus, or anything of their shape."""
        name = self.parameter(focus).name
        grid, start = array_grid(arrays[name], f"{plain_name(name)}. {title}"), self._start_of(name)
        width = len(grid.columns)
        return replace(
            grid,
            current=divmod((focus.source or 0) - start, width),
            focus_at=lambda row, column: focus._replace(source=start + row * width + column),
        )

    def editable_grid(self, focus: Focus, title: str = "") -> Grid:
        title = title or "The weights. Double-click one to type another."
        return replace(self.weight_grid(focus, self.weights, title), is_editable=True)

    def gradient_grid(self, focus: Focus, title: str = "Every gradient of this layer") -> Grid:
        return self.weight_grid(focus, self.trace.gradients[self.id], title)

    def gradient_line(self, focus: Focus, working: Line) -> Line:
        gradient = self.parameter(focus).value_in(self.trace.gradients)
        return equation(slope_of(self.parameter_symbol(focus)), working, gradient)

    def figures(self, focus: Focus) -> dict[str, float]:
        """The numbers of the unit in focus."""
        return {self.letter or "Z": self.value().flat[focus.unit]}

    def first_focus(self) -> Focus:
        """A unit that matters to this example, since a row of zeros teaches little."""
        trace, above = self.trace, self.after
        if above and above.id == OUTPUT:
            return Focus(self.id, int((trace.T if trace.has_answer else trace.Y).argmax()))
        if "upstream" not in trace.recorded[self.id]:
            return Focus(self.id, telling(self.value()))
        if self.stage.shape.is_maps:
            return Focus(self.id, telling(self.value() * self.value("upstream")))
        return Focus(self.id, telling(self.value(self.gradient_record)))

    def fitted(self, focus: Focus) -> Focus:
        """Changed where it must be, so that it names a weight that exists."""
        return focus

    def following(self, focus: Focus) -> Focus:
        """A weight that belongs to another word gives way to the present word's own."""
        return focus

    def input_weighed(self, focus: Focus) -> int | None:
        """The place in its input that the weight in focus multiplies."""
        return focus.source if self.weighs_inputs else None

    def copied_from(self, unit: int) -> int | None:
        """The place in its input that this unit is made from, if that is a single one."""
        return unit if self.keeps_pixels and self.X.size == self.value().size else None

    def copied_to(self, place: int) -> int:
        """A unit that is made from this place in its input."""
        return place

    def direction_of(self, focus: Focus) -> int | None:
        return None

    def part_choices(self, focus: Focus) -> dict[str, Focus]:
        """Its gates or its heads."""
        return {}

    def off_switch(self, focus: Focus) -> Switch | None:
        """A layer inside a block has no settings of its own."""
        has_one = "off" in self.layer.switches and not self.stage.part_of
        return Switch("unit", focus.unit, self.layer.units_off) if has_one else None

    def corner(self, other: "Explainer") -> str | None:
        """The name of a unit that is on another side of its activation's corner in `other`."""
        return None

    # What the pictures show of it.

    def values_shown(self, direction: int | None) -> Shown:
        return self.label, self.trace.over_words(self.id)

    def sums_shown(self, focus: Focus) -> Shown:
        return self.values_shown(self.direction_of(focus))

    def gradients_shown(self, direction: int | None) -> Shown:
        return f"∂L/∂{self.label}", self.trace.over_words(self.id, "upstream")

    def shown_at(self, step: Step) -> Shown | None:
        """If one of its own steps is about other values than its sums or its output."""
        return None

    def reading(self, focus: Focus, step: Step) -> Reading | None:
        return None

    def unit_weights(self, focus: Focus, arrays: Weights) -> Array | None:
        """Those that `Focus.source` counts through, if they can be drawn as maps."""
        return None

    @property
    def drawn_as(self) -> "Explainer":
        """The layer to draw where this one is another's input."""
        return self

    @staticmethod
    def inputs_seen(stage: Stage, mask: Array) -> list[Array]:
        """For each input, the numbers that can change the outputs marked in `mask`."""
        return [np.full(shape.sizes, mask.any()) for shape in stage.input_shapes]

    @staticmethod
    def as_filters(weights: Weights, picture: Shape | None) -> Array | None:
        """(filters, height, width, channels). `picture` is given if its input still is one."""
        return None


class BriefExplainer(Explainer):
    """For a layer that takes one step each way."""

    short_name = ""

    def forward_steps(self) -> list[Step]:
        return [Step("value", self.id, self.short_name or self.label, self.explain_output)]

    def backward_steps(self) -> list[Step]:
        if self.weights:
            return [self.gradients_step]
        label = f"∂{self.short_name or self.label}"
        return [Step("delta", self.id, label, self.explain_arriving_gradient)]
