"""Positions, self-attention and layer norm in ONNX, for sequences of any length."""

import math

import numpy as np
from onnx import TensorProto

from labapp.engine import layers
from labapp.engine.layers.batch_normalisation import EPSILON
from labapp.export.onnx_builder import Builder
from labapp.export.place import Place


def _steps(op: Builder) -> str:
    """0, 1, …, T − 1."""
    return op("Range", 0, op("Gather", op("Shape", op.real), 1), 1)


def positions(op: Builder, layer: layers.Positions, at: Place) -> str:
    if layer.encoding == "learned":
        P = at.weights["P"]
        return op("Add", at.X, op("Gather", P, op("Min", _steps(op), len(P) - 1)))
    t, i = op("Cast", _steps(op), to=TensorProto.FLOAT), np.arange(at.takes[-1])
    angles = op("Div", op("Unsqueeze", t, [1]), 10_000 ** (i // 2 * 2 / len(i)))
    return op("Add", at.X, op("Sin", op("Add", angles, i % 2 * math.pi / 2)))  # cos, if i is odd


def self_attention(op: Builder, layer: layers.SelfAttention, at: Place) -> str:
    weights, width = at.weights, at.takes[-1]
    d = width // layer.heads
    Q, K, V = (
        op("Reshape", op("Add", op("MatMul", at.X, W.T), b), [0, 0, layer.heads, d])
        for W, b in zip(np.split(weights["W"], 3), np.split(weights["b"], 3), strict=True)
    )
    Q, V = (op("Transpose", each, perm=[0, 2, 1, 3]) for each in (Q, V))  # (batch, heads, T, d)
    scores = op("Div", op("MatMul", Q, op("Transpose", K, perm=[0, 2, 3, 1])), math.sqrt(d))

    keys = _steps(op)
    queries, is_real = op("Unsqueeze", keys, [1]), op("Greater", op.real, 0.0)
    visible = op("Or", op("Unsqueeze", is_real, [1, 2]), op("Equal", keys, queries))
    if layer.causal:
        visible = op("And", visible, op("LessOrEqual", keys, queries))
    attention = op("Softmax", op("Where", visible, scores, -math.inf), axis=-1)

    read = op("Transpose", op("MatMul", attention, V), perm=[0, 2, 1, 3])
    W_O = weights["W_O"] * np.isin(np.arange(width) // d, layer.heads_off, invert=True)
    return op("Add", op("MatMul", op("Reshape", read, [0, 0, width]), W_O.T), weights["b_O"])


def layer_normalisation(op: Builder, layer: layers.LayerNormalisation, at: Place) -> str:
    return op("LayerNormalization", at.X, at.weights["gamma"], at.weights["beta"], epsilon=EPSILON)
