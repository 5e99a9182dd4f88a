"""Several numbers, reconstruction and forecasts, from the command line."""

import csv
import io
import json
import shlex
from pathlib import Path

import numpy as np
import pytest

from labapp.cli.main import main
from labapp.engine.halves import code_of, encoder_of
from labapp.project import lab_file
from labapp.project.predicting import Predicted
from labapp.project.work import Work
from labapp.tasks.scoring import evaluate


def write(name, header, rows):
    Path(name).write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))


def read(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def lab(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    a, b, c, d = np.random.default_rng(0).uniform(1, 2, (4, 80)).round(4)
    kinds, heat, cost = np.where(a > 1.5, "up", "down"), a * a + d, 1000 * (b * c + d)
    write(
        "t.csv", "Id,a,b,c,kind,heat,cost", zip(range(80), a, b, c, kinds, heat, cost, strict=True)
    )
    write("bare.csv", "c,b,a,Id", zip(c, b, a, range(80), strict=True))

    def run(line, status=0):
        assert main(shlex.split(line)) == status
        return capsys.readouterr()

    return run


def test_each_target_is_scored_in_its_own_units(lab):
    found = json.loads(lab("train t.csv --target 6,cost --epochs 3 --json --out a.lab").out)
    work, metrics = lab_file.load(Path("a.lab")), found["metrics"]
    result = evaluate(work.network(), work.task, work.dataset.split.held_out)
    squares = np.mean((result.values - result.answers) ** 2, axis=0)
    assert [*metrics["rmse_by_target"].values()] == pytest.approx(np.sqrt(squares))
    assert metrics["r2"] == pytest.approx(np.mean(1 - squares / result.answers.var(axis=0)))
    assert not {"rmse", "mae"} & {*metrics}
    written = lab("predict a.lab t.csv --keep Id")
    assert [*read(written.out)[0]] == ["Id", "prediction(heat)", "prediction(cost)"]
    assert "\ncost: R² " in written.err
    assert lab("predict a.lab t.csv --submission").out.startswith("Id,heat,cost")


def test_a_reconstruction_gives_the_code_and_error_of_clean_inputs(lab):
    lab("train t.csv --task reconstruction --target kind --features a,b,c --epochs 2 --out a.lab")
    work = lab_file.load(Path("a.lab"))
    network, X = work.network(), work.dataset.inputs(np.arange(80))
    noisy = work.edited(work.project.changed(data=work.project.data.changed(noise=1)))
    lab_file.save(noisy.at(work.checkpoint), Path("a.lab"))
    rows = read(lab("predict a.lab bare.csv").out)
    assert [*rows[0]] == ["z1", "z2", "error"]
    written = np.array([[*row.values()] for row in rows], float)
    code = encoder_of(network, code_of(network.plan)).scores(X)
    assert written[:, :2] == pytest.approx(code, abs=1e-5)
    assert written[:, 2] == pytest.approx(((network.scores(X) - X) ** 2).mean(axis=1), abs=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("task", ["--target heat,cost", "--task reconstruction --target kind"])
def test_out_knows_its_own_predictions(lab, task):
    lab(f"train t.csv {task} --features a,b,c --epochs 1 --folds 2 --out a.lab")
    for _ in range(2):
        assert "Not scored" not in lab("predict a.lab bare.csv --out p.csv").err
    assert not [*Path().glob(".*.labapp")]


@pytest.mark.slow
def test_held_out_files_need_every_target_but_no_label(lab):
    start = "train t.csv --features a,b,c --epochs 1 --json --held-out"
    assert "heat" in lab(f"{start} bare.csv --target heat,cost", 2).err
    for rest in (
        "t.csv --target heat,cost --log-target",
        "bare.csv --task reconstruction --target kind",
    ):
        assert json.loads(lab(f"{start} {rest}").out)["held_out_examples"] == 80


@pytest.mark.slow
def test_a_saved_project_can_change_its_task(lab):
    lab("train t.csv --target kind --epochs 1 --out a.lab")
    for options, key in [
        ("--target heat,cost", "rmse_by_target"),
        ("--task reconstruction", "mse"),
        ("--task forecast --target heat --window 3 --horizon 2", "rmse_by_step"),
        ("--horizon 4", "rmse_by_step"),
        ("--task reconstruction", "mse"),
        ("--task forecast --window 3 --horizon 2", "rmse_by_step"),
        ("--task classification --target kind", "accuracy"),
    ]:
        found = json.loads(lab(f"train a.lab {options} --epochs 1 --json --out a.lab").out)
        assert key in found["metrics"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        "--target heat,kind",
        "--target heat,cost --task classification",
        "--target heat,cost --task reconstruction",
        "--target heat,cost --task forecast",
        "--target heat,cost --features a,cost",
        "--target heat,",
        "--task reconstruction --log-target",
        "--target heat --window 3",
        "--target heat --task forecast --horizon 0",
    ],
)
def test_options_that_do_not_fit_are_refused(lab, options):
    assert len(lab(f"train t.csv {options}", 2).err.splitlines()) == 1


@pytest.mark.slow
def test_inspect_shows_each_task(lab):
    def roles(options):
        found = json.loads(lab(f"inspect t.csv {options} --json").out)
        return found["task"], [each["role"] for each in found["columns"][-3:]]

    assert roles("--target 6,7") == ("regression", ["feature", "target", "target"])
    assert roles("--task reconstruction --target 5")[1] == ["label", "feature", "feature"]
    assert "; forecast." in lab("inspect sunspots --window 5").out


@pytest.mark.slow
@pytest.mark.parametrize("step", [np.timedelta64(1, "D"), np.timedelta64(15, "m")])
def test_a_forecast_follows_the_last_row_of_any_file_with_the_same_steps(lab, step):
    times = np.datetime64("2020-01-01") + step * np.arange(202)
    texts = [str(each).replace("T", " ") for each in times]
    rows = [*zip(texts[:200], np.sin(np.arange(200)).round(3), strict=True)]
    write("all.csv", "date,level", rows)
    write("end.csv", "Date,Level", rows[:-7:-1])
    write("sparse.csv", "date,level", rows[::2])
    write("short.csv", "date,level", rows[-3:])
    assert "RMSE by step" in lab("train all.csv --window 6 --horizon 2 --epochs 1 --out a.lab").out
    whole = lab("predict a.lab all.csv")
    assert [row["date"] for row in read(whole.out)] == texts[200:]
    assert "Scored" not in whole.err
    assert lab("predict a.lab end.csv").out == whole.out
    assert lab("predict a.lab all.csv --submission").out.startswith("date,level")
    assert "other steps" in lab("predict a.lab sparse.csv", 2).err
    assert "shorter than the window" in lab("predict a.lab short.csv", 2).err
    for _ in range(2):
        lab("predict a.lab all.csv --out next.csv")


@pytest.mark.parametrize(
    "task", ["heat", "heat,cost", "heat --task forecast", "kind --task reconstruction"]
)
def test_class_weights_are_refused_without_classes_to_predict(lab, task):
    said = lab(f"train t.csv --target {task} --class-weights balanced", status=2)
    assert "only for predicting classes" in said.err


def test_a_reconstruction_says_when_it_was_trained_on_the_rows_that_it_scores():
    work = Work.of_sample("iris")
    source = work.dataset.source
    work = work.with_data(work.project.data.reconstructing(source).changed(noise=0.3))
    assert f"trained on {len(work.dataset.split.train)} of" in Predicted(work, source).score[-1]
