"""A text, and its tokens. A line break is a token too: it starts the text, and ends a list's item."""

import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, count
from typing import Any, Literal, NamedTuple
from zlib import adler32, crc32

import numpy as np
from pydantic import BaseModel

from labapp.background import pause_point
from labapp.data.sentences.sentences import positions_in
from labapp.data.sentences.tokens import word_pattern
from labapp.engine.arrays import Array

Unit = Literal["character", "word"]
BREAK = "\n"
SHOWN = {BREAK: "↵", " ": "␣", "\t": "⇥"}
NO_SPACE_BEFORE, NO_SPACE_AFTER = ".,;:!?)]}”’'%\n", "([{“‘$\n"
AT_ONCE = 500_000  # characters
_LINE_END, _SPACE, _SPACES = re.compile("\n"), re.compile(r"\s"), re.compile(r"[^\S\n]+")


class Tokens(NamedTuple):
    spellings: Sequence[str]
    cells: Array  # which spelling each token has. The first and the last are line breaks.


@dataclass(frozen=True, eq=False)
class Text:
    name: str
    text: str  # as `cleaned` gives it
    notes: tuple[str, ...] = ()
    encoding: str | None = None
    has_items: bool = False  # whether its reader took it for a list. The choice is what is saved.
    _tokens: dict[tuple[Unit, bool], Tokens] = field(default_factory=dict, init=False, repr=False)

    @property
    def rows(self) -> int:
        """A row is a place among the tokens, so there are no more than there are characters."""
        return len(self.text)

    def tokens(self, unit: Unit, by_line: bool) -> Tokens:
        """A list loses its empty lines, and the spaces around each item."""
        if (unit, by_line) not in self._tokens:
            text = as_items(self.text) if by_line else self.text
            cut = _characters if unit == "character" else _words
            self._tokens.clear()  # one way of cutting a large text is enough to hold
            self._tokens[unit, by_line] = cut(BREAK + text)
        return self._tokens[unit, by_line]

    @cached_property
    def item_codes(self) -> Array:
        """A number for each item that is equal for repeats, whatever their capitals and spaces."""
        codes = []
        for part in _parts(as_items(self.text), _LINE_END):
            items = _SPACES.sub("", part.casefold()).encode(errors="replace").split(b"\n")[:-1]
            high, low = (np.fromiter(map(each, items), np.int64) for each in (crc32, adler32))
            codes.append(high << 31 | low >> 1)
        return np.concatenate(codes)

    @cached_property
    def first_copies(self) -> Array:
        """For each item, the number of the first one like it."""
        _, first, code = np.unique(self.item_codes, return_index=True, return_inverse=True)
        return first[code]


def _parts(text: str, end: re.Pattern[str]) -> Iterator[str]:
    """A part at a time, since a string for each word or line of a large text fills the memory."""
    start = 0
    while start < len(text):
        pause_point()
        found = end.search(text, start + AT_ONCE)
        stop = found.end() if found else len(text)
        yield text[start:stop]
        start = stop


def as_items(text: str) -> str:
    lines = (filter(None, map(str.strip, part.split(BREAK))) for part in _parts(text, _LINE_END))
    return "".join(BREAK.join([*items, ""]) for items in lines)


def cleaned(text: str) -> str:
    """With one kind of line break and one code for each accented letter, ending in a line break."""
    text = text.replace("\r\n", BREAK).replace("\r", BREAK).replace("\ufeff", "")
    return unicodedata.normalize("NFC", text).rstrip("\x1a").strip(BREAK) + BREAK


def _characters(text: str) -> Tokens:
    codes = np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)
    is_used = np.zeros(int(codes.max()) + 1, bool)
    is_used[codes] = True
    places = (np.cumsum(is_used) - 1).astype(np.min_scalar_type(is_used.sum()))
    return Tokens([*map(chr, np.flatnonzero(is_used))], places[codes])


def _stretches(text: str) -> list[str]:
    """What lies between spaces. A zero, which no text holds, stands for a line break."""
    return text.replace(BREAK, " \0 ").split()


def _words_in(stretch: str) -> list[str]:
    """The word after it lets an initial, such as J., keep its full stop."""
    if stretch.isascii() and stretch.isalpha():
        return [stretch]
    return [BREAK] if stretch == "\0" else word_pattern().findall(f"{stretch} a")[:-1]


def _words(text: str) -> Tokens:
    """Cutting is slow, so each different stretch is cut only once."""
    stretches: dict[str, int] = defaultdict(count().__next__)
    words: dict[str, int] = defaultdict(count().__next__)
    order = np.concatenate(
        [
            np.fromiter(map(stretches.__getitem__, _stretches(part)), np.int32)
            for part in _parts(text, _SPACE)
        ]
    )
    cells, ends = array("i"), array("q")
    for stretch in stretches:
        cells.extend(map(words.__getitem__, _words_in(stretch)))
        ends.append(len(cells))
        if not len(ends) % 10_000:
            pause_point()
    sizes = np.diff(ends, prepend=0)
    places = np.repeat((np.asarray(ends) - sizes)[order], sizes[order]) + positions_in(sizes[order])
    return Tokens(list(words), np.asarray(cells)[places])


def tokenised(text: str, unit: Unit) -> list[str]:
    if unit == "character":
        return list(text)
    return list(chain.from_iterable(map(_words_in, _stretches(text))))


def spaced(tokens: Iterable[str], unit: Unit, before: str = BREAK) -> list[str]:
    """Each token with any space that goes in front of it. `before` is the token before the first."""
    if unit == "character":
        return list(tokens)
    written = []
    for token in tokens:
        is_close = token[0] in NO_SPACE_BEFORE or before[-1] in NO_SPACE_AFTER
        written.append(token if is_close else f" {token}")
        before = token
    return written


def shown(token: str) -> str:
    """White space and control codes get a form that can be seen."""
    return SHOWN.get(token) or (token if token.isprintable() else ascii(token)[1:-1])


def with_test_part(text: Text, more: Text, _: object) -> Text:
    return replace(text, text=text.text + more.text, notes=text.notes + more.notes)


class _Description(BaseModel):
    name: str
    notes: tuple[str, ...]
    encoding: str | None


def pack(text: Text) -> tuple[dict[str, Any], dict[str, Array]]:
    described = _Description(name=text.name, notes=text.notes, encoding=text.encoding)
    data = text.text.encode(errors="replace")
    return described.model_dump(mode="json"), {"text": np.frombuffer(data, np.uint8)}


def unpack(described: Mapping[str, Any], arrays: Mapping[str, Array]) -> Text:
    """Raises ValueError if they do not make a text."""
    text = arrays["text"].tobytes().decode()
    if not text.endswith(BREAK) or "\0" in text or text.isspace():
        raise ValueError("The text is cut short.")
    return Text(text=text, **dict(_Description.model_validate(described)))
