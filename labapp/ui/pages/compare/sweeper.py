"""Starts and stops a sweep's thread, and brings each finished run into the project's record."""

from PySide6.QtCore import QCoreApplication, QObject, QTimer, Signal

from labapp.project.experiments.sweeping import SweepWorker
from labapp.project.experiments.sweeps import Sweep
from labapp.ui.state.document import Document

TICK_MS = 50


class Sweeper(QObject):
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.document = document
        self.worker: SweepWorker | None = None
        self._kept: Sweep | None = None
        self._timer = QTimer(self, interval=TICK_MS)
        self._timer.timeout.connect(self._tick)
        document.closing.connect(self.cancel)

    def start(self, sweep: Sweep) -> None:
        self.cancel()
        self._kept, self.worker = None, SweepWorker(sweep, self.document.work.dataset)
        self.worker.start()
        self._timer.start()
        self.changed.emit()

    def cancel(self) -> None:
        """The thread ends after its present step, and a slow one is not waited for."""
        if worker := self.worker:
            worker.stop()
            worker.join(0.06)
            self._finish(worker)

    def _tick(self) -> None:
        worker = self.worker
        assert worker is not None
        if not worker.is_alive():
            self._finish(worker)
            return
        with worker.held():
            self._collect(worker)
            for _ in range(3):  # a scene's update takes three rounds to reach the screen
                QCoreApplication.sendPostedEvents()

    def _collect(self, worker: SweepWorker) -> None:
        sweep, keeper = worker.sweep, self.document.runs
        if sweep.trials and sweep is not self._kept:
            earlier, self._kept = self._kept, sweep
            keeper.take(keeper.log.with_sweep(sweep, instead_of=earlier))
        self.changed.emit()

    def _finish(self, worker: SweepWorker) -> None:
        self._timer.stop()
        self.worker = None
        self._collect(worker)
        if worker.error:
            raise worker.error
