import csv
import gc
import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from labapp.data.kinds import proposed
from labapp.data.tables.reading import read_text
from labapp.data.tables.table import ReadOptions
from labapp.errors import LabError
from labapp.project import lab_file
from labapp.project.experiments.recording import MOST_POINTS, dataset_of, record, restored
from labapp.project.experiments.run_table import run_table, runs_csv
from labapp.project.experiments.runs import RunLog
from labapp.project.work import Work


def trained(work, steps=40, **settings):
    work = work.edited(work.project.changed(training=work.project.training.changed(**settings)))
    trainer = work.trainer()
    trainer.run(steps)
    return work.advanced(trainer.checkpoint())


def log_of(*works):
    log = RunLog()
    for work in works:
        log = log.with_latest(record(work))
    return log.scored()


def own_data():
    text = "x,y,kind\n" + "".join(f"{n % 7},{n % 5}.5,{'ab'[n % 2]}\n" for n in range(60))
    table = read_text(text, "mine", ReadOptions())
    return Work.start(table, proposed(table))


def assert_same_weights(one, other):
    assert np.array_equal(one.network().parameters, other.network().parameters)


@pytest.mark.parametrize("sample", ["penguins", "mnist", "names"])
@pytest.mark.slow
def test_a_run_comes_back_from_a_file_with_or_without_its_weights(sample, tmp_path):
    work = trained(trained(Work.of_sample(sample), 3), 4, learning_rate=0.002)
    lab_file.save(replace(own_data(), runs=log_of(work)), tmp_path / "a.lab")
    opened = lab_file.load(tmp_path / "a.lab")
    (run,) = opened.runs.runs
    assert run.score.low <= run.score.value <= run.score.high
    assert run.facts.metric is work.task.metric
    dataset = dataset_of(run, opened)
    for each in (run, replace(run, weights=None)):
        back = restored(each, dataset)
        assert (back.project, back.run_id) == (work.project, work.run_id)
        assert_same_weights(back, work)


def test_a_run_on_own_data_needs_that_data(tmp_path):
    gc.collect()  # or an earlier test's copy of the same data could be found
    work, penguins = trained(own_data()), Work.of_sample()
    (run,) = log_of(work).runs
    assert dataset_of(run, penguins).source is work.dataset.source
    lab_file.save(work, tmp_path / "a.lab")
    del work
    gc.collect()
    with pytest.raises(LabError, match="no longer holds"):
        dataset_of(run, penguins)
    for again in (own_data(), lab_file.load(tmp_path / "a.lab")):
        assert dataset_of(run, again) is again.dataset


def test_only_pinned_runs_and_the_latest_five_keep_weights():
    work = Work.of_sample()
    log = log_of(trained(work, 5000, epochs=300))
    assert len(log.runs[0].points) <= MOST_POINTS
    assert log.runs[0].curve("epoch")[[0, -1]].tolist() == [0, 300]
    log = log.with_changed(log.runs[0].with_facts(pinned=True))
    for _ in range(7):
        log = log.with_latest(record(trained(work.reset(), 1)))
    assert [run.facts.number for run in log.runs if run.weights] == [1, 4, 5, 6, 7, 8]


def test_the_table_has_just_what_differs_and_marks_other_rows():
    work = Work.of_sample()
    first, second = trained(work), trained(work.reset(), learning_rate=0.5)
    table = run_table(log_of(first, second).runs, scrolls=True)
    assert table.headings[3:-3] == ["Learning rate", "Notes", "Balanced accuracy", "F1"]
    assert table.rows[1][3].number == 0.5
    reseeded = trained(Work.of_sample(seed=1))
    log = log_of(trained(own_data()), reseeded, first)
    notes = run_table(log.runs).headings.index("Notes")
    assert [row[notes].text.split(",")[0] for row in run_table(log.runs).rows] == [
        "not comparable: other data",
        "not comparable: other split",
        "unfinished",
    ]
    log = log.with_changed(log.runs[0].with_facts(name="=1+1"))
    rows = list(csv.DictReader(io.StringIO(runs_csv(log.runs))))
    assert rows[0]["Run"] == "'=1+1"
    assert float(rows[2]["Held-out score"]) == log.runs[2].score.value


@pytest.mark.parametrize(
    "damage", [{"id": "0" * 32}, {"changes": []}, {"number": 9}, {"layer_names": {"x": "X"}}]
)
def test_a_damaged_record_is_refused(damage, tmp_path):
    work, path = trained(Work.of_sample()), tmp_path / "a.lab"
    lab_file.save(replace(work, runs=log_of(work)), path)
    with zipfile.ZipFile(path) as archive:
        described, arrays = json.loads(archive.read("project.json")), archive.read("arrays.npz")
    described["runs"]["runs"][0] |= damage
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("project.json", json.dumps(described))
        archive.writestr("arrays.npz", arrays)
    with pytest.raises(LabError, match="damaged"):
        lab_file.load(path)


def test_a_restored_run_trains_on_with_a_fresh_optimizer_and_can_be_trained_again():
    work = trained(Work.of_sample(), 200, optimizer="adam", learning_rate=0.01)
    log = log_of(work)
    assert not any(name.startswith("memory/") for name in log.runs[0].weights.arrays)
    for _ in range(2):
        work = trained(restored(log.runs[0], work.dataset), 30)
        log = log.with_latest(record(work)).scored()
    (run,) = log.runs
    assert (run.facts.step, work.checkpoint.updates, run.facts.edited_at) == (260, 30, None)
    assert run.score.value > 0.95
    assert_same_weights(restored(replace(run, weights=None), work.dataset), work)
