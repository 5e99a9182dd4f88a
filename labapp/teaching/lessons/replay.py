"""Plays a draft by its Show me actions, and remembers the results, so that an edit retrains little."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from labapp.background import pause_point
from labapp.errors import LabError
from labapp.project.work import Work
from labapp.teaching.lessons.actions import act
from labapp.teaching.lessons.checks import Outcome, check, in_words
from labapp.teaching.lessons.draft import Draft
from labapp.teaching.lessons.lesson import Lesson, Step
from labapp.teaching.lessons.measures import Measures
from labapp.teaching.lessons.mistakes import mistakes
from labapp.teaching.lessons.outcomes import all_pass, outcomes
from labapp.teaching.lessons.sense import senseless

Fault = tuple[int | None, str]  # a step, or None for the whole lesson, and what is wrong there
OTHER_SEED = 4721


class Played(NamedTuple):
    work: Work
    failures: tuple[str, ...] = ()


def _key(draft: Draft, count: int) -> tuple[object, ...]:
    """All that decides the project after this many steps."""
    return (
        draft.start,
        draft.script.start,
        *(step.show for step in draft.steps[:count] if step.show),
    )


def _play(work: Work, step: Step) -> Played:
    """An action that no longer works is passed over."""
    failures = []
    for sentence in step.show:
        try:
            work = act(work, sentence)
        except LabError as error:
            failures.append(f"Show me cannot “{sentence}”. {error}")
    return Played(work, tuple(failures))


class Replay:
    def __init__(self, seed: int = 0) -> None:
        self.seed = seed
        self._played: dict[tuple[object, ...], Played] = {}

    def start_of(self, draft: Draft, index: int) -> Work:
        return self._after(draft, index).work

    def note_end(self, draft: Draft, index: int, work: Work) -> None:
        """The teacher has just done this step, so its training need not be repeated."""
        self._played.setdefault(_key(draft, index + 1), Played(work))

    def _after(self, draft: Draft, count: int) -> Played:
        if count and not draft.steps[count - 1].show:
            return Played(self.start_of(draft, count - 1))
        if (played := self._played.get(key := _key(draft, count))) is None:
            if count:
                played = _play(self.start_of(draft, count - 1), draft.steps[count - 1])
            else:
                played = Played(draft.unchecked().starting_work(self.seed))
            self._played[key] = played
        return played

    def faults(self, draft: Draft) -> list[Fault]:
        lesson, found = draft.unchecked(), list[Fault]()
        keys = (_key(draft, count) for count in range(len(draft.steps) + 1))
        self._played = {key: played for key in keys if (played := self._played.get(key))}
        try:
            start = before = self.start_of(draft, 0)
            lesson.rules(0, start)
        except LabError as error:
            return [(None, str(error))]
        for index in range(len(draft.steps)):
            pause_point()
            after, failures = self._after(draft, index + 1)
            said = [*failures, *_refusals(lesson, start, after, before)]
            try:
                said = said or list(_faults_of_checks(lesson, index, start, before, after))
            except LabError as error:
                said = [str(error)]
            found += [(index, text) for text in dict.fromkeys(said)]
            before = after
        return found


def _refusals(lesson: Lesson, start: Work, work: Work, before: Work) -> Iterator[str]:
    """What the lesson would not let a student do."""
    script = lesson.script
    for words, rule in zip(script.locked, lesson.rules(0, start)[1:], strict=True):
        with suppress(LabError):
            if check(Measures(before), rule).passed and not check(Measures(work), rule).passed:
                yield f"This step changes {words}, which the lesson locks."
    had, has = ([each.title for each in w.project.graph.layers.values()] for w in (before, work))
    for title in has if script.palette is not None else ():
        if has.count(title) > had.count(title) and title not in (script.palette or ()):
            yield f"This step adds {title}, which the lesson does not allow."


def _faults_of_checks(
    lesson: Lesson, index: int, start: Work, before: Work, after: Work
) -> Iterator[str]:
    step, measures = lesson.steps[index], Measures(after)
    if nonsense := list(senseless(after, step.check)):
        yield from nonsense
        return
    if all_pass(outcomes(lesson, index, start, before)):
        yield "Its checks pass before the student does anything."
    found: list[Outcome] = [check(measures, sentence) for sentence in step.expect]
    if step.show or not step.check:  # or only the student can do the step
        for each in (*outcomes(lesson, index, start, after), *found):
            if not each.passed and each.found:
                value = each.found.rstrip(".")
                yield f"“{in_words(each.sentence)}” does not hold after Show me ({value})."


def faults_for_anyone(draft: Draft, replay: Replay, other: Replay) -> list[Fault]:
    """Each student's name gives another seed, so the lesson is played with a second one."""
    faults = replay.faults(draft)
    places = {index for index, _ in faults}
    for mistake in mistakes(draft.unchecked()):  # such as a misspelt live figure
        step = re.match(r"step (\d+)", mistake.place)
        if (index := int(step[1]) - 1 if step else None) not in places:
            faults.append((index, mistake.what))
    others = other.faults(draft)
    lead = "With another student's random numbers: "
    return faults + [(index, lead + text) for index, text in others if index not in places]
