"""Formulas, filled gaps and a logarithmic target give the lab's answers in every export."""

import csv

import numpy as np
import pytest

from labapp.data.tables.formula_edits import with_date_parts, with_formula, with_gap_marks
from labapp.data.tables.formulas import Formula
from labapp.engine.layers import Dense
from labapp.tasks.regression import R2
from tests.export.raw import OnnxModel, lab_answers, with_layers
from tests.export.running import run_script
from tests.export.test_raw_rows import NEW, project, written

pytestmark = pytest.mark.filterwarnings(r"ignore:[\w ]+. .*(gap|range|never met)")

FORMULAS = {
    "per kg": "price / mass",
    "risk": 'if(smoker = "yes" or bp > 140, log(per kg), share ^ 2)',
    "area": 'if(region = "EU", "home", region)',
    "graded": "grade = 2",
    "band": "floor(bp / 20)",
    "next band": "band + 1",
    "late": 'day > "2021-06-01"',
}


@pytest.mark.slow
@pytest.mark.parametrize("to", ["numpy", "pytorch"])
def test_awkward_rows_get_the_labs_number(to, tmp_path):
    work = project(tmp_path, "regression", ("smoker", "bp", "share"), log_target=True)
    table, choice = work.dataset.table, work.dataset.choice
    for name, text in FORMULAS.items():
        choice = with_formula(table, choice, Formula(name=name, text=text))
    choice = with_gap_marks(table, with_date_parts(table, choice, "day"), ["bp"])
    choice = choice.with_type(table, ["band"], "category").with_role(table, ["per kg"], "ignored")
    choice = choice.with_fill(table, ["smoker", "band"], "commonest")
    choice = choice.with_fill(table, ["bp"], "mean").with_fill(table, ["risk"], 0.0)
    choice = choice.changed(missing_values=choice.missing_values | {"band": (5,)})
    work = with_layers(work.with_data(choice), Dense(activation="tanh"))
    script, model = run_script(work, to, tmp_path), OnnxModel(work)
    for path in (written(tmp_path / "new.csv", NEW), tmp_path / "old.csv"):
        answers = [float(each["prediction"]) for each in lab_answers(work, path, tmp_path)]
        expected = pytest.approx(answers, rel=1e-4)
        with path.open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file, delimiter=";"))
        assert list(map(script["predict_row"], rows)) == expected
        assert [model.outputs(list(row.values()))[0] for row in rows] == expected
    held_out = work.dataset.split.held_out
    assert script["predictions"] == pytest.approx(np.array(answers)[held_out], rel=1e-4)
    score = R2.value(work.task.predictions(held_out, script["predictions"]))
    assert 1 - script["error"] / script["truth"].var() == pytest.approx(score, rel=1e-3)
