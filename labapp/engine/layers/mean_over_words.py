"""One answer for a whole sentence needs one vector, however many words there are."""

from typing import Literal

import numpy as np

from labapp.engine.arrays import Array, Weights, holds_indices
from labapp.engine.layers.base import Context, Layer, Pass
from labapp.engine.shapes import Holds, Shape


class MeanOverWords(Layer):
    """Averages the vectors of a sentence's words. Their order is lost."""

    title = "Mean over words"
    takes = Holds.VECTORS | Holds.ONE_HOT
    group = "Sequences"
    kind: Literal["mean"] = "mean"

    def forward(self, weights: Weights, inputs: list[Array], context: Context) -> Pass:
        (X,) = inputs  # (batch, T, features)
        real = context.real_words(X)
        shares = real / np.maximum(real.sum(axis=1, keepdims=True), 1)  # 1/T_x, or 0 for padding
        if holds_indices(X):  # the mean of one-hot vectors is a bag of words
            assert context.vocabulary is not None
            bags = np.zeros((len(X), context.vocabulary.width), np.float32)
            np.add.at(bags, (np.arange(len(X))[:, None, None], X), shares[..., None])
            return bags, lambda upstream, gradients: []
        shares = shares.astype(X.dtype)

        def backward(upstream: Array, gradients: Weights) -> list[Array]:
            return [shares[:, :, None] * upstream[:, None]]

        return (shares[:, None] @ X)[:, 0], backward

    def output_shape(self, inputs: list[Shape]) -> Shape:
        return Shape.flat(inputs[0][-1])

    def summary(self) -> str:
        return "one vector a sentence"

    def formulas(self) -> tuple[str, ...]:
        return (r"Z = \frac{1}{T_x} \sum_t x^{\langle t \rangle}",)
