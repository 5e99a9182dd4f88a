import threading

import numpy as np
import pytest
from PySide6.QtTest import QTest

from labapp.background import Job, pause_point
from labapp.engine.network import Network
from labapp.training.trainer import kept_bytes, step_bytes
from labapp.ui.state.jobs import drawing_first


def jobs():
    return [thread for thread in threading.enumerate() if isinstance(thread, Job)]


def test_a_new_learning_rate_keeps_the_run_and_is_marked(student):
    student.start_training()
    student.type(student.training_field("learning_rate"), "0,3")
    loss = student.window.build.panes[0].view
    student.qtbot.waitUntil(lambda: bool(loss.marks))
    assert student.runner.is_running
    assert loss.marks[0].label.format == "η = 0.3"
    assert [change.settings.learning_rate for change in student.checkpoint.changes] == [0.03, 0.3]


def test_a_batch_that_would_fill_the_memory_pauses_the_run(student, monkeypatch):
    student.start_training()
    work = student.document.work
    needed = step_bytes(work.plan, 16) + kept_bytes(work.plan, work.project.training)
    monkeypatch.setattr("labapp.limits.memory_allowance", lambda: needed)
    student.type(student.training_field("learning_rate"), "0.02")
    assert student.runner.is_running
    student.type(student.training_field("batch_size"), "200")
    assert not student.runner.is_running
    assert "memory" in student.runner.obstacle()
    assert {change.settings.batch_size for change in student.checkpoint.changes} == {16}


def test_reset_gives_the_seeds_own_weights(student):
    student.start_training()
    student.runner.reset()
    assert student.checkpoint.is_fresh
    np.testing.assert_equal(
        student.checkpoint.weights, student.document.work.reset().checkpoint.weights
    )


def test_a_value_that_is_typed_but_not_entered_counts(student):
    student.type(student.training_field("epochs"), "3", enter=False)
    student.train()
    assert student.checkpoint.epoch == 3


def test_more_epochs_go_on_from_the_end(student):
    student.train()
    first = student.checkpoint.history
    assert "more" in student.window.transport.train.text()
    student.train()
    assert student.checkpoint.epoch == 200
    assert student.checkpoint.history[:101].tobytes() == first.tobytes()


def test_undo_brings_back_the_weights_that_an_edit_or_a_reset_discarded(student):
    student.train()
    trained = student.checkpoint
    student.type(student.layer_field("units"), "4")
    assert student.checkpoint.step == 0 and "Undo" in student.status
    student.canvas.setFocus()
    student.press("Ctrl+Z")
    assert student.checkpoint is trained
    student.press("Shift+F5")
    assert student.checkpoint.step == 0
    student.press("Ctrl+Z")
    assert student.checkpoint is trained


def test_a_diverging_run_stops_says_why_and_keeps_finite_weights(student):
    student.choose(student.layer_field("activation"), "None")
    student.type(student.training_field("learning_rate"), "1000")
    student.train()
    assert "diverged" in student.status
    assert np.isfinite(student.document.work.network().parameters).all()
    for pane in student.window.build.panes[1:]:
        student.sees_drawing(pane.view)
    student.type(student.training_field("learning_rate"), "0.03")
    student.train()
    assert "Finished" in student.status


def test_deleting_a_layer_mid_run(student):
    student.start_training()
    student.click_card("dense1")
    student.press("Del")
    student.qtbot.waitUntil(lambda: not jobs())
    assert student.widths() == [4, 3] and student.checkpoint.step == 0


def test_opening_other_data_mid_run(student, tmp_path):
    path = tmp_path / "marks.csv"
    path.write_text(
        "hours,mark\n" + "".join(f"{n % 17},{n % 17 * 3.5 + n % 3}\n" for n in range(60))
    )
    student.start_training()
    student.will_answer("Discard")
    student.drop_file(path)
    student.qtbot.waitUntil(lambda: student.document.work.dataset.name == "marks" and not jobs())
    student.press("Ctrl+2")
    student.train()
    assert student.checkpoint.history["held_out_score"][-1] > 0.9


def test_closing_mid_run_asks_first_and_leaves_no_thread(student):
    student.start_training()
    student.will_answer("Cancel")
    assert not student.window.close()
    student.start_training()
    student.will_answer("Discard")
    assert student.window.close()
    assert not jobs()


def test_a_shutdown_while_a_frame_is_drawn_does_not_deadlock(student, monkeypatch):
    monkeypatch.setattr("labapp.background.LONGEST_HOLD", 3600)
    student.start_training()
    with drawing_first():
        QTest.qSleep(20)  # the job reaches the gate
        student.runner.shut_down()
    assert not student.runner.is_running and not jobs()


@pytest.mark.parametrize("command", ["pause", "reset", "shut_down"])
def test_endless_scoring_is_interrupted(student, monkeypatch, command):
    scores, scoring = Network.scores, []

    def endless_scores(*arguments):
        while isinstance(job := threading.current_thread(), Job):
            scoring.append(job)
            pause_point(1)
        return scores(*arguments)

    student.runner.shut_down()  # so that training is the only job
    monkeypatch.setattr(Network, "scores", endless_scores)
    student.runner.train()
    while not scoring:
        QTest.qSleep(1)
    getattr(student.runner, command)()
    scoring[0].join()
    assert not student.runner.is_running and student.checkpoint.step == 0
