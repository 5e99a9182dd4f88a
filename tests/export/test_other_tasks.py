"""Exports of autoencoders, forecasts and several numbers."""

import csv
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from labapp.engine import layers as L
from labapp.engine.graph import Graph
from labapp.engine.halves import code_of, encoder_of
from labapp.errors import LabError
from labapp.export import bundle
from labapp.tasks.scoring import evaluate
from tests.export.projects import chained, started, stirred, trained_with, with_graph
from tests.export.raw import OnnxModel
from tests.export.running import (
    assert_close,
    assert_script_agrees,
    assert_trains_alike,
    run_script,
)

pytestmark = pytest.mark.slow
programs = pytest.mark.parametrize("to", ["numpy", "pytorch"])
HALVES = L.Dense(units=5), L.Dense(units=2, activation="none"), L.Dropout(rate=0), L.Dense(units=5)


def changed(work, **choices):
    return work.edited(work.project.changed(data=work.project.data.changed(**choices)))


def dense(data, function=None, **choices):
    return stirred(changed(chained(data, L.Flatten(), *HALVES, function=function), **choices))


CASES = [
    *(("own pictures", function, {}) for function in ("sigmoid", "sigmoid-squared", "linear")),
    ("own rows", None, {}),
    *(("several", None, {"log_target": log}) for log in (False, True)),
    *(("series", None, {"as_changes": changes}) for changes in (False, True)),
    ("series", None, {"features": (), "horizon": 1}),
    ("series", None, {"log_target": True}),
]


@programs
@pytest.mark.parametrize(("data", "function", "choices"), CASES)
def test_it_scores_and_trains_as_the_lab_does(data, function, choices, to, tmp_path):
    work = trained_with(
        dense(data, function, **choices), batch_size=None, epochs=4, optimizer="momentum"
    )
    assert_script_agrees(work, to, tmp_path)
    assert_trains_alike(work, to, tmp_path)


@programs
@pytest.mark.parametrize("data", ["own pictures", "own rows"])
def test_a_denoiser_has_the_labs_score_and_trains_on_new_noise(data, to, tmp_path, capsys):
    work = trained_with(dense(data, noise=0.4), epochs=2)
    script = run_script(work, to, tmp_path)
    score = evaluate(work.network(), work.task, work.dataset.split.held_out).score
    assert float(capsys.readouterr().out.split("Held-out MSE")[1]) == pytest.approx(score, 1e-3)
    assert_close(script["X"], work.dataset.given(work.dataset.split.held_out))
    noise = []
    script["train"].__globals__["step"] = lambda X, T, eta: (
        noise.append(X.reshape(T.shape) - T) or 0
    )
    script["train"]()
    assert np.concatenate(noise).std() == pytest.approx(0.4, abs=0.05)
    assert len(np.unique(np.concatenate(noise), axis=0)) == 2 * len(work.dataset.split.train)


def convolutional():
    inward = L.Convolution(filters=2, padding=1), L.Pooling()
    outward = L.Upsample(), L.Convolution(filters=3, padding=1, activation="none"), L.Flatten()
    work = started("own pictures")
    graph = Graph.chain(*inward, *outward, output=work.task.goal.usual_output)
    return stirred(with_graph(work, graph))


@pytest.mark.parametrize(
    ("make", "to"),
    [(lambda: dense("own pictures"), to) for to in ("numpy", "pytorch")]
    + [(convolutional, "pytorch")],
)
def test_encode_and_decode_are_the_two_halves(make, to, tmp_path):
    work = make()
    script, network, model = run_script(work, to, tmp_path), work.network(), OnnxModel(work)
    X = work.dataset.inputs(np.arange(3))
    codes, Y = encoder_of(network, code_of(network.plan)).scores(X), network.predict(X)
    assert_close(script["encode"](X), codes)
    assert_close(script["decode"](codes.tolist()), Y)
    assert_close(model.evaluator.run(["code"], {"X": X})[0], codes)
    Image.fromarray(work.dataset.pixels[0]).save(path := tmp_path / "first.png")
    assert_close(script["predict_picture"](path), Y[0].reshape(X.shape[1:]))
    assert_close(model.code["prepare"](path), X[0])


def test_a_row_is_reconstructed_in_its_own_units(tmp_path):
    work = dense("own rows")
    script, example = run_script(work, "numpy", tmp_path), work.dataset.example(1)
    row = dict(zip(work.project.data.features, example.raw, strict=True))
    assert script["as_input"](script["prepare"](row)) == pytest.approx(row, abs=1e-3)
    expected = script["as_input"](work.network().predict(example.inputs)[0])
    assert script["predict_row"](row) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("log", [False, True])
def test_several_numbers_come_out_by_name(log, tmp_path):
    work = dense("several", log_target=log)
    example, data, model = work.dataset.example(1), work.project.data, OnnxModel(work)
    row = dict(zip(data.features, example.raw, strict=True))
    values = work.task.decode_for(example, work.network().predict(example.inputs))
    expected = pytest.approx(dict(zip(data.targets, values, strict=True)), rel=1e-4)
    assert run_script(work, "numpy", tmp_path)["predict_row"](row) == expected
    assert dict(zip(model.records["output_names"], model.outputs(row), strict=True)) == expected


@pytest.mark.parametrize("choices", [each[2] for each in CASES if each[0] == "series"])
def test_a_forecast_goes_from_raw_values_to_raw_values(choices, tmp_path):
    work = dense("series", **choices)
    table, last = work.dataset.source, int(work.dataset.split.held_out[-1])
    past = [{c.name: c.spellings[c.cells[at]] for c in table.columns} for at in range(last + 1)]
    past = past if work.project.data.features else [row["sales"] for row in past]
    expected = evaluate(work.network(), work.task, np.array([last])).values[0]
    predict_next = run_script(work, "numpy", tmp_path)["predict_next"]
    assert predict_next(past) == pytest.approx(expected, rel=1e-5)
    assert OnnxModel(work).outputs(past) == pytest.approx(expected, rel=1e-4)
    with pytest.raises(ValueError, match="needs the last 5 time steps"):
        predict_next(past[-4:])


def test_a_series_sealed_values_stay_in_the_lab():
    work = dense("series")
    work = changed(work, split=work.project.data.split.changed(sealed=True))
    text = bundle.bundle(work, "numpy", Path("a.py"))[Path("a-examples.csv")].decode("utf-8-sig")
    first_answer = work.dataset.grid.step_of[work.dataset.split.sealed].min() + 1
    assert len(list(csv.DictReader(text.splitlines()))) <= first_answer


def test_numpy_refuses_a_dense_layer_on_each_time_step():
    with pytest.raises(LabError, match="a Flatten card must come before it"):
        bundle.program(chained("series", L.Dense(), L.Flatten()), "numpy", "a", False)


@pytest.mark.parametrize("data", ["own pictures", "several", "series"])
def test_a_notebook_trains_afresh(data, tmp_path, monkeypatch, capsys):
    import nbformat

    monkeypatch.chdir(tmp_path)
    work, path = trained_with(started(data), epochs=2), tmp_path / "a.ipynb"
    bundle.write(bundle.bundle(work, "pytorch", path, afresh=True))
    cells = nbformat.read(path, as_version=4).cells
    exec("\n".join(cell.source for cell in cells if cell.cell_type == "code"), {})
    printed = capsys.readouterr().out
    assert "epoch 2" in printed and "Held-out" in printed and "nan" not in printed
