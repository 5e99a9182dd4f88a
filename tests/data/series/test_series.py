from itertools import pairwise

import numpy as np
import pytest

from labapp.data.choice import Options
from labapp.data.kinds import findings, fit_dataset, joined, proposed, with_options
from labapp.data.samples import SAMPLES
from labapp.data.series.proposal import as_table
from labapp.data.split import Fold
from labapp.data.tables.reading import read_text
from labapp.data.tables.table import make_table
from labapp.errors import LabError
from labapp.project.experiments.folding import fold_split
from labapp.project.work import Work
from labapp.tasks import task_of
from labapp.tasks.scoring import baselines, evaluate
from labapp.training.worker import in_bursts

COUNT = 60
VALUES = (100 + 10 * np.sin(np.arange(COUNT)) + np.arange(COUNT) / 2).round(2)
DAYS = [str(np.datetime64("2020-01-01") + np.timedelta64(n, "D")) for n in range(COUNT)]
MONTHS = [(1950 + n // 12, n % 12 + 1) for n in range(COUNT)]


def lines(times, values=VALUES):
    return [f"{time},{value}" for time, value in zip(times, values, strict=True)]


def table_of(rows, heading="date,sales"):
    return read_text("\n".join([heading, *rows]), "file.csv")


def opened(rows, heading="date,sales", **options):
    table = table_of(rows, heading)
    return fit_dataset(table, with_options(proposed(table), table, Options(**options)), 0)


def report(dataset):
    return " ".join(each.text for each in findings(dataset))


def trained(work):
    trainer = work.trainer()
    for _ in in_bursts(trainer):
        pass
    return trainer.network


@pytest.mark.parametrize(
    ("heading", "times", "unit", "following"),
    [
        ("date", DAYS, "day", "2020-03-01"),
        ("Month", [f"{y}-{m:02}" for y, m in MONTHS], "month", "1955-01"),
        ("when", [f"01/{m:02}/{y}" for y, m in MONTHS], "month", "1955-01"),
        ("when", [f"{m}/1/{y - 1884}" for y, m in MONTHS], "month", "1971-01"),
        ("year,month", [f"{y},{m}" for y, m in MONTHS], "month", "1955-01"),
        ("t", [f"{y + (m - 1) / 12:.3f}" for y, m in MONTHS], "month", "1955-01"),
        ("t", [f"{y + (m - 0.5) / 12:.3f}" for y, m in MONTHS], "month", "1955-01"),
        ("period", [f"{1950 + n // 4}Q{n % 4 + 1}" for n in range(COUNT)], "quarter", "1965-01"),
        ("timestamp", range(1577836800, 1583020800, 86400), "day", "2020-03-01"),
        ("Jahr", range(1901, 1961), "time step", "1961"),
        ("date", np.busday_offset("2021-01-04", range(COUNT)), "weekday", "2021-03-29"),
        (
            "date,hr",
            [f"{DAYS[n // 24]},{n % 24}" for n in range(COUNT)],
            "hour",
            "2020-01-03 12:00",
        ),
    ],
)
def test_a_time_and_a_value_open_as_a_forecast(heading, times, unit, following):
    dataset = opened(lines(times), f"{heading},sales")
    assert (dataset.grid.unit, dataset.grid.text(COUNT)) == (unit, following)
    assert np.array_equal(dataset.values, VALUES)


def test_a_lone_column_opens_as_a_forecast():
    assert np.array_equal(opened(map(str, VALUES), "sales").values, VALUES)


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        (lines(DAYS)[::-1], "newest first"),
        (np.random.default_rng(0).permutation(lines(DAYS)), "were sorted"),
        ([*lines(DAYS), "Total,6900"], "Total"),
        ([*lines(DAYS), lines(DAYS)[-1]], "same time"),
        (lines([*DAYS[:9], "2202-01-10", *DAYS[10:]]), "read as 2020-01-10"),
        (lines(np.datetime64("2020-01-01") + (np.arange(COUNT) ** 2).astype("m8[D]")), "uneven"),
    ],
)
def test_untidy_rows_give_the_same_series_and_are_reported(rows, said):
    dataset = opened(rows)
    assert np.array_equal(dataset.values, VALUES)
    assert said in report(dataset)


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ([None], "1 date absent"),
        ([""], "1 gap"),
        (["11000"], "mistyped"),
        (["-999"] * 3, "missing"),
    ],
)
def test_a_gap_takes_the_last_value_and_is_never_an_answer(cells, said):
    values = [*VALUES[:30], *cells, *VALUES[30 + len(cells) :]]
    dataset = opened([line for line in lines(DAYS, values) if "None" not in line])
    assert dataset.filled[30] == VALUES[29]
    assert not np.isnan(dataset.answers_of(dataset.split.every_row)).any()
    assert said in report(dataset)


def test_several_shops_are_not_mixed():
    rows = [*lines([f"{d},north" for d in DAYS]), *lines([f"{d},south" for d in DAYS], 2 * VALUES)]
    assert opened(rows, "date,shop,sales").choice.kind == "table"
    dataset = opened(rows, "date,shop,sales", task="forecast")
    assert np.array_equal(dataset.values, VALUES)
    total = next(each.fixed for each in findings(dataset) if "2 series" in each.text)
    assert np.allclose(fit_dataset(dataset.source, total, 0).values, 3 * VALUES)


def test_a_short_table_stays_a_table_and_a_forecast_can_go_back():
    assert opened(lines(range(2001, 2013), VALUES[:12]), "year,sales").choice.kind == "table"
    dataset = opened(lines(DAYS))
    assert as_table(dataset.source, dataset.choice).features == ("date",)


def test_options_that_would_do_nothing_are_refused():
    dataset = opened(lines(DAYS))
    at_random = dataset.choice.split.changed(method="random")
    for change in ({"split": at_random}, {"scaling": "none"}, {"fills": {"date": "mean"}}):
        with pytest.raises(LabError):
            fit_dataset(dataset.source, dataset.choice.changed(**change), 0)


def test_a_held_out_file_must_come_later():
    early, late = table_of(lines(DAYS)[:45]), table_of(lines(DAYS)[:44:-1])

    def fitted(first, second):
        choice = proposed(first)
        choice = choice.changed(split=choice.split.changed(held_out_from=first.rows))
        return fit_dataset(joined(first, second, choice), choice, 0)

    dataset = fitted(early, late)
    assert np.array_equal(
        np.sort(dataset.answers_of(dataset.split.held_out)[:, 0]), np.sort(VALUES[45:])
    )
    with pytest.raises(LabError, match="must start after"):
        fitted(late, early)


def test_a_file_to_continue_is_read_likewise():
    dataset = opened(lines(DAYS))
    new = dataset.new_examples(table_of(lines(DAYS)[:30:-1]))
    assert new.labels == {"date": ["2020-03-01"]} and "newest first" in new.notes[-1]
    assert np.array_equal(next(iter(new.pieces))[1], dataset.inputs(np.array([COUNT - 1])))
    with pytest.raises(LabError, match="other steps"):
        dataset.new_examples(table_of(lines(f"{y}-{m:02}" for y, m in MONTHS)))


def wandering(seed=0, count=200):
    random = np.random.default_rng(seed)
    values = 80 + random.normal(size=count).cumsum() + 5 * np.sin(np.arange(count) * np.pi / 3)
    return {"other": random.normal(size=count), "sales": values}


def work_on(columns, **changes):
    table = make_table("series", columns)
    choice = with_options(proposed(table, "sales"), table, Options(task="forecast"))
    return Work.start(table, choice.changed(**changes))


def test_every_part_and_fold_has_only_later_answers_than_those_before():
    work = work_on(wandering(), horizon=4)
    data = work.project.data.changed(split=work.project.data.split.changed(sealed=True))
    project = work.project.changed(data=data, training=work.project.training.changed(patience=3))
    folds = [fold_split(work.dataset.source, project, Fold(n, 3)) for n in range(3)]
    for split in (work.edited(project).dataset.split, *folds):
        parts = split.train, split.validation, split.held_out, split.sealed
        for before, after in pairwise(parts):
            assert before.max() + 4 < after.min() + 1


@pytest.mark.parametrize("changes", [{}, {"as_changes": False}, {"log_target": True, "horizon": 3}])
def test_changing_later_values_changes_no_earlier_forecast(changes):
    def forecasts(columns):
        work = work_on(columns, features=("other",), **changes)
        work = work.edited(work.project.changed(training=work.project.training.changed(epochs=2)))
        rows = np.arange(20, 180)
        network = evaluate(trained(work), work.task, rows).values
        return work.dataset.encoder, [network, *work.task.baselines(rows).values()]

    columns = wandering()
    for each in columns.values():
        each[[50, 178, 179]] = np.nan  # the last gap is next to the first value that changes
    encoder, before = forecasts(columns)
    for each in columns.values():
        each[180:] = 1000 + 300 * (np.arange(20) % 2)
    later_encoder, after = forecasts(columns)
    assert encoder == later_encoder and encoder.season == 6
    assert all(map(np.array_equal, before, after))


@pytest.mark.parametrize("log", [False, True])
def test_the_baselines_and_targets_agree_with_a_plain_calculation(log):
    values = VALUES + np.random.default_rng(0).normal(size=COUNT)
    dataset = opened(lines(DAYS, values), window=3, horizon=2, log_target=log)
    task, train, rows = task_of(dataset), dataset.split.train, dataset.split.held_out
    levels = np.log(values) if log else values
    past, new = ([[*levels[t - 2 : t + 1], 1] for t in part] for part in (train, rows))
    linear = new @ np.linalg.lstsq(past, [levels[t + 1 : t + 3] for t in train])[0]
    last, seasonal, fitted = task.baselines(rows).values()
    assert np.allclose(last, [[values[t]] * 2 for t in rows])
    assert np.allclose(seasonal, [values[t - 6 : t - 4] for t in rows])
    assert np.allclose(fitted, np.exp(linear) if log else linear)
    perfect = task.kept(task.decode(task.targets(rows)[0]), rows)
    assert np.allclose(perfect, [values[t + 1 : t + 3] for t in rows])


def scores(work):
    rows = work.dataset.split.held_out
    found = {name: each.score for name, each in baselines(work.task, rows).items()}
    return (
        evaluate(trained(work), work.task, rows).score,
        found["same as last"],
        [*found.values()][-1],
    )


@pytest.mark.slow
@pytest.mark.parametrize("template", ["forecaster", "gru-forecaster"])
@pytest.mark.parametrize("sample", ["sunspots", "co2"])
def test_the_defaults_forecast_the_samples_well(sample, template):
    network, last, linear = scores(Work.of_sample(sample).with_template(template))
    assert network < min(last, 1.1 * linear)


@pytest.mark.slow
def test_without_changes_a_rising_series_is_forecast_badly():
    work = Work.of_sample("co2")
    network, last, _ = scores(work.with_data(work.project.data.changed(as_changes=False)))
    assert network > last


@pytest.mark.slow
def test_a_random_walk_is_forecast_about_as_well_as_by_its_last_value():
    network, last, _ = scores(
        work_on({"sales": np.random.default_rng(7).normal(size=2000).cumsum()})
    )
    assert 0.99 < network / last < 1.05


@pytest.mark.parametrize("held_out", [0.2, 0.5])
@pytest.mark.parametrize("early", [[50], [20, 50, 51, 70]])
def test_marks_are_found_from_the_training_part_alone(early, held_out):
    def read(later):
        columns = wandering()
        for each in columns.values():
            each[early] = -200
            each[start : start + 10] = later
        work = work_on(columns, features=("other",))
        split = work.project.data.split.changed(held_out=held_out)
        return work.with_data(work.project.data.changed(split=split)).dataset

    start = int(200 * (1 - held_out)) + 10
    usual, *others = read(80), read(-200), read(-190)
    assert usual.encoder.marks == ({"sales": -200, "other": -200} if len(early) > 1 else {})
    rows = np.arange(15, start)
    for other in others:
        assert other.encoder == usual.encoder
        assert np.array_equal(other.split.train, usual.split.train)
        assert np.array_equal(other.inputs(rows), usual.inputs(rows))
    assert np.isnan(usual.series.written[early]).all() == (len(early) > 1)


def test_a_mark_can_be_kept_and_one_that_comes_only_later_is_asked_about():
    def after(fix, places):
        columns = wandering()
        columns["sales"][places] = -200
        work = work_on(columns)
        finding = next(each for each in findings(work.dataset) if "“missing”" in each.text)
        assert finding.fix_label == fix
        return work.dataset.series.written[places], work.with_data(finding.fixed).dataset.values[
            places
        ]

    before, kept = after("Keep as written", [20, 50, 70])
    assert np.isnan(before).all() and (kept == -200).all()
    before, treated = after("Treat as missing", [180, 181, 182, 183])
    assert (before == -200).all() and np.isnan(treated).all()


def test_windows_that_share_answers_count_as_one_stretch():
    source, choice = SAMPLES["sunspots"].load()
    dataset = fit_dataset(source, choice.changed(horizon=20), 0)
    assert np.bincount(dataset.groups(dataset.split.held_out))[0] == 20
