"""One seed's run, in this process. Every action is printed before it is taken."""

import faulthandler
import json
import os
import sys
import threading
import time
import traceback
from pathlib import Path
from random import Random

from PySide6.QtCore import QSettings, QStandardPaths, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from labapp.project.work import Work
from labapp.ui.shell.app import prepare
from labapp.ui.shell.window import MainWindow
from tests.ui.random_actions.desk import lay_out
from tests.ui.random_actions.dialogs import Answerer
from tests.ui.random_actions.wanderer import Wanderer

HANG_SECONDS = 60
SLOW_SECONDS = 3
SCREEN = {"name": "projector", "x": 0, "y": 0, "width": 1366, "height": 768}


def _pass_on(kind, context, message):
    if not message.startswith("This plugin does not support"):
        print("Qt:", message)


def wander(seed, actions, folder):
    """Goes on after a fault, so that one run shows them all. Returns how many there were."""
    faults = []

    def fault(kind, error, trace):
        faults.append(error)
        print("FAULT", "".join(traceback.format_exception(kind, error, trace)), "END", sep="\n")

    sys.excepthook = fault
    threading.excepthook = lambda raised: fault(*raised[:3])
    sys.unraisablehook = lambda raised: fault(*raised[:3])
    faulthandler.enable()
    qInstallMessageHandler(_pass_on)

    desk = Path(folder, "desk")
    desk.mkdir()
    lay_out(desk)
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
    os.environ["XDG_DATA_HOME"] = os.environ["XDG_CONFIG_HOME"] = folder
    os.environ["HF_HUB_OFFLINE"] = "1"  # it may press Download
    QStandardPaths.setTestModeEnabled(sys.platform != "linux")
    os.chdir(folder)
    Path("screen.json").write_text(json.dumps({"screens": [SCREEN]}), "utf-8")
    app = QApplication(["labapp", "-platform", "offscreen:configfile=screen.json"])
    collector = prepare(app)
    QSettings().setValue("folder", str(desk))
    window = MainWindow(Work.of_sample())
    window.show()
    student = Wanderer(window, Random(seed), desk, print)
    answerer = Answerer(student)
    student.tidy_up()

    for number in range(1, actions + 1):
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        print(number, end=" ")
        started = time.perf_counter()
        try:
            student.act()
        except Exception:
            fault(*sys.exc_info())
        if (spent := time.perf_counter() - started) > SLOW_SECONDS:
            print(f"  took {spent:.0f} s")
    window.presentation.leave()
    window.runner.shut_down()
    window.hide()
    answerer.timer.stop()
    collector.timer.stop()
    return len(faults)
