"""A text cut into windows. Each token of a window is an input, and the token after it is its answer.

A window's row number is the place of its first token, so a window can start anywhere.
"""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from pydantic import Field, PositiveInt, model_validator

from labapp.data.dataset import Dataset, Example, NewExamples, Piece
from labapp.data.sentences.encoder import RESERVED
from labapp.data.split import Split, spread_sample
from labapp.data.targets import ClassTarget
from labapp.data.text.choice import TextChoice
from labapp.data.text.text import BREAK, Text, shown, tokenised
from labapp.data.text.windows import Windows
from labapp.engine.arrays import PADDING, UNKNOWN, Array
from labapp.engine.settings import Settings
from labapp.engine.shapes import Shape, Steps
from labapp.errors import LabError
from labapp.words import counted

FIRST_CLASS = UNKNOWN  # padding is never an answer, so a token's class is its index less this
FEWEST_WINDOWS = 4
TOKENS_SAMPLED = 16_000  # for a point on a curve
PASSAGES, PASSAGE = 50, {"character": 60, "word": 16}  # too long to come twice by chance
SCORES_AT_ONCE = 1_000_000
RECENT = 20_000  # characters; the rest of a longer prompt is kept, but not looked at


class TextEncoder(Settings):
    tokens: tuple[str, ...] = Field(min_length=1)  # from index 2: a line break, then by count
    counts: tuple[PositiveInt, ...]

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if len(set(self.tokens)) < len(self.tokens):
            raise ValueError("a token is listed twice")
        if len(self.tokens) != len(self.counts) or self.tokens[0] != BREAK or "" in self.tokens:
            raise ValueError("the tokens and their counts do not fit")
        return self

    @cached_property
    def vocabulary(self) -> tuple[str, ...]:
        """By index."""
        return (*RESERVED, *self.tokens)

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {token: index for index, token in enumerate(self.tokens, len(RESERVED))}

    def encode(self, tokens: Sequence[str]) -> Array:
        return np.array([self._indices.get(token, UNKNOWN) for token in tokens], np.int32)


class TextDataset(Dataset):
    task_name = "next-token"
    encoder_type = TextEncoder
    per_word = True
    source: Text
    choice: TextChoice
    encoder: TextEncoder
    target: ClassTarget

    def __init__(
        self, source: Text, choice: TextChoice, split: Split, encoder: TextEncoder
    ) -> None:
        self.source, self.choice, self.split, self.encoder = source, choice, split, encoder
        self.name, self.noun = source.name, "item" if choice.by_line else "window"
        self.windows = Windows(source, choice)
        smallest = np.min_scalar_type(len(encoder.vocabulary))  # since a text can be very long
        self.indices = encoder.encode(self.windows.spellings).astype(smallest)[self.windows.cells]
        self.classes = tuple(map(shown, encoder.vocabulary[FIRST_CLASS:]))
        self.target = ClassTarget(name=f"the next {choice.unit}", classes=self.classes)
        if choice.by_line and not np.isin(split.train, self.windows.starts).all():
            raise ValueError("the split names windows that do not exist")
        lengths = self.windows.lengths(split.train)
        steps = Steps(choice.unit, self.noun, int(lengths.max(initial=1)))
        typical = math.ceil(lengths.sum() / max(len(lengths), 1))
        self.input_shape = Shape.words(typical, len(encoder.vocabulary), steps=steps)
        self.input_names = []
        self.rows_sampled = min(Dataset.rows_sampled, 1 + TOKENS_SAMPLED // self.input_shape[0])

    @classmethod
    def divide(cls, source: Text, choice: TextChoice, seed: int, validation: bool) -> Split:
        windows = Windows(source, choice)
        if choice.by_line and (items := len(windows.breaks) - 1) < FEWEST_WINDOWS:
            raise LabError(
                f"{source.name} has only {counted(items, 'line')}, which is too few to learn from "
                "as a list. Use a longer one."
            )
        if not choice.by_line and len(windows.starts) < FEWEST_WINDOWS:
            raise LabError(
                f"{source.name} has only {counted(len(windows.cells) - 1, choice.unit)}, which is "
                f"too few to learn from with a context of {choice.context:,}. Use a longer text."
            )
        return windows.split(seed, validation)

    @classmethod
    def fit_on(cls, source: Text, choice: TextChoice, split: Split) -> Self:
        """A word that comes only once stays unknown, so the network learns how common those are."""
        windows = Windows(source, choice)
        counts = dict(zip(windows.spellings, windows.counts(split.train).tolist(), strict=True))
        least = 2 if choice.unit == "word" else 1
        others = [token for token, count in counts.items() if count >= least and token != BREAK]
        others.sort(key=lambda token: (-counts[token], token))
        if not others:
            raise LabError(
                f"No {choice.unit} of {source.name} comes often enough to learn. "
                "Use a longer text, or read it by characters."
            )
        kept = [BREAK, *others][: choice.vocabulary_size - len(RESERVED)]
        encoder = TextEncoder(
            tokens=tuple(kept), counts=tuple(counts.get(token) or 1 for token in kept)
        )
        return cls(source, choice, split, encoder)

    def copies(self) -> Array | None:
        return self.windows.copies() if self.choice.by_line else None

    def groups(self, rows: Array) -> Array:
        """A passage tends to be easy or hard as a whole, so each of a hundred counts as one."""
        if self.choice.by_line:
            return self.source.first_copies[self.windows.item_of(rows)]
        return ((rows - rows.min()) // (np.ptp(rows) // 100 + 1)).astype(np.int8)

    @property
    def strata(self) -> Array | None:
        return None

    def laid_out(self, rows: Array, ahead: int = 0) -> Array:
        """(rows, T): the windows' indices, or with `ahead` = 1 their answers', padded at the end."""
        lengths = self.windows.lengths(rows)
        steps = np.arange(lengths.max(initial=1))
        indices = self.indices.take(rows[:, None] + steps + ahead, mode="clip")
        indices[steps >= lengths[:, None]] = PADDING
        return indices

    def inputs(self, rows: Array) -> Array:
        return as_inputs(self.laid_out(rows))

    def answers_of(self, rows: Array) -> Array:
        return self.indices[self.windows.places(rows) + 1].astype(np.int16) - FIRST_CLASS

    def pieces(self, rows: Array) -> Iterator[Piece]:
        """Each token gets a score for every class, so a large vocabulary means small pieces."""
        size = 1 + SCORES_AT_ONCE // (self.input_shape.longest * len(self.classes))
        for start in range(0, max(len(rows), 1), size):
            places = np.arange(start, min(start + size, len(rows)))
            yield places, self.inputs(rows[places])

    def whole_batches(self, order: Array, size: int) -> Iterator[Array]:
        """One batch at a time, since each is padded to its own longest window."""
        return (order[first : first + size] for first in range(0, len(order), size))

    def shuffled(self, random: np.random.Generator) -> Array:
        return random.permutation(self.windows.moved(self.split.train, random))

    def tokens(self, start: int, end: int) -> tuple[str, ...]:
        """As the text has them, known or not."""
        return tuple(
            self.windows.spellings[cell] for cell in self.windows.cells[start:end].tolist()
        )

    def example(self, row: int) -> Example:
        if row >= len(self.indices) - 1:  # it was chosen when the text was cut into smaller tokens
            return self.first_example()
        answers = self.answers_of(np.array([row])).tolist()
        example = self.typed_example(self.tokens(row, row + len(answers)))
        return replace(example, row=row, tags=tuple(answers))

    def prompt_tokens(self, prompt: str) -> list[str]:
        """A prompt starts a line. Of a list, only the last item matters."""
        prompt = unicodedata.normalize("NFC", prompt.replace("\r\n", BREAK))
        prompt = prompt.rpartition(BREAK)[2] if self.choice.by_line else prompt
        return [BREAK, *tokenised(prompt, self.choice.unit)]

    def typed_example(self, raw: Any, answer: float | None = None) -> Example:
        """`raw` is a prompt, or tokens, of which the network sees the last. `answer` comes next."""
        prompt = raw if isinstance(raw, str) else None
        tokens = [*map(str, raw)] if prompt is None else self.prompt_tokens(prompt[-RECENT:])
        seen = tuple(tokens[-self.choice.context :]) or (BREAK,)
        indices = self.encoder.encode(seen)
        tags = None if answer is None else (*(indices[1:] - FIRST_CLASS).tolist(), int(answer))
        example = Example(seen, as_inputs(indices[None]), answer, tags=tags, prompt=prompt)
        self.require_answer(example)
        return example

    def as_held_out(self, source: Text) -> Self:
        """Another text, with this vocabulary, and all of it held out."""
        choice = self.choice.changed(
            sample=None, split=self.choice.split.changed(held_out_from=None)
        )
        rows = Windows(source, choice).starts
        split = replace(Split.empty(), held_out=rows)
        other = type(self)(source, choice, split, self.encoder)
        other.input_shape = self.input_shape
        return other

    def share_trained_on(self, other: Self) -> float:
        """How much of its held-out part is in this training part. Passages are only sampled."""
        rows, train = other.split.held_out, self.split.train
        if not (len(rows) and len(train)):
            return 0
        if self.choice.by_line:
            known = self.source.item_codes[self.windows.item_of(train)]
            codes = other.source.item_codes[other.windows.item_of(rows)]
            return round(float(np.isin(codes, known).mean()), 2)
        stretches = np.split(train, np.flatnonzero(np.diff(train) > self.choice.context) + 1)
        ends = ((each[0], each[-1] + self.choice.context) for each in stretches)
        trained = b"".join(self.indices[first:last].data for first, last in ends)
        size = PASSAGE[self.choice.unit]
        passages = (other.indices[row + 1 :][:size] for row in spread_sample(rows, PASSAGES))
        telling = [each for each in passages if len(set(each.tolist())) > size / 4]
        found = sum(each.tobytes() in trained for each in telling)
        return found / max(len(telling), 1)

    def new_examples(self, source: Text) -> NewExamples:
        other = self.as_held_out(source)
        new = NewExamples(other.pieces(other.split.held_out), [*source.notes], as_held_out=other)
        new.labels["position"] = list(range(1, len(other.indices)))
        new.labels["token"] = [*other.tokens(1, len(other.indices))]
        if share := self.share_trained_on(other):
            new.notes.append(
                f"About {share:.0%} of it is also in the training text, so its score is not a fair test."
            )
        if unknown := int((other.indices == UNKNOWN).sum()):
            count = counted(len(other.indices) - 1, self.choice.unit)
            new.notes.append(f"Not in the vocabulary: {unknown:,} of {count}.")
        return new


def as_inputs(indices: Array) -> Array:
    """(batch, T) -> (batch, T, 2). The second number, a word's shape, is not used."""
    X = np.zeros((*indices.shape, 2), np.int32)
    X[..., 0] = indices
    return X
