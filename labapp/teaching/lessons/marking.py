"""What the report and the marks both read from a hand-in."""

from labapp.project import lab_file
from labapp.project.work import Work
from labapp.teaching.lessons.lesson import Lesson, Step
from labapp.teaching.lessons.versions import carried_over


def work_at_step(lesson: Lesson, index: int, work: Work) -> Work:
    journal = carried_over(lesson, work).journal
    if journal.record.lesson in lesson.script.titles and index in journal.evidence:
        return lab_file.from_bytes(journal.evidence[index], f"step {index + 1}")
    return work


def judged_prediction(step: Step, choice: int | None) -> str | None:
    """Such as "It falls (right)"."""
    if choice is None or choice >= len(step.choices):
        return None
    if step.correct is None:
        return step.choices[choice]
    return f"{step.choices[choice]} ({'right' if step.correct == choice + 1 else 'wrong'})"
