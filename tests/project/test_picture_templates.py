import numpy as np
import pytest

from labapp.errors import LabError
from labapp.project import lab_file
from labapp.project.work import Work
from tests.tools.noise import noisy_bands


def trained(work, steps=np.inf, **settings):
    work = work.edited(work.project.changed(training=work.project.training.changed(**settings)))
    trainer = work.trainer()
    trainer.run(steps)
    return work.at(trainer.checkpoint())


def statistics(work):
    return [work.checkpoint.weights["batchnorm1"][name].tolist() for name in ("mean", "variance")]


def test_the_digit_networks_are_those_of_the_course():
    digits = Work.of_sample("mnist")
    assert digits.with_template("mnist-mlp").analysis.parameters == 266_610
    lenet = digits.with_template("lenet")
    assert (lenet.analysis.parameters, len(lenet.project.graph.layers)) == (63_802, 10)
    assert lenet.analysis.stages["convolution2"].work == 10 * 10 * 16 * 5 * 5 * 6


@pytest.mark.parametrize("template", ["starter", "linear", "mnist-mlp", "lenet", "residual"])
def test_each_learns_from_twenty_pictures(template):
    work = noisy_bands((12, 15, 3), 30, template)
    assert work.analysis.problems == []
    assert trained(work).checkpoint.history["held_out_score"][-1] == 1


@pytest.mark.parametrize("shape", [(4, 4, 1), (8, 8, 1), (33, 33, 3), (8, 128, 1), (128, 128, 3)])
def test_the_starter_stays_small_at_any_size(shape):
    analysis = noisy_bands(shape, 20).analysis
    assert analysis.problems == []
    assert analysis.parameters < 20_000 and analysis.work < 3_000_000


def test_a_template_refuses_data_that_it_does_not_suit():
    with pytest.raises(LabError, match="LeNet template is for pictures, not for tables"):
        Work.of_sample().with_template("lenet")
    with pytest.raises(LabError, match="is for tables, not for pictures"):
        noisy_bands((8, 8, 1), 20, "basis")
    with pytest.raises(LabError, match="at least 12×12"):
        noisy_bands((8, 8, 1), 20, "lenet")


def test_running_statistics_are_saved_and_resumed_but_are_not_parameters(tmp_path):
    start = noisy_bands((8, 8, 1), 60, "residual")
    assert start.analysis.stages["batchnorm1"].parameters == 2 * 12
    lab_file.save(trained(start, steps=4), tmp_path / "half.lab")
    resumed = trained(lab_file.load(tmp_path / "half.lab"), steps=4)
    assert statistics(resumed) == statistics(trained(start, steps=8)) != statistics(start)


def test_the_best_epoch_comes_back_with_its_own_statistics():
    start = noisy_bands((8, 8, 1), 60, "residual")
    good = trained(start, keep_best=True, schedule="constant", epochs=8)
    wrecked = trained(good, learning_rate=100, epochs=9)
    assert wrecked.checkpoint.epoch == 9
    assert statistics(wrecked) == statistics(good) != statistics(start)


def test_a_frozen_layer_keeps_its_statistics_and_a_prediction_stands_alone():
    work = trained(noisy_bands((8, 8, 1), 60, "residual"), steps=5)
    graph = work.project.graph
    graph = graph.with_layer("batchnorm1", graph.layers["batchnorm1"].changed(frozen=True))
    assert statistics(trained(work.edited(work.project.changed(graph=graph)), 5)) == statistics(
        work
    )
    network, X = work.network(), work.dataset.inputs(np.arange(9))
    np.testing.assert_allclose(network.predict(X[:1]), network.predict(X)[:1], atol=1e-5)


def test_a_long_epoch_has_points_along_the_way_however_it_is_paused():
    work = noisy_bands((4, 4, 1), 30_000, "linear")
    history = trained(work, epochs=1).checkpoint.history
    np.testing.assert_allclose(history["epoch"], np.arange(9) / 8, atol=0.01)
    assert (
        trained(trained(work, steps=100, epochs=1)).checkpoint.history.tobytes()
        == history.tobytes()
    )


@pytest.mark.slow
@pytest.mark.parametrize(("template", "least"), [("mnist-mlp", 0.982), ("lenet", 0.992)])
def test_accuracy_on_the_ten_thousand_test_digits(template, least):
    work = trained(Work.of_sample("mnist").with_template(template))
    assert len(work.dataset.split.held_out) == 10_000 and work.checkpoint.epoch <= 10
    assert work.checkpoint.history["held_out_score"][-1] >= least
