"""Slow jobs run off the GUI thread, behind a progress bar that appears only if it is needed."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from PySide6.QtCore import QEventLoop, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QProgressDialog

from labapp.ui.widgets.parts import label

Result = TypeVar("Result")
Progress = Callable[[float], None]
UNNOTICED = 0.08  # seconds


class Cancelled(Exception):
    def __init__(self) -> None:
        super().__init__("Cancelled. Nothing has changed.")


class Job(Future[Result]):
    """A function on its own thread. It reports its progress, and that is where it can be stopped."""

    def __init__(self, function: Callable[[Progress], Result]) -> None:
        super().__init__()
        self.progress: float | None = None
        self.abandoned = False
        threading.Thread(target=self._run, args=[function], name="job", daemon=True).start()

    def _run(self, function: Callable[[Progress], Result]) -> None:
        try:
            self.set_result(function(self._report))
        except Exception as error:  # raised again by result(), on the GUI thread
            self.set_exception(error)

    def _report(self, progress: float) -> None:
        if self.abandoned:
            raise Cancelled
        self.progress = progress


class Background(QObject):
    """Works something out while the student carries on. Only the newest request is answered."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._job: Job[Any] | None = None
        self._next: tuple[Callable[[Progress], Any], Callable[[Any], object]] | None = None
        self._timer = QTimer(self, interval=15)
        self._timer.timeout.connect(self._look_in)

    @property
    def is_busy(self) -> bool:
        return self._job is not None

    def ask(self, function: Callable[[Progress], Result], then: Callable[[Result], object]) -> None:
        """`function` must touch no widget. `then` gets its result on the GUI thread."""
        if self._job:
            self._job.abandoned, self._next = True, (function, then)
            return
        self._job, self._then = Job(function), then
        self._timer.start()
        wait([self._job], 0.01)  # a quick answer arrives before anything is drawn without it
        self._look_in()

    def _look_in(self) -> None:
        job, waiting = self._job, self._next
        if job and job.done():
            self._job = self._next = None
            self._timer.stop()
            if waiting:
                self.ask(*waiting)
            else:
                self._then(job.result())


def patiently(
    message: str, function: Callable[[Progress], Result], can_cancel: bool = True
) -> Result:
    """The function's result. Meanwhile the window keeps drawing, but takes no edits."""
    job = Job(function)
    if wait([job], UNNOTICED).done:
        return job.result()
    owner = QApplication.activeWindow()
    if owner and not owner.isVisible():  # a dialog that has just closed, and is about to be deleted
        owner = owner.parentWidget()
    dialog = QProgressDialog("", "Cancel", 0, 0, owner)
    dialog.setWindowTitle("Layer Lab")
    dialog.setLabel(label(message))
    dialog.setWindowModality(Qt.WindowModality.ApplicationModal)
    dialog.setMinimumWidth(340)
    if not can_cancel:
        dialog.setCancelButton(None)
    loop = QEventLoop()

    def look_in() -> None:
        job.abandoned = can_cancel and dialog.wasCanceled()
        if job.done() or job.abandoned:
            loop.quit()
        elif job.progress is not None:
            dialog.setMaximum(101)
            dialog.setValue(round(100 * job.progress))

    timer = QTimer(dialog, interval=25)
    timer.timeout.connect(look_in)
    timer.start()
    dialog.show()
    loop.exec()
    timer.stop()
    dialog.hide()
    dialog.deleteLater()
    if job.abandoned:
        raise Cancelled
    return job.result()
