"""Pictures that are being edited. Undo keeps hundreds of versions, which share their pixels."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from labapp.data.pictures.features import Features
from labapp.data.pictures.pictures import Pictures, resized
from labapp.engine.arrays import Array, Sizes


class Picture:
    """One picture, which is resized only once for each size that is asked for."""

    def __init__(self, pixels: Array) -> None:
        self.pixels, self._sized = pixels, dict[Sizes, Array]()

    def at_size(self, size: Sizes) -> Array:
        if self.pixels.shape in (size, (*size[:2], 1)):
            return np.broadcast_to(self.pixels, size)
        if size not in self._sized:
            self._sized[size] = resized(self.pixels[None], *size)[0]
        return self._sized[size]


class SharedPictures(Pictures):
    """It is made from a list of `Picture`s. Only the versions in use are stacked into arrays."""

    each: Sequence[Picture]

    @property
    def pixels(self) -> Array:
        return self.at_size(max(picture.pixels.shape for picture in self.each))

    @pixels.setter
    def pixels(self, given: Array | Sequence[Picture]) -> None:
        vars(self)["each"] = [*map(Picture, given)] if isinstance(given, np.ndarray) else given

    @property
    def rows(self) -> int:
        return len(self.each)

    @property
    def features(self) -> dict[object, Features]:
        return _features(self)

    def at_size(self, size: Sizes) -> Array:
        return _stacked(self, size)


@lru_cache(maxsize=3)
def _features(pictures: SharedPictures) -> dict[object, Features]:
    return {}


@lru_cache(maxsize=6)
def _stacked(pictures: SharedPictures, size: Sizes) -> Array:
    return np.stack([picture.at_size(size) for picture in pictures.each])


def each_picture(pictures: Pictures) -> Sequence[Picture]:
    if isinstance(pictures, SharedPictures):
        return pictures.each
    return [*map(Picture, pictures.pixels)]
