from dataclasses import replace

import pytest

from labapp.teaching.lessons.checks import Outcome
from labapp.teaching.lessons.markup import escaped
from labapp.teaching.lessons.states import State, judged_steps
from labapp.ui.lessons.progress import KeptProgress
from tests.teaching.test_lesson_marks import THERE_AND_BACK

pytestmark = pytest.mark.slow


@pytest.fixture
def panel(student, tmp_path, monkeypatch):
    monkeypatch.setattr("labapp.ui.lessons.progress._folder", lambda: tmp_path / "kept")
    text = THERE_AND_BACK.replace("Read this.", "Pans cost $2 and pots cost $5 {each}.")
    (path := tmp_path / "own.lesson").write_text(text.replace("ask =", 'answer = "Secret"\nask ='))
    panel = student.window.show_lessons()
    panel.open(path)
    return panel


def test_skipping_through_passes_nothing(student, panel):
    tutor, card = panel.tutor, panel.card
    assert tutor.done == [False] * 3 and not tutor.lesson.steps[1].answer
    assert card.text.toPlainText() == "Pans cost $2 and pots cost $5 {each}."
    student.click(card.next)
    student.click(card.next)
    student.qtbot.waitUntil(lambda: "does not count yet" in card.checks.text())
    assert tutor.done == [True, False, False]
    project = student.document.project
    student.document.edit("Epochs", project.changed(training=project.training.changed(epochs=6)))
    student.qtbot.waitUntil(lambda: tutor.outcomes == [Outcome("epochs is 5", False, "6")])
    student.document.edit("Epochs", project)
    student.qtbot.waitUntil(lambda: tutor.is_done(2))
    start, work = tutor.lesson.starting_work(0), student.document.whole_work()
    assert [each.state for each in judged_steps(tutor.lesson, start, work)] == tutor.states
    name = "_a_ *b* <b> $1$ &amp;"
    card.text.show_text(escaped(name))
    assert card.text.toPlainText() == name


def test_two_windows_under_one_name_keep_each_other_s_work(student, panel):
    tutor = panel.tutor
    student.click(panel.card.next)
    other = KeptProgress.of(tutor.lesson, "")
    work = other.load()
    journal = work.journal.with_entry(1, answer="There.").with_entry(2, is_done=True)
    other.save(replace(work, journal=journal.with_evidence(2, b"kept")), 2)
    tutor.note(answer="Here.")
    tutor.leave()
    kept = other.load().journal
    assert kept.entry(1).answer == "There.\nHere." and kept.evidence == {2: b"kept"}


TRAIN_TWICE = """
title = "Train twice"
start = "set epochs to 2"
[[step]]
text = "Train."
point = ["Dense 1 units", "Data", "Train"]
check = ["run is finished", "Dense 1 units at most 8"]
then = "It has {parameters} parameters."
[[step]]
text = "Use 2 units, and train."
check = ["Dense 1 units is 2", "run is finished"]
show = ["set Dense 1 units to 2", "train"]
"""


@pytest.fixture
def twice(student, tmp_path):
    (path := tmp_path / "twice.lesson").write_text(TRAIN_TWICE)
    panel = student.window.show_lessons()
    panel.open(path)
    student.qtbot.waitUntil(lambda: panel.tutor.seen is not None)
    return panel


@pytest.mark.parametrize("waits", [True, False])
def test_show_me_on_a_later_step_does_not_pass_for_the_students_own_work(student, twice, waits):
    student.click(twice.card.next)
    student.click(twice.card.show_me)
    if waits:
        student.wait_for_the_end()
        student.qtbot.waitUntil(lambda: twice.tutor.is_done(1))
    student.click(twice.card.back)
    student.wait_for_the_end()
    student.qtbot.waitUntil(lambda: twice.tutor.is_done(0))
    assert twice.tutor.states[0] == State.SHOWN


def test_closing_words_follow_the_screen_while_the_checks_hold(student, twice):
    student.train()
    student.qtbot.waitUntil(lambda: "67 parameters" in twice.card.then.toPlainText())
    student.type(student.layer_field("units"), "4")
    student.train()
    student.qtbot.waitUntil(lambda: "35 parameters" in twice.card.then.toPlainText())
    assert twice.tutor.states[0] == State.DONE


def test_the_ring_goes_to_a_page_once_and_then_moves_on(student, twice):
    window = student.window
    assert window.pointer.target().widget is window.tabs[0]
    student.click(window.tabs[0])
    assert window.pointer.target().widget is window.transport.train
    student.click(window.tabs[1])
    assert window.pointer.target().widget is window.transport.train


def test_starting_again_asks_first(student, twice):
    student.train()
    student.qtbot.waitUntil(lambda: twice.tutor.is_done(0))
    for answer, is_kept in (("No", True), ("Yes", False)):
        student.will_answer(answer)
        student.choose_in(twice.options.menu(), "Start this lesson again")
        assert twice.tutor.is_done(0) == bool(student.checkpoint.step) == is_kept
