"""Layers that work number by number: activations, dropout, batch normalisation and joins."""

import numpy as np

from labapp.engine.activations import ActivationKind
from labapp.engine.arrays import Array, Weights
from labapp.engine.layers.batch_normalisation import EPSILON
from labapp.engine.plan import Stage
from labapp.project.parameters import ParameterRef
from labapp.teaching.explainers.default import BriefExplainer, Explainer
from labapp.teaching.explainers.explanation import (
    DELTA,
    Explanation,
    Focus,
    Grid,
    Piece,
    Step,
    bracketed,
    equation,
    factor,
    number,
    product,
    result,
    slope_of,
    summed,
    superscript,
)
from labapp.teaching.explainers.grids import counting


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


class BatchNormalisationExplainer(BriefExplainer, Elementwise):
    """A source of 0 stands for the unit's γ, and None for its β."""

    short_name, is_numbered = "Norm", False
    weight_choices = (0, None)

    def backward_steps(self) -> list[Step]:
        return [Step("gradients", self.id, "∂γ", self.explain_gradients)]

    def explain_output(self, focus: Focus) -> Explanation:
        X, Z, normal = self.X, self.value(), self.value("normalised").flat[focus.unit]
        own = {name: each[self._feature(focus)] for name, each in self.weights.items()}
        normalising = [
            Piece(f"({number(X.flat[focus.unit])} − {factor(own['mean'])})", "X − μ"),
            Piece(f"/ {number((own['variance'] + EPSILON) ** 0.5)}", "√(σ² + ε)"),
        ]
        scaling = [
            Piece(product(own["gamma"], normal), "γ · X̂"),
            Piece(f"+ {factor(own['beta'])}", "β"),
        ]
        return Explanation(
            self.name,
            "One example has no batch to be measured against, so μ and σ² are the running averages "
            "from training, as they are for every prediction.",
            self.layer.formulas(),
            [equation(r"\hat{X}", normalising, normal), equation("Z", scaling, Z.flat[focus.unit])],
            self.unit_grid(focus, {"X": X, "Z": Z}),
        )

    def explain_gradients(self, focus: Focus) -> Explanation:
        feature, gradients = self._feature(focus), self.trace.gradients[self.id]
        factors = [
            self.trace.recorded[self.id][n][..., feature] for n in ("normalised", "upstream")
        ]
        terms = summed(factors, [""] * factors[0].size)
        of_gamma = equation(slope_of(r"\gamma"), terms, gradients["gamma"][feature])
        every = slope_of(r"\beta") + rf" = \Sigma\, {slope_of('Z')}"
        of_beta = equation(every, [], gradients["beta"][feature])
        return Explanation(
            f"{self.name}: the gradients",
            "γ scaled, and β shifted, every number of this feature or map.",
            [r"\partial L / \partial \gamma = \sum \hat{X}\, \partial L / \partial Z"],
            [of_gamma, of_beta],
            self.gradient_grid(focus),
        )

    def _feature(self, focus: Focus) -> int:
        return focus.unit % self.stage.shape[-1]

    def parameter(self, focus: Focus) -> ParameterRef:
        name = "beta" if focus.source is None else "gamma"
        return ParameterRef(self.id, name, (self._feature(focus),))

    def parameter_in_words(self, focus: Focus) -> str:
        which = "shift" if focus.source is None else "scale"
        return f"the {which} of feature {self._feature(focus) + 1}"

    def weight_grid(self, focus: Focus, arrays: Weights, title: str) -> Grid:
        values, feature = np.column_stack([arrays["gamma"], arrays["beta"]]), self._feature(focus)

        def focus_at(row: int, column: int) -> Focus:
            return Focus(self.id, focus.unit - feature + row, self.weight_choices[column])

        rows, at = counting(len(values)), (feature, int(focus.source is None))
        return Grid(values, rows, ["γ", "β"], at, focus_at, title, is_tinted=True)


class AddExplainer(BriefExplainer, Elementwise):
    short_name = "Add"

    def explain_output(self, focus: Focus) -> Explanation:
        shown, unit = super().explain_output(focus), focus.unit
        values = np.array([source.value().flat[unit] for source in self.sources])
        terms = summed([values], [source.name for source in self.sources])
        shown.lines[0] = equation(self.symbol(self.index_of(unit)), terms, self.value().flat[unit])
        return shown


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
