"""Starts and stops the worker, and brings its newest weights into the document once a frame."""

import math
import time

from PySide6.QtCore import QObject, Signal

from labapp.background import stop_all_jobs
from labapp.errors import LabError
from labapp.throttle import Throttle
from labapp.training.checkpoint import Checkpoint
from labapp.training.trainer import require_trainable
from labapp.training.worker import Worker
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import Watcher, drawing_first

FRAME_MS, LOOK_AGAIN_MS = 31, 4
HURRY = 0.3  # seconds of training without a rest, after which drawing makes room for it
FLAT_OUT, WATCHABLE = 100, 50  # places on the Pace slider
WATCHABLE_SECONDS = 10  # how long a whole run takes at the middle place
SMALL_STEP = 2e6  # multiplications in a batch; in larger steps NumPy leaves the window time to draw


class Runner(QObject):
    changed = Signal()  # training has started or stopped

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.document = document
        self.pace = WATCHABLE
        self._worker: Worker | None = None
        self._paced = True
        self._timed_from, self._is_long = (0.0, 0.0), False  # a time, and the epoch then
        self._collected: Checkpoint | None = None
        self._frames = Throttle(least=FRAME_MS / 1000)
        self._watcher = Watcher(self, FRAME_MS)
        self._watcher.ticked.connect(self._tick)
        self._watcher.ended.connect(self._finish)
        document.run_ending.connect(self.pause)
        document.edited.connect(self._follow_edit)

    @property
    def is_running(self) -> bool:
        return self._worker is not None

    def obstacle(self) -> str | None:
        """Why training cannot start."""
        work = self.document.work
        try:
            require_trainable(work.analysis.plan(), work.dataset, work.project.training)
        except LabError as error:
            return str(error)
        return None

    def toggle(self) -> None:
        if self.is_running:
            self.pause()
        else:
            self.train()

    def train(self) -> None:
        checkpoint = self.document.work.checkpoint
        if checkpoint and checkpoint.ending:
            self.reset()
        first = checkpoint.changes[0].settings if checkpoint and checkpoint.changes else None
        self._start(extra_epochs=(first or self.document.project.training).epochs)

    def step_batch(self) -> None:
        self._start(steps=1)

    def step_epoch(self) -> None:
        self.pause()
        if checkpoint := self.document.work.checkpoint:
            self._start(until_epoch=checkpoint.epoch + 1)

    def reset(self) -> None:
        self.pause()
        checkpoint = self.document.work.newest
        if checkpoint and (checkpoint.changes or checkpoint.by_hand):
            self.document.replace("Reset", self.document.work.restarted())

    def pause(self, *, collects: bool = True) -> None:
        """Does not wait for a slow step. The run resumes from the last checkpoint before it."""
        if self._worker:
            self._watcher.stop(wait=0.04)
            self._finish(collects)

    def shut_down(self) -> None:
        """Ends training and all other background work."""
        self.pause()
        self.document.closing.emit()
        stop_all_jobs()

    def set_pace(self, pace: int) -> None:
        self.pace = pace
        self._update_worker()

    def steps_per_second(self) -> float:
        """From one at the slider's left, through a ten-second run in its middle, to flat out."""
        if self.pace >= FLAT_OUT:
            return math.inf
        work = self.document.work
        changes = work.checkpoint.changes if work.checkpoint else ()
        training = work.project.training
        epochs = min(training.epochs, changes[0].settings.epochs if changes else math.inf)
        steps = epochs * training.steps_per_epoch(len(work.dataset.split.train))
        watchable = max(steps / WATCHABLE_SECONDS, 2)
        along = self.pace / WATCHABLE
        return watchable**along if along <= 1 else watchable * 50 ** (along - 1)

    def seconds_left(self) -> float | None:
        """From the speed since the last change. None if the run is short, or has only just begun."""
        since, progress = self._timed_from
        spent, now = time.perf_counter() - since, self.document.work.epochs_done
        if not (self._worker and self._paced) or spent < 1 or now <= progress:
            return None
        left = (self.document.project.training.epochs - now) * spent / (now - progress)
        self._is_long = self._is_long or spent + left > 1.2 * WATCHABLE_SECONDS
        return max(left, 0) if self._is_long else None

    def _start(
        self, steps: float = math.inf, until_epoch: float = math.inf, extra_epochs: int = 1
    ) -> None:
        self.pause()
        document = self.document
        checkpoint, training = document.work.checkpoint, document.project.training
        if checkpoint is None or checkpoint.ending or self.obstacle():
            return
        if document.work.would_branch:
            document.replace("Train from an earlier moment", document.work.branched())
        if document.work.is_over and not document.work.is_rewound:
            longer = training.changed(epochs=checkpoint.epoch + extra_epochs)
            document.edit("Add epochs", document.project.changed(training=longer))
        self._paced = steps == until_epoch == math.inf
        self._plan, self._limits = document.work.plan, (steps, until_epoch)
        self._worker = worker = Worker(document.work.trainer, steps, until_epoch)
        self._update_worker()
        # A single step is waited for, so that quick presses of Step each take exactly one.
        wait = 0 if self._paced else 0.03
        self._watcher.ask(worker.run, wait=wait, failed=document.warn)
        if self._worker is worker:
            document.is_training = True
            self.changed.emit()

    def _follow_edit(self) -> None:
        """If a layer was frozen or a unit switched off, a new worker goes on from what is shown."""
        if self._worker and self.document.work.plan != self._plan:
            self.pause(collects=False)
            if not self.document.work.is_over:
                self._start(*self._limits)
        elif self._worker and self.obstacle():  # such as a batch that would fill the memory
            self.pause()
        self._update_worker()

    def _update_worker(self) -> None:
        if self._worker:
            self._timed_from, self._is_long = (
                (time.perf_counter(), self.document.work.epochs_done),
                False,
            )
            self._worker.settings = self.document.project.training
            self._worker.steps_per_second = self.steps_per_second() if self._paced else math.inf

    def _tick(self) -> None:
        assert self._worker is not None
        if not (news := self._collect(self._worker)):  # it is scoring, or in a slow step
            self._watcher.timer.setInterval(LOOK_AGAIN_MS)
            return
        # Views that are slow to draw are drawn less often, so that training keeps half the time.
        holds = self._has_small_steps()
        self._frames.share = 0.5 if holds else 0.7  # if not held, it trains during the drawing too
        self.document.is_hurrying = time.perf_counter() - self._worker.rested_at > HURRY
        self._frames.begin()
        with drawing_first(holds):
            self.document.advance(*news)
        self._frames.end()
        self._watcher.timer.setInterval(self._frames.milliseconds_left)

    def _has_small_steps(self) -> bool:
        work = self.document.work
        rows = work.project.training.batch_rows(len(work.dataset.split.train))
        return rows * work.analysis.work < SMALL_STEP

    def _collect(self, worker: Worker) -> list[Checkpoint]:
        """What the worker has left since the last frame, oldest first."""
        news = [worker.passed.popleft() for _ in range(len(worker.passed))]
        if (newest := worker.newest) and newest is not self._collected:
            self._collected = newest
            news.append(newest)
        return sorted(news, key=lambda checkpoint: checkpoint.step)

    def _finish(self, collects: bool = True) -> None:
        worker, self._worker = self._worker, None
        assert worker is not None
        self.document.is_training = self.document.is_hurrying = False
        news, self._collected = self._collect(worker) if collects else [], None
        self.document.advance(*news)
        self.changed.emit()
