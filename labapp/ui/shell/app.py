"""Starts the window."""

import ctypes
import gc
import signal
import sys
from functools import partial
from pathlib import Path

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication

from labapp.background import stop_all_jobs
from labapp.data.samples import SAMPLES
from labapp.project.work import Work
from labapp.training.threads import limit_blas_threads
from labapp.ui.drawing.theme import icon, look
from labapp.ui.shell.unexpected import ErrorReporter
from labapp.ui.shell.window import MainWindow


def prepare(app: QApplication) -> GarbageCollector:
    """Keep what this returns for as long as there are windows."""
    app.setOrganizationName("Layer Lab")
    app.setApplicationName("Layer Lab")
    app.setWindowIcon(icon("labapp"))
    if sys.platform == "win32":  # or the taskbar shows Python's icon
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("LayerLab.LayerLab")
    look.choose(str(QSettings().value("theme", "system")))
    limit_blas_threads()
    # While training runs, the window would otherwise wait 5 ms for each turn at the interpreter.
    sys.setswitchinterval(0.0002)
    # Python's own collector may run on the worker, and destroying Qt objects there crashes.
    return GarbageCollector()


def run(file: str | None) -> int:
    app = QApplication(sys.argv[:1])
    collector = prepare(app)
    sample = file if file in SAMPLES and not Path(file).exists() else None
    window = MainWindow(Work.of_sample(sample) if sample else Work.of_sample())
    window.show_as_last_time()
    window.autosave.timer.start()
    QTimer.singleShot(0, window, partial(_begin, window, None if sample else file))
    gc.freeze()  # these objects last until the end, so the collector can skip them
    ErrorReporter(window, window.autosave)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    status = app.exec()
    stop_all_jobs()
    collector.timer.stop()
    return status


def _begin(window: MainWindow, file: str | None) -> None:
    if file:
        window.files.open(Path(file))
    window.offer_recovery()
    window.warm_up.start()
