"""A text, and its tokens. A line break is a token too: it starts the text, and ends a list's item."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import count
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import BaseModel

from labapp.background import pause_point
from labapp.data.sentences.tokens import word_pattern
from labapp.engine.arrays import Array

Unit = Literal["character", "word"]
BREAK = "\n"
SHOWN = {BREAK: "↵", " ": "␣", "\t": "⇥"}
NO_SPACE_BEFORE, NO_SPACE_AFTER = ".,;:!?)]}”’'%\n", "([{“‘$\n"
LINES_AT_ONCE = 10_000


class Tokens(NamedTuple):
    spellings: Sequence[str]
    cells: Array  # which spelling each token has. The first and the last are line breaks.


@dataclass(frozen=True, eq=False)
class Text:
    name: str
    text: str  # as `cleaned` gives it
    notes: tuple[str, ...] = ()
    encoding: str | None = None
    _tokens: dict[tuple[Unit, bool], Tokens] = field(default_factory=dict, init=False, repr=False)

    @property
    def rows(self) -> int:
        """A row is a place among the tokens, so there are no more than there are characters."""
        return len(self.text)

    def tokens(self, unit: Unit, by_line: bool) -> Tokens:
        """A list loses its empty lines, and the spaces around each item."""
        if (unit, by_line) not in self._tokens:
            text = self.text
            if by_line:
                text = "".join(f"{item}\n" for item in map(str.strip, text.split(BREAK)) if item)
            cut = _characters if unit == "character" else _words
            self._tokens.clear()  # one way of cutting a large text is enough to hold
            self._tokens[unit, by_line] = cut(BREAK + text)
        return self._tokens[unit, by_line]


def cleaned(text: str) -> str:
    """With one kind of line break and one code for each accented letter, ending in a line break."""
    text = text.replace("\r\n", BREAK).replace("\r", BREAK).replace("\ufeff", "")
    return unicodedata.normalize("NFC", text).rstrip("\x1a").strip(BREAK) + BREAK


def _characters(text: str) -> Tokens:
    codes = np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)
    is_used = np.zeros(int(codes.max()) + 1, bool)
    is_used[codes] = True
    places = np.cumsum(is_used, dtype=np.int32) - 1
    return Tokens([*map(chr, np.flatnonzero(is_used))], places[codes])


@cache
def _word_or_break() -> re.Pattern[str]:
    return re.compile(rf"\n | {word_pattern().pattern}", re.VERBOSE)


def _words(text: str) -> Tokens:
    seen: dict[str, int] = defaultdict(count().__next__)
    lines, cells = text.splitlines(keepends=True), []
    for start in range(0, len(lines), LINES_AT_ONCE):
        pause_point()
        words = tokenised("".join(lines[start : start + LINES_AT_ONCE]), "word")
        cells.append(np.fromiter(map(seen.__getitem__, words), np.int32, len(words)))
    return Tokens(list(seen), np.concatenate(cells))


def tokenised(text: str, unit: Unit) -> list[str]:
    return list(text) if unit == "character" else _word_or_break().findall(text)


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
    if not text.endswith(BREAK):
        raise ValueError("The text is cut short.")
    return Text(text=text, **dict(_Description.model_validate(described)))
