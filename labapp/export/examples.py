"""The examples as files, unscaled, and the code that encodes them as the lab did.

That code defines `load(part)`, which gives the inputs X and the answers as NumPy arrays, and
`varied(X)` if training changes the examples by chance. Sealed rows never leave the lab.
"""

import io
import json
import math
from collections.abc import Mapping, Sequence
from functools import partial, singledispatch
from typing import Any

import numpy as np

from labapp.data.dataset import Dataset
from labapp.data.pictures.dataset import BRIGHTEST, PictureDataset
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.sentences.tokens import SHAPES
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.encoder import CategoryFeature, match_categories
from labapp.data.targets import ClassTarget
from labapp.engine.arrays import Array
from labapp.engine.graph import INPUT
from labapp.export.listing import Companions, Section, literal
from labapp.files import FORMULA, csv_text

DIGITS = 8  # of a scale: more than float32 keeps
MOST_LISTED = 60  # inputs: a longer description of them goes into a file


def parts(dataset: Dataset) -> dict[str, Array]:
    split = dataset.split
    named = {"train": split.train, "validation": split.validation, "held out": split.held_out}
    return {name: rows for name, rows in named.items() if len(rows)}


def npz(arrays: Mapping[str, Any]) -> bytes:
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    return file.getvalue()


def _json(value: object) -> bytes:
    return json.dumps(value, indent=0).encode()


def _section(dataset: Dataset, prose: str) -> Section:
    section, target = Section("The examples", prose), dataset.target
    if isinstance(target, ClassTarget):
        section.add(f"CLASSES = {literal(target.classes)}")
    else:
        section.add(
            f"CENTRE, SCALE = {target.centre!r}, {target.scale!r}  # the answers are scaled too"
        )
    return section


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
    section = _section(
        dataset,
        "Only the training rows decided how a cell becomes inputs. An empty cell is a gap.",
    )
    features, target = dataset.encoder.features, dataset.target.name
    described: dict[str, dict[str, object]] = {}
    texts = [target, *dataset.classes]
    for feature in features:
        texts.append(feature.name)
        if isinstance(feature, CategoryFeature):
            texts += (categories := [each or "" for each in feature.categories])
            described[feature.name] = {"categories": categories}
        else:
            places = DIGITS - math.ceil(math.log10(feature.scale))
            numbers = feature.model_dump(exclude={"kind", "name"})
            described[feature.name] = {key: round(each, places) for key, each in numbers.items()}
    if dataset.input_shape[0] > MOST_LISTED:
        path = companions.path("features.json", partial(_json, described))
        section.add(f"FEATURES = json.loads(({path}).read_text())")
    else:
        entries = [f"    {literal(name)}: {literal(how)}," for name, how in described.items()]
        section.add("\n".join(["FEATURES = {", *entries, "}"]))

    section.block("def encode(row):\n    X = []\n    for name, how in FEATURES.items():", INPUT)
    one_hot = 'X += [row[name] == each for each in how["categories"]]  # one input for each'
    scaled = (
        'value = float(row[name]) if row[name] != "" else how["fill"]\n'
        'X.append((value - how["centre"]) / how["scale"])'
    )
    kinds = {feature.kind for feature in features}
    if len(kinds) == 1:
        section.add(one_hot if "category" in kinds else scaled, INPUT, 2)
    else:
        section.add(f'if "categories" in how:\n    {one_hot}\nelse:', INPUT, 2)
        section.add(scaled, INPUT, 3)
    section.add("return np.array(X, np.float32)", INPUT, 1)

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
    section.add("return np.array([encode(row) for row in rows]), np.array(answers)", depth=1)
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
    section = _section(
        dataset, "The file holds bytes, as (pictures, height, width, channels), at the lab's size."
    )
    path = companions.path("examples.npz", partial(_pictures_npz, dataset))
    section.block(
        f"""
        def load(part):
            with np.load({path}) as file:
                pixels, answers = file[part + " pixels"], file[part + " answers"]
            return pixels.astype(np.float32) / {BRIGHTEST}, answers  # black is 0 and white is 1""",
        INPUT,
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


SHAPE_OF = f"""
def shape_of(word):
    if any(letter.isdigit() for letter in word):
        return {SHAPES.index("digits")}  # 1984
    if not any(letter.isalpha() for letter in word):
        return {SHAPES.index("sign")}  # a sign
    if word.isupper():  # J. or NASA
        return {SHAPES.index("Initial")} if len(word.rstrip(".")) == 1 else {SHAPES.index("CAPITALS")}
    if word != word.lower():
        return {SHAPES.index("Capitalised")}  # Harry
    # Some scripts have no capitals at all.
    return {SHAPES.index("lower case")} if word.islower() else {SHAPES.index("no case")}
"""


@examples_section.register
def _sentences(dataset: SentenceDataset, companions: Companions) -> Section:
    section = _section(
        dataset,
        "The vocabulary holds the commonest training words, and how often each was met. "
        "Index 0 is padding, and 1 is any unknown word.",
    )
    encoder = dataset.encoder
    counts = companions.path(
        "vocabulary.json", lambda: _json(dict(zip(encoder.words, encoder.counts, strict=True)))
    )
    section.add(f"""
        COUNTS = json.loads(({counts}).read_text())
        INDEX = {{word: index for index, word in enumerate(COUNTS, start=2)}}""")
    section.block(
        """
        def index_of(word):
            return INDEX.get(unicodedata.normalize("NFKC", word).replace("’", "'").lower(), 1)""",
        INPUT,
    )
    ones, gives = "index_of(word)", "Each word's index."
    if encoder.word_shapes:
        section.block(SHAPE_OF, INPUT)
        ones += ", len(INDEX) + 2 + shape_of(word)"
        gives = "Two indices for each word: its own, and its shape's. Shapes come after all words."
    section.block(
        f'def encode(words):\n    """{gives}"""\n    return np.array([[{ones}] for word in words])',
        INPUT,
    )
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
    section.block('''
        CHANCE_UNKNOWN = np.array([0, 0] + [1 / (1 + count) for count in COUNTS.values()])

        def varied(X):
            """Rare words are often hidden, so that the network learns about unknown ones."""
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
