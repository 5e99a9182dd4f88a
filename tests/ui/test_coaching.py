from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from labapp.ui.coaching import Evidence


def wait_for(student, words):
    student.qtbot.waitUntil(lambda: words in student.status)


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
