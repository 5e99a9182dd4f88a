"""Reads a table from a file, or from cells pasted out of a spreadsheet."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Literal

from labapp.background import report_progress
from labapp.data.tables import (
    archives,
    arff,
    arrays,
    encodings,
    files,
    json_tables,
    orange,
    workbooks,
)
from labapp.data.tables.columns import Reading, read_column
from labapp.data.tables.delimited import (
    Row,
    Splitter,
    detect_quote,
    detect_separator,
    is_padded_with_commas,
    without_padding,
)
from labapp.data.tables.foreign import refuse_foreign
from labapp.data.tables.grid import Block, Grid
from labapp.data.tables.layout import SAMPLE_ROWS, Layout
from labapp.data.tables.records import Records, as_declared, choice_notes
from labapp.data.tables.table import ReadOptions, Table, quoted
from labapp.errors import LabError

TABLE_SUFFIXES = (*archives.TABLE_SUFFIXES, *archives.ARCHIVE_SUFFIXES)
DETECT = ReadOptions()
LONGEST_LINE = 2_000_000
MANY_CELLS = 500_000  # from here on, cutting cells in bulk repays importing pandas
ROWS_SHARE = 0.6  # of the progress bar; the rest is for the columns


def read_table(
    path: Path | str,
    options: ReadOptions = DETECT,
    keep_rows: bool = False,
) -> Table:
    """`keep_rows` is for a file to predict: gaps never make a row of it a footer or a blank."""
    content = archives.read_content(Path(path), options.sheet, keep_rows)
    options = options.model_copy(update={"sheet": content.sheet, "as_text": None})
    if not (content.member and content.members):
        return table_in(content, options, keep_rows)
    try:
        table = table_in(content, options, keep_rows)
    except LabError as error:  # another of its tables may be the one that was meant
        raise LabError(f"{error} {content.notes[0]}") from error
    # An archive's tables are offered as sheets, and so are the sheets of the chosen one.
    own = [f"{content.member}/{sheet}" for sheet in table.sheets] or [content.member]
    chosen = own[table.sheets.index(table.options.sheet)] if table.options.sheet else own[0]
    at = content.members.index(content.member)
    others = (*content.members[:at], *content.members[at + 1 :])
    return replace(
        table,
        sheets=(*others[:at], *own, *others[at:]),
        options=table.options.model_copy(update={"sheet": chosen}),
        notes=(*content.notes, *table.notes),
    )


def is_binary_table(data: bytes) -> bool:
    return data.startswith((workbooks.ZIP_START, workbooks.XLS_START, archives.NPY_START))


def is_plain_text(data: bytes) -> bool:
    """False for a format that only the reader of tables understands."""
    return not (is_binary_table(data) or json_tables.is_json(data) or arff.is_arff(data))


def table_in(content: archives.Content, options: ReadOptions, keep_rows: bool) -> Table:
    name, data = content.name, content.data
    if entries := content.arrays():
        records = arrays.read_arrays(name, entries, options.sheet, keep_rows)
        return _read_records(name, records, None, None, keep_rows)
    if not data.startswith((workbooks.ZIP_START, workbooks.XLS_START)):
        return _read_any_text(data, name, options, keep_rows)
    sheet = workbooks.read_sheet(name, data, options)
    options = options.model_copy(update={"sheet": sheet.name, "separator": None, "encoding": None})
    return _read_rows(name, sheet.rows, sheet.height, options, keep_rows, sheet.all_names)


def read_text(text: str, name: str, options: ReadOptions = DETECT) -> Table:
    options = options.model_copy(update={"encoding": "utf-8", "as_text": None})
    refuse_foreign(name, data := text.encode(errors="replace"))
    return _read_any_text(data, name, options, keep_rows=False)


def _read_any_text(data: bytes, name: str, options: ReadOptions, keep_rows: bool) -> Table:
    """A separator or a header line that the user chose makes it delimited text."""
    chosen = options.encoding and encodings.encoding_named(options.encoding)
    encoding = chosen or files.detect_encoding(data)
    if encoding is None:
        raise LabError(f"{name} is a binary file, not a table. Save it as CSV or .xlsx.")
    height = (data.count(b"\n") or data.count(b"\r")) + 1
    records = None
    if options.separator is None and json_tables.is_json(data):
        text = "".join(_lines(data, name, encoding, longest=-1))
        records = json_tables.read_json(name, text, options, keep_rows)
    elif options.separator is None and arff.is_arff(data):
        records = arff.read_arff(name, _lines(data, name, encoding), height)
    elif options.separator is None and options.header_row is None:
        records = orange.read_orange(name, _lines(data, name, encoding), height)
    if records:
        table = _read_records(name, records, encoding, options.decimal, keep_rows)
    else:
        table = _read_delimited(data, name, encoding, height, options, keep_rows)
    assumed = [] if chosen else encodings.assumption_notes(data, encoding)
    return replace(table, notes=(*assumed, *table.notes))


def _read_records(
    name: str,
    records: Records,
    encoding: str | None,
    decimal: Literal[".", ","] | None,
    keep_rows: bool,
) -> Table:
    headings = [" ".join(heading.split()) for heading in records.headings]
    files.require_cells(name, records.height, len(headings))

    def blocks() -> Iterator[Block]:
        done = 0
        for block in records.blocks:
            report_progress(ROWS_SHARE * min(1, (done := done + len(block.cells)) / records.height))
            yield block

    grid = Grid(name, blocks(), len(headings))
    if not grid.rows:
        raise LabError(f"{name} has a header but no rows of data.")
    notes = choice_notes(records.sheet, records.sheets)
    notes += records.notes
    names: dict[int | None, str] = dict(enumerate(_unique_names(headings)))
    readings = _read_columns(grid, headings, decimal or ".", notes)
    if not readings:
        raise LabError(f"{name} is empty.")
    guesses: list[str] = []
    settled = decimal or _settle_decimal(readings, guesses, in_workbook=True)
    types = {names[position]: type for position, type in records.types.items()}
    readings = [as_declared(each, types.get(each.column.name)) for each in readings]
    if not keep_rows:
        notes += guesses + [note for reading in readings for note in reading.notes]
    header_row = None if records.has_header else 0
    options = ReadOptions(
        header_row=header_row,
        decimal=settled if encoding else None,
        encoding=encoding,
        sheet=records.sheet,
    )
    columns = tuple(reading.column for reading in readings)
    target = next((c for c in columns if c.name == names.get(records.target)), None)
    if target and records.is_target_by_custom and target.missing:
        target = None
    return Table(
        name,
        columns,
        grid.rows,
        tuple(notes),
        options,
        records.sheets,
        declared_target=target.name if target else None,
        is_decimal_chosen=bool(decimal),
    )


def _read_delimited(
    data: bytes, name: str, encoding: str, height: int, options: ReadOptions, keep_rows: bool
) -> Table:
    lines = _lines(data, name, encoding)
    head: list[str] = []
    size = 0
    for line in lines:
        head.append(line)
        size += len(line)
        if len(head) >= SAMPLE_ROWS or (size > 200_000 and len(head) > 20):
            break

    separator, first_line = options.separator, 1
    if head and (declared := re.fullmatch(r'"?sep=([^"\r\n])"?[,;\s]*', head[0], re.IGNORECASE)):
        head, first_line = head[1:], 2
        separator = declared[1] if separator is None else separator
    if separator != "," and is_padded_with_commas(head):
        head, lines = list(map(without_padding, head)), map(without_padding, lines)
    if separator is None:
        separator = detect_separator(head[max(0, (options.header_row or 0) - first_line) :] or head)
    options = options.model_copy(
        update={"separator": separator, "encoding": encoding, "sheet": None}
    )
    quote = detect_quote(head, separator) if options.quote is None else options.quote
    rows = Splitter(chain(head, lines), separator, first_line, quote, options.quote is None)
    return _read_rows(name, rows, height, options, keep_rows)


def _lines(data: bytes, name: str, encoding: str, longest: int = LONGEST_LINE) -> Iterator[str]:
    try:
        stream = io.TextIOWrapper(io.BytesIO(data), encoding, newline="")
        for line in iter(partial(stream.readline, longest), ""):
            if "\0" in line:
                raise LabError(f"{name} holds zero bytes: it is binary, damaged or not {encoding}.")
            if len(line) == longest:
                raise LabError(f"{name} has a line of over {LONGEST_LINE:,} characters.")
            if line := line.strip("\ufeff\x1a"):  # marks of a file's start and end
                yield line
    except UnicodeError as error:
        raise encodings.wrong_encoding(name, data, encoding) from error


def _read_rows(
    name: str,
    rows: Iterable[Row],
    height: int,
    options: ReadOptions,
    keep_rows: bool,
    sheets: tuple[str, ...] = (),
) -> Table:
    layout = Layout(name, rows, options, keep_rows)
    width = len(layout.headings)
    files.require_cells(name, height, width)
    shortcut = rows if isinstance(rows, Splitter) and height * width > MANY_CELLS else None
    blocks = layout.blocks(
        shortcut, lambda line: report_progress(ROWS_SHARE * min(1, line / height))
    )
    grid = Grid(name, blocks, width)
    if not grid.rows:
        raise LabError(f"{name} has a header but no rows of data.")

    notes = layout.notes()
    if width == 1 and re.search(r"[,;|]", layout.headings[0]):
        notes.append("Only one column was found. Check the separator, and quotes around lines.")
    if len(sheets) > 1:
        notes.insert(0, f"Read the sheet {quoted([options.sheet or ''])}, one of {len(sheets)}.")
    readings = _read_columns(grid, layout.headings, options.decimal or ".", notes)
    guesses: list[str] = []
    decimal = options.decimal or _settle_decimal(readings, guesses, in_workbook=bool(sheets))
    if not keep_rows:  # a file to predict is read again as its training file was, with no guessing
        notes += guesses + [note for reading in readings for note in reading.notes]
    found = options.model_copy(update=layout.header_options | {"decimal": decimal})
    columns = tuple(reading.column for reading in readings)
    return Table(
        name,
        columns,
        grid.rows,
        tuple(notes),
        found,
        sheets,
        is_decimal_chosen=bool(options.decimal),
    )


def _read_columns(grid: Grid, headings: list[str], decimal: str, notes: list[str]) -> list[Reading]:
    names = _unique_names(headings)
    renamed = [new for old, new in zip(headings, names, strict=True) if old and old != new]
    if renamed:
        notes.append(f"Repeated column names were numbered: {quoted(renamed)}.")
    readings = []
    for i, (words, cells) in enumerate(grid.columns()):
        report_progress(ROWS_SHARE + (1 - ROWS_SHARE) * i / len(names))
        readings.append(read_column(names[i], words, cells, decimal))
    keep = [bool(h or r.column.spellings.any()) for h, r in zip(headings, readings, strict=True)]
    if not any(headings) and any(keep):  # without a header, the inner columns keep their places
        first, end = keep.index(True), len(keep) - keep[::-1].index(True)
        keep[first:end] = [True] * (end - first)
    if not all(keep):
        notes.append(f"Skipped empty columns without a name: {keep.count(False):,}.")
    return [reading for reading, kept in zip(readings, keep, strict=True) if kept]


def _unique_names(headings: list[str]) -> list[str]:
    taken, seen, names = set(headings), Counter[str](), []
    for position, heading in enumerate(headings, 1):
        name = base = heading or f"column {position}"
        seen[base] += 1
        if seen[base] > 1 or not heading:
            while name in taken:
                seen[base] = max(2, seen[base] + (name != base))
                name = f"{base} ({seen[base]})"
        taken.add(name)
        names.append(name)
    return names


def _settle_decimal(
    readings: list[Reading], notes: list[str], in_workbook: bool
) -> Literal[".", ","]:
    """Columns whose own cells fit both marks follow the rest of the file."""
    votes = Counter(reading.decimal for reading in readings)
    # A workbook's true numbers arrive with a point, whatever its text cells use.
    decimal: Literal[".", ","] = "," if votes[","] > votes["."] and not in_workbook else "."
    unsure = []
    for i, reading in enumerate(readings):
        if not reading.ambiguous:
            continue
        column, words = reading.column, reading.column.spellings.tolist()
        if decimal == ",":
            readings[i] = read_column(column.name, words, column.cells, ",")
        doubtful = bool(votes["."]) == bool(votes[","])  # no evidence, or some for each
        if any("," in word for word in words) if in_workbook else doubtful:
            unsure.append(column.name)
    if unsure:
        notes.append(
            f"Numbers like 1,234 or 1.234 in {quoted(unsure)} can be read in two ways. The decimal "
            f"{'point' if decimal == '.' else 'comma'} was assumed; you can choose the other."
        )
    return decimal
