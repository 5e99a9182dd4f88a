from dataclasses import replace

import pytest

from labapp.teaching.lessons.checks import Outcome
from labapp.teaching.lessons.markup import escaped
from labapp.teaching.lessons.states import judged_steps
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
