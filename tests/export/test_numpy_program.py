import numpy as np
import pytest

from labapp.data.pictures.augment import Augmentation
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.table import make_table
from labapp.engine.activations import ACTIVATIONS
from labapp.engine.initialisation import INITIALISATION_LABELS
from labapp.engine.layers import Activation, Basis, BatchNormalisation, Dense, Dropout, Flatten
from labapp.errors import LabError
from labapp.export import bundle
from labapp.project.work import Work
from tests.export.projects import chained, started, stirred, trained_with
from tests.export.running import (
    TRAININGS,
    assert_close,
    assert_script_agrees,
    assert_trains_alike,
    run_script,
)


@pytest.mark.parametrize("data", ["table", "regression", "awkward"])
def test_it_predicts_as_the_lab_does_from_unscaled_examples(data, tmp_path):
    hidden = (
        Basis(sines=True, bumps=3),
        Dense(off=(1, 99)),
        Dropout(),
        Activation(activation="gelu"),
    )
    assert_script_agrees(stirred(chained(data, *hidden)), "numpy", tmp_path)


@pytest.mark.parametrize("settings", TRAININGS, ids=str)
def test_it_trains_as_the_lab_does(settings, tmp_path):
    frozen = Dense(frozen=True, activation="tanh"), BatchNormalisation(frozen=True)
    work = chained("table", Dense(off=(2,), bias=False), BatchNormalisation(momentum=0.3), *frozen)
    work = trained_with(work, **{"batch_size": None, "epochs": 6} | settings)
    assert_trains_alike(stirred(work), "numpy", tmp_path)


@pytest.mark.parametrize("bend", ACTIVATIONS)
@pytest.mark.parametrize(
    ("data", "function"),
    [("two classes", "sigmoid"), ("two classes", "sigmoid-squared"), ("regression", "linear")],
)
def test_every_slope_and_loss_is_the_labs(bend, data, function, tmp_path):
    hidden = (
        Dense(activation=bend, bias=False),
        Dense(activation="none"),
        Activation(activation=bend),
    )
    work = chained(data, *hidden, function=function)
    work = trained_with(work, batch_size=None, epochs=3, optimizer="sgd", learning_rate=0.3)
    assert_trains_alike(stirred(work), "numpy", tmp_path)


def test_the_gradient_through_dropout_matches_finite_differences(tmp_path):
    work = chained("table", Dense(activation="tanh"), Dropout(rate=0.5))
    script = run_script(work, "numpy", tmp_path, afresh=True)
    X, answers = script["load"]("train")
    luck = script["random"].bit_generator.state

    def backpropagated(nudge):
        script["random"].bit_generator.state = luck
        script["W1"][0, 0] += nudge
        return script["backpropagate"](X, script["targets"](answers))

    slope = backpropagated(0)[1][0][0, 0] - script["L2"] * script["W1"][0, 0]
    above, below = backpropagated(1e-5)[0], backpropagated(-2e-5)[0]
    assert slope == pytest.approx((above - below) / 2e-5, rel=1e-4)


@pytest.mark.parametrize("method", INITIALISATION_LABELS)
def test_fresh_weights_are_drawn_like_the_labs(method, tmp_path):
    work = trained_with(
        chained("table", Dense(units=400, initialisation=method, frozen=True)), epochs=1
    )
    drawn, ours = run_script(work, "numpy", tmp_path, True)["W1"], work.checkpoint.weights["dense1"]
    assert np.abs(drawn).mean() == pytest.approx(np.abs(ours["W"]).mean(), rel=0.1)


def test_penguins_train_afresh(tmp_path):
    assert run_script(Work.of_sample(), "numpy", tmp_path, afresh=True)["accuracy"] > 0.95


def test_pictures_are_varied_in_training_only(tmp_path):
    work = chained("pictures", Flatten(), Dense())
    changes = Augmentation(shift=1, rotate=10, flip=True, noise=0.01)
    work = trained_with(work.with_data(work.project.data.changed(augmentation=changes)), epochs=1)
    assert_script_agrees(stirred(work), "numpy", tmp_path)
    script = run_script(work, "numpy", tmp_path, afresh=True)
    dots = np.zeros((50, 14, 12, 3), np.float32)
    dots[:, 6:8, 5:7] = 1
    varied = script["varied"](dots) > 0.5
    assert varied.sum() == varied[:, 5:9, 4:8].sum() > 0.8 * dots.sum()
    assert (varied != dots).any()


def test_a_wide_table_keeps_its_features_in_a_file(tmp_path):
    random = np.random.default_rng(0)
    columns = {f"x{n}": random.normal(size=20) for n in range(200)}
    table = make_table("wide", columns | {"kind": ["a", "b"] * 10})
    work = Work.start(table, TableChoice(target="kind", task="classification", features=[*columns]))
    assert_script_agrees(work, "numpy", tmp_path)
    assert len(bundle.program(work, "numpy", "wide", False).script_lines()) < 200


def test_with_no_data_it_works_one_typed_example(tmp_path):
    work = stirred(Work.of_sample("by-hand"))
    script = run_script(work, "numpy", tmp_path)
    assert_close(script["Y"], work.network().predict(work.dataset.first_example().inputs))
    with pytest.raises(LabError, match="nothing to train on"):
        run_script(work, "numpy", tmp_path, afresh=True)


def test_a_network_that_is_not_dense_is_told_why():
    with pytest.raises(LabError, match="Convolution 1 cannot be exported to NumPy"):
        bundle.program(started("pictures"), "numpy", "net", False)
    with pytest.raises(LabError, match="a Flatten card must come before it"):
        bundle.program(chained("pictures", BatchNormalisation(), Flatten()), "numpy", "net", False)
    with pytest.raises(LabError, match="must come before"):
        bundle.program(chained("table", Dense(), Basis()), "numpy", "net", False)
