"""A table's raw row as the network's inputs, and its examples as a CSV file."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from labapp.data.tables.columns import MISSING
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.encoder import CategoryFeature, Feature, NumberFeature, match_categories
from labapp.data.tables.formula_parser import columns_in
from labapp.data.tables.formulas import needed_for, sources_of
from labapp.data.tables.names import spoken
from labapp.data.tables.writing import Written, written_in
from labapp.engine.arrays import Array
from labapp.engine.graph import INPUT
from labapp.export.data.base import EXAMPLES, PREPARING, DataCode, answering_with, borrow, parts
from labapp.export.data.own_answers import end_load, noise_functions
from labapp.export.data.raw_rows import (
    cells_by_name,
    read_category,
    read_date,
    read_number,
    with_formulas,
)
from labapp.export.listing import WIDTH, Companions, Section, literal, stored
from labapp.export.tasks.base import TaskCode
from labapp.files import FORMULA, csv_text

DIGITS = 8  # of a scale: more than float32 keeps
MOST_LISTED = 60  # inputs: a longer description of them goes into a file
RECIPE = (
    "X holds the features in order. One that is in formulas is first worked out from the row's other "
    "cells, as preparation_code does. Strip the spaces around each cell. It is missing if it "
    "is in missing_marks but not in the feature's not_missing, or if its value is in the feature's "
    "missing_values. For a number, drop any unit, currency, per cent sign and thousands separators; "
    "its decimal mark is decimal, or else a point. Where written_as is date, take the days since "
    "1970, with the day before the month if day_first is true. Use fill for a cell that is missing, "
    "unreadable, or beyond the typo_below or typo_above of its limits; clip to their low and high; "
    "and give (value - centre) / scale. A category becomes one input for each of its categories: 1 "
    "for its own and 0 for the rest. Spellings match if they are the same number, or are equal after "
    "NFKC, with single spaces, without a final full stop, and (unless one letter long) in any case. "
    "A missing cell takes the category in fill, or else the category null."
)
ENTRY_POINT = '''
def predict_row(row):
    """The cells by column name, or in the file's order: as text or as numbers."""
    cells = parsed(row)
    if all(cell == "" for cell in cells.values()):
        return {task.no_answer}  # the row is empty
    Y = predict(scaled(cells)[None])
    return {task.answer}'''
AS_ROW = '''
def as_input(y):
    """One reconstruction as a row: numbers in their own units, and the likeliest categories."""
    row, values = {}, iter(y.tolist())
    for name, how in FEATURES.items():
        if "categories" in how:
            row[name] = max((next(values), each) for each in how["categories"])[1]
        else:
            row[name] = next(values) * how["scale"] + how["centre"]
    return row'''


def how_written(dataset: TableDataset, name: str, kind: str) -> dict[str, Any]:
    """How the training file wrote this column, leaving out whatever is usual."""
    column, is_number = dataset.extended.column(name), kind == "number"
    if column.tree:  # a formula writes plain cells, and only an empty one is a gap
        written = Written(".", None, "", MISSING if column.type == "number" else frozenset([""]))
    else:
        written = written_in(dataset.table, column)
    written_as = column.type if column.type in ("number", "date") else "category"
    how = {
        "written_as": written_as != kind and written_as,
        "decimal": written.decimal != "." and written_as != "date" and written.decimal,
        "unit": is_number and written_as == "number" and (written.unit or spoken(name)[1]),
        "not_missing": sorted(MISSING - written.missing),
        "missing_values": list(dataset.choice.missing_values.get(name, ())),
    }
    order = {} if written.day_first is None else {"day_first": written.day_first}
    return {key: value for key, value in how.items() if value} | order


def described(dataset: TableDataset, feature: Feature) -> dict[str, Any]:
    how: dict[str, Any]
    if isinstance(feature, CategoryFeature):
        how = {"categories": [each or "" for each in feature.categories]}
        how |= {"fill": feature.fill} if feature.fill else {}
    else:
        places = DIGITS - math.ceil(math.log10(feature.scale))
        how = feature.model_dump(include={"fill", "centre", "scale"})
        how |= feature.limits.model_dump(exclude_none=True) if feature.limits else {}
        # Rounding a typo limit could move a value to its other side.
        how = {key: each if "typo" in key else round(each, places) for key, each in how.items()}
        training = dataset.choice.column(dataset.table, feature.name).numbers[dataset.split.train]
        if learned := feature.limits and feature.limits.learned_outside(training):
            how["learned"] = learned
    return how | how_written(dataset, feature.name, feature.kind)


def _reader(dataset: TableDataset, feature: Feature) -> Callable[..., object]:
    if isinstance(feature, CategoryFeature):
        return read_category
    return read_date if dataset.extended.column(feature.name).type == "date" else read_number


def _formulas(dataset: TableDataset) -> tuple[dict[str, Any], dict[str, Any]]:
    """The tree of each formula that a feature needs, and how the columns in them are written."""
    needed = needed_for(dataset.extended, dataset.choice.features)
    trees = {each.name: each.tree for each in needed if each.tree}
    return trees, {
        name: how_written(dataset, name, "number" if leaf == "number_in" else "category")
        for tree in trees.values()
        for leaf, name in columns_in(tree)
    }


def preparation(dataset: TableDataset, task: TaskCode, companions: Companions | None) -> Section:
    section = Section(PREPARING, "Only the training rows decided how a cell becomes inputs.")
    add_reading(section, dataset, companions, noise_functions(dataset, companions))
    section.block(f"def {task.prepare}(row):\n    return scaled(parsed(row))", INPUT)
    return section


def add_reading(
    section: Section,
    dataset: TableDataset,
    companions: Companions | None,
    also_borrowed: Sequence[Callable[..., object]],
) -> None:
    """Defines `parsed(row)` and `scaled(row)`."""
    features, every = dataset.encoder.features, [column.name for column in dataset.table.columns]
    used = {_reader(dataset, feature) for feature in features}
    readers = [each for each in (read_category, read_date, read_number) if each in used]
    trees, sources = _formulas(dataset)
    has_dates = read_date in used or any(h.get("written_as") == "date" for h in sources.values())
    section.prose += " Reading dates needs: pip install pandas" if has_dates else ""
    layouts = [every, [name for name in every if name not in dataset.choice.targets]]
    functions: list[Callable[..., object]] = [
        cells_by_name,
        *readers,
        *[with_formulas] * bool(trees),
        *(each for each in also_borrowed if each not in readers),
    ]
    borrow(section, companions, functions, {"LAYOUTS": layouts})
    if trees:
        columns = sources_of(dataset.extended, dataset.choice.features)
        section.block(f"COLUMNS = {literal(columns)}  # that a row must have")
        section.add("# Each formula is a function's name, followed by its arguments.")
        for title, entries in (("FORMULAS", trees), ("SOURCES", sources)):
            lines = (f"    {literal(name)}: {literal(each)}," for name, each in entries.items())
            section.add("\n".join([f"{title} = {{", *lines, "}"]))
    descriptions = {feature.name: described(dataset, feature) for feature in features}
    if sum(feature.width for feature in features) > MOST_LISTED:
        section.block(f"FEATURES = {stored(descriptions, 'features.json', companions)}")
    else:
        listed = [_entry(name, how) for name, how in descriptions.items()]
        section.block("\n".join(["FEATURES = {", *listed, "}"]))
    _add_parsing(section, readers, bool(trees))
    _add_scaling(section, features)


def _entry(name: str, how: dict[str, Any]) -> str:
    lines = [f"    {literal(name)}: {{"]
    for index, (key, value) in enumerate(how.items()):
        pair = f"{literal(key)}: {literal(value)}, "
        if index and len(lines[-1] + pair) > WIDTH:
            lines.append(" " * 8)
        lines[-1] += pair
    return "\n".join(map(str.rstrip, lines)).removesuffix(",") + "},"


def _add_parsing(
    section: Section, readers: Sequence[Callable[..., object]], has_formulas: bool
) -> None:
    tests = {"read_category": '"categories" in how', "read_date": 'how.get("written_as") == "date"'}
    *others, read = (each.__name__ for each in readers)
    cells = "cells_by_name(row, FEATURES, LAYOUTS)"
    if has_formulas:
        cells = "with_formulas(cells_by_name(row, COLUMNS, LAYOUTS), FORMULAS, SOURCES)"
    section.block(
        f'''
        def parsed(row):
            """Each raw cell as a number or a category, or as "" if it is missing."""
            cells = {cells}
            for name, how in FEATURES.items():''',
        INPUT,
    )
    if others:
        choices = "".join(f"{each} if {tests[each]} else " for each in others)
        section.add(f"read = {choices}{read}", INPUT, 2)
    section.add(f"cells[name] = {'read' if others else read}(name, cells[name], how)", INPUT, 2)
    features = "{name: cells[name] for name in FEATURES}" if has_formulas else "cells"
    section.add(f"return {features}", INPUT, 1)


def _add_scaling(section: Section, features: tuple[Feature, ...]) -> None:
    section.block("def scaled(row):\n    X = []\n    for name, how in FEATURES.items():", INPUT)
    one_hot = 'X += [row[name] == each for each in how["categories"]]  # one input for each'
    if any(isinstance(each, CategoryFeature) and each.fill for each in features):
        one_hot = 'X += [(row[name] or how.get("fill", "")) == each for each in how["categories"]]'
    numbers = [each for each in features if isinstance(each, NumberFeature)]
    limits = [each.limits for each in numbers if each.limits]
    lines = ['value = float(row[name]) if row[name] != "" else how["fill"]']
    if any(each.typo_below is not None for each in limits):
        lines += [
            'if "typo_below" in how and not how["typo_below"] <= value <= how["typo_above"]:',
            '    value = how["fill"]  # so far out that it counts as missing',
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


def examples(dataset: TableDataset, task: TaskCode, companions: Companions) -> Section:
    section = Section(EXAMPLES, "They are parsed, but not scaled. An empty cell is missing.")
    targets = () if task.reconstructs else dataset.choice.targets

    def columns() -> list[Sequence[object]]:
        named = parts(dataset)
        rows = np.concatenate(list(named.values()))
        answers = np.array(task.written(rows), object).reshape(len(rows), -1).T.tolist()
        names = [name for name, part in named.items() for _ in part]
        return [names, *feature_cells(dataset, rows), *answers[: len(targets)]]

    section.add("def load(part):")
    headings = [*(each.name for each in dataset.encoder.features), *targets]
    part = add_file_rows(section, dataset, headings, columns, companions)
    section.add(f"rows = [row for row in rows if row[{part}] == part]", depth=1)
    section.add("X = np.array([scaled(row) for row in rows])", depth=1)
    if task.reconstructs:
        end_load(section, dataset, companions)
    else:
        section.add(f"answers = {task.answers.format(f'row[{literal(targets[0])}]')}", depth=1)
        section.add("return X, answers", depth=1)
    return section


def add_file_rows(
    section: Section,
    dataset: Any,
    headings: list[str],
    columns: Callable[[], list[Sequence[object]]],
    companions: Companions,
) -> str:
    """Lines that read `rows` from the file of examples.

    The first of `columns` names each row's part. Its heading is returned, as code.
    """
    texts = [*headings, *dataset.classes]
    for feature in dataset.encoder.features:
        if isinstance(feature, CategoryFeature):
            texts += filter(None, feature.categories)
    part = "part"
    while part in texts:
        part += "_"

    def contents() -> bytes:
        named = zip([part, *headings], columns(), strict=True)
        cells = [_own_apostrophes_doubled([heading, *column]) for heading, column in named]
        return csv_text(zip(*cells, strict=True)).encode("utf-8-sig")

    path = companions.path("examples.csv", contents)
    section.add(f'with open({path}, newline="", encoding="utf-8-sig") as file:', depth=1)
    section.add("rows = list(csv.DictReader(file))", depth=2)
    if any(FORMULA.match(text) or text.startswith("'") for text in texts):
        section.add(
            """
            # An apostrophe in front keeps a spreadsheet from running a cell. It is not data.
            rows = [{k.removeprefix("'"): v.removeprefix("'") for k, v in r.items()} for r in rows]""",
            depth=1,
        )
    return literal(part)


def feature_cells(dataset: TableDataset, rows: Array) -> Iterator[Sequence[object]]:
    for feature, column in zip(dataset.encoder.features, dataset.columns, strict=True):
        if isinstance(feature, CategoryFeature):  # each category in its one spelling
            places = match_categories(column.labels, feature.categories)
            labels = [
                feature.categories[place] if place >= 0 else label
                for label, place in zip(column.labels, places, strict=True)
            ]
            yield np.array([*labels, None], object)[column.codes[rows]].tolist()
        else:
            yield number_cells(column.numbers[rows])


def number_cells(numbers: Array) -> list[object]:
    return list(np.where(np.isnan(numbers), "", numbers.astype(object)))


def _own_apostrophes_doubled(cells: list[object]) -> list[object]:
    """`csv_text` puts one before a formula, and the exported code takes one off."""
    return ["'" + each if isinstance(each, str) and each[:1] == "'" else each for each in cells]


def records(dataset: TableDataset, task: TaskCode) -> dict[str, Any]:
    features, (trees, sources) = dataset.encoder.features, _formulas(dataset)
    formulas = {each.name: each.text for each in dataset.choice.formulas if each.name in trees}
    return {
        "formulas": formulas,
        "formula_sources": sources,
        "features": [
            f.model_dump(mode="json") | how_written(dataset, f.name, f.kind) for f in features
        ],
        "missing_marks": sorted(MISSING),
    }


CODE = DataCode(
    preparation, examples, answering_with(ENTRY_POINT, lambda _: AS_ROW), RECIPE, records
)
