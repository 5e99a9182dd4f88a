"""One picture's pass through the pretrained network, with every map, and the way back to the last."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from labapp import pretrained_file
from labapp.engine import mobilenet
from labapp.engine.arrays import Array

REMEMBERED = 6  # pictures, at 1 MB each


class FrozenPass(NamedTuple):
    maps: list[Array]  # from early to late, each (height, width, channel)
    features: Array  # (FEATURES,)


def frozen_pass(picture: Array) -> FrozenPass:
    """The weights never change, so a picture that is looked at for many frames is run only once."""
    return _pass_of(pretrained_file.contents(), picture.astype(np.float32).tobytes(), picture.shape)


@lru_cache(maxsize=REMEMBERED)
def _pass_of(file: bytes, pixels: bytes, shape: tuple[int, ...]) -> FrozenPass:
    weights = mobilenet.weights_in(file)
    maps = list(mobilenet.maps(weights, np.frombuffer(pixels, np.float32).reshape(1, *shape)))
    return FrozenPass([each[0] for each in maps], mobilenet.features(weights, maps[-1])[0])


def last_maps_gradient(last_maps: Array, upstream: Array) -> Array:
    """From ∂score/∂features to ∂score/∂(last maps): back through `mobilenet.features`."""
    W, b = mobilenet.weights_in(pretrained_file.contents())["dense"]
    a = last_maps.mean(axis=(0, 1)) @ W + b
    slope = np.where(abs(a) < 3, a / 3 + 0.5, a > 0)  # of hard swish
    height, width, _ = last_maps.shape
    return np.broadcast_to(W @ (upstream * slope) / (height * width), last_maps.shape)


def frozen_parameters() -> int:
    """As it is run: each batch normalisation has joined the weights before it."""
    return sum(
        W.size + b.size for W, b in mobilenet.weights_in(pretrained_file.contents()).values()
    )
