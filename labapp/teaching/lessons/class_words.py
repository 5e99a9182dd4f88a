"""A class's marks in words and figures: for one step, for the whole class, and as a CSV table."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from labapp.files import csv_text
from labapp.teaching.lessons.checks import Outcome, in_words
from labapp.teaching.lessons.class_marks import ClassMarks, Marked, StepMark, mark_class
from labapp.teaching.lessons.hand_ins import Pile
from labapp.teaching.lessons.lesson import Lesson, Step
from labapp.teaching.lessons.marking import judged_prediction
from labapp.teaching.lessons.outcomes import all_pass
from labapp.teaching.lessons.states import State, is_written
from labapp.words import counted

MOST_VALUES = 4
UNEARNED = "The checks hold only through work on other steps"


class StepSummary(NamedTuple):
    reached: int
    done: int
    alone: int  # done without Show me
    shown: int
    failures: list[str]
    predictions: list[str]


def step_title(lesson: Lesson, index: int) -> str:
    title = lesson.steps[index].title
    return f"{index + 1}. {title}" if title else f"Step {index + 1}"


def overview(marks: ClassMarks) -> str:
    troubled, others = sum(bool(each.problems) for each in marks.students), marks.pile.others
    parts = [counted(len(marks.students), "hand-in")]
    parts += [f"{troubled} with a problem"] * bool(troubled)
    parts += [f"{counted(len(others), 'other file')} left out"] * bool(others)
    return " · ".join(parts)


def _failed(mark: StepMark) -> list[Outcome]:
    """Behind a broken rule, the step's own checks are not tried, so nothing was found."""
    return [each for each in mark.outcomes if not each.passed and each.found]


def _lacks(step: Step, mark: StepMark) -> list[str]:
    """What is missing, apart from checks that fail."""
    if mark.state == State.NOT_REACHED:
        return []
    has_come_to_it = mark.checks_count or not step.check
    missing = {
        UNEARNED: all_pass(mark.outcomes) and not mark.checks_count,
        "No prediction": step.predict and mark.prediction is None,
        "No written answer": step.ask and has_come_to_it and not is_written(mark.answer),
    }
    return [words for words, is_missing in missing.items() if is_missing]


def step_words(step: Step, mark: StepMark) -> list[str]:
    """The state first, and then the reasons for it."""
    lines = [mark.state.capitalize()]
    if mark.state == State.NOT_REACHED:
        return lines
    lines += [f"{each}." for each in _lacks(step, mark)]
    for each in mark.outcomes:
        found = f" (found: {each.found})" * bool(each.found)
        lines.append(f"{'✓' if each.passed else '✗'} {in_words(each.sentence)}{found}")
    lines += ["Used Show me."] * (mark.was_shown and mark.state != State.SHOWN)
    if prediction := judged_prediction(step, mark.prediction):
        lines.append(f"Predicted: {prediction}")
    return lines


def summaries(marks: ClassMarks) -> list[StepSummary]:
    return [
        _summary(step, [each.steps[index] for each in marks.counted])
        for index, step in enumerate(marks.lesson.steps)
    ]


def _summary(step: Step, everyone: list[StepMark]) -> StepSummary:
    reached = [each for each in everyone if each.state != State.NOT_REACHED]
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for outcome in (outcome for each in reached for outcome in _failed(each)):
        found[outcome.sentence][outcome.found.rstrip(".")] += 1
    failures = [
        f"{values.total()} failed “{in_words(sentence)}”. Found: {_commonest(values)}"
        for sentence, values in sorted(found.items(), key=lambda pair: -pair[1].total())
    ]
    lacks = Counter(words for each in reached for words in _lacks(step, each))
    chosen = Counter(each.prediction for each in reached)
    return StepSummary(
        reached=len(reached),
        done=sum(each.state.is_done for each in reached),
        alone=sum(each.state == State.DONE for each in reached),
        shown=sum(each.was_shown for each in reached),
        failures=failures + [f"{words}: {count}" for words, count in lacks.most_common()],
        predictions=[
            f"{chosen[place]} said: {choice}" + " ✓" * (place + 1 == step.correct)
            for place, choice in enumerate(step.choices)
        ],
    )


def _commonest(values: Counter[str]) -> str:
    said = [value + f" (×{n})" * (n > 1) for value, n in values.most_common(MOST_VALUES)]
    return "; ".join(said) + ("; …" if len(values) > MOST_VALUES else ".")


def marks_csv(lesson: Lesson, folder: Path) -> str:
    return marks_table(mark_class(lesson, Pile.of([folder])))


def marks_table(marks: ClassMarks) -> str:
    columns = ["file", "student", "problem", "steps done", "steps in all", "predictions right"]
    for number, step in enumerate(marks.lesson.steps, 1):
        columns += [f"step {number}", f"step {number} found"] if step.check else []
        columns += [f"step {number} prediction"] if step.predict else []
        columns += [f"step {number} answer"] if step.ask else []
    columns += [f"step {index + 1} state" for index in range(len(marks.lesson.steps))]
    columns += ["steps passed", "of", "steps shown", "in common with"]
    rows = (_row(marks, each) for each in marks.students)
    return csv_text([columns, *([row.get(name, "") for name in columns] for row in rows)])


def _row(marks: ClassMarks, student: Marked) -> dict[str, object]:
    row: dict[str, object] = {
        "file": student.hand_in.name,
        "student": student.student,
        "problem": " ".join(student.problems),
    }
    if not student.steps:
        return row
    steps = list(enumerate(zip(marks.lesson.steps, student.steps, strict=True), 1))
    for number, (step, mark) in steps:
        found = [f"{each.sentence}: {each.found}" for each in mark.outcomes if each.found]
        found = [UNEARNED] * (UNEARNED in _lacks(step, mark)) + found
        row[f"step {number}"] = "pass" if mark.checks_count else "fail"
        row[f"step {number} found"] = "; ".join(found)
        row[f"step {number} prediction"] = judged_prediction(step, mark.prediction) or ""
        row[f"step {number} answer"] = mark.answer
        row[f"step {number} state"] = mark.state.value
    return row | {
        "steps passed": sum(mark.checks_count for mark in student.steps),
        "of": sum(bool(step.check) for step in marks.lesson.steps),
        "steps shown": " ".join(str(number) for number, (_, mark) in steps if mark.was_shown),
        "steps done": student.done,
        "steps in all": len(student.steps),
        "predictions right": student.right,
        "in common with": "; ".join(marks.alike(student)),
    }
