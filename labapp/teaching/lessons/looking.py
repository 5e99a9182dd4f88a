"""One look at a student's project, while they are at a step."""

from typing import NamedTuple

from labapp.errors import LabError
from labapp.project import lab_file
from labapp.project.work import Work
from labapp.teaching.lessons.checks import Outcome, filled_in
from labapp.teaching.lessons.lesson import Lesson, Step
from labapp.teaching.lessons.measures import Measures
from labapp.teaching.lessons.outcomes import all_pass, outcomes
from labapp.teaching.lessons.states import held_already, left_by_show_me


class Look(NamedTuple):
    outcomes: list[Outcome]
    filled: dict[str, str]  # the step's texts, with this project's figures
    evidence: bytes | None = None  # the project, if it completes the step
    was_shown: bool = False  # by Show me on another step


def look_at(
    lesson: Lesson, index: int, start: Work, work: Work, was_unmet: bool, was_unmet_here: bool
) -> Look:
    """The flags say whether the checks were seen not to hold: ever, and on this visit."""
    step, journal = lesson.steps[index], work.journal
    entry, is_complete, was_shown = journal.entry(index), False, False
    try:
        found = outcomes(lesson, index, start, work)
        if all_pass(found) and not entry.is_done:
            is_own = was_unmet or entry.was_shown
            is_complete = is_own or not held_already(lesson, index, start, journal)
            was_shown = not was_unmet_here and left_by_show_me(lesson, index, start, journal)
    except LabError as error:
        found, is_complete = [Outcome(str(error), False, "")], False
    filled = with_figures(step, work, is_complete or entry.is_done or not step.check)
    evidence = lab_file.as_bytes(work.as_evidence()) if is_complete else None
    return Look(found, filled, evidence, was_shown)


def with_figures(step: Step, work: Work, is_met: bool) -> dict[str, str]:
    """Each figure may score the whole network, so this belongs in a job."""
    texts = [step.predict, step.text, step.hint, *((step.then, step.ask) if is_met else ())]
    measures = Measures(work)
    return {text: filled_in(measures, text) for text in texts if "{" in text}
