import datetime
import io
import zipfile

import openpyxl
import pandas as pd
import pytest
import xlwt

from labapp import limits
from labapp.errors import LabError

ROWS = [["pet", "mass", "age"], ["cat", 4.125, 3], ["dog", 20.375, 5]]
CELLS = [[str(cell) for cell in row] for row in ROWS]


def workbook(kind, start=0, **sheets):
    file = io.BytesIO()
    if kind == "xls":
        book = xlwt.Workbook()
        for name, rows in sheets.items():
            sheet = book.add_sheet(name)
            for r, row in enumerate(rows):
                for c, cell in enumerate(row):
                    sheet.write(r + start, c + start, cell)
        book.save(file)
    else:
        with pd.ExcelWriter(file, engine={"xlsx": "openpyxl", "ods": "odf"}[kind]) as book:
            for name, rows in sheets.items():
                place = {"sheet_name": name, "startrow": start, "startcol": start}
                pd.DataFrame(rows).to_excel(book, header=False, index=False, **place)
    return file.getvalue()


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_the_sheet_with_the_table_is_found_and_another_can_be_chosen(read, grid, kind):
    content = workbook(kind, start=2, About=[["Our pets"]], Pets=ROWS, Old=ROWS[:2])
    table = read(content, f"pets.{kind}")
    assert grid(table) == CELLS
    assert table.sheets == ("About", "Pets", "Old")
    assert (table.options.sheet, table.options.header_row) == ("Pets", 3)
    assert read(content, sheet="Old").rows == 1
    with pytest.raises(LabError, match="no sheet “New”"):
        read(content, sheet="New")


def test_true_numbers_and_dates_do_not_depend_on_the_decimal_mark(read):
    rows = [["mass", "typed", "day"], [4.125, "2,5", datetime.date(1970, 1, 3)]]
    for decimal in (None, ","):
        table = read(workbook("xlsx", Pets=rows), decimal=decimal)
        assert [column.numbers[0] for column in table.columns] == [4.125, 2.5, 2]


def test_a_text_file_named_xls(read, grid):
    assert grid(read("\n".join(map("\t".join, CELLS)), "pets.xls")) == CELLS


def test_damaged_and_empty_workbooks(read):
    with pytest.raises(LabError, match="damaged"):
        read(workbook("xlsx", Pets=ROWS)[:-100])
    with pytest.raises(LabError, match="empty"):
        read(workbook("xlsx", Pets=[]))


def test_a_workbook_that_unpacks_past_the_limit(read, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    with pytest.raises(LabError, match="unpacks to more"):
        read(workbook("xlsx", Pets=ROWS))


def test_one_far_off_cell_is_refused_before_loading(read):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["NAA1000000"] = 1
    book.save(file)
    with pytest.raises(LabError, match="memory"):
        read(file.getvalue())


def test_endlessly_repeated_rows_are_refused_before_loading(read):
    file, row = io.BytesIO(), b"<table:table-row"
    original = zipfile.ZipFile(io.BytesIO(workbook("ods", Pets=ROWS)))
    with zipfile.ZipFile(file, "w") as archive:
        for name in original.namelist():
            repeated = row + b' table:number-rows-repeated="99999999999"'
            archive.writestr(name, original.read(name).replace(row, repeated))
    with pytest.raises(LabError, match="memory"):
        read(file.getvalue())
