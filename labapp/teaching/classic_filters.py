"""Well-known 3×3 filters that a student can put into a convolution."""

import numpy as np

from labapp.engine.arrays import NetworkWeights

KERNELS = {
    "Vertical edges": ((-1, 0, 1), (-2, 0, 2), (-1, 0, 1)),
    "Horizontal edges": ((-1, -2, -1), (0, 0, 0), (1, 2, 1)),
    "Outline": ((-1, -1, -1), (-1, 8, -1), (-1, -1, -1)),
    "Blur": ((1 / 9,) * 3,) * 3,
    "Sharpen": ((0, -1, 0), (-1, 5, -1), (0, -1, 0)),
}


def with_classic_filter(weights: NetworkWeights, id: str, filter: int, name: str) -> NetworkWeights:
    """The kernel lies in the filter's middle, shared evenly among its channels, with no bias."""
    arrays = {key: each.copy() for key, each in weights[id].items()}
    for each in arrays.values():
        each[filter] = 0
    size, _, channels = arrays["W"][filter].shape
    middle = slice((size - 3) // 2, (size + 3) // 2)
    arrays["W"][filter, middle, middle] = np.array(KERNELS[name])[..., None] / channels
    return weights | {id: arrays}
