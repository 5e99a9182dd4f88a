"""Finds checks that can never hold, and those that can never fail."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations
from typing import NamedTuple

from labapp.errors import LabError
from labapp.project.work import Work
from labapp.teaching.lessons.checks import ORDERS, RUNS, parts_of
from labapp.teaching.lessons.measures import SHARE
from labapp.teaching.lessons.names import did_you_mean
from labapp.teaching.lessons.settings import as_number, find_setting
from labapp.words import plain

PART = "(held out|training)"


class Span(NamedTuple):
    """The numbers from `low` to `high`, with both."""

    low: float = -math.inf
    high: float = math.inf

    def meets(self, other: "Span") -> bool:
        return max(self.low, other.low) <= min(self.high, other.high)

    def __str__(self) -> str:
        low, high = (f"{round(each, 12) + 0.0:,.10g}" for each in self)
        if math.isinf(self.high):
            return f"is never below {low}"
        return f"is never above {high}" if math.isinf(self.low) else f"goes from {low} to {high}"


FRACTION = Span(0, 1)
SPANS = {
    rf"{PART} ((balanced )?accuracy( for .+)?|auc|average precision)|{SHARE}": FRACTION,
    r"probability of .+|attention from .+": FRACTION,
    rf"{PART} (r2|r²|f1)": Span(high=1),
    rf"{PART} perplexity": Span(1),
    rf"{PART} (loss|mse|rmse|mae|cost at .+)|(.+ )?parameters|.+ layers|.+ trained": Span(0),
}


def _asked(verb: str, wanted: str) -> Span | None:
    if verb == "is not":
        return None
    try:
        number = as_number(wanted)
    except LabError:
        return None
    return {
        "is": Span(number, number),
        "at least": Span(low=number),
        "at most": Span(high=number),
        "above": Span(low=math.nextafter(number, math.inf)),
        "below": Span(high=math.nextafter(number, -math.inf)),
    }[verb]


def _possible(work: Work, subject: str) -> Span:
    for pattern, span in SPANS.items():
        if re.fullmatch(pattern, plain(subject)):
            return span
    if re.fullmatch(f"{PART} score", plain(subject)):
        metric = type(work.task).metrics[0]
        if metric.style == "percent":
            return FRACTION
        return Span(high=1) if metric.at_most_one else Span(0)
    low, high = Span()
    with suppress(LabError):
        setting = find_setting(work, subject)
        for rule in type(setting.owner).model_fields[setting.name].metadata if setting else ():
            low = getattr(rule, "ge", low)
            high = getattr(rule, "le", high)
            low = math.nextafter(rule.gt, math.inf) if hasattr(rule, "gt") else low
            high = math.nextafter(rule.lt, -math.inf) if hasattr(rule, "lt") else high
    return Span(low, high)


def _is_never_a_number(work: Work, subject: str) -> bool:
    with suppress(LabError):
        if setting := find_setting(work, subject):
            return setting.owner.kind_of(setting.name) in (bool, tuple) or isinstance(
                setting.value, str
            )
    return plain(subject) in ("run", "data", "example")


def _fault(work: Work, sentence: str) -> str | None:
    subject, verb, wanted = parts_of(sentence)
    never, always = "can never hold", "always holds, so it checks nothing"
    if verb in ORDERS and _is_never_a_number(work, subject):
        return f"{never}: {subject} is not a number."
    if plain(subject) == "run" and plain(wanted) not in RUNS:
        ways = f"a run is one of: {', '.join(RUNS)}.{did_you_mean(wanted, RUNS)}"
        return f"{never if verb == 'is' else always}: {ways}"
    possible, asked = _possible(work, subject), _asked(verb.removesuffix(" not"), wanted)
    if asked is None:
        return None
    if not asked.meets(possible):
        fault = always if verb == "is not" else never
    elif asked.low <= possible.low and possible.high <= asked.high:
        fault = always
    else:
        return None
    is_percent = possible.high <= 1 < as_number(wanted) <= 100 and "%" not in wanted
    return f"{fault}: {subject} {possible}." + f" Did you mean {wanted}%?" * is_percent


def _contradict(first: str, second: str) -> bool:
    (subject, verb, wanted), (other, other_verb, other_wanted) = parts_of(first), parts_of(second)
    if plain(subject) != plain(other):
        return False
    if (one := _asked(verb, wanted)) and (two := _asked(other_verb, other_wanted)):
        return not one.meets(two)
    if plain(wanted) == plain(other_wanted):
        return {verb, other_verb} == {"is", "is not"}
    return verb == other_verb == "is"


def senseless(work: Work, sentences: Sequence[str]) -> Iterator[str]:
    """What is wrong with checks that must hold together. The project gives the settings' ranges."""
    for sentence in sentences:
        if fault := _fault(work, sentence):
            yield f"“{sentence}” {fault}"
    for first, second in combinations(sentences, 2):
        if _contradict(first, second):
            yield f"“{first}” and “{second}” cannot both hold."
