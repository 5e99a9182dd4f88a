import numpy as np
import pytest

from labapp.data.kinds import findings
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.outliers import fit_limits
from labapp.data.tables.table import make_table
from labapp.project.predicting import predictions_csv
from labapp.project.work import Work
from labapp.tasks.baselines import LINEAR
from labapp.tasks.regression import RMSE
from labapp.tasks.scoring import baselines, evaluate


def houses():
    random = np.random.default_rng(1)
    area, age = random.uniform(30, 200, 400).round(), random.uniform(0, 60, 400).round()
    price = (2000 * area - 500 * age + random.normal(40_000, 15_000, 400)).round()
    return {"area": area, "age": age, "price": price}


def trained(columns, template=None):
    table = make_table("houses", columns)
    work = Work.start(table, TableChoice.proposed(table), template)
    trainer = work.trainer()
    trainer.run()
    return work.at(trainer.checkpoint())


def score(work):
    return evaluate(work.network(), work.task, work.dataset.split.held_out).score


@pytest.fixture(scope="module")
def clean():
    return trained(houses())


def test_clean_data_keeps_standard_scaling(clean):
    area = houses()["area"][clean.dataset.split.train]
    feature = clean.dataset.encoder.features[0]
    assert (feature.centre, feature.scale) == pytest.approx((area.mean(), area.std()))
    assert not [each.text for each in findings(clean.dataset) if each.changes_data]


@pytest.mark.parametrize("part", ["train", "held_out"])
@pytest.mark.parametrize("name", ["area", "price"])
@pytest.mark.parametrize("factor", [10, 1000, -50])
def test_a_mistyped_cell_is_named_and_does_no_harm(clean, part, name, factor):
    columns = houses()
    rows = clean.dataset.split.part(part)
    row = rows[columns["area"][rows] > 100][0]
    columns[name][row] *= factor
    work = trained(columns)
    columns[name][row] = np.nan
    assert score(work) > 0.95 and score(work) == pytest.approx(score(trained(columns)), abs=0.01)
    (named,) = [each for each in findings(work.dataset) if each.changes_data]
    assert f"“{name}” in row {row + 1} " in named.text


@pytest.mark.parametrize(
    "draw",
    [
        lambda random: random.lognormal(0, 1.5, 400),
        lambda random: random.pareto(1, 400),
        lambda random: random.standard_t(3, 400),
        lambda random: random.poisson(0.3, 400).astype(float),
        lambda random: random.exponential(500, 400) * (random.random(400) < 0.1),
        lambda random: random.normal(size=12),
    ],
)
def test_a_long_tail_is_kept(draw):
    columns = [draw(np.random.default_rng(seed)) for seed in range(100)]
    assert sum(fit_limits(each).is_outside(each).any() for each in columns) <= 3


@pytest.mark.parametrize("rows", [15, 30, 60])
def test_a_typo_is_found_among_few_rows(rows):
    columns = [np.append(np.random.default_rng(n).normal(23, 6, rows), 160) for n in range(50)]
    assert sum(fit_limits(each).is_typo(each)[-1] for each in columns) >= 42


def test_a_frequent_far_value_does_not_spoil_the_scale_or_the_answers(clean):
    columns = houses()
    columns["age"][::9] = -999
    columns["price"][5::11] = -999_999_999
    work = trained(columns)
    assert work.dataset.encoder.features[1].scale == pytest.approx(17, abs=1.5)
    assert work.dataset.split.rows == 400 - len(columns["price"][5::11])
    assert score(work) > 0.95


def test_a_rare_class_of_far_values_can_still_be_learned():
    amount = np.random.default_rng(0).uniform(10, 50, 1000)
    amount[::60] += 5000
    work = trained({"amount": amount, "fraud": np.where(amount > 99, "yes", "no").tolist()})
    assert score(work) == 1


def test_a_prediction_far_outside_the_training_range_is_bounded_and_marked(clean):
    new = make_table("new", {"area": np.array([111, -999, 1e12, 400]), "age": np.full(4, 20)})
    text, notes = predictions_csv(clean, new)
    heading, *rows = (line.split(",") for line in text.splitlines())
    assert heading == ["prediction", "note"]
    assert [note for _, note in rows] == ["", *["outside the training range: area"] * 3]
    assert all(0 < float(value) < 1e6 for value, _ in rows)
    assert "3 rows" in notes[0]


def test_the_linear_template_and_baseline_find_an_exact_line():
    x = np.arange(-40.0, 160, 3)
    work = trained({"x": x, "other": np.sin(x), "y": 3 * x + 100}, "linear")
    assert RMSE.value(evaluate(work.network(), work.task, work.dataset.split.held_out)) < 0.01
    assert RMSE.value(baselines(work.task, work.dataset.split.held_out)[LINEAR]) < 0.001


def test_the_top_of_a_short_steep_curve_is_no_typo():
    pay = np.array([45.0, 50, 60, 80, 110, 150, 200, 1000])
    assert not fit_limits(pay).is_typo(pay).any()
    assert fit_limits(mistyped := np.append(pay[:-1], 100_000)).is_typo(mistyped)[-1]
