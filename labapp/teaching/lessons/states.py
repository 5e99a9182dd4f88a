"""How far a student got with each step. The panel, the report and the marks all ask here."""

from enum import StrEnum
from typing import NamedTuple

from labapp.project import lab_file
from labapp.project.journal import Entry, Journal, Record
from labapp.project.work import Work
from labapp.teaching.lessons.checks import Outcome
from labapp.teaching.lessons.lesson import Lesson, Step
from labapp.teaching.lessons.outcomes import all_pass, outcomes


class State(StrEnum):
    NOT_REACHED = "not reached"
    NOT_DONE = "not done"  # tried, or skipped
    ANSWER_MISSING = "answer missing"  # any checks hold, but a prediction or an answer is lacking
    SHOWN = "done with Show me"
    DONE = "done"

    @property
    def is_done(self) -> bool:
        return self in (State.DONE, State.SHOWN)


class Judged(NamedTuple):
    """Only the state says whether the step counts: checks can hold without it being done."""

    state: State
    outcomes: list[Outcome]  # on the project as it was when the step was done, or else as it is
    checks_count: bool  # they hold, and the student made them hold


def is_written(answer: str) -> bool:
    """Spaces, invisible characters and a lone "." or "?" are no answer."""
    return any(map(str.isalnum, answer))


def has_predicted(step: Step, entry: Entry) -> bool:
    return not step.predict or entry.prediction in range(len(step.choices))


def carries_marks(step: Step) -> bool:
    """A step that is only read does not: nobody can tell whether it was."""
    return bool(step.check or step.predict or step.ask)


def _state(step: Step, index: int, record: Record, checks_count: bool) -> State:
    entry = record.entries.get(index, Entry())
    if index not in record.entries and (index > record.step or not record.step):
        return State.NOT_REACHED
    is_read = entry.is_done or index < record.step
    if (step.check and not checks_count) or not (carries_marks(step) or is_read):
        return State.NOT_DONE
    if not has_predicted(step, entry) or (step.ask and not is_written(entry.answer)):
        return State.ANSWER_MISSING
    return State.SHOWN if entry.was_shown else State.DONE


def noted_states(lesson: Lesson, record: Record) -> list[State]:
    """By what the lab noted at the time. It is quick, as it checks nothing again."""
    return [
        _state(step, index, record, record.entries.get(index, Entry()).is_done)
        for index, step in enumerate(lesson.steps)
    ]


def held_already(lesson: Lesson, index: int, start: Work, journal: Journal) -> bool:
    """Whether the step's checks hold where the last step done left the project, or at the start."""
    last = max((each for each in journal.evidence if each < index), default=None)
    before = start if last is None else _evidence(journal, last)
    return all_pass(outcomes(lesson, index, start, before))


def left_by_show_me(lesson: Lesson, index: int, start: Work, journal: Journal) -> bool:
    """Whether Show me, on another step, made this step's checks hold as well."""
    shown = (each for each, entry in journal.record.entries.items() if entry.was_shown)
    return any(
        all_pass(outcomes(lesson, index, start, _evidence(journal, each)))
        if each in journal.evidence
        else each > index
        for each in shown
    )


def judged_step(lesson: Lesson, index: int, start: Work, work: Work) -> Judged:
    """Runs the checks again, on the weights that were kept when the step was done."""
    step, journal = lesson.steps[index], work.journal
    if journal.record.lesson not in lesson.script.titles:
        return Judged(State.NOT_REACHED, outcomes(lesson, index, start, work), False)
    entry, is_kept = journal.entry(index), bool(step.check) and index in journal.evidence
    found = outcomes(lesson, index, start, _evidence(journal, index) if is_kept else work)
    counts = (
        (is_kept or entry.is_done)
        and all_pass(found)
        and (entry.was_unmet or entry.was_shown or not held_already(lesson, index, start, journal))
    )
    return Judged(_state(step, index, journal.record, counts), found, counts)


def judged_steps(lesson: Lesson, start: Work, work: Work) -> list[Judged]:
    return [judged_step(lesson, index, start, work) for index in range(len(lesson.steps))]


def _evidence(journal: Journal, index: int) -> Work:
    return lab_file.from_bytes(journal.evidence[index], f"step {index + 1}")
