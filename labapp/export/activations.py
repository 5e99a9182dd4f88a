"""Each activation in PyTorch, in NumPy and in ONNX."""

import math
from collections.abc import Callable
from typing import NamedTuple

from labapp.engine.activations import LEAK, ActivationName
from labapp.export.listing import Operators, mapped

GELU_GATE = "np.tanh(math.sqrt(2 / math.pi) * (a + 0.044715 * a**3))"


class ActivationCode(NamedTuple):
    torch: str  # {} stands for a
    onnx: Callable[[Operators, str], str]
    numpy: str = ""  # the body of f(a)
    numpy_slope: str = ""  # the body of f′(a)


def _onnx_gelu(op: Operators, a: str) -> str:
    inner = op("Add", a, op("Mul", op("Pow", a, 3.0), 0.044715))
    gate = op("Add", op("Tanh", op("Mul", inner, math.sqrt(2 / math.pi))), 1.0)
    return op("Mul", op("Mul", a, 0.5), gate)


ACTIVATION_CODES: dict[ActivationName, ActivationCode] = {
    "none": ActivationCode("{}", lambda op, a: a),
    "sigmoid": ActivationCode(
        "torch.sigmoid({})",
        lambda op, a: op("Sigmoid", a),
        "return (1 + np.tanh(a / 2)) / 2  # e^a / (1 + e^a), but it cannot overflow",
        "return sigmoid(a) * (1 - sigmoid(a))",
    ),
    "tanh": ActivationCode(
        "torch.tanh({})",
        lambda op, a: op("Tanh", a),
        "return np.tanh(a)",
        "return 1 - tanh(a) ** 2",
    ),
    "relu": ActivationCode(
        "F.relu({})", lambda op, a: op("Relu", a), "return np.maximum(a, 0)", "return a > 0"
    ),
    "leaky-relu": ActivationCode(
        f"F.leaky_relu({{}}, {LEAK})",
        lambda op, a: op("LeakyRelu", a, alpha=LEAK),
        f"return np.maximum(a, {LEAK} * a)",
        f"return np.where(a > 0, 1, {LEAK})",
    ),
    "gelu": ActivationCode(
        'F.gelu({}, approximate="tanh")',
        _onnx_gelu,
        f"return a * (1 + {GELU_GATE}) / 2",
        f"t = {GELU_GATE}\n    return (1 + t + a * (1 - t**2) * math.sqrt(2 / math.pi) "
        "* (1 + 3 * 0.044715 * a**2)) / 2",
    ),
}


def code_of(name: ActivationName) -> ActivationCode:
    return mapped(ACTIVATION_CODES, name, f"The activation “{name}”")
