"""A word has another index in each vocabulary, so its weights go by the word itself."""

from labapp.data.meaning import Marks, Meaning, marks_of
from labapp.data.sentences.choice import SentenceChoice
from labapp.data.sentences.dataset import SentenceDataset
from labapp.engine.arrays import UNKNOWN, Array

NOUN = "sentences"


def _shapes_in_use(dataset: SentenceDataset) -> str:
    encoder = dataset.encoder
    switched = f"switched {'on' if encoder.word_shapes else 'off'}"
    return switched + ", with the list of names" * encoder.name_list


def meaning(dataset: SentenceDataset) -> Meaning:
    shapes = [f"\n{shape}" for shape in dataset.encoder.shapes]
    return Meaning(
        needs={"shapes": f"word shapes {_shapes_in_use(dataset)}"},
        names=(*dataset.encoder.vocabulary, *shapes),
        unknown=UNKNOWN,
    )


def prepared(dataset: SentenceDataset, like: SentenceDataset) -> tuple[SentenceChoice, list[str]]:
    choice = dataset.choice.changed(
        word_shapes=like.encoder.word_shapes, name_list=like.encoder.name_list
    )
    is_other = dataset.encoder.shapes != like.encoder.shapes
    return choice, [f"Word shapes are {_shapes_in_use(like)}."] * is_other


def marks(dataset: SentenceDataset, rows: Array) -> Marks:
    return marks_of("".join(dataset.words.sentence(row)).casefold() for row in rows.tolist())
