"""One way to name any weight or bias of a network."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from labapp.engine.arrays import NetworkWeights


@dataclass(frozen=True)
class ParameterRef:
    """It finds its number in the weights, and in anything of their shape, such as the gradients."""

    layer_id: str
    name: str  # of one of the layer's arrays, such as "W"
    index: tuple[int, ...]

    def exists_in(self, arrays: NetworkWeights) -> bool:
        array = arrays.get(self.layer_id, {}).get(self.name)
        if array is None or array.ndim != len(self.index):
            return False
        return all(0 <= at < size for at, size in zip(self.index, array.shape, strict=True))

    def value_in(self, arrays: NetworkWeights) -> float:
        return float(arrays[self.layer_id][self.name][self.index])

    def set_in(self, arrays: NetworkWeights, value: float) -> NetworkWeights:
        """A copy with this one number changed."""
        array = arrays[self.layer_id][self.name].copy()
        array[self.index] = value
        return arrays | {self.layer_id: arrays[self.layer_id] | {self.name: array}}


def index_in(shape: Sequence[int], place: int) -> tuple[int, ...]:
    """Of the number at this place, counting through an array from start to end."""
    return tuple(map(int, np.unravel_index(place, tuple(shape))))
