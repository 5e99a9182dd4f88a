"""From a network's inputs, or its reconstruction of them, back to a table's own units."""

import math

import numpy as np

from labapp.data.tables.encoder import CategoryFeature, TableEncoder
from labapp.engine.arrays import Array


def cell_texts(encoder: TableEncoder, values: Array) -> list[str]:
    """For each feature: a number to a hundredth of its spread, or the strongest category."""
    texts = []
    for feature, place in zip(encoder.features, encoder.places, strict=True):
        part = values[place]
        if not np.isfinite(part).all():
            texts.append("–")
        elif isinstance(feature, CategoryFeature):
            name = feature.categories[int(part.argmax())] or "missing"
            texts.append(name if part.any() else "other")
        else:
            number = float(part[0]) * feature.scale + feature.centre
            decimals = max(0, 2 - math.ceil(math.log10(feature.scale)))
            is_long = decimals > 6 or abs(number) >= 1e9
            text = f"{number:.3g}" if is_long else f"{round(number, decimals) + 0.0:.{decimals}f}"
            texts.append(text.replace("-", "−"))
    return texts


def feature_errors(encoder: TableEncoder, values: Array, wanted: Array) -> Array:
    """Each feature's part of one row's squared error."""
    squares = np.nan_to_num(values.astype(float) - wanted) ** 2
    return np.add.reduceat(squares, [place.start for place in encoder.places])
