"""Edges, textures and parts are much the same in all photographs, so they need learning only once.

Using what another network has learned is transfer learning. Its weights never change here, so it
is a fixed function of the picture, as a basis function is.
"""

from typing import Literal

import numpy as np

from labapp import pretrained_file
from labapp.background import pause_point
from labapp.engine import mobilenet
from labapp.engine.arrays import Array, Weights
from labapp.engine.layers.base import Context, Layer, Pass
from labapp.engine.mobilenet_pass import frozen_pass
from labapp.engine.shapes import Holds, Shape

PRETRAINED_SIZE = 160  # pixels along a side that it needs to do well
SMALLEST_SIDE = 96  # it halves a picture five times, so a smaller one leaves it little to see
WORK_A_PIXEL = 1200  # multiplications
PIXELS_AT_ONCE = 100_000  # the maps of this many stay in the processor's cache


def pretrained_weights() -> mobilenet.Affines:
    return mobilenet.weights_in(pretrained_file.contents())


def picture_features(pictures: Array) -> Array:
    if len(pictures) == 1:  # the chosen example is asked for again and again
        return frozen_pass(pictures[0]).features[None].astype(pictures.dtype)
    weights, features = pretrained_weights(), np.empty((len(pictures), mobilenet.FEATURES))
    size = max(1, PIXELS_AT_ONCE // (pictures.shape[1] * pictures.shape[2]))
    for start in range(0, len(pictures), size):
        pause_point()
        *_, last_maps = mobilenet.maps(weights, pictures[start : start + size].astype(np.float32))
        features[start : start + size] = mobilenet.features(weights, last_maps)
    return features.astype(pictures.dtype)


class Pretrained(Layer):
    """MobileNetV3-small, trained on a million photographs and frozen. It gives 1,024 features."""

    title = "Pretrained"
    takes = Holds.MAPS
    group = "Images"
    is_precomputed = True
    kind: Literal["pretrained"] = "pretrained"

    def forward(self, weights: Weights, inputs: list[Array], context: Context) -> Pass:
        (X,) = inputs  # pictures; or (batch, features), if those were worked out beforehand
        return X if X.ndim == 2 else picture_features(X), lambda upstream, gradients: []

    def output_shape(self, inputs: list[Shape]) -> Shape:
        return Shape.flat(mobilenet.FEATURES)

    def objection(self, inputs: list[Shape]) -> str | None:
        return pretrained_file.why_absent()

    def work(self, inputs: list[Shape]) -> int:
        return WORK_A_PIXEL * inputs[0][0] * inputs[0][1]

    def summary(self) -> str:
        return "MobileNetV3-small · frozen"

    def formulas(self) -> tuple[str, ...]:
        return (r"Z = \Phi(X)",)
