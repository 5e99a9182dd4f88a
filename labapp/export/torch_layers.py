"""Each kind of layer in PyTorch. Maps are (batch, channels, height, width) there."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from labapp.engine import layers
from labapp.engine.arrays import Array, Weights
from labapp.engine.layers.words import FIRST_SPREAD
from labapp.export import torch_attention
from labapp.export.activations import code_of
from labapp.export.basis import basis_code
from labapp.export.place import DRAWS, Place, TorchCode

REAL_WORDS_ONLY = '''
def real_words_only(layer, Z, real):
    """Padding must not count in a batch's mean and variance."""
    return torch.zeros_like(Z).index_put((real,), layer(Z[real]))
'''
STANDARDISE = '''
class Standardise(nn.Module):
    """Centres and scales each feature, by a mean and spread measured on the training rows."""

    def __init__(self, features):
        super().__init__()
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("spread", torch.ones(features))

    def forward(self, Z):
        return (Z - self.mean) / self.spread
'''
PACKED = '''
def packed(Z, real):
    """A recurrent layer reads packed sequences only as far as each one's last real step."""
    return rnn.pack_padded_sequence(Z, real.sum(dim=1), batch_first=True, enforce_sorted=False)
'''
EVERY_STEP = """
def every_step(layer, Z, real):
    states, _ = layer(packed(Z, real))
    return rnn.pad_packed_sequence(states, batch_first=True, total_length=Z.shape[1])[0]
"""
LAST_STEP = """
def last_step(layer, Z, real):
    _, last = layer(packed(Z, real))
    h = last[0] if isinstance(layer, nn.LSTM) else last  # an LSTM also returns its cell
    return torch.cat(list(h), dim=-1)  # one for each direction
"""


def _weighted(
    layer: layers.Dense | layers.Convolution, at: Place, W: Array, module: str, arguments: str
) -> TorchCode:
    output = code_of(layer.activation).torch.format(f"self.{at.name}({at.X})")
    draw, state = DRAWS[layer.initialisation].format(f"{at.path}.weight"), {"weight": W}
    if layer.bias:
        draw += f"\nnn.init.zeros_({at.path}.bias)"
        state["bias"] = at.weights["b"]
    arguments += "" if layer.bias else ", bias=False"
    return TorchCode(output, module=f"{module}({arguments})", first_weights=draw, state=state)


def _dense(layer: layers.Dense, at: Place) -> TorchCode:
    code = _weighted(layer, at, at.weights["W"], "nn.Linear", f"{at.takes[-1]}, {layer.units}")
    if not layer.units_off:
        return code
    output = f"{code.output}.index_fill(-1, torch.tensor({layer.units_off}), 0)"
    return code._replace(output=output, remark="units switched off")


def _convolution(layer: layers.Convolution, at: Place) -> TorchCode:
    arguments = f"{at.takes[-1]}, {layer.filters}, kernel_size={layer.size}"
    arguments += f", stride={layer.stride}" if layer.stride > 1 else ""
    arguments += f", padding={layer.padding}" if layer.padding else ""
    return _weighted(layer, at, at.weights["W"].transpose(0, 3, 1, 2), "nn.Conv2d", arguments)


def _pooling(layer: layers.Pooling, at: Place) -> TorchCode:
    if layer.is_global:
        method = {"max": "amax", "average": "mean", "sum": "sum"}[layer.mode]
        return TorchCode(f"{at.X}.{method}(dim=(2, 3))", "one number for each map")
    window = f"{at.X}, kernel_size={layer.size}, stride={layer.stride}"
    if layer.mode == "sum":
        return TorchCode(f"F.avg_pool2d({window}, divisor_override=1)", "a sum: it divides by 1")
    return TorchCode(f"F.{'max' if layer.mode == 'max' else 'avg'}_pool2d({window})")


def _flatten(layer: layers.Flatten, at: Place) -> TorchCode:
    if at.takes.is_maps:
        return TorchCode(f"{at.X}.permute(0, 2, 3, 1).flatten(1)", "channels last, as in the lab")
    return TorchCode(f"{at.X}.flatten(1)")


def _reshape(layer: layers.Reshape, at: Place) -> TorchCode:
    sizes = ", ".join(map(str, at.stage.shape))
    maps = f"{at.X}.reshape(-1, {sizes}).permute(0, 3, 1, 2)"
    return TorchCode(maps, "the list has the channels last, as in the lab")


def _batch_normalisation(layer: layers.BatchNormalisation, at: Place) -> TorchCode:
    shape, own = at.stage.shape, at.path
    before_step = ""
    if layer.frozen:
        before_step = f"{own}.eval()  # frozen, with its running mean and variance"
    elif shape.is_sequence:
        before_step = f"{own}.train(sum(map(len, X)) > 1)  # one word has no spread to measure"
    elif np.prod(shape[:-1]) == 1:
        before_step = f"{own}.train(len(X) > 1)  # one example has no spread to measure"
    names = {"weight": "gamma", "bias": "beta", "running_mean": "mean", "running_var": "variance"}
    return TorchCode(
        f"real_words_only(self.{at.name}, {at.X}, real)"
        if shape.is_sequence
        else f"self.{at.name}({at.X})",
        module=f"nn.BatchNorm{2 if shape.is_maps else 1}d({at.takes[-1]}, momentum={layer.momentum!r})",
        before_step=before_step,
        helpers=(REAL_WORDS_ONLY,) if shape.is_sequence else (),
        state={name: at.weights[ours] for name, ours in names.items()},
    )


def _standardise(layer: layers.Standardise, at: Place) -> TorchCode:
    return TorchCode(
        f"self.{at.name}({at.X})",
        module=f"Standardise({at.takes[-1]})",
        helpers=(STANDARDISE,),
        state=at.weights,
    )


def _basis(layer: layers.Basis, at: Place) -> TorchCode:
    terms, helpers = basis_code(layer, at.X, at.takes[-1], "torch")
    return TorchCode(f"torch.cat([{terms}], dim=-1)", "Φ", helpers=helpers)


def _one_hot(layer: layers.OneHot, at: Place) -> TorchCode:
    if at.has_bare_indices:
        return TorchCode(f"F.one_hot({at.X}, {at.stage.shape[-1]}).float()")
    zeros = f"torch.zeros(*{at.X}.shape[:2], {int(at.stage.shape[-1])})"
    return TorchCode(f"{zeros}.scatter_(2, {at.X}, 1.0)", "a 1 at each of a word's indices")


def _embedding(layer: layers.Embedding, at: Place) -> TorchCode:
    vocabulary = at.takes.vocabulary
    shapes = bool(vocabulary.shape_classes)
    words = at.X if at.has_bare_indices else f"{at.X}[..., 0]"
    return TorchCode(
        f"self.{at.name}({at.X}).sum(dim=2)" if shapes else f"self.{at.name}({words})",
        "the word's vector plus its shape's" if shapes else "",
        f"nn.Embedding({vocabulary.width}, {layer.size})",
        first_weights=f"nn.init.normal_({at.path}.weight, std={FIRST_SPREAD})",
        state={"weight": at.weights["W"]},
    )


def in_gate_order(layer: layers.Recurrent, weights: Weights, order: tuple[str, ...]) -> Weights:
    """W, U, b and b_U, with their blocks of rows in another library's order."""
    blocks = np.arange(len(order) * layer.units).reshape(len(order), -1)
    rows = blocks[[layer.sums.index(name) for name in order]].ravel()
    whole = {"b_U": np.zeros_like(weights["b"])} | weights
    return {name: array[:, rows] for name, array in whole.items()}


def _recurrent(order: tuple[str, ...], layer: layers.Recurrent, at: Place) -> TorchCode:
    """`order` is that of the weighted sums in PyTorch's arrays."""
    units = layer.units
    ways = ["_l0", "_l0_reverse"][: layer.directions]
    names = {"weight_ih": "W", "weight_hh": "U", "bias_ih": "b", "bias_hh": "b_U"}
    arrays = in_gate_order(layer, at.weights, order)
    state = {n + way: arrays[ours][i] for i, way in enumerate(ways) for n, ours in names.items()}
    first_weights = [
        f"for name, values in {at.path}.named_parameters():",
        '    if name.startswith("bias"):',
        "        nn.init.zeros_(values)",
        "    else:",
        f"        for block in values.detach().split({units}):  # one for each weighted sum",
        f"            {DRAWS[layer.initialisation].format('block')}",
    ]
    first_weights += [
        f"nn.init.ones_({at.path}.bias_ih{way}[{units}:{2 * units}])  # the forget gate"
        for way in ways
        if "forget_gate" in order
    ]
    unused = [
        f"self.{at.name}.bias_hh{way}.requires_grad_(False)  # one bias is enough: this stays 0"
        for way in ways
        if not layer.has_second_bias
    ]
    both_ways = ", bidirectional=True" if layer.bidirectional else ""
    return TorchCode(
        f"{layer.gives}_step(self.{at.name}, {at.X}, real)",
        module=f"nn.{layer.title}({at.takes[-1]}, {units}, batch_first=True{both_ways})",
        set_up="\n".join(unused),
        first_weights="\n".join(first_weights),
        helpers=(PACKED, EVERY_STEP if layer.gives == "every" else LAST_STEP),
        state=state,
    )


TORCH_LAYERS: dict[type[layers.Layer], Callable[[Any, Place], TorchCode]] = {
    layers.Dense: _dense,
    layers.Activation: lambda layer, at: TorchCode(code_of(layer.activation).torch.format(at.X)),
    layers.Dropout: lambda layer, at: TorchCode(
        f"self.{at.name}({at.X})", "in training only", f"nn.Dropout({layer.rate!r})"
    ),
    layers.BatchNormalisation: _batch_normalisation,
    layers.Standardise: _standardise,
    layers.Basis: _basis,
    layers.Pretrained: lambda layer, at: TorchCode(
        f"pretrained({at.X})", "MobileNetV3-small, frozen"
    ),
    layers.Convolution: _convolution,
    layers.Pooling: _pooling,
    layers.Flatten: _flatten,
    layers.Reshape: _reshape,
    layers.Upsample: lambda layer, at: TorchCode(
        f"F.interpolate({at.X}, scale_factor={layer.factor})", "repeats each pixel"
    ),
    layers.OneHot: _one_hot,
    layers.Embedding: _embedding,
    layers.RNN: partial(_recurrent, ("hidden",)),
    layers.GRU: partial(_recurrent, ("reset_gate", "update_gate", "candidate")),
    layers.LSTM: partial(_recurrent, ("input_gate", "forget_gate", "candidate", "output_gate")),
    layers.MeanOverWords: lambda layer, at: TorchCode(
        f"({at.X} * real[..., None]).sum(dim=1) / real.sum(dim=1, keepdim=True)", "mean over words"
    ),
    layers.Positions: torch_attention.positions,
    layers.SelfAttention: torch_attention.self_attention,
    layers.LayerNormalisation: torch_attention.layer_normalisation,
    layers.Add: lambda layer, at: TorchCode(" + ".join(at.inputs)),
    layers.Concatenate: lambda layer, at: TorchCode(
        f"torch.cat([{', '.join(at.inputs)}], dim={1 if at.stage.shape.is_maps else -1})"
    ),
}
