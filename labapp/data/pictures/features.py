"""The pretrained network's features of each picture, worked out once."""

import hashlib
from collections.abc import Callable

import numpy as np

from labapp.background import report_progress
from labapp.engine.arrays import Array
from labapp.engine.layers.pretrained import picture_features
from labapp.engine.mobilenet import FEATURES

MOST_REMEMBERED = 20_000  # pictures, at 4 KB each
PICTURES_AT_ONCE = 16

# By content, so that a new split, a fold or one added picture does not repeat the work.
_remembered: dict[tuple[object, ...], Array] = {}


def features_of(pixels: Array, as_inputs: Callable[[Array], Array]) -> Array:
    if len(_remembered) > MOST_REMEMBERED:
        _remembered.clear()
    keys = [(each.shape, hashlib.sha256(each.tobytes()).digest()) for each in pixels]
    features, new = np.empty((len(pixels), FEATURES), np.float32), []
    for place, key in enumerate(keys):
        if (known := _remembered.get(key)) is None:
            new.append(place)
        else:
            features[place] = known
    for start in range(0, len(new), PICTURES_AT_ONCE):
        report_progress(start / len(new))
        places = new[start : start + PICTURES_AT_ONCE]
        features[places] = found = picture_features(as_inputs(pixels[places]))
        _remembered.update(zip([keys[place] for place in places], found, strict=True))
    return features
