"""A flat slice through a table's features, for maps and scatter plots."""

import math
from dataclasses import dataclass

import numpy as np

from labapp.data.dataset import Example
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.encoder import NumberFeature
from labapp.data.tables.names import with_unit
from labapp.engine.arrays import Array

ROWS_LOOKED_AT, INPUTS_LOOKED_AT = 2000, 100


@dataclass(frozen=True)
class FeatureAxis:
    """A feature laid along a line: a number in its own units, or categories at 0, 1, 2…"""

    dataset: TableDataset
    index: int

    @property
    def name(self) -> str:
        return with_unit(self.dataset.encoder.features[self.index].name)

    @property
    def categories(self) -> list[str] | None:
        feature = self.dataset.encoder.features[self.index]
        if isinstance(feature, NumberFeature):
            return None
        return [each or "missing" for each in feature.categories]

    def positions(self, rows: Array) -> Array:
        feature = self.dataset.encoder.features[self.index]
        if isinstance(feature, NumberFeature):
            return feature.used(self.dataset.columns[self.index].numbers[rows])
        one_hot = self.dataset.inputs(rows)[:, self.dataset.encoder.places[self.index]]
        return one_hot.argmax(axis=1) + jitter(rows, self.index)

    def span(self, rows: Array) -> tuple[float, float]:
        categories = self.categories
        return (-0.5, len(categories) - 0.5) if categories else padded(self.positions(rows))

    def place_of(self, example: Example) -> float:
        """For a feature that is a number."""
        feature, cell = self.dataset.encoder.features[self.index], example.raw[self.index]
        assert isinstance(feature, NumberFeature)
        return float(np.clip(feature.used(np.array(cell, np.float64)), -1e30, 1e30))

    def span_around(self, rows: Array, example: Example) -> tuple[float, float]:
        """Takes in the example too. With no rows it grows in jumps, so it mostly holds still."""
        place = self.place_of(example)
        if len(rows):
            return padded(np.append(self.positions(rows), place))
        reach = 4.0 if abs(place) < 4 else 10.0 ** math.ceil(math.log10(1.05 * abs(place)))
        return -reach, reach

    def set_along(self, inputs: Array, positions: Array) -> None:
        """Gives these encoded rows this feature at these positions."""
        feature = self.dataset.encoder.features[self.index]
        place = self.dataset.encoder.places[self.index]
        if isinstance(feature, NumberFeature):
            inputs[:, place] = feature.scaled(positions)[:, None]
        else:
            inputs[:, place] = np.rint(positions)[:, None] == np.arange(feature.width)


def jitter(rows: Array, salt: int) -> Array:
    """Spreads points that would hide each other, the same way each time."""
    return (np.sin(rows * 12.9898 + salt * 78.233) * 43758.5453 % 1 - 0.5) * 0.7


def padded(values: Array) -> tuple[float, float]:
    values = np.clip(values[np.isfinite(values)], -1e30, 1e30)
    if not len(values):
        return -3, 3
    low, high = float(values.min()), float(values.max())
    margin = 0.06 * (high - low) or max(1.0, abs(high) * 0.1)
    return low - margin, high + margin


def some_training_rows(dataset: TableDataset) -> Array:
    train = dataset.split.train
    return train[:: len(train) // ROWS_LOOKED_AT + 1]


def slice_inputs(dataset: TableDataset, along: dict[int, Array]) -> Array:
    """Encoded rows with these features at these positions, and the rest at their training mean."""
    rows = some_training_rows(dataset)
    average = dataset.inputs(rows).sum(axis=0) / max(len(rows), 1)
    inputs = np.tile(average, (len(next(iter(along.values()))), 1))
    for index, positions in along.items():
        FeatureAxis(dataset, index).set_along(inputs, positions)
    return inputs


def telling_features(dataset: TableDataset) -> list[int]:
    """Up to two features, in the table's order, that together say most about the training answers."""
    features, rows = dataset.encoder.features, some_training_rows(dataset)
    if len(features) <= 2 or not len(rows):
        return list(range(len(features)))[:2]
    inputs = dataset.inputs(rows).astype(np.float64)
    inputs -= inputs.mean(axis=0)
    answers = dataset.answers[rows]
    if dataset.classes:
        targets = (answers[:, None] == np.arange(len(dataset.classes))).astype(float)
    elif dataset.choice.predicted:
        targets = answers.reshape(len(rows), -1).astype(float)
        targets /= targets.std(axis=0) + 1e-300  # so that no unit decides
    else:
        targets = inputs[:, :INPUTS_LOOKED_AT].copy()
    targets -= targets.mean(axis=0)
    owner = np.repeat(np.arange(len(features)), [feature.width for feature in features])
    # A number makes a better picture than a category does.
    liking = np.array([1 if isinstance(features[index], NumberFeature) else 0.4 for index in owner])
    chosen: list[int] = []
    for _ in range(2):
        sizes = (inputs * inputs).sum(axis=0) + 1e-9
        explained = ((inputs.T @ targets) ** 2).sum(axis=1) / sizes * liking
        best = int(np.where(np.isin(owner, chosen), -1, explained).argmax())
        chosen.append(int(owner[best]))
        inputs -= np.outer(inputs[:, best], inputs[:, best] @ inputs / sizes[best])
    return sorted(chosen)
