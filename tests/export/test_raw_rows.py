"""Given a table's raw rows, every export answers as `labapp predict` does."""

import csv
import re
from datetime import date, datetime, timedelta
from unicodedata import normalize

import numpy as np
import pandas as pd
import pytest

from labapp.data.sources import read_source
from labapp.data.tables.choice import TableChoice
from labapp.engine.layers import Dense
from labapp.export import bundle
from labapp.project.work import Work
from tests.export.raw import PROGRAMS, OnnxModel, lab_answers, probabilities, with_layers
from tests.export.running import assert_close, run_script

pytestmark = pytest.mark.filterwarnings(r"ignore:\w+. .*(gap|range|never met)")

HEADINGS = ["id", "smoker", "region", "bp", "price", "share", "mass", "day", "grade", "answer"]
NEW = [
    ["1", "YES", "NA", "-999", "200.000 €", "7,5%", "2,5 kg", "03/04/2021", "2,0", ""],
    ["2", " no. ", "eu", "NA", "1.234,50 €", "12 %", "3kg", "25/12/2021", "none", ""],
    ["3", "n/a", "", "null", "(1.500)", "-", "1,250", "?", "-9", ""],
    ["4", "maybe", "?", "1e9", "EUR 90.000", "2,125", "heavy", "2021-06-07", "7", ""],
    ["5", "Ｙｅｓ", "AS", "260", "", "−3", "inf", "7 Mar 2021", "03", ""],
    ["6", "", "N/A", "-999", "?", "", "", "", "", ""],
]


def written(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=";").writerows([HEADINGS, *rows])
    return path


def project(folder, task="classification", features=tuple(HEADINGS[1:-1]), **options):
    random, rows = np.random.default_rng(0), []
    for n in range(90):
        rows.append(
            [
                n,
                random.choice(["yes", "Yes", "no", "No ", "NA"]),
                random.choice(["NA", "EU", "AS", ""]),
                -999 if n % 9 == 0 else random.integers(90, 160),
                f"{random.integers(50, 300)}.{random.integers(1000):03},50 €",
                f"{random.uniform(0, 20):.1f}%".replace(".", ","),
                f"{random.uniform(1, 4):.2f} kg".replace(".", ","),
                f"{date(2021, 1, 1) + timedelta(int(random.integers(365))):%d/%m/%Y}",
                random.choice(["1", "2", "3", "-9", "none"]),
                "abc"[n % 3] if task == "classification" else random.integers(1000),
            ]
        )
    choice = TableChoice(
        target="answer",
        task=task,
        features=features,
        types={"grade": "category"},
        **{"missing_values": {"bp": (-999,), "grade": (-9,)}} | options,
    )
    work = Work.start(read_source(written(folder / "old.csv", rows)), choice)
    return with_layers(work, Dense(activation="tanh"))


@pytest.mark.parametrize("limit_outliers", [True, False])
@pytest.mark.parametrize("to", PROGRAMS)
def test_awkward_rows_get_the_labs_class(to, limit_outliers, tmp_path):
    work = project(tmp_path, limit_outliers=limit_outliers)
    script, model = run_script(work, to, tmp_path), OnnxModel(work)
    for path in (written(tmp_path / "new.csv", NEW), tmp_path / "old.csv"):
        expected = lab_answers(work, path, tmp_path)
        with path.open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file, delimiter=";"))
        assert list(map(script["predict_row"], rows)) == [e["prediction"] or None for e in expected]
        answered = [n for n, each in enumerate(expected) if each["prediction"]]
        chances = probabilities(expected[n] for n in answered)
        assert_close(
            script["predict"](np.array([script["encode"](rows[n]) for n in answered])), chances
        )
        assert_close([model.outputs(rows[n]) for n in answered[:9]], chances[:9])


@pytest.mark.parametrize("to", PROGRAMS)
def test_awkward_rows_get_the_labs_number(to, tmp_path):
    work = project(tmp_path, "regression")
    answers = lab_answers(work, written(tmp_path / "new.csv", NEW[:-1]), tmp_path)
    expected = pytest.approx([float(each["prediction"]) for each in answers], abs=0.01)
    script, model = run_script(work, to, tmp_path), OnnxModel(work)
    assert [script["predict_row"](row) for row in NEW[:-1]] == expected
    assert [model.outputs(row)[0] for row in NEW[:-1]] == expected


def test_the_onnx_settings_are_enough_without_the_code(tmp_path):
    work = project(tmp_path, features=("smoker", "region", "bp", "price", "mass", "day"))
    rows = [NEW[0], NEW[1], [*NEW[3][:7], "01/02/2021", "", ""], [*NEW[4][:7], "", "", ""]]
    model = OnnxModel(work)

    def inputs(cell, how):
        marks = set(model.preparation["missing_marks"]) - set(how.get("not_missing", []))
        if how["kind"] == "category":
            key = None if cell in marks else normalize("NFKC", cell).rstrip(".").lower()
            return [key == (each and each.lower()) for each in how["categories"]]
        limits, digits = how["limits"], re.sub(rf"[^-\de{how.get('decimal', '.')}]", "", cell)
        if cell in marks or not re.search(r"\d", cell):
            value = how["fill"]
        elif how.get("written_as") == "date":
            moment = datetime.strptime(cell, "%d/%m/%Y" if how["day_first"] else "%m/%d/%Y")
            value = (moment - datetime(1970, 1, 1)).days
        else:
            value = float(digits.replace(",", "."))
        is_typo = not limits["typo_below"] <= value <= limits["typo_above"]
        value = how["fill"] if is_typo or value in how.get("missing_values", []) else value
        return [(np.clip(value, limits["low"], limits["high"]) - how["centre"]) / how["scale"]]

    X = [
        np.concatenate(
            [
                inputs(row[HEADINGS.index(how["name"])].strip(), how)
                for how in model.preparation["features"]
            ]
        )
        for row in rows
    ]
    (found,) = model.evaluator.run(None, {"X": np.array(X, np.float32)})
    expected = lab_answers(work, written(tmp_path / "new.csv", rows), tmp_path)
    assert_close(found, probabilities(expected))


def test_a_row_can_be_given_in_many_ways(tmp_path):
    encode = run_script(project(tmp_path), "numpy", tmp_path)["encode"]
    text = [0, "no", "EU", "NA", "200.000", "7,5%", "2,125 kg", "03/04/2021", "2", "a"]
    values = [0, "no", "EU", None, 200_000, 7.5, np.float32(2.125), date(2021, 4, 3), 2.0, "a"]
    shouted = {f" {name.upper()}": cell for name, cell in zip(HEADINGS, values, strict=True)}
    for row in (values, text[:-1], text[1:-1], shouted, pd.Series(shouted)):
        assert encode(row).tolist() == encode(text).tolist()


def test_what_is_wrong_with_a_row_is_said(tmp_path):
    predict = run_script(project(tmp_path), "numpy", tmp_path)["predict_row"]
    row = dict(zip(HEADINGS, NEW[0], strict=True))
    with pytest.raises(Exception, match="unit differs"):
        predict(row | {"mass": "2500 g"})
    with pytest.raises(ValueError, match="no column 'smoker'"):
        predict({"bp": 120})
    with pytest.raises(ValueError, match="list of cells"):
        predict([1, 2])
    for cells, warning in (
        ({"bp": 9000}, "far outside"),
        ({"bp": "high"}, "cannot be read"),
        ({"region": "Mars"}, "never met"),
    ):
        with pytest.warns(UserWarning, match=warning):
            predict(row | cells)


def test_only_the_reading_that_the_data_needs_is_exported(tmp_path):
    files = bundle.bundle(project(tmp_path, features=("bp",)), "numpy", tmp_path / "a.py")
    code = files[tmp_path / "a-reading.py"].decode()
    assert "def to_number" in code and "pandas" not in code and "category" not in code


def test_a_far_value_that_training_often_met_gives_no_warning(tmp_path, recwarn):
    work = project(tmp_path, missing_values={})
    predict = run_script(work, "numpy", tmp_path)["predict_row"]
    predict(NEW[0])
    assert not [each for each in recwarn if str(each.message).startswith("bp")]
