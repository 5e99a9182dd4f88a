import time

import pytest

from labapp.background import Job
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
