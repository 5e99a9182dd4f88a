"""What travels along a wire: the axes of one example, and what its values stand for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Flag, auto
from typing import Any, NamedTuple, overload

from labapp.words import counted


class Holds(Flag):
    """A shape holds one of these. A layer takes one or several, joined with `|`."""

    FLAT = auto()  # (features,)
    MAPS = auto()  # (height, width, channels)
    VECTORS = auto()  # (T, features): a vector for each step of a sequence
    WORDS = auto()  # (T, 2): the index of each word, and of its word shape, such as "Capitalised"
    ONE_HOT = auto()  # (T, vocabulary): passed on as the positions of the ones, see lookup.py

    NUMBERS = FLAT | MAPS | VECTORS


class Vocabulary(NamedTuple):
    words: int = 0  # including padding and the unknown word
    shape_classes: int = 0  # 0 if word shapes are not used

    @property
    def width(self) -> int:
        """The length of a one-hot vector."""
        return self.words + self.shape_classes


class Steps(NamedTuple):
    """What the first axis of a sequence counts."""

    noun: str = "word"
    whole: str = "sentence"
    longest: int = 0  # of the training examples
    is_fixed: bool = False  # whether every example has that many

    def worded(self, text: str) -> str:
        """A layer's text about words and sentences, in the terms of these steps."""
        text = re.sub(r"\bword(?=s?\b)(?! shape)", self.noun, text)
        return re.sub(r"\bsentence(?=s?\b)", self.whole, text)


NO_VOCABULARY, WORD_STEPS = Vocabulary(), Steps()


@dataclass(frozen=True)
class Shape(Sequence[int]):
    """The shape of one example, without the batch axis. Index it like the tuple of its sizes.

    Sequences differ in length, so their first size, T, is only a typical one.
    """

    holds: Holds
    sizes: tuple[int, ...]
    vocabulary: Vocabulary = NO_VOCABULARY
    steps: Steps = field(default=WORD_STEPS, compare=False)

    @staticmethod
    def flat(features: int) -> "Shape":
        return Shape(Holds.FLAT, (features,))

    @staticmethod
    def maps(height: int, width: int, channels: int) -> "Shape":
        return Shape(Holds.MAPS, (height, width, channels))

    @staticmethod
    def vectors(length: int, features: int, steps: Steps = WORD_STEPS) -> "Shape":
        return Shape(Holds.VECTORS, (length, features), steps=steps)

    @staticmethod
    def words(
        length: int, vocabulary_size: int, shape_classes: int = 0, steps: Steps = WORD_STEPS
    ) -> "Shape":
        """A batch is int32, padded at the end. A single shape class says nothing, so is unused."""
        vocabulary = Vocabulary(vocabulary_size, shape_classes if shape_classes > 1 else 0)
        return Shape(Holds.WORDS, (max(1, length), 2), vocabulary, steps)

    @staticmethod
    def one_hot(length: int, vocabulary: Vocabulary, steps: Steps = WORD_STEPS) -> "Shape":
        return Shape(Holds.ONE_HOT, (length, vocabulary.width), vocabulary, steps)

    def with_features(self, features: int) -> "Shape":
        """The same axes, with this many plain numbers along the last one."""
        holds = Holds.VECTORS if self.is_sequence else self.holds
        return Shape(holds, (*self.sizes[:-1], features), steps=self.steps)

    @property
    def longest(self) -> int:
        """The most steps that a training example has."""
        return max(self.steps.longest, self.sizes[0])

    @property
    def is_maps(self) -> bool:
        return self.holds is Holds.MAPS

    @property
    def is_words(self) -> bool:
        return self.holds is Holds.WORDS

    @property
    def is_one_hot(self) -> bool:
        return self.holds is Holds.ONE_HOT

    @property
    def is_sequence(self) -> bool:
        """Whether the first axis counts steps, such as the words of a sentence."""
        return self.holds in (Holds.VECTORS, Holds.WORDS, Holds.ONE_HOT)

    @property
    def label(self) -> str:
        """Short, for a wire: "28×28×1" or "Tₓ×64". Only a length that varies is called Tₓ."""
        if self.is_sequence and not self.steps.is_fixed:
            return (
                f"Tₓ {'words' if self.steps.noun == 'word' else 'tokens'}"
                if self.is_words
                else f"Tₓ×{self[-1]}"
            )
        return "×".join(map(str, self))

    @property
    def description(self) -> str:
        """For a sentence: "16 maps of 5×5" or "a flat list of 120"."""
        match self.holds:
            case Holds.FLAT:
                return f"a flat list of {self[0]:,}"
            case Holds.MAPS:
                return f"{counted(self[2], 'map')} of {self[0]}×{self[1]}"
            case Holds.VECTORS:
                return f"{counted(self[1], 'number')} a {self.steps.noun}"
        return f"{self.steps.noun} indices" if self.is_words else f"one-hot {self.steps.noun}s"

    @overload
    def __getitem__(self, axis: int) -> int: ...
    @overload
    def __getitem__(self, axis: slice) -> tuple[int, ...]: ...
    def __getitem__(self, axis: Any) -> Any:
        return self.sizes[axis]

    def __iter__(self) -> Iterator[int]:
        return iter(self.sizes)

    def __len__(self) -> int:
        return len(self.sizes)
