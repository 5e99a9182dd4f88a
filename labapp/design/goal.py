"""What the data asks of a network."""

from dataclasses import dataclass

from labapp.engine.layers import Output
from labapp.engine.losses import LossName
from labapp.engine.shapes import Shape


@dataclass(frozen=True)
class Goal:
    """What the data asks of a network."""

    input_shape: Shape
    classes: int | None  # None when the answer is a number
    per_word: bool = False  # whether each word of a sentence gets an answer, or the whole of it

    def outputs(self, function: LossName) -> int:
        return (self.classes or 1) if function == "softmax" else 1

    def suits(self, function: LossName) -> bool:
        if self.classes is None:
            return function == "linear"
        return function == "softmax" or (function != "linear" and self.classes == 2)

    @property
    def usual_output(self) -> Output:
        return Output(function="softmax" if self.classes else "linear")
