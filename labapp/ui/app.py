"""Starts the window."""

import gc
import signal
import sys
import traceback
from functools import partial
from pathlib import Path
from types import TracebackType

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from labapp.data.samples import SAMPLES
from labapp.project.work import Work
from labapp.training.threads import limit_blas_threads
from labapp.ui.theme import icon, look
from labapp.ui.widgets.parts import message_box
from labapp.ui.window import MainWindow


def prepare(app: QApplication) -> GarbageCollector:
    """Keep what this returns for as long as there are windows."""
    app.setOrganizationName("Layer Lab")
    app.setApplicationName("Layer Lab")
    app.setWindowIcon(icon("labapp"))
    look.choose(str(QSettings().value("theme", "system")))
    limit_blas_threads()
    # While training runs, the window would otherwise wait 5 ms for each turn at the interpreter.
    sys.setswitchinterval(0.0002)
    # Python's own collector may run on the worker, and destroying Qt objects there crashes.
    return GarbageCollector()


def run(file: str | None) -> int:
    app = QApplication(sys.argv[:1])
    collector = prepare(app)
    is_sample = file in SAMPLES and not Path(file).exists()
    window = MainWindow(Work.of_sample(file) if file and is_sample else Work.of_sample())
    screen = window.screen().availableSize()
    if screen.width() < window.width() or screen.height() < window.height():
        window.resize(window.size().boundedTo(screen))
    window.show()
    if file and not is_sample:
        QTimer.singleShot(0, window, partial(window.files.open, Path(file)))
    gc.freeze()  # what exists by now lives on, so no collection need look at it again
    sys.excepthook = partial(_report, window)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    status = app.exec()
    collector.timer.stop()
    return status


def _report(
    window: MainWindow, kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    details = "".join(traceback.format_exception(kind, error, trace))
    print(details, file=sys.stderr)
    if not window.findChild(QMessageBox, "unexpected"):
        box = message_box(
            window,
            "Something went wrong in Layer Lab.",
            "Your work is still here, and can be saved.",
        )
        box.setObjectName("unexpected")
        box.setDetailedText(details)
        box.open()
