"""Whether a step's checks hold on a project."""

import re

from labapp.project.work import Work
from labapp.teaching.lessons.checks import Outcome, check, parts_of
from labapp.teaching.lessons.lesson import Lesson, Step
from labapp.teaching.lessons.measures import Measures
from labapp.words import plain


def outcomes(lesson: Lesson, index: int, start: Work, work: Work) -> list[Outcome]:
    """A step's own checks, and any of the lesson's rules that are broken."""
    step, measures = lesson.steps[index], Measures(work)
    if not step.check:
        return []
    rules = [check(measures, rule) for rule in lesson.rules(index, start)]
    if broken := [each for each in rules if not each.passed]:
        return [*broken, *(Outcome(sentence, False, "") for sentence in step.check)]
    with lesson.at(f"step {index + 1}, check"):
        return [check(measures, sentence) for sentence in step.check]


def is_about_training(sentence: str) -> bool:
    trained = r"run|\w+ trained|(held out|training) (?!rows|share).+"
    return bool(re.fullmatch(trained, plain(parts_of(sentence)[0])))


def needs_training(step: Step) -> bool:
    return any(map(is_about_training, step.check))


def all_pass(found: list[Outcome]) -> bool:
    return bool(found) and all(each.passed for each in found)
