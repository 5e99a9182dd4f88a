"""Slow jobs run off the GUI thread, behind a progress bar that appears only if it is needed."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from PySide6.QtCore import QEventLoop, Qt, QTimer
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


def patiently(
    message: str, function: Callable[[Progress], Result], can_cancel: bool = True
) -> Result:
    """The function's result. Meanwhile the window keeps drawing, but takes no edits."""
    job = Job(function)
    if wait([job], UNNOTICED).done:
        return job.result()
    dialog = QProgressDialog("", "Cancel", 0, 0, QApplication.activeWindow())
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
