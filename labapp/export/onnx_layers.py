"""Each kind of layer as ONNX operators.

Maps are (batch, channels, height, width). One-hot words travel as the positions of their ones.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from labapp.engine import layers
from labapp.engine.arrays import Array, Weights
from labapp.engine.layers.basis import bump_layout
from labapp.engine.layers.batch_normalisation import EPSILON
from labapp.engine.plan import Stage
from labapp.export.activations import code_of
from labapp.export.torch_layers import in_gate_order

Operand = str | Array | float | list[int]  # a value's name, or a constant


class Builder:
    """Calling it adds an operator, and gives the name of its output."""

    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self.layer_id = "input"
        self.real = ""  # (batch, words): 1 for a word, and 0 for padding

    def __call__(self, operator: str, *operands: Operand, which: int = 0, **options: Any) -> str:
        """`which` chooses among an operator's outputs."""
        name = f"{self.layer_id}/{operator}_{len(self.nodes)}"
        outputs = [*(f"{name}_unused_{index}" for index in range(which)), name]
        inputs = [*map(self._named, operands)]
        self.nodes.append(helper.make_node(operator, inputs, outputs, name, **options))
        return name

    def _named(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        array = np.asarray(operand)
        array = array.astype(np.int64 if array.dtype.kind == "i" else np.float32)
        name = f"{self.layer_id}/constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(array, name))
        return name


class Given(NamedTuple):
    stage: Stage
    weights: Weights
    inputs: list[str]

    @property
    def X(self) -> str:
        return self.inputs[0]

    @property
    def one_hot(self) -> bool:
        return self.stage.input_shapes[0].is_one_hot


def _look_up(op: Builder, table: Array, positions: str) -> str:
    return op("ReduceSum", op("Gather", table, positions), [2], keepdims=0)


def _dense(op: Builder, layer: layers.Dense, given: Given) -> str:
    W = given.weights["W"]
    a = _look_up(op, W.T, given.X) if given.one_hot else op("MatMul", given.X, W.T)
    Z = code_of(layer.activation).onnx(op, op("Add", a, given.weights["b"]) if layer.bias else a)
    if layer.units_off:
        return op("Mul", Z, np.isin(np.arange(len(W)), layer.units_off, invert=True))
    return Z


def _convolution(op: Builder, layer: layers.Convolution, given: Given) -> str:
    W, b = given.weights["W"].transpose(0, 3, 1, 2), [given.weights["b"]] if layer.bias else []
    a = op("Conv", given.X, W, *b, strides=[layer.stride] * 2, pads=[layer.padding] * 4)
    return code_of(layer.activation).onnx(op, a)


def _pooling(op: Builder, layer: layers.Pooling, given: Given) -> str:
    window = layer.window(given.stage.input_shapes[0])
    operator = "MaxPool" if layer.mode == "max" else "AveragePool"
    Z = op(operator, given.X, kernel_shape=window, strides=[layer.stride] * 2)
    Z = op("Mul", Z, float(math.prod(window))) if layer.mode == "sum" else Z
    return op("Flatten", Z) if layer.is_global else Z


def _flatten(op: Builder, layer: layers.Flatten, given: Given) -> str:
    maps = given.stage.input_shapes[0].is_maps
    return op("Flatten", op("Transpose", given.X, perm=[0, 2, 3, 1]) if maps else given.X)


def _batch_normalisation(op: Builder, layer: layers.BatchNormalisation, given: Given) -> str:
    def swapped(Z: str) -> str:  # the operator wants the features second
        return op("Transpose", Z, perm=[0, 2, 1]) if given.stage.shape.is_sequence else Z

    arrays = (given.weights[name] for name in ("gamma", "beta", "mean", "variance"))
    return swapped(op("BatchNormalization", swapped(given.X), *arrays, epsilon=EPSILON))


def _basis(op: Builder, layer: layers.Basis, given: Given) -> str:
    X, features = given.X, given.stage.input_shapes[0][-1]
    parts = [X]
    if layer.squares:
        parts.append(op("Mul", X, X))
    if layer.products and features > 1:
        pair = (op("Gather", X, each, axis=-1) for each in np.triu_indices(features, 1))
        parts.append(op("Mul", *pair))
    if layer.sines:
        parts.append(op("Sin", X))
    if layer.bumps:
        centres, sharpness = bump_layout(layer.bumps, features)
        gaps = op("Sub", op("Unsqueeze", X, [-2]), centres)
        distances_squared = op("ReduceSumSquare", gaps, axes=[-1], keepdims=0)
        parts.append(op("Exp", op("Mul", distances_squared, -sharpness)))
    return op("Concat", *parts, axis=-1)


def _recurrent(
    order: tuple[str, ...], op: Builder, layer: layers.Recurrent, given: Given, **options: Any
) -> str:
    arrays = in_gate_order(layer, given.weights, order)
    X, W = given.X, arrays["W"]
    if given.one_hot:  # W x is looked up, and the operator's own W only hands it on
        X = _look_up(op, np.concatenate(W).T, X)
        W = np.eye(W.shape[0] * W.shape[1]).reshape(*W.shape[:2], -1)
    lengths = op("Cast", op("ReduceSum", op.real, [1], keepdims=0), to=TensorProto.INT32)
    states = op(
        layer.title,
        op("Transpose", X, perm=[1, 0, 2]),
        W,
        arrays["U"],
        np.concatenate([arrays["b"], arrays["b_U"]], axis=1),
        lengths,
        which=int(layer.gives == "last"),
        hidden_size=layer.units,
        direction="bidirectional" if layer.bidirectional else "forward",
        **options,
    )
    width = given.stage.shape[-1]
    if layer.gives == "last":  # (directions, batch, units)
        return op("Reshape", op("Transpose", states, perm=[1, 0, 2]), [0, width])
    return op("Reshape", op("Transpose", states, perm=[2, 0, 1, 3]), [0, 0, width])


def _mean_over_words(op: Builder, layer: layers.MeanOverWords, given: Given) -> str:
    counts = op("Max", op("ReduceSum", op.real, [1]), 1.0)
    shares = op("Unsqueeze", op("Div", op.real, counts), [2])
    if not given.one_hot:
        return op("ReduceSum", op("Mul", given.X, shares), [1], keepdims=0)
    bags = op("Mul", counts, np.zeros(given.stage.shape))
    shares = op("Flatten", op("Expand", shares, op("Shape", given.X)))
    return op("ScatterElements", bags, op("Flatten", given.X), shares, axis=1, reduction="add")


ONNX_LAYERS: dict[type[layers.Layer], Callable[[Builder, Any, Given], str]] = {
    layers.Dense: _dense,
    layers.Activation: lambda op, layer, given: code_of(layer.activation).onnx(op, given.X),
    layers.Dropout: lambda op, layer, given: given.X,
    layers.BatchNormalisation: _batch_normalisation,
    layers.Basis: _basis,
    layers.Convolution: _convolution,
    layers.Pooling: _pooling,
    layers.Flatten: _flatten,
    layers.OneHot: lambda op, layer, given: given.X,
    layers.Embedding: lambda op, layer, given: _look_up(op, given.weights["W"], given.X),
    layers.RNN: partial(_recurrent, ("hidden",)),
    layers.GRU: partial(
        _recurrent, ("update_gate", "reset_gate", "candidate"), linear_before_reset=1
    ),
    layers.LSTM: partial(_recurrent, ("input_gate", "output_gate", "forget_gate", "candidate")),
    layers.MeanOverWords: _mean_over_words,
    layers.Add: lambda op, layer, given: op("Sum", *given.inputs),
    layers.Concatenate: lambda op, layer, given: op(
        "Concat", *given.inputs, axis=1 if given.stage.shape.is_maps else -1
    ),
}
