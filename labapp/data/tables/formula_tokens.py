"""Cuts a formula into numbers, texts, signs, words and the names of columns."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from labapp.data.tables.names import spoken
from labapp.data.tables.table import quoted
from labapp.errors import LabError

LONGEST = 1000  # characters
KEYWORDS = ("and", "or", "not")
_NUMBER = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_WORD = re.compile(r"[^\W\d²³][^\W²³]*")
_TEXT = re.compile(r"\"([^\"]*)\"|'([^']*)'|[“„]([^“”]*)[”“]|‘([^’]*)’")
_SIGN = re.compile(r"\*\*|[<>=!]=|=[<>]|<>|&&|\|\||[-+*/^=<>(),;&|!×·÷−–≤≥≠²³]")
_SAME_SIGN = {"**": "^", "==": "=", "!=": "<>", "≠": "<>", "≤": "<=", "=<": "<=", "≥": ">="}
_SAME_SIGN |= {"=>": ">=", "×": "*", "·": "*", "÷": "/", "−": "-", "–": "-", ";": ","}
_SAME_SIGN |= {"&": "and", "&&": "and", "|": "or", "||": "or", "!": "not"}
_BRACKETS = {"[": "]", "`": "`"}


class Token(NamedTuple):
    kind: str  # number, text, sign, word, column or end
    value: str
    start: int
    end: int


def name_key(name: str) -> str:
    return " ".join(name.replace("_", " ").casefold().split()) or name


def in_formula(name: str) -> str:
    """The name as it is always safe to write it."""
    return name if _WORD.fullmatch(name) and name.casefold() not in KEYWORDS else f"[{name}]"


class Names:
    """Finds a column in any letter case, with spaces for underscores, and without its unit."""

    def __init__(self, names: Sequence[str]) -> None:
        self._exact, self._alike = set(names), dict[str, str]()
        bare = [re.sub(r"(?<=\S)\s*\[[^\[\]]*\]$", "", spoken(name)[0]) for name in names]
        for spellings in (bare, names):
            keys = list(map(name_key, spellings))
            uses = Counter(keys)
            self._alike |= {k: name for k, name in zip(keys, names, strict=True) if uses[k] == 1}
        self._longest = max(map(len, names), default=0) + 8

    def find(self, text: str) -> str | None:
        return text if text in self._exact else self._alike.get(name_key(text))

    def unknown(self, text: str, hint: str = "") -> LabError:
        close = get_close_matches(name_key(text), self._alike, 1, 0.7)
        hint = f" Did you mean {quoted([self._alike[close[0]]])}?" if close else hint
        return LabError(f"There is no column {quoted([text])}.{hint}")

    def at(self, text: str, start: int) -> Token | None:
        """The longest name that begins here."""
        closing = _BRACKETS.get(text[start])
        for end in range(min(len(text), start + self._longest), start, -1):
            part = text[start:end]
            if part[-1] == closing and (name := self.find(part[1:-1])):
                return Token("column", name, start, end)
            is_whole = not part[-1].isspace() and not re.match(r"\w[^\W²³]", text[end - 1 :])
            if is_whole and (name := self.find(part)) and not self._is_arithmetic(part):
                return Token("column", name, start, end)
        return None

    def _is_arithmetic(self, text: str) -> bool:
        """A column named “a+b” needs brackets, or a+b*2 would silently mean (a+b)*2."""
        parts = [each.strip() for each in re.split(r"[-+*/^<>=()]", text) if each.strip()]
        has_sign = parts != [text]
        return all(_NUMBER.fullmatch(each) or (has_sign and self.find(each)) for each in parts)


def tokens_of(text: str, names: Names, functions: Collection[str]) -> list[Token]:
    if len(text) > LONGEST:
        raise LabError(f"A formula can have {LONGEST:,} characters. Build it in several columns.")
    tokens, at = [], len(text) - len(text.lstrip().removeprefix("="))
    while at < len(text):
        if text[at].isspace():
            at += 1
        else:
            tokens.append(_next(text, at, names, functions))
            at = tokens[-1].end
    return [*tokens, Token("end", "", at, at)]


def _next(text: str, at: int, names: Names, functions: Collection[str]) -> Token:
    column = names.at(text, at)
    if word := _WORD.match(text, at):
        lower, is_called = word[0].casefold(), text[word.end() :].lstrip().startswith("(")
        if not column or column.end <= word.end():
            if lower in KEYWORDS:
                return Token("sign", lower, *word.span())
            if not column or (is_called and lower in functions):
                return Token("word", word[0], *word.span())
    if column:
        return column
    if found := _NUMBER.match(text, at):
        return Token("number", found[0], *found.span())
    if found := _TEXT.match(text, at):
        return Token("text", found[0][1:-1].strip(), *found.span())
    if found := _SIGN.match(text, at):
        return Token("sign", _SAME_SIGN.get(found[0], found[0]), *found.span())
    sign = text[at]
    if sign in _BRACKETS and (end := text.find(_BRACKETS[sign], at + 1)) > 0:
        raise names.unknown(text[at + 1 : end])
    if sign in "\"'“„‘[`":
        raise LabError(f"The {sign} before {quoted([text[at + 1 :]])} is never closed.")
    hint = " Write 0.5 for 50%, or mod(a, b) for a remainder." if sign == "%" else ""
    raise LabError(f"{quoted([sign])} has no meaning in a formula.{hint}")
