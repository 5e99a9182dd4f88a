"""Finds each file's class in a table of labels that lies in the same folder or zip."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from labapp import limits
from labapp.data.listing import Entry, tidy
from labapp.data.pictures.decoding import PICTURE_SUFFIXES
from labapp.data.pictures.names import UNLABELLED, part_named, part_of
from labapp.data.tables import advice, files
from labapp.data.tables.archives import Content
from labapp.data.tables.ranking import rank_targets
from labapp.data.tables.reading import DETECT, table_in
from labapp.data.tables.table import Column, ReadOptions, Table, quoted
from labapp.errors import LabError, unless_damaged
from labapp.words import counted

SURELY_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
SUFFIXES = (*SURELY_TABLES, ".jsonl", ".json", ".txt")
MOST_TABLES, MOST_COLUMNS, CELLS_JUDGED = 20, 50, 10_000
_LABEL_HEADING = re.compile(r"label|class|categor|target", re.IGNORECASE)
_MADE_UP_ANSWERS = re.compile(r"submi|prediction", re.IGNORECASE)


class Labelled(NamedTuple):
    labels: dict[Entry, str]
    parts: dict[Entry, str | None]
    notes: list[str]
    is_declared: bool = False  # by a heading such as "label"


class _Listing(NamedTuple):
    """A table, and the file that each of its rows names."""

    entry: Entry
    table: Table
    names: Column
    files: list[Entry | None]


def labelled_by_tables(entries: list[Entry], others: list[Entry]) -> Labelled:
    """Without labels, the notes say what was wrong with the tables."""
    notes: list[str] = []
    listings = sorted(
        _listings(entries, others, notes),
        key=lambda each: (
            part_of(each.entry.parts) == "test",
            each.files.count(None) - len(each.files),
        ),
    )
    found, parts = defaultdict[Entry, set[str]](set), dict[Entry, str | None]()
    headings: list[str] = []
    for listing in listings:
        rest = [each for each in listing.table.columns if each is not listing.names]
        split = next(filter(_names_parts, rest), None)
        # Once the labels' heading is known, a table without it holds something else.
        rest = [c for c in rest if c is not split and (not headings or c.name in headings)]
        name, rows = quoted([listing.entry.name]), list(enumerate(listing.files))
        if all(file is None or file in found for _, file in rows):
            for _, file in rows:  # a list of the test files may come beside the labels
                if file and not parts[file]:
                    parts[file] = part_of(listing.entry.parts)
            continue
        if not (columns := _label_columns(rest, is_first=not headings)):
            notes += [] if headings else [f"{name} has no column with one class for each file."]
            continue
        headings = headings or [each.name for each in columns]
        notes.append(f"The classes come from {quoted([c.name for c in columns], 3)} in {name}.")
        part = part_of(listing.entry.parts)
        for (row, file), label in zip(rows, _labels(columns), strict=True):
            if file and label:
                found[file].add(label)
                parts[file] = (
                    part_named(split.cell(row)) if split else part or part_of(file.parts[:-1])
                )
        if lost := [listing.names.cell(row) for row, file in rows if file is None]:
            notes.append(f"{counted(len(lost), 'row')} of {name} had no file: {quoted(lost)}.")
    if torn := [file.name for file, labels in found.items() if len(labels) > 1]:
        notes.append(f"Listed with more than one class: {quoted(torn)}.")
    labels = {file: min(labels) for file, labels in found.items() if len(labels) == 1}
    return Labelled(labels, parts, notes, any(map(_LABEL_HEADING.search, headings)))


def refuse_bare_labels(table: Table) -> None:
    """A table of nothing but pictures' names and classes has no features of its own."""
    rest = [c for c in table.columns if not c.cell(0).lower().endswith(PICTURE_SUFFIXES)]
    if 0 < len(rest) < len(table.columns) and _label_columns(rest, is_first=True) == rest:
        raise LabError(
            f"{table.name} lists pictures and their classes. Open the folder that holds both it "
            "and the pictures."
        )


def _listings(entries: list[Entry], others: list[Entry], notes: list[str]) -> Iterator[_Listing]:
    tables = [
        e for e in others if e.suffix in SUFFIXES and not _MADE_UP_ANSWERS.search(e.parts[-1])
    ]
    tables.sort(key=lambda each: (SUFFIXES.index(each.suffix), len(each.parts)))
    index_for = cache(partial(_index, entries))
    for entry in tables[:MOST_TABLES]:
        surely_a_table = entry.suffix in SURELY_TABLES
        try:
            saved = Content(entry.name, content(entry))
            table = table_in(saved, DETECT, keep_rows=False)
            index = index_for(entry.parts[:-1], part_of(entry.parts))
            if table.has_header and any(_find(index, each.name) for each in table.columns):
                table = table_in(saved, ReadOptions(header_row=0), keep_rows=False)
        except LabError as error:
            notes += [f"{quoted([entry.name])} could not be read. {error}"] * surely_a_table
            continue
        names = max(table.columns[:MOST_COLUMNS], key=lambda each: _fit(index, each))
        found = [_find(index, name) for name in names.spellings.tolist()]
        # Some numbers in any text file can match the files' names by chance.
        if len({*found} - {None}) >= (1 if surely_a_table else min(20, len(entries) / 2)):
            yield _Listing(entry, table, names, [found[cell] for cell in names.cells.tolist()])
        elif surely_a_table:
            notes.append(f"No column of {quoted([entry.name])} holds the files' names.")


def content(entry: Entry) -> bytes:
    """A file's bytes, within the limits."""
    limits.require_file_size(entry.name, entry.size, "Use a smaller one.")
    files.require_room(entry.name, entry.size)
    with unless_damaged(entry.name), entry.open() as file:
        return file.read(entry.size)


def _key(name: str) -> str:
    """7, 007 and 7.0 are one ID."""
    number = re.fullmatch(r"0*(\d+)(\.0)?", name)
    return number[1] if number else name.casefold()


def _index(
    entries: list[Entry], folder: tuple[str, ...], part: str | None
) -> dict[str, Entry | None]:
    """Each way to name a file: with or without its suffix and folders. None if several share it."""
    near = [each for each in entries if each.parts[: len(folder)] == folder] or entries
    parts = {folders: part_of(folders) for folders in {each.parts[:-1] for each in near}}
    if part and part in parts.values():  # train.csv does not speak of test/1.png
        near = [each for each in near if parts[each.parts[:-1]] in (part, None)]
    elif "train" in parts.values():  # nor does labels.csv, if there is a train/1.png
        trained = {each.parts[-1] for each in near if parts[each.parts[:-1]] == "train"}
        near = [e for e in near if parts[e.parts[:-1]] == "train" or e.parts[-1] not in trained]
    index: dict[str, Entry | None] = {}
    for entry in near:
        for start in range(len(entry.parts)):
            name = "/".join(entry.parts[start:])
            for key in {_key(name), _key(name[: len(name) - len(entry.suffix)])}:
                index[key] = None if key in index else entry
    return index


def _find(index: dict[str, Entry | None], cell: str) -> Entry | None:
    """A path may start on another computer, so its first folders need not match."""
    parts = re.split(r"[/\\]+", tidy(cell[-300:]))
    keys = (_key("/".join(parts[start:])) for start in range(len(parts)))
    return next((index[key] for key in keys if key in index), None)


def _fit(index: dict[str, Entry | None], column: Column) -> tuple[float, bool, bool]:
    """How many files it names. Row numbers can fit by chance, so they lose a tie."""
    step = len(column.spellings) // CELLS_JUDGED + 1
    found = {_find(index, name) for name in column.spellings[::step].tolist()} - {None}
    is_numbers = column.type == "number"
    return (
        len(found) * step,
        not is_numbers,
        not re.match(r"column \d|unnamed", column.name.lower()),
    )


def _names_parts(column: Column) -> bool:
    return column.type == "category" and all(map(part_named, column.labels))


def _label_columns(columns: list[Column], is_first: bool) -> list[Column]:
    """One column of classes, or a column of 0 and 1 for each class."""
    flags = [c for c in columns if c.type == "number" and set(c.labels) <= {"0", "1", "0.0", "1.0"}]
    if not is_first:
        return columns
    possible = [each for each in columns if _could_be_classes(each)]
    named = [each for each in possible if _LABEL_HEADING.search(each.name)]
    if len(flags) > 1:  # class_a and class_b, or "unlabeled", head one class each
        named = [c for c in named if c not in flags or _LABEL_HEADING.fullmatch(c.name)]
    if named:
        return [min(named, key=lambda each: each.type == "number")]  # a name, not its number
    if len(flags) > 1:
        if np.mean(sum(each.numbers for each in flags) == 1) > 0.5:
            return flags
        possible = [each for each in possible if each not in flags]
    worded = [each for each in possible if each.type != "number"] or possible
    if not worded:
        return []
    table = Table("", tuple(worded), len(worded[0].cells))
    return [table.column(rank_targets(table).best)]


def _could_be_classes(column: Column) -> bool:
    if column.type == "number":
        values = np.unique(column.numbers[column.is_filled])
        are_codes = values[0] in (0, 1) and bool((np.diff(values) == 1).all())
        is_named = bool(_LABEL_HEADING.search(column.name)) and not (values % 1).any()
        if not (are_codes or is_named or advice.propose_task(column) == "classification"):
            return False
    repeats = len(column.labels) < max(3, 0.8 * len(column.cells))
    return column.type != "date" and len(column.labels) > 1 and repeats


def _labels(columns: list[Column]) -> list[str]:
    """One for each row, and empty where it has none, or several."""
    if len(columns) == 1:
        names, codes = columns[0].labels, columns[0].codes
    else:
        marks = np.array([each.numbers == 1 for each in columns])
        names = tuple(each.name for each in columns)
        codes = np.where(marks.sum(axis=0) == 1, marks.argmax(axis=0), -1)
    classes = [*("" if UNLABELLED.fullmatch(name) else name for name in names), ""]
    return [classes[code] for code in codes.tolist()]
