"""A project as an ONNX model: encoded examples in, and probabilities or a number out.

Maps are (batch, channels, height, width). One-hot words travel as the positions of their ones.
"""

import json
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from onnx import TensorProto, helper

from labapp import __version__
from labapp.data.dataset import Dataset
from labapp.engine import layers
from labapp.engine.arrays import Array
from labapp.engine.graph import INPUT, OUTPUT
from labapp.engine.layers.basis import bump_layout
from labapp.engine.layers.batch_normalisation import EPSILON
from labapp.engine.losses import LossName
from labapp.export import onnx_attention, onnx_pretrained, pretrained
from labapp.export.activations import code_of
from labapp.export.data import data_code
from labapp.export.listing import Companions, Program, mapped
from labapp.export.onnx_builder import Builder
from labapp.export.place import Place
from labapp.export.tasks import code_stage, output_code, task_code
from labapp.export.tasks.base import TaskCode
from labapp.export.torch_layers import in_gate_order
from labapp.project.work import Work

FLOAT = TensorProto.FLOAT
ANSWER = "class_index"  # a second output, where a threshold is set
CODE = "code"  # an autoencoder's second output
OPSET, IR_VERSION = 17, 8  # old enough for every current runtime
OUTPUTS: dict[LossName, str] = {
    "softmax": "Softmax",
    "sigmoid": "Sigmoid",
    "sigmoid-squared": "Sigmoid",
    "linear": "Identity",
}


def _look_up(op: Builder, table: Array, positions: str) -> str:
    return op("ReduceSum", op("Gather", table, positions), [2], keepdims=0)


def _dense(op: Builder, layer: layers.Dense, at: Place) -> str:
    W = at.weights["W"]
    a = _look_up(op, W.T, at.X) if at.takes.is_one_hot else op("MatMul", at.X, W.T)
    Z = code_of(layer.activation).onnx(op, op("Add", a, at.weights["b"]) if layer.bias else a)
    if layer.units_off:
        return op("Mul", Z, np.isin(np.arange(len(W)), layer.units_off, invert=True))
    return Z


def _convolution(op: Builder, layer: layers.Convolution, at: Place) -> str:
    W, b = at.weights["W"].transpose(0, 3, 1, 2), [at.weights["b"]] if layer.bias else []
    a = op("Conv", at.X, W, *b, strides=[layer.stride] * 2, pads=[layer.padding] * 4)
    return code_of(layer.activation).onnx(op, a)


def _pooling(op: Builder, layer: layers.Pooling, at: Place) -> str:
    window = layer.window(at.takes)
    operator = "MaxPool" if layer.mode == "max" else "AveragePool"
    Z = op(operator, at.X, kernel_shape=window, strides=[layer.stride] * 2)
    Z = op("Mul", Z, float(math.prod(window))) if layer.mode == "sum" else Z
    return op("Flatten", Z) if layer.is_global else Z


def _flatten(op: Builder, layer: layers.Flatten, at: Place) -> str:
    maps = at.takes.is_maps
    return op("Flatten", op("Transpose", at.X, perm=[0, 2, 3, 1]) if maps else at.X)


def _reshape(op: Builder, layer: layers.Reshape, at: Place) -> str:
    return op("Transpose", op("Reshape", at.X, [-1, *at.stage.shape]), perm=[0, 3, 1, 2])


def _upsample(op: Builder, layer: layers.Upsample, at: Place) -> str:
    scales = np.array([1, 1, layer.factor, layer.factor], float)
    return op("Resize", at.X, "", scales, mode="nearest")


def _batch_normalisation(op: Builder, layer: layers.BatchNormalisation, at: Place) -> str:
    def swapped(Z: str) -> str:  # the operator wants the features second
        return op("Transpose", Z, perm=[0, 2, 1]) if at.stage.shape.is_sequence else Z

    arrays = (at.weights[name] for name in ("gamma", "beta", "mean", "variance"))
    return swapped(op("BatchNormalization", swapped(at.X), *arrays, epsilon=EPSILON))


def _basis(op: Builder, layer: layers.Basis, at: Place) -> str:
    X, features = at.X, at.takes[-1]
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
    order: tuple[str, ...], op: Builder, layer: layers.Recurrent, at: Place, **options: Any
) -> str:
    arrays = in_gate_order(layer, at.weights, order)
    X, W = at.X, arrays["W"]
    if at.takes.is_one_hot:  # W x is looked up, and the operator's own W only hands it on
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
    width = at.stage.shape[-1]
    if layer.gives == "last":  # (directions, batch, units)
        return op("Reshape", op("Transpose", states, perm=[1, 0, 2]), [0, width])
    return op("Reshape", op("Transpose", states, perm=[2, 0, 1, 3]), [0, 0, width])


def _mean_over_words(op: Builder, layer: layers.MeanOverWords, at: Place) -> str:
    counts = op("Max", op("ReduceSum", op.real, [1]), 1.0)
    shares = op("Unsqueeze", op("Div", op.real, counts), [2])
    if not at.takes.is_one_hot:
        return op("ReduceSum", op("Mul", at.X, shares), [1], keepdims=0)
    bags = op("Mul", counts, np.zeros(at.stage.shape))
    shares = op("Flatten", op("Expand", shares, op("Shape", at.X)))
    return op("ScatterElements", bags, op("Flatten", at.X), shares, axis=1, reduction="add")


ONNX_LAYERS: dict[type[layers.Layer], Callable[[Builder, Any, Place], str]] = {
    layers.Dense: _dense,
    layers.Activation: lambda op, layer, at: code_of(layer.activation).onnx(op, at.X),
    layers.Dropout: lambda op, layer, at: at.X,
    layers.BatchNormalisation: _batch_normalisation,
    layers.Standardise: lambda op, layer, at: op(
        "Div", op("Sub", at.X, at.weights["mean"]), at.weights["spread"]
    ),
    layers.Basis: _basis,
    layers.Pretrained: onnx_pretrained.pretrained,
    layers.Convolution: _convolution,
    layers.Pooling: _pooling,
    layers.Flatten: _flatten,
    layers.Reshape: _reshape,
    layers.Upsample: _upsample,
    layers.OneHot: lambda op, layer, at: at.X,
    layers.Embedding: lambda op, layer, at: _look_up(op, at.weights["W"], at.X),
    layers.RNN: partial(_recurrent, ("hidden",)),
    layers.GRU: partial(
        _recurrent, ("update_gate", "reset_gate", "candidate"), linear_before_reset=1
    ),
    layers.LSTM: partial(_recurrent, ("input_gate", "output_gate", "forget_gate", "candidate")),
    layers.MeanOverWords: _mean_over_words,
    layers.Positions: onnx_attention.positions,
    layers.SelfAttention: onnx_attention.self_attention,
    layers.LayerNormalisation: onnx_attention.layer_normalisation,
    layers.Add: lambda op, layer, at: op("Sum", *at.inputs),
    layers.Concatenate: lambda op, layer, at: op(
        "Concat", *at.inputs, axis=1 if at.stage.shape.is_maps else -1
    ),
}


def onnx_model(work: Work) -> bytes:
    dataset, network, op = work.dataset, work.network(), Builder()
    shape, task = dataset.input_shape, task_code(work)
    values = {INPUT: _entry(op, dataset)}
    for stage in network.plan[1:-1]:
        op.layer_id, inputs = stage.id, [values[id] for id in stage.sources]
        write = mapped(ONNX_LAYERS, type(stage.layer), work.analysis.names[stage.id], "ONNX")
        place = Place(stage, network.weights.get(stage.id, {}), inputs)
        values[stage.id] = write(op, stage.layer, place)

    op.layer_id = OUTPUT
    Y = op(output_code(OUTPUTS, work), values[network.plan[-1].sources[0]])
    op.nodes.append(helper.make_node("Identity", [task.onnx_decoded(op, Y)], [task.onnx_name]))

    steps: list[str | int] = ["tokens"] if data_code(dataset).has_bare_indices else ["words", 2]
    kind, axes = (TensorProto.INT64, steps) if shape.is_words else (FLOAT, shape)
    takes = helper.make_tensor_value_info("X", kind, ["batch", *axes])
    gives = [helper.make_tensor_value_info(task.onnx_name, FLOAT, ["batch", *task.onnx_axes])]
    records = _records(dataset, task)
    if pretrained.cards(work):
        records["credit"] = pretrained.CREDIT
    if code := code_stage(work):
        Z = values[code.id]
        Z = op("Transpose", Z, perm=[0, 2, 3, 1]) if code.shape.is_maps else Z
        op.nodes.append(helper.make_node("Identity", [Z], [CODE]))
        gives.append(helper.make_tensor_value_info(CODE, FLOAT, ["batch", *code.shape]))
    if task.has_vectors and not task.reconstructs:
        records["output_names"] = work.task.output_names(network.plan[-1].shape[-1])
    if cut := work.task.cut:  # the likeliest class is then not always the answer
        rare, threshold = cut
        probability = op("Gather", task.onnx_name, np.array(rare), axis=1)
        is_second = op("GreaterOrEqual" if rare else "Less", probability, float(threshold))
        op.nodes.append(helper.make_node("Cast", [is_second], [ANSWER], to=TensorProto.INT64))
        gives.append(helper.make_tensor_value_info(ANSWER, TensorProto.INT64, ["batch"]))
        records["threshold"] = {"class": task.classes[rare], "from_probability": threshold}
    model = helper.make_model(
        helper.make_graph(op.nodes, "network", [takes], gives, op.constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="Layer Lab",
        producer_version=__version__,
        doc_string=data_code(dataset).recipe,
    )
    helper.set_model_props(model, {key: json.dumps(each) for key, each in records.items()})
    return model.SerializeToString()


def _entry(op: Builder, dataset: Dataset) -> str:
    """The input, as the layers take it."""
    shape = dataset.input_shape
    if not shape.is_words:
        X = data_code(dataset).onnx_inputs(dataset, op)
        if shape.is_sequence:  # it has no padding
            op.real = op("Expand", 1.0, op("Shape", X, end=2))
        return op("Transpose", X, perm=[0, 3, 1, 2]) if shape.is_maps else X
    vocabulary = shape.vocabulary
    X = op("Unsqueeze", "X", [2]) if data_code(dataset).has_bare_indices else "X"
    is_word = op("Greater", op("Gather", X, np.array(0), axis=2), np.array(0))
    op.real = op("Cast", is_word, to=FLOAT)
    if vocabulary.shape_classes:
        return op("Add", X, [0, vocabulary.words])
    return op("Gather", X, [0], axis=2)


def _records(dataset: Dataset, task: TaskCode) -> dict[str, object]:
    data = data_code(dataset)
    said_elsewhere = {"target", "words", "tokens", "counts"}
    settings = dataset.encoder.model_dump(mode="json", exclude=said_elsewhere)
    settings |= data.records(dataset, task)
    title = "Prepares raw input for a network from Layer Lab."
    sections = [data.preparation(dataset, task, None)]
    code = Program(title, f"{task.prepare} gives one example of X.", sections, Companions(""))
    return {
        "input_preparation": {"kind": dataset.choice.kind, "how": data.recipe, **settings},
        "preparation_code": code.script(),
        "target": dataset.target.name,
        "class_names": task.classes,
    }
