"""The Pretrained card in each program. It is a function beside the network, with a file of its own.

Its weights are the engine's, in which each batch normalisation has already joined its convolution.
"""

from labapp.engine import mobilenet
from labapp.engine.arrays import Array, Weights
from labapp.engine.layers.pretrained import pretrained_weights
from labapp.export.excerpt import excerpt
from labapp.export.listing import Companions, Section, literal, npz
from labapp.project.work import Work

CREDIT = (
    "The pretrained weights are timm's mobilenetv3_small_100.lamb_in1k (Ross Wightman, Apache-2.0), "
    "trained on ImageNet."
)
TITLE = "The pretrained network"
PROSE = (
    f"MobileNetV3-small turns a picture into {mobilenet.FEATURES:,} features. It is frozen, so each "
    f"batch normalisation is part of the convolution before it. {CREDIT}"
)
AT_ONCE = 16  # pictures

NUMPY = f'''
def pretrained(X):
    """The features of pictures that are (batch, height, width, channels)."""
    if X.ndim == 2:  # these are features already
        return X
    found = []
    for at in range(0, len(X), {AT_ONCE}):
        *_, last_maps = maps(FROZEN, X[at : at + {AT_ONCE}])
        found.append(features(FROZEN, last_maps))
    return np.concatenate(found)
'''
TORCH_BLOCK = '''
class MobileBlock(nn.Module):
    """Makes more maps, filters each one alone, and mixes them into fewer."""

    def __init__(self, inputs, wide, outputs, size, stride, squeezed, activation):
        super().__init__()
        self.widen = nn.Conv2d(inputs, wide, 1) if wide > inputs else None
        self.depthwise = nn.Conv2d(wide, wide, size, stride, padding=size // 2, groups=wide)
        self.squeeze = nn.Conv2d(wide, squeezed, 1) if squeezed else None
        self.excite = nn.Conv2d(squeezed, wide, 1) if squeezed else None
        self.narrow = nn.Conv2d(wide, outputs, 1)
        self.activation, self.skips = activation, stride == 1 and inputs == outputs

    def forward(self, X):
        Z = self.activation(self.widen(X)) if self.widen else X
        Z = self.activation(self.depthwise(Z))
        if self.squeeze:  # the whole picture turns each map up or down
            summary = F.relu(self.squeeze(Z.mean(dim=(2, 3), keepdim=True)))
            Z = Z * F.hardsigmoid(self.excite(summary))
        return self.narrow(Z) + X if self.skips else self.narrow(Z)
'''
TORCH_NETWORK = """
class MobileNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.first = nn.Conv2d(3, {first}, 3, stride=2, padding=1)
        self.blocks = nn.Sequential(
            # inputs, wide, outputs, size, stride, squeezed, activation
            {blocks}
        )
        self.last = nn.Conv2d({last[0]}, {last[1]}, 1)
        self.dense = nn.Linear({dense[0]}, {dense[1]})

    def forward(self, X):  # grey or in colour, from 0 to 1
        mean = X.new_tensor({mean})[:, None, None]  # of ImageNet's colours
        spread = X.new_tensor({spread})[:, None, None]
        Z = F.hardswish(self.first((X - mean) / spread))
        Z = F.hardswish(self.last(self.blocks(Z)))
        return F.hardswish(self.dense(Z.mean(dim=(2, 3))))
"""
TORCH = f'''
def pretrained(X):
    """The features of pictures that are (batch, channels, height, width)."""
    if X.ndim == 2:  # these are features already
        return X
    return torch.cat([mobilenet(pictures) for pictures in X.split({AT_ONCE})])
'''
TORCH_ACTIVATIONS: dict[object, str] = {
    mobilenet.relu: "F.relu",
    mobilenet.hard_swish: "F.hardswish",
}


def cards(work: Work) -> list[str]:
    return [stage.id for stage in work.analysis.plan() if stage.layer.is_precomputed]


def numpy_sections(work: Work, companions: Companions) -> list[Section]:
    if not (ids := cards(work)):
        return []
    section, path = Section(TITLE, PROSE), companions.path("pretrained.npz", _numpy_file)
    code = excerpt([mobilenet.Affine, mobilenet.maps, mobilenet.features])
    section.add(code.replace("import numpy as np\n", "").replace("\n\n\n", "\n\n"), ids)
    section.block(
        f"""
        with np.load({path}) as file:
            names = [name.removesuffix(" W") for name in file if name.endswith(" W")]
            FROZEN = {{name: Affine(file[name + " W"], file[name + " b"]) for name in names}}""",
        ids,
    )
    section.block(NUMPY, ids)
    return [section]


def _numpy_file() -> bytes:
    layers = pretrained_weights().items()
    return npz({f"{name} {k}": v for name, layer in layers for k, v in layer._asdict().items()})


def torch_sections(work: Work, companions: Companions) -> list[Section]:
    if not (ids := cards(work)):
        return []
    section, weights = Section(TITLE, PROSE), pretrained_weights()
    section.add(TORCH_BLOCK, ids)
    network = TORCH_NETWORK.format(
        first=len(weights["first"].b),
        blocks="\n            ".join(_torch_block(weights, block) for block in mobilenet.BLOCKS),
        last=weights["last"].W.shape,
        dense=weights["dense"].W.shape,
        mean=literal([float(str(each)) for each in mobilenet.MEAN]),
        spread=literal([float(str(each)) for each in mobilenet.SPREAD]),
    )
    section.block(network, ids)
    section.block(
        f"""
        mobilenet = MobileNet().requires_grad_(False)  # frozen
        with np.load({companions.path("pretrained.npz", _torch_file)}) as file:
            mobilenet.load_state_dict({{name: torch.tensor(file[name]) for name in file}})""",
        ids,
    )
    section.block(TORCH, ids)
    return [section]


def _torch_block(weights: mobilenet.Affines, block: mobilenet.Block) -> str:
    widen, squeeze = (weights.get(f"{block.name}.{step}") for step in ("widen", "squeeze"))
    wide, outputs = weights[f"{block.name}.narrow"].W.shape
    inputs, squeezed = len(widen.W) if widen else wide, len(squeeze.b) if squeeze else 0
    sizes = inputs, wide, outputs, len(weights[f"{block.name}.depthwise"].W), block.stride, squeezed
    return f"MobileBlock({', '.join(map(str, sizes))}, {TORCH_ACTIVATIONS[block.activation]}),"


def _torch_file() -> bytes:
    modules = {block.name: f"blocks.{place}" for place, block in enumerate(mobilenet.BLOCKS)}
    state: Weights = {}
    for name, (W, b) in pretrained_weights().items():
        block, _, step = name.rpartition(".")
        module = f"{modules[block]}.{step}" if block else step
        state |= {f"{module}.weight": W.T if name == "dense" else filters(W), f"{module}.bias": b}
    return npz(state)


def filters(W: Array) -> Array:
    """As PyTorch and ONNX hold them: (outputs, inputs of each, height, width)."""
    if W.ndim == 2:  # 1×1
        return W.T[:, :, None, None]
    if W.ndim == 3:  # depthwise
        return W.transpose(2, 0, 1)[:, None]
    return W.transpose(3, 2, 0, 1)
