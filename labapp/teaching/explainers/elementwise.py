"""Layers that work number by number: activations, dropout and joins."""

import numpy as np

from labapp.engine.activations import ActivationKind
from labapp.engine.arrays import Array
from labapp.engine.plan import Stage
from labapp.teaching.explainers.default import BriefExplainer, Explainer
from labapp.teaching.explainers.explanation import (
    DELTA,
    Explanation,
    Focus,
    Piece,
    Step,
    Working,
    bracketed,
    equation,
    factor,
    number,
    result,
    summed,
    superscript,
)


class Elementwise(Explainer):
    keeps_pixels = True

    @staticmethod
    def inputs_seen(stage: Stage, mask: Array) -> list[Array]:
        return [mask.reshape(shape.sizes) for shape in stage.input_shapes]


class EndsWithActivation(Explainer):
    """The steps from a to Z, and from ∂L/∂Z back to δ."""

    @property
    def a(self) -> Array:
        return self.X

    @property
    def activation(self) -> ActivationKind:
        assert self.layer.activation_kind is not None
        return self.layer.activation_kind

    def forward_steps(self) -> list[Step]:
        return [Step("value", self.id, f"Z{superscript(self.r)}", self.explain_output)]

    def backward_steps(self) -> list[Step]:
        return [Step("delta", self.id, f"δ{superscript(self.r)}", self.explain_delta)]

    def explain_output(self, focus: Focus) -> Explanation:
        kind, a, Z, i = self.activation, self.a, self.value(), focus.unit
        working = Piece(kind.working.format(a=number(a.flat[i])))
        if i in self.layer.units_off:
            working = Piece("0", "switched off")
        formulas = [f"{self.unit_symbol('Z', 'i')} = {kind.formula(self.unit_symbol('a', 'i'))}"]
        if kind.symbol:
            formulas += [f"{kind.formula('a')} = {kind.definition}", *kind.where]
        return Explanation(
            f"{self.name}: the activation",
            kind.description,
            formulas,
            [equation(self.unit_symbol("Z", self.index_of(i)), [working], Z.flat[i])],
            self.unit_grid(focus, {"a": a, "Z": Z}),
        )

    def explain_delta(self, focus: Focus) -> Explanation:
        kind, a, upstream, j = self.activation, self.a, self.value("upstream"), focus.unit
        with np.errstate(all="ignore"):
            slopes = kind.slope(a)
            slopes[self.layer.units_off] = 0
            delta = slopes * upstream
        words, working = kind.slope_description, []
        if j in self.layer.units_off:
            words = "This unit is switched off, so nothing passes."
        elif kind.slope_working:
            working = [Piece(kind.slope_working.format(Z=factor(self.value().flat[j])))]
        (formula, above), index = self.from_above(focus), self.index_of(j)
        slope, at = f"f'({self.unit_symbol('a', index)})", f"at a = {number(a.flat[j])}"
        scaled = [Piece(f"{factor(slopes.flat[j])} ·", "f′"), *bracketed(above)]
        return Explanation(
            f"{self.name}: its share of the error",
            "A unit collects δ from the units that it feeds, through the same weights, and its "
            f"slope scales the total. {words}",
            [rf"{self.unit_symbol(DELTA, 'j')} = f'({self.unit_symbol('a', 'j')})\, {formula}"],
            [
                equation(slope, working, slopes.flat[j], at),
                equation(self.unit_symbol(DELTA, index), scaled, delta.flat[j]),
            ],
            self.unit_grid(focus, {"a": a, "f′(a)": slopes, "from above": upstream, "δ": delta}),
        )

    def corner(self, other: Explainer) -> str | None:
        assert isinstance(other, EndsWithActivation)
        crossed = (self.a > 0) != (other.a > 0)
        is_found = self.activation.has_corner and crossed.any()
        return self.unit_names[int(crossed.argmax())] if is_found else None


class ActivationExplainer(EndsWithActivation, Elementwise):
    takes_sums = True


class DropoutExplainer(Elementwise):
    is_skipped = True

    def set_up(self) -> None:
        self.own_names = self.before.own_names


class AddExplainer(BriefExplainer, Elementwise):
    short_name = "Add"

    def set_up(self) -> None:
        self.letter = "H" if self.stage.shape.is_sequence else ""

    @property
    def _is_skip(self) -> bool:
        """Whether one input is also where another input's branch began."""
        earlier: set[str] = set()
        for stage in reversed(self.trace.plan):
            if stage.id in self.stage.sources or stage.id in earlier:
                earlier.update(stage.sources)
        return not earlier.isdisjoint(self.stage.sources)

    def explain_output(self, focus: Focus) -> Explanation:
        unit, Z, sources = focus.unit, self.value(), self.sources
        sources = [each.before if each.is_skipped else each for each in sources]
        values = np.array([source.value().flat[unit] for source in sources])
        terms = summed([values], [source.name for source in sources])
        words = "Its inputs are added up, number by number."
        if self._is_skip:
            words += " One has skipped the layers between, so those only learn what to add to it."
        columns = {f"X{n}": source.value() for n, source in enumerate(sources, 1)}
        return Explanation(
            self.name,
            words,
            [f"{self.letter or 'Z'} = " + " + ".join(f"X_{n + 1}" for n in range(len(sources)))],
            [equation(self.symbol(self.index_of(unit)), terms, Z.flat[unit])],
            self.unit_grid(focus, columns | {self.label: Z}),
        )

    def explain_arriving_gradient(self, focus: Focus) -> Explanation:
        words = "A sum hands each input the whole of its gradient, unchanged"
        words += ", so the skip is a direct way back." if self._is_skip else "."
        return super().explain_arriving_gradient(focus).adding(words)

    def handed_down(self, j: int) -> Working:
        return self.handed_on(j)


def _ends(stage: Stage) -> Array:
    return np.cumsum([shape[-1] for shape in stage.input_shapes])


class ConcatenateExplainer(BriefExplainer):
    short_name, keeps_pixels = "Join", True

    def explain_output(self, focus: Focus) -> Explanation:
        shown, ends = super().explain_output(focus), _ends(self.stage)
        source = self.sources[np.searchsorted(ends, focus.unit % ends[-1], "right")]
        shown.lines[0][-1] = result(self.value().flat[focus.unit], f"from {source.name}")
        return shown

    @staticmethod
    def inputs_seen(stage: Stage, mask: Array) -> list[Array]:
        return np.split(mask, _ends(stage)[:-1], axis=-1)
