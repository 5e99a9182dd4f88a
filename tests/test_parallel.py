import multiprocessing
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from labapp import limits, parallel
from labapp.background import Cancelled, Job
from labapp.parallel import Tasks


def where(task, progress):
    progress(0)
    is_child = multiprocessing.parent_process() is not None
    if task == "dies" and is_child:
        os._exit(1)
    if task == "fails":
        raise ValueError(task)
    while task == "endless":
        progress(0.25)
        time.sleep(0.01)
    return os.getpid()


@pytest.fixture
def eager(monkeypatch):
    monkeypatch.setattr(parallel, "TRIAL_SECONDS", 0)
    monkeypatch.setattr(parallel, "spare_cores", lambda: 2)


def test_quick_tasks_start_no_process(monkeypatch):
    monkeypatch.setattr(parallel, "TRIAL_SECONDS", 600)
    assert Tasks(where, range(3)).run(lambda _: None) == [os.getpid()] * 3


def test_no_process_starts_without_the_memory_for_it(eager):
    tasks = Tasks(where, range(3), bytes_each=limits.memory_allowance())
    assert tasks.run(lambda _: None) == [os.getpid()] * 3


@pytest.mark.slow
def test_the_tasks_of_a_process_that_fails_are_run_here(eager):
    assert os.getpid() not in Tasks(where, range(3)).run(lambda _: None)
    assert Tasks(where, [0, "dies"]).run(lambda _: None)[1] == os.getpid()
    with pytest.raises(ValueError, match="fails"):
        Tasks(where, [0, "fails"]).run(lambda _: None)
    assert not multiprocessing.active_children()


@pytest.mark.slow
def test_cancel_ends_the_processes(eager):
    shares = [0]
    job = Job(lambda: Tasks(where, ["endless"] * 2).run(shares.append))
    while job.is_alive() and shares[-1] < 0.25:
        time.sleep(0.01)
    assert len(multiprocessing.active_children()) == 2
    job.stop()
    with pytest.raises(Cancelled):
        job.result()
    assert not multiprocessing.active_children()


@pytest.mark.slow
@pytest.mark.skipif(not parallel.spare_cores(), reason="needs two cores")
def test_no_process_outlives_a_killed_command():
    words = ["-m", "labapp", "train", "iris", "--folds", "2", "--epochs", "9000000"]
    with subprocess.Popen([sys.executable, *words], cwd=Path(__file__).parents[1]) as command:
        children = []
        while command.poll() is None and sum(sum(c.cpu_times()[:2]) > 2 for c in children) < 2:
            time.sleep(0.1)
            children = psutil.Process(command.pid).children(recursive=True)
        assert command.poll() is None
        command.kill()

    def is_alive(child):
        try:
            return child.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 30
    while (left := [*filter(is_alive, children)]) and time.monotonic() < deadline:
        time.sleep(0.05)
    for child in left:
        child.kill()
    assert not left
