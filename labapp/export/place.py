"""What the code for one layer is written from, and what it comes to in PyTorch."""

from collections.abc import Mapping
from typing import NamedTuple

from labapp.engine.arrays import Array, Weights
from labapp.engine.initialisation import Initialisation
from labapp.engine.plan import Stage
from labapp.engine.shapes import Shape

DRAWS: dict[Initialisation, str] = {
    "glorot": "nn.init.xavier_uniform_({})",
    "he": "nn.init.kaiming_normal_({})",
    "tiny": "nn.init.normal_({}, std=0.01)",
    "large": "nn.init.normal_({}, std=3)",
    "equal": "nn.init.constant_({}, 0.1)",
    "zeros": "nn.init.zeros_({})",
}


class Place(NamedTuple):
    """Where a layer stands in a PyTorch program or an ONNX model."""

    stage: Stage
    weights: Weights
    inputs: list[str]  # the variables that it reads
    name: str = ""  # of its attribute in the PyTorch network
    owner: str = "network"  # the code for the module that has that attribute
    has_bare_indices: bool = False  # whether a sequence is (batch, T), with no axis of indices

    @property
    def path(self) -> str:
        return f"{self.owner}.{self.name}"

    @property
    def X(self) -> str:
        return self.inputs[0]

    @property
    def takes(self) -> Shape:
        return self.stage.input_shapes[0]


class TorchCode(NamedTuple):
    """The PyTorch code that does what a layer does."""

    output: str  # an expression
    remark: str = ""
    module: str = ""  # what makes its module, if it needs one
    set_up: str = ""  # further lines for __init__
    first_weights: str = ""
    before_step: str = ""
    helpers: tuple[str, ...] = ()
    state: Mapping[str, Array] = {}  # the lab's weights, as the module names and orders them
    unpenalised: tuple[str, ...] = ()  # its matrices that penalties and decay leave alone
