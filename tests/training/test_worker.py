import threading
import time
from itertools import count

import pytest

from labapp.background import Cancelled, Job, pause_point
from labapp.engine.network import Network
from labapp.errors import LabError
from labapp.training.worker import Worker
from tests.training.runs import assert_same_run, short_run, trained, with_settings


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def test_a_change_at_any_moment_is_logged_so_that_the_run_can_be_repeated():
    work = short_run(epochs=1_000_000)
    worker = Worker(work.trainer)
    job = Job(worker.run)
    try:
        wait_until(lambda: worker.newest)
        worker.settings = work.project.training.changed(learning_rate=0.001)
        wait_until(lambda: len(worker.newest.changes) == 2)
    finally:
        job.stop()
        job.join()
    changed_at = worker.newest.changes[1].step
    again = with_settings(trained(work, steps=changed_at), learning_rate=0.001)
    assert_same_run(work.at(worker.newest), trained(again, steps=worker.newest.step - changed_at))


def test_an_error_is_handed_over():
    def refuse():
        raise LabError("No rows.")

    worker = Worker(refuse)
    with pytest.raises(LabError, match="No rows"):
        Job(worker.run).result()
    assert worker.newest is None


@pytest.mark.parametrize("stopped_at", [1, 2, 5, 11, 12])
def test_a_stop_in_the_middle_of_scoring_does_not_change_the_run(monkeypatch, stopped_at):
    work = short_run(keep_best=True)
    whole, scores, calls = trained(work), Network.scores, count(1)

    def stopping_scores(*arguments):
        if next(calls) == stopped_at:
            threading.current_thread().stop()
            pause_point()
        return scores(*arguments)

    monkeypatch.setattr(Network, "scores", stopping_scores)
    monkeypatch.setattr("labapp.training.worker.FRAME", 0)
    worker = Worker(work.trainer)
    with pytest.raises(Cancelled):
        Job(worker.run).result()
    assert_same_run(trained(work.at(worker.newest or work.checkpoint)), whole)
