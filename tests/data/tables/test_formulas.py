"""Columns from formulas and dates, and the ways to fill gaps."""

from datetime import datetime, timedelta

import numpy as np
import pytest

from labapp.data.choice import Options
from labapp.data.kinds import findings, fit_dataset, joined, leaks
from labapp.data.sources import read_source
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.formula_edits import (
    with_date_parts,
    with_formula,
    with_gap_marks,
    without_formulas,
)
from labapp.data.tables.formulas import Formula
from labapp.data.tables.table import make_table
from labapp.data.tables.typed_rows import following, in_step, may_contradict
from labapp.errors import LabError

GAP = np.nan
TABLE = make_table(
    "people",
    {
        "SibSp": np.array([1, 0, 3, 0]),
        "Parch": np.array([2, 0, 1, 0]),
        "Age": np.array([10, GAP, 40, 16]),
        "Sex": ["female", "male", "Female", ""],
        "body_mass_g": np.array([100, 200, 400, 0]),
        "Air temp [K]": np.array([1, 2, 3, 4]),
        "Price ($)": np.array([5, 6, 7, 8]),
        "1st": np.array([1, 0, 0, 1]),
        "SibSp+Parch": np.array([9, 9, 9, 9]),
        "y": np.array([1.5, 2.5, 3.5, 9]),
    },
)
CHOICE = TableChoice(target="y", task="regression", features=("SibSp", "Parch", "Age", "Sex"))


def adding(table=TABLE, choice=CHOICE, **texts):
    for name, text in texts.items():
        choice = with_formula(table, choice, Formula(name=name, text=text))
    return choice


@pytest.mark.parametrize(
    "text, expected",
    [
        ("SibSp + Parch + 1", [4, 1, 5, 1]),
        ("=sibsp+PARCH*2", [5, 0, 5, 0]),
        ("[SibSp+Parch] * 2", [18] * 4),
        ("SibSp / Parch", [0.5, GAP, 3, GAP]),
        ("LOG10(body mass)", np.log10([100, 200, 400, GAP])),
        ("ln(body_mass_g) - log(Body Mass G, 2) * log(2)", [0, 0, 0, GAP]),
        ("-SibSp^2 + 2^3^0", [1, 2, -7, 2]),
        ("SibSp² \u00d7 2 \u2212 Parch ** 2", [-2, 0, 17, 0]),
        ("Air temp [K] + air temp + [Air temp [K]] + `price`", [8, 12, 16, 20]),
        ('Price ($) * 1st + "Parch"', [7, 0, 1, 8]),
        ("Age < 16", [1, GAP, 0, 0]),
        ("10 < Age <= 16", [0, GAP, 0, 1]),
        ('Sex = "female"', [1, 0, 1, GAP]),
        ("'sex' != “FEMALE”", [0, 1, 0, GAP]),
        ('Age < 16 or Sex == "male"', [1, 1, 0, GAP]),
        ('AND(Age > 5; Sex = "female")', [1, 0, 1, GAP]),
        ("not Age > 12 & SibSp", [1, 0, 0, 0]),
        ("if(Parch = 0, 0, SibSp / Parch)", [0.5, 0, 3, 0]),
        ("IF(ISBLANK(Age), 30, Age)", [10, 30, 40, 16]),
        ('if(Age > 20, "", Age)', [10, GAP, GAP, 16]),
        ('Sex = ""', [0, 0, 0, 1]),
        ("round(SibSp / 2) + max(SibSp, Parch, 1)", [3, 1, 5, 1]),
        ("SibSp * 0.1 = 0.3", [0, 0, 1, 0]),
        ("Age ^ 0", [1, GAP, 1, 1]),
        ('contains(Sex, "FE") + len(Sex)', [7, 4, 7, GAP]),
    ],
)
def test_a_formula_as_students_type_it(text, expected):
    found = adding(new=text).column(TABLE, "new").numbers
    np.testing.assert_allclose(found, expected, atol=1e-9)


def test_a_formula_can_give_categories():
    choice = adding(new='if(Age < 16, "child", left(Sex, 1))')
    column = choice.column(TABLE, "new")
    assert column.type == "category" and column.missing == 2
    assert [column.cell(row) for row in range(4)] == ["child", "", "F", ""]


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "Type a formula"),
        ("SibSb + 1", "Did you mean “SibSp”"),
        ("Sex = female", 'put it in quotes: "female"'),
        ("Sex + 1", "“Sex” is a text"),
        ("(Age + 1", "never closed"),
        ("Age + 1)", "never opened"),
        ('Sex = "female', "never closed"),
        ("Age +", "missing at the end"),
        ("2 Age", "between “2” and “Age”"),
        ("Age * 1,5", "Write 1.5"),
        ("Age - mean(Age)", "held-out"),
        ("sqr(Age)", "Did you mean sqrt"),
        ("log Age", "needs brackets"),
        ("if(Age < 3, 1)", "too few values"),
        ('if(Age < 3, 1, "old")', "both be numbers"),
        ("month(Age)", "needs a date"),
        ("1 + 2", "uses no column"),
        ("Age * 1e999", "too large"),
        ("Age.real", "no meaning"),
        ("__import__('os')", "no function"),
        ("(" * 200 + "Age" + ")" * 200, "too many steps"),
        ("Age" + "+1" * 300, "too many steps"),
    ],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(LabError) as error:
        adding(new=text)
    assert cause in str(error.value)


def test_formulas_build_on_each_other_through_edits():
    choice = adding(family="SibSp + Parch + 1", alone="FAMILY = 1", twice='"family" * 2')
    choice = choice.with_type(TABLE, ["family"], "category")
    choice = with_formula(TABLE, choice, Formula(name="on board", text="SibSp"), "family")
    assert [each.text for each in choice.formulas[1:]] == ["[on board] = 1", "[on board] * 2"]
    assert choice.column(TABLE, "alone").numbers.tolist() == [1, 0, 0, 0]
    assert choice.types == {"on board": "category"} and "on board" in choice.features
    with pytest.raises(LabError, match="no column “alone”"):
        with_formula(TABLE, choice, Formula(name="on board", text="alone"), "on board")
    with pytest.raises(LabError, match="already a column"):
        adding(age="Age + 1")
    with pytest.raises(LabError, match="used to make “alone”"):
        without_formulas(TABLE, choice, ["on board"])
    assert without_formulas(TABLE, choice, ["on board", "alone", "twice"]) == CHOICE


def test_a_formula_follows_a_value_that_is_treated_as_missing():
    choice = adding(older="Age + 1")
    assert choice.column(TABLE, "older").missing == 1
    assert choice.changed(missing_values={"Age": (40,)}).column(TABLE, "older").missing == 2


def test_nothing_made_from_the_target_is_a_feature():
    choice = adding(half="y / 2", more="half + Age")
    assert choice.features == CHOICE.features
    with pytest.raises(LabError, match="“more” is made from the target"):
        fit_dataset(TABLE, choice.with_role(TABLE, ["more"], "feature"), 0)
    assert "older" not in adding(older="Age + 1").with_target(TABLE, "Age").features


def test_what_a_target_is_made_from_is_left_out_or_flagged():
    choice = adding(each="y / (SibSp + 1)").with_options(TABLE, Options(target="each"))
    assert choice.features == ("Parch", "Age", "Sex")
    both = choice.with_role(TABLE, ["y", "SibSp"], "feature")
    (leak,) = leaks(fit_dataset(TABLE, both, 0))
    assert leak.fixed == choice


def test_the_report_counts_gaps_by_their_cause():
    texts = [each.text for each in findings(fit_dataset(TABLE, adding(r="Age / Parch"), 0))]
    assert any("“r” has 1 gap from gaps in “Age”, and 1 gap where" in each for each in texts)


def test_parts_of_a_date_are_categories_and_can_split(tmp_path):
    times = [datetime(1969, 11, 3) + timedelta(hours=37 * n) for n in range(120)]
    lines = [f"{time:%d/%m/%Y %H:%M},{n % 7},{n % 11}.5" for n, time in enumerate(times)]
    (path := tmp_path / "hires.csv").write_text("\n".join(["when,month,y", *lines]))
    table = read_source(path)
    choice = with_date_parts(table, TableChoice.proposed(table, "y"), "when")
    parts = choice.columns(table)[3:]
    assert [(each.name, each.type) for each in parts] == [
        (name, "category") for name in ("when month", "weekday", "hour")
    ]
    expected = [[time.month, time.isoweekday(), time.hour] for time in times]
    assert np.column_stack([each.numbers for each in parts]).tolist() == expected
    late = adding(table, choice, late='when >= "1970-01-01" and day(when) = 2').column(
        table, "late"
    )
    assert late.numbers.tolist() == [time.year > 1969 and time.day == 2 for time in times]

    by_day = choice.changed(split=choice.split.changed(method="group", column="weekday"))
    split = fit_dataset(table, by_day, 0).split
    assert not set(parts[1].numbers[split.train]) & set(parts[1].numbers[split.held_out])


@pytest.mark.parametrize("how, fill", [(None, 2.5), ("mean", 3), ("commonest", 1), (-1.0, -1)])
def test_gaps_are_filled_from_training_rows(how, fill):
    x = np.array([1, 1, 4, 6, GAP, 9, 9, 9, 9, GAP])
    kind = ["a", "b", "b", "", "", "a", "a", "a", "a", ""]
    table = make_table("t", {"x": x, "kind": kind, "y": np.arange(10.0)})
    choice = TableChoice(target="y", task="regression", features=("x", "kind"))
    choice = choice.changed(split=choice.split.changed(method="order", held_out=0.5))
    choice = choice.with_fill(table, ["x"], how).with_fill(table, ["kind"], "commonest")
    dataset = fit_dataset(table, with_gap_marks(table, choice, ["x"]).changed(scaling="none"), 0)
    assert dataset.input_names == ["x", "kind: a", "kind: b", "x missing"]
    assert dataset.inputs(np.array([9])).tolist() == [[fill, 0, 1, 1]]
    assert dataset.example(9).inputs.tolist() == [[fill, 0, 1, 1]]


def test_a_typed_row_keeps_its_formulas_in_step():
    choice = adding(family="SibSp + Parch + 1", girl='Sex = "female" and family > 4')
    dataset = fit_dataset(TABLE, choice, 0)
    assert in_step(dataset, [4.0, 2.0, 9.0, "female", 1.0, 0.0])[-2:] == [7, 1]
    assert in_step(dataset, [None, 2.0, 9.0, "male", 1.0, 1.0])[-2:] == [None, 0]
    partly = fit_dataset(TABLE, choice.with_role(TABLE, ["Parch"], "ignored"), 0)
    assert following(partly) == ["girl"] and "SibSp" in may_contradict(partly)["family"]


def test_a_test_file_needs_only_the_files_own_columns():
    choice = adding(heavy="body mass > 150")
    both = joined(TABLE, TABLE, choice)
    assert choice.column(both, "heavy").numbers.tolist() == [0, 1, 1, 0] * 2
