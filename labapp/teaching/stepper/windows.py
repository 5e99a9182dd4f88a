"""Where on its input one pixel of a convolution's or a pooling's output comes from."""

from typing import NamedTuple

import numpy as np

from labapp.engine.arrays import Array
from labapp.engine.layers import Convolution, Pooling
from labapp.teaching.stepper.worked import Focus, Worked


class Window(NamedTuple):
    top: int  # negative where it hangs over the padding
    left: int
    height: int
    width: int


def pixel_of(worked: Worked, focus: Focus) -> tuple[int, int, int]:
    """Row, column and map. A flat list counts as maps of one pixel."""
    y, x, channel = np.unravel_index(focus.unit, (1, 1, *worked.stage(focus.layer_id).shape)[-3:])
    return int(y), int(x), int(channel)


def window_of(worked: Worked, focus: Focus) -> Window:
    stage = worked.stage(focus.layer_id)
    layer, (y, x, _) = stage.layer, pixel_of(worked, focus)
    if isinstance(layer, Pooling):
        return Window(y * layer.stride, x * layer.stride, *layer.window(stage.input_shapes[0]))
    assert isinstance(layer, Convolution)
    return Window(
        y * layer.stride - layer.padding, x * layer.stride - layer.padding, layer.size, layer.size
    )


def padding_of(worked: Worked, id: str) -> int:
    layer = worked.stage(id).layer
    return layer.padding if isinstance(layer, Convolution) else 0


def padded_input(worked: Worked, id: str) -> Array:
    edge = padding_of(worked, id)
    return np.pad(worked.arriving(id), ((edge, edge), (edge, edge), (0, 0)))


def patch(worked: Worked, focus: Focus) -> Array:
    """(height, width, channels)"""
    window, edge = window_of(worked, focus), padding_of(worked, focus.layer_id)
    below = padded_input(worked, focus.layer_id)[window.top + edge :, window.left + edge :]
    return below[: window.height, : window.width]
