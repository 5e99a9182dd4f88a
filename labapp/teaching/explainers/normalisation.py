"""Batch and layer normalisation. Both end with a learned scale γ and shift β."""

import numpy as np

from labapp.engine.arrays import Array, Weights
from labapp.engine.layers.batch_normalisation import EPSILON
from labapp.project.parameters import ParameterRef
from labapp.teaching.explainers.default import BriefExplainer
from labapp.teaching.explainers.dense import whole_rows_seen
from labapp.teaching.explainers.elementwise import Elementwise
from labapp.teaching.explainers.explanation import (
    Explanation,
    Focus,
    Grid,
    Line,
    Piece,
    Step,
    Working,
    bracketed,
    equation,
    factor,
    number,
    product,
    slope_of,
    summed,
)
from labapp.teaching.explainers.grids import counting

AT_GAMMA, AT_BETA = slope_of(r"\gamma"), slope_of(r"\beta")


class Normalising(BriefExplainer):
    """A source of 0 stands for the unit's γ, and None for its β."""

    short_name, is_numbered = "Norm", False
    weight_choices = (0, None)

    @property
    def gradients_step(self) -> Step:
        return Step("gradients", self.id, "∂γ", self.explain_gradients)

    def _normalised(self, focus: Focus, mean: float, variance: float) -> list[Line]:
        normal, feature = self.value("normalised").flat[focus.unit], self._feature(focus)
        normalising = [
            Piece(f"({number(self.X.flat[focus.unit])} − {factor(mean)})", "X − μ"),
            Piece(f"/ {number((variance + EPSILON) ** 0.5)}", "√(σ² + ε)"),
        ]
        scaling = [
            Piece(product(self.weights["gamma"][feature], normal), "γ · X̂"),
            Piece(f"+ {factor(self.weights['beta'][feature])}", "β"),
        ]
        return [
            equation(r"\hat{X}", normalising, normal),
            equation(self.letter or "Z", scaling, self.value().flat[focus.unit]),
        ]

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


class BatchNormalisationExplainer(Normalising, Elementwise):
    def explain_output(self, focus: Focus) -> Explanation:
        mean, variance = (self.weights[name][self._feature(focus)] for name in ("mean", "variance"))
        return Explanation(
            self.name,
            "One example has no batch to be measured against, so μ and σ² are the running averages "
            "from training, as they are for every prediction.",
            self.layer.formulas(),
            self._normalised(focus, mean, variance),
            self.unit_grid(focus, {"X": self.X, "Z": self.value()}),
        )

    def explain_gradients(self, focus: Focus) -> Explanation:
        feature, gradients = self._feature(focus), self.trace.gradients[self.id]
        factors = [
            self.trace.recorded[self.id][n][..., feature] for n in ("normalised", "upstream")
        ]
        terms = summed(factors, [""] * factors[0].size)
        of_gamma = equation(AT_GAMMA, terms, gradients["gamma"][feature])
        every = AT_BETA + rf" = \Sigma\, {slope_of('Z')}"
        of_beta = equation(every, [], gradients["beta"][feature])
        return Explanation(
            f"{self.name}: the gradients",
            "γ scaled, and β shifted, every number of this feature or map.",
            [r"\partial L / \partial \gamma = \sum \hat{X}\, \partial L / \partial Z"],
            [of_gamma, of_beta],
            self.gradient_grid(focus),
        )


class LayerNormalisationExplainer(Normalising):
    letter = "N"
    inputs_seen = staticmethod(whole_rows_seen)

    def forward_steps(self) -> list[Step]:
        return [Step("value", self.id, "μ, σ²", self.explain_spread), *super().forward_steps()]

    def backward_steps(self) -> list[Step]:
        return [
            Step("delta", self.id, "∂N", self.explain_arriving_gradient),
            self.gradients_step,
            Step("delta", self.id, "∂X", self.explain_input_gradient),
        ]

    def _mean(self, latex: str, focus: Focus, *factors: Array) -> Line:
        terms = bracketed(summed(factors, self.unit_names, focus.unit))
        mean = np.prod(factors, axis=0).mean()
        return equation(latex, [*terms, Piece(f"/ {len(self.X)}", "n")], mean)

    def explain_spread(self, focus: Focus) -> Explanation:
        X, centred = self.X, self.X - self.X.mean()
        return Explanation(
            f"{self.name}: the mean and the variance",
            f"Both are taken over the n = {len(X)} numbers of this one vector. No other position "
            "or example plays a part.",
            [r"\mu = \frac{1}{n} \sum_j X_j", r"\sigma^2 = \frac{1}{n} \sum_j (X_j - \mu)^2"],
            [self._mean(r"\mu", focus, X), self._mean(r"\sigma^2", focus, centred, centred)],
            self.unit_grid(focus, {"X": X, "X − μ": centred}),
        )

    def explain_output(self, focus: Focus) -> Explanation:
        columns = {"X": self.X, "X̂": self.value("normalised"), "N": self.value()}
        return Explanation(
            f"{self.name}: scale and shift",
            "X̂ has mean 0 and variance 1, however large X has grown. Each unit then has a learned "
            f"scale γ and shift β. ε = {EPSILON:.5f} keeps the divisor above 0.",
            [self.layer.formulas()[0], r"N = \gamma \hat{X} + \beta"],
            self._normalised(focus, self.X.mean(), self.X.var()),
            self.unit_grid(focus, columns),
        )

    def explain_gradients(self, focus: Focus) -> Explanation:
        j, gradients = focus.unit, self.trace.gradients[self.id]
        normal, at_N = (self.trace.over_words(self.id, n)[:, j] for n in ("normalised", "upstream"))
        words, total = "γ scaled this unit, and β shifted it.", ""
        of_gamma, of_beta = [Piece(product(normal[0], at_N[0]), "X̂ · ∂L/∂N")], []
        if self.stage.shape.is_sequence:
            words += f" Each gradient is a sum over all {len(normal)} positions, which share them."
            of_gamma, of_beta = self.summed_over_words(normal, at_N), self.summed_over_words(at_N)
            total = r"\sum_t"
        arrived = slope_of(self.symbol("j"))
        return Explanation(
            f"{self.name}: the gradients",
            words,
            [
                rf"{AT_GAMMA}_j = {total} \hat{{X}}_j\, {arrived}",
                f"{AT_BETA}_j = {total} {arrived}",
            ],
            [
                equation(f"{AT_GAMMA}_{{{j + 1}}}", of_gamma, gradients["gamma"][j]),
                equation(f"{AT_BETA}_{{{j + 1}}}", of_beta, gradients["beta"][j]),
            ],
            self.gradient_grid(focus),
        )

    def explain_input_gradient(self, focus: Focus) -> Explanation:
        j, normal, at_N = focus.unit, self.value("normalised"), self.value("upstream")
        gamma, at_X = self.weights["gamma"], self.trace.handed_down(self.id, self.stage.sources[0])
        g = gamma * at_N
        working = [
            Piece(f"({number(g[j])}", "g"),
            Piece(f"− {factor(g.mean())}", "m₁"),
            Piece(f"− {product(normal[j], (g * normal).mean())})", "X̂ · m₂"),
            Piece(f"/ {number((self.X.var() + EPSILON) ** 0.5)}", "√(σ² + ε)"),
        ]
        return Explanation(
            f"{self.name}: back through the norm",
            "Each input also moved the mean and the variance. m₁, the mean of g, takes out the "
            "first effect; m₂, the mean of g X̂, the second.",
            [
                rf"g_j = \gamma_j\, {slope_of('N_j')}",
                rf"{slope_of('X_j')} = (g_j - m_1 - \hat{{X}}_j m_2) / \sqrt{{\sigma^2 + \epsilon}}",
            ],
            [
                equation(f"g_{{{j + 1}}}", product(gamma[j], at_N[j]), g[j]),
                self._mean("m_1", focus, g),
                self._mean("m_2", focus, g, normal),
                equation(slope_of(f"X_{{{j + 1}}}"), working, at_X[j]),
            ],
            self.unit_grid(focus, {"g": g, "X̂": normal, "∂L/∂X": at_X}),
        )

    def handed_down(self, j: int) -> Working:
        at_X = self.trace.handed_down(self.id, self.stage.sources[0])
        return slope_of("X_j"), [Piece(factor(at_X[j]), f"from {self.name}")]
