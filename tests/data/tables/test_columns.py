import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from labapp.data.tables.reading import read_text
from labapp.data.tables.table import ReadOptions, category_key, make_table
from labapp.errors import LabError


def read_cells(*columns, **options):
    """The first column of a table of these cells, and the table's notes."""
    rows = [[f"c{i}" for i in range(len(columns))], *zip(*columns, strict=True)]
    text = "".join("\t".join([*row, "-" if i else "z", "1"]) + "\n" for i, row in enumerate(rows))
    table = read_text(text, "cells", ReadOptions(separator="\t", header_row=1, **options))
    return table.columns[0], " ".join(table.notes)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["28,7", "1,234", "1.234,5"], [28.7, 1.234, 1234.5]),
        (["0,232", "1,234"], [0.232, 1.234]),
        (["2,192,098", "1,234", "1,00,000"], [2192098, 1234, 100000]),
        (["2.192.098", "1.234"], [2192098, 1234]),
        (["$65,548.5", "-$3", "(4.5)", "7 €"], [65548.5, -3, -4.5, 7]),
        (["+13%", ".28", "3.", "1e-3", "−2", "５．５"], [13, 0.28, 3, 0.001, -2, 5.5]),
        (["1 234,5", "1\u00a0000", "2'000"], [1234.5, 1000, 2000]),
    ],
)
def test_numbers_as_people_write_them(cells, numbers):
    column, notes = read_cells(cells)
    assert (column.type, notes) == ("number", "")
    assert_allclose(column.numbers, numbers)


def test_the_file_decides_an_ambiguous_column_or_else_a_note_says_so():
    cells = ["1,234", "2,500"]
    column, notes = read_cells(cells, ["0,5", "1,5"])
    assert (column.numbers[0], notes) == (1.234, "")
    column, notes = read_cells(cells)
    assert column.numbers[0] == 1234 and "two ways" in notes
    assert read_cells(cells, decimal=",")[0].numbers[0] == 1.234


def test_mixed_decimal_marks_are_noted():
    column, notes = read_cells(["1.5", "2.5", "3,5"])
    assert column.numbers[2] == 3.5 and "mixes" in notes


def test_missing_cells():
    marks = ["", "NA", "N/A", "?", ".", "None", "null", "#DIV/0!", "inf", "-inf"]
    column, notes = read_cells(["1", "2", *marks])
    assert (column.type, column.missing, notes) == ("number", len(marks), "")
    column, _ = read_cells(["gas", *marks[:7]])
    assert (column.labels, column.missing) == (("gas", "None", "null"), 5)
    assert read_cells(["", "NA"])[0].type == "empty"


def test_stray_words_are_named_and_can_become_categories():
    column, notes = read_cells(["1", "2", "1_0", "2", ""])
    assert (column.type, column.missing) == ("number", 2) and "“1_0” (row 3)" in notes
    assert column.as_type("category").labels == ("1", "2", "1_0")
    assert read_cells(["1"] * 95 + ["many"] * 5)[0].type == "number"
    column, notes = read_cells(["1"] * 94 + ["many"] * 6)
    assert column.type == "category" and "“many”" in notes and column.numbers[0] == 1


def test_spellings_merge_but_one_letter_codes_do_not():
    column, notes = read_cells(["ADELIE", "Adelie", "adelie ", "Adelie", "Adelie.", "a", "A"])
    assert column.labels == ("A", "a", "Adelie") and "“ADELIE”" in notes
    assert_array_equal(column.codes, [2, 2, 2, 2, 2, 1, 0])
    assert category_key("1.0") == category_key(" 1") != category_key("10")


def test_labels_are_as_written_and_in_natural_order():
    assert read_cells(["10", "2", "-1", "2.0", "2"])[0].labels == ("-1", "2", "10")
    assert read_cells(["room 10", "Room 2"])[0].labels == ("Room 2", "room 10")
    column, _ = read_cells(["08123", "90210"])
    assert (column.type, column.labels) == ("category", ("08123", "90210"))


@pytest.mark.parametrize(
    "cells",
    [
        ["2020-01-02", "2020-01-13T00:00:00Z"],
        ["02/01/2020", "13/01/2020"],
        ["1/2/20", "1/13/20 12:00 AM"],
        ["02.01.2020", "13.01.2020"],
        ["2 Jan 2020", "January 13, 2020"],
        ["02-Jan-20", "2020/1/13"],
    ],
)
def test_dates(cells):
    column, notes = read_cells(cells)
    assert (column.type, notes) == ("date", "")
    assert_array_equal(column.numbers, np.array(["2020-01-02", "2020-01-13"], "M8[D]").astype(int))


def test_times_and_ambiguous_dates():
    assert_allclose(read_cells(["18.00.00", "06.00.00"])[0].numbers, [0.75, 0.25])
    assert "month first" in read_cells(["01/02/2020", "03/04/2020"])[1]


def test_names_are_text():
    assert read_cells([f"person {i}" for i in range(20)])[0].type == "text"


def test_treating_a_value_as_missing():
    column = read_cells(["1", "-999", "2"])[0]
    cleaned = column.without([-999])
    assert (cleaned.missing, cleaned.labels, column.missing) == (1, ("1", "2"), 0)
    assert_array_equal(cleaned.numbers, [1, np.nan, 2])
    assert_array_equal(cleaned.as_type("category").codes, [0, -1, 1])


def test_a_table_made_in_code():
    table = make_table("made", {"2": np.array([1.0, np.nan, 1 / 3]), "Pet": ["dog", "", "cat"]})
    assert_array_equal(table.column("2").numbers, [1, np.nan, 1 / 3])
    assert table.column("1").cell(0) == "1"
    assert_array_equal(table.column(" pet").codes, [1, -1, 0])
    with pytest.raises(LabError, match="“2”, “Pet”"):
        table.column("3")
