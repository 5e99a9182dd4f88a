"""The pretrained network, at which the way back stops, and the scaling of its features."""

from labapp.engine.mobilenet_pass import frozen_parameters, frozen_pass
from labapp.teaching.explainers.default import BriefExplainer
from labapp.teaching.explainers.elementwise import Elementwise
from labapp.teaching.explainers.explanation import (
    Explanation,
    Focus,
    Piece,
    Step,
    Working,
    equation,
    factor,
    number,
    slope_of,
)


class PretrainedExplainer(BriefExplainer):
    letter, unit_word = "F", "feature"
    stops_gradient = True

    def backward_steps(self) -> list[Step]:
        return [Step("delta", self.id, "Stop", self.explain_arriving_gradient)]

    def explain_output(self, focus: Focus) -> Explanation:
        F, unit = self.value(), focus.unit
        maps = frozen_pass(self.trace.recorded[self.stage.sources[0]]["output"][0]).maps
        height, width, count = maps[-1].shape
        return Explanation(
            f"{self.name}: from pixels to features",
            f"Layers of convolutions turn the picture into {count} maps of {height}×{width}. The "
            f"mean of each map goes through one Dense layer, which gives {F.size:,} features. All "
            f"{frozen_parameters():,} parameters were learned beforehand, from a million "
            "photographs. To see the maps, double-click its card on Build & train.",
            [r"F = \Phi(X)"],
            [equation(self.symbol(self.index_of(unit)), [], F[unit], self.unit_names[unit])],
            self.unit_grid(focus, {"F": F}),
        )

    def explain_arriving_gradient(self, focus: Focus) -> Explanation:
        upstream, (formula, working) = self.value("upstream"), self.from_above(focus)
        start = slope_of(self.symbol(self.index_of(focus.unit)))
        return Explanation(
            f"{self.name}: the way back stops here",
            "The gradient reaches the features, but this network is frozen: none of its weights "
            "will change, so none needs a gradient. That is why each picture's features are "
            "worked out only once, and why training is so quick.",
            [f"{slope_of(self.symbol('j'))} = {formula}"],
            [equation(start, working, upstream[focus.unit])],
            self.unit_grid(focus, {"∂L/∂F": upstream}),
        )


class StandardiseExplainer(Elementwise):
    letter, unit_word = "S", "feature"

    def forward_steps(self) -> list[Step]:
        return [Step("value", self.id, self.letter, self.explain_output)]

    def backward_steps(self) -> list[Step]:
        return [Step("delta", self.id, f"∂{self.letter}", self.explain_arriving_gradient)]

    def explain_output(self, focus: Focus) -> Explanation:
        j, mean, spread = focus.unit, self.weights["mean"], self.weights["spread"]
        working = [
            Piece(f"({number(self.X[j])} − {factor(mean[j])})", "X − μ"),
            Piece(f"/ {number(spread[j])}", "σ"),
        ]
        when = (
            "They are measured when training starts. Until then, μ is 0 and σ is 1."
            if self.layer.awaits_measuring(self.weights)
            else "They were measured once, on the training rows, and do not learn."
        )
        return Explanation(
            self.name,
            f"Each feature loses its mean μ and is divided by its spread σ. {when}",
            [r"S = (X - \mu) / \sigma"],
            [equation(self.symbol(self.index_of(j)), working, self.value()[j])],
            self.unit_grid(focus, {"X": self.X, "μ": mean, "σ": spread, "S": self.value()}),
        )

    def handed_down(self, j: int) -> Working:
        formula, arrived = self.handed_on(j)
        divided = Piece(f"/ {number(self.weights['spread'][j])}", "σ")
        return rf"({formula}) / \sigma_j", [*arrived, divided]
