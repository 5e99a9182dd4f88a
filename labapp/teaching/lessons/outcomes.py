"""Whether a step's checks hold on a project."""

from labapp.project.work import Work
from labapp.teaching.lessons.checks import Outcome, check
from labapp.teaching.lessons.lesson import Lesson
from labapp.teaching.lessons.measures import Measures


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


def all_pass(found: list[Outcome]) -> bool:
    return bool(found) and all(each.passed for each in found)
