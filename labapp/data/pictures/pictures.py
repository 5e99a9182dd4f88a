"""A stack of pictures of one size, how it is resized, and how it is kept in a project file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from pydantic import BaseModel, Field, NonNegativeInt

from labapp import limits
from labapp.data.copies import first_alike_pictures
from labapp.data.pictures.features import Features
from labapp.engine.arrays import Array, Sizes
from labapp.engine.layers.pretrained import PRETRAINED_SIZE as PRETRAINED_SIZE

UNKNOWN = -1
USE_FEWER = "Use fewer pictures, or smaller ones."
PIXELS_AT_ONCE = 500_000
THUMBNAIL, MOST_COMPARED = 12, 5000


@dataclass(frozen=True, eq=False)
class Pictures:
    name: str
    pixels: Array = field(repr=False)  # uint8 (pictures, height, width, 1 or 3)
    labels: Array = field(repr=False)  # int32 positions in `classes`, or UNKNOWN
    classes: tuple[str, ...]
    files: tuple[str, ...] = field(default=(), repr=False)  # empty unless each was a file
    test_from: int | None = None  # the data's own test part is the rows from here on
    notes: tuple[str, ...] = ()
    are_digits: bool = False  # 28×28 grey, light ink on black, as MNIST
    are_drawings: bool = False  # collected from the pad, so a new drawing is centred as they were

    @property
    def rows(self) -> int:
        return len(self.pixels)

    def at_size(self, size: Sizes) -> Array:
        return resized(self.pixels, *size)

    @property
    def has_classes_to_learn(self) -> bool:
        labels = self.labels[: self.test_from]
        return len(np.unique(labels[labels != UNKNOWN])) > 1

    @cached_property
    def features(self) -> dict[object, Features]:
        """For each size. They are kept here so that every split shares them, in any process."""
        return {}

    @cached_property
    def copies(self) -> Array:
        """Comparing every pair takes too long in a large set, which finds exact copies only."""
        channels, is_small = self.pixels.shape[-1], self.rows <= MOST_COMPARED
        thumbnails = (
            self.at_size((THUMBNAIL, THUMBNAIL, channels)) if is_small and self.rows else None
        )
        return first_alike_pictures(self.pixels, thumbnails)


def resized(pixels: Array, height: int, width: int, channels: int) -> Array:
    """Stretches a stack to a new size, so that no part of a picture is cut off."""
    if pixels.shape[1:] == (height, width, channels):
        return pixels
    limits.require_memory(len(pixels) * height * width * channels, "This size", USE_FEWER)
    result = np.empty((len(pixels), height, width, channels), np.uint8)
    step = max(1, PIXELS_AT_ONCE // max(height * width, pixels.shape[1] * pixels.shape[2]))
    for start in range(0, len(pixels), step):
        some = pixels[start : start + step]
        if some.shape[3] > channels:
            some = _grey(some)
        # Grey becomes colour by being broadcast to the three channels.
        result[start : start + step] = _stretched(some, height, width)
    return result


def _grey(pixels: Array) -> Array:
    from PIL import Image

    strip = Image.fromarray(pixels.reshape(-1, pixels.shape[2], 3)).convert("L")
    return np.asarray(strip).reshape(*pixels.shape[:3], 1)


def _stretched(pixels: Array, height: int, width: int) -> Array:
    """Lays the whole stack out as one picture, so that Pillow needs one call for each direction."""
    from PIL import Image

    count, old_height, old_width, channels = pixels.shape
    wide = Image.fromarray(pixels.swapaxes(0, 1).reshape(old_height, -1))
    lines = np.asarray(wide.resize((wide.width, height), Image.Resampling.BILINEAR))
    tall = Image.frombytes("L" if channels == 1 else "RGB", (old_width, height * count), lines)
    lines = np.asarray(tall.resize((width, tall.height), Image.Resampling.BILINEAR))
    return lines.reshape(height, count, width, channels).swapaxes(0, 1)


class _Description(BaseModel):
    name: str
    classes: tuple[str, ...] = Field(max_length=limits.CLASSES)
    files: tuple[str, ...]
    test_from: NonNegativeInt | None
    notes: tuple[str, ...]
    are_digits: bool
    are_drawings: bool = False


def pack(pictures: Pictures) -> tuple[dict[str, Any], dict[str, Array]]:
    description = _Description.model_validate(vars(pictures)).model_dump(
        mode="json",
        exclude_defaults=True,  # so that the data of older projects keeps its key
    )
    labels = pictures.labels.astype(np.int32, copy=False)  # as unpacked, or the key would change
    return description, {"pixels": pictures.pixels, "labels": labels}


def unpack(description: Mapping[str, Any], arrays: Mapping[str, Array]) -> Pictures:
    """Raises ValueError if the description and the arrays do not make a stack of pictures."""
    stored = _Description.model_validate(description)
    pixels, labels = arrays.get("pixels"), arrays.get("labels")
    if pixels is None or pixels.dtype != np.uint8 or pixels.shape[3:] not in ((1,), (3,)):
        raise ValueError("The pictures' pixels are absent or are not grey or RGB bytes.")
    if 0 in pixels.shape[1:] or (stored.are_digits and pixels.shape[1:] != (28, 28, 1)):
        raise ValueError("The pictures have an impossible size.")
    if labels is None or labels.dtype.kind != "i" or labels.shape != pixels.shape[:1]:
        raise ValueError("The pictures' labels are absent or do not fit.")
    count = len(stored.classes)
    if ((labels < UNKNOWN) | (labels >= count)).any() or len(set(stored.classes)) < count:
        raise ValueError("The pictures' labels and classes are inconsistent.")
    if len(stored.files) not in (0, len(pixels)) or (stored.test_from or 0) > len(pixels):
        raise ValueError("The pictures' file names or test part do not fit.")
    return Pictures(pixels=pixels, labels=labels.astype(np.int32, copy=False), **vars(stored))
