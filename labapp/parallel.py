"""Runs independent tasks: in turn if they are quick, and otherwise in a process for each spare core.

The standard pools do not fit. One cannot stop a running task, and the other hangs if a process dies.
"""

import multiprocessing
import os
import pickle
import signal
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import wait
from typing import Any, Generic, TypeVar

import psutil

from labapp import blas, limits, pretrained_file
from labapp.background import Job, pause_point

Task = TypeVar("Task")
Result = TypeVar("Result")
Progress = Callable[[float], object]  # is told how much is done, from 0 to 1

TRIAL_SECONDS = 0.3  # tasks run in turn for this long, which shows how slow they are
WORTH_SECONDS = 4  # less work than this does not pay for starting processes
REPORT_SECONDS = 0.05  # between a process's reports of progress, and between checks for Cancel
MOST_PROCESSES = 8
PROCESS_BYTES = 150_000_000  # Python and the libraries


def spare_cores() -> int:
    """A job runs beside the window, and leaves it a core. With one core, none is spare."""
    process = psutil.Process()
    has_affinity = hasattr(process, "cpu_affinity")  # macOS has none
    cores = len(process.cpu_affinity()) if has_affinity else os.cpu_count() or 1
    return cores - 1 if cores == 1 or isinstance(threading.current_thread(), Job) else cores


class _TooSlow(Exception):
    """The tasks that are left should go to other processes."""


class Tasks(Generic[Task, Result]):
    """Each task has one BLAS thread wherever it runs, so its result is the same to the last bit."""

    def __init__(
        self,
        function: Callable[[Task, Progress], Result],
        tasks: Sequence[Task],
        bytes_each: int = 0,
    ) -> None:
        """The function and the tasks must be picklable. `bytes_each` is what one task allocates."""
        self._function, self._tasks, self._bytes_each = function, tasks, bytes_each
        self._results: dict[int, Result] = {}
        self._shares: dict[int, float] = {}  # of the tasks that are running

    def run(
        self, progress: Progress, collect: Callable[[int, Result], None] = lambda *_: None
    ) -> list[Result]:
        """`collect` gets each result as it comes, with its task's place. All are returned in order."""
        self._progress, self._collect = progress, collect
        with suppress(_TooSlow):
            self._run_in_turn(may_stop=spare_cores() > 0)
        if self._left():
            # If a process fails, its tasks run here. A task's own error is then raised as usual.
            with suppress(EOFError, OSError, MemoryError):
                self._run_in_processes()
        if self._left():
            self._run_in_turn(may_stop=False)
        return [self._results[place] for place in range(len(self._tasks))]

    def _left(self) -> list[int]:
        return [place for place in range(len(self._tasks)) if place not in self._results]

    def _advance(self, place: int, share: float) -> float:
        self._shares[place] = share
        done = (len(self._results) + sum(self._shares.values())) / len(self._tasks)
        self._progress(done)
        return done

    def _finish(self, place: int, result: Result) -> None:
        self._results[place] = result
        self._advance(place, 0)
        self._collect(place, result)

    def _run_in_turn(self, may_stop: bool) -> None:
        started = time.perf_counter()

        def report(share: float) -> None:
            done, spent = self._advance(place, share), time.perf_counter() - started
            is_slow = spent >= TRIAL_SECONDS and spent * (1 - done) > WORTH_SECONDS * done
            # A task that is well under way is finished first, and so is the last one.
            if may_stop and is_slow and share < 0.5 and len(self._results) < len(self._tasks) - 1:
                raise _TooSlow

        with blas.one_thread():
            for place in self._left():
                pause_point()
                self._finish(place, self._function(self._tasks[place], report))

    def _affordable(self, function_bytes: int) -> int:
        allowed = limits.memory_allowance() - psutil.Process().memory_info().rss
        free = min(allowed, psutil.virtual_memory().available)
        return free // (PROCESS_BYTES + 2 * function_bytes + self._bytes_each)

    def _run_in_processes(self) -> None:
        waiting, function = self._left(), pickle.dumps(self._function, pickle.HIGHEST_PROTOCOL)
        count = min(spare_cores(), MOST_PROCESSES, len(waiting), self._affordable(len(function)))
        context = multiprocessing.get_context("spawn")  # a fork of a program with threads may hang
        processes, pipes = [], []
        running: dict[Any, int] = {}
        try:
            for _ in range(count):
                pause_point()
                ours, theirs = context.Pipe()
                pipes.append(ours)
                process = context.Process(target=_serve, args=(theirs,), daemon=True)
                with theirs:
                    process.start()
                processes.append(process)
            while pipes and (waiting or running):
                pause_point()
                pipe: Any
                for pipe in wait(pipes, REPORT_SECONDS):
                    kind, value = pipe.recv()
                    if kind == "progress":
                        self._advance(running[pipe], value)
                        continue
                    if kind == "started":
                        pipe.send_bytes(
                            pretrained_file.held()
                        )  # a project may be their only source
                        pipe.send_bytes(function)
                    else:
                        self._finish(running.pop(pipe), value)
                    if waiting:
                        running[pipe] = waiting.pop(0)
                        pipe.send(self._tasks[running[pipe]])
        finally:
            self._shares.clear()
            for process in processes:
                process.kill()
            for process in processes:
                process.join()
            for pipe in pipes:
                pipe.close()


def _serve(pipe: Any) -> None:
    """What another process does, until it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to answer
    threading.Thread(target=_end_with_parent, daemon=True).start()
    reported = 0.0

    def report(share: float) -> None:
        nonlocal reported
        if time.perf_counter() - reported > REPORT_SECONDS:
            reported = time.perf_counter()
            pipe.send(("progress", share))

    with suppress(Exception):  # the parent runs the task again, and shows the error
        pipe.send(("started", None))
        pretrained_file.hold(pipe.recv_bytes())
        function = pipe.recv()
        blas.set_threads(1)  # only now has the function loaded NumPy
        while True:
            pipe.send(("result", function(pipe.recv(), report)))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
