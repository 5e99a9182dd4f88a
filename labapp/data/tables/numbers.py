"""Numbers as people write them: 28,7 and 2,192,098 and $65,548 and +13%."""

import math
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

import numpy as np

OTHER_MARK = {".": ",", ",": "."}
_CURRENCY = r"(?:[A-Z]{0,2}\$|[£¥₠-₿]|USD|EUR|GBP|CHF|INR|Rs\.?|Rp\.?|RM|kr\.?|zł|Kč)"
_SIGN = re.compile(rf"%|{_CURRENCY}")
_SAME_SIGN = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "kr.": "kr", "Rp.": "Rp"}
_SAME_SIGN |= dict.fromkeys(["INR", "Rs", "Rs."], "₹")
# East Asian keyboards type a wide form of every ASCII character.
_NARROWER = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}


def _grammar(decimal: str) -> re.Pattern[str]:
    gap = rf"[{OTHER_MARK[decimal]}'’\s]"
    grouped = rf"[1-9]\d{{0,2}}(?:{gap}\d{{3}})+|[1-9]\d?(?:{gap}\d\d)+{gap}\d{{3}}"  # or 1,00,000
    currency = rf"(?:{_CURRENCY}|\?)"  # an encoding that lacks the sign writes ? for it
    return re.compile(
        rf"(?P<before>[-−–+(]?\s?(?:{currency}\s*[-−–+(]?)?)(?=[{decimal}]?\d)"
        rf"(?P<whole>{grouped}|\d*)(?:[{decimal}](?P<fraction>\d*))?(?P<power>[eE][-+]?\d+)?"
        rf"\s?(?:%|{_CURRENCY})?(?P<after>\)?)"
    )


_GRAMMARS = {decimal: _grammar(decimal) for decimal in ".,"}


def _parse(word: str, decimal: str) -> float:
    match = _GRAMMARS[decimal].fullmatch(word if word.isascii() else word.translate(_NARROWER))
    if not match:
        return math.nan
    before, whole, fraction, power, after = match.groups("")
    if ("(" in before) != bool(after):  # accountants write -12 as (12)
        return math.nan
    digits = whole if whole.isdecimal() else re.sub(r"\D", "", whole)
    value = float(f"{digits}.{fraction}{power}")
    return -value if before and any(sign in before for sign in "-−–(") else value


def to_number(word: str, decimal: str = ".") -> float:
    """NaN for anything else. `decimal` settles only words that could be read both ways."""
    value = _parse(word, decimal)
    if value != value and ("." in word or "," in word):
        return _parse(word, OTHER_MARK[decimal])
    return value


def to_numbers(words: list[str], decimal: str) -> np.ndarray:
    values = np.empty(len(words))
    for start in range(0, len(words), 2000):
        batch = words[start : start + 2000]
        values[start : start + 2000] = _plain(batch, decimal) or [
            to_number(word, decimal) for word in batch
        ]
    values[np.isinf(values)] = np.nan
    return values


def _plain(words: list[str], decimal: str) -> list[float] | None:
    """The common case, ten times as fast: nothing but digits, signs and the decimal mark."""
    joined = "_".join(words)
    if joined.count("_") < len(words) and re.fullmatch(rf"[-+0-9eE_{decimal}]*", joined):
        with suppress(ValueError):
            return list(map(float, joined.replace(",", ".").split("_")))
    return None


def sign_of(word: str) -> str:
    """The currency or per cent sign that is written with a number; empty if there is none."""
    found = _SIGN.search(word)
    return _SAME_SIGN.get(found[0], found[0]) if found else ""


def decimal_shown(votes: Counter[str]) -> str | None:
    return None if votes["."] == votes[","] else max(".,", key=votes.__getitem__)


def decimal_votes(words: list[str]) -> Counter[str]:
    """How many words fit only the point, only the comma, or ("?") both with different values."""
    marked = (word for word in words if "." in word or "," in word)
    fits = ([mark for mark in ".," if not math.isnan(_parse(word, mark))] for word in marked)
    votes: Counter[str] = Counter()
    while batch := list(islice(fits, 200)):
        votes.update("?" if len(marks) == 2 else marks[0] for marks in batch if marks)
        if votes["."] + votes[","] >= 100 or not votes:  # enough evidence, or no numbers
            break
    return votes
