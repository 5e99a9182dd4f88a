"""Whatever Save writes opens again on the same computer, and neither doubles the memory in use."""

import io
import json
import tracemalloc
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import Graph
from labapp.engine.layers import Dense
from labapp.errors import LabError
from labapp.project import lab_file
from labapp.project.experiments.recording import record, restored
from labapp.project.experiments.runs import RunLog
from labapp.project.saved_run import pack_run, under
from tests.project.experiments.test_runs import own_data
from tests.project.test_lab_file import rewrite
from tests.training.runs import assert_same_run, short_run, trained, with_settings

RUNS, UNITS = 8, 700
WEIGHTS = 4 * UNITS**2  # bytes, about
PROJECT = (RUNS + 2) * WEIGHTS  # the open run also has Adam's two memories


@pytest.fixture(scope="module")
def pinned_runs():
    """Not on a sample, as reading one again takes more memory than these weights do."""
    work, log = with_settings(own_data(), optimizer="adam"), RunLog()
    work = work.edited(
        work.project.changed(graph=Graph.chain(*[Dense(units=UNITS)] * 2, LAST_DENSE))
    )
    for steps in range(1, RUNS + 1):
        work = trained(work.reset(), steps=steps)
        log = log.with_latest(record(work).with_facts(pinned=True))
    return replace(work, runs=log.scored())


def peak_of(action):
    tracemalloc.start()
    try:
        return action(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def assert_whole(opened, work):
    assert_same_run(opened, work)
    for ours, theirs in zip(opened.runs.runs, work.runs.runs, strict=True):
        np.testing.assert_equal(ours.weights.arrays, theirs.weights.arrays)


def test_weights_are_streamed_and_stored_once(pinned_runs, tmp_path):
    path = tmp_path / "a.lab"
    assert peak_of(lambda: lab_file.save(pinned_runs, path))[1] < PROJECT / 5
    assert path.stat().st_size == pytest.approx(PROJECT, rel=0.05)
    opened, peak = peak_of(lambda: lab_file.load(path))
    assert peak < 1.2 * PROJECT
    assert_whole(opened, pinned_runs)


def test_pinned_runs_that_do_not_fit_in_memory_wait_on_the_disk(pinned_runs, tmp_path, monkeypatch):
    monkeypatch.setattr("labapp.limits.memory_allowance", lambda: 4 * WEIGHTS)
    lab_file.save(pinned_runs, path := tmp_path / "a.lab")
    opened, peak = peak_of(lambda: lab_file.load(path))
    assert peak < PROJECT / 2
    lab_file.save(opened, path)
    assert_whole(lab_file.load(path), pinned_runs)
    assert restored(opened.runs.runs[2], opened.dataset).checkpoint.step == 3


def test_what_would_not_open_again_is_not_saved(pinned_runs, tmp_path, monkeypatch):
    (path := tmp_path / "a.lab").write_text("the old file")
    monkeypatch.setattr("labapp.limits.memory_allowance", lambda: 2 * WEIGHTS)
    with pytest.raises(LabError, match=r"a\.lab was not saved, as it would not open again"):
        lab_file.save(pinned_runs, path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("the old file", [path])


def test_a_format_1_file_larger_than_memory_opens(pinned_runs, tmp_path, monkeypatch):
    def as_format_1(described, arrays):
        arrays |= {name: arrays[first] for name, first in described.pop("copies").items()}
        memory = {n: a for n, a in pack_run(pinned_runs.newest)[1].items() if "memory/" in n}
        for id, saved in described["runs"]["weights"].items():
            arrays |= under(f"runs/{id}/checkpoint", memory)
            saved["updates"] = saved["step"]
        described["format"] = 1

    lab_file.save(pinned_runs, path := tmp_path / "a.lab")
    rewrite(path, as_format_1)
    monkeypatch.setattr("labapp.limits.memory_allowance", lambda: 1.1 * PROJECT)
    opened, peak = peak_of(lambda: lab_file.load(path))
    assert peak < 1.2 * PROJECT < path.stat().st_size / 2
    assert_whole(opened, pinned_runs)
    monkeypatch.undo()  # training needs more room than opening
    assert trained(restored(opened.runs.runs[0], opened.dataset), steps=1).checkpoint.updates == 1


def test_a_zip_bomb_is_refused(tmp_path, monkeypatch):
    with zipfile.ZipFile(io.BytesIO(lab_file.as_bytes(short_run()))) as archive:
        described = json.loads(archive.read("project.json"))
    with zipfile.ZipFile(path := tmp_path / "a.lab", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("project.json", json.dumps(described))
        archive.writestr("arrays.npz", bytes(10**6))
    monkeypatch.setattr("labapp.limits.UNPACKED_BYTES", 10**5)
    with pytest.raises(LabError, match=r"a\.lab unpacks to"):
        lab_file.load(path)


@pytest.mark.parametrize("error", [MemoryError(), ValueError("no\nmore")])
def test_a_save_that_fails_is_a_message(error, tmp_path, monkeypatch):
    def fail(*_):
        raise error

    monkeypatch.setattr("labapp.project.array_archive.write_arrays", fail)
    with pytest.raises(LabError, match=r"^a\.lab could not be saved: .*\.$"):
        lab_file.save(short_run(), tmp_path / "a.lab")
    assert not list(tmp_path.iterdir())
