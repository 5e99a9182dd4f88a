"""How each layer is explained. A layer that is not listed here gets the default, which is complete.

The Input is explained by the kind of data, and the Output by the task.
"""

from labapp.data.dataset import Dataset
from labapp.data.pictures.dataset import PictureDataset
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.series.dataset import SeriesDataset
from labapp.data.tables.dataset import TableDataset
from labapp.data.text.dataset import TextDataset
from labapp.engine import layers
from labapp.engine.graph import INPUT, OUTPUT
from labapp.tasks import ClassTask, Forecast, Reconstruction, Regression, Tagging, Task
from labapp.tasks.next_token import NextToken
from labapp.tasks.several_numbers import SeveralNumbers
from labapp.teaching.explainers import (
    attention,
    autoencoders,
    cells,
    dense,
    elementwise,
    inputs,
    maps,
    normalisation,
    outputs,
    positions,
    pretrained,
    series,
    words,
)
from labapp.teaching.explainers.default import Explainer
from labapp.teaching.trace import Trace

LAYERS: dict[type, type[Explainer]] = {
    layers.Dense: dense.DenseExplainer,
    layers.Basis: dense.BasisExplainer,
    layers.Activation: elementwise.ActivationExplainer,
    layers.Dropout: elementwise.DropoutExplainer,
    layers.BatchNormalisation: normalisation.BatchNormalisationExplainer,
    layers.LayerNormalisation: normalisation.LayerNormalisationExplainer,
    layers.Positions: positions.PositionsExplainer,
    layers.SelfAttention: attention.AttentionExplainer,
    layers.Convolution: maps.ConvolutionExplainer,
    layers.Pooling: maps.PoolingExplainer,
    layers.Flatten: maps.FlattenExplainer,
    layers.Pretrained: pretrained.PretrainedExplainer,
    layers.Standardise: pretrained.StandardiseExplainer,
    layers.Reshape: autoencoders.ReshapeExplainer,
    layers.Upsample: autoencoders.UpsampleExplainer,
    layers.OneHot: words.OneHotExplainer,
    layers.Embedding: words.EmbeddingExplainer,
    layers.MeanOverWords: words.MeanOverWordsExplainer,
    layers.RNN: cells.RNNExplainer,
    layers.GRU: cells.GRUExplainer,
    layers.LSTM: cells.LSTMExplainer,
    layers.Add: elementwise.AddExplainer,
    layers.Concatenate: elementwise.ConcatenateExplainer,
    layers.Output: outputs.OutputExplainer,
}
INPUTS: dict[type, type[inputs.InputExplainer]] = {
    TableDataset: inputs.RowExplainer,
    PictureDataset: inputs.PictureExplainer,
    SentenceDataset: inputs.TokenExplainer,
    TextDataset: inputs.TokenExplainer,
    SeriesDataset: series.WindowExplainer,
    Dataset: inputs.InputExplainer,
}
OUTPUTS: dict[type, type[outputs.OutputExplainer]] = {
    NextToken: outputs.NextTokenExplainer,
    Tagging: outputs.TagExplainer,
    ClassTask: outputs.ClassExplainer,
    Regression: outputs.RegressionExplainer,
    SeveralNumbers: outputs.RegressionExplainer,
    Reconstruction: autoencoders.ReconstructionExplainer,
    Forecast: series.ForecastExplainer,
    Task: outputs.OutputExplainer,
}


def explainer_class(layer: layers.Layer) -> type[Explainer]:
    """By its exact class, because a subclass may hold weights that its parent does not."""
    return LAYERS.get(type(layer), Explainer)


def input_explainer(trace: Trace) -> inputs.InputExplainer:
    nearest = next(INPUTS[each] for each in type(trace.dataset).__mro__ if each in INPUTS)
    return nearest(trace, INPUT, explainer_of)


def output_explainer(trace: Trace) -> outputs.OutputExplainer:
    nearest = next(OUTPUTS[each] for each in type(trace.task).__mro__ if each in OUTPUTS)
    return nearest(trace, OUTPUT, explainer_of)


def explainer_of(trace: Trace, id: str) -> Explainer:
    if id in (INPUT, OUTPUT):
        return input_explainer(trace) if id == INPUT else output_explainer(trace)
    return explainer_class(trace.stage(id).layer)(trace, id, explainer_of)
