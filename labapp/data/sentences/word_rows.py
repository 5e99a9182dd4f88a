"""Recognises a table with a word on each row, and a column that numbers the sentences."""

import re
from dataclasses import replace

import numpy as np

from labapp.data.sentences import conll
from labapp.data.sentences.sentences import Sentences
from labapp.data.tables.table import Column, Table, quoted
from labapp.engine.arrays import Array
from labapp.words import counted

SHORTEST, LONGEST = 2, 200  # words in a typical sentence
FULL_STOPS = {".", "!", "?", "。", "।", "؟"}
_SENTENCE_HEADING = re.compile(r"sent(ence)?(?![a-z])|sent(ence)?(id|n)", re.IGNORECASE)
_HAS_A_DIGIT = re.compile(r"\D*\d.*")
_WORD_HEADING = re.compile(r"(word|token|form)s?", re.IGNORECASE)


def tagged_from_table(table: Table, like: Sentences | None = None) -> Sentences | None:
    """None for an ordinary table. With `like`, it needs no tags if its words are headed alike."""
    if not table.rows or not 2 <= len(table.columns) <= 2 * conll.MOST_COLUMNS:
        return None
    heads = {
        column: tuple(column.spellings[column.cells[: conll.LINES_JUDGED]].tolist())
        for column in table.columns
    }
    wordy = [each for each in heads if _could_be_words(heads[each])]
    if not wordy:
        return None
    named = [each for each in wordy if _WORD_HEADING.fullmatch(each.name)]
    known = [each for each in wordy if like and each.name.casefold() == like.word_column.casefold()]
    words = max(known or named or wordy, key=lambda each: conll.variety(heads[each]))
    numbering = {
        column: starts
        for column in heads
        if column is not words and (starts := _sentence_starts(column)) is not None
    }
    if not numbering:
        return None
    number = max(numbering, key=lambda each: len(numbering[each]))  # not that of the documents
    starts = numbering[number]
    others = [each for each in heads if each is not words and each not in numbering]
    at = conll.tag_column([heads[each] for each in others])
    tags = None if at is None else others[at]

    if not (known or (tags and conll.is_prefixed(heads[tags]))):
        is_headed = words in named and _SENTENCE_HEADING.match(number.name)
        is_measured = any(conll.is_measurement(heads[each]) for each in others)
        if not tags or is_measured or not (is_headed or _end_as_sentences(words, starts)):
            return None
    return _sentences(table, number, starts, words, tags)


def _could_be_words(cells: tuple[str, ...]) -> bool:
    return (
        conll.share(cells, conll.WORD) > 0.4
        and sum(" " in cell for cell in cells) <= len(cells) / 20
    )


def _sentence_starts(column: Column) -> Array | None:
    """The rows on which a new number stands. It may be repeated below, or left out."""
    filled = np.flatnonzero((column.spellings != "")[column.cells])
    if not len(filled) or filled[0]:
        return None
    if conll.share(column.spellings[column.cells[filled[:100]]].tolist(), _HAS_A_DIGIT) < 0.5:
        return None
    above, below = column.cells[filled[:-1]], column.cells[filled[1:]]
    changes = column.values[above] < column.values[below]
    changes |= column.values[above] > column.values[below]
    unsure = ~changes & (above != below)  # text is slow to compare, so it comes last
    changes[unsure] = column.spellings[above[unsure]] != column.spellings[below[unsure]]
    starts = filled[np.append(True, changes)]
    if not SHORTEST <= np.median(np.diff(starts, append=len(column.cells))) <= LONGEST:
        return None
    # Numbers start again where two files were joined, but they do not keep coming back.
    return starts if len(np.unique(column.cells[starts])) > len(starts) / 4 else None


def _end_as_sentences(words: Column, starts: Array) -> bool:
    """A full stop also stands for a missing value, but then it falls anywhere in a group."""
    is_stop = np.isin(words.spellings, list(FULL_STOPS))[words.cells]
    at_ends = is_stop[starts - 1].sum()
    return len(starts) > 2 and bool(at_ends > max(len(starts), is_stop.sum()) / 2)


def _sentences(
    table: Table, number: Column, starts: Array, words: Column, tags: Column | None
) -> Sentences:
    has_word = (words.spellings != "")[words.cells]
    # Here "NA" and "." are words and tags like any other, and not missing values.
    columns = tuple(
        replace(each, type="category", absent=each.spellings == "", cells=each.cells[has_word])
        for each in table.columns
        if each is not number
    )
    # What the table's reader said about its columns no longer holds.
    names = tuple(f"In {quoted([each.name])}," for each in table.columns)
    notes = [note for note in table.notes if not note.startswith(names)]
    notes.append(
        f"Read as sentences numbered by {quoted([number.name])}, with the words in "
        f"{quoted([words.name])}" + (f" and the tags in {quoted([tags.name])}." if tags else ".")
    )
    if empty := np.count_nonzero(~has_word):
        notes.append(f"Skipped {counted(int(empty), 'row')} without a word.")
    words_before = np.append(0, np.cumsum(has_word))
    return Sentences(
        replace(table, columns=columns, rows=int(words_before[-1]), notes=tuple(notes)),
        np.unique(words_before[np.append(starts, table.rows)]),
        words.name,
        tags.name if tags else None,
    )
