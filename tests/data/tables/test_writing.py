import numpy as np
import pytest

from labapp.data.tables.choice import TableChoice
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.new_rows import with_rows_of
from labapp.data.tables.reading import read_text
from labapp.data.tables.writing import read_like
from labapp.errors import LabError


def table_of(cells, other="1"):
    rows = (f"{cell};{other};{'ab'[row % 2]}\n" for row, cell in enumerate(cells))
    return read_text("x;other;kind\n" + "".join(rows), "file")


def read(known, new, other="1"):
    table = table_of(new, other)
    return read_like(table, table.column("x"), known, "x")[0].numbers.tolist()


def days(*dates):
    return np.array(dates, "datetime64[D]").astype(float).tolist()


@pytest.mark.parametrize(
    ("training", "new", "expected"),
    [
        (["1.234,5", "7,5"], ["200.000"], [200_000]),
        (["1,234.5", "7.5"], ["200.000", "1,500"], [200, 1500]),
        (["1.234,5", "7,5"], ["200.000", "2.5"], [200_000, 2.5]),
        (["1.234,5", "7,5"], ["200.000", "2.5", "3.25"], [200, 2.5, 3.25]),
        (["25/12/2021", "01/02/2021"], ["01/12/2021"], days("2021-12-01")),
        (["12.25.2021", "01.02.2021"], ["01.12.2021"], days("2021-01-12")),
        (["25/12/2021"] * 2, ["01/12/2021", "01/25/2021"], days("2021-12-01", "2021-01-25")),
        (
            ["25/12/2021"] * 2,
            ["1/12/21", "1/25/21", "1/26/21"],
            days("2021-01-12", "2021-01-25", "2021-01-26"),
        ),
        (["25/12/2021"] * 2, ["2021-03-04"], days("2021-03-04")),
        (["8.3 kg", "4 kg"], ["2.5", "3 KG"], [2.5, 3]),
        (["$8", "$4"], ["USD 2", "3"], [2, 3]),
    ],
)
def test_a_new_file_is_read_as_the_training_file_unless_it_shows_otherwise(training, new, expected):
    assert read(table_of(training), new) == expected


def test_the_other_columns_of_either_file_can_show_the_decimal_mark():
    known = table_of(["14.454", "85.555"], other="2,9")
    assert read(known, ["200.000"]) == [200_000]
    new = read_text("x;other\n200.000;2.9\n150.000;3.1\n", "new")
    assert read_like(new, new.column("x"), known, "x")[0].numbers.tolist() == [200, 150]


def test_a_row_is_read_alike_whatever_stands_beside_it():
    known = table_of(["25/12/2021", "01/02/2021"])
    for others in ([], ["13/12/2021"], ["12/13/2021"], ["soon", "never", "?"]):
        assert read(known, ["01/12/2021", *others])[0] == days("2021-12-01")[0]


@pytest.mark.parametrize(
    ("training", "new"),
    [
        ("8.3 kg", ["2500 g"]),
        ("8.3 kg", ["2 kg"] * 30 + ["5 lb"]),
        ("$8", ["€8"]),
        ("8", ["1 g", "2 kg"]),
    ],
)
def test_another_unit_is_refused(training, new):
    with pytest.raises(LabError, match="The unit differs"):
        read(table_of([training] * 2), new)


def test_a_held_out_file_is_read_as_the_training_file():
    joined = with_rows_of(
        table_of(["25/12/2021"] * 2),
        table_of(["01/12/2021"]),
        TableChoice(target="kind", task="classification", features=("x",)),
    )
    assert (joined.column("x").type, joined.column("x").numbers[2]) == ("date", *days("2021-12-01"))


@pytest.mark.parametrize(
    ("others", "is_code"),
    [
        (["EU", "AS", "SA"], True),
        (["EMEA", "APAC"], True),
        (["EU"], True),
        (["Europe", "Asia"], True),
        (["YES", "NO"], False),
        (["red", "blue"], False),
    ],
)
def test_na_is_a_category_among_codes_like_it_and_then_in_any_new_file(others, is_code):
    table = table_of([*others, "NA"] * 4)
    assert ("NA" in table.column("x").labels) == is_code
    choice = TableChoice(target="kind", task="classification", features=("x",))
    dataset = TableDataset.fit(table, choice.changed(split={"held_out": 0}), 0, False)
    for new in (["NA"], ["NA", "EU", "AS"]):
        _, inputs = next(dataset.new_examples(table_of(new)).pieces)
        assert np.array_equal(inputs[:1], dataset.inputs([len(others)]))
