"""The rows of one sheet of an Excel or OpenDocument workbook."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from labapp import limits
from labapp.background import pause_point
from labapp.data.tables.delimited import Row
from labapp.data.tables.files import CHUNK_BYTES, require_cells, require_room
from labapp.data.tables.merged import ODS_PART, Range, filled_down, merged_in_ods, ods_number
from labapp.data.tables.table import ReadOptions, number_text, quoted
from labapp.errors import LabError, failing_as

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

ZIP_START, XLS_START = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_XLSX_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]+)(\d{1,12})["'][^<>/]*>""")
_MERGES = (b"mergeCell", b"rows-spanned")


@dataclass(frozen=True)
class Sheet:
    name: str
    all_names: tuple[str, ...]
    height: int
    rows: Iterator[Row]


def _opening(name: str) -> AbstractContextManager[None]:
    return failing_as(
        f"{name} is not a workbook that can be opened: it may be damaged, locked with a "
        "password, or another kind of archive. Save the table again as .xlsx or .csv."
    )


def read_sheet(name: str, data: bytes, options: ReadOptions) -> Sheet:
    """The chosen sheet, or else the first visible one that is not just a cover page."""
    import python_calamine as calamine

    if data.startswith(ZIP_START):
        _check_size(name, data)
    with _opening(name):
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    listed = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    names = tuple(s.name for s in listed)
    if options.sheet is not None and options.sheet not in names:
        raise LabError(f"{name} has no sheet {quoted([options.sheet])}, only {quoted(names)}.")
    visible = [s.name for s in listed if s.visible == calamine.SheetVisibleEnum.Visible]
    sheets = []
    for sheet_name in visible if options.sheet is None else [options.sheet]:
        pause_point()
        with _opening(name):
            sheets.append(book.get_sheet_by_name(sheet_name, load_merged_cells=False))
        if sheets[-1].width > 1 and sheets[-1].height > 10:
            break
    sheet = max(sheets, key=lambda s: (s.width > 1, s.height), default=None)
    if sheet is None or sheet.start is None:
        raise LabError(f"{name} is empty." if options.sheet is None else "That sheet is empty.")
    require_cells(name, sheet.height, sheet.width)

    def text(cell: object) -> str:
        if isinstance(cell, float):
            return number_text(cell).replace(".", options.decimal or ".")
        return str(cell)

    rows = (Row(i, list(map(text, cells))) for i, cells in enumerate(sheet.iter_rows(), 1))
    with _opening(name):
        merged = _merged_cells(name, data, book, sheet.name)
    height = sheet.start[0] + sheet.height
    return Sheet(sheet.name, names, height, filled_down(rows, merged, sheet.start[1]))


def _merged_cells(name: str, data: bytes, book: "CalamineWorkbook", sheet: str) -> list[Range]:
    """Finding them takes a second reading of the sheet, so a quick search comes first."""
    if data.startswith(ZIP_START):
        archive = zipfile.ZipFile(io.BytesIO(data))
        chunks = (
            chunk for part in archive.infolist() for chunk in _whole_tags(name, archive, part)
        )
        if not any(mark in chunk for chunk in chunks for mark in _MERGES):
            return []
        if "content.xml" in archive.namelist():
            content = _whole_tags(name, archive, archive.getinfo("content.xml"))
            return list(merged_in_ods(content, book.sheet_names.index(sheet)))
    return book.get_sheet_by_name(sheet, load_merged_cells=True).merged_cell_ranges


def _check_size(name: str, data: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell in a tiny file can fill memory."""
    with _opening(name):
        archive = zipfile.ZipFile(io.BytesIO(data))
    if any(part.startswith(("word/", "ppt/")) for part in archive.namelist()):
        raise LabError(
            f"{name} is a Word or PowerPoint document. Save it as plain text (.txt), "
            "or copy its text or its table and paste that."
        )
    require_room(name, sum(part.file_size for part in archive.infolist()))
    for part in archive.infolist():
        extent = _ods_extent if part.filename == "content.xml" else _xlsx_extent
        for rows, columns in extent(_whole_tags(name, archive, part)):
            pause_point()
            require_cells(name, rows, columns, bytes_each=100)


def _whole_tags(name: str, archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[bytes]:
    """Reading to the end also proves that the part is no larger than it says."""
    with _opening(name), archive.open(part) as file:
        if part.compress_type not in limits.GRADUAL_ZIP_METHODS:
            raise ValueError("no spreadsheet packs its files in this way")
        unfinished = b""
        while chunk := file.read(CHUNK_BYTES):
            yield unfinished + chunk
            unfinished = chunk[chunk.rfind(b">") + 1 :]


def _xlsx_extent(chunks: Iterator[bytes]) -> Iterator[tuple[int, int]]:
    rows = columns = 0
    for chunk in chunks:
        found = _XLSX_CELL.findall(chunk)
        rows = max([rows, *(int(row) for _, row in found)])
        for letters in {letters for letters, _ in found}:
            number = sum((letter - 64) * 26**i for i, letter in enumerate(letters[:7][::-1]))
            columns = max(columns, number)
        yield rows, columns


def _ods_extent(chunks: Iterator[bytes]) -> Iterator[tuple[int, int]]:
    rows = columns = row = column = 0
    for chunk in chunks:
        for tag, attributes in ODS_PART.findall(chunk):
            times = ods_number(attributes, b"-repeated")
            if tag == b"table":
                row = 0
            elif tag == b"table-row":
                row, column = row + times, 0
            else:
                column += times
                if b"value" in attributes:
                    rows, columns = max(rows, row), max(columns, column)
        yield rows, columns
