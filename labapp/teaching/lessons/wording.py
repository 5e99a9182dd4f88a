"""A step's checks as plain sentences, which do not give its answer away."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from labapp.errors import LabError
from labapp.teaching.lessons.checks import ORDERS, SENTENCE, Outcome, in_words, named, parts_of
from labapp.teaching.lessons.lesson import Step
from labapp.teaching.lessons.names import shown_name
from labapp.teaching.lessons.outcomes import is_about_training
from labapp.teaching.lessons.settings import as_number
from labapp.words import plain

NUMBER = re.compile(r"(?<![\w.])[-−]?\d+(?:,\d{3})*(?:\.\d+)?%?")
LEFT_TO_SEE = {"finished": "Train until the run finishes", "diverged": "Train until the run ends"}
HAS_VALUE, IN_RANGE = "has the right value", "is in the right range"
RUN_NOW = {
    "untrained": "not trained yet",
    "broken": "the network cannot run",
    "diverged": "the run diverged",
    "finished": "the run finished",
    "paused": "the run is paused",
    "set by hand": "weights were set by hand",
}


class Line(NamedTuple):
    words: str
    passed: bool
    found: str  # such as "now 12", or why there is no value

    def __str__(self) -> str:
        if self.found.endswith((".", "?")):
            return f"{self.words}. {self.found}"
        return f"{self.words} ({self.found})" if self.found else self.words


def check_lines(
    steps: Sequence[Step], index: int, found: Sequence[Outcome], is_done: bool
) -> list[Line]:
    """Checks that read alike, such as the two ends of a withheld range, share a line."""
    lines: dict[str, Line] = {}
    awaits_run = False
    for outcome in found:
        words = _words(steps, index, outcome.sentence, is_done)
        is_to_train = words in LEFT_TO_SEE.values()
        is_early = outcome.passed and not all(each.passed for each in lines.values())
        awaits_run |= is_to_train and (is_early or not outcome.passed)
        if is_early and (is_to_train or (awaits_run and is_about_training(outcome.sentence))):
            # The run that has ended is not the one that this step asks for, nor are its scores.
            lines[words] = Line(words, False, "do the above first")
        elif words not in lines or lines[words].passed:
            is_reworded = outcome.sentence in steps[index].wording
            lines[words] = Line(words, outcome.passed, _found(outcome, is_done, is_reworded))
    return list(lines.values())


def _found(outcome: Outcome, is_done: bool, is_reworded: bool) -> str:
    if not outcome.found or outcome.found.endswith((".", "?")):
        return outcome.found
    subject, verb, wanted = parts_of(outcome.sentence)
    if outcome.passed and (verb == "is" or not is_done):
        return ""
    if plain(subject) == "run":
        return RUN_NOW.get(outcome.found, outcome.found)
    if plain(subject) == "example" and outcome.found[:4] == "row " != wanted[:4]:
        return ""  # the page may not call it a row, or may show other text
    if is_reworded and plain(subject) != "example" and not NUMBER.fullmatch(wanted):
        return ""  # a value such as "On" does not fit the author's sentence
    found = shown_name(plain(subject), outcome.found)
    return found if outcome.passed else f"now {found}"


def _words(steps: Sequence[Step], index: int, sentence: str, is_done: bool) -> str:
    step = steps[index]
    if sentence not in step.check:  # one of the lesson's rules, or the reason why it has no marks
        is_rule = SENTENCE.fullmatch(sentence) and "“" not in sentence
        return in_words(sentence) if is_rule else sentence
    if own := step.wording.get(sentence, "").strip():
        return own
    subject, verb, wanted = parts_of(sentence)
    if not is_done and (plain(subject), verb) == ("run", "is") and plain(wanted) in LEFT_TO_SEE:
        # How a run ends may be the very thing that was predicted.
        return LEFT_TO_SEE["diverged" if step.predict else plain(wanted)]
    is_known = plain(subject) == "run" or plain(wanted) == "drawn"
    if is_done or is_known or any(_tells(each, sentence) for each in steps[: index + 1]):
        return in_words(sentence)
    return f"{named(subject)} {IN_RANGE if verb in ORDERS else HAS_VALUE}"


def _tells(step: Step, sentence: str) -> bool:
    """Whether the step may show the check's value: its text states it, or it is a goal to reach."""
    if sentence not in step.check:
        return False
    subject, verb, wanted = parts_of(sentence)
    bounds = sum(plain(parts_of(each)[0]) == plain(subject) for each in step.check)
    if verb in ORDERS and bounds == 1 and not step.predict:
        return True
    is_a_choice = any(_states(choice, wanted) for choice in step.choices)
    return _states(f"{step.title}\n{step.text}\n{'' if is_a_choice else step.predict}", wanted)


def _states(text: str, value: str) -> bool:
    with suppress(LabError):
        numbers = [as_number(each) for each in value.split(", ")]
        stated = [as_number(each) for each in NUMBER.findall(text)]
        return all(any(math.isclose(x, y) for y in stated) for x in numbers)
    words = plain(re.sub(r"[*`]", "", text))
    return all(
        re.search(rf"(?<!\w){re.escape(plain(each))}(?!\w)", words) for each in value.split(", ")
    )
