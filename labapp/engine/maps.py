"""A picture, and whatever a convolution makes of it, is a stack of maps: one map per channel.

Between layers, maps have the shape (batch, height, width, channel). In memory they lie the other
way about, as (height, channel, width, batch). The same pixel of every example then lies side by
side, so a sliding window moves long runs of numbers at a time, and all that one row of windows
sees is one unbroken block. Turning from one order to the other only relabels the axes.
"""

import numpy as np

from labapp.engine.arrays import Array


def batch_last(maps: Array) -> Array:
    """(batch, height, width, channel) -> (height, channel, width, batch)"""
    return np.ascontiguousarray(maps.transpose(1, 3, 2, 0))


def batch_first(maps: Array) -> Array:
    """(height, channel, width, batch) -> (batch, height, width, channel)"""
    return maps.transpose(3, 0, 2, 1)


def window_count(length: int, size: int, stride: int) -> int:
    """How many windows fit along a side. Pixels left over at its end are not used."""
    return (length - size) // stride + 1


def window_places(length: int, size: int, stride: int) -> list[slice]:
    """For each place in a window, the pixels that lie there as the window slides along a side."""
    return [slice(place, length - size + place + 1, stride) for place in range(size)]
