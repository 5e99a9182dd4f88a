"""What the coach says, and what it offers to do about it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from labapp.project.project import Project
from labapp.project.work import Work

Fault = Literal[
    "unscaled inputs",
    "divergence",
    "identical weights",
    "no activation",
    "dead ReLUs",
    "vanishing gradients",
    "small learning rate",
    "large learning rate",
    "no positions",
    "no bottleneck",
    "out of range",
    "poor target",
    "leakage",
    "drift",
    "overfitting",
    "underfitting",
    "rare class",
    "baseline",
    "worse",
]
SETTLING_SECONDS = 1.2


@dataclass(frozen=True)
class Fix:
    label: str
    change: Callable[[Project], Project]
    restarts: bool = True  # better settings do not repair bad weights
    aims_higher: bool = True  # removing a leak is meant to lower the score
    restores: Work | None = None  # an earlier run to go back to, weights and all

    @property
    def effect(self) -> str:
        if self.restores:
            return "The earlier settings and weights come back."
        return "The weights start afresh." if self.restarts else "The weights are kept."

    def applied_to(self, work: Work) -> Work:
        if self.restores:
            return self.restores
        edited = work.edited(self.change(work.project))
        return edited.reset() if self.restarts else edited


@dataclass(frozen=True)
class Verdict:
    fault: Fault | None
    headline: str
    evidence: tuple[str, ...]
    fix: Fix | None = None
    is_sound: bool = False  # the run is over, and every check could be made and found nothing


class Steady:
    """A run near a threshold keeps crossing it, so a new headline is shown only if it lasts."""

    def __init__(self) -> None:
        self.verdict: Verdict | None = None
        self._challenger: tuple[str | None, float] | None = None  # and when it was first heard

    def settle(self, verdict: Verdict | None) -> None:
        self.verdict, self._challenger = verdict, None

    def hear(self, verdict: Verdict | None, seconds: float) -> None:
        headline = verdict.headline if verdict else None
        if self.verdict is None or headline == self.verdict.headline:
            self.settle(verdict)
        elif self._challenger is None or self._challenger[0] != headline:
            self._challenger = headline, seconds
        elif seconds - self._challenger[1] >= SETTLING_SECONDS:
            self.settle(verdict)
