from dataclasses import replace

import numpy as np
import pytest

from labapp.data.kinds import findings
from labapp.data.pictures.choice import PictureChoice
from labapp.data.pictures.pictures import Pictures
from labapp.data.split import SplitChoice
from labapp.data.tables.cells import cell_texts
from labapp.engine.graph import Graph
from labapp.engine.halves import code_of, decoder_of, encoder_of
from labapp.engine.layers import Dense, Flatten
from labapp.project.work import Work
from labapp.tasks.reconstruction import PCA, flat_inputs, principal_components
from labapp.tasks.scoring import baselines, evaluate


def speckles(count=40, side=4, labels=None):
    pixels = np.random.default_rng(0).integers(0, 256, (count, side, side, 1), np.uint8)
    labels = np.arange(count) % 2 if labels is None else labels
    classes = ("a", "b") if labels.max() >= 0 else ()
    return Pictures("speckles", pixels, labels.astype(np.int32), classes)


def rebuilding(pictures, **changes):
    split = SplitChoice(held_out_from=pictures.rows * 3 // 4)
    return Work.start(pictures, PictureChoice(task="reconstruction", split=split, **changes))


def rebuilding_sample(name, **changes):
    work = Work.of_sample(name)
    choice = work.project.data
    if not isinstance(choice, PictureChoice):
        choice = choice.reconstructing(work.dataset.source)
    return work.with_data(choice.changed(task="reconstruction", **changes))


def with_code_of(work, units):
    graph, id = work.project.graph, code_of(work.plan).id
    return work.project.changed(graph=graph.with_layer(id, graph.layers[id].changed(units=units)))


def trained(work, steps):
    trainer = work.trainer()
    trainer.run(steps)
    return work.advanced(trainer.checkpoint())


@pytest.mark.parametrize("labels", [np.arange(40) // 9 % 2, np.full(40, -1)])
def test_labels_never_change_the_weights(labels):
    usual, other = (trained(rebuilding(speckles(labels=each)), 3) for each in (None, labels))
    assert np.array_equal(usual.network().parameters, other.network().parameters)


def test_held_out_pictures_fit_nothing():
    pictures = speckles()
    pixels = pictures.pixels.copy()
    pixels[30:] = 255 - pixels[30:] // 2
    works = [rebuilding(each, noise=0.2) for each in (pictures, replace(pictures, pixels=pixels))]
    assert np.array_equal(*(trained(work, 3).network().parameters for work in works))
    for ours, theirs in zip(*(work.task.components for work in works), strict=True):
        assert np.array_equal(ours, theirs)


def test_the_halves_give_the_whole():
    work = trained(rebuilding(speckles()), 2)
    network, code, X = work.network(), code_of(work.plan), work.dataset.inputs(np.arange(5))
    codes = encoder_of(network, code).scores(X)
    assert codes.shape == (5, 2)
    assert np.array_equal(decoder_of(network, code).predict(codes), network.predict(X))


def without_code(work):
    last = Dense(units=None, activation="none")
    graph = Graph.chain(Flatten(), last, output=work.project.graph.output)
    return work.project.changed(graph=graph)


def test_a_single_layer_has_no_code_and_so_no_pca():
    work = rebuilding(speckles())
    work = work.edited(without_code(work))
    assert code_of(work.plan) is None
    assert PCA not in baselines(work.task, work.dataset.split.held_out)


def test_a_row_always_gets_the_same_noise_and_its_target_gets_none():
    work = rebuilding(speckles(side=12), noise=0.3)
    dataset, rows = work.dataset, np.arange(40)
    noise = dataset.given(rows) - dataset.inputs(rows)
    assert noise.std() == pytest.approx(0.3, rel=0.05)
    assert not np.allclose(noise[7], noise[8])
    assert np.array_equal(dataset.given(np.array([9, 7]))[1], dataset.given(rows)[7])
    example = dataset.example(7)
    assert np.allclose(example.inputs[0], dataset.given(rows)[7], atol=1e-6)
    assert np.allclose(work.task.example_targets(example), flat_inputs(dataset, rows[7:8]))


@pytest.mark.parametrize("labels", [np.full(40, -1), np.arange(40) % 3 - 1])
def test_the_report_makes_nothing_of_absent_labels(labels):
    texts = [each.text for each in findings(rebuilding(speckles(labels=labels)).dataset)]
    assert not any("runs from" in text or "guessing" in text for text in texts)


def test_inputs_are_read_back_in_their_columns_own_units():
    dataset = rebuilding_sample("penguins").dataset
    example = dataset.first_example()
    texts = cell_texts(dataset.encoder, example.inputs[0])
    assert [float(text) for text in texts] == pytest.approx(example.raw)


@pytest.mark.slow
@pytest.mark.parametrize(("count", "side"), [(200, 4), (40, 8)])
def test_pca_agrees_with_scikit_learn(count, side):
    decomposition = pytest.importorskip("sklearn.decomposition")
    work = rebuilding(speckles(count, side))
    work = work.edited(with_code_of(work, 5))
    dataset, rows = work.dataset, work.dataset.split.held_out
    peer = decomposition.PCA(5, svd_solver="full").fit(flat_inputs(dataset, dataset.split.train))
    directions = principal_components(dataset, 5)[1]
    assert np.allclose(np.abs(directions @ peer.components_.T), np.eye(5), atol=1e-3)
    X = flat_inputs(dataset, rows)
    expected = np.mean((peer.inverse_transform(peer.transform(X)) - X) ** 2)
    assert baselines(work.task, rows)[PCA].score == pytest.approx(expected, rel=1e-4)


@pytest.mark.slow
def test_a_denoiser_removes_noise_better_than_a_network_that_never_met_any():
    noisy, plain = (rebuilding_sample("mnist", noise=noise, size=14) for noise in (0.5, 0))
    noisy, plain = (trained(work.edited(with_code_of(work, 32)), 400) for work in (noisy, plain))
    rows = noisy.dataset.split.held_out[:1000]
    left, unprepared = (evaluate(work.network(), noisy.task, rows).score for work in (noisy, plain))
    assert left < 0.5**2 / 8
    assert left < 0.8 * unprepared
