"""Every shipped lesson, played without a window. tests/ui/test_lessons.py plays each in the panel."""

import re
from itertools import groupby

import pytest

from labapp.project.journal import seed_of
from labapp.shipped import shipped
from labapp.teaching.examples import EXAMPLES
from labapp.teaching.lessons.actions import act
from labapp.teaching.lessons.lesson_file import read_lesson, shipped_lessons
from labapp.teaching.lessons.trial import trial
from labapp.teaching.trace import trace_of

# Lessons that train for long get fewer students. The panel's play adds seed 0 to each.
FEWER = {"digits": 2, "convolutions": 2, "language-model": 2, "autoencoders": 2, "names": 1}
STUDENTS = ("student one", "student two", "student three")


def plays():
    for path in shipped_lessons():
        for student in STUDENTS[: FEWER.get(path.stem[3:])]:
            yield pytest.param(path, seed_of(student), id=f"{path.stem}, {student}")


@pytest.fixture(scope="module")
def scripts():
    return [read_lesson(path).script for path in shipped_lessons()]


@pytest.mark.slow
@pytest.mark.parametrize(("path", "seed"), list(plays()))
def test_a_lesson_shows_what_it_says_with_a_students_seed(path, seed):
    assert list(trial(read_lesson(path), seed)) == []


def test_every_lesson_is_ready_to_teach(scripts):
    for script in scripts:
        assert script.part and script.minutes and script.summary and script.notes, script.title
        for step in script.step:
            assert bool(step.answer) == bool(step.ask), (script.title, step.title)
            assert step.show or not step.check, (script.title, step.title)
    parts = [part for part, _ in groupby(script.part for script in scripts)]
    assert len(parts) == len(set(parts))


def test_the_manual_lists_the_course_as_it_is(scripts):
    page = shipped("resources", "manual", "course.md").read_text(encoding="utf-8")
    rows = [
        f"| {script.part} | {number}. {script.title} | {script.minutes} | {script.summary} |"
        for number, script in enumerate(scripts, 1)
    ]
    assert re.findall(r"^\|.*\| \d+ \|.*$", page, re.MULTILINE) == rows


def test_the_sum_that_lesson_1_brings_to_zero_is_exactly_zero():
    work = act(EXAMPLES["One neuron"].make(), "type 26.5, 67")
    trace = trace_of(work, work.example)
    assert abs(trace.value(trace.weighted[0], "a").item()) < 1e-12
