from dataclasses import replace

import numpy as np
import pytest

from labapp.project import lab_file
from labapp.project.picture_edits import collection_of, with_same_pictures
from labapp.project.work import Work
from labapp.teaching.lessons.actions import act
from labapp.teaching.lessons.lesson_file import find_lesson
from labapp.teaching.lessons.measures import Measures
from labapp.teaching.lessons.settings import Absent
from tests.data.pictures.collected import collected


def played(work, *sentences):
    for sentence in sentences:
        work = act(work, sentence)
    return work


def test_show_me_keeps_the_names_and_drawings_that_the_student_made():
    own = collected(each=1)
    own = with_same_pictures(
        own, collection_of(own).with_renamed(0, "Class 1").with_renamed(1, "cat")
    )
    assert Measures(own).value("named classes") == 2
    work = played(own, "name the classes square, moon, star", "sketch 3 of each class")
    assert work.dataset.source.classes == ("moon", "cat", "square")
    assert Measures(work).value("pictures in the smallest class") == 3
    assert np.array_equal(work.dataset.source.pixels[:3], own.dataset.source.pixels[:3])
    assert act(work, "sketch 2 of each class").dataset is work.dataset


def test_only_a_picture_from_the_test_page_counts_as_one():
    work = act(collected(each=3), "sketch 4 of each class")
    assert Measures(work).value("pictures added from Test") == 0
    tried = act(work, "sketch class 3 turned by 45 degrees").example
    work = act(work, "correct class 3 with a sketch turned by 45 degrees")
    reopened = lab_file.from_bytes(lab_file.as_bytes(work), "it")
    assert Measures(reopened).value("pictures added from Test") == 1
    added = act(reopened, "choose row 13")
    assert Measures(added).value("part of the example") == "training"
    assert np.array_equal(added.example.raw, tried.raw)


def test_a_table_has_none_of_these():
    work = Work.of_sample()
    for words in ("named classes", "error of the example"):
        with pytest.raises(Absent):
            Measures(work).value(words)
    with pytest.raises(Absent):
        act(work, "sketch 10 of each class")


def test_the_errors_of_the_examples_average_to_the_score():
    work = played(Work.of_sample("iris"), "set task to reconstruction")
    examples = map(work.dataset.example, work.dataset.split.held_out.tolist())
    errors = [Measures(replace(work, example=each)).error_of_example() for each in examples]
    assert np.mean(errors) == pytest.approx(Measures(work).value("held-out MSE"), rel=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2])
def test_the_lesson_finds_a_real_failure_and_keeps_the_drawings_in_a_small_file(seed):
    lesson = find_lesson("17")
    work, evidence, answers = lesson.starting_work(seed), {}, []
    for index, step in enumerate(lesson.steps):
        for sentence in step.show:
            work = act(work, sentence)
            if "turned" in sentence and sentence.startswith("sketch"):
                answers.append(Measures(work).value("prediction"))
        evidence[index] = lab_file.as_bytes(work.as_evidence())
    assert answers[0] != "square" and answers[1] == "square"
    hand_in = lab_file.as_bytes(replace(work, journal=replace(work.journal, evidence=evidence)))
    assert len(hand_in) < 600_000
    assert lab_file.from_bytes(hand_in, "it").dataset.source.rows == 31
