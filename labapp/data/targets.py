"""What is learned about the answers from the training rows: their classes, or their scale."""

from typing import Literal

from pydantic import Field

from labapp.engine.settings import Settings

TaskName = Literal["classification", "regression"]


class ClassTarget(Settings):
    """An answer is a class's index. One past the list is a class that training never met."""

    task: Literal["classification"] = "classification"
    name: str
    classes: tuple[str, ...] = Field(min_length=2)


class NumberTarget(Settings):
    """The network learns a scaled answer, so that one learning rate suits any unit."""

    task: Literal["regression"] = "regression"
    name: str
    centre: float = 0.0
    scale: float = Field(default=1.0, gt=0)


Target = ClassTarget | NumberTarget
