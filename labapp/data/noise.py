"""Noise on the inputs, but not on the targets, makes an autoencoder a denoiser."""

import math
from functools import cache
from typing import Annotated

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field

from labapp.engine.arrays import Array
from labapp.engine.settings import Control

NoiseSetting = Annotated[
    float,
    Control({0: "Off"}, (0.1, 0.2, 0.3, 0.5, 1)),
    Field(
        ge=0,
        le=10,
        title="Input noise",
        description="The spread of the random numbers that are added to what a network "
        "reconstructs from. Its target stays clean, so it learns to remove noise.",
    ),
]
STORED, STRIDE = 2**20, 104_729


@cache
def _normal_numbers() -> Array:
    # The legacy generator's numbers never change, so a saved run keeps its score.
    return np.random.RandomState(0).standard_normal(STORED).astype(np.float32)


def fixed_noise(rows: Array, shape: tuple[int, ...]) -> Array:
    """Standard normal numbers that are always the same for a row, so that scores can be compared."""
    size = math.prod(shape)
    stretches = sliding_window_view(np.resize(_normal_numbers(), STORED + size), size)
    return stretches[rows.astype(np.int64) * STRIDE % STORED].reshape(len(rows), *shape)
