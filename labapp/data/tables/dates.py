"""Dates and times of day, as days since 1970."""

import re
import warnings

import numpy as np

from labapp.background import pause_point

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[ap]m)?"
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)\b")
_TIME = re.compile(rf"{_CLOCK}|\d\d?\.\d\d\.\d\d", re.IGNORECASE)
_DATE = re.compile(
    rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s)?"
    rf"(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{{4}}|\d\d)"
    rf"|[12]\d{{3}}[-/](?:0\d|1[012])|\d\d?/[12]\d{{3}}"
    rf"|{_DAY}[-/. ]*{_MONTH}[-/, ]*\d{{2,4}}|{_MONTH}[-/ ](?:{_DAY},?[-/ ])?\d{{2,4}})"
    rf"(?:,?[ T]{_CLOCK}\s?(?:Z|UTC|GMT|[-+]\d\d:?(?:\d\d)?)?)?",
    re.IGNORECASE,
)


def looks_like_date(word: str) -> bool:
    return bool(_DATE.fullmatch(word) or _TIME.fullmatch(word))


def order_shown(words: list[str]) -> bool | None:
    """Whether the day comes before the month, if a day above 12 shows it."""
    parts = [match for word in words if (match := _YEAR_LAST.match(word))]
    day_first = sum(int(match[1]) > 12 for match in parts)
    month_first = sum(int(match[3]) > 12 for match in parts)
    return None if day_first == month_first else day_first > month_first


def usual_order(words: list[str]) -> bool | None:
    """By custom the month comes first with “/”. None if no date starts with a day and a month."""
    first = next((match for word in words if (match := _YEAR_LAST.match(word))), None)
    return None if first is None or _are_dotted_times(words) else first[2] != "/"


def _are_dotted_times(words: list[str]) -> bool:
    """18.00.00 is a time, since no month is numbered 00."""
    parts = [match for word in words if (match := _YEAR_LAST.match(word))]
    return any(match[2] == "." and not 0 < int(match[3]) <= 12 for match in parts) and all(
        _TIME.fullmatch(match.string) for match in parts
    )


def to_days(words: list[str], day_first: bool | None = None) -> np.ndarray:
    """NaN for what is no date. Without `day_first`, the words themselves or custom decide."""
    if day_first is None and (day_first := order_shown(words)) is None:
        day_first = bool(usual_order(words))
    if _are_dotted_times(words):
        words = [word.replace(".", ":") for word in words]
    days = np.empty(len(words))
    for start in range(0, len(words), 5000):
        pause_point()
        batch = [_in_full(word, day_first) for word in words[start : start + 5000]]
        days[start : start + 5000] = _parse(batch)
    return days


def _in_full(word: str, day_first: bool) -> str:
    """Rewrites with the year first, so that no cell can be read in another order than the rest."""
    if match := _YEAR_LAST.match(word):
        day, month = (match[1], match[3]) if day_first else (match[3], match[1])
        year = match[4] if len(match[4]) == 4 else ("19" if match[4] > "68" else "20") + match[4]
        word = f"{year}-{month:0>2}-{day:0>2}{word[match.end() :]}"
        return word if int(month) <= 12 and _DATE.fullmatch(word) else ""
    if _TIME.fullmatch(word):
        return f"1970-01-01 {word}"
    if match := re.fullmatch(r"([A-Za-z]+)[-/ ](\d\d)", word):  # Jan-20 is a month, not a day
        word = f"1 {match[1]} {match[2]}"
    return word if _DATE.fullmatch(word) else ""


def _parse(words: list[str]) -> np.ndarray:
    import pandas as pd

    texts, days = np.array(words, object), np.full(len(words), np.nan)
    for style in ("ISO8601", "mixed"):  # the first is fast, the second knows month names
        left = np.isnan(days)
        with warnings.catch_warnings(action="ignore"):
            moments = pd.to_datetime(texts[left], format=style, errors="coerce", utc=True)
        since_1970 = moments.tz_localize(None).to_numpy("datetime64[ms]") - np.datetime64(0, "ms")
        days[left] = since_1970 / np.timedelta64(1, "D")
    return days
