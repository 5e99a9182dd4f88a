"""Tries a lesson out for its author."""

from collections.abc import Iterator

from labapp.teaching.lessons.actions import act
from labapp.teaching.lessons.checks import check
from labapp.teaching.lessons.lesson import Lesson
from labapp.teaching.lessons.measures import Measures
from labapp.teaching.lessons.mistakes import Mistakes, mistakes
from labapp.teaching.lessons.outcomes import all_pass, outcomes


def trial(lesson: Lesson, seed: int = 0) -> Iterator[str]:
    """Plays the lesson by its own "show me" actions, and names each thing that does not hold."""
    found = mistakes(lesson, seed)
    if any(each.is_unreadable for each in found):
        raise Mistakes(lesson.path.name, list(map(str, found)))
    yield from map(str, found)
    start = work = lesson.starting_work(seed)
    for index, step in enumerate(lesson.steps):
        place = f"step {index + 1}"
        is_senseless = any(each.place.startswith(f"{place},") for each in found)
        held = not is_senseless and all_pass(outcomes(lesson, index, start, work))
        if held:
            yield f"{place}: its checks pass before it is done."
        with lesson.at(f"{place}, show"):
            for sentence in step.show:
                work = act(work, sentence)
        if is_senseless or (held and not step.show):
            continue
        if step.check and not step.show:
            yield f"{place}: its checks were not shown to hold, as it has no Show me (`show`)."
            continue
        with lesson.at(place):
            measures = Measures(work)
            claims = [check(measures, sentence) for sentence in step.expect]
        for each in (*outcomes(lesson, index, start, work), *claims):
            if not each.passed:
                yield f"{place}: “{each.sentence}” does not hold ({each.found})."
