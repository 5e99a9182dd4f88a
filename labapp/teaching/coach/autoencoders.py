"""Judges an autoencoder, against PCA with as many numbers as its code."""

import math
from functools import cached_property

from labapp.engine.arrays import Array
from labapp.engine.halves import code_of
from labapp.engine.plan import Stage
from labapp.project.reconstruction_templates import autoencoder
from labapp.tasks import scoring
from labapp.tasks.reconstruction import PCA
from labapp.teaching.coach import fixes
from labapp.teaching.coach.case import Case
from labapp.teaching.coach.verdict import Fix, Verdict
from labapp.words import counted

SLIGHT = 0.03  # a share of an error, or of the error that the mean picture or row makes


class AutoencoderCase(Case):
    @property
    def targets(self) -> Array:
        return self.task.targets(self.rows)[0]

    @property
    def usual_penalty(self) -> float:
        return max(super().usual_penalty, autoencoder(self.dataset)[1].l2)

    @cached_property
    def code(self) -> Stage | None:
        return code_of(self.plan)

    @property
    def feature_layers(self) -> list[Stage]:
        """The code is narrow on purpose, and needs no activation."""
        return [stage for stage in self.hidden if not self.code or stage.shape != self.code.shape]

    @property
    def gap(self) -> float:
        """A few odd held-out examples raise PCA's error too, and that part is only luck."""
        pca = self.baselines[-1]
        luck = 0 if self.can_drift else max(0, self.gain(pca.score, pca.held_out))
        return super().gap - luck

    @cached_property
    def pca_score(self) -> float:
        """As on the Test page. NaN if there is none, or until the run is over."""
        rivals = scoring.baselines(self.task, self.dataset.split.held_out) if self.is_over else {}
        return rivals[PCA].score if PCA in rivals else math.nan

    @property
    def notes(self) -> list[str]:
        if math.isnan(self.pca_score):
            return []
        said = [
            f"On held-out {self.noun}s the network scores "
            f"{self.metric.named(self.held_out.score)}, and PCA with "
            f"{counted(self.task.policy.code_size, 'number')} {self.metric.named(self.pca_score)}."
        ]
        if self.is_level_with_pca:
            said.append(
                "PCA is the best that a linear encoder and decoder can do. To beat it takes "
                f"activations, a curved pattern in the data, and enough {self.noun}s to learn it."
            )
        return said

    @property
    def is_level_with_pca(self) -> bool:
        return self.held_out.score > (1 - SLIGHT) * self.pca_score

    @property
    def all_clear(self) -> str:
        if self.is_level_with_pca:
            return "The network is no better than PCA, but the coach finds nothing wrong with it."
        return super().all_clear


def no_bottleneck(case: AutoencoderCase) -> Verdict | None:
    inputs, code = math.prod(case.dataset.input_shape), case.code
    if code and math.prod(code.shape) < inputs:
        return None
    seen, fix = "The input can reach the output without passing through a hidden layer.", None
    if code:
        name, units = case.names[code.card], min(2, inputs - 1)
        seen = (
            f"The narrowest layer, {name}, holds {counted(math.prod(code.shape), 'number')}, and "
            f"the input has {inputs:,}."
        )
        if code in case.hidden and units:
            narrower = fixes.layers([code.id], units=units, activation="none")
            fix = Fix(f"Narrow {name} to {counted(units, 'unit')}", narrower, aims_higher=False)
    elif case.hidden:
        seen = "A wire goes around each hidden layer, so nothing has to pass through one."
    why = (
        "A low error then shows nothing. Only a narrow code, or noise on the input, makes a "
        "network find the patterns in its data."
    )
    headline = "No layer is narrow, so the network can simply copy its input."
    return Verdict("no bottleneck", headline, (seen, why), fix)


def beaten(case: AutoencoderCase) -> Verdict | None:
    if not case.has_settled:
        return None
    if case.is_over and not math.isnan(pca := case.pca_score):
        score = case.held_out.score
        if score > (1 + case.held_out_margin) * pca and case.gain(pca, score) > SLIGHT:
            return Verdict(
                "baseline", "PCA does clearly better than the network.", (case.comparison(),)
            )
    if case.only_guesses:
        return Verdict("baseline", case.guessing_headline, (case.comparison(),))
    return None
