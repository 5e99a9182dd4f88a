"""Finds sentences in a file: tagged words, a table of texts and labels, or plain lines of text."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np

from labapp.data.sentences.conll import find_layout, read_conll
from labapp.data.sentences.sentences import Sentences
from labapp.data.sentences.tokens import is_capitalised, tokenise
from labapp.data.sentences.word_rows import tagged_from_table
from labapp.data.tables import advice, files
from labapp.data.tables.archives import Content, read_content
from labapp.data.tables.encodings import decoded
from labapp.data.tables.ranking import Ranking, rank_targets
from labapp.data.tables.reading import is_plain_text, read_text
from labapp.data.tables.table import Column, ReadOptions, Table, make_table, quoted
from labapp.errors import LabError

CONLL_SUFFIXES = (".conll", ".conllu", ".iob", ".iob2", ".bio")
BYTES_JUDGED = 40_000
TEXTS_JUDGED = 100
PROSE_WORDS = 6  # beside other features, a text has to be this long to be taken for the main one
MOST_OTHER_FEATURES = 3


def _name(path: Path) -> str:
    return re.sub(r"\.(conll|txt)$", "", path.stem, flags=re.IGNORECASE)


def _split_lines(text: str) -> list[str]:
    return re.split(r"\r*\n|\r", text.replace("\ufeff", "").rstrip("\x1a"))


def _read(
    path: Path, content: Content, chosen: str | None, parse: Callable[[Path, list[str]], Sentences]
) -> Sentences:
    files.require_cells(path.name, len(content.data), 1)
    text, encoding, notes = decoded(path.name, content.data, chosen)
    notes += content.notes
    found = parse(path, _split_lines(text))
    options = ReadOptions(encoding=encoding)
    return replace(found, table=replace(found.table, notes=(*notes, *found.notes), options=options))


def read_tagged(
    path: Path, encoding: str | None = None, member: str | None = None, is_new: bool = False
) -> Sentences | None:
    """None if the file is something else than a word on each line."""
    content = read_content(path, member, is_new)
    data, suffixes = content.data, Path(content.member or path).suffixes
    is_declared = bool({suffix.lower() for suffix in suffixes} & set(CONLL_SUFFIXES))
    if not is_declared:
        if not is_plain_text(data):
            return None
        head = data[:BYTES_JUDGED]
        text = head.decode(encoding or files.detect_encoding(head) or "ascii", "replace")
        layout = find_layout(_split_lines(text))
        if not (layout and layout.is_convincing):
            if _is_tagged_but_for_separators(text):
                _refuse_other_separators(path, _split_lines(text))
            return None
        if _numbers_its_sentences(_split_lines(text)):
            return None
    return _read(path, content, encoding, _tagged)


def _tagged(path: Path, lines: list[str]) -> Sentences:
    if not (layout := find_layout(lines)):
        raise LabError(f"{path.name} holds no words. It needs a word and its tag on each line.")
    if layout.width == 1:
        _refuse_other_separators(path, lines)
    tagged = read_conll(_name(path), lines, layout)
    is_unbroken = tagged.rows == 1  # with no blank lines, a column may number the sentences
    return (tagged_from_table(tagged.table) if is_unbroken else None) or tagged


def _numbers_its_sentences(lines: list[str]) -> bool:
    """Then it is read as a table, since no blank lines part the sentences."""
    lines = lines[:-1]  # the last one may be cut short
    if sum(not line.strip() for line in lines) > len(lines) / 100 + 3:
        return False
    try:
        return tagged_from_table(read_text("\n".join(lines), "")) is not None
    except LabError:
        return False


def _is_tagged_but_for_separators(text: str) -> bool:
    """A word, a comma or semicolon and an entity tag on each line, with gaps between sentences."""
    lines = [line.strip(",; ") for line in _split_lines(text.strip())]
    tags = [re.fullmatch(r"[^,;]+[,;](O|[BI]-\w+)", line) for line in lines if line]
    found = [tag[1] for tag in tags if tag]
    return "" in lines and len(found) > 0.8 * len(tags) and len(set(found)) > 1


def _refuse_other_separators(path: Path, lines: list[str]) -> None:
    filled = [line for line in lines if line.strip()]
    for mark, marks in ((";", "semicolons"), (",", "commas")):
        if sum(mark in line[1:] for line in filled) > 0.8 * len(filled):
            raise LabError(
                f"{path.name} has {marks} between its words and their tags. A tagged file needs "
                "tabs or spaces there: save it as tab-separated text."
            )


def read_lines(path: Path, encoding: str | None = None) -> Sentences:
    """A sentence on each line, without answers. An empty line keeps its number."""
    return _read(path, read_content(path, is_new=True), encoding, _plain)


def _plain(path: Path, lines: list[str]) -> Sentences:
    if not any(map(str.strip, lines)):
        raise LabError(f"{path.name} holds no words.")
    texts = lines if lines[-1] else lines[:-1]
    return Sentences(make_table(_name(path), {"text": texts}), None, "text", None)


def _some_texts(column: Column) -> list[tuple[str, ...]]:
    texts = column.spellings[~column.absent] if column.type in ("text", "category") else []
    return [tokenise(text) for text in texts[:: len(texts) // TEXTS_JUDGED + 1]]


def typical_words(column: Column) -> float:
    """How many words, signs and numbers aside, a cell of the column usually has."""
    counts = [
        sum(word[-1].isalpha() or word[0].isalpha() for word in words)
        for words in _some_texts(column)
    ]
    return median(counts or [0])


def wordiest(table: Table) -> Column:
    return max(table.columns, key=typical_words)


def rank_labels(table: Table, words: Column) -> Ranking:
    """A text's label is a class, so measurements count only if there is nothing else."""
    others = [each for each in table.columns if each is not words]
    measured = [each for each in others if advice.propose_task(each) == "regression"]
    return rank_targets(table, [words, *measured] if measured != others else [words])


def as_sentences(table: Table, text: str | None = None, label: str | None = None) -> Sentences:
    """Any table as texts and labels. `Sentences.table` is the way back."""
    words = table.column(text) if text else wordiest(table)
    if label is None and len(table.columns) > 1:
        label = rank_labels(table, words).best
    return Sentences(table, None, words.name, label and table.column(label).name)


def sentences_from_table(table: Table) -> Sentences | None:
    """If the table is tagged words, or a text and a label with little else to predict it from."""
    if tagged := tagged_from_table(table):
        return tagged
    usable = [each for each in table.columns[:50] if advice.reason_to_ignore(each) is None]
    if not usable or len(usable) > MOST_OTHER_FEATURES + 2:
        return None
    sentences = as_sentences(table)
    text = table.column(sentences.word_column)
    label = next((each for each in usable if each.name == sentences.tag_column), None)
    if label is None or advice.propose_task(label) != "classification":
        return None
    kinds, length = np.count_nonzero(~text.absent), typical_words(text)
    if length < 2 or (text.type != "text" and (length < 3 or kinds <= 2 * len(label.labels))):
        return None
    words = [word for words in _some_texts(text) for word in words if word[0].isalpha()]
    is_names = sum(map(is_capitalised, words)) > 0.7 * len(words)
    if is_names and length < PROSE_WORDS - 2:
        return None
    others = [each for each in usable if each not in (text, label)]
    if not others:
        return sentences
    is_measured = any(advice.propose_task(each) == "regression" for each in others)
    if is_measured or is_names or length < PROSE_WORDS or text.missing > table.rows / 10:
        return None
    note = (
        f"Read as texts in {quoted([text.name])}, leaving out {quoted([c.name for c in others])}."
    )
    return replace(sentences, table=replace(table, notes=(*table.notes, note)))
