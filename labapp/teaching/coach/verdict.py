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
    "overfitting",
    "underfitting",
    "baseline",
]
SETTLING_SECONDS = 1.2


@dataclass(frozen=True)
class Fix:
    label: str
    change: Callable[[Project], Project]
    restarts: bool = True  # spoilt weights stay spoilt under better settings

    def applied_to(self, work: Work) -> Work:
        edited = work.edited(self.change(work.project))
        return edited.reset() if self.restarts else edited


@dataclass(frozen=True)
class Verdict:
    fault: Fault | None
    headline: str
    evidence: tuple[str, ...]
    fix: Fix | None = None


class Steady:
    """A run near a threshold crosses it to and fro, so a new headline has to hold for a while."""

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
