import numpy as np
import pytest

from labapp.data.tables.choice import TableChoice
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.grouping import groups_of
from labapp.data.tables.reading import read_text
from labapp.data.tables.table import make_table
from labapp.tasks import task_of
from labapp.tasks.groups import rarest_class, score_groups

ROWS = np.arange(400)
SHARES = [0.55, 0.25, 0.1, 0.05, 0.03, 0.02]


def grouped(cells):
    column = read_text("a,b\n" + "".join(f"{cell},1\n" for cell in cells), "t").columns[0]
    groups = groups_of(column, np.arange(len(cells)))
    assert sorted(np.concatenate([each.places for each in groups])) == [*range(len(cells))]
    return {each.name: len(each.places) for each in groups}


def task_for(answers):
    table = make_table("t", {"x": np.sin(ROWS), "y": answers})
    return task_of(TableDataset.fit(table, TableChoice.proposed(table, "y"), 0, False))


def some_groups(random):
    names = random.choice(list("abcdef"), len(ROWS), p=SHARES)
    return names, groups_of(make_table("t", {"g": names.tolist()}).columns[0], ROWS)


def test_numbers_fall_in_round_ranges_and_gaps_are_a_group():
    assert grouped([*range(1, 81), "", "NA"]) == {
        "under 20": 19,
        "20 to under 40": 20,
        "40 to under 60": 20,
        "60 or more": 21,
        "(missing)": 2,
    }
    assert grouped([3, 1, -2, 3, 1995]) == {"−2": 1, "1": 1, "3": 2, "1995": 1}


def test_a_very_common_number_is_a_group_of_its_own():
    groups = grouped([0] * 200 + [*range(1000, 31000, 1000)])
    assert groups["0"] == 200 and len(groups) == 4


def test_dates_are_cut_at_the_start_of_a_month():
    days = np.datetime64("2011-01-01") + np.arange(730).astype("m8[D]")
    assert [*grouped(days)][::3] == ["before 2011-07-01", "from 2012-07-01"]


def test_small_groups_are_gathered_only_when_there_are_many():
    assert grouped(["a"] * 9 + ["b", "c"]) == {"a": 9, "b": 1, "c": 1}
    assert grouped(["a"] * 9 + ["b"] * 6 + [*"cdefghij"]) == {"a": 9, "b": 6, "(8 others)": 8}


@pytest.mark.slow
@pytest.mark.parametrize("classes", [2, 3])
def test_rates_agree_with_scikit_learn(classes):
    from sklearn.metrics import accuracy_score, confusion_matrix

    random = np.random.default_rng(0)
    task = task_for(random.choice(list("pqr"[:classes]), len(ROWS)).tolist())
    predictions = task.with_policy(threshold=0.3).predictions(
        ROWS, random.dirichlet(np.ones(classes), len(ROWS))
    )
    (names, groups), positive = some_groups(random), rarest_class(task)
    for group, scores in score_groups(predictions, groups, positive).groups[:4]:
        truth, said = (
            each[names == group.name] for each in (task.answers(ROWS), predictions.guesses)
        )
        rates = confusion_matrix(truth == positive, said == positive, normalize="true")
        expected = [accuracy_score(truth, said), rates[0, 1], rates[1, 0]]
        assert [each.value for each in scores] == pytest.approx(expected)
        assert all(each.low <= each.value <= each.high for each in scores)


@pytest.mark.slow
def test_errors_of_numbers_agree_with_scikit_learn():
    from sklearn.metrics import mean_absolute_error, r2_score

    random = np.random.default_rng(0)
    truth, (names, groups) = random.normal(size=len(ROWS)), some_groups(random)
    said = truth + random.normal(size=len(ROWS)) + 2 * (names == "b")
    result = score_groups(task_for(truth).predictions(ROWS, said), groups, None)
    for group, scores in result.groups:
        a, b = truth[names == group.name], said[names == group.name]
        expected = [r2_score(a, b), np.mean(b - a), mean_absolute_error(a, b)]
        assert [each.value for each in scores] == pytest.approx(expected)
    assert (
        result.verdict("g").startswith("The mean error is") and result.clear_gap.group.name == "b"
    )


@pytest.mark.slow
@pytest.mark.parametrize("wrong", [0.03, 0.3, None], ids=["rare", "common", "skewed numbers"])
def test_groups_drawn_by_chance_seldom_show_a_gap(wrong):
    random = np.random.default_rng(1)
    truth = (ROWS % 3 == 0).astype(int) if wrong else random.normal(size=len(ROWS))
    task, alarms = task_for(truth), 0
    for _ in range(300):
        if wrong:
            values = np.eye(2)[truth ^ (random.random(len(ROWS)) < wrong)]
        else:
            values = truth + random.lognormal(0, 1.2, len(ROWS))
        positive, (_, groups) = 1 if wrong else None, some_groups(random)
        alarms += bool(score_groups(task.predictions(ROWS, values), groups, positive).clear_gap)
    assert alarms <= 15


def test_a_real_gap_is_named_and_a_tiny_group_is_not_judged():
    truth = ROWS % 2
    task = task_for(truth)

    def verdict(size):
        is_few = size > ROWS
        column = make_table("t", {"g": np.where(is_few, "few", "many").tolist()}).columns[0]
        predictions = task.predictions(ROWS, np.eye(2)[truth * ~is_few])
        return score_groups(predictions, groups_of(column, ROWS), 1).verdict("g")

    assert verdict(40).startswith("The false negative rate is 100.0% where g is few and 0.0% where")
    assert verdict(8).startswith("Too few")
    assert "does not sort" in verdict(0)


def test_a_group_with_no_cases_has_no_balanced_accuracy():
    is_case = (ROWS % 10 == 0) & (ROWS < 200)
    task = task_for(np.where(is_case, "yes", "no").tolist()).with_policy(balances_score=True)
    groups = groups_of(make_table("t", {"g": ["a"] * 200 + ["b"] * 200}).columns[0], ROWS)
    predictions = task.predictions(ROWS, np.eye(2)[task.answers(ROWS)])
    with_cases, without = score_groups(predictions, groups, rarest_class(task)).groups
    assert with_cases.scores[0].value == 1 and np.isnan(without.scores[0].value)
