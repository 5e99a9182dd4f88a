import numpy as np
import pytest

from labapp.data.choice import Options
from labapp.data.kinds import findings, fit_dataset
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.table import make_table
from labapp.errors import LabError
from labapp.tasks import task_of
from labapp.tasks.baselines import LINEAR
from labapp.tasks.regression import MAE, R2

X = np.random.default_rng(0).normal(size=200)
IN_ORDER = {"method": "order", "held_out": 0.25}


def fitted(y, log_target=True):
    table = make_table("t", {"x": X, "y": y})
    choice = TableChoice(target="y", task="regression", features=("x",), split=IN_ORDER)
    choice = choice.changed(limit_outliers=False)
    return fit_dataset(table, choice.with_options(table, Options(log_target=log_target)), 0)


def test_mae_is_the_mean_distance():
    task = task_of(fitted(X, False))
    assert MAE.value(task.predictions(np.arange(2), X[:2] + np.array([1, -3]))) == pytest.approx(2)


@pytest.mark.parametrize(
    "y, shift", [(np.exp(X), 0), (np.floor(3 * np.exp(X)), 1), (np.floor(np.exp(X)) / 500, 0.001)]
)
def test_the_network_learns_the_logarithm_and_answers_in_own_units(y, shift):
    task = task_of(fitted(y))
    logs = np.log(y + shift)
    T = task.encode(y)
    np.testing.assert_allclose(T[:, 0], (logs - logs[:150].mean()) / logs[:150].std(), atol=1e-5)
    np.testing.assert_allclose(task.decode(T), y, rtol=1e-5, atol=1e-6)


def test_held_out_answers_do_not_decide_the_logarithm():
    y = np.append(np.exp(X[:-2]), [0, -5])
    task = task_of(fitted(y))
    assert task.target == fitted(np.exp(X)).target and np.isfinite(task.encode(y)).all()


def test_one_odd_row_cannot_get_an_enormous_prediction():
    table = make_table("t", {"x": X, "y": np.exp(X / 2)})
    dataset = fit_dataset(table, TableChoice.proposed(table, "y").changed(log_target=True), 0)
    largest = dataset.answers[dataset.split.train].max()
    assert task_of(dataset).decode(np.array([40.0])) == pytest.approx(2 * largest)


def test_it_is_refused_with_a_reason():
    with pytest.raises(LabError, match="no logarithm"):
        fitted(X)
    table = make_table("t", {"x": X, "y": X > 0})
    with pytest.raises(LabError, match="read as classes"):
        TableChoice.proposed(table, "y").with_options(table, Options(log_target=True))


@pytest.mark.parametrize("y", [np.exp(X), X + 4])
def test_the_linear_baseline_takes_the_scale_that_suits_it(y):
    task = task_of(fitted(y))
    rows = task.dataset.split.held_out
    assert R2.value(task.predictions(rows, task.baselines(rows)[LINEAR])) > 0.9999


@pytest.mark.parametrize("y, is_suggested", [(np.exp(X), 1), (X + 9, 0), (np.exp(X) - 1, 0)])
def test_it_is_suggested_for_a_skewed_target(y, is_suggested):
    fixes = [each.fixed for each in findings(fitted(y, False)) if each.fixed]
    assert sum(each.log_target for each in fixes) == is_suggested
