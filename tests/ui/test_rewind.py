import pytest
from PySide6.QtCore import QPoint

from labapp.project import lab_file
from tests.training.runs import assert_same_run, short_run


@pytest.fixture
def slider(student):
    student.document.open(short_run(epochs=30), None)
    return student.window.status.rewind.slider


def rewind_halfway(student, slider):
    student.train()
    original = student.document.work
    student.drag(QPoint(slider.width() - 8, 9), slider.rect().center(), slider)
    assert 0 < student.checkpoint.step < original.checkpoint.step
    return original


def test_rewinding_moves_the_views_and_training_on_reproduces_the_run(student, slider):
    assert not slider.isEnabled()
    original = rewind_halfway(student, slider)
    loss = student.window.build.panes[0].view
    assert loss.curves["train"].getData()[0][-1] == 30
    assert loss.time_cursor.value() == student.checkpoint.progress(240)
    student.press("F6")
    assert student.document.work.newest is original.checkpoint
    student.train()
    assert_same_run(student.document.work, original)
    assert not loss.time_cursor.isVisible()


def test_single_steps_are_stepped_back_with_the_keyboard(student, slider):
    student.train()
    last = student.checkpoint.step
    for _ in range(3):
        student.press("F6")
        student.wait_for_the_end()
    slider.setFocus()
    for keys, step in (
        ("Alt+Left", last + 2),
        ("Left", last + 1),
        ("Right", last + 2),
        ("Home", 0),
        ("End", last + 3),
    ):
        student.press(keys)
        assert student.checkpoint.step == step


def test_rewinding_loses_nothing(student, slider, tmp_path):
    original = rewind_halfway(student, slider)
    student.window.files.save_to(tmp_path / "run.lab")
    assert_same_run(lab_file.load(tmp_path / "run.lab"), original)
    student.press("Alt+Left")
    assert not student.window.isWindowModified()
    student.type(student.layer_field("units"), "5")
    student.document.history.undo()
    assert student.document.work.newest is original.checkpoint


def test_a_new_setting_branches_and_undo_brings_the_future_back(student, slider):
    original = rewind_halfway(student, slider)
    step = student.checkpoint.step
    student.type(student.training_field("learning_rate"), "0.3")
    student.train()
    assert [change.step for change in student.checkpoint.changes] == [0, step]
    student.document.history.undo()
    assert student.document.work.newest is original.checkpoint
    assert student.document.project.training == original.project.training
