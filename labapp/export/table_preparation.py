"""The code that turns a table's raw row into the network's inputs."""

import math
from collections.abc import Callable
from typing import Any

from labapp.data.tables.columns import MISSING
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.encoder import CategoryFeature, Feature, NumberFeature
from labapp.data.tables.names import spoken
from labapp.data.tables.writing import written_in
from labapp.engine.graph import INPUT
from labapp.export.listing import WIDTH, Companions, Section, literal, stored
from labapp.export.raw_rows import cells_by_name, read_category, read_date, read_number

DIGITS = 8  # of a scale: more than float32 keeps
MOST_LISTED = 60  # inputs: a longer description of them goes into a file


def how_written(dataset: TableDataset, feature: Feature) -> dict[str, Any]:
    """How the training file wrote this column, leaving out whatever is usual."""
    column = dataset.table.column(feature.name)
    written, is_number = written_in(dataset.table, column), isinstance(feature, NumberFeature)
    written_as = column.type if column.type in ("number", "date") else "category"
    how = {
        "written_as": written_as != feature.kind and written_as,
        "decimal": written.decimal != "." and written_as != "date" and written.decimal,
        "unit": is_number and written_as == "number" and (written.unit or spoken(feature.name)[1]),
        "not_missing": sorted(MISSING - written.missing),
        "missing_values": list(dataset.choice.missing_values.get(feature.name, ())),
    }
    order = {} if written.day_first is None else {"day_first": written.day_first}
    return {key: value for key, value in how.items() if value} | order


def described(dataset: TableDataset, feature: Feature) -> dict[str, Any]:
    how: dict[str, Any]
    if isinstance(feature, CategoryFeature):
        how = {"categories": [each or "" for each in feature.categories]}
    else:
        places = DIGITS - math.ceil(math.log10(feature.scale))
        how = feature.model_dump(include={"fill", "centre", "scale"})
        how |= feature.limits.model_dump(exclude_none=True) if feature.limits else {}
        # Rounding a typo limit could move a value to its other side.
        how = {key: each if "typo" in key else round(each, places) for key, each in how.items()}
    return how | how_written(dataset, feature)


def _reader(dataset: TableDataset, feature: Feature) -> Callable[..., object]:
    if isinstance(feature, CategoryFeature):
        return read_category
    return read_date if dataset.table.column(feature.name).type == "date" else read_number


def borrowed(dataset: TableDataset) -> tuple[list[Callable[..., object]], dict[str, object]]:
    """The lab's functions that this table needs, and the constants that go with them."""
    used = {_reader(dataset, feature) for feature in dataset.encoder.features}
    readers = [each for each in (read_category, read_date, read_number) if each in used]
    every = [column.name for column in dataset.table.columns]
    layouts = [every, [name for name in every if name != dataset.choice.target]]
    return [cells_by_name, *readers], {"LAYOUTS": layouts}


def add_encoding(section: Section, dataset: TableDataset, companions: Companions | None) -> None:
    features = dataset.encoder.features

    def descriptions() -> dict[str, Any]:
        return {feature.name: described(dataset, feature) for feature in features}

    if dataset.input_shape[0] > MOST_LISTED:
        section.block(f"FEATURES = {stored(descriptions, 'features.json', companions)}")
    else:
        entries = [_entry(name, how) for name, how in descriptions().items()]
        section.block("\n".join(["FEATURES = {", *entries, "}"]))
    _add_parsing(section, borrowed(dataset)[0][1:])
    _add_scaling(section, features)
    section.block("def encode(row):\n    return scaled(parsed(row))", INPUT)


def _entry(name: str, how: dict[str, Any]) -> str:
    lines = [f"    {literal(name)}: {{"]
    for index, (key, value) in enumerate(how.items()):
        pair = f"{literal(key)}: {literal(value)}, "
        if index and len(lines[-1] + pair) > WIDTH:
            lines.append(" " * 8)
        lines[-1] += pair
    return "\n".join(map(str.rstrip, lines)).removesuffix(",") + "},"


def _add_parsing(section: Section, readers: list[Callable[..., object]]) -> None:
    tests = {"read_category": '"categories" in how', "read_date": 'how.get("written_as") == "date"'}
    *others, read = (each.__name__ for each in readers)
    section.block(
        '''
        def parsed(row):
            """Each raw cell as a number or a category, or as "" for a gap."""
            cells = cells_by_name(row, FEATURES, LAYOUTS)
            for name, how in FEATURES.items():''',
        INPUT,
    )
    if others:
        choices = "".join(f"{each} if {tests[each]} else " for each in others)
        section.add(f"read = {choices}{read}", INPUT, 2)
    section.add(f"cells[name] = {'read' if others else read}(name, cells[name], how)", INPUT, 2)
    section.add("return cells", INPUT, 1)


def _add_scaling(section: Section, features: tuple[Feature, ...]) -> None:
    section.block("def scaled(row):\n    X = []\n    for name, how in FEATURES.items():", INPUT)
    one_hot = 'X += [row[name] == each for each in how["categories"]]  # one input for each'
    numbers = [each for each in features if isinstance(each, NumberFeature)]
    limits = [each.limits for each in numbers if each.limits]
    lines = ['value = float(row[name]) if row[name] != "" else how["fill"]']
    if any(each.typo_below is not None for each in limits):
        lines += [
            'if "typo_below" in how and not how["typo_below"] <= value <= how["typo_above"]:',
            '    value = how["fill"]  # so far out that it counts as a gap',
        ]
    if limits:
        lines.append('value = min(max(value, how.get("low", value)), how.get("high", value))')
    scaled = "\n".join([*lines, 'X.append((value - how["centre"]) / how["scale"])'])
    if 0 < len(numbers) < len(features):
        section.add(f'if "categories" in how:\n    {one_hot}\nelse:', INPUT, 2)
        section.add(scaled, INPUT, 3)
    else:
        section.add(scaled if numbers else one_hot, INPUT, 2)
    section.add("return np.array(X, np.float32)", INPUT, 1)
