"""All that a check can be about in a project, with what may follow it in the sentence."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from labapp.project.work import Work
from labapp.teaching.lessons.settings import named_settings

SAME = ("is", "is not")
ORDERED = ("at least", "at most", "above", "below")


class Subject(NamedTuple):
    words: str  # as a check begins
    group: str  # a heading for a list of them
    verbs: tuple[str, ...]
    values: tuple[str, ...] = ()  # all that is permitted; for a number, only suggestions
    is_number: bool = False
    low: float = -math.inf
    high: float = math.inf
    is_percent: bool = False  # then `low` and `high` are shares, and a value is written "95%"


def subjects(work: Work) -> list[Subject]:
    return list(_settings(work))


def _settings(work: Work) -> Iterator[Subject]:
    for words, setting in named_settings(work).items():
        labels = tuple(setting.owner.control_of(setting.name).labels.values())
        is_number = setting.owner.kind_of(setting.name) in (int, float)
        verbs = SAME + ORDERED if is_number else SAME
        yield Subject(words, "Settings", verbs, labels or (setting.text,), is_number)
