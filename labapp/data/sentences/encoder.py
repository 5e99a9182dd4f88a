"""Turns words into indices, by a vocabulary that only the training sentences have a say in."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import Field, PositiveInt, model_validator

from labapp.data.sentences.choice import SentenceChoice
from labapp.data.sentences.name_list import word_kinds
from labapp.data.sentences.sentences import Words
from labapp.data.sentences.tokens import LISTED_SHAPES, SHAPES, entry, shape_of
from labapp.data.targets import ClassTarget
from labapp.engine.arrays import UNKNOWN, Array
from labapp.engine.settings import Settings

RESERVED = ("⟨padding⟩", "⟨unknown⟩")


class SentenceEncoder(Settings):
    words: tuple[str, ...]  # the commonest first, from index 2 on
    counts: tuple[PositiveInt, ...]
    word_shapes: bool
    name_list: bool = False  # whether its words have shapes of their own
    typical_length: int = Field(ge=1)
    target: ClassTarget

    @model_validator(mode="after")
    def _has_a_count_for_each_word(self) -> Self:
        if len(self.words) != len(self.counts):
            raise ValueError("the words and their counts differ in number")
        return self

    @classmethod
    def fit(cls, words: Words, train: Array, choice: SentenceChoice, target: ClassTarget) -> Self:
        times = np.bincount(words.cells[words.places(train)])
        counts = Counter[str]()
        for cell in np.flatnonzero(times).tolist():
            counts[entry(words.spellings[cell])] += int(times[cell])
        room = choice.vocabulary_size - len(RESERVED)
        kept = sorted(counts, key=lambda word: (-counts[word], word))[:room]
        return cls(
            words=tuple(kept),
            counts=tuple(counts[word] for word in kept),
            word_shapes=choice.word_shapes,
            name_list=choice.word_shapes and choice.name_list,
            typical_length=max(1, round(words.lengths[train].mean())),
            target=target,
        )

    @cached_property
    def vocabulary(self) -> tuple[str, ...]:
        """By index."""
        return (*RESERVED, *self.words)

    @property
    def shapes(self) -> tuple[str, ...]:
        """The names of those in use."""
        return SHAPES * self.word_shapes + LISTED_SHAPES * self.name_list

    def shape(self, word: str) -> int:
        kinds = word_kinds() if self.name_list else None
        return shape_of(word, kinds) if self.word_shapes else 0

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words, len(RESERVED))}

    def index(self, word: str) -> int:
        return self._indices.get(entry(word), UNKNOWN)

    def times(self, index: int) -> int:
        """How often it is in the training sentences."""
        return self.counts[index - len(RESERVED)] if index >= len(RESERVED) else 0

    def search(self, text: str) -> list[int]:
        """The indices of the entries that hold this text: itself first, then the commonest."""
        wanted = entry(text.strip())
        found = [index for index, word in enumerate(self.vocabulary) if wanted in word]
        return sorted(found, key=lambda index: self.vocabulary[index] != wanted)

    def encode(self, words: Sequence[str]) -> Array:
        """(words, 2): each one's index and shape."""
        pairs = [(self.index(word), self.shape(word)) for word in words]
        return np.array(pairs, np.int32).reshape(-1, 2)


def padded(values: Array, lengths: Array) -> Array:
    """(words, ...) -> (sentences, T, ...), with zeros after each sentence's end."""
    is_word = np.arange(lengths.max(initial=1)) < lengths[:, None]
    batch = np.zeros((*is_word.shape, *values.shape[1:]), values.dtype)
    batch[is_word] = values
    return batch


def pieces(lengths: Array, most_rows: int, most_words: int) -> Iterator[slice]:
    """Runs of sentences, each cut short where padding it would pass `most_words`."""
    start = 0
    while start < len(lengths):
        longest = np.maximum.accumulate(lengths[start : start + most_rows])
        fitting = np.count_nonzero(longest * np.arange(1, len(longest) + 1) <= most_words)
        end = start + max(1, int(fitting))
        yield slice(start, end)
        start = end
