"""A check is one sentence, such as "held-out accuracy at least 95%"."""

import math
import operator
import re
from collections.abc import Callable
from typing import NamedTuple

from labapp.engine.layers import LAYER_KINDS
from labapp.errors import LabError
from labapp.teaching.lessons.markup import escaped, rewritten
from labapp.teaching.lessons.measures import MEASURES, WHEN_TRAINED, Measures
from labapp.teaching.lessons.names import other_names, shown_name
from labapp.teaching.lessons.settings import Absent, as_number, find_setting
from labapp.words import plain

ORDERS: dict[str, Callable[[float, float], bool]] = {
    "at least": operator.ge,
    "at most": operator.le,
    "above": operator.gt,
    "below": operator.lt,
}
SENTENCE = re.compile(rf"(.+?) (?:is )?({'|'.join(ORDERS)}|is not|is) (.+)", re.IGNORECASE)
BRACES = re.compile(r"(?<!\\)\{([^{}]+)\}")
TITLES = sorted((kind.title for kind in LAYER_KINDS), key=len, reverse=True)
OF_LAYER = re.compile(rf"((?:last )?({'|'.join(TITLES)})(?: \d+)?)(?::? (.+))?", re.IGNORECASE)
RUNS = {  # what is said if it is so, and if it is not
    "broken": ("The network cannot run", "The network can run"),
    "untrained": ("The network is untrained", "The network has been trained or set by hand"),
    "set by hand": ("Weights have been set by hand", "The weights were not set by hand"),
    "paused": ("Training is paused", "Training is not paused"),
    "finished": ("Training has finished", "Training has not finished"),
    "diverged": ("Training has diverged", "Training has not diverged"),
}
NAMES = {
    r"parameters|formulas|.+ layers|\w+ trained|(named )?classes|pictures .+": r"The number of \g<0>",
    r"example": "The chosen example",
    r"prediction": "The network's answer",
    r"data": "The open data",
    r"baseline (.+)": r"The score of the baseline “\1”",
    r"head (\d+)": r"Attention head \1",
    r"probability of .+": r"The \g<0>",
}
NAMES_IN_A_LAYER = {
    r"weight (\d+), ?(\d+)": r"the weight from input \2 to unit \1",
    r"(bias|sum|output) (\d+)": r"the \1 of unit \2",
    r"parameters": "the number of parameters",
    r"(unit|head) \d+|value \d+ of .+": r"\g<0>",
}
USUAL_VERBS = {"under": "below", "less than": "below", "<": "below", "<=": "at most"}
USUAL_VERBS |= {"over": "above", "more than": "above", ">": "above", ">=": "at least"}
USUAL_VERBS |= {"=": "is", "==": "is", "equals": "is", "are": "is", "!=": "is not"}


class Outcome(NamedTuple):
    sentence: str
    passed: bool
    found: str  # the value, or why there is none


def parts_of(sentence: str) -> tuple[str, str, str]:
    match = SENTENCE.fullmatch(" ".join(sentence.split()))
    if match is None:
        meant = (
            f" Did you mean “{sentence.replace(f' {usual} ', f' {ours} ', 1)}”?"
            for usual, ours in USUAL_VERBS.items()
            if f" {usual} " in sentence
        )
        verbs = ", ".join(ORDERS)
        raise LabError(f"“{sentence}” needs one of: is, is not, {verbs}.{next(meant, '')}")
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
    if isinstance(value, str) and plain(wanted) in other_names(plain(subject), value):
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


def _is_measure(subject: str) -> bool:
    return any(re.fullmatch(pattern, plain(subject)) for pattern in MEASURES)


def _reworded(words: str, names: dict[str, str]) -> str | None:
    found = ((re.fullmatch(each, words, re.IGNORECASE), name) for each, name in names.items())
    return next((match.expand(name) for match, name in found if match), None)


def names_nothing(subject: str) -> bool:
    """Whether it starts with a kind of layer, and goes on with what no such layer has."""
    if _is_measure(subject) or not (match := OF_LAYER.fullmatch(" ".join(subject.split()))):
        return False
    kind = next(each for each in LAYER_KINDS if plain(each.title) == plain(match[2]))
    rest = plain(match[3] or "")
    settings = {plain(each) for name in kind.model_fields for each in (name, kind.title_of(name))}
    return rest not in settings and not _reworded(rest, NAMES_IN_A_LAYER)


def named(subject: str) -> str:
    """The start of a sentence about it. A setting's name is in quotes, as on the screen."""
    if (first := subject.removesuffix(f" {WHEN_TRAINED}")) != subject:
        start = named(first)
        return f"In a finished run, {start[0].lower()}{start[1:]}"
    if name := _reworded(subject, NAMES):
        return name
    if _is_measure(subject):
        return f"The {subject[0].lower()}{subject[1:]}"
    if (match := OF_LAYER.fullmatch(subject)) and not names_nothing(subject):
        layer = re.sub("(?i)^last", "the last", match[1])
        return f"In {layer}, {_reworded(match[3], NAMES_IN_A_LAYER) or f'“{match[3]}”'}"
    return f"“{subject[0].upper()}{subject[1:]}”"


def in_words(sentence: str) -> str:
    """The check as a sentence for people, with its value. For students, see `check_lines`."""
    subject, verb, wanted = parts_of(sentence)
    if (first := subject.removesuffix(f" {WHEN_TRAINED}")) != subject:
        return f"{in_words(f'{first} {verb} {wanted}')}, and a run with that has finished"
    if plain(subject) == "run" and plain(wanted) in RUNS:
        return RUNS[plain(wanted)][verb != "is"]
    if (plain(subject), verb, plain(wanted)) == ("example", "is", "drawn"):
        return "The example is your own drawing"
    wanted = shown_name(plain(subject), wanted)
    name, value = named(subject), re.sub(r"(?<!\w)-(?=[\d.])", "−", wanted)
    if (plain(subject).endswith(" layers"), verb, wanted) == (True, "is", "0"):
        return f"The network has no {subject}"
    if plain(subject) == "example" and re.fullmatch(r"(?!row \d).*[^\W\d].*", wanted):
        value = f"“{wanted}”"
    if verb in ORDERS:
        return f"{name} is {verb} {value}"
    is_setting = name.endswith("”") and not _is_measure(subject)
    return f"{name} {verb} set to {value}" if is_setting else f"{name} {verb} {value}"


def left_blank(text: str) -> str:
    """The text as it is shown while its figures are being worked out."""
    return rewritten(text, lambda prose: BRACES.sub("…", prose), "${}$".format)


def filled_in(measures: Measures, text: str) -> str:
    """Puts the project's own figures in place of {held-out accuracy} and the like, outside maths."""

    def figure(match: re.Match[str]) -> str:
        try:
            return escaped(measures.text(match[1]))
        except Absent:
            return match[0] if names_nothing(match[1]) else "–"
        except LabError:  # these braces name no measure, so they are only text
            return match[0]

    return rewritten(text, lambda prose: BRACES.sub(figure, prose), "${}$".format)
