"""What is learned about the answers from the training rows: their classes, or their scale."""

from typing import Literal

import numpy as np
from pydantic import Field

from labapp.engine.arrays import Array
from labapp.engine.settings import Settings
from labapp.errors import LabError
from labapp.words import brief, listed

TaskName = Literal["classification", "regression", "reconstruction"]
LARGEST_LOG = 80.0  # keeps an absurd prediction inside float32


class ClassTarget(Settings):
    """An answer is a class's index. One past the list is a class that training never met."""

    task: Literal["classification"] = "classification"
    name: str
    classes: tuple[str, ...] = Field(min_length=2)


class Logarithm(Settings):
    """log(answer + shift). The shift is 0 unless a training answer is 0."""

    shift: float = Field(ge=0)
    least: float = Field(gt=0)  # stands in where answer + shift has no logarithm
    ceiling: float = LARGEST_LOG  # of a predicted logarithm

    @classmethod
    def fit(cls, name: str, training: Array) -> "Logarithm":
        least = float(training.min())
        if least < 0 or not training.any():
            raise LabError(
                f"“{name}” goes down to {brief(least)} in the training rows, and such a number "
                "has no logarithm."
            )
        # The usual log(1 + y) would hardly bend answers that are all far below 1.
        shift = 0 if least else min(1, 10 ** np.floor(np.log10(np.median(training[training > 0]))))
        return cls(shift=shift, least=least + shift)

    def limited(self, training: Array, may_grow: bool) -> "Logarithm":
        """exp turns one odd row's output into an error that would outweigh all the others."""
        logs = self.of(training)
        margin = max(np.log(2), np.ptp(logs) if may_grow else 0)
        return self.changed(ceiling=min(float(logs.max() + margin), LARGEST_LOG))

    def of(self, answers: Array) -> Array:
        shifted = answers + self.shift
        return np.log(np.where(shifted <= 0, self.least, shifted))

    def undone(self, logs: Array) -> Array:
        return np.exp(np.minimum(logs, self.ceiling)) - self.shift

    def written(self, answer: str) -> str:
        return f"log({answer} + {self.shift:g})" if self.shift else f"log({answer})"


class NumberTarget(Settings):
    """The network learns a scaled answer, so that one learning rate suits any unit."""

    task: Literal["regression"] = "regression"
    name: str
    centre: float = 0.0
    scale: float = Field(default=1.0, gt=0)
    log: Logarithm | None = None  # taken before the scaling

    def scaled(self, answers: Array) -> Array:
        return ((self.log.of(answers) if self.log else answers) - self.centre) / self.scale

    def unscaled(self, outputs: Array) -> Array:
        values = outputs * self.scale + self.centre
        return self.log.undone(values) if self.log else values


class NumberTargets(Settings):
    """An answer is a number for each of several columns."""

    task: Literal["several-numbers"] = "several-numbers"
    each: tuple[NumberTarget, ...] = Field(min_length=2)

    @property
    def name(self) -> str:
        return listed([target.name for target in self.each])


class InputTarget(Settings):
    """The answer is the input itself. `classes` are its labels, if any, which only colour views."""

    task: Literal["reconstruction"] = "reconstruction"
    name: str = "the input itself"
    classes: tuple[str, ...] = ()


Target = ClassTarget | NumberTarget | NumberTargets | InputTarget


def single_targets(target: Target) -> tuple[Target, ...]:
    return target.each if isinstance(target, NumberTargets) else (target,)
