"""The Pretrained card in ONNX."""

from labapp.engine import layers, mobilenet
from labapp.engine.layers.pretrained import pretrained_weights
from labapp.export.onnx_builder import Builder
from labapp.export.place import Place
from labapp.export.pretrained import filters

ACTIVATIONS: dict[object, str] = {mobilenet.relu: "Relu", mobilenet.hard_swish: "HardSwish"}


def pretrained(op: Builder, layer: layers.Pretrained, at: Place) -> str:
    weights = pretrained_weights()

    def convolved(X: str, name: str, stride: int = 1) -> str:
        W, b = weights[name]
        kernels, groups = filters(W), len(b) if W.ndim == 3 else 1
        pads = [kernels.shape[-1] // 2] * 4
        return op("Conv", X, kernels, b, strides=[stride] * 2, pads=pads, group=groups)

    X = op("Div", op("Sub", at.X, mobilenet.MEAN[:, None, None]), mobilenet.SPREAD[:, None, None])
    X, channels = op("HardSwish", convolved(X, "first", 2)), len(weights["first"].b)
    for block in mobilenet.BLOCKS:
        name, activation = block.name, ACTIVATIONS[block.activation]
        Z = op(activation, convolved(X, f"{name}.widen")) if f"{name}.widen" in weights else X
        Z = op(activation, convolved(Z, f"{name}.depthwise", block.stride))
        if f"{name}.squeeze" in weights:
            summary = op("Relu", convolved(op("GlobalAveragePool", Z), f"{name}.squeeze"))
            Z = op("Mul", Z, op("HardSigmoid", convolved(summary, f"{name}.excite"), alpha=1 / 6))
        Z, outputs = convolved(Z, f"{name}.narrow"), len(weights[f"{name}.narrow"].b)
        X, channels = op("Add", Z, X) if block.stride == 1 and outputs == channels else Z, outputs
    means = op("GlobalAveragePool", op("HardSwish", convolved(X, "last")))
    return op("Flatten", op("HardSwish", convolved(means, "dense")))
