import gc
import os
import sys
import threading

import pytest
from PySide6.QtCore import QEvent, QSettings, QStandardPaths

from labapp.project.work import Work
from labapp.ui.drawing.theme import look
from labapp.ui.shell.app import prepare
from labapp.ui.shell.window import MainWindow
from tests.ui.student import Student


@pytest.fixture(scope="session")
def app(qapp, tmp_path_factory):
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    folder = str(tmp_path_factory.mktemp("settings"))
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
    os.environ["XDG_DATA_HOME"] = folder
    QStandardPaths.setTestModeEnabled(sys.platform != "linux")
    collector = prepare(qapp)
    yield qapp
    collector.timer.stop()


@pytest.fixture
def student(app, qtbot, tmp_path_factory, monkeypatch):
    """Someone at a freshly opened window. No thread may outlive it."""
    threads = set(threading.enumerate())
    QSettings().clear()
    kept = tmp_path_factory.mktemp("kept")
    monkeypatch.setattr("labapp.ui.lessons.progress._folder", lambda: kept)
    look.choose("light")
    window = MainWindow(Work.of_sample())
    with qtbot.waitActive(window):
        window.show()
        window.activateWindow()
    someone = Student(window, qtbot)
    someone.answer_questions_on_targets()
    yield someone
    window.runner.shut_down()
    window.hide()
    qtbot.waitUntil(lambda: set(threading.enumerate()) <= threads, timeout=30_000)
    window.deleteLater()
    app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(1)
