"""The state of a run at one step: all that is needed to resume it. It never changes."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from labapp.engine.arrays import Array, NetworkWeights
from labapp.training.settings import TrainingSettings

PARTS = ("train", "held_out", "validation")
CURVES = [f"{part}_{measure}" for part in PARTS for measure in ("loss", "score")]
POINT = np.dtype([(name, np.float64) for name in ("step", "epoch", *CURVES)])
Ending = Literal["diverged", "stopped-early"]


class Change(NamedTuple):
    """The settings that apply from this step on."""

    step: int
    epoch: float
    settings: TrainingSettings


class Best(NamedTuple):
    """The epoch with the lowest validation loss so far."""

    epoch: int
    loss: float


@dataclass(frozen=True, eq=False)
class Checkpoint:
    weights: NetworkWeights
    step: int = 0
    epoch: int = 0  # how many are complete
    position: int = 0  # how many rows of the next are done
    updates: int = 0  # by the current optimizer
    memory: dict[str, NetworkWeights] = field(default_factory=dict)  # the optimizer's
    streams: dict[str, Any] = field(default_factory=dict)  # the random generators' states
    changes: tuple[Change, ...] = ()
    history: Array = field(default_factory=lambda: np.zeros(0, POINT))
    best: Best | None = None
    best_weights: NetworkWeights = field(default_factory=dict)
    ending: Ending | None = None
    by_hand: bool = False  # the student set these weights, so they outlast a change of activation

    @property
    def is_fresh(self) -> bool:
        """Whether the weights are still the random ones that the seed gave."""
        return not (self.step or self.by_hand)

    def is_over(self, settings: TrainingSettings) -> bool:
        return self.ending is not None or self.epoch >= settings.epochs

    def settings_so_far(self) -> TrainingSettings:
        """The settings of the last step taken. A change logged at `self.step` applies after it."""
        earlier = [each for each in self.changes if each.step < self.step] or self.changes[:1]
        return earlier[-1].settings

    def progress(self, training_rows: int) -> float:
        """In epochs."""
        return self.epoch + self.position / max(training_rows, 1)


def divergence_message(checkpoint: Checkpoint) -> str:
    rates = [change.settings.learning_rate for change in checkpoint.changes]
    rate = min(*rates, rates[-1] / 10, 0.01)
    if checkpoint.step == 0:
        return (
            "Training diverged before its first step: the numbers were too large to compute with. "
            "Scale the inputs, or start from smaller weights."
        )
    return (
        f"Training diverged after step {checkpoint.step:,}: each step overshot further, until the "
        f"numbers overflowed. Finite weights from just before that are kept. "
        f"Try a learning rate of {rate:g}."
    )
