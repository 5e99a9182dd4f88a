import numpy as np
import pytest

from labapp.data.split import SplitChoice
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.reading import read_text
from labapp.data.tables.report import table_report
from labapp.errors import LabError


def fit(lines, seed=0, **split):
    table = read_text("\n".join(["size,key,kind", *lines]), "pets")
    choice = TableChoice(
        target="kind", task="classification", features=("size",), split=SplitChoice(**split)
    )
    return TableDataset.fit(table, choice, seed, validation=True)


def pets(keys):
    return [f"{row}.5,{key},{['cat', 'dog'][row % 2]}" for row, key in enumerate(keys)]


def test_in_order_holds_out_the_end_of_the_file():
    split = fit(pets(range(20)), method="order").split
    assert (list(split.validation), list(split.held_out)) == ([12, 13], [*range(14, 20)])


def test_in_time_order_holds_out_the_latest_dates_however_they_are_written():
    dates = [f"{13 + month}/{month}/{year}" for year in (2021, 2020) for month in range(1, 11)]
    assert list(fit(pets(dates), method="order", column="key").split.held_out) == [*range(4, 10)]


@pytest.mark.parametrize("seed", range(3))
def test_a_group_lies_in_one_part(seed):
    homes = np.array([f"home {row % 11}" for row in range(66)])
    split = fit(pets(homes), seed, method="group", column="key", sealed=True).split
    parts = [set(homes[p]) for p in (split.train, split.validation, split.held_out, split.sealed)]
    assert all(parts)
    assert sum(map(len, parts)) == 11


@pytest.mark.parametrize("seed", range(5))
def test_a_lone_row_trains_and_a_row_without_an_answer_is_left_out(seed):
    dataset = fit([*pets(range(20)), "3,0,newt", "4,0,"], seed, sealed=True)
    assert 20 in dataset.split.train
    assert (dataset.split.rows, dataset.target.classes) == (21, ("cat", "dog", "newt"))


@pytest.mark.parametrize(
    ("lines", "split", "says"),
    [
        ([f"{row},0,cat" for row in range(9)], {}, "only one class"),
        ([f"{row},0,pet {row % 1001}" for row in range(3003)], {}, "1,001 classes.*limit is 1,000"),
        (pets([1] * 9), {"method": "group", "column": "key"}, "too few different values"),
        (pets([1] * 9), {"method": "group"}, "Choose the column"),
    ],
)
def test_what_cannot_be_trained_is_explained(lines, split, says):
    with pytest.raises(LabError, match=says):
        fit(lines, **split)


@pytest.mark.parametrize(
    ("allowance", "features", "says"),
    [(20_000, ("size",), "200 rows on 20 classes"), (40_000, ("key",), "200 rows and 40 inputs")],
)
def test_data_too_large_for_memory_is_refused(allowance, features, says, monkeypatch):
    lines = [f"{row},home {row % 40},pet {row % 20}" for row in range(200)]
    table = read_text("\n".join(["size,key,kind", *lines]), "pets")
    choice = TableChoice(
        target="kind", task="classification", features=features, split=SplitChoice(held_out=0)
    )
    monkeypatch.setattr("labapp.limits.memory_allowance", lambda: allowance)
    with pytest.raises(LabError, match=f"{says}.*half of this computer's memory"):
        TableDataset.fit(table, choice, 0, False)


@pytest.mark.parametrize(
    ("last_years", "says"),
    [([2021], None), ([20210], "“year” in row 41 (20210)"), ([0, 0, 0], "0 is frequent")],
)
def test_a_held_out_value_that_would_ruin_the_score_is_pointed_out(last_years, says):
    years = [2000 + row * 7 % 20 for row in range(40)] + last_years
    table = read_text("year,price\n" + "".join(f"{y},{i}.5\n" for i, y in enumerate(years)), "cars")
    choice = TableChoice.proposed(table, "price").changed(split=SplitChoice(method="order"))
    text = " ".join(each.text for each in table_report(TableDataset.fit(table, choice, 0, False)))
    assert says in text if says else " far " not in text
