import tracemalloc

import numpy as np
import pytest

from labapp.data.samples import SAMPLES
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.table import make_table
from labapp.tasks import task_of
from labapp.tasks.baselines import COMMONEST, LINEAR, MEAN, NEAREST, RIDGES
from labapp.tasks.scoring import baselines


def penguins(target):
    table, _ = SAMPLES["penguins"].load()
    choice = TableChoice.proposed(table, target)
    return TableDataset.fit(table, choice, 0, False)


def noise(rows, width, classes=0):
    random = np.random.default_rng(0)
    data = {f"x{i}": random.integers(50, size=rows) for i in range(width)}
    data["y"] = random.integers(classes, size=rows) if classes else data["x0"] + data["x1"]
    task = "classification" if classes else "regression"
    choice = TableChoice(target="y", task=task, features=tuple(data)[:-1])
    return TableDataset.fit(make_table("noise", data), choice, 0, False)


@pytest.mark.parametrize("target", ["species", "body_mass_g"])
def test_working_in_pieces_changes_nothing(target, monkeypatch):
    dataset = penguins(target)
    whole = baselines(task_of(dataset), dataset.split.held_out)
    monkeypatch.setattr("labapp.tasks.baselines.VALUES_AT_ONCE", 100)
    for name, each in baselines(task_of(dataset), dataset.split.held_out).items():
        assert each.values == pytest.approx(whole[name].values, abs=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("classes", [0, 200])
def test_memory_does_not_grow_with_the_training_rows(classes):
    dataset = noise(300_000, 40, classes)
    tracemalloc.start()
    baselines(task_of(dataset), dataset.split.held_out[:100])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 80e6


@pytest.mark.slow
@pytest.mark.parametrize("case", ["species", "sex", "island", "body_mass_g", "wide"])
def test_they_agree_with_scikit_learn(case):
    pytest.importorskip("sklearn")
    from sklearn.dummy import DummyClassifier, DummyRegressor
    from sklearn.linear_model import LogisticRegression, Ridge
    from sklearn.neighbors import NearestCentroid

    dataset = noise(40, 60) if case == "wide" else penguins(case)
    train, held_out = dataset.split.train, dataset.split.held_out
    # The lab chooses its penalty by cross-validation, so it must match the peer at one of them.
    peers = {MEAN: [DummyRegressor()], LINEAR: [Ridge(max(each, 1e-6)) for each in RIDGES]}
    if dataset.classes:
        peers = {COMMONEST: [DummyClassifier()], NEAREST: [NearestCentroid()]}
        peers[LINEAR] = [LogisticRegression()]
    X, answers = dataset.inputs(train).astype(float), dataset.answers[train]
    for name, ours in baselines(task_of(dataset), held_out).items():
        guesses = [peer.fit(X, answers).predict(dataset.inputs(held_out)) for peer in peers[name]]
        theirs = min(guesses, key=lambda each: np.abs(each - ours.guesses).max())
        if dataset.classes:
            assert np.mean(ours.guesses == theirs) >= (0.98 if name == LINEAR else 1)
        else:
            assert ours.guesses == pytest.approx(theirs, abs=0.01 * ours.answers.std())
