import operator

import numpy as np
from PySide6.QtCore import QPoint

from labapp.cli.main import main
from labapp.project import lab_file


def predictions(work):
    return work.network().predict(work.dataset.inputs(work.dataset.split.held_out))


def test_build_from_an_empty_canvas_train_save_and_reopen(student, tmp_path):
    student.choose_in(student.window.build.canvas_panel.templates, "Empty canvas")
    assert not student.window.transport.train.isEnabled()
    left, right = student.port("input", True), student.port("output", False)
    student.drop_layer("Dense", left + QPoint(130, 0))
    student.drop_layer("Dense", right - QPoint(130, 0))
    for source, target in (("input", "dense1"), ("dense1", "dense2"), ("dense2", "output")):
        student.drag(student.port(source, True), student.port(target, False))
    assert student.widths() == [4, 8, 3]
    assert sorted(item.text for item in student.board.wires.values()) == ["3", "4", "8"]
    assert student.window.build.canvas_panel.parameters.text() == "67 parameters"

    def pictures():
        return [pane.view.grab().toImage() for pane in student.window.build.panes]

    student.start_training()
    early = pictures()
    student.qtbot.waitUntil(lambda: student.checkpoint.epoch >= 4)
    # On a busy computer a slow view is redrawn less often.
    student.qtbot.waitUntil(lambda: all(map(operator.ne, early, pictures())), timeout=30_000)
    assert student.runner.is_running
    student.window.transport.pace.setValue(100)
    student.wait_for_the_end()
    assert student.checkpoint.history["held_out_score"][-1] > 0.95

    trained = predictions(student.document.work)
    student.will_name(tmp_path / "mine")
    student.press("Ctrl+S")
    student.press("Ctrl+N")
    assert student.checkpoint.step == 0
    student.will_name(tmp_path / "mine.lab")
    student.press("Ctrl+O")
    assert np.array_equal(predictions(student.document.work), trained)
    assert not student.window.isWindowModified()


def test_any_pace_and_pauses_give_the_command_lines_run(student, tmp_path):
    student.type(student.window.build.inspector.training.seed.fields["seed"], "7")
    student.press("F6")
    student.wait_for_the_end()
    student.press("Shift+F6")
    student.wait_for_the_end()
    assert (student.checkpoint.step, student.window.transport.epoch.text()) == (15, "Epoch 1 / 100")
    student.start_training()
    student.press("F5")
    assert "Paused" in student.status
    student.train()

    main(["train", "penguins", "--out", path := str(tmp_path / "run.lab")])
    main(["train", path, "--seed", "7", "--out", path])  # a project keeps its split seed
    other = lab_file.load(tmp_path / "run.lab")
    assert np.array_equal(other.network().parameters, student.document.work.network().parameters)
    assert other.checkpoint.history.tobytes() == student.checkpoint.history.tobytes()
