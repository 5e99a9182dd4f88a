import threading

import pytest

from labapp import background
from labapp.background import Cancelled, Job, gate, pause_point, report_progress, stop_all_jobs


@pytest.fixture(autouse=True)
def holds_last(monkeypatch):
    monkeypatch.setattr(background, "LONGEST_HOLD", 3600)


def for_ever():
    while True:
        pause_point(0.001)


def test_a_job_hands_over_its_result_or_its_error():
    assert Job(lambda: 6 * 7).result() == 42
    with pytest.raises(ZeroDivisionError):
        Job(lambda: 1 / 0).result()


def test_progress_is_reported_to_the_job():
    job = Job(lambda: report_progress(0.25))
    job.result()
    assert job.progress == 0.25


def test_the_gate_stays_closed_until_its_last_holder_leaves():
    passed = threading.Event()
    with gate.held():
        with gate.held():
            job = Job(lambda: (pause_point(), passed.set()))
        assert not passed.wait(0.05)
    job.result()
    assert passed.is_set()


def test_the_gate_does_not_hold_up_other_threads():
    with gate.held():
        assert pause_point(3600) is None


def test_stopping_wakes_jobs_at_the_gate_and_jobs_that_sleep():
    with gate.held():
        jobs = [Job(for_ever), Job(lambda: pause_point(3600))]
        stop_all_jobs()
    for job in jobs:
        with pytest.raises(Cancelled):
            job.result()


def test_a_holder_that_waits_for_a_job_does_not_deadlock(monkeypatch):
    monkeypatch.setattr(background, "LONGEST_HOLD", 0.01)
    with gate.held():
        assert Job(lambda: pause_point() or "done").result() == "done"
