"""Plays a draft by its Show me actions, and remembers the results, so that an edit retrains little."""

from collections.abc import Iterator
from contextlib import suppress

from labapp.background import pause_point
from labapp.errors import LabError
from labapp.project.work import Work
from labapp.teaching.lessons.actions import act
from labapp.teaching.lessons.checks import Outcome, check, filled_in, in_words
from labapp.teaching.lessons.draft import Draft
from labapp.teaching.lessons.lesson import Lesson
from labapp.teaching.lessons.measures import Measures
from labapp.teaching.lessons.outcomes import all_pass, outcomes

Fault = tuple[int | None, str]  # a step, or None for the whole lesson, and what is wrong there
OTHER_SEED = 4721


class Replay:
    def __init__(self, seed: int = 0) -> None:
        self.seed = seed
        self._works: dict[tuple[object, ...], Work] = {}

    def start_of(self, draft: Draft, index: int) -> Work:
        """An earlier action that no longer works is passed over. `faults` names it."""
        key: tuple[object, ...] = (draft.start, draft.script.start)
        if (work := self._works.get(key)) is None:
            work = draft.unchecked().starting_work(self.seed)
            self._works = {key: work}
        for step in draft.steps[:index]:
            for sentence in step.show:
                key = (*key, sentence)
                with suppress(LabError):
                    work = self._act(key, work, sentence)
        return work

    def _act(self, key: tuple[object, ...], work: Work, sentence: str) -> Work:
        if (done := self._works.get(key)) is None:
            done = self._works[key] = act(work, sentence)
        return done

    def faults(self, draft: Draft) -> list[Fault]:
        lesson, found = draft.unchecked(), list[Fault]()
        try:
            start = work = self.start_of(draft, 0)
            lesson.rules(0, start)
        except LabError as error:
            return [(None, str(error))]
        keys: list[tuple[object, ...]] = [(draft.start, draft.script.start)]
        for index, step in enumerate(draft.steps):
            pause_point()
            before, said = work, []
            for sentence in step.show:
                keys.append((*keys[-1], sentence))
                try:
                    work = self._act(keys[-1], work, sentence)
                except LabError as error:
                    said.append(f"Show me cannot “{sentence}”. {error}")
                    continue
                said += _refusals(lesson, start, work, before)
            try:
                said = said or list(_faults_of_checks(lesson, index, start, before, work))
            except LabError as error:
                said = [str(error)]
            found += [(index, text) for text in dict.fromkeys(said)]
        self._works = {key: done for key in keys if (done := self._works.get(key))}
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
    if all_pass(outcomes(lesson, index, start, before)):
        yield "Its checks pass before the student does anything."
    filled_in(measures, f"{step.text} {step.hint} {step.then}")
    found: list[Outcome] = [check(measures, sentence) for sentence in step.expect]
    if step.show or not step.check:  # or only the student can do the step
        for each in (*outcomes(lesson, index, start, after), *found):
            if not each.passed and each.found:
                value = each.found.rstrip(".")
                yield f"“{in_words(each.sentence)}” does not hold after Show me ({value})."


def faults_for_anyone(draft: Draft, replay: Replay) -> list[Fault]:
    """Each student's name gives another seed, so the lesson is played with a second one."""
    faults = replay.faults(draft)
    places = {index for index, _ in faults}
    others = Replay(OTHER_SEED).faults(draft)
    lead = "With another student's random numbers: "
    return faults + [(index, lead + text) for index, text in others if index not in places]
