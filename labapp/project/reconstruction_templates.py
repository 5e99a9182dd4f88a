"""Ready-made autoencoders."""

import math

from labapp.data.dataset import Dataset
from labapp.engine.layers import Dense, Flatten, Layer
from labapp.project.designs import Design, cosine, epochs_for

CODE = Dense(units=2, activation="none")


def autoencoder(dataset: Dataset) -> Design:
    """The decoder mirrors the encoder."""
    is_wide = math.prod(dataset.input_shape) > 64
    inward: list[Layer] = [Dense(units=units) for units in ((256, 64) if is_wide else (64, 32))]
    flatten = [Flatten()] if dataset.input_shape.is_maps else []
    batch_size = 128 if len(dataset.split.train) >= 2000 else 32
    epochs = max(8, min(200, epochs_for(1500, dataset, batch_size)))
    return [*flatten, *inward, CODE, *inward[::-1]], cosine(0.003, batch_size, epochs)
