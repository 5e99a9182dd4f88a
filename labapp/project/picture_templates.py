"""Ready-made networks for pictures, of whatever size and number."""

import math

from labapp.data.dataset import Dataset
from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import Graph
from labapp.engine.layers import (
    Activation,
    Add,
    BatchNormalisation,
    Convolution,
    Dense,
    Flatten,
    Layer,
    Pooling,
)
from labapp.tasks import task_of
from labapp.training.settings import TrainingSettings

Chain = tuple[list[Layer], TrainingSettings]


def settings(dataset: Dataset, rate: float, epochs: int) -> TrainingSettings:
    """Few pictures get smaller batches and more epochs, or they would have too few steps."""
    rows = max(len(dataset.split.train), 1)
    if rows >= 5000:
        batch_size = 64
    elif rows >= 500:
        batch_size = 32
    else:
        batch_size, rate = 16, rate / 2
    epochs = max(epochs, min(60, math.ceil(600 / math.ceil(rows / batch_size))))
    return TrainingSettings(
        learning_rate=rate,
        schedule="cosine",
        batch_size=batch_size,
        epochs=epochs,
    )


def dense_settings(dataset: Dataset) -> TrainingSettings:
    """Adam moves every weight alike, so a unit with more inputs needs a smaller rate."""
    rate = 0.002 * min(1, 1000 / math.prod(dataset.input_shape))
    return settings(dataset, float(f"{rate:.1g}"), epochs=8)


def convolution_settings(dataset: Dataset, epochs: int, rate: float = 0.004) -> TrainingSettings:
    plain = settings(dataset, rate, epochs)
    return plain.changed(optimizer="adamw", weight_decay=0.05, warm_up=plain.epochs / 10)


def mlp(dataset: Dataset) -> Chain:
    hidden = [Dense(units=units, initialisation="he") for units in (300, 100)]
    return [Flatten(), *hidden], dense_settings(dataset)


def lenet(dataset: Dataset) -> Chain:
    hidden: list[Layer] = [
        Convolution(filters=6, size=5, padding=2),
        Pooling(),
        Convolution(filters=16, size=5),
        Pooling(),
        Flatten(),
        Dense(units=120, initialisation="he"),
        Dense(units=100, initialisation="he"),
    ]
    return hidden, convolution_settings(dataset, epochs=10)


def _convolution(side: int, filters: int) -> Convolution:
    """A large picture gets a stride, so that the maps are at most 32 pixels a side."""
    stride = min(math.ceil(side / 32), 16)
    return Convolution(filters=filters, size=2 * stride + 1, stride=stride, padding=stride)


def starter(dataset: Dataset) -> Chain:
    """Convolutions and pooling take turns, until the maps are small."""
    hidden: list[Layer] = []
    shape = dataset.input_shape
    for filters in (8, 16, 32):
        if hidden and max(shape[:2]) <= 4:
            break
        layer = _convolution(max(shape[:2]), filters)
        hidden.append(layer)
        shape = layer.output_shape([shape])
        if min(shape[:2]) >= 4:
            hidden.append(Pooling())
            shape = Pooling().output_shape([shape])
    return [*hidden, Flatten()], convolution_settings(dataset, epochs=5, rate=0.006)


def residual(dataset: Dataset) -> tuple[Graph, TrainingSettings]:
    """The two middle convolutions learn only what to add to the maps that skip them."""
    side = max(dataset.input_shape[:2])
    graph = Graph.chain(
        _convolution(2 * side, filters=12),
        Convolution(filters=12, padding=1),
        Convolution(filters=12, padding=1, activation="none", bias=False),
        BatchNormalisation(),
        Add(),
        Activation(),
        Pooling(),
        Flatten(),
        LAST_DENSE,
        output=task_of(dataset).goal.usual_output,
    )
    return graph.connect("convolution1", "add1"), convolution_settings(dataset, 5, rate=0.006)
