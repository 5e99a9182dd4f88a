"""A word's index is only a name: word 8 is not twice word 4. These layers give it a vector."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from labapp.engine.arrays import PADDING, Array, Sizes, Weights
from labapp.engine.layers.base import Context, Layer, Pass, WeightedLayer
from labapp.engine.lookup import add_to_rows, look_up, positions_of_ones
from labapp.engine.settings import Control
from labapp.engine.shapes import Holds, Shape
from labapp.words import counted

FIRST_SPREAD = 0.1  # small, so that a rare word's vector is not mostly its random start


class OneHot(Layer):
    """Gives each token a long vector of zeros, with a 1 at its index (and at any word shape)."""

    title = "One-hot words"
    takes = Holds.WORDS
    group = "Sequences"
    kind: Literal["onehot"] = "onehot"

    def forward(self, weights: Weights, inputs: list[Array], context: Context) -> Pass:
        """Puts out only the positions of the ones, as `engine/lookup.py` explains."""
        assert context.vocabulary is not None
        return positions_of_ones(inputs[0], context.vocabulary), lambda upstream, gradients: []

    def output_shape(self, inputs: list[Shape]) -> Shape:
        return Shape.one_hot(inputs[0][0], inputs[0].vocabulary, inputs[0].steps)

    def work(self, inputs: list[Shape]) -> int:
        return 0

    def values_held(self, inputs: list[Shape]) -> int:
        return 2 * inputs[0][0]

    def summary(self) -> str:
        return "a 1 at each token's index"

    def formulas(self) -> tuple[str, ...]:
        return (r"x^{\langle t \rangle} = (0, \dots, 0, 1, 0, \dots, 0)",)


class Embedding(WeightedLayer):
    """Learns a short vector for each token. Those that are used alike come to lie close together."""

    title = "Embedding"
    takes = Holds.WORDS
    group = "Sequences"
    kind: Literal["embedding"] = "embedding"

    size: Annotated[int, Control(suggestions=(2, 8, 16, 32, 64, 128))] = Field(
        default=32, ge=1, le=1024, description="How many numbers stand for each token."
    )

    def forward(self, weights: Weights, inputs: list[Array], context: Context) -> Pass:
        """W has a row for each word, then one for each word shape, which is added to the word's."""
        assert context.vocabulary is not None
        positions = positions_of_ones(inputs[0], context.vocabulary)

        def backward(upstream: Array, gradients: Weights) -> list[Array]:
            add_to_rows(gradients["W"], positions, upstream)
            return []

        return look_up(weights["W"], positions), backward

    def output_shape(self, inputs: list[Shape]) -> Shape:
        return inputs[0].with_features(self.size)

    def parameter_shapes(self, inputs: list[Shape]) -> dict[str, Sizes]:
        return {"W": (inputs[0].vocabulary.width, self.size)}

    def tables(self, inputs: list[Shape]) -> dict[str, int]:
        return {"W": 0}

    def initial_weights(self, inputs: list[Shape], random: np.random.Generator) -> Weights:
        W = FIRST_SPREAD * random.standard_normal(self.parameter_shapes(inputs)["W"], np.float32)
        W[PADDING] = 0
        return {"W": W}

    def summary(self) -> str:
        return f"{counted(self.size, 'number')} a token"

    def formulas(self) -> tuple[str, ...]:
        return (
            r"Z^{\langle t \rangle} = W_{\mathrm{token}(t)}",
            r"+ W_{\mathrm{shape}(t)} \;\mathrm{if\;shapes\;are\;used}",
        )
