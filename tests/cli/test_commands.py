import csv
import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from labapp.cli.main import main
from labapp.project import lab_file
from labapp.shipped import shipped
from tests.training.runs import assert_same_run


@pytest.fixture
def labapp(tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder that holds birds.csv, and a project trained for one epoch."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(shipped("sample_data", "penguins.csv"), "birds.csv")

    def run(line):
        return main(shlex.split(line)), *capsys.readouterr()

    run("train penguins --epochs 1 --out one.lab")
    return run


def test_train_reports_json(labapp):
    status, out, _ = labapp("train penguins --template small-mlp --epochs 20 --json")
    result = json.loads(out)
    metrics, baselines, seconds = map(result.pop, ("metrics", "baselines", "train_seconds"))
    assert result == {
        "parameters": 403,
        "train_examples": 240,
        "held_out_examples": 102,
        "epochs": 20,
        "notes": ["Left out: 2 rows with no value for any feature."],
    }
    assert (status, list(metrics)) == (0, ["loss", "accuracy", "balanced_accuracy", "f1"])
    assert metrics["accuracy"] > 0.95 > baselines["commonest_class"]["accuracy"]
    assert seconds > 0


def test_predict_keeps_half_empty_rows_and_leaves_empty_ones_unanswered(labapp):
    whole = [f"Bird {n},39.{n},18.7,181,3750" for n in range(8)]
    rest = [",,,,", "Ann,46.1,,,", "Bo,,,,", "Cy,50", "Source: a field trip,,,,", ",,,,"]
    header = "name,bill_length_mm,bill_depth_mm,flipper_length_mm,body_mass_g"
    Path("new.csv").write_text("\n".join([header, *whole, *rest]))
    _, out, notes = labapp("predict one.lab new.csv")
    answered = [bool(row["prediction"]) for row in csv.DictReader(out.splitlines())]
    assert answered == [True] * 8 + [False, True, False, True]
    assert "No prediction for 2 rows" in notes


def test_a_number_is_scored_and_predicted_in_its_own_units(labapp):
    _, out, _ = labapp(
        "train birds.csv --target 6 --features flipper_length_mm,sex --json --out g.lab"
    )
    metrics = json.loads(out)["metrics"]
    assert list(metrics) == ["loss", "r2", "rmse", "mae"]
    assert metrics["r2"] > 0.7 and 200 < metrics["rmse"] < 500
    header, *rows = labapp("predict g.lab birds.csv")[1].splitlines()
    answered = [row for row in rows if row != '""']
    assert len(rows) - len(answered) == 2  # two birds were never measured
    assert header == "prediction" and all(2500 < float(row) < 6500 for row in answered)


@pytest.mark.parametrize("data", ["penguins", "one.lab"])
@pytest.mark.parametrize(
    ("held_out", "sizes"), [("0", (342, 0)), ("0.5", (171, 171)), ("birds.csv", (342, 342))]
)
def test_held_out_is_a_share_or_a_file(labapp, data, held_out, sizes):
    result = json.loads(labapp(f"train {data} --epochs 1 --held-out {held_out} --json")[1])
    assert (result["train_examples"], result["held_out_examples"]) == sizes
    assert bool(result["metrics"]) == bool(sizes[1])


@pytest.mark.parametrize("resume", ["", "--resume"])
def test_a_project_trains_again_or_goes_on(labapp, resume):
    labapp("train penguins --epochs 3 --out whole.lab")
    assert "3 epochs" in labapp(f"train one.lab --epochs 3 {resume} --out again.lab")[1]
    whole, again = (lab_file.load(Path(name)) for name in ("whole.lab", "again.lab"))
    assert len(again.checkpoint.changes) == (2 if resume else 1)
    vars(again.checkpoint)["changes"] = whole.checkpoint.changes
    assert_same_run(whole, again)


def test_predict_writes_a_row_for_each_row_in_order(labapp):
    labapp("train penguins --out full.lab")
    status, out, err = labapp("predict full.lab birds.csv --out answers.csv")
    header, *rows = csv.reader(Path("answers.csv").read_text().splitlines())
    truth = [line.split(",")[0] for line in Path("birds.csv").read_text().splitlines()[1:]]
    assert (status, out, header) == (
        0,
        "",
        ["prediction", "P(Adelie)", "P(Chinstrap)", "P(Gentoo)"],
    )
    assert sum(row[0] == species for row, species in zip(rows, truth, strict=True)) > 330
    answered = [row for row in rows if row[0]]
    assert len(answered) == len(rows) - 2  # two birds were never measured
    assert all(sum(map(float, row[1:])) == pytest.approx(1, abs=1e-5) for row in answered)
    assert "2 gaps filled" in err


def test_class_names_that_look_like_formulas_stay_text(labapp):
    names = ["=1+1", "@SUM(A1)", "+A1", "-A1", "-2"]
    Path("odd.csv").write_text(
        "x,kind\n" + "".join(f"{i % 5}.{i},{names[i % 5]}\n" for i in range(10, 40) for _ in "ab")
    )
    labapp("train odd.csv --target kind --task classification --out odd.lab")
    header, *rows = csv.reader(labapp("predict odd.lab odd.csv")[1].splitlines())
    assert {row[0] for row in rows} == {"'=1+1", "'@SUM(A1)", "'+A1", "'-A1", "-2"}
    assert all(name.startswith("P(") for name in header[1:])


def test_a_run_that_diverges_says_so_and_exits_with_1(labapp):
    status, out, err = labapp("train penguins --target body_mass_g --learning-rate 100 --json")
    assert (status, out) == (1, "")
    assert "diverged" in err and "learning rate of 0.01" in err


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("trian", "trian"),
        ("train", "DATA"),
        ("train nowhere.csv", "nowhere.csv"),
        ("train nowhere.lab", "nowhere.lab"),
        ("train empty.csv", "is empty"),
        ("train penguins --target wingspan", "wingspan"),
        ("train penguins --features species", "is the target"),
        ("train penguins --features ''", "no feature"),
        ("train penguins --features 'sex\nwingspan'", "wingspan"),
        ("train penguins --task regression", "holds no numbers"),
        ("train penguins --template huge", "huge"),
        ("train penguins --epochs 0", "Epochs"),
        ("train penguins --batch-size -1", "Batch size"),
        ("train penguins --learning-rate nan", "Learning rate"),
        ("train penguins --held-out 30", "Held-out share"),
        ("train penguins --held-out other.csv", "no column"),
        ("train penguins --seed -1", "seed"),
        ("train penguins --resume", "needs a .lab"),
        ("train one.lab --resume --seed 5", "--resume"),
        ("train penguins --out birds.csv", "must end in .lab"),
        ("train penguins --out nowhere/a.lab", "no folder"),
        ("predict birds.csv birds.csv", "not a Layer Lab project"),
        ("predict one.lab other.csv", "bill_length_mm"),
        ("predict one.lab birds.csv --out birds.csv", "would overwrite"),
    ],
)
def test_bad_input_gives_one_line_and_status_2(labapp, line, says):
    Path("empty.csv").touch()
    Path("other.csv").write_text("a,b\n1,2\n3,4\n")
    status, out, err = labapp(line)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert says in err


def test_commands_never_import_qt(tmp_path):
    script = """
import sys
from labapp.cli.main import main
assert main(["train", "penguins", "--epochs", "1", "--out", sys.argv[1]]) == 0
assert main(["predict", sys.argv[1], "penguins"]) == 0
print("Qt:", sorted({"PySide6", "pyqtgraph"} & set(sys.modules)))
"""
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "a.lab"], text=True)
    assert printed.splitlines()[-1] == "Qt: []"


def test_a_log_target_and_class_weights_are_set_by_options_and_kept_by_a_project(labapp):
    labapp("train penguin-mass --log-target --epochs 1 --out mass.lab")
    labapp("train mass.lab --epochs 2 --out mass.lab")
    assert lab_file.load(Path("mass.lab")).project.data.log_target
    assert labapp("train penguins --log-target")[0] == labapp("train shapes --log-target")[0] == 2
    labapp("train penguins --class-weights balanced --epochs 1 --out weighted.lab")
    _, _, notes = labapp("train weighted.lab --template linear --out weighted.lab")
    assert lab_file.load(Path("weighted.lab")).project.training.class_weights == "balanced"
    assert "Batch size 16 → 32" in notes and "Class weights" in notes.partition("Kept:")[2]


def test_one_row_of_pixels_is_a_picture_to_a_network_for_pictures(labapp):
    rows = [[n % 2, *(255 * ((n + place) % 3 == 0) for place in range(196))] for n in range(60)]
    lines = [
        ",".join(map(str, row)) for row in [["label", *(f"pixel{n}" for n in range(196))], *rows]
    ]
    Path("many.csv").write_text("\n".join(lines))
    Path("one.csv").write_text("\n".join(lines[:2]))
    labapp("train many.csv --template linear --epochs 1 --out pixels.lab")
    status, out, _ = labapp("predict pixels.lab one.csv")
    assert (status, len(out.splitlines())) == (0, 2)
