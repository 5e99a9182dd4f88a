import numpy as np
import pytest

from labapp.data.tables import advice
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.giveaways import giveaways as find_giveaways
from labapp.data.tables.outliers import frequent_far_value
from labapp.data.tables.table import make_table

ROWS = 200
A, B, C = np.random.default_rng(0).integers(0, 500, (3, ROWS))
PETS = ["cat" if a < 250 else "dog" for a in A]


def column(values, name="x"):
    return make_table("t", {name: values}).columns[0]


def test_proposed_task():
    tasks = [advice.propose_task(column(v)) for v in (PETS, A % 10, A % 11, A % 3 / 2)]
    assert tasks == ["classification", "classification", "regression", "regression"]


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("x", np.arange(5, 50), "counts"),
        ("x", np.argsort(A), "counts"),
        ("PatientId", A, "ID"),
        ("x", np.ones(9), "same"),
        ("x", np.full(9, np.nan), "empty"),
        ("x", list("abcdefg"), "names"),
        ("population", np.unique(A), None),
        ("humid", A, None),
        ("index", A / 7, None),
        ("ticked", ["yes", "", "yes"], None),
    ],
)
def test_reasons_to_ignore(name, values, reason):
    found = advice.reason_to_ignore(column(values, name))
    assert reason in found if reason else found is None


def test_far_out_values():
    for marker in (-200, -999, 9999):
        assert frequent_far_value(np.where(B < 50, marker, A)) == marker
    for ordinary in (A, A - 250, np.where(B < 50, 0, A + 900), np.append(A, -999), A % 3 - 1):
        assert frequent_far_value(ordinary) is None


def giveaways(answer, task, rows=None, **features):
    columns = make_table("t", features).columns
    found = find_giveaways(columns, column(answer), task, np.arange(rows or ROWS))
    return [text for text, _ in found]


def test_a_column_that_gives_the_answer_away():
    (in_other_units,) = giveaways(A, "regression", b=B, inches=A / 2.54)
    assert "“inches”" in in_other_units
    (cut_from,) = giveaways(PETS, "classification", a=A, b=B)
    assert "“a”" in cut_from
    (renamed,) = giveaways(PETS, "classification", b=B, says=[pet[::-1] for pet in PETS])
    assert "“says”" in renamed


def test_a_sum_that_gives_the_answer_away():
    assert "“a” + “c”" in giveaways(A + C, "regression", a=A, b=B, c=C)[0]
    with_gaps = np.where(C < 20, np.nan, B)
    assert "“a” − “b”" in giveaways(A - B, "regression", a=A, b=with_gaps)[0]


@pytest.mark.parametrize("share_of_class", [1, 0.6])
def test_gaps_that_give_the_answer_away(share_of_class):
    sick = np.median(A) < A
    filled = sick & (np.arange(ROWS) % 10 < 10 * share_of_class)
    status = np.where(sick, "sick", "well").tolist()
    words = np.where(filled, np.where(B % 2, "x", "y"), "").tolist()
    for cells in (np.where(filled, B, np.nan), np.where(filled, np.nan, B), words):
        (text,) = giveaways(status, "classification", ward=cells, c=C)
        assert "“ward”" in text and "filled in" in text
    assert "filled in" in giveaways(A, "regression", ward=np.where(sick, B, np.nan))[0]
    assert not giveaways(status, "classification", ward=np.where(C % 2, B, np.nan))


def test_curves_ratios_and_flags_that_give_the_answer_away():
    assert "“inverse”" in giveaways(A + 9, "regression", b=B, inverse=235 / (A + 9))[0]
    ratio = (A + 9) / (B + 9)
    assert "“b” × “ratio”" in giveaways(A + 9, "regression", b=B + 9, c=C, ratio=ratio)[0]
    causes = {name: (np.arange(ROWS) % 25 == n).astype(int) for n, name in enumerate("xyz")}
    assert "“x”, “y”, “z”" in giveaways(sum(causes.values()), "classification", b=B, **causes)[0]


def test_honest_columns_are_not_flagged():
    assert not giveaways(A + B + C // 5, "regression", a=A, b=B, flat=A * 0)
    names = [f"pet {i}" for i in range(ROWS)]
    assert not giveaways(sorted(PETS), "classification", b=B, rare=B[0] == B, name=names)


def test_only_the_given_rows_are_judged():
    half_copied = np.where(np.arange(ROWS) < 100, A, B)
    assert giveaways(A, "regression", rows=100, x=half_copied)
    assert not giveaways(A, "regression", x=half_copied)


def test_a_short_curve_is_a_number_to_predict_from_its_steps():
    steps = np.arange(1, 11)
    choice = TableChoice.proposed(make_table("t", {"level": steps, "pay": 100 * steps**2}))
    assert (choice.target, choice.task, choice.features) == ("pay", "regression", ("level",))
