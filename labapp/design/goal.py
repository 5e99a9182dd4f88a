"""What a task asks of a network."""

from dataclasses import dataclass, field
from typing import NamedTuple

from labapp.engine.layers import Output
from labapp.engine.losses import LossName
from labapp.engine.shapes import Shape


class StoredPictures(NamedTuple):
    rows: int = 0
    channels: int = 0
    are_varied: bool = False  # whether training augments them


@dataclass(frozen=True)
class Goal:
    """An answer is one of `classes`, or else a list of `numbers`."""

    input_shape: Shape
    classes: int | None = None
    per_word: bool = False  # whether each step of a sequence gets an answer, or the whole of it
    numbers: int = 1
    functions: tuple[LossName, ...] = ()  # given only to replace those in `suitable_functions`
    predicts_next: bool = False  # whether each step's answer is the next step's input
    reconstructs: bool = False  # whether the answer is the input itself
    denoises: bool = False  # whether it is the input as it was before noise was added
    pictures: StoredPictures = field(default=StoredPictures(), compare=False)

    @property
    def output_shape(self) -> Shape:
        width = self.classes or self.numbers
        return self.input_shape.with_features(width) if self.per_word else Shape.flat(width)

    @property
    def suitable_functions(self) -> tuple[LossName, ...]:
        """The usual one comes first."""
        if self.functions:
            return self.functions
        if self.classes == 2:
            return ("softmax", "sigmoid", "sigmoid-squared")
        return ("softmax",) if self.classes else ("linear",)

    @property
    def answer(self) -> str:
        if self.classes:
            return f"one of {self.classes} classes"
        return "a number" if self.numbers == 1 else f"{self.numbers:,} numbers"

    def outputs(self, function: LossName) -> int:
        """How many scores the Output needs. One sigmoid is enough to tell two classes apart."""
        return 1 if self.classes and function != "softmax" else self.output_shape[-1]

    def suits(self, function: LossName) -> bool:
        return function in self.suitable_functions

    @property
    def usual_output(self) -> Output:
        return Output(function=self.suitable_functions[0])
