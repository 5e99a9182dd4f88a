"""The code that turns raw input into the network's inputs, as the lab does. It defines `encode`.

The steps that a student should see are written out. The long ones are the lab's own functions, in
a file beside the program. An ONNX model has no companions, so its code holds everything itself.
"""

import json
import math
from collections.abc import Callable, Mapping
from functools import singledispatch

from labapp.data.dataset import Dataset
from labapp.data.pictures.dataset import BRIGHTEST, PictureDataset
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.sentences.tags import likeliest_tags
from labapp.data.sentences.tokens import entry, shape_of, tokenise
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.encoder import CategoryFeature
from labapp.engine.arrays import UNKNOWN, Shape
from labapp.engine.graph import INPUT
from labapp.export import raw_input
from labapp.export.excerpt import excerpt
from labapp.export.listing import Companions, Section, literal

TITLE = "Preparing the input"
DIGITS = 8  # of a scale: more than float32 keeps
MOST_LISTED = 60  # inputs: a longer description of them goes into a file
BORROWED = '"""How Layer Lab reads raw input. This is a copy of its own code."""\n\n'


def stored(value: Mapping[str, object], ending: str, companions: Companions | None) -> str:
    """The code that gives this value, from a file if there can be one."""
    if companions is None:
        return literal(value)
    path = companions.path(ending, lambda: json.dumps(value, indent=0).encode())
    return f"json.loads(({path}).read_text())"


def _borrow(
    section: Section, functions: list[Callable[..., object]], companions: Companions | None
) -> None:
    if companions is None:
        section.add(excerpt(functions))
        return
    path = companions.path("reading.py", lambda: (BORROWED + excerpt(functions)).encode())
    section.add(f"lab = runpy.run_path(str({path}))  # the lab's own functions")
    section.add("\n".join(f'{each.__name__} = lab["{each.__name__}"]' for each in functions))


@singledispatch
def preparation_section(dataset: Dataset, companions: Companions | None) -> Section:
    raise NotImplementedError(type(dataset))


@preparation_section.register
def _table(dataset: TableDataset, companions: Companions | None) -> Section:
    section = Section(TITLE, "Only the training rows decided how a cell becomes inputs.")
    features = dataset.encoder.features
    described: dict[str, dict[str, object]] = {}
    for feature in features:
        if isinstance(feature, CategoryFeature):
            described[feature.name] = {"categories": [each or "" for each in feature.categories]}
        else:
            places = DIGITS - math.ceil(math.log10(feature.scale))
            numbers = feature.model_dump(exclude={"kind", "name"})
            described[feature.name] = {key: round(each, places) for key, each in numbers.items()}
    if dataset.input_shape[0] > MOST_LISTED:
        section.block(f"FEATURES = {stored(described, 'features.json', companions)}")
    else:
        entries = [f"    {literal(name)}: {literal(how)}," for name, how in described.items()]
        section.block("\n".join(["FEATURES = {", *entries, "}"]))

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
    return section


def picture_sizes(dataset: PictureDataset) -> list[Shape]:
    """The lab brings a new picture to the size that it keeps, and from there to the network's."""
    return list(dict.fromkeys([dataset.source.pixels.shape[1:], dataset.input_shape]))


@preparation_section.register
def _pictures(dataset: PictureDataset, companions: Companions | None) -> Section:
    are_digits = dataset.source.are_digits
    change = "redrawn as a light digit on black" if are_digits else "stretched to size"
    section = Section(
        TITLE, f"A picture file is turned upright and {change}. This needs: pip install pillow"
    )
    read = raw_input.read_digit if are_digits else raw_input.read_picture
    _borrow(section, [read], companions)
    section.block(f"SIZES = {picture_sizes(dataset)}  # height, width, channels")
    section.block(
        f"""
        def scaled(pixels):
            return pixels.astype(np.float32) / {BRIGHTEST}  # black is 0 and white is 1

        def encode(path):
            return scaled({read.__name__}(path, SIZES))""",
        INPUT,
    )
    return section


def tag_order(dataset: Dataset) -> dict[int, list[int]]:
    """The tags that may only come after certain others."""
    scheme = dataset.scheme if isinstance(dataset, SentenceDataset) else None
    return scheme.only_after(dataset.goal.classes or 0) if scheme else {}


@preparation_section.register
def _sentences(dataset: SentenceDataset, companions: Companions | None) -> Section:
    section = Section(
        TITLE,
        "The vocabulary holds the commonest training words, and how often each was met. "
        "Index 0 is padding, and 1 is any unknown word.",
    )
    encoder, only_after = dataset.encoder, tag_order(dataset)
    functions: list[Callable[..., object]] = [tokenise, entry]
    functions += [shape_of] if encoder.word_shapes else []
    _borrow(section, [*functions, likeliest_tags] if only_after else functions, companions)
    counts = dict(zip(encoder.words, encoder.counts, strict=True))
    section.block(f"COUNTS = {stored(counts, 'vocabulary.json', companions)}")
    section.add("INDEX = {word: index for index, word in enumerate(COUNTS, start=2)}")
    section.block(
        '''
        def words_of(sentence):
            """A sentence is a string, or a list of its words."""
            return tokenise(sentence) if isinstance(sentence, str) else sentence''',
        INPUT,
    )
    gives = "For each word, its index and its shape."
    if companions is None:  # an ONNX model always takes two numbers, and counts shapes from 0
        shape = ", shape_of(word)" if encoder.word_shapes else ", 0"
    elif encoder.word_shapes:
        shape = ", len(INDEX) + 2 + shape_of(word)"
        gives = "Two indices for each word: its own, and its shape's. Shapes come after all words."
    else:
        shape, gives = "", "Each word's index."
    section.block(
        f'''
        def encode(sentence):
            """{gives}"""
            words = words_of(sentence)
            return np.array([[INDEX.get(entry(word), {UNKNOWN}){shape}] for word in words])''',
        INPUT,
    )
    if only_after:
        section.block(f'''
            ONLY_AFTER = {literal(only_after)}  # places among the classes

            def best_tags(Y):
                """One sentence's likeliest tags, where I-x comes only after B-x or I-x."""
                return likeliest_tags(Y, np.arange(len(Y)), ONLY_AFTER)''')
    return section
