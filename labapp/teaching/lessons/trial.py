"""Tries a lesson out for its author."""

from collections.abc import Iterator

from labapp.teaching.lessons.actions import act
from labapp.teaching.lessons.checks import check, filled_in
from labapp.teaching.lessons.lesson import Lesson
from labapp.teaching.lessons.measures import Measures
from labapp.teaching.lessons.outcomes import outcomes


def trial(lesson: Lesson, seed: int = 0) -> Iterator[str]:
    """Plays the lesson by its own "show me" actions, and names each thing that does not hold."""
    start = work = lesson.starting_work(seed)
    for index, step in enumerate(lesson.steps):
        place = f"step {index + 1}"
        if step.check and all(each.passed for each in outcomes(lesson, index, start, work)):
            yield f"{place}: its checks pass before it is done."
        with lesson.at(f"{place}, show"):
            for sentence in step.show:
                work = act(work, sentence)
        with lesson.at(place):
            measures = Measures(work)
            filled_in(measures, f"{step.text} {step.hint} {step.then}")
            claims = [check(measures, sentence) for sentence in step.expect]
        if step.check and not step.show:
            continue  # the student must do this step, so it cannot be tried
        for each in (*outcomes(lesson, index, start, work), *claims):
            if not each.passed:
                yield f"{place}: “{each.sentence}” does not hold ({each.found})."
