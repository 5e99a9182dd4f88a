"""Marks hand-ins for a teacher."""

from pathlib import Path

from labapp.background import report_progress
from labapp.errors import LabError
from labapp.files import csv_text
from labapp.project import lab_file
from labapp.project.work import Work
from labapp.teaching.lessons.checks import Outcome
from labapp.teaching.lessons.lesson import Lesson, Step
from labapp.teaching.lessons.outcomes import outcomes


def marked_steps(lesson: Lesson, start: Work, work: Work) -> dict[int, list[Outcome]]:
    """Each step is judged on the project as it was when the step was done, or else as it is."""
    return {
        index: outcomes(lesson, index, start, work_at_step(lesson, index, work))
        for index, step in enumerate(lesson.steps)
        if step.check
    }


def work_at_step(lesson: Lesson, index: int, work: Work) -> Work:
    journal = work.journal
    if journal.record.lesson == lesson.script.title and index in journal.evidence:
        return lab_file.from_bytes(journal.evidence[index], f"step {index + 1}")
    return work


def judged_prediction(step: Step, choice: int | None) -> str | None:
    """Such as "It falls (right)"."""
    if choice is None or choice >= len(step.choices):
        return None
    if step.correct is None:
        return step.choices[choice]
    return f"{step.choices[choice]} ({'right' if step.correct == choice + 1 else 'wrong'})"


def marks_csv(lesson: Lesson, folder: Path) -> str:
    if not folder.is_dir():
        raise LabError(f"There is no folder {folder}.")
    files = (each for each in folder.rglob("*") if each.suffix.lower() == lab_file.SUFFIX)
    paths = sorted(each for each in files if each.is_file() and not each.name.startswith("._"))
    if not paths:
        raise LabError(f"There are no {lab_file.SUFFIX} files in {folder}.")
    columns = ["file", "student", "problem", "steps passed", "of", "steps shown"]
    for number, step in enumerate(lesson.steps, 1):
        columns += [f"step {number}", f"step {number} found"] if step.check else []
        columns += [f"step {number} prediction"] if step.predict else []
        columns += [f"step {number} answer"] if step.ask else []
    start, rows = lesson.starting_work(0), []
    for done, path in enumerate(paths):
        report_progress(done / len(paths))
        row: dict[str, object] = {"file": path.relative_to(folder).as_posix()}
        try:
            row |= _marks(lesson, start, lab_file.load(path))
        except LabError as error:
            row["problem"] = str(error)
        rows.append([row.get(name, "") for name in columns])
    return csv_text([columns, *rows])


def _marks(lesson: Lesson, start: Work, work: Work) -> dict[str, object]:
    record, marked = work.journal.record, marked_steps(lesson, start, work)
    passed = {index: all(each.passed for each in found) for index, found in marked.items()}
    row: dict[str, object] = {
        "student": record.student,
        "steps passed": sum(passed.values()),
        "of": len(marked),
    }
    for index, found in marked.items():
        row[f"step {index + 1}"] = "pass" if passed[index] else "fail"
        row[f"step {index + 1} found"] = "; ".join(
            f"{each.sentence}: {each.found}" for each in found if each.found
        )
    if record.lesson != lesson.script.title:
        problem = record.lesson and f"It was made in another lesson: {record.lesson}"
        return row | {"problem": problem}
    if not record.student.strip():
        row["problem"] = "It has no name."
    shown = sorted(index + 1 for index, entry in record.entries.items() if entry.was_shown)
    row["steps shown"] = " ".join(map(str, shown))
    for index, step in enumerate(lesson.steps):
        entry = work.journal.entry(index)
        if prediction := judged_prediction(step, entry.prediction):
            row[f"step {index + 1} prediction"] = prediction
        row[f"step {index + 1} answer"] = entry.answer
    return row
