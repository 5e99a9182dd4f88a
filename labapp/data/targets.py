"""How a true answer becomes the target T, and how an output Y becomes an answer again."""

from typing import Literal

import numpy as np
from pydantic import Field

from labapp.engine.arrays import Array
from labapp.engine.settings import Settings

TaskName = Literal["classification", "regression"]


class ClassTarget(Settings):
    """An answer is a class's index. One past the list is a class that training never met."""

    task: Literal["classification"] = "classification"
    name: str
    classes: tuple[str, ...] = Field(min_length=2)

    def encode(self, answers: Array, outputs: int) -> Array:
        """A 1 for the true class and 0 for the rest. A lone output stands for the second class."""
        count = len(self.classes)
        return (answers[..., None] == np.arange(count - outputs, count)).astype(np.float32)

    def decode(self, outputs: Array) -> Array:
        """One probability per class."""
        return outputs if outputs.shape[-1] > 1 else np.concatenate([1 - outputs, outputs], axis=-1)


class NumberTarget(Settings):
    """The network learns a scaled answer, so that one learning rate suits any unit."""

    task: Literal["regression"] = "regression"
    name: str
    centre: float = 0.0
    scale: float = Field(default=1.0, gt=0)

    def encode(self, answers: Array, outputs: int) -> Array:
        return ((answers[..., None] - self.centre) / self.scale).astype(np.float32)

    def decode(self, outputs: Array) -> Array:
        """The prediction in the target's own units."""
        return outputs[..., 0].astype(np.float64) * self.scale + self.centre


Target = ClassTarget | NumberTarget
