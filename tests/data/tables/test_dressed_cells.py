"""Units, single quotes and titles around a plain table."""

import pytest


@pytest.mark.parametrize("form", ["{} kg", "{}kg", "{} °C", "{} km/h", "{} years"])
def test_one_unit_throughout_is_taken_off(read, form):
    table = read("pet;size\n" + "".join(f"cat;{form.format(n)}\n" for n in ("12", "3,5", "40")))
    assert table.column("size").numbers.tolist() == [12, 3.5, 40]
    assert "was read as numbers, in" in table.notes[0]


def test_mixed_units_are_never_taken_for_one(read):
    table = read("pet,size\ncat,4 kg\nrat,300 g\ndog,12 kg\n")
    assert table.column("size").type == "category"
    assert "mixes “g”, “kg”" in table.notes[0]


@pytest.mark.parametrize("cells", [("1st", "2nd", "3rd"), ("12B", "14B", "3B")])
def test_codes_are_not_measures(read, cells):
    assert read("n,seat\n" + "".join(f"1,{c}\n" for c in cells)).column("seat").type == "category"


def test_cells_in_single_quotes(read, grid):
    table = read("'pet','size'\n'cat, old','4'\n'Al''s dog','12'\n")
    assert grid(table) == [["pet", "size"], ["cat, old", "4"], ["Al's dog", "12"]]


def test_an_apostrophe_is_not_a_quote(read, grid):
    table = read("town,size\n's-Hertogenbosch,4\n't Zand,12\n")
    assert grid(table)[1:] == [["'s-Hertogenbosch", "4"], ["'t Zand", "12"]]


@pytest.mark.parametrize(
    ("top", "names"),
    [
        ("Pets of our street, as weighed, by class four\nkind,mass,length", ["kind", "mass"]),
        ("kind of pet,mass at birth,length at birth\nname,kg,cm", ["kind of pet", "mass at birth"]),
    ],
)
def test_a_title_as_wide_as_the_table_is_told_from_headings_over_units(read, grid, top, names):
    table = read(f"{top}\ncat,4,40\ndog,12,70\ncat,3,35\nrat,1,20\n")
    assert (grid(table)[0][:2], table.rows) == (names, 4)


@pytest.mark.parametrize("form", ["Rs{}", "Rs. {}", "{} INR", "RM {}", "? {}"])
def test_a_currency_in_letters_or_lost_in_saving(read, form):
    table = read("pet;price\n" + "".join(f"cat;{form.format(n)}\n" for n in ("1,20,000", "35")))
    assert table.column("price").numbers.tolist() == [120000, 35]


def test_commas_that_pad_lines_with_another_separator_are_dropped(read, grid):
    table = read("mass;length;pet,,\r\n1,5;2,5;cat\r\n2;3,5;dog,\r\n4;5;cat,,\r\n")
    assert [row[2] for row in grid(table)] == ["pet", "cat", "dog", "cat"]
    assert table.column("mass").numbers.tolist() == [1.5, 2, 4]


def test_a_padded_title_with_semicolons_changes_no_separator(read, grid):
    table = read("Pets; weighed; 2020,,\nmass,length,pet\n1,2,cat\n3,4,\n5,6,dog\n")
    assert (grid(table)[0], table.rows) == (["mass", "length", "pet"], 3)


def test_a_control_character_is_no_sign_of_an_encoding(read):
    table = read("pet,size\nAl\x19s cat,4\n" + "dog,12\n" * 50)
    assert (table.options.encoding, table.notes) == ("utf-8", ())
