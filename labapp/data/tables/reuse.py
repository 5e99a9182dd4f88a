"""A table's inputs go by the names of their columns and categories."""

from collections.abc import Iterator

import numpy as np

from labapp.data.meaning import Marks, Meaning, combined, marks_of
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.encoder import CategoryFeature, Feature
from labapp.data.tables.table import Column, category_key, quoted
from labapp.engine.arrays import Array
from labapp.errors import LabError

NOUN = "a table"
FAR = 8  # a column that is this many spreads away, or this many times wider, has another unit


def _inputs(feature: Feature) -> Iterator[tuple[str, float, float]]:
    if isinstance(feature, CategoryFeature):
        for category in feature.categories:
            yield f"{feature.name}\n{category_key(category or '')}", 0, 1
    else:
        yield feature.name, feature.centre, feature.scale


def meaning(dataset: TableDataset) -> Meaning:
    features = sorted(dataset.encoder.features, key=lambda feature: feature.name)
    needs = {"columns": f"the features {', '.join(each.name for each in features)}"}
    needs |= {f"type of {each.name}": f"“{each.name}” as a {each.kind}" for each in features}
    needs |= {
        f"formula of {each.name}": f"“{each.name}” made by the same formula ({each.text})"
        for each in dataset.choice.formulas
        if each.name in dataset.choice.features
    }
    inputs = (each for feature in dataset.encoder.features for each in _inputs(feature))
    names, centres, scales = zip(*inputs, strict=True)
    return Meaning(needs=needs, names=names, centres=centres, scales=scales)


def prepared(dataset: TableDataset, like: TableDataset) -> tuple[TableChoice, list[str]]:
    choice, wanted = dataset.choice, like.choice.features
    if absent := [n for n in wanted if n not in {each.name for each in dataset.extended.columns}]:
        raise LabError(f"These layers read {quoted(absent)}, which {dataset.name} does not have.")
    if answers := [name for name in wanted if name in choice.predicted]:
        raise LabError(f"These layers read {quoted(answers)}, which is the answer here.")
    for theirs in like.columns:
        ours = choice.column(dataset.table, theirs.name)
        if _has_other_unit(ours, dataset.split.train, theirs, like.split.train):
            raise LabError(
                f"“{ours.name}” has numbers of quite another size here than in {like.name}. "
                "It may be in another unit."
            )
    said = ["The first layer's weights are converted to this table's scaling."]
    if set(wanted) == set(choice.features):
        return choice, said
    return choice.changed(features=wanted), [f"The features become {', '.join(wanted)}.", *said]


def _is_numeric(column: Column) -> bool:
    return column.type not in ("category", "text")


def _has_other_unit(ours: Column, our_rows: Array, theirs: Column, their_rows: Array) -> bool:
    if not (_is_numeric(ours) and _is_numeric(theirs)):
        return False
    both = [each[~np.isnan(each)] for each in (ours.numbers[our_rows], theirs.numbers[their_rows])]
    if min(map(len, both)) < 10:
        return False
    low, middle, high = np.array([np.percentile(each, [10, 50, 90]) for each in both]).T
    narrow, wide = sorted(high - low)
    return bool(narrow > 0 and max(wide, np.ptp(middle)) > FAR * narrow)


def _cell_marks(column: Column, rows: Array) -> Array:
    if _is_numeric(column):
        with np.errstate(over="ignore"):  # huge values share one mark
            numbers = np.nan_to_num(column.numbers[rows], nan=np.inf).astype(np.float32) + 0
        return numbers.view(np.uint32).astype(np.uint64)
    return marks_of([*map(category_key, column.labels), ""]).values[column.codes[rows]]


def marks(dataset: TableDataset, rows: Array) -> Marks:
    columns = sorted(dataset.columns, key=lambda column: column.name)
    return Marks(combined(_cell_marks(each, rows) for each in columns), np.arange(len(rows)))
