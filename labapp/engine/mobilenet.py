"""MobileNetV3-small (Howard and others, 2019), forward only.

A full convolution mixes places and channels at once. MobileNet does one at a time, which costs far
less: a depthwise convolution filters each channel alone, and a 1×1 convolution mixes the channels.

Maps are (batch, height, width, channel).
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from labapp.engine.arrays import Array

FEATURES = 1024
# Of ImageNet's red, green and blue. The network was trained on pixels scaled by these.
MEAN = np.array([0.485, 0.456, 0.406], np.float32)
SPREAD = np.array([0.229, 0.224, 0.225], np.float32)
EPSILON = 1e-5  # of its batch normalisations


class Affine(NamedTuple):
    W: Array  # the outputs are along its last axis
    b: Array


Affines = dict[str, Affine]


def relu(a: Array) -> Array:
    return np.maximum(a, 0)


def hard_sigmoid(a: Array) -> Array:
    gate = a * (1 / 6)
    gate += 0.5
    return gate.clip(0, 1, out=gate)


def hard_swish(a: Array) -> Array:
    Z = hard_sigmoid(a)
    Z *= a
    return Z


class Block(NamedTuple):
    name: str  # in the file of weights
    stride: int
    activation: Callable[[Array], Array]


BLOCKS = (
    Block("blocks.0.0", 2, relu),
    Block("blocks.1.0", 2, relu),
    Block("blocks.1.1", 1, relu),
    Block("blocks.2.0", 2, hard_swish),
    Block("blocks.2.1", 1, hard_swish),
    Block("blocks.2.2", 1, hard_swish),
    Block("blocks.3.0", 1, hard_swish),
    Block("blocks.3.1", 1, hard_swish),
    Block("blocks.4.0", 2, hard_swish),
    Block("blocks.4.1", 1, hard_swish),
    Block("blocks.4.2", 1, hard_swish),
)


def maps(weights: Affines, pictures: Array) -> Iterator[Array]:
    """From early to late: the first convolution's, each block's, and the last convolution's.

    The pictures are grey or in colour, from 0 to 1.
    """
    W, b = weights["first"]
    patches = _patches((pictures - MEAN) / SPREAD, len(W), 2)
    X = hard_swish(
        _mixed(patches.reshape(*patches.shape[:3], -1), Affine(W.reshape(-1, len(b)), b))
    )
    yield X
    for block in BLOCKS:
        yield (X := _block(weights, block, X))
    yield hard_swish(_mixed(X, weights["last"]))


def features(weights: Affines, last_maps: Array) -> Array:
    """Each map's mean, through one Dense layer: (batch, FEATURES)."""
    return hard_swish(_mixed(last_maps.mean(axis=(1, 2)), weights["dense"]))


def _block(weights: Affines, block: Block, X: Array) -> Array:
    name, stride, activation = block
    Z = activation(_mixed(X, widen)) if (widen := weights.get(f"{name}.widen")) else X
    W, b = weights[f"{name}.depthwise"]
    Z = activation(np.einsum("byxijc,ijc->byxc", _patches(Z, len(W), stride), W) + b)
    if squeeze := weights.get(f"{name}.squeeze"):  # the whole picture turns each map up or down
        summary = relu(_mixed(Z.mean(axis=(1, 2), keepdims=True), squeeze))
        Z *= hard_sigmoid(_mixed(summary, weights[f"{name}.excite"]))
    Z = _mixed(Z, weights[f"{name}.narrow"])
    return Z + X if stride == 1 and Z.shape == X.shape else Z  # a skip connection


def _mixed(X: Array, layer: Affine) -> Array:
    """A 1×1 convolution, which is the same Dense layer at every place."""
    # One product for each picture, so that its rounding does not depend on the others.
    a = X.reshape(len(X), -1, X.shape[-1]) @ layer.W
    a += layer.b
    return a.reshape(*X.shape[:-1], len(layer.b))


def _patches(X: Array, size: int, stride: int) -> Array:
    """(batch, y, x, i, j, channel), after padding with zeros."""
    edge = (size // 2, size // 2)
    windows = sliding_window_view(np.pad(X, ((0, 0), edge, edge, (0, 0))), (size, size), (1, 2))
    return np.moveaxis(windows[:, ::stride, ::stride], 3, -1)


@lru_cache(maxsize=1)
def weights_in(file: bytes) -> Affines:
    """From timm's file. A frozen batch normalisation is a scale and a shift, so it joins W and b."""
    from safetensors.numpy import load

    saved = load(file)

    def affine(name: str, norm: str = "") -> Affine:
        W = saved[f"{name}.weight"].transpose(2, 3, 1, 0).squeeze()
        if not norm:
            return Affine(np.ascontiguousarray(W), saved[f"{name}.bias"])
        scale = saved[f"{norm}.weight"] / np.sqrt(saved[f"{norm}.running_var"] + EPSILON)
        b = saved[f"{norm}.bias"] - scale * saved[f"{norm}.running_mean"]
        return Affine(np.ascontiguousarray(W * scale), b)

    weights = {
        "first": affine("conv_stem", "bn1"),
        "last": affine("blocks.5.0.conv", "blocks.5.0.bn1"),
        "dense": affine("conv_head"),
    }
    for name, _, _ in BLOCKS:
        steps = {"widen": "conv_pw", "depthwise": "conv_dw", "narrow": "conv_pwl"}
        if f"{name}.conv_pwl.weight" not in saved:  # the first block does not widen
            steps = {"depthwise": "conv_dw", "narrow": "conv_pw"}
        for number, (step, saved_as) in enumerate(steps.items(), 1):
            weights[f"{name}.{step}"] = affine(f"{name}.{saved_as}", f"{name}.bn{number}")
        if f"{name}.se.conv_reduce.weight" in saved:
            weights[f"{name}.squeeze"] = affine(f"{name}.se.conv_reduce")
            weights[f"{name}.excite"] = affine(f"{name}.se.conv_expand")
    return weights
