import io

import numpy as np
import pandas as pd
import pytest
import xlwt
from odf.table import TableCell

from labapp.data.tables import reading
from labapp.data.tables.advice import reason_to_ignore
from labapp.errors import LabError

PLANTS = [[f"{i % 7}.5", f"{10 + i}.25", ["short", "tall"][i % 2]] for i in range(40)]
TEXTS = [[["good", "bad"][i % 2], f"the soup at table {i} was warm"] for i in range(40)]


def lines(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


def names(table):
    return [column.name for column in table.columns]


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("Leaf,Leaf,Plant\nwidth,height,kind", "width,height,kind"),
        ("Leaf,,Plant\nwidth,height,kind", "width,height,kind"),
        ("Leaf,,kind\nwidth,height,", "width,height,kind"),
        ("Leaf,Stem,kind\nwidth,width,", "Leaf,Stem,kind"),
        ("Width,,kind\nmin,max,", "Width min,Width max,kind"),
        ("Width,Width,kind\n2019,2020,", "Width 2019,Width 2020,kind"),
        ("2019,2019,2020\nwidth,height,kind", "width,height,kind"),
        ("Our plants\n\nLeaf,Leaf,Plant\nwidth,height,kind\ncm,cm,", "width,height,kind"),
        ("width,height,kind\ncm,cm,type", "width,height,kind"),
        ('Q1,Q2,Q3\nHow wide?,"How\nhigh?",Which?\n{"Id":1},{"Id":2},{"Id":3}', "Q1,Q2,Q3"),
    ],
)
def test_a_header_of_several_rows(read, grid, header, expected):
    table = read(text := f"{header}\n{lines(PLANTS)}")
    assert grid(table) == [expected.split(","), *PLANTS]
    assert table.notes
    assert grid(read(text, **table.options.model_dump())) == grid(table)


def saved(frame, kind):
    if kind == "csv":
        return frame.to_csv()
    frame.to_excel(
        file := io.BytesIO(), engine={"xlsx": "openpyxl", "ods": "odf"}[kind], startcol=1
    )
    return file.getvalue()


@pytest.mark.parametrize("kind", ["csv", "xlsx", "ods"])
@pytest.mark.parametrize(
    ("groups", "members", "expected"),
    [
        (["Close", "Open"], ["ZZZ"], ["Close", "Open"]),
        (["Close", "Open"], ["Y", "Z"], ["Close Y", "Close Z", "Open Y", "Open Z"]),
        (["a", "b"], [2019, 2020], ["a 2019", "a 2020", "b 2019", "b 2020"]),
        (["a", "b"], [1, 2], ["a 1", "a 2", "b 1", "b 2"]),
    ],
)
def test_what_pandas_writes_for_two_levels_of_columns(read, kind, groups, members, expected):
    columns = pd.MultiIndex.from_product([groups, members], names=["Price", "Ticker"])
    days = pd.Index([f"2021-01-{day:02}" for day in range(1, 13)], name="Date")
    values = np.arange(12 * len(columns)).reshape(12, -1) + 0.5
    table = read(saved(pd.DataFrame(values, days, columns), kind))
    assert names(table) == ["Date", *expected]
    assert np.array_equal(np.stack([each.numbers for each in table.columns[1:]], 1), values)


def test_a_cell_merged_down_holds_for_each_row(read, grid):
    frame = pd.DataFrame(PLANTS, columns=["width", "height", "kind"]).sort_values("kind")
    frame = frame[["kind", "height", "width"]]
    table = read(saved(frame.set_index(["kind", "height"]), "xlsx"))
    assert grid(table)[1:] == frame.to_numpy().tolist()


def test_a_cell_merged_down_in_an_opendocument_sheet(read, grid):
    rows = [["oak", 1], ["", 2], ["", 3], ["elm", 4]]
    with pd.ExcelWriter(file := io.BytesIO(), engine="odf") as book:
        pd.DataFrame([["About"]]).to_excel(book, sheet_name="cover", index=False)
        pd.DataFrame(rows, columns=["kind", "age"]).to_excel(book, sheet_name="trees", index=False)
        cells = book.sheets["trees"].getElementsByType(TableCell)
        next(cell for cell in cells if str(cell) == "oak").setAttribute("numberrowsspanned", 2)
    assert [row[0] for row in grid(read(file.getvalue()))[1:]] == ["oak", "oak", "", "elm"]


def test_merged_titles_headings_and_cells_in_an_old_workbook(read, grid):
    book = xlwt.Workbook()
    sheet = book.add_sheet("plants")
    for *place, text in [
        (0, 0, 0, 2, "Plants"),
        (1, 2, 0, 0, "kind"),
        (1, 1, 1, 2, "width"),
        (3, 5, 0, 0, "oak"),
    ]:
        sheet.write_merge(*place, text)
    for row, cells in enumerate([["least", "most"], [1, 2], [3, 4], [5, 6], [7, 8]], 2):
        sheet.write(row, 1, cells[0])
        sheet.write(row, 2, cells[1])
    book.save(file := io.BytesIO())
    header, *rows = grid(read(file.getvalue()))
    assert header == ["kind", "least", "most"]
    assert [row[0] for row in rows] == ["oak", "oak", "oak", ""]


@pytest.mark.parametrize("header", ["width,height,kind", "size,size,kind"])
@pytest.mark.parametrize(
    "odd", ["unknown,unknown,tall", "absent,absent,giant", "<1,<5,giant", "five,3,giant", ",,giant"]
)
def test_an_odd_first_row_is_data(read, header, odd):
    assert read(f"{header}\n{odd}\n{lines(PLANTS)}").rows == 41


def test_a_name_without_answers_under_a_tall_header_is_data(read):
    rows = [[f"person {i}", *row] for i, row in enumerate(PLANTS)]
    assert read("Who,Leaf,,Plant\nname,width,height,kind\nAl,,,\n" + lines(rows)).rows == 41


def test_the_height_of_the_header_can_be_chosen(read):
    assert read("a,b,c\ncm,cm,\n" + lines(PLANTS), header_height=1).rows == 41
    table = read("t,t\nlabel,text\n" + lines(TEXTS), header_height=2)
    assert (names(table), table.rows) == (["label", "text"], 40)


def test_a_header_over_texts_may_start_with_a_class(read):
    assert names(read("good,review_text\n" + lines(TEXTS))) == ["good", "review_text"]
    assert read("good,Lovely\n" + lines(TEXTS)).rows == 41


@pytest.mark.parametrize("corner", ["", '"",'])
@pytest.mark.parametrize("step", [1, 7])
def test_row_names_are_not_a_feature(read, corner, step):
    rows = [[f'"{140 + step * i}"', str(i % 3), *row] for i, row in enumerate(PLANTS)]
    table = read(f'{corner}"a","b","c","d"\n' + lines(rows))
    assert (table.rows, names(table)[1:]) == (40, [*"abcd"])
    assert reason_to_ignore(table.columns[0])


def test_unquoted_decimal_commas_are_not_taken_for_row_names(read):
    with pytest.raises(LabError, match="3 cells"):
        read("area,price\n" + "".join(f"{50 + 3 * i},{i},5\n" for i in range(20)))


def test_what_numpy_writes(read):
    values = [[i / 3, i % 2] for i in range(20)]
    np.savetxt(file := io.StringIO(), values, delimiter=",", header="width,tall")
    table = read(file.getvalue())
    assert (names(table), table.column("tall").labels) == (["width", "tall"], ("0", "1"))


def test_a_unit_needs_no_space(read):
    assert read("memory\n8GB\n16 GB\n4GB\n").columns[0].numbers.tolist() == [8, 16, 4]


@pytest.mark.parametrize("separator", ",\t")
def test_marks_of_statistical_offices(read, separator):
    cells = ["13.9 p", ": ", "2.5 ", "7 be", ": c", "4 d"]
    rows = [["geo", "2019 ", "2020 "], *([f"R{i}", c, "1.5 "] for i, c in enumerate(cells))]
    table = read(lines(rows, separator))
    assert np.array_equal(
        table.column("2019").numbers, [13.9, np.nan, 2.5, 7, np.nan, 4], equal_nan=True
    )
    assert table.notes == ("In “2019”, flags after numbers were dropped: “be”, “d”, “p”.",)


def test_seconds_and_days_are_not_flags(read):
    assert read("n,wait\n1,5 s\n2,3 d\n3,4 s\n").column("wait").type == "category"


@pytest.mark.parametrize(
    ("separator", "changed"),
    [
        ("\t", {7: '"never closed'}),
        ("\t", {39: '"never closed'}),
        ("\t", {7: '"Hello" she said', 8: '"a" or "b"'}),
        ("\t", {7: '"opened', 9: '""quoted"" twice', 11: '"opened again'}),
        ("\t", {7: '"opened', 8: 'closed"'}),
        *((separator, {7: '"opened', 15: 'closed"'}) for separator in "\t,;|"),
    ],
)
@pytest.mark.parametrize("many_cells", [0, 10**6])
def test_stray_quotes_are_text(read, grid, monkeypatch, separator, changed, many_cells):
    monkeypatch.setattr(reading, "MANY_CELLS", many_cells)
    monkeypatch.setattr("labapp.data.tables.layout.BLOCK_CELLS", 20)
    rows = TEXTS * 7 + [[label, changed.get(i, text)] for i, (label, text) in enumerate(TEXTS)]
    rows += [] if 39 in changed else TEXTS * 2
    table = read(lines([["label", "text"], *rows], separator))
    assert grid(table)[1:] == rows
    assert "Quotes were read as part of the text" in table.notes[0]


@pytest.mark.parametrize("separator", ",\t")
def test_a_cell_with_line_breaks_stays_whole_and_is_noted(read, grid, separator):
    rows = [*TEXTS, ["good", 'Dear "Al", hi\nwell, yes\nbye, Bo'], *TEXTS]
    table = read(pd.DataFrame(rows, columns=["label", "text"]).to_csv(sep=separator, index=False))
    assert grid(table)[1:] == rows
    assert table.notes == ("A cell in quotes with line breaks starts on line 42.",)


def test_the_meaning_of_quotes_can_be_chosen(read):
    text = lines([["label", "text"], *TEXTS, ["a", '"x'], ["b", 'y"'], ["c", '"z"']], "\t")
    assert read(text, quote='"').rows == 42
    assert read(text, quote="").column("text").cell(42) == '"z"'
