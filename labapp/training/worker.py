"""Trains in a background job, and leaves the newest checkpoint for the window to collect."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterator

from labapp.background import Cancelled, pause_point
from labapp.throttle import Throttle
from labapp.training.checkpoint import Checkpoint
from labapp.training.settings import TrainingSettings
from labapp.training.trainer import Trainer

FRAME = 1 / 37  # seconds between checkpoints: a little less than between the window's redraws
BURST = 0.0004  # seconds of training between pause points
COPYING_SHARE = 0.1  # the most time to spend on those checkpoints; a large network is slow to copy
PASSING_SHARE = 0.015  # the most time to spend on extra checkpoints between frames, for Rewind
PASSING_GROWTH = 1.03  # each extra checkpoint is this many times further on than the last
TINY_STEPS, TINY_PARAMETERS = 50, 10_000  # a run within both keeps a checkpoint at every step


def in_bursts(
    trainer: Trainer, last_step: float = math.inf, seconds: float = BURST
) -> Iterator[None]:
    """Trains, and yields at a pause point after each burst of about this many seconds."""
    burst = 1
    while not trainer.is_over and trainer.steps < last_step:
        started = time.perf_counter()
        trainer.run(min(burst, last_step - trainer.steps))
        burst = _next_burst(burst, burst, time.perf_counter() - started, seconds)
        pause_point()
        yield


def _is_tiny(trainer: Trainer) -> bool:
    """Such a run is over within a frame, and each of its steps is worth a look."""
    settings, rows = trainer.settings, len(trainer.dataset.split.train)
    steps = settings.epochs * settings.steps_per_epoch(rows)
    return steps <= TINY_STEPS and trainer.network.parameters.size <= TINY_PARAMETERS


def _next_burst(burst: int, steps: int, took: float, wanted: float = BURST) -> int:
    """How many steps would take the wanted time. It grows by at most a factor of two."""
    return max(1, min(2 * burst, round(steps * wanted / max(took, 1e-6))))


class Worker:
    """One stretch of training, from Train until a pause or the end.

    Each attribute is written by one thread only, and replaced whole, so none needs a lock.
    """

    def __init__(
        self,
        make_trainer: Callable[[], Trainer],
        steps: float = math.inf,
        until_epoch: float = math.inf,
    ) -> None:
        self._make_trainer, self._steps, self._until_epoch = make_trainer, steps, until_epoch
        # Written by the window:
        self.steps_per_second = math.inf
        self.settings: TrainingSettings | None = None
        # Written by the worker:
        self.newest: Checkpoint | None = None
        self.rested_at = time.perf_counter()  # when it last waited, so as to keep to the pace
        self.passed: deque[Checkpoint] = deque(maxlen=64)  # the window takes from the left

    def run(self) -> None:
        """A stop in the middle of a step or of scoring raises `Cancelled`, and drops the trainer.

        The run then goes on from the last checkpoint, and comes to the same result.
        """
        trainer = self._make_trainer()
        self._train(trainer)
        self.newest = trainer.checkpoint()

    def _train(self, trainer: Trainer) -> None:
        last_step = trainer.steps + self._steps
        applied, burst, allowed, kept_pace = None, 1, 1.0, self.steps_per_second
        frames = Throttle(least=FRAME, share=COPYING_SHARE, cpu_only=True)
        passing = Throttle(share=PASSING_SHARE)
        before, rest = time.perf_counter(), 0.0
        first_step, kept_steps = trainer.steps, 0
        keeps_each_step = _is_tiny(trainer)
        while (
            not trainer.is_over and trainer.steps < last_step and trainer.epoch < self._until_epoch
        ):
            try:
                pause_point(rest)
            except Cancelled:  # between two steps the trainer is whole, so its progress is kept
                return
            if (settings := self.settings) is not applied and settings is not None:
                trainer.change(applied := settings)

            now, pace = time.perf_counter(), self.steps_per_second
            # Time spent on scoring is made up for, so a pace never holds back a run that is late.
            earned = pace * (now - before) if pace < math.inf else math.inf
            allowed = (allowed if pace == kept_pace else min(allowed, 1)) + earned
            before, kept_pace = now, pace
            rest = FRAME / 3 if allowed < 1 else 0
            if rest:
                self.rested_at = now
                continue
            steps = int(min(1 if keeps_each_step else burst, allowed, last_step - trainer.steps))
            trainer.run(steps, self._until_epoch)
            allowed -= steps

            burst = _next_burst(burst, steps, time.perf_counter() - now)
            if keeps_each_step := keeps_each_step and trainer.steps <= TINY_STEPS:
                self.newest = trainer.checkpoint()
                self.passed.append(self.newest)
            elif frames.is_due:
                frames.begin()
                self.newest, kept_steps = trainer.checkpoint(), trainer.steps - first_step
                frames.end()
            elif passing.is_due and trainer.steps - first_step > PASSING_GROWTH * kept_steps:
                # A small network's whole run may be over within a few frames.
                passing.begin()
                self.passed.append(trainer.checkpoint())
                kept_steps = trainer.steps - first_step
                passing.end()
