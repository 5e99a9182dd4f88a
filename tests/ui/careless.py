"""Trains the largest network that a 4 GB computer is allowed, and pauses, resets, saves and quits.

python -m tests.ui.careless weights    or `batch`, for the most values in a step (Linux only)
"""

import json
import os
import resource
import sys
import time
from bisect import bisect_left
from pathlib import Path
from tempfile import TemporaryDirectory

from labapp import limits
from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import Graph
from labapp.engine.layers import Convolution, Dense, Flatten, Pooling
from labapp.errors import LabError
from labapp.project import lab_file
from labapp.project.work import Work
from labapp.training.timeline import FEWEST_CHECKPOINTS
from labapp.training.trainer import require_trainable
from tests.benchmarks.watching import idle, opened_window, train_flat_out

ALLOWANCE, CAP = 2 * 10**9, 3 * 10**9  # the system keeps the last gigabyte


def many_weights(work, size):
    graph = Graph.chain(*[Dense(units=size)] * 4, LAST_DENSE)
    training = work.project.training.changed(epochs=1000, optimizer="adam", learning_rate=1e-4)
    return work.project.changed(graph=graph, training=training)


def large_batch(work, size):
    hidden = Convolution(filters=128, padding=1), Pooling(), Pooling(), Flatten()
    training = work.project.training.changed(epochs=1000, batch_size=size)
    return work.project.changed(graph=Graph.chain(*hidden, LAST_DENSE), training=training)


DESIGNS = {"weights": ("iris", many_weights), "batch": ("shapes", large_batch)}


def largest(sample, design):
    work = Work.of_sample(sample)

    def is_refused(size):
        project = design(work, size)
        try:
            plan = Work(project, work.dataset).analysis.plan()
            require_trainable(plan, work.dataset, project.training)
        except LabError:
            return True
        return False

    sizes = range(1, 4097)
    return work.edited(design(work, sizes[bisect_left(sizes, True, key=is_refused) - 1]))


def be_careless(window, work, path):
    """Returns how long each command held the window, in seconds of the clock and of the CPU."""
    document, runner, times = window.document, window.runner, {}

    def train(checkpoints):
        train_flat_out(window)
        seen = {document.work.checkpoint.step}
        while len(seen) <= checkpoints:
            assert runner.is_running, f"training ended: {window.status.message.text()}"
            idle(0.05)
            seen.add(document.work.checkpoint.step)

    def timed(name, command):
        started = time.perf_counter(), time.process_time()
        command()
        idle(0)
        times[name] = time.perf_counter() - started[0], time.process_time() - started[1]

    # The weights fill the memory once every checkpoint is kept, and a batch does in its first step.
    steps = FEWEST_CHECKPOINTS if work.analysis.parameters > 10**6 else 1
    document.open(work, None)
    del work
    window.autosave.timer.start()
    train(steps)
    timed("Reset", runner.reset)  # Undo keeps that run, beside the next
    train(steps)
    timed("Pause", runner.pause)
    timed("Save", lambda: window.files.save_to(path))
    assert not document.is_modified, "it was not saved"
    step = document.work.checkpoint.step
    train_flat_out(window)
    idle(0.5)
    window.files.may_discard = lambda: runner.pause() or True  # Don't save
    timed("Quit", window.close)
    assert not window.isVisible()
    return times, step


def main(design):
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))
    limits.memory_allowance = lambda: ALLOWANCE
    errors = []
    sys.excepthook = lambda *raised: (errors.append(raised[0]), sys.__excepthook__(*raised))
    with TemporaryDirectory() as folder:
        os.environ.update(XDG_DATA_HOME=folder, XDG_CONFIG_HOME=folder)
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        with opened_window() as window:
            path = Path(folder, "large.lab")
            times, step = be_careless(window, largest(*DESIGNS[design]), path)
            work = window.document.work
            size = {
                "parameters": work.analysis.parameters,
                "batch": work.project.training.batch_size,
            }
            most = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000
        assert lab_file.load(path).checkpoint.step == step
    times = {name: [round(each, 2) for each in both] for name, both in times.items()}
    print(json.dumps(size | {"most MB": most, "seconds, by the clock and of CPU": times}))
    return len(errors)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
