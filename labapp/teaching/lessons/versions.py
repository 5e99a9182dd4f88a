"""Carries a student's work over to a lesson that was changed after they began it."""

import zlib
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import product

from labapp.project.journal import Entry, Journal, SeenStep
from labapp.project.work import Work
from labapp.teaching.lessons.lesson import Lesson
from labapp.teaching.lessons.states import is_written, judged_step

ALIKE = 0.8  # texts that are this alike are the same text, corrected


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
    if record.lesson != lesson.script.title:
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
                entries[new] = entry.changed(prediction=_prediction(entry, seen, steps[new]))
        journal = Journal(
            record.changed(
                entries=entries,
                notes="\n\n".join(filter(None, notes)),
                step=places.get(record.step, min(record.step, len(steps) - 1)),
            ),
            {places[old]: kept for old, kept in journal.evidence.items() if old in places},
        )
    key = _start_key(lesson) if record.start_key is None else record.start_key
    return replace(work, journal=journal.changed(seen_steps=steps, start_key=key))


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


def _alike(first: str, second: str) -> float:
    """From 0 to 1. It is 0 for texts that are empty or less alike than `ALIKE`."""
    if first == second:
        return float(bool(first))
    matcher = SequenceMatcher(None, first, second)
    ratio = matcher.ratio() if matcher.quick_ratio() >= ALIKE else 0
    return ratio if ratio >= ALIKE else 0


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


def _prediction(entry: Entry, old: SeenStep, new: SeenStep) -> int | None:
    """The same choice, wherever it now stands."""
    place = entry.prediction
    if place is None or place >= len(old.choices) or not _alike(old.predict, new.predict):
        return None
    if (choice := old.choices[place]) in new.choices:
        return new.choices.index(choice)
    is_corrected = place < len(new.choices) and new.choices[place] not in old.choices
    return place if is_corrected and _alike(choice, new.choices[place]) else None
