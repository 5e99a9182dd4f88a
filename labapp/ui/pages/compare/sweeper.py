"""Starts and stops a sweep's job, and brings each finished run into the project's record."""

from PySide6.QtCore import QObject, Signal

from labapp.project.experiments.sweeping import SweepWorker
from labapp.project.experiments.sweeps import Sweep
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import Watcher, drawing_first

TICK_MS = 50


class Sweeper(QObject):
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.document = document
        self.worker: SweepWorker | None = None
        self._kept: Sweep | None = None
        self._watcher = Watcher(self, TICK_MS)
        self._watcher.ticked.connect(self._tick)
        self._watcher.ended.connect(self._finish)
        document.closing.connect(self.cancel)

    def start(self, sweep: Sweep) -> None:
        self.cancel()
        self._kept, self.worker = None, SweepWorker(sweep, self.document.work.dataset)
        self._watcher.ask(self.worker.run, wait=0)
        self.changed.emit()

    def cancel(self) -> None:
        self._watcher.stop()
        self._finish()

    def _tick(self) -> None:
        assert self.worker is not None
        with drawing_first():
            self._collect(self.worker)

    def _collect(self, worker: SweepWorker) -> None:
        sweep, keeper = worker.sweep, self.document.runs
        if sweep.trials and sweep is not self._kept:
            earlier, self._kept = self._kept, sweep
            keeper.take(keeper.log.with_sweep(sweep, instead_of=earlier))
        self.changed.emit()

    def _finish(self) -> None:
        if worker := self.worker:
            self.worker = None
            self._collect(worker)
