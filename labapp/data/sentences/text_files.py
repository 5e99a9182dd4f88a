"""Reads a folder or zip in which each file is one text."""

import re
from dataclasses import replace
from pathlib import Path

from labapp import limits
from labapp.background import report_progress
from labapp.data import listing
from labapp.data.listing import Entry
from labapp.data.pictures import folders
from labapp.data.pictures.label_tables import content
from labapp.data.sentences.conll import find_layout
from labapp.data.sentences.sentences import Sentences
from labapp.data.tables import files
from labapp.data.tables.archives import holds_files
from labapp.data.tables.encodings import assumption_notes, encoding_named, is_unicode
from labapp.data.tables.table import ReadOptions, make_table, quoted
from labapp.errors import LabError, unless_damaged
from labapp.words import counted

SUFFIXES = (".txt", ".text", ".md", ".eml")
FEWEST_TEXTS, FILES_JUDGED, BYTES_JUDGED = 4, 20, 4000
ROOM_PER_BYTE = 12  # for the text, its copies on the way into a table, and its words
USE_FEWER = "Use fewer texts, or shorter ones."
_ABOUT_THE_DATA = re.compile(r"(?<![a-z])(read_?me|licen[cs]e|labels)(\.|$)", re.IGNORECASE)


def read_text_files(path: Path, encoding: str | None, like: Sentences | None) -> Sentences | None:
    """None if the folder or zip holds something else. With `like`, the texts need no classes."""
    try:
        if not holds_files(path):
            return None
        with listing.listed(path) as entries:
            texts = _texts_among(entries, 1 if like and path.is_dir() else FEWEST_TEXTS)
            return _read_texts(path, texts, entries, encoding, like) if texts else None
    except OSError:
        return None  # the next reader says what is wrong


def _texts_among(entries: list[Entry], fewest: int) -> list[Entry]:
    """Empty unless most of the files are texts. Pictures may each come with one, as a caption."""
    entries = [each for each in entries if not _ABOUT_THE_DATA.search(each.parts[-1])]
    # A saved message often has no suffix, or a number or a checksum in its place.
    texts = [
        each
        for each in entries
        if each.suffix in SUFFIXES or not re.fullmatch(r"\.[a-z][a-z\d]{0,6}", each.suffix)
    ]
    if len(texts) < max(fewest, 0.7 * len(entries)):
        return []
    sample = texts[:: len(texts) // FILES_JUDGED + 1]
    return texts if sum(map(_is_prose, sample)) > len(sample) / 2 else []


def _is_prose(entry: Entry) -> bool:
    """Not binary, not numbers, not a table and not a tagged word on each line."""
    with unless_damaged(entry.name), entry.open() as file:
        head = file.read(BYTES_JUDGED)
    text = head.decode(files.detect_encoding(head) or "ascii", "replace")
    lines = text.splitlines()
    is_table = len(lines) > 4 and any(
        len(widths := {line.count(mark) for line in lines[:-1]}) == 1 and 0 not in widths
        for mark in "\t,;"
    )
    is_tagged = len(lines) > 4 and (layout := find_layout(lines)) and layout.is_convincing
    has_words = sum(map(str.isalpha, text)) > sum(map(str.isdigit, text))
    return has_words and "\0" not in text and not is_table and not is_tagged


def _read_texts(
    path: Path,
    texts: list[Entry],
    entries: list[Entry],
    encoding: str | None,
    like: Sentences | None,
) -> Sentences:
    name, chosen, notes = folders.name_of(path), set(texts), list[str]()
    tables = [each for each in entries if each not in chosen]
    if like is None:
        placed = folders.placed_in_classes(name, texts, tables, notes, "text")
    else:
        has_classes = like.tag_column and not like.per_word
        classes = like.table.column(like.tag_column or "").labels if has_classes else ()
        placed = folders.placed_among(classes, texts, tables, notes)
    read, encoding = _read([each.entry for each in placed], name, encoding, notes)
    placed = [each for each in placed if each.entry in read]
    if not placed:
        raise LabError(f"The text files of {name} are all empty.")
    labels = [each.label or "" for each in placed]
    if like is None:
        folders.require_two_classes(name, folders.in_order(set(labels)), "text")

    words, answers = (like.word_column, like.tag_column or "class") if like else ("text", "class")
    table = make_table(name, {words: [read[each.entry] for each in placed], answers: labels})
    columns = (table.columns[0].as_type("text"), table.columns[1])
    return Sentences(
        replace(table, columns=columns, notes=tuple(notes), options=ReadOptions(encoding=encoding)),
        None,
        words,
        answers if any(labels) else None,
        folders.test_from(placed),
        files=tuple(each.entry.name for each in placed),
    )


def _read(
    entries: list[Entry], name: str, encoding: str | None, notes: list[str]
) -> tuple[dict[Entry, str], str]:
    """`encoding` is for the files that are not in Unicode. The one that was used is returned too."""
    limits.require_memory(ROOM_PER_BYTE * sum(each.size for each in entries), name, USE_FEWER)
    texts: dict[Entry, str] = {}
    guessed: dict[str, list[str]] = {}  # the files' names, by encoding
    first_guesses: dict[str, bytes] = {}
    for done, entry in enumerate(entries):
        report_progress(done / len(entries))
        data = content(entry)
        found = "utf-8" if data.isascii() and b"\0" not in data else files.detect_encoding(data)
        if found and not is_unicode(found):
            if encoding:
                found = encoding_named(encoding)
            else:
                guessed.setdefault(found, []).append(entry.name)
                first_guesses.setdefault(found, data)
        if found and (text := data.decode(found, "replace").strip("\ufeff \t\r\n")):
            texts[entry] = text.replace("\r\n", "\n").replace("\0", " ")
    if skipped := [entry.name for entry in entries if entry not in texts]:
        notes.append(
            f"Skipped {counted(len(skipped), 'file')} (empty, or not text): {quoted(skipped)}."
        )
    for each, names in guessed.items():
        notes += [
            f"{quoted(names, 2)}: {note}" for note in assumption_notes(first_guesses[each], each)
        ]
    return texts, encoding or next(iter(guessed), "utf-8")
