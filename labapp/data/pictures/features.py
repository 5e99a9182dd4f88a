"""The pretrained network's features of each picture, worked out once, when first asked for."""

import hashlib
from collections.abc import Callable

import numpy as np

from labapp import pretrained_file
from labapp.background import report_progress
from labapp.engine.arrays import Array
from labapp.engine.layers.pretrained import picture_features
from labapp.engine.mobilenet import FEATURES

MOST_REMEMBERED = 20_000  # pictures, at 4 KB each
PICTURES_AT_ONCE = 12

# By content, so that adding one picture to a set, or opening it again, does not repeat the work.
_remembered: dict[tuple[object, ...], Array] = {}


class Features:
    """Of one set of pictures at one size. Each depends on its own picture alone, so none leaks."""

    def __init__(self, count: int) -> None:
        self._values = np.zeros((count, FEATURES), np.float32)
        self._is_known = np.zeros(count, bool)

    def of(self, rows: Array, pixels: Array, as_inputs: Callable[[Array], Array]) -> Array:
        """If this is cancelled, those that are done stay done."""
        wanted = rows[~self._is_known[rows]]
        for start in range(0, len(wanted), PICTURES_AT_ONCE):
            report_progress(start / len(wanted))
            some = wanted[start : start + PICTURES_AT_ONCE]
            self._values[some] = _recalled_or_found(pixels[some], as_inputs)
            self._is_known[some] = True
        return self._values.take(rows, axis=0)


def _recalled_or_found(pixels: Array, as_inputs: Callable[[Array], Array]) -> list[Array]:
    basis = pretrained_file.SHA256, pixels.shape[1:]
    keys = [(*basis, hashlib.sha256(each.tobytes()).digest()) for each in pixels]
    known = {key: found for key in keys if (found := _remembered.get(key)) is not None}
    if new := [place for place, key in enumerate(keys) if key not in known]:
        features = picture_features(as_inputs(pixels[new]))
        known.update(zip([keys[place] for place in new], features, strict=True))
        if len(_remembered) > MOST_REMEMBERED:
            _remembered.clear()
        _remembered.update(known.items())
    return [known[key] for key in keys]
