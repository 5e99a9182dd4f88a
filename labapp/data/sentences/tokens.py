"""Cuts text into words, the way tagged files do, and says what a word looks like."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache

ABBREVIATIONS = (
    "Mr|Mrs|Ms|Mx|Dr|Prof|Rev|Sgt|Capt|Lt|Col|Gen|Gov|Sen|St|Mt|Jr|Sr|Inc|Ltd|Co|vs|etc|al"
)
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese: each character is a word
ENDING = re.compile(r"(.+?)(n['’]t|['’](?:s|re|ve|ll|d|m))", re.IGNORECASE)
INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufe0f\ufeff]")

# A word's shape is its place in this list.
SHAPES = ("none", "lower case", "Capitalised", "CAPITALS", "Initial", "digits", "sign", "no case")
# With the list of names, more shapes follow: each of these cases, for each kind of listed word.
CASES = ("lower case", "Capitalised", "CAPITALS")
WORD_KINDS = ("first name", "surname", "possible name", "not a name")
LISTED_SHAPES = tuple(f"{case}, {kind}" for kind in WORD_KINDS for case in CASES)


@cache
def word_pattern() -> re.Pattern[str]:
    # Python's \w leaves out accents and vowel signs, which would cut Hindi words into pieces.
    marks = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c)[0] == "M")
    letter = rf"(?:[^\W{UNSPACED}]|[{marks}\u200c\u200d])"
    return re.compile(
        rf"""(?:{ABBREVIATIONS})\.
        | (?:[^\W\d_{UNSPACED}]\.){{2,}}                       # U.S.
        | [A-HJ-Z]\.(?=\s+\w)                                  # an initial
        | ['’](?:s|re|ve|ll|d|m)\b(?!['’])                     # an ending that is already cut off
        | [\#@]?{letter}+(?:(?:[-'’&]|(?<=\d)[.,:/](?=\d)){letter}+)*  # O'Neil, well-known, 3.5
        | \.{{2,}} | -{{2,}} | \S""",
        re.VERBOSE,
    )


def tokenise(text: str) -> tuple[str, ...]:
    """ "Ana's here!" gives Ana, 's, here and !."""
    words: list[str] = []
    for word in word_pattern().findall(unicodedata.normalize("NFC", INVISIBLE.sub("", text))):
        cut = ENDING.fullmatch(word)
        words += cut.groups() if cut else [word]
    return tuple(words)


def entry(word: str) -> str:
    """The word as a vocabulary lists it. Capitals are left to the word's shape."""
    return unicodedata.normalize("NFKC", word).replace("’", "'").lower()


def is_capitalised(word: str) -> bool:
    return word[:1].isupper()


def shape_of(word: str, kinds: Mapping[str, int] | None = None) -> int:
    if any(map(str.isdigit, word)):
        shape = "digits"
    elif not any(map(str.isalpha, word)):
        shape = "sign"
    elif word.isupper():
        shape = "Initial" if len(word.rstrip(".")) == 1 else "CAPITALS"
    elif word != word.lower():
        shape = "Capitalised"
    else:
        shape = "lower case" if word.islower() else "no case"
    if kinds and shape in CASES and word.lower() in kinds:
        return len(SHAPES) + len(CASES) * kinds[word.lower()] + CASES.index(shape)
    return SHAPES.index(shape)


# What each shape becomes when a whole sentence is written in one case.
_KINDS = {kind: place for place, kind in enumerate(WORD_KINDS)}
_ONE_OF_EACH = ["word", "Word", "WORD", "W", "1", "!", "字"]
_ONE_OF_EACH += [kind for kind in WORD_KINDS for _ in CASES]
IN_CAPITALS = (0, *(shape_of(word.upper(), _KINDS) for word in _ONE_OF_EACH))
IN_LOWER_CASE = (0, *(shape_of(word.lower(), _KINDS) for word in _ONE_OF_EACH))
