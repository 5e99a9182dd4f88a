"""Ready-made networks that predict the next token, or that attend.

A long text is limited by time, so it gets the epochs that fit in about a minute. A short text is
limited by memorising, so it gets a bounded number of epochs, and more weight decay the shorter it is.
"""

import math

from labapp.data.dataset import Dataset
from labapp.engine import layers
from labapp.engine.layers import Layer
from labapp.project.designs import Design, cosine, epochs_for
from labapp.training.settings import TrainingSettings

BATCH = 32
STEPS = 5200  # that there is time for, with windows of 32 tokens and few classes
FEW_CLASSES = 100
CLASSES_AS_COSTLY = 500  # scoring this many more takes as long as the rest of a step
WARM_UP_STEPS = 50


def _affordable_epochs(dataset: Dataset) -> int:
    """Longer windows and more classes make a step slower, so there is time for fewer."""
    length = max(dataset.input_shape[0], 16) / 32  # short items are padded, and calls cost too
    classes = 1 + max(len(dataset.classes) - FEW_CLASSES, 0) / CLASSES_AS_COSTLY
    in_an_epoch = math.ceil(max(len(dataset.split.train), 1) / BATCH)
    return max(1, int(STEPS / (length * classes * in_an_epoch) + 0.25))


def _by_words(dataset: Dataset) -> bool:
    """Most words are rare, so what follows them is learned by heart sooner."""
    return dataset.input_shape.steps.noun == "word"


def writer_settings(dataset: Dataset, rate: float, decay: float) -> TrainingSettings:
    """`decay` is the weight decay for 10,000 characters."""
    rows = max(len(dataset.split.train), 1)
    most = 40
    if dataset.noun == "item":  # a batch has fewer tokens, and every epoch has the same examples
        most, rate = 15, round(0.6 * rate, 4)
    if _by_words(dataset):
        most, decay = min(most, 20), decay / 3
    epochs = min(most, _affordable_epochs(dataset))
    decay = min(decay * math.sqrt(10_000 / (rows * dataset.input_shape[0])), 2.5 * decay)
    warm_up = min(WARM_UP_STEPS / math.ceil(rows / BATCH), epochs / 20)
    return cosine(
        rate,
        BATCH,
        epochs,
        optimizer="adamw",
        weight_decay=float(f"{decay:.1g}"),
        clip=1,
        warm_up=float(f"{warm_up:.1g}"),
    )


def bigram(dataset: Dataset) -> Design:
    """A score for each pair of tokens, so it can do no better than counting the pairs."""
    steps = 120 if _by_words(dataset) else 2000
    epochs = min(epochs_for(steps, dataset, BATCH), _affordable_epochs(dataset), 30)
    return [layers.OneHot()], cosine(0.05 if _by_words(dataset) else 0.1, BATCH, epochs)


def lstm_writer(dataset: Dataset) -> Design:
    settings = writer_settings(dataset, 0.02, 0.3)
    return [layers.Embedding(size=32), layers.LSTM(units=128)], settings


def transformer(dataset: Dataset) -> Design:
    block = layers.TransformerBlock(causal=True)
    hidden: list[Layer] = [layers.Embedding(size=64), layers.Positions(), block, block]
    return [*hidden, layers.LayerNormalisation()], writer_settings(dataset, 0.005, 2)


def one_head(dataset: Dataset) -> Design:
    """With no skip connection, all that a position learns must come through its attention."""
    hidden: list[Layer] = [
        layers.Embedding(size=32),
        layers.Positions(),
        layers.SelfAttention(heads=1),
    ]
    return hidden, cosine(0.002, 64, max(3, epochs_for(400, dataset, 64)))
