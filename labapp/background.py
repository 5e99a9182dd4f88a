"""The one way to work on another thread: a `Job`, which can be held up or stopped at pause points.

Only one thread runs Python at a time, and a loop of tiny NumPy calls would starve the window.
So the window holds the gate while it draws, and every job waits at its next pause point.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

Result = TypeVar("Result")

# In seconds. A holder that takes longer than this may itself be waiting for a job, or for a lock
# that a job has. The jobs then go on, so that a deadlock is not possible.
LONGEST_HOLD = 0.5


class Cancelled(Exception):
    def __init__(self) -> None:
        super().__init__("Cancelled. Nothing has changed.")


class Gate:
    """Jobs wait while the gate is held. It counts its holders, so holds can be nested."""

    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.holders = 0
        self._opens_at = 0.0

    @contextmanager
    def held(self) -> Iterator[None]:
        with self.changed:
            if not self.holders:
                self._opens_at = time.perf_counter() + LONGEST_HOLD
            self.holders += 1
        try:
            yield
        finally:
            with self.changed:
                self.holders -= 1
                self.changed.notify_all()

    def wait(self, job: "Job[Result]", seconds: float) -> None:
        """For these seconds, and then until the gate is open. Stopping the job ends the wait."""
        with self.changed:
            self.changed.wait_for(lambda: job.is_stopped, seconds)
            left = self._opens_at - time.perf_counter()
            self.changed.wait_for(lambda: job.is_stopped or not self.holders, left)


gate = Gate()


class Job(threading.Thread, Generic[Result]):
    """Runs a function on a new thread, starting at once."""

    def __init__(self, function: Callable[[], Result]) -> None:
        super().__init__(name="job", daemon=True)
        self._function = function
        self._error: Exception | None = None
        self.is_stopped = False
        self.progress: float | None = None  # from 0 to 1, if the function reports it
        self.start()

    def run(self) -> None:
        try:
            self._result = self._function()
        except Exception as error:
            self._error = error

    def stop(self) -> None:
        """The function ends at its next pause point. This does not wait for that."""
        with gate.changed:
            self.is_stopped = True
            gate.changed.notify_all()

    def result(self) -> Result:
        """Waits for the end. Returns what the function returned, or raises what it raised."""
        self.join()
        if self._error:
            raise self._error
        return self._result


def pause_point(seconds: float = 0) -> None:
    """Call this often in a slow loop. It does nothing unless the loop runs in a job.

    It sleeps for `seconds`, waits while the gate is held, and raises `Cancelled` if the job has
    been stopped.
    """
    job = threading.current_thread()
    if isinstance(job, Job):
        if seconds or gate.holders:
            gate.wait(job, seconds)
        if job.is_stopped:
            raise Cancelled


def report_progress(share: float) -> None:
    """A pause point that also says how much of the job is done, from 0 to 1."""
    job = threading.current_thread()
    if isinstance(job, Job):
        job.progress = share
    pause_point()


def stop_all_jobs() -> None:
    """Returns when their threads have ended."""
    jobs = [thread for thread in threading.enumerate() if isinstance(thread, Job)]
    for job in jobs:
        job.stop()
    for job in jobs:
        job.join()
