"""Every kind of layer. The palette, the file format and the tests all read this one list."""

from typing import Annotated, get_args

from pydantic import Field

from labapp.engine.layers.activation import Activation
from labapp.engine.layers.base import Context, Layer
from labapp.engine.layers.basis import Basis
from labapp.engine.layers.dense import Dense
from labapp.engine.layers.dropout import Dropout
from labapp.engine.layers.ends import Input, Output

Kinds = Input | Dense | Activation | Dropout | Basis | Output

AnyLayer = Annotated[Kinds, Field(discriminator="kind")]
LAYER_KINDS: tuple[type[Layer], ...] = get_args(Kinds)

__all__ = [
    "LAYER_KINDS",
    "Activation",
    "Basis",
    "Context",
    "Dense",
    "Dropout",
    "Input",
    "Layer",
    "Output",
]
