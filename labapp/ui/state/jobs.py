"""The window's side of background work: it starts jobs, and takes their results on its own thread."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

from PySide6.QtCore import QCoreApplication, QEventLoop, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QLabel, QProgressDialog

from labapp.background import Cancelled, Job, Result, gate
from labapp.errors import LabError

PROGRESS_DELAY = 0.08  # seconds that a job may take before a progress bar appears


class Watcher(QObject):
    """Runs one job at a time while the student carries on. Only the newest request is answered."""

    ticked = Signal()  # the job is still running
    ended = Signal()  # by itself, with or without an error

    def __init__(self, parent: QObject, tick_ms: int = 15) -> None:
        super().__init__(parent)
        self._job: Job[Any] | None = None
        self._next: Callable[[], None] | None = None
        self._tick_ms = tick_ms
        self.timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self._poll)
        self._delay = QTimer(self, singleShot=True)
        self._delay.timeout.connect(self._call_if_idle)

    @property
    def is_busy(self) -> bool:
        return self._job is not None

    def ask(
        self,
        function: Callable[[], Result],
        then: Callable[[Result], object] = lambda _: None,
        wait: float = 0.01,
        failed: Callable[[str], object] | None = None,
    ) -> None:
        """`function` must touch no widget. `then` gets its result on the window's thread.

        If it raises a `LabError`, `failed` gets the message instead. A result that comes within
        `wait` seconds is delivered before this returns.
        """
        if self._job:
            self._job.stop()
            self._next = lambda: self.ask(function, then, wait, failed)
            return
        job = self._job = Job(function)
        self._deliver = partial(_deliver, job, then, failed)
        self.timer.start(self._tick_ms)
        job.join(0 if gate.holders else wait)
        if not job.is_alive():
            self._poll()

    def call_later(self, callback: Callable[[], object], milliseconds: int) -> None:
        """After this delay, once no job is running. Requests made meanwhile share one call."""
        self._callback = callback
        if not (self._delay.isActive() and self._delay.remainingTime() < milliseconds):
            self._delay.start(milliseconds)

    def stop(self, wait: float = 0) -> None:
        """Gives the job `wait` seconds to end, and then forgets it and all other requests."""
        job, self._job, self._next = self._job, None, None
        self.timer.stop()
        self._delay.stop()
        if job:
            job.stop()
            job.join(wait)

    def _call_if_idle(self) -> None:
        if self._job:
            self._delay.start(self._tick_ms)
        else:
            self._callback()

    def _poll(self) -> None:
        job, deliver, start_next = self._job, self._deliver, self._next
        if job is None or job.is_alive():
            self.ticked.emit()
            return
        self._job = self._next = None
        self.timer.stop()
        self.ended.emit()
        if start_next:
            start_next()
        elif not job.is_stopped:
            deliver()


def _deliver(
    job: Job[Result], then: Callable[[Result], object], failed: Callable[[str], object] | None
) -> None:
    try:
        result = job.result()
    except LabError as error:
        if failed is None:
            raise
        failed(str(error))
    else:
        then(result)


@contextmanager
def drawing_first(holds_jobs: bool = True) -> Iterator[None]:
    """What is changed inside this block is drawn at once, while the jobs wait."""
    with gate.held() if holds_jobs else nullcontext():
        yield
        for _ in range(3):  # a scene's update takes three rounds to reach the screen
            QCoreApplication.sendPostedEvents()


def run_with_progress(
    message: str, function: Callable[[], Result], can_cancel: bool = True
) -> Result:
    """Returns the function's result. Meanwhile the window keeps drawing, but takes no edits."""
    job = Job(function)
    job.join(PROGRESS_DELAY)
    if not job.is_alive():
        return job.result()
    owner = QApplication.activeWindow()
    if owner and not owner.isVisible():  # a dialog that has just closed, and is about to be deleted
        owner = owner.parentWidget()
    dialog = QProgressDialog("", "Cancel", 0, 0, owner)
    dialog.setWindowTitle("Layer Lab")
    dialog.setLabel(QLabel(message, textFormat=Qt.TextFormat.PlainText))
    dialog.setWindowModality(Qt.WindowModality.ApplicationModal)
    dialog.setMinimumWidth(340)
    if not can_cancel:
        dialog.setCancelButton(None)
    loop = QEventLoop()

    def poll() -> None:
        if can_cancel and dialog.wasCanceled():
            job.stop()
            loop.quit()
        elif not job.is_alive():
            loop.quit()
        elif job.progress is not None:
            dialog.setMaximum(101)
            dialog.setValue(round(100 * job.progress))

    timer = QTimer(dialog, interval=25)
    timer.timeout.connect(poll)
    timer.start()
    dialog.show()
    loop.exec()
    timer.stop()
    dialog.hide()
    dialog.deleteLater()
    if job.is_stopped:
        raise Cancelled
    return job.result()
