"""Sentences in memory. The file's columns are kept, so that the student can choose among them."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, pairwise
from typing import Any

import numpy as np
from pydantic import BaseModel, NonNegativeInt

from labapp.background import pause_point
from labapp.data.copies import first_copies
from labapp.data.sentences.tokens import tokenise
from labapp.data.tables import storage
from labapp.data.tables.table import Table
from labapp.engine.arrays import Array


def starts_of(lengths: Sequence[int] | Array) -> Array:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


def positions_in(lengths: Array) -> Array:
    starts = starts_of(lengths)
    return np.arange(starts[-1]) - np.repeat(starts[:-1], lengths)


@dataclass(frozen=True, eq=False)
class Words:
    """Every word of every sentence, end to end."""

    spellings: Sequence[str]
    cells: Array  # per word: which spelling it has
    starts: Array  # where each sentence starts, and lastly where they all end

    @classmethod
    def of(cls, sentences: Iterable[Sequence[str]]) -> "Words":
        """Keeps a number for each word, since millions of strings would fill the memory."""
        seen: dict[str, int] = defaultdict(count().__next__)
        cells, lengths = array("i"), []
        for words in sentences:
            pause_point()
            cells.extend(map(seen.__getitem__, words))
            lengths.append(len(words))
        return cls(list(seen), np.array(cells, np.int32), starts_of(lengths))

    @cached_property
    def lengths(self) -> Array:
        return np.diff(self.starts)

    @cached_property
    def copies(self) -> Array:
        """Capitals, spacing and punctuation do not make a text another one."""
        keys = ["".join(filter(str.isalnum, word.casefold())) for word in self.spellings]
        return first_copies(
            " ".join(filter(None, map(keys.__getitem__, self.cells[start:end].tolist())))
            or self.sentence(row)
            for row, (start, end) in enumerate(pairwise(self.starts.tolist()))
        )

    def sentence(self, row: int, most: int | None = None) -> tuple[str, ...]:
        cells = self.cells[self.starts[row] : self.starts[row + 1]][:most]
        return tuple(self.spellings[cell] for cell in cells.tolist())

    def positions(self, rows: Array) -> Array:
        """For each word of these sentences, its position in its own, from 0."""
        return positions_in(self.lengths[rows])

    def places(self, rows: Array) -> Array:
        """Where each word of these sentences is, among all the words."""
        return np.repeat(self.starts[rows], self.lengths[rows]) + self.positions(rows)


@dataclass(frozen=True, eq=False)
class Sentences:
    """A table with a row per word, and where its sentences start; or with a row per text."""

    table: Table
    starts: Array | None
    word_column: str  # the likeliest columns; a choice can name others
    tag_column: str | None
    test_from: int | None = None
    added: tuple[int, ...] = ()  # the student's own sentences, which are always trained on
    invented: tuple[int, int] = (0, 0)  # a range of rows that may be trained on, but never scored
    articles: tuple[int, ...] = field(default=(), repr=False)  # each row's article's first row
    files: tuple[str, ...] = field(default=(), repr=False)  # if each was a file; not saved
    _words: dict[str, Words] = field(default_factory=dict, init=False, repr=False)

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def notes(self) -> tuple[str, ...]:
        return self.table.notes

    @property
    def per_word(self) -> bool:
        return self.starts is not None

    @property
    def rows(self) -> int:
        return self.table.rows if self.starts is None else len(self.starts) - 1

    def groups(self, column_name: str) -> Array:
        """Equal for copies of a sentence, and for the sentences of one article."""
        first = np.arange(self.rows)  # rows that came later belong to no article
        first[: len(self.articles)] = self.articles
        return first[self.words(column_name).copies]

    def words(self, column_name: str) -> Words:
        if column_name not in self._words:
            column = self.table.column(column_name)
            spellings = column.spellings.tolist()
            if self.starts is None:
                words = Words.of(tokenise(spellings[cell]) for cell in column.cells.tolist())
            else:
                words = Words(spellings, column.cells, self.starts)
            self._words[column_name] = words
        return self._words[column_name]


class _Description(BaseModel):
    table: dict[str, Any]
    word_column: str
    tag_column: str | None
    test_from: NonNegativeInt | None
    added: tuple[NonNegativeInt, ...]
    invented: tuple[NonNegativeInt, NonNegativeInt] = (0, 0)
    articles: tuple[NonNegativeInt, ...] = ()


def pack(sentences: Sentences) -> tuple[dict[str, Any], dict[str, Array]]:
    table, arrays = storage.pack(sentences.table)
    described = _Description(**vars(sentences) | {"table": table}).model_dump(mode="json")
    return described, arrays | ({} if sentences.starts is None else {"starts": sentences.starts})


def unpack(described: dict[str, Any], arrays: dict[str, Array]) -> Sentences:
    """Raises ValueError if the description and the arrays do not fit together."""
    stored = _Description.model_validate(described)
    table, starts = storage.unpack(stored.table, arrays), arrays.get("starts")
    if starts is not None and not (
        starts.ndim == 1
        and starts.dtype.kind == "i"
        and (starts[0], starts[-1]) == (0, table.rows)
        and (np.diff(starts) > 0).all()
    ):
        raise ValueError("The sentences do not cover the words.")
    sentences = Sentences(table, starts, **stored.model_dump(exclude={"table"}))
    if any(row >= sentences.rows for row in sentences.added):
        raise ValueError("An added sentence does not exist.")
    if max(*sentences.invented, len(sentences.articles), *sentences.articles) > sentences.rows:
        raise ValueError("An invented sentence or an article does not exist.")
    return sentences
