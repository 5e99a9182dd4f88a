"""Turns a table's cells into the network's inputs. It is fitted on the training rows alone."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from labapp.data.tables.choice import Fill, Scaling, TableChoice
from labapp.data.tables.numbers import to_number
from labapp.data.tables.outliers import Limits, fit_limits
from labapp.data.tables.table import Column, category_key
from labapp.data.targets import Target
from labapp.engine.arrays import Array
from labapp.engine.settings import Settings
from labapp.limits import require_memory

MOST_CATEGORIES = 200  # each is an input; rarer ones are too rare to learn from
FARTHEST = 1e30  # keeps an absurd cell inside float32
Cell = float | str | None
FillName = Literal["median", "mean", "commonest value", "chosen value"]
FILL_NAMES: dict[Fill, FillName] = {
    "median": "median",
    "mean": "mean",
    "commonest": "commonest value",
}


class NumberFeature(Settings):
    """How the training file wrote its cells (decimal mark, unit, dates) is in `writing.py`."""

    kind: Literal["number"] = "number"
    name: str
    fill: float  # stands in for a missing cell
    centre: float
    scale: float = Field(gt=0)
    limits: Limits | None = None  # None takes every value as it is
    filled_with: FillName = "median"

    @property
    def width(self) -> int:
        return 1

    def used(self, values: Array) -> Array:
        """With gaps and typos filled, and other far-out values clipped."""
        if self.limits:
            values = np.where(self.limits.is_typo(values), np.nan, values)
            values = np.clip(values, self.limits.low, self.limits.high)
        return np.where(np.isnan(values), self.fill, values)

    def usual(self, values: Array) -> Array:
        """Only the values that are used as they are."""
        return values[self.used(values) == values]

    def scaled(self, values: Array) -> Array:
        return np.clip((self.used(values) - self.centre) / self.scale, -FARTHEST, FARTHEST)

    def why_changed(self, cell: Cell) -> str:
        """A sentence, if this value is not used as it is. A gap needs none."""
        value = np.array(cell, np.float64)
        if not (self.limits and self.limits.is_outside(value)):
            return ""
        used = f"{self.used(value):,.7g}"
        is_typo = self.limits.is_typo(value)
        done = f"the {self.filled_with}, {used}, stands in" if is_typo else f"{used} is used"
        return f"{value:,.10g} is far outside the training range, so {done}."

    def encode(self, column: Column) -> Array:
        per_spelling = self.scaled(column.values).astype(np.float32)
        return per_spelling.take(column.cells)[:, None]

    def encode_cell(self, cell: Cell) -> Array:
        return self.scaled(np.array([cell], np.float64))


class CategoryFeature(Settings):
    """One input per category. A category that training never met leaves them all at 0."""

    kind: Literal["category"] = "category"
    name: str
    categories: tuple[str | None, ...]  # None is "missing"
    fill: str | None = None  # stands in for a missing cell

    @property
    def width(self) -> int:
        return len(self.categories)

    def encode(self, column: Column) -> Array:
        places = match_categories([*column.labels, self.fill], self.categories)
        return places[column.codes][:, None] == np.arange(self.width)  # code −1 finds the None

    def encode_cell(self, cell: Cell) -> Array:
        (place,) = match_categories([self.fill if cell is None else str(cell)], self.categories)
        return np.arange(self.width) == place


Feature = NumberFeature | CategoryFeature


class TableEncoder(Settings):
    features: tuple[Annotated[Feature, Field(discriminator="kind")], ...] = Field(min_length=1)
    target: Annotated[Target, Field(discriminator="task")]

    @property
    def places(self) -> list[slice]:
        """Where each feature lies among the inputs."""
        ends = np.cumsum([feature.width for feature in self.features]).tolist()
        return [slice(end - f.width, end) for f, end in zip(self.features, ends, strict=True)]

    def encode(self, columns: Sequence[Column], rows: int) -> Array:
        places = self.places
        width = places[-1].stop
        what = f"A table of {rows:,} rows and {width:,} inputs"
        require_memory(8 * rows * width, what, "Use fewer rows or features.")
        by_input = np.empty((width, rows), np.float32)  # filling whole rows of memory is quicker
        for feature, column, place in zip(self.features, columns, places, strict=True):
            by_input[place] = feature.encode(column).T
        return np.ascontiguousarray(by_input.T)

    def encode_cells(self, cells: Sequence[Cell]) -> Array:
        """One example, as a batch of one. It stays in float64, to agree with a calculator."""
        parts = [f.encode_cell(cell) for f, cell in zip(self.features, cells, strict=True)]
        return np.concatenate(parts, dtype=np.float64)[None]


def match_categories(labels: Sequence[str | None], known: Sequence[str | None]) -> Array:
    """Each label's place among the known ones, however it is spelled; −1 if it has none."""
    exact = {label: place for place, label in enumerate(known)}
    alike = {label and _meaning(label): place for label, place in exact.items()}
    places = [exact.get(each, alike.get(each and _meaning(each), -1)) for each in labels]
    return np.array(places, np.int32)


def _meaning(label: str) -> str | float:
    """1.5, 1.50 and 1,5 are one category. Codes such as 007 go by their digits."""
    value = to_number(label)
    is_code = label.isdecimal() and label.startswith("0") and len(label) > 1
    return value if abs(value) < 2**53 and not is_code else category_key(label)


def labels_in(column: Column, train: Array) -> dict[int, str]:
    """The categories that these rows hold, by code, each as these rows most often spell it."""
    counts = np.bincount(column.cells[train])
    used = np.flatnonzero(counts)
    spellings, codes = column.spellings[used].tolist(), column.categories[0][used].tolist()
    rarest_first = sorted(zip(codes, counts[used].tolist(), spellings, strict=True))
    return {code: spelling for code, _, spelling in rarest_first if code >= 0}


def fit_feature(column: Column, train: Array, choice: TableChoice) -> Feature:
    how = choice.fills.get(column.name, "median")
    if column.type in ("category", "text"):
        codes, counts = np.unique(column.codes[train], return_counts=True)
        kept = np.sort(codes[np.argsort(-counts, kind="stable")[:MOST_CATEGORIES]])
        labels = labels_in(column, train)
        named = [labels[code] for code in kept if code >= 0]
        if how == "commonest" and named:
            commonest = labels[codes[np.where(codes < 0, 0, counts).argmax()]]
            return CategoryFeature(name=column.name, categories=tuple(named), fill=commonest)
        has_gaps = -1 in kept
        categories = (*named, None) if has_gaps else tuple(named)
        return CategoryFeature(name=column.name, categories=categories)
    values = column.values.take(column.cells.take(train))
    values = values[~np.isnan(values)]
    fitted = fit_limits(values) if choice.limit_outliers and len(values) else None
    if fitted and not (is_outside := fitted.is_outside(values)).all():
        values = values[~is_outside]
    centre, scale = fit_scale(values, choice.scaling)
    return NumberFeature(
        name=column.name,
        fill=_fit_fill(values, how),
        filled_with=FILL_NAMES.get(how, "chosen value"),
        centre=centre,
        scale=scale,
        limits=fitted,
    )


def _fit_fill(values: Array, how: Fill) -> float:
    if not isinstance(how, str):
        return how
    if not len(values):
        return 0.0
    if how == "mean":
        return float(np.sum(values / len(values)))
    if how == "commonest":
        distinct, counts = np.unique(values, return_counts=True)
        return float(distinct[counts.argmax()])
    values.sort()  # quicker than np.median where values repeat, as pixels do
    return float(values[(len(values) - 1) // 2 : len(values) // 2 + 1].mean())


def fit_scale(values: Array, scaling: Scaling) -> tuple[float, float]:
    if scaling == "none" or not len(values):
        return 0.0, 1.0
    values = np.clip(values, -1e150, 1e150)  # their squares must fit in a float
    low, high = float(values.min()), float(values.max())
    if low == high:
        return low, 1.0
    if scaling == "min-max":
        return low, high - low
    return float(values.mean()), float(values.std()) or 1.0
