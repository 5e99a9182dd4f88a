"""Ready-made networks that predict the next token, or that attend."""

from labapp.data.dataset import Dataset
from labapp.engine import layers
from labapp.engine.layers import Layer
from labapp.project.designs import Design, cosine, epochs_for
from labapp.training.settings import TrainingSettings

STEPS = 4900  # of 32 windows of 32: five million tokens


def writer_settings(dataset: Dataset, rate: float, steps: int = STEPS) -> TrainingSettings:
    epochs = min(epochs_for(steps, dataset, 32), 10)
    return cosine(rate, 32, epochs, optimizer="adamw", clip=1, warm_up=epochs / 100)


def bigram(dataset: Dataset) -> Design:
    """A score for each pair of tokens, so it can do no better than counting the pairs."""
    return [layers.OneHot()], cosine(0.1, 32, min(epochs_for(1000, dataset, 32), 30))


def lstm_writer(dataset: Dataset) -> Design:
    return [layers.Embedding(size=32), layers.LSTM(units=128)], writer_settings(dataset, 0.01)


def transformer(dataset: Dataset) -> Design:
    block = layers.TransformerBlock(causal=True)
    hidden: list[Layer] = [layers.Embedding(size=64), layers.Positions(), block, block]
    return [*hidden, layers.LayerNormalisation()], writer_settings(dataset, 0.005)


def one_head(dataset: Dataset) -> Design:
    """With no skip connection, all that a position learns must come through its attention."""
    hidden: list[Layer] = [
        layers.Embedding(size=32),
        layers.Positions(),
        layers.SelfAttention(heads=1),
    ]
    return hidden, cosine(0.003, 64, max(3, epochs_for(400, dataset, 64)))
