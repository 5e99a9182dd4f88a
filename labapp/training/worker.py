"""Runs a trainer on its own thread, and leaves its newest checkpoint for the window to collect."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from labapp.training.checkpoint import Checkpoint
from labapp.training.settings import TrainingSettings
from labapp.training.trainer import Trainer

FRAME = 1 / 40  # seconds between checkpoints: a little less than between the window's redraws
BURST = 0.0004  # seconds of training between looks at what the window wants
PASSING_SHARE = 0.015  # of the time may go on keeping moments that fall between two frames
PASSING_GROWTH = 1.03  # each such moment is this much further into the stretch than the one before


class PoliteThread(threading.Thread):
    """It can be stopped, and between steps it waits while the window draws."""

    _may_run = threading.Event()  # shared, so that holding one such thread holds them all
    _may_run.set()

    def __init__(self, name: str) -> None:
        super().__init__(name=name)
        self._stopping = threading.Event()
        self.error: Exception | None = None

    def stop(self) -> None:
        self._stopping.set()

    @contextmanager
    def held(self) -> Iterator[None]:
        """Only one thread runs Python at a time, and tiny NumPy calls would starve the window."""
        self._may_run.clear()
        try:
            yield
        finally:
            self._may_run.set()


def in_bursts(trainer: Trainer, last_step: float = math.inf) -> Iterator[None]:
    """Trains, and hands control back every millisecond or so."""
    burst = 1
    while not trainer.is_over and trainer.steps < last_step:
        started = time.perf_counter()
        trainer.run(min(burst, last_step - trainer.steps))
        burst = _next_burst(burst, burst, time.perf_counter() - started)
        yield


def _next_burst(burst: int, steps: int, seconds: float) -> int:
    return max(1, min(2 * burst, round(steps * BURST / max(seconds, 1e-6))))


class Worker(PoliteThread):
    """One stretch of training, from Train until a pause or the end.

    Each attribute is written by one thread only, and replaced whole, so none needs a lock.
    """

    def __init__(
        self,
        make_trainer: Callable[[], Trainer],
        steps: float = math.inf,
        until_epoch: float = math.inf,
    ) -> None:
        super().__init__(name="training")
        self._make_trainer, self._steps, self._until_epoch = make_trainer, steps, until_epoch
        # Written by the window:
        self.steps_per_second = math.inf
        self.settings: TrainingSettings | None = None
        # Written by the worker:
        self.newest: Checkpoint | None = None
        self.passed: deque[Checkpoint] = deque(maxlen=64)  # the window takes from the left

    def run(self) -> None:
        try:
            trainer = self._make_trainer()
            self._train(trainer)
            self.newest = trainer.checkpoint()
        except Exception as error:  # handed to the window, which can show it
            self.error = error

    def _train(self, trainer: Trainer) -> None:
        last_step = trainer.steps + self._steps
        applied, burst, allowed, kept_pace = None, 1, 1.0, self.steps_per_second
        before = next_checkpoint = next_passing = time.perf_counter()
        first_step, kept_steps = trainer.steps, 0
        while not (trainer.is_over or self._stopping.is_set()):
            if trainer.steps >= last_step or trainer.epoch >= self._until_epoch:
                return
            self._may_run.wait()
            if (settings := self.settings) is not applied and settings is not None:
                trainer.change(applied := settings)

            now, pace = time.perf_counter(), self.steps_per_second
            # Time spent on scoring is made up for, so a pace never holds back a run that is late.
            earned = pace * (now - before) if pace < math.inf else math.inf
            allowed = (allowed if pace == kept_pace else min(allowed, 1)) + earned
            before, kept_pace = now, pace
            if allowed < 1:
                self._stopping.wait(FRAME / 3)
                continue
            steps = int(min(burst, allowed, last_step - trainer.steps))
            trainer.run(steps, self._until_epoch)
            allowed -= steps

            done = time.perf_counter()
            burst = _next_burst(burst, steps, done - now)
            if done >= next_checkpoint:
                used = time.thread_time()
                self.newest = trainer.checkpoint()
                # Copying a large network may take a tenth of the time, not counting waits for a turn.
                cost = min(time.perf_counter() - done, time.thread_time() - used)
                next_checkpoint = done + max(FRAME, 10 * cost)
                kept_steps = trainer.steps - first_step
            elif done >= next_passing and trainer.steps - first_step > PASSING_GROWTH * kept_steps:
                # A small network's whole run may be over within a few frames.
                self.passed.append(trainer.checkpoint())
                kept_steps = trainer.steps - first_step
                next_passing = done + (time.perf_counter() - done) / PASSING_SHARE
