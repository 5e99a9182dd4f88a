import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressDialog, QPushButton

from labapp import pretrained_file
from labapp.background import Job
from labapp.pretrained_file import NAME
from labapp.project import lab_file
from labapp.project.work import Work
from labapp.ui.files import weights_offer
from tests.hub import serving
from tests.photographs import forget_weights, photographs, trained

pytestmark = pytest.mark.slow


@pytest.fixture
def hub(student, random_weights, monkeypatch):
    with serving(random_weights, monkeypatch) as hub:
        yield hub


def sees_bar(student):
    student.qtbot.waitUntil(student.window.weights.isVisible)
    return student.window.weights.text.text()


def test_one_click_changes_the_starter_and_undoes(student, hub, weights_folder):
    bar, document = student.window.weights, student.document
    assert not bar.isVisible()
    document.open(before := photographs(), None)
    assert "from scratch" in sees_bar(student) and student.checkpoint
    assert not hub.requests
    student.click(bar.get)
    assert (weights_folder / NAME).read_bytes() == hub.body and not bar.isVisible()
    assert document.project == photographs().project and document.project.graph.has_pretrained
    student.train()
    document.history.undo()
    assert document.project == before.project and not document.history.canUndo()


def test_the_students_own_network_stays(student, hub):
    student.document.open(own := photographs("lenet"), None)
    sees_bar(student)
    student.click(student.window.weights.decline)
    assert not student.window.weights.isVisible()
    menu = student.window.menuBar().actions()[0].menu()
    student.choose_in(menu, "Get the pretrained weights", weights_offer.DOWNLOAD)
    assert pretrained_file.is_here() and student.document.project == own.project


def test_the_cards_own_fix_gets_them(student, hub):
    student.document.open(photographs("pretrained"), None)
    before, fix = student.document.project, student.window.status.fix
    student.qtbot.waitUntil(lambda: fix.text().startswith("Download"))
    assert not hub.requests
    student.click(fix)
    student.qtbot.waitUntil(lambda: student.checkpoint is not None)
    assert pretrained_file.is_here() and student.document.project == before


def test_cancel_keeps_nothing(student, hub, weights_folder):
    student.document.open(before := photographs(), None)
    sees_bar(student)
    hub.goes_on.clear()
    student.when_asked(QProgressDialog, lambda box: box.findChild(QPushButton).click())
    student.click(student.window.weights.get)
    hub.goes_on.set()
    student.qtbot.waitUntil(
        lambda: not any(isinstance(t, Job) and t.is_stopped for t in threading.enumerate())
    )
    assert not pretrained_file.is_here() and not (weights_folder / NAME).exists()
    assert student.document.project == before.project and student.window.weights.isVisible()


def test_a_failure_is_explained(student, hub):
    hub.body = b"<html>"
    student.window.weights.download()
    assert "web page" in student.read_message()


def test_they_are_used_even_if_they_cannot_be_kept(student, hub, weights_folder):
    weights_folder.write_text("a file is in the way")
    student.window.weights.download()
    assert "until you quit" in student.read_message() and pretrained_file.is_here()


def test_every_undo_step_can_run_once_they_come(student, random_weights, tmp_path):
    bar, document = student.window.weights, student.document
    document.open(photographs(), None)
    sees_bar(student)
    student.click(bar.decline)
    student.window.build.canvas_panel.use_template("pretrained")
    assert "needs its weights" in sees_bar(student)
    assert not bar.decline.isVisible() and student.checkpoint is None
    graph = document.project.graph
    (middle,) = graph.targets(graph.targets("input")[0])
    document.edit("Delete", document.project.with_graph(graph.remove(middle)))
    (tmp_path / NAME).write_bytes(random_weights)
    student.will_name(tmp_path)
    student.click(bar.browse)
    assert not bar.isVisible() and middle not in student.checkpoint.weights
    student.train()
    step = student.checkpoint.step
    document.history.undo()
    assert middle in student.checkpoint.weights
    document.history.redo()
    assert student.checkpoint.step == step


def test_trained_layers_wait_for_the_weights(student, pretrained, tmp_path, app):
    work, weights = trained(photographs()), pretrained.read_bytes()
    forget_weights()
    lab_file.save(work, tmp_path / "a.lab")
    student.window.files.open(tmp_path / "a.lab")
    assert "trained layers are kept" in sees_bar(student)
    assert student.window.files.save()
    student.window.files.open(tmp_path / "a.lab")
    pretrained.write_bytes(weights)  # as `labapp fetch` does, in a terminal
    app.applicationStateChanged.emit(Qt.ApplicationState.ApplicationActive)
    assert student.checkpoint.step == work.checkpoint.step and not student.document.is_modified
    assert not student.window.weights.isVisible()


def test_the_promised_gain_is_real(real_pretrained):
    promised = {"small-cnn": weights_offer.FROM_SCRATCH, "pretrained": weights_offer.PRETRAINED}
    for template, per_cent in promised.items():
        work = trained(Work.of_sample("groceries").with_template(template), epochs=None)
        score = work.checkpoint.history["held_out_score"][-1]
        assert 100 * score == pytest.approx(per_cent, abs=5)
