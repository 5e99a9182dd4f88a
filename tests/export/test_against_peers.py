"""Runs the exports in PyTorch, ONNX Runtime and Jupyter."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest

from labapp.engine import layers as L
from labapp.engine.activations import ACTIVATIONS
from labapp.engine.initialisation import INITIALISATION_LABELS
from labapp.export import bundle
from labapp.export.numpy_layers import NUMPY_LAYERS
from labapp.project.templates import TEMPLATES
from labapp.project.work import Work
from labapp.tasks.scoring import evaluate
from tests.export.projects import chained, random_network, started, stirred, trained_with
from tests.export.running import (
    TRAININGS,
    assert_close,
    assert_script_agrees,
    assert_trains_alike,
    by_row,
    run_script,
    scored_rows,
)

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("pretrained")]

CELLS, NORM, MEAN = (L.RNN, L.GRU, L.LSTM), L.BatchNormalisation(), L.MeanOverWords()
CHAINS = [
    *(("table", L.Dense(activation=name), L.Activation(activation=name)) for name in ACTIVATIONS),
    ("awkward", L.Dense(off=(0, 3), bias=False), L.Dropout(), NORM, L.Flatten()),
    ("table", L.Dense(), L.Standardise()),
    ("regression", L.Dense(units=3), L.Basis(sines=True, bumps=5)),
    ("regression", L.Dense(units=1, activation="tanh"), L.Basis(bumps=2)),
    *(
        ("pictures", L.Convolution(stride=2, padding=2), NORM, pooling, L.Flatten())
        for mode in ("max", "average", "sum")
        for pooling in (L.Pooling(mode=mode, size=3), L.Pooling(mode=mode, is_global=True))
    ),
    *(
        (data, words, cell(units=3, bidirectional=both, gives=gives))
        for cell in CELLS
        for words in (L.OneHot(), L.Embedding(size=4))
        for data, gives in (("tags", "every"), ("shapeless", "last"))
        for both in (False, True)
    ),
    *(
        ("table", L.Dense(units=12), maps, L.Upsample(factor=k), L.Convolution(), L.Flatten())
        for maps, k in ((L.Reshape(channels=3), 2), (L.Reshape(channels=2, height=2), 3))
    ),
    *(("series", cell(units=3, bidirectional=True), NORM, L.Flatten()) for cell in CELLS),
    ("series", L.Dense(units=4), L.Positions(), L.TransformerBlock(heads=2), MEAN),
    ("tags", L.OneHot(), L.Dense(), NORM, L.Basis()),
    ("labels", L.OneHot(), MEAN),
    ("shapeless", L.OneHot(), L.Dense(), MEAN),
    ("table", L.Dense(), L.LayerNormalisation()),
    ("pictures", L.Pretrained(), NORM),
    *(
        (data, L.Embedding(size=6), L.Positions(encoding=encoding), *attending, *end)
        for data, encoding, causal, end in (
            ("tags", "learned", False, ()),
            ("labels", "sinusoidal", False, (MEAN,)),
            ("characters", "sinusoidal", True, ()),
            ("list of words", "learned", True, (NORM,)),
        )
        for attending in (
            [L.SelfAttention(heads=3, causal=causal, off=(1, 7)), L.LayerNormalisation()],
            [
                L.TransformerBlock(heads=2, causal=causal, dropout=0.1, hidden_activation="gelu"),
                L.TransformerBlock(heads=3, causal=causal, off=(0,), frozen=True),
            ],
        )
    ),
]
RANDOM = [(data, seed) for data in ("table", "pictures", "tags", "labels") for seed in range(8)]


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """On networks this small, PyTorch's threads spend most of their time waiting for one another."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def assert_onnx_agrees(work):
    import onnxruntime

    path = Path("net.onnx")
    model = onnxruntime.InferenceSession(bundle.bundle(work, "onnx", path)[path])
    for rows in (scored_rows(work), scored_rows(work)[:1]):
        X = work.dataset.inputs(rows)
        given = X[..., 0] if work.task.goal.predicts_next else X
        if work.task.name == "forecast":  # its model scales the series itself
            given = work.dataset.windows(rows)
        found, *_ = model.run(None, {"X": given.astype("i8" if X.dtype.kind == "i" else "f4")})
        expected = work.task.decode(by_row(work, X, work.network().predict(X)))
        if work.task.name in ("forecast", "several-numbers"):
            expected = evaluate(work.network(), work.task, rows).values
            np.testing.assert_allclose(found, expected, rtol=1e-4)
        elif work.dataset.classes:
            assert_close(by_row(work, X, found), expected)
        else:
            scale = work.dataset.target.scale
            assert_close(found[:, 0] / scale, expected / scale)


def assert_all_agree(work, folder):
    work = stirred(work)
    assert_onnx_agrees(work)
    assert_script_agrees(work, "pytorch", folder)
    kinds = [type(stage.layer) for stage in work.plan[1:-1]]
    is_flat = not any(stage.parameters and len(stage.shape) > 1 for stage in work.plan)
    if is_flat and set(kinds) <= set(NUMPY_LAYERS) and L.Basis not in kinds[kinds.index(L.Dense) :]:
        assert_script_agrees(work, "numpy", folder)


def test_these_tests_cover_every_layer_kind():
    works = [chained(*chain) for chain in CHAINS] + [random_network(*each) for each in RANDOM]
    used = {type(stage.layer) for work in works for stage in work.analysis.stages.values()}
    assert used == set(L.LAYER_KINDS)


@pytest.mark.parametrize(
    "chain", CHAINS, ids=lambda chain: "-".join(each.kind for each in chain[1:])
)
def test_every_layer_kind(chain, tmp_path):
    assert_all_agree(chained(*chain), tmp_path)


@pytest.mark.parametrize("function", ["sigmoid", "sigmoid-squared"])
def test_one_output_for_two_classes(function, tmp_path):
    work = trained_with(chained("two classes", function=function), batch_size=None, epochs=4)
    assert_all_agree(work, tmp_path)
    assert_trains_alike(work, "pytorch", tmp_path)


@pytest.mark.parametrize("name", TEMPLATES)
def test_every_template(name, tmp_path):
    data = "table", "regression", "pictures", "tags", "labels", "words", "list"
    works = map(started, (*data, "own rows", "own pictures", "several", "series"))
    suited = [work for work in works if not TEMPLATES[name].refusal(work.dataset)]
    assert suited
    for work in suited:
        assert_all_agree(work.with_template(name), tmp_path)
        brief = trained_with(work.with_template(name), epochs=1)
        script = run_script(brief, "pytorch", tmp_path, afresh=True)
        assert np.isfinite(script["predict"](script["X"])).all()


@pytest.mark.parametrize(("data", "seed"), RANDOM)
def test_random_graphs_with_branches(data, seed, tmp_path):
    assert_all_agree(random_network(data, seed), tmp_path)


@pytest.mark.parametrize("sample", ["penguins-raw", "penguin-mass", "mnist", "names"])
def test_samples_after_some_training(sample, tmp_path):
    work = Work.of_sample(sample)
    trainer = work.trainer()
    trainer.run(steps=20)
    work = work.advanced(trainer.checkpoint())
    assert_onnx_agrees(work)
    assert_script_agrees(work, "pytorch", tmp_path)


@pytest.mark.parametrize("settings", TRAININGS, ids=str)
def test_pytorch_trains_as_the_lab_does(settings, tmp_path):
    frozen = L.Dense(frozen=True, activation="tanh"), L.BatchNormalisation(frozen=True)
    work = chained("table", L.Dense(off=(2,), bias=False), NORM, *frozen)
    work = trained_with(work, **{"batch_size": None, "epochs": 6} | settings)
    assert_trains_alike(stirred(work), "pytorch", tmp_path)


@pytest.mark.parametrize("cell", CELLS)
def test_a_tagger_trains_as_the_lab_does(cell, tmp_path):
    work = chained("tags", L.Embedding(size=4), NORM, cell(units=3, bidirectional=True))
    work = trained_with(work, batch_size=None, epochs=3, optimizer="sgd", learning_rate=0.3)
    with pytest.MonkeyPatch.context() as patch:  # hiding rare words is a matter of chance
        patch.setattr(work.dataset, "varies_in_training", False)
        assert_trains_alike(stirred(work), "pytorch", tmp_path)


@pytest.mark.parametrize("settings", TRAININGS[::4], ids=str)
def test_a_transformer_trains_as_the_lab_does(settings, tmp_path):
    """The embedding is frozen, since the lab penalises only the rows that a batch used."""
    blocks = L.TransformerBlock(causal=True, off=(1,)), L.TransformerBlock(causal=True, frozen=True)
    work = chained("list", L.Embedding(size=8, frozen=True), L.Positions(), *blocks)
    work = trained_with(work, **{"batch_size": None, "epochs": 3, "warm_up": 0} | settings)
    with pytest.MonkeyPatch.context() as patch:  # where a long item is cut is a matter of chance
        patch.setattr(work.dataset.windows, "moved", lambda rows, random: rows)
        assert_trains_alike(stirred(work), "pytorch", tmp_path)


@pytest.mark.parametrize("encoding", ["learned", "sinusoidal"])
def test_a_sentence_longer_than_any_in_training(encoding, tmp_path):
    import onnxruntime

    hidden = L.Embedding(size=4), L.Positions(encoding=encoding), L.TransformerBlock(heads=2)
    work, sentence, path = (
        stirred(chained("tags", *hidden)),
        "Harry met the NASA " * 20,
        Path("a.onnx"),
    )
    X = work.dataset.typed_example(sentence).inputs
    expected, script = work.network().predict(X)[0], run_script(work, "pytorch", tmp_path)
    assert_close(script["predict"](script["encode"](sentence)[None]), expected)
    model = onnxruntime.InferenceSession(bundle.bundle(work, "onnx", path)[path])
    assert_close(model.run(None, {"X": X.astype(np.int64)})[0][0], expected)


def test_a_last_batch_of_one_row_passes_batch_norm(tmp_path):
    work = chained("table", L.Dense(), NORM)
    work = trained_with(work, batch_size=len(work.dataset.split.train) - 1, epochs=2)
    assert np.isfinite(run_script(work, "pytorch", tmp_path, afresh=True)["Y"]).all()


@pytest.mark.parametrize("method", INITIALISATION_LABELS)
def test_fresh_weights_are_drawn_like_the_labs(method, tmp_path):
    frozen = {"initialisation": method, "frozen": True}
    work = chained("tags", L.Embedding(), L.LSTM(**frozen), L.Dense(units=64, **frozen))
    script = run_script(trained_with(work, epochs=1), "pytorch", tmp_path, afresh=True)
    network, ours = script["network"], work.checkpoint.weights
    close = partial(pytest.approx, rel=0.1)
    assert network.lstm.weight_hh_l0.abs().mean().item() == close(abs(ours["lstm1"]["U"]).mean())
    assert network.dense1.weight.abs().mean().item() == close(abs(ours["dense1"]["W"]).mean())
    assert network.lstm.bias_ih_l0.tolist() == ours["lstm1"]["b"][0].tolist()


def test_with_no_data(tmp_path):
    work = stirred(Work.of_sample("by-hand"))
    expected = work.network().predict(work.dataset.first_example().inputs)
    assert_close(run_script(work, "pytorch", tmp_path)["Y"], expected)


@pytest.mark.parametrize("to", ["pytorch", "numpy"])
def test_the_penguin_notebook_trains_from_top_to_bottom(to, tmp_path):
    import nbclient
    import nbformat

    path = tmp_path / "penguins.ipynb"
    bundle.write(bundle.bundle(Work.of_sample(), to, path, afresh=True))
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=120)
    printed = "".join(output.text for output in notebook.cells[-1].outputs)
    assert float(printed.split("Held-out accuracy ")[1].strip("%\n")) > 95
