"""A word has another index in each vocabulary, so its weights go by the word itself."""

from labapp.data.meaning import Marks, Meaning, marks_of
from labapp.data.sentences.choice import SentenceChoice
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.sentences.tokens import SHAPES
from labapp.engine.arrays import UNKNOWN, Array

NOUN = "sentences"


def meaning(dataset: SentenceDataset) -> Meaning:
    has_shapes = dataset.encoder.word_shapes
    shapes = [f"\n{shape}" for shape in SHAPES if has_shapes]
    return Meaning(
        needs={"shapes": f"word shapes switched {'on' if has_shapes else 'off'}"},
        names=(*dataset.encoder.vocabulary, *shapes),
        unknown=UNKNOWN,
    )


def prepared(dataset: SentenceDataset, like: SentenceDataset) -> tuple[SentenceChoice, list[str]]:
    shapes = like.choice.word_shapes
    said = [f"Word shapes are switched {'on' if shapes else 'off'}."]
    return dataset.choice.changed(word_shapes=shapes), said * (shapes != dataset.choice.word_shapes)


def marks(dataset: SentenceDataset, rows: Array) -> Marks:
    return marks_of("".join(dataset.words.sentence(row)).casefold() for row in rows.tolist())
