"""How a network is trained."""

import math
from typing import Annotated, Literal

from pydantic import Field

from labapp.engine.optimizers import RULES, OptimizerName
from labapp.engine.settings import Control, Settings

RATES = Control(suggestions=(0.0001, 0.001, 0.003, 0.01, 0.02, 0.03, 0.1, 0.3, 1, 3, 10))
BATCHES = Control({None: "All rows"}, suggestions=(1, 4, 8, 16, 32, 64, 128, 256))
OPTIMIZERS = Control({name: rule.label for name, rule in RULES.items()}, advanced=True)
SCHEDULES = Control({"constant": "Constant", "cosine": "Cosine"}, advanced=True)
CLASS_WEIGHTS = Control({"none": "None", "balanced": "Balanced"}, advanced=True)
STRENGTHS = Control({0: "Off"}, suggestions=(0.0001, 0.001, 0.01, 0.1), advanced=True)


class TrainingSettings(Settings):
    learning_rate: Annotated[float, RATES] = Field(
        default=0.01, gt=0, le=1e6, description="η: how far each step moves the weights."
    )
    batch_size: Annotated[int | None, BATCHES] = Field(
        default=32, ge=1, description="s: how many examples are averaged for one step."
    )
    epochs: Annotated[int, Control(suggestions=(1, 5, 10, 20, 50, 100, 200, 500, 1000))] = Field(
        default=100, ge=1, le=10_000_000, description="How many times to go through the rows."
    )
    optimizer: Annotated[OptimizerName, OPTIMIZERS] = Field(
        default="adam", description="The rule that turns a gradient into a step."
    )
    schedule: Annotated[Literal["constant", "cosine"], SCHEDULES] = Field(
        default="constant", description="Cosine eases the learning rate to zero by the last epoch."
    )
    warm_up: Annotated[float, Control({0: "Off"}, (1, 2, 5, 10), advanced=True)] = Field(
        default=0,
        ge=0,
        title="Warm-up epochs",
        description="The learning rate climbs from zero over this many epochs.",
    )
    class_weights: Annotated[Literal["none", "balanced"], CLASS_WEIGHTS] = Field(
        default="none",
        description="Balanced makes each class count equally in the loss, however rare it is.",
    )
    l1: Annotated[float, STRENGTHS] = Field(
        default=0, ge=0, le=1000, title="L1 penalty", description="Pushes weights to exactly zero."
    )
    l2: Annotated[float, STRENGTHS] = Field(
        default=0, ge=0, le=1000, title="L2 penalty", description="λ: keeps all the weights small."
    )
    weight_decay: Annotated[float, STRENGTHS] = Field(
        default=0.01, ge=0, le=10, description="How fast AdamW shrinks the weights."
    )
    clip: Annotated[float, Control({0: "Off"}, (0.1, 1, 5), advanced=True)] = Field(
        default=0,
        ge=0,
        title="Clip gradient",
        description="A longer gradient is cut to this length.",
    )
    patience: Annotated[int, Control({0: "Off"}, (3, 5, 10, 20), advanced=True)] = Field(
        default=0,
        ge=0,
        title="Stop early after",
        description="Stops after this many epochs with no gain on a validation slice of the "
        "training rows.",
    )
    keep_best: Annotated[bool, Control(advanced=True)] = Field(
        default=False,
        title="Keep best epoch",
        description="Ends with the weights that did best on a validation slice of the training rows.",
    )

    @property
    def needs_validation(self) -> bool:
        return self.keep_best or self.patience > 0

    @property
    def balances_loss(self) -> bool:
        return self.class_weights == "balanced"

    def batch_rows(self, rows: int) -> int:
        return max(1, min(self.batch_size or rows, rows))

    def steps_per_epoch(self, rows: int) -> int:
        return math.ceil(rows / self.batch_rows(rows))

    def rate(self, start: float, end: float) -> float:
        """The learning rate for the step that runs from `start` to `end`, both in epochs."""
        if end < self.warm_up:
            return self.learning_rate * end / self.warm_up
        if self.schedule == "constant" or start <= self.warm_up:
            return self.learning_rate
        done = (start - self.warm_up) / (self.epochs - self.warm_up)
        return self.learning_rate * (1 + math.cos(math.pi * done)) / 2
