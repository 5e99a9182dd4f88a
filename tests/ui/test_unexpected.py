import sys
import threading

import pytest
from PySide6.QtGui import QGuiApplication, QPainter
from PySide6.QtWidgets import QMessageBox, QPushButton, QWidget

from labapp.project import lab_file
from labapp.ui.shell.unexpected import ErrorReporter

pytestmark = pytest.mark.qt_no_exception_capture


@pytest.fixture
def log(student, tmp_path, monkeypatch):
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    monkeypatch.setattr("labapp.ui.files.own_folders.own_folders", lambda name: [tmp_path / name])
    ErrorReporter(student.window, student.window.autosave)
    return tmp_path / "logs" / "errors.log"


def boxes(student):
    student.glance()
    return [box for box in student.window.findChildren(QMessageBox) if box.isVisible()]


def fail_on_a_thread(error):
    def fail():
        raise error

    (thread := threading.Thread(target=fail)).start()
    thread.join()


def test_errors_on_threads_share_one_dialog_that_can_be_copied(student, log):
    fail_on_a_thread(KeyError("first"))
    fail_on_a_thread(ValueError("second"))
    (box,) = boxes(student)
    assert str(log) in box.informativeText()
    student.click(next(b for b in box.findChildren(QPushButton) if "Copy" in b.text()))
    assert box.isVisible()
    for text in (QGuiApplication.clipboard().text(), log.read_text("utf-8")):
        assert "KeyError: 'first'" in text and "ValueError: second" in text
    box.accept()


def test_an_error_in_painting_is_shown_once_and_the_work_can_be_saved(student, log, tmp_path):
    class Broken(QWidget):
        def paintEvent(self, event):
            painter = QPainter(self)
            painter.drawPoint(0, 1 // 0)

    broken = Broken(student.window)
    broken.show()
    (box,) = boxes(student)
    box.accept()
    for _ in range(5):
        broken.update()
        assert boxes(student) == []
    assert log.read_text("utf-8").count("ZeroDivisionError") == 1
    assert student.window.files.save_to(tmp_path / "mine.lab")
    assert lab_file.load(tmp_path / "mine.lab").project == student.document.project


def test_the_log_does_not_grow_without_end(student, log, monkeypatch):
    monkeypatch.setattr("labapp.ui.shell.unexpected.QUIET_SECONDS", -1)
    for _ in range(9):
        fail_on_a_thread(ValueError("x" * 300_000))
    assert len(list(log.parent.iterdir())) == 3
    (box,) = boxes(student)
    box.accept()
    assert "again" in student.status


def test_the_dialog_appears_with_nowhere_to_log(student, log):
    log.parent.touch()
    fail_on_a_thread(ValueError())
    (box,) = boxes(student)
    assert "No log" in box.informativeText()
    box.accept()


def test_an_error_inside_an_undo_step_is_reported_and_does_not_crash(student, log, monkeypatch):
    monkeypatch.setattr(student.document, "swap_in", lambda *_: 1 / 0)
    student.document.edit("Change seed", student.document.project.changed(seed=5))
    assert boxes(student) and "ZeroDivisionError" in log.read_text("utf-8")
