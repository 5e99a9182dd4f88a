"""Ready-made autoencoders. A code has no activation, so that it can take any value."""

import math

from labapp.data.dataset import Dataset
from labapp.engine.graph import Graph
from labapp.engine.layers import Convolution, Dense, Flatten, Layer, Reshape, Upsample
from labapp.project.designs import Design, cosine, epochs_for
from labapp.tasks import task_of
from labapp.training.settings import TrainingSettings

SMALLEST_SIDE = 8  # maps are halved until they are no larger than this


def _code(units: int, dataset: Dataset) -> Dense:
    """Always narrower than the input, if that can be."""
    return Dense(units=max(1, min(units, math.prod(dataset.input_shape) - 1)), activation="none")


def _settings(dataset: Dataset, rate: float, epochs: int, steps: int) -> TrainingSettings:
    """A small set gets more epochs, to make up this many steps."""
    batch_size = 128 if len(dataset.split.train) >= 5000 else 32
    epochs = max(epochs, min(400, epochs_for(steps, dataset, batch_size)))
    return cosine(float(f"{rate:.1g}"), batch_size, epochs)


def autoencoder(dataset: Dataset) -> Design:
    """The decoder mirrors the encoder."""
    return _for_pictures(dataset) if dataset.input_shape.is_maps else _for_table(dataset)


def _for_table(dataset: Dataset) -> Design:
    """With small weights tanh is nearly linear, so the penalty pulls the network toward PCA."""
    hidden = Dense(units=64, activation="tanh")
    penalty = dataset.input_shape[0] / (4 * max(len(dataset.split.train), 1))
    settings = _settings(dataset, 0.01, epochs=15, steps=1000).changed(l2=float(f"{penalty:.1g}"))
    return [hidden, _code(2, dataset), hidden], settings


def _for_pictures(dataset: Dataset) -> Design:
    """Adam moves every weight alike, so a unit with more inputs needs a smaller rate."""
    rows, pixels = max(len(dataset.split.train), 1), math.prod(dataset.input_shape)
    inward: list[Layer] = [Dense(units=256), Dense(units=128)]
    settings = _settings(dataset, 0.003 * min(1, 1000 / pixels), epochs=8, steps=1000)
    if rows < 5000:  # few enough to memorise
        settings = settings.changed(l2=float(f"{min(10 / rows, 3000 / rows**2):.1g}"))
    return [Flatten(), *inward, _code(2, dataset), *inward[::-1]], settings


def uneven_sides(dataset: Dataset) -> str | None:
    """Upsample makes both sides even, and a square filter trims both alike."""
    height, width, _ = dataset.input_shape
    if (height - width) % 2 == 0:
        return None
    return (
        f"Upsample cannot rebuild pictures of {height}×{width}, with one side odd and one even. "
        "Set Size on the Data page to make them square."
    )


def convolutional_autoencoder(dataset: Dataset) -> Design:
    """Each stride of 2 halves the maps, and an Upsample and a convolution undo it."""
    height, width, channels = dataset.input_shape
    inward: list[Layer] = []
    outward: list[Layer] = [Flatten()]
    while not inward or (max(height, width) > SMALLEST_SIDE and (height - width) % 2 == 0):
        # An odd side comes back one pixel too long, and a filter of 4 trims that.
        back = Convolution(filters=channels, size=3 + height % 2, padding=1)
        outward = [Upsample(), back if inward else back.changed(activation="none"), *outward]
        channels = 16 if inward else 8
        inward.append(Convolution(filters=channels, stride=2, padding=1))
        height, width = math.ceil(height / 2), math.ceil(width / 2)
    graph = Graph.chain(
        *inward,
        Flatten(),
        _code(16, dataset),
        Dense(units=height * width * channels),
        Reshape(channels=channels, height=height),
        *outward,
        output=task_of(dataset).goal.usual_output,
    )
    return graph, _settings(dataset, 0.005, epochs=3, steps=800)
