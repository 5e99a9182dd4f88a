"""Where the weights start decides whether signals fade, explode or pass through a network.

Glorot and He scale random weights to the size of the layer. The rest are there to show what goes
wrong without that: equal weights get equal gradients, so their units stay copies of each other.
"""

import math
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from labapp.engine.arrays import Array, Sizes
from labapp.engine.settings import Control

Initialisation = Literal["glorot", "he", "tiny", "large", "equal", "zeros"]
INITIALISATION_LABELS: dict[Initialisation, str] = {
    "glorot": "Glorot",
    "he": "He",
    "tiny": "Tiny random",
    "large": "Large random",
    "equal": "All 0.1",
    "zeros": "All zero",
}
InitialisationSetting = Annotated[
    Initialisation,
    Control(INITIALISATION_LABELS, advanced=True),
    Field(description="How the weights are drawn before training."),
]


def draw_weights(
    method: Initialisation, shape: Sizes, fan_in: int, fan_out: int, random: np.random.Generator
) -> Array:
    """`fan_in` is how many values feed one unit; `fan_out`, how many units one value feeds."""
    if method in ("equal", "zeros"):
        return np.full(shape, 0.1 if method == "equal" else 0.0, np.float32)
    if method == "glorot":
        return (2 * random.random(shape, np.float32) - 1) * math.sqrt(6 / (fan_in + fan_out))
    spread = {"he": math.sqrt(2 / fan_in), "tiny": 0.01, "large": 3.0}[method]
    return random.standard_normal(shape, np.float32) * spread
