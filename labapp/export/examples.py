"""The examples as files, unscaled, and the code that loads them.

That code defines `load(part)`, which gives the inputs X and the answers as NumPy arrays, and
`varied(X)` if training changes the examples by chance. Sealed rows never leave the lab.
"""

import io
import json
from collections.abc import Mapping, Sequence
from functools import partial, singledispatch
from typing import Any

import numpy as np

from labapp.data.dataset import Dataset
from labapp.data.pictures.dataset import PictureDataset
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.encoder import CategoryFeature, match_categories
from labapp.data.targets import ClassTarget
from labapp.engine.arrays import Array
from labapp.export.listing import Companions, Section, literal, stored
from labapp.files import FORMULA, csv_text

TITLE = "The examples"


def parts(dataset: Dataset) -> dict[str, Array]:
    split = dataset.split
    named = {"train": split.train, "validation": split.validation, "held out": split.held_out}
    return {name: rows for name, rows in named.items() if len(rows)}


def npz(arrays: Mapping[str, Any]) -> bytes:
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    return file.getvalue()


def _class_index(dataset: Dataset, name: str) -> str:
    """A class that training never met has no output, so it gets an index that is never right."""
    assert isinstance(dataset.target, ClassTarget)
    if dataset.classes == dataset.target.classes:
        return f"CLASSES.index({name})"
    return f"(CLASSES.index({name}) if {name} in CLASSES else -1)"


@singledispatch
def examples_section(dataset: Dataset, companions: Companions) -> Section:
    raise NotImplementedError(type(dataset))


@examples_section.register
def _table(dataset: TableDataset, companions: Companions) -> Section:
    section = Section(TITLE, "Their cells are parsed, but not scaled. An empty cell is a gap.")
    features, target = dataset.encoder.features, dataset.target.name
    texts = [target, *dataset.classes, *(feature.name for feature in features)]
    for feature in features:
        if isinstance(feature, CategoryFeature):
            texts += filter(None, feature.categories)
    part = "part"
    while part in texts:
        part += "_"
    path = companions.path("examples.csv", partial(_table_csv, dataset, part))
    section.block(f"""
        def load(part):
            with open({path}, newline="", encoding="utf-8-sig") as file:
                rows = [row for row in csv.DictReader(file) if row[{literal(part)}] == part]""")
    if any(FORMULA.match(text) or text.startswith("'") for text in texts):
        section.add(
            """
            # An apostrophe in front keeps a spreadsheet from running a cell. It is not data.
            rows = [{k.removeprefix("'"): v.removeprefix("'") for k, v in r.items()} for r in rows]""",
            depth=1,
        )
    cell = f"row[{literal(target)}]"
    if dataset.classes:
        answers = f"[{_class_index(dataset, cell)} for row in rows]"
    else:
        answers = f"[(float({cell}) - CENTRE) / SCALE for row in rows]"
    section.add(f"answers = {answers}", depth=1)
    section.add("return np.array([scaled(row) for row in rows]), np.array(answers)", depth=1)
    return section


def _table_csv(dataset: TableDataset, part_heading: str) -> bytes:
    named = parts(dataset)
    rows = np.concatenate(list(named.values()))
    columns: list[Sequence[object]] = [[name for name, part in named.items() for _ in part]]
    for feature, column in zip(dataset.encoder.features, dataset.columns, strict=True):
        if isinstance(feature, CategoryFeature):  # each category in its one spelling
            places = match_categories(column.labels, feature.categories)
            labels = [
                feature.categories[place] if place >= 0 else label
                for label, place in zip(column.labels, places, strict=True)
            ]
            columns.append(np.array([*labels, None], object)[column.codes[rows]].tolist())
        else:
            numbers = column.numbers[rows]
            columns.append(np.where(np.isnan(numbers), "", numbers.astype(object)).tolist())
    answers = dataset.answers[rows].tolist()
    columns.append([dataset.classes[each] for each in answers] if dataset.classes else answers)
    heading = [part_heading, *(each.name for each in dataset.encoder.features), dataset.target.name]
    table = (map(_own_apostrophe_doubled, row) for row in [heading, *zip(*columns, strict=True)])
    return csv_text(table).encode("utf-8-sig")


def _own_apostrophe_doubled(cell: object) -> object:
    """`csv_text` puts one before a formula, and the exported code takes one off."""
    return "'" + cell if isinstance(cell, str) and cell.startswith("'") else cell


@examples_section.register
def _pictures(dataset: PictureDataset, companions: Companions) -> Section:
    section = Section(
        TITLE, "The file holds bytes, as (pictures, height, width, channels), at the lab's size."
    )
    path = companions.path("examples.npz", partial(_pictures_npz, dataset))
    section.block(
        f"""
        def load(part):
            with np.load({path}) as file:
                pixels, answers = file[part + " pixels"], file[part + " answers"]
            return scaled(pixels), answers"""
    )
    changes = dataset.choice.augmentation
    if not changes.is_on:
        return section
    section.block('def varied(X):\n    """Each picture looks a little new each time it is seen."""')
    if changes.flip:
        section.add(
            "X = np.where(random.random((len(X), 1, 1, 1)) < 0.5, X[:, :, ::-1], X)  # mirror half",
            depth=1,
        )
    if changes.rotate or changes.shift:
        turn, shift = f"{changes.rotate:g}", changes.shift
        section.add(
            f"""
            count, height, width, _ = X.shape
            angle = np.radians(random.uniform(-{turn}, {turn}, (count, 1, 1)))
            down, right = random.integers(-{shift}, {shift}, (2, count, 1, 1), endpoint=True)
            y = np.arange(height)[:, None] - (height - 1) / 2 - down
            x = np.arange(width) - (width - 1) / 2 - right
            # Each new pixel is the old one nearest to where it came from.
            from_y = (height - 1) / 2 + np.cos(angle) * y + np.sin(angle) * x
            from_x = (width - 1) / 2 - np.sin(angle) * y + np.cos(angle) * x
            from_y, from_x = from_y.round().clip(0, height - 1), from_x.round().clip(0, width - 1)
            X = X[np.arange(count)[:, None, None], from_y.astype(int), from_x.astype(int)]""",
            depth=1,
        )
    if changes.noise:
        section.add(
            f"X = X + {changes.noise:g} * random.standard_normal(X.shape, np.float32)", depth=1
        )
    section.add("return X", depth=1)
    return section


def _pictures_npz(dataset: PictureDataset) -> bytes:
    arrays: dict[str, Array] = {}
    for name, rows in parts(dataset).items():
        answers = dataset.answers[rows].astype(np.int64)
        answers[answers >= len(dataset.encoder.target.classes)] = -1
        arrays |= {f"{name} pixels": dataset.pixels[rows], f"{name} answers": answers}
    return npz(arrays)


@examples_section.register
def _sentences(dataset: SentenceDataset, companions: Companions) -> Section:
    section = Section(TITLE, "The file holds each sentence as its words.")
    if dataset.per_word:
        tags = f'[{_class_index(dataset, "tag")} for tag in row["tags"]]'
        answers = f"np.fromiter(({tags} for row in rows), object)"
    else:
        label = _class_index(dataset, 'row["label"]')
        answers = f"np.array([{label} for row in rows])"
    path = companions.path("examples.json", partial(_sentences_json, dataset))
    section.block(f"""
        def load(part):
            rows = json.loads(({path}).read_text())[part]
            X = np.fromiter((encode(row["words"]) for row in rows), object)  # lengths differ
            answers = {answers}
            return X, answers""")
    chances = dict(zip(dataset.encoder.words, dataset.chance_unknown[2:].tolist(), strict=True))
    hidden = "Rare words and names" if dataset.scheme else "Rare words"
    section.block(f'''
        HIDING = {stored(lambda: chances, "hiding.json", companions)}
        CHANCE_UNKNOWN = np.array([0, 0, *HIDING.values()])  # by index

        def varied(X):
            """{hidden} are often hidden, so that the network learns about unknown ones."""
            X = [words.copy() for words in X]
            for words in X:
                words[random.random(len(words)) < CHANCE_UNKNOWN[words[:, 0]], 0] = 1
            return X''')
    return section


def _sentences_json(dataset: SentenceDataset) -> bytes:
    def sentence(row: int) -> str:
        names = [dataset.classes[each] for each in dataset.answers_of(np.array([row]))]
        answer = {"tags": names} if dataset.per_word else {"label": names[0]}
        return json.dumps({"words": dataset.words.sentence(row), **answer})

    # One sentence a line, so that the file can be read.
    lists = (
        f'"{name}": [\n' + ",\n".join(map(sentence, rows.tolist())) + "\n]"
        for name, rows in parts(dataset).items()
    )
    return ("{" + ",\n".join(lists) + "}\n").encode()
