"""Stopwatches for the real window."""

import gc
import threading
import time
from contextlib import contextmanager
from tempfile import TemporaryDirectory

import psutil
from PySide6.QtCore import QEvent, QEventLoop, QObject, QSettings, QTimer
from PySide6.QtWidgets import QApplication

from labapp.project.work import Work
from labapp.ui.running.runner import FLAT_OUT
from labapp.ui.shell.app import prepare
from labapp.ui.shell.window import MainWindow


def report(what, figure, unit, at_most=None, at_least=None):
    target = ""
    if at_most or at_least:
        is_met = figure <= at_most if at_most else figure >= at_least
        target = f"at most {at_most:.4g}" if at_most else f"at least {at_least:.4g}"
        target += "" if is_met else "  MISSED"
    print(f"  {what:56}{figure:9.{2 if figure < 10 else 1}f} {unit:4}{target}")


def megabytes():
    return psutil.Process().memory_info().rss / 1e6


def idle(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def milliseconds(action, *arguments):
    """Until what it changed has been drawn."""
    started = time.perf_counter()
    action(*arguments)
    for _ in range(3):
        QApplication.sendPostedEvents()
    return 1000 * (time.perf_counter() - started)


@contextmanager
def opened_window():
    with TemporaryDirectory() as settings:
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, settings)
        app = QApplication([])
        collector = prepare(app)
        window = MainWindow(Work.of_sample())
        window.show()
        gc.freeze()  # as the lab does once it has started
        window.warm_up.start()
        idle(0.3)
        try:
            yield window
        finally:
            window.runner.shut_down()
            collector.timer.stop()


def warm_up(window):
    """Until the lab has done what it does while the student is idle."""
    while window.warm_up.is_working:
        idle(0.05)


def longest_wait(action, *arguments, seconds):
    """Of a click, during the action and for some time after it."""
    with Clicks() as waits:
        milliseconds(action, *arguments)
        idle(seconds)
    return max(waits)


def with_epochs(work, epochs):
    return work.edited(work.project.changed(training=work.project.training.changed(epochs=epochs)))


def train_flat_out(window):
    window.transport.pace.setValue(FLAT_OUT)
    window.runner.train()


class Redraws(QObject):
    """Counts only those that show newer weights than the one before."""

    def __init__(self, widget, shown_checkpoint):
        super().__init__()
        self.steps, self._shown = set(), shown_checkpoint
        widget.installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint and (step := self._shown().step):
            self.steps.add(step)
        return False

    @property
    def count(self):
        return len(self.steps)

    @staticmethod
    def frames(redraws):
        """In which at least one of the four views showed newer weights."""
        return len(set().union(*(each.steps for name, each in redraws.items() if name != "cards")))

    @classmethod
    def of_build_page(cls, window):
        found = {
            "cards": cls(window.build.canvas.viewport(), lambda: window.document.work.checkpoint)
        }
        for view in (pane.view for pane in window.build.panes):
            surface = view.plot.viewport() if hasattr(view, "plot") else view
            if view.shows_weights:
                found[view.title] = cls(surface, lambda view=view: view._refreshed[0])
        return found


class Clicks(QObject):
    """How many milliseconds events wait that are posted from outside, as clicks are."""

    def __init__(self):
        super().__init__()
        self.waits, self._posted, self._stop = [], [], threading.Event()
        self._thread = threading.Thread(target=self._post)

    def __enter__(self):
        self._thread.start()
        return self.waits

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()

    def _post(self):
        while not self._stop.wait(0.011):
            self._posted.append(time.perf_counter())
            QApplication.postEvent(self, QEvent(QEvent.Type.User))

    def customEvent(self, event):
        posted = self._posted.pop(0)
        QTimer.singleShot(0, lambda: self.waits.append(1000 * (time.perf_counter() - posted)))
