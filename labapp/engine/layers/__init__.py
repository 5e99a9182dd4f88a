"""Every kind of layer. The palette, the file format and the tests all read this one list."""

from typing import Annotated, get_args

from pydantic import Field

from labapp.engine.layers.activation import Activation
from labapp.engine.layers.attention import SelfAttention
from labapp.engine.layers.base import Context as Context
from labapp.engine.layers.base import Layer
from labapp.engine.layers.basis import Basis
from labapp.engine.layers.batch_normalisation import BatchNormalisation
from labapp.engine.layers.cells import GRU, LSTM, RNN
from labapp.engine.layers.combine import Add, Concatenate
from labapp.engine.layers.convolution import Convolution
from labapp.engine.layers.dense import Dense
from labapp.engine.layers.dropout import Dropout
from labapp.engine.layers.ends import Input, Output
from labapp.engine.layers.flatten import Flatten
from labapp.engine.layers.layer_normalisation import LayerNormalisation
from labapp.engine.layers.mean_over_words import MeanOverWords
from labapp.engine.layers.pooling import Pooling
from labapp.engine.layers.positions import Positions
from labapp.engine.layers.pretrained import Pretrained
from labapp.engine.layers.recurrent import Recurrent as Recurrent
from labapp.engine.layers.reshape import Reshape, Upsample
from labapp.engine.layers.standardise import Standardise
from labapp.engine.layers.transformer import TransformerBlock
from labapp.engine.layers.words import Embedding, OneHot

Kinds = (
    Input
    | Dense
    | Activation
    | Dropout
    | BatchNormalisation
    | Basis
    | Convolution
    | Pooling
    | Flatten
    | Reshape
    | Upsample
    | Pretrained
    | Standardise
    | OneHot
    | Embedding
    | RNN
    | GRU
    | LSTM
    | MeanOverWords
    | Positions
    | SelfAttention
    | LayerNormalisation
    | TransformerBlock
    | Add
    | Concatenate
    | Output
)

AnyLayer = Annotated[Kinds, Field(discriminator="kind")]
LAYER_KINDS: tuple[type[Layer], ...] = get_args(Kinds)
