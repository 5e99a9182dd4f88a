import numpy as np
import pytest
from PySide6.QtCore import QPoint

from labapp.project import lab_file
from labapp.project.work import Work
from labapp.ui.canvas.borrow_dialog import BorrowDialog
from tests.project.test_borrowing import symbols, trained

pytestmark = pytest.mark.slow


def test_digit_layers_come_in_as_one_step_and_can_be_dropped(student, qtbot):
    document, build = student.document, student.window.build
    document.open(before := symbols(), None)
    said = []

    def answer(dialog):
        try:
            qtbot.waitUntil(lambda: not dialog.is_busy, timeout=30_000)
            said.append(dialog.summary.text())
            place = dialog.layers.visualItemRect(dialog.layers.topLevelItem(2))
            student.click(dialog.layers.viewport(), QPoint(place.left() + 10, place.center().y()))
            qtbot.waitUntil(lambda: not dialog.is_busy, timeout=30_000)
            said.append(dialog.summary.text())
            student.click(dialog.use)
        finally:
            if dialog.isVisible():
                dialog.reject()

    student.when_asked(BorrowDialog, answer)
    student.choose_in(build.canvas_panel.templates, "Bring in trained layers…")
    assert "2,572 trained parameters" in said[0] and "28×28 grey" in said[0]
    assert said[1].startswith("156 trained parameters")
    first = student.checkpoint.weights["convolution1"]["W"]
    student.train()
    np.testing.assert_array_equal(student.checkpoint.weights["convolution1"]["W"], first)
    student.click_card("convolution1")
    section = build.inspector.layer
    assert "Digits with LeNet" in section.origin.text()
    student.click(section.drop)
    assert document.project.borrowed is None and not section.drop.isVisible()
    document.history.undo()
    np.testing.assert_array_equal(student.checkpoint.weights["convolution1"]["W"], first)
    document.history.undo()
    assert document.project == before.project


def test_a_file_that_does_not_fit_is_refused(student, qtbot, tmp_path):
    lab_file.save(trained(Work.of_sample("iris")), path := tmp_path / "iris.lab")
    dialog = BorrowDialog(student.window, student.document.work)
    dialog.show()
    student.will_name(path)
    student.click(dialog.browse)
    qtbot.waitUntil(lambda: not dialog.is_busy, timeout=30_000)
    assert "does not have" in dialog.refusal.text() and not dialog.use.isEnabled()
    dialog.reject()
