"""Reads a text from a file, an archive, a folder or the clipboard."""

import io
import re
from dataclasses import replace
from pathlib import Path, PurePosixPath

from labapp import limits
from labapp.background import report_progress
from labapp.data import listing
from labapp.data.listing import Entry
from labapp.data.pictures.folders import name_of
from labapp.data.pictures.label_tables import content
from labapp.data.sentences.conll import find_layout
from labapp.data.sentences.tags import OUTSIDE
from labapp.data.tables import files
from labapp.data.tables.archives import holds_files
from labapp.data.tables.encodings import decoded, encoding_named
from labapp.data.tables.foreign import foreign_kind, refuse_foreign
from labapp.data.tables.reading import is_binary_table, is_plain_text
from labapp.data.tables.table import ReadOptions, quoted
from labapp.data.text import gutenberg
from labapp.data.text.recognition import (
    JUDGED,
    first_lines,
    heading_lines,
    is_list,
    is_text,
    rows_of,
)
from labapp.data.text.text import BREAK, Text, cleaned
from labapp.errors import LabError, unless_damaged
from labapp.words import counted

# Prose and code. Their punctuation could otherwise be taken for a table's.
TEXT_SUFFIXES = (
    *(".text", ".md", ".markdown", ".rst", ".tex", ".srt", ".abc", ".py", ".c", ".h", ".cpp"),
    *(".cs", ".java", ".js", ".ts", ".go", ".rs", ".rb", ".r", ".m", ".sh", ".sql", ".css"),
)
COLUMN_SUFFIXES = (".csv", ".tsv", ".tab", ".data", ".dat")
ROOM_PER_BYTE = 40  # for the text, its tokens, and its windows
USE_LESS = "Save a part of it as a new file."
_ABOUT_THE_TEXT = re.compile(r"(read[ _-]?me|licen[cs]e|copying)(\.|$)", re.IGNORECASE)


def read_as_text(path: Path, options: ReadOptions) -> Text | None:
    """None if it is something else. With `options.as_text`, that is an error."""
    if not holds_files(path):
        entry = listing.file_entry(path)
        if not (options.as_text or _is_text(entry, files.first_bytes(path, JUDGED), options)):
            return None
        return _from_bytes(entry, files.read_bytes(path), options)
    if path.is_dir() and not options.as_text:
        return None
    try:
        with listing.listed(path) as entries:
            return _from_files(name_of(path), entries, options)
    except OSError as error:
        raise LabError(f"{path.name} cannot be opened: {error.strerror or error}.") from error


def _suffix(entry: Entry) -> str:
    return PurePosixPath(entry.name.lower().removesuffix(".gz")).suffix


def _is_text(entry: Entry, start: bytes, options: ReadOptions) -> bool:
    is_named = _suffix(entry) in TEXT_SUFFIXES
    if not is_plain_text(start) or foreign_kind(start, allows_markup=is_named):
        return False
    encoding = options.encoding and encoding_named(options.encoding)
    if not (encoding := encoding or files.detect_encoding(start)):
        return False
    text = cleaned(start.decode(encoding, "replace"))
    if gutenberg.is_book(text):
        return True
    layout = find_layout(text.split(BREAK))
    is_tagged = layout and layout.is_convincing and (not is_named or OUTSIDE in layout.seen_tags)
    return not is_tagged and is_text(text, _suffix(entry) in COLUMN_SUFFIXES, is_named)


def is_pasted_text(words: str) -> bool:
    start = words[:JUDGED].encode(errors="replace")
    return _is_text(Entry(("pasted",), io.BytesIO), start, ReadOptions(encoding="utf-8"))


def _from_bytes(entry: Entry, data: bytes, options: ReadOptions) -> Text:
    refuse_foreign(entry.name, data, allows_markup=True)
    if is_binary_table(data):
        raise LabError(f"{entry.name} is not plain text. Save it as a .txt or .csv file.")
    limits.require_memory(ROOM_PER_BYTE * len(data), entry.name, USE_LESS)
    words, encoding, notes = decoded(entry.name, data, options.encoding)
    name = PurePosixPath(re.sub(r"(?i)(?<=.)\.gz$", "", entry.name)).stem
    text = text_from(name, words, is_column=_suffix(entry) in COLUMN_SUFFIXES)
    return replace(text, notes=(*notes, *text.notes), encoding=encoding)


def _from_files(name: str, entries: list[Entry], options: ReadOptions) -> Text | None:
    """Unless a text was asked for, all the files must be texts, and in no folders of classes."""
    entries = [e for e in entries if e.size and not _ABOUT_THE_TEXT.match(e.parts[-1])]
    entries = [each for each in entries if options.sheet in (None, each.name)]
    known = ("", ".txt", *TEXT_SUFFIXES, *COLUMN_SUFFIXES)
    chosen = [each for each in entries if _suffix(each) in known]
    if not options.as_text:
        is_plain = chosen == entries and len({each.parts[:-1] for each in chosen}) == 1
        if not (is_plain and all(_is_text(each, _start(each), options) for each in chosen)):
            return None
    if not chosen:
        wanted = quoted([options.sheet]) if options.sheet else "such as a .txt file"
        raise LabError(f"{name} holds no text {wanted}.")
    limits.require_memory(ROOM_PER_BYTE * sum(each.size for each in chosen), name, USE_LESS)
    texts = []
    for done, each in enumerate(chosen):
        report_progress(done / len(chosen))
        texts.append(_from_bytes(each, files.without_gzip(each.name, content(each)), options))
    if len(texts) == 1:
        return texts[0]
    names = quoted([each.name for each in chosen], most=3)
    notes = [f"Joined {len(texts):,} files, in the order of their names: {names}."]
    notes += [f"{each.name}: {note}" for each in texts for note in each.notes][:6]
    whole = BREAK.join(each.text for each in texts)
    return Text(name, whole, tuple(notes), texts[0].encoding)


def _start(entry: Entry) -> bytes:
    with unless_damaged(entry.name), entry.open() as file:
        return file.read(JUDGED)


def typed_text(name: str, words: str) -> Text:
    """Just as it is written."""
    limits.require_memory(ROOM_PER_BYTE * len(words), name, "Use a part of it.")
    if "\0" in words:
        raise LabError(f"{name} holds zero bytes: it is binary, damaged or in another encoding.")
    if not (text := cleaned(words)).strip():
        raise LabError(f"{name} is empty.")
    return Text(name, text)


def text_from(name: str, words: str, is_column: bool = False) -> Text:
    """Without what only surrounds it: a book's licence, or a list's heading."""
    whole, notes = typed_text(name, words).text, []
    text = gutenberg.without_licence(whole)
    if len(text) < len(whole):
        notes.append(
            f"Left out Project Gutenberg's header and licence, {len(whole) - len(text):,} "
            "characters, so that only the book is learned and scored."
        )
    cells = _cells(text) if is_column else None
    text = cleaned(BREAK.join(cells)) if cells else text
    has_items = bool(cells and len(cells) == text.count(BREAK)) or is_list(text)
    if has_items and (count := heading_lines(text, name)):
        heading = first_lines(text)[:count]
        for line in heading:
            text = text.partition(line + BREAK)[2]
        lines = counted(count, "line")
        notes.append(f"Left out {lines} as the list's heading: {quoted(heading)}.")
    return replace(typed_text(name, text), notes=tuple(notes), has_items=has_items)


def _cells(text: str) -> list[str] | None:
    """Of a table with one column, without the quotes and separators that a spreadsheet adds."""
    separator = max(",;\t", key=lambda each: text.count(each + BREAK, 0, JUDGED))
    if '"' not in text and separator not in text:
        return text.split(BREAK)[:-1]
    rows = rows_of(text, separator)
    cells = [row[0] for row in rows]
    # A stray quote swallows the lines below it, and a cell that is too long ends the reading.
    is_whole = bool(cells) and text.count('"') % 2 == 0 and cells[-1][-9:] in text[-200:]
    return cells if is_whole and all(len(row) == 1 for row in rows) else None
