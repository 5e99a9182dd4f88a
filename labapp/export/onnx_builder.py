"""Collects the operators and constants of an ONNX model."""

from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from labapp.engine.arrays import Array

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
