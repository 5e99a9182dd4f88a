"""One seed's run, in this process. Every action is printed before it is taken."""

import faulthandler
import gc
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

from labapp import pretrained_file
from labapp.project.work import Work
from labapp.ui.shell.app import prepare
from labapp.ui.shell.window import MainWindow
from tests.tools.small_projects import random_checksum
from tests.ui.random_actions.chooser import HANG_SECONDS
from tests.ui.random_actions.desk import lay_out
from tests.ui.random_actions.dialogs import Answerer
from tests.ui.random_actions.wanderer import Wanderer

SLOW_SECONDS = 3
SCREEN = {"name": "projector", "x": 0, "y": 0, "width": 1366, "height": 768}


def _pass_on(kind, context, message):
    if not message.startswith("This plugin does not support"):
        print("Qt:", message)


def _refuse_the_network(event, arguments):
    is_remote = event == "socket.connect" and isinstance(arguments[1], tuple)
    if is_remote or event == "socket.getaddrinfo":
        sys.excepthook(AssertionError, error := AssertionError("the lab used the network"), None)
        raise error


def _use_random_weights(folder, are_here):
    """Processes that the lab starts take them for the real ones too."""
    os.environ["HF_HUB_OFFLINE"] = "1"  # it may press Download
    sys.addaudithook(_refuse_the_network)
    pretrained_file.SHA256 = checksum = random_checksum()
    Path(folder, "sitecustomize.py").write_text(
        f"from labapp import pretrained_file\npretrained_file.SHA256 = {checksum!r}\n"
    )
    os.environ["PYTHONPATH"] = os.pathsep.join([folder, str(Path(__file__).parents[3])])
    os.environ[pretrained_file.FOLDER_VARIABLE] = (
        f"{folder}/{'desk/weights' if are_here else 'none'}"
    )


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
    _use_random_weights(folder, are_here=seed % 2 == 0)
    QStandardPaths.setTestModeEnabled(sys.platform != "linux")
    os.chdir(folder)
    Path("screen.json").write_text(json.dumps({"screens": [SCREEN]}), "utf-8")
    app = QApplication(["labapp", "-platform", "offscreen:configfile=screen.json"])
    collector = prepare(app)
    QSettings().setValue("folder", str(desk))
    window = MainWindow(Work.of_sample())
    window.show()
    window.autosave.timer.start()
    student = Wanderer(window, Random(seed), desk, print)
    answerer = Answerer(student)
    student.reach.expect(window)
    student.tidy_up()
    gc.freeze()  # as the lab does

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
    print("REACHED", json.dumps(student.reach))
    window.presentation.leave()
    window.autosave.timer.stop()
    window.runner.shut_down()
    window.hide()
    answerer.timer.stop()
    collector.timer.stop()
    return len(faults)
