import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from labapp.teaching.coach import fixes
from labapp.teaching.coach.verdict import Fix, Verdict
from labapp.ui.running.coaching import Evidence
from tests.teaching.planted import leaking


def wait_for(student, words):
    student.qtbot.waitUntil(lambda: words in student.status, timeout=20_000)


def test_a_fault_is_said_before_training_and_its_fix_can_be_undone(student):
    student.choose(student.layer_field("activation"), "None")
    wait_for(student, "no activation")
    student.click(student.window.status.fix)
    assert student.document.project.graph.layers["dense1"].activation == "relu"
    assert "Ready" in student.status
    student.canvas.setFocus()
    student.press("Ctrl+Z")
    wait_for(student, "no activation")


def test_the_keyboard_opens_the_evidence_and_applies_the_fix(student):
    student.type(student.training_field("learning_rate"), "0.00001")
    student.train()
    wait_for(student, "Finished after 100 epochs.")  # the fault is also named during the run
    wait_for(student, "too small")
    assert student.status.startswith("Finished after 100 epochs.")
    trained = student.checkpoint
    student.press("F7")
    evidence = QApplication.activePopupWidget()
    assert f"{trained.history['train_loss'][-1]:.3g}" in evidence.sentences[0].text()
    QTest.keyClick(evidence.focusWidget(), Qt.Key.Key_Return)
    assert student.document.project.training.learning_rate == 0.1
    assert student.checkpoint is trained and "too small" not in student.status


def test_a_healthy_run_is_praised_and_a_click_on_the_line_says_why(student):
    student.start_training()
    wait_for(student, "Learning well")
    assert not student.window.status.fix.isVisible()
    student.click(student.window.status.message)
    evidence = QApplication.activePopupWidget()
    assert isinstance(evidence, Evidence)
    QTest.keyClick(evidence, Qt.Key.Key_Escape)
    assert QApplication.activePopupWidget() is None


def test_the_fix_for_a_diverged_run_starts_it_afresh(student):
    student.choose(student.layer_field("activation"), "Leaky ReLU")
    student.type(student.training_field("learning_rate"), "1000")
    student.train()
    student.qtbot.waitUntil(student.window.status.fix.isVisible)
    assert "diverged" in student.status
    student.click(student.window.status.fix)
    assert student.checkpoint.step == 0
    student.train()
    wait_for(student, "nothing wrong")
    assert student.window.status.dot.tone == "good"


def test_a_leak_is_shown_beside_the_score_until_it_is_fixed(student):
    status = student.window.status
    student.window.resize(1280, 720)
    student.document.open(leaking(), None)
    student.qtbot.waitUntil(status.leak.isVisible)
    student.train()
    wait_for(student, "Leakage")
    assert status.dot.tone == "warning" and "x3" in status.leak.toolTip()
    for line in (status.score, status.leak):
        assert line.width() >= line.fontMetrics().horizontalAdvance(line.text()) > 0
    student.click(status.fix)
    assert not status.leak.isVisible()


def test_the_light_is_not_green_when_nothing_is_held_out(student):
    data = student.document.project.data
    student.document.edit_data("Split", data.changed(split=data.split.changed(held_out=0)))
    student.train()
    wait_for(student, "nothing is held out")
    assert student.window.status.dot.tone == "faint"


@pytest.mark.parametrize("restarts", [True, False])
def test_a_fix_that_does_harm_is_owned_up_to_and_undone_with_its_weights(
    student, monkeypatch, restarts
):
    harmful = Fix("Add a penalty", fixes.training(l2=10, epochs=110), restarts)

    def poor_advice(work):
        if work.project.training.l2 or not work.checkpoint.step:
            return Verdict(None, "Well.", (), is_sound=True)
        return Verdict("overfitting", "Ill.", (), harmful)

    monkeypatch.setattr("labapp.ui.running.coaching.judge", poor_advice)
    status = student.window.status
    student.train()
    wait_for(student, "Ill.")
    project, checkpoint = student.document.project, student.checkpoint
    student.click(status.fix)
    student.train()
    wait_for(student, "The fix made it worse")
    assert (status.dot.tone, status.fix.text()) == ("warning", "Undo the fix")
    student.click(status.fix)
    assert student.document.project == project and student.checkpoint is checkpoint
    wait_for(student, "Ill.")
    assert not status.fix.isVisible() and "was tried" in status.coach.verdict.evidence[-1]
