"""Small random changes that make each training picture look new every time it is seen.

Batches are float32 (pictures, height, width, channels). Where a picture moves away from an edge,
the edge's own pixels fill the gap.
"""

from typing import Annotated

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field

from labapp.engine.arrays import Array
from labapp.engine.settings import Control, Settings


class Augmentation(Settings):
    shift: Annotated[int, Control({0: "Off"}, (1, 2, 3, 4))] = Field(
        default=0,
        ge=0,
        le=32,
        description="Moves each picture by up to this many pixels, down or up and left or right.",
    )
    rotate: Annotated[float, Control({0: "Off"}, (5, 10, 15, 30, 180))] = Field(
        default=0,
        ge=0,
        le=180,
        description="Turns each picture by up to this many degrees, either way.",
    )
    flip: Annotated[bool, Control()] = Field(
        default=False,
        description="Mirrors half of the pictures left to right. It suits photos, not digits.",
    )
    noise: Annotated[float, Control({0: "Off"}, (0.02, 0.05, 0.1, 0.2))] = Field(
        default=0,
        ge=0,
        le=1,
        description="Adds grain with this standard deviation, where black is 0 and white is 1.",
    )

    @property
    def is_on(self) -> bool:
        return bool(self.shift or self.rotate or self.flip or self.noise)


def augmented(X: Array, augmentation: Augmentation, random: np.random.Generator) -> Array:
    """Each picture gets its own changes. `X` is left as it is."""
    count = len(X)
    if augmentation.flip:
        mirrored = random.random(count) < 0.5
        X = X.copy()
        X[mirrored] = X[mirrored, :, ::-1]
    if augmentation.rotate:
        X = _rotated(X, random.uniform(-augmentation.rotate, augmentation.rotate, count))
    if most := augmentation.shift:
        X = _shifted(X, random.integers(-most, most + 1, (count, 2)))
    if augmentation.noise:
        # Uniform grain is several times quicker to draw than normal; √12 gives it deviation 1.
        X = X + (random.random(X.shape, np.float32) - 0.5) * (augmentation.noise * 12**0.5)
    return X


def moved(X: Array, shift: tuple[int, int] = (0, 0), degrees: float = 0) -> Array:
    """Every picture turned anticlockwise, then shifted by whole pixels (down, right)."""
    if degrees:  # a few at a time, which keeps the work in the processor's cache
        pieces = np.array_split(X, 1 + X.size // 100_000)
        X = np.concatenate([_rotated(piece, np.array([degrees])) for piece in pieces])
    return _shifted(X, np.array([shift])) if any(shift) else X


def _padded(X: Array, margin: int) -> Array:
    return np.pad(X, ((0, 0), (margin, margin), (margin, margin), (0, 0)), "edge")


def _shifted(X: Array, shifts: Array) -> Array:
    margin = int(np.abs(shifts).max(initial=0))
    windows = sliding_window_view(_padded(X, margin), X.shape[1:], axis=(1, 2, 3))
    return windows[np.arange(len(X)), margin - shifts[:, 0], margin - shifts[:, 1], 0]


def _rotated(X: Array, degrees: Array) -> Array:
    """Each new pixel is a blend of the four old ones around the place that it came from."""
    count, height, width, channels = X.shape
    angle = np.radians(degrees, dtype=np.float32)[:, None, None]
    cos, sin = np.cos(angle), np.sin(angle)
    middle_y, middle_x = (height - 1) / 2, (width - 1) / 2
    y = np.arange(height, dtype=np.float32)[:, None] - middle_y
    x = np.arange(width, dtype=np.float32) - middle_x
    from_y = ((middle_y + cos * y) + sin * x).clip(0, height - 1)
    from_x = ((middle_x - sin * y) + cos * x).clip(0, width - 1)
    top, left = np.floor(from_y), np.floor(from_x)
    down, across = (from_y - top)[..., None], (from_x - left)[..., None]

    corner = (top * width + left).astype(np.intp) + height * width * np.arange(count)[:, None, None]
    flat = X.reshape(-1, channels)

    def blended_row(start: Array) -> Array:
        # A neighbour past the edge has no weight, so any pixel can stand in for it.
        here, beside = (flat.take(at, axis=0, mode="clip") for at in (start, start + 1))
        return here + across * (beside - here)

    upper = blended_row(corner)
    return upper + down * (blended_row(corner + width) - upper)
