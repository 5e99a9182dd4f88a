"""Carries a student's work over to a lesson that was changed after they began it."""

import zlib
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import product

from labapp.project.journal import Journal, SeenStep
from labapp.project.work import Work
from labapp.teaching.lessons.lesson import Lesson
from labapp.teaching.lessons.states import is_written, judged_step

ALIKE = 0.8  # texts that are this alike are the same text, corrected
ALIKE_CHOICES = 0.6  # they are short, so one new word is a large change


def _seen(lesson: Lesson) -> tuple[SeenStep, ...]:
    parts = set(SeenStep.model_fields)
    return tuple(SeenStep(**step.model_dump(include=parts)) for step in lesson.steps)


def _start_key(lesson: Lesson) -> int:
    named = ascii((lesson.script.file, lesson.script.start))
    return zlib.crc32(lesson.project, zlib.crc32(named.encode()))


def has_other_steps(lesson: Lesson, journal: Journal) -> bool:
    """False for work from a version of the lab that did not note the steps."""
    return journal.record.seen_steps not in ((), _seen(lesson))


def has_other_start(lesson: Lesson, journal: Journal) -> bool:
    return journal.record.start_key not in (None, _start_key(lesson))


def carried_over(lesson: Lesson, work: Work) -> Work:
    """Each entry follows its step. An answer whose question is gone moves to the notes."""
    journal, record, steps = work.journal, work.journal.record, _seen(lesson)
    if record.lesson not in lesson.script.titles:
        return work
    if has_other_steps(lesson, journal):
        places = _places(record.seen_steps, steps)
        entries, notes = {}, [record.notes]
        for old, seen in enumerate(record.seen_steps):
            entry, new = journal.entry(old), places.get(old)
            if is_written(entry.answer) and (new is None or not _alike(seen.ask, steps[new].ask)):
                notes.append(f"{seen.ask}\n{entry.answer}")
                entry = entry.changed(answer="")
            if new is not None and old in record.entries:
                entries[new] = entry.changed(prediction=_choice(entry.prediction, seen, steps[new]))
        journal = Journal(
            record.changed(
                entries=entries,
                notes="\n\n".join(filter(None, notes)),
                step=places.get(record.step, min(record.step, len(steps) - 1)),
            ),
            {places[old]: kept for old, kept in journal.evidence.items() if old in places},
        )
    key = _start_key(lesson) if record.start_key is None else record.start_key
    journal = journal.changed(lesson=lesson.script.title, seen_steps=steps, start_key=key)
    return replace(work, journal=journal)


def steps_that_ask_more(lesson: Lesson, journal: Journal) -> list[int]:
    """Those with a check, a question or choices that this student was not given."""
    if not has_other_steps(lesson, journal):
        return []
    before, now = journal.record.seen_steps, _seen(lesson)
    seen = {new: before[old] for old, new in _places(before, now).items()}
    return [
        index for index, step in enumerate(now) if _asks_more(seen.get(index, SeenStep()), step)
    ]


def _asks_more(old: SeenStep, new: SeenStep) -> bool:
    places = [_choice(place, old, new) for place in range(len(old.choices))]
    return bool(
        set(new.check) - set(old.check)
        or (new.ask and not _alike(old.ask, new.ask))
        or (new.predict and (None in places or len(places) != len(new.choices)))
    )


def resumed(lesson: Lesson, start: Work, work: Work) -> Work:
    """As `carried_over`, but a step whose new checks do not hold is open again."""
    was_changed, work = has_other_steps(lesson, work.journal), carried_over(lesson, work)
    for index, step in enumerate(lesson.steps if was_changed else ()):
        is_noted = step.check and work.journal.entry(index).is_done
        if is_noted and not judged_step(lesson, index, start, work).checks_count:
            journal = work.journal.with_entry(index, is_done=False)
            evidence = {each: kept for each, kept in journal.evidence.items() if each != index}
            work = replace(work, journal=replace(journal, evidence=evidence))
    return work


def _alike(first: str, second: str, least: float = ALIKE) -> float:
    """From 0 to 1. It is 0 for texts that are empty or less alike than `least`."""
    if first == second:
        return float(bool(first))
    matcher = SequenceMatcher(None, first, second)
    ratio = matcher.ratio() if matcher.quick_ratio() >= least else 0
    return ratio if ratio >= least else 0


def _likeness(old: SeenStep, new: SeenStep) -> float:
    texts = _alike(old.text, new.text) + _alike(old.predict, new.predict) + _alike(old.ask, new.ask)
    return texts + bool(set(old.check) & set(new.check))


def _places(before: tuple[SeenStep, ...], now: tuple[SeenStep, ...]) -> dict[int, int]:
    """Where each step has gone. Unchanged steps are paired first, then the most alike."""
    places: dict[int, int] = {}
    for old, new in product(range(len(before)), range(len(now))):
        if before[old] == now[new] and old not in places and new not in places.values():
            places[old] = new
    left = product(set(range(len(before))) - {*places}, set(range(len(now))) - {*places.values()})
    pairs = ((-_likeness(before[old], now[new]), abs(old - new), old, new) for old, new in left)
    for score, _, old, new in sorted(pairs):
        if score and old not in places and new not in places.values():
            places[old] = new
    return places


def _choice(place: int | None, old: SeenStep, new: SeenStep) -> int | None:
    """The same choice, wherever it now stands."""
    if place is None or place >= len(old.choices) or not _alike(old.predict, new.predict):
        return None
    if (choice := old.choices[place]) in new.choices:
        return new.choices.index(choice)
    reworded = (at for at, each in enumerate(new.choices) if each not in old.choices)
    likeness = {at: _alike(choice, new.choices[at], ALIKE_CHOICES) for at in reworded}
    best = max(likeness, key=lambda at: (likeness[at], at == place), default=None)
    return best if best is not None and likeness[best] else None
