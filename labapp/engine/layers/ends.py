"""The two cards that every network has: where examples come in, and where answers go out."""

from typing import Annotated, Literal

from pydantic import Field

from labapp.engine.layers.base import Layer
from labapp.engine.losses import LOSSES, LossName
from labapp.engine.settings import Control
from labapp.engine.shapes import Holds

OUTPUT_LABELS = {
    "softmax": "Softmax",
    "sigmoid": "Sigmoid",
    "sigmoid-squared": "Sigmoid, squared",
    "linear": "Linear",
}


class Input(Layer):
    """Hands the network each example's features."""

    title = "Input"
    takes = Holds(0)  # nothing
    group = None
    max_inputs = 0
    kind: Literal["input"] = "input"


class Output(Layer):
    """Turns the last scores into an answer, and measures how wrong it is."""

    title = "Output"
    takes = Holds.FLAT | Holds.VECTORS
    group = None
    kind: Literal["output"] = "output"

    function: Annotated[LossName, Control(OUTPUT_LABELS)] = Field(
        default="softmax",
        description="Softmax chooses among classes, sigmoid between two, and linear gives a number.",
    )

    def summary(self) -> str:
        loss = LOSSES[self.function]
        return f"{loss.function_name} · {loss.loss_name}"

    def formulas(self) -> tuple[str, ...]:
        return LOSSES[self.function].formulas
