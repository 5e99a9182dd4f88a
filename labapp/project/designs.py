"""What the ready-made networks share."""

import math
from typing import Any

from labapp.data.dataset import Dataset
from labapp.engine.graph import Graph
from labapp.engine.layers import Layer
from labapp.training.settings import TrainingSettings

Design = tuple[list[Layer] | Graph, TrainingSettings]  # hidden layers or all, and how to train


def epochs_for(steps: int, dataset: Dataset, batch_size: int) -> int:
    """How many epochs it takes to make this many steps."""
    return math.ceil(steps / math.ceil(max(len(dataset.split.train), 1) / batch_size))


def cosine(rate: float, batch_size: int, epochs: int, **others: Any) -> TrainingSettings:
    return TrainingSettings(
        learning_rate=rate, schedule="cosine", batch_size=batch_size, epochs=epochs, **others
    )
