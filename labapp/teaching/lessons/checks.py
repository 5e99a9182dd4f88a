"""A check is one sentence, such as "held-out accuracy at least 95%"."""

import math
import operator
import re
from collections.abc import Callable
from typing import NamedTuple

from labapp.errors import LabError
from labapp.teaching.lessons.measures import Measures
from labapp.teaching.lessons.settings import Absent, as_number, find_setting
from labapp.words import plain

ORDERS: dict[str, Callable[[float, float], bool]] = {
    "at least": operator.ge,
    "at most": operator.le,
    "above": operator.gt,
    "below": operator.lt,
}
SENTENCE = re.compile(rf"(.+?) (?:is )?({'|'.join(ORDERS)}|is not|is) (.+)", re.IGNORECASE)


class Outcome(NamedTuple):
    sentence: str
    passed: bool
    found: str  # the value, or why there is none


def parts_of(sentence: str) -> tuple[str, str, str]:
    match = SENTENCE.fullmatch(" ".join(sentence.split()))
    if match is None:
        raise LabError(f"“{sentence}” needs one of: is, is not, {', '.join(ORDERS)}.")
    if match[2].lower() in ORDERS:
        as_number(match[3])
    return match[1], match[2].lower(), match[3]


def check(measures: Measures, sentence: str) -> Outcome:
    subject, verb, wanted = parts_of(sentence)
    try:
        value = measures.value(subject)
    except Absent as absent:
        return Outcome(sentence, False, str(absent))
    if verb in ORDERS:
        passed = not isinstance(value, str) and ORDERS[verb](value, as_number(wanted))
    else:
        passed = _is(measures, subject, value, wanted) == (verb == "is")
    return Outcome(sentence, bool(passed), measures.text(subject))


def _is(measures: Measures, subject: str, value: float | str, wanted: str) -> bool:
    if isinstance(value, str) and plain(value) == plain(wanted):
        return True
    try:
        setting = find_setting(measures.work, subject)
    except Absent:
        setting = None
    if setting:
        owner, name = setting.owner, setting.name
        other = getattr(owner.changed(**{name: owner.parse_value(name, wanted)}), name)
        return (
            set(other) == set(setting.value) if isinstance(other, tuple) else other == setting.value
        )
    return not isinstance(value, str) and math.isclose(
        value, as_number(wanted), rel_tol=1e-4, abs_tol=1e-6
    )


def filled_in(measures: Measures, text: str) -> str:
    """Puts the project's own figures in place of {held-out accuracy} and the like, outside maths."""

    def figure(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0]
        try:
            return re.sub(r"([^\w\s.,%−])", r"\\\1", measures.text(match[1]))  # not as Markdown
        except Absent:
            return "–"

    return re.sub(r"\$[^$]+\$|\{([^{}]+)\}", figure, text)


def in_words(sentence: str) -> str:
    """The check as a sentence for people, with its value."""
    subject, verb, wanted = parts_of(sentence)
    verb = verb if verb.startswith("is") else f"is {verb}"
    return f"{subject[0].upper()}{subject[1:]} {verb} {wanted}"
