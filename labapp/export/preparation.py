"""The code that turns raw input into the network's inputs, as the lab does. It defines `encode`.

The steps that a student should see are written out. The long ones are the lab's own functions, in
a file beside the program. An ONNX model has no companions, so its code holds everything itself.
"""

from collections.abc import Callable
from functools import singledispatch

from labapp.data.dataset import Dataset
from labapp.data.pictures.dataset import BRIGHTEST, PictureDataset
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.sentences.tags import likeliest_tags
from labapp.data.sentences.tokens import entry, shape_of, tokenise
from labapp.data.tables.dataset import TableDataset
from labapp.engine.arrays import UNKNOWN, Sizes
from labapp.engine.graph import INPUT
from labapp.export import raw_pictures, raw_rows, table_preparation
from labapp.export.excerpt import excerpt
from labapp.export.listing import Companions, Section, literal, stored
from labapp.tasks import task_of

TITLE = "Preparing the input"
BORROWED = '"""How Layer Lab reads raw input. This is a copy of its own code."""\n\n'


def _borrow(
    section: Section,
    companions: Companions | None,
    functions: list[Callable[..., object]],
    constants: dict[str, object] | None = None,
) -> None:
    constants = constants or {}

    def code() -> str:
        lines = (f"\n\n{name} = {literal(value)}\n" for name, value in constants.items())
        return excerpt(functions) + "".join(lines)

    if companions is None:
        section.add(code())
        return
    path = companions.path("reading.py", lambda: (BORROWED + code()).encode())
    section.add(f"lab = runpy.run_path(str({path}))  # the lab's own functions")
    for name in [*(each.__name__ for each in functions), *constants]:
        section.add(f'{name} = lab["{name}"]')


@singledispatch
def preparation_section(dataset: Dataset, companions: Companions | None) -> Section:
    raise NotImplementedError(type(dataset))


@preparation_section.register
def _table(dataset: TableDataset, companions: Companions | None) -> Section:
    functions, constants = table_preparation.borrowed(dataset)
    needs = " Reading dates needs: pip install pandas" if raw_rows.read_date in functions else ""
    section = Section(TITLE, f"Only the training rows decided how a cell becomes inputs.{needs}")
    _borrow(section, companions, functions, constants)
    table_preparation.add_encoding(section, dataset, companions)
    return section


def picture_sizes(dataset: PictureDataset) -> list[Sizes]:
    """The lab brings a new picture to the size that it keeps, and from there to the network's."""
    return list(dict.fromkeys([dataset.source.pixels.shape[1:], dataset.input_shape.sizes]))


@preparation_section.register
def _pictures(dataset: PictureDataset, companions: Companions | None) -> Section:
    are_digits = dataset.source.are_digits
    change = "redrawn as a light digit on black" if are_digits else "stretched to size"
    section = Section(
        TITLE, f"A picture file is turned upright and {change}. This needs: pip install pillow"
    )
    read = raw_pictures.read_digit if are_digits else raw_pictures.read_picture
    _borrow(section, companions, [read])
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
    return scheme.only_after(task_of(dataset).goal.classes or 0) if scheme else {}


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
    _borrow(section, companions, [*functions, likeliest_tags] if only_after else functions)
    counts = dict(zip(encoder.words, encoder.counts, strict=True))
    section.block(f"COUNTS = {stored(lambda: counts, 'vocabulary.json', companions)}")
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
