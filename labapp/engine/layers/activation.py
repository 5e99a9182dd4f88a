"""An activation as a layer of its own, for when something should come between the sum and f."""

from typing import Annotated, Literal

from pydantic import Field

from labapp.engine.activations import ACTIVATION_LABELS, ACTIVATIONS, ActivationName
from labapp.engine.arrays import Array, Weights
from labapp.engine.layers.base import Context, Layer, Pass
from labapp.engine.settings import Control
from labapp.engine.shapes import Holds


class Activation(Layer):
    """Applies an activation function to each number. It has nothing to learn."""

    title = "Activation"
    takes = Holds.NUMBERS
    kind: Literal["activation"] = "activation"

    activation: Annotated[ActivationName, Control(ACTIVATION_LABELS)] = Field(
        default="relu", description="The function that each number goes through."
    )

    def forward(self, weights: Weights, inputs: list[Array], context: Context) -> Pass:
        Z, slope = ACTIVATIONS[self.activation].apply(inputs[0])

        def backward(upstream: Array, gradients: Weights) -> list[Array]:
            return [upstream * slope()]

        return Z, backward

    def summary(self) -> str:
        return ACTIVATION_LABELS[self.activation]

    def formulas(self) -> tuple[str, ...]:
        return ("Z = " + ACTIVATIONS[self.activation].formula("a"),)
