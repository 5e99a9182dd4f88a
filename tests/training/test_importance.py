import numpy as np

from labapp.data.tables.choice import TableChoice
from labapp.data.tables.table import make_table
from labapp.project.work import Work
from labapp.training.probing import REPEATS, permutation_importance
from tests.training.runs import trained, with_settings


def test_only_the_telling_feature_matters_and_its_one_hot_inputs_move_together():
    random = np.random.default_rng(0)
    colour = random.integers(3, size=300)
    cells = {
        "noise": random.normal(size=300),
        "colour": [("red", "green", "blue")[each] for each in colour],
        "y": [("hot", "mild", "cold")[each] for each in colour],
    }
    table = make_table("colours", cells)
    choice = TableChoice.proposed(table, "y").with_features(table, set(cells))
    work = trained(with_settings(Work.start(table, choice), epochs=30))
    network, seen = work.network(), []
    predict = network.predict
    network.predict = lambda X: seen.append(X.copy()) or predict(X)

    noise, telling = permutation_importance(network, work.task, work.dataset.split.held_out)

    assert np.abs(noise).max() < 0.03
    assert abs(telling.mean() - 2 / 3) < 0.1
    assert len(telling) == REPEATS and telling.std() > 0
    assert all((X[:, 1:].sum(axis=1) == 1).all() for X in seen)
