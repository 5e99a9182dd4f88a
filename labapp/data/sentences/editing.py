"""Sentences never change, so each of these returns new ones."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from labapp.data.sentences.choice import SentenceChoice, columns_like
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.sentences.sentences import Sentences, starts_of
from labapp.data.sentences.tags import OUTSIDE, UNTYPED, ZERO_ONE, Scheme, parse
from labapp.data.tables.table import Column, Table, make_table
from labapp.errors import LabError


def _cells(column: Column) -> list[str]:
    return column.spellings[column.cells].tolist()


def _rewritten(table: Table, columns: Mapping[str, Sequence[str]]) -> Table:
    made = make_table(table.name, columns)
    kept = tuple(
        replace(each, absent=each.absent | _was_missing(table, each)) for each in made.columns
    )
    return replace(table, columns=kept, rows=made.rows)


def _was_missing(table: Table, column: Column) -> np.ndarray:
    old = table.column(column.name)
    return np.isin(column.spellings, old.spellings[old.absent])


def _extended(
    source: Sentences, more: Mapping[str, Sequence[str]], lengths: Sequence[int]
) -> Sentences:
    """`more` has the new cells of some of the columns."""
    count = max(map(len, more.values()))
    filler = ["_" if source.per_word else ""] * count
    columns = {c.name: [*_cells(c), *more.get(c.name, filler)] for c in source.table.columns}
    starts = source.starts
    if starts is not None:
        starts = np.append(starts, starts[-1] + starts_of(lengths)[1:])
    return replace(source, table=_rewritten(source.table, columns), starts=starts)


def _as_written(dataset: SentenceDataset, tag: int) -> str:
    """One of the dataset's classes, as a tag that the source can hold."""
    name, entity = dataset.classes[tag], dataset.choice.entity
    if dataset.classes == ZERO_ONE and entity not in (None, UNTYPED):
        return f"I-{entity}" if tag else OUTSIDE
    return name


def with_sentence(
    dataset: SentenceDataset, words: Sequence[str], answer: int | Sequence[int]
) -> Sentences:
    """One more, at the end, to train on. `answer` is its class, or each word's."""
    if not words:
        raise LabError("Type a sentence first.")
    source, choice = dataset.source, dataset.choice
    if isinstance(answer, int) == dataset.per_word:
        raise ValueError("a tagger needs a tag for each word, and a classifier one class")
    if isinstance(answer, int):
        cells, answers = [" ".join(words)], [dataset.classes[answer]]
    else:
        cells, answers = list(words), [_as_written(dataset, tag) for tag in answer]
    more = {choice.word_column: cells, choice.tag_column or "": answers}
    return replace(_extended(source, more, [len(words)]), added=(*source.added, source.rows))


def with_tag(dataset: SentenceDataset, row: int, position: int, tag: int) -> Sentences:
    """One word, or for a classifier the whole text, has another of the dataset's classes."""
    source = dataset.source
    columns = {column.name: _cells(column) for column in source.table.columns}
    cells = columns[dataset.choice.tag_column or ""]
    place = int(dataset.words.starts[row]) + position if dataset.per_word else row
    if dataset.scheme and dataset.classes != ZERO_ONE:  # or the neighbours' tags could shift
        start = place - position
        for at, answer in enumerate(dataset.answers_of(np.array([row])).tolist(), start):
            cells[at] = dataset.classes[answer]
    cells[place] = _as_written(dataset, tag)
    return replace(source, table=_rewritten(source.table, columns))


def with_test_part(source: Sentences, more: Sentences, choice: SentenceChoice) -> Sentences:
    """The first set to train on, with the second as its test part."""
    words, answers = columns_like(more, source, choice)
    if more.per_word != source.per_word or answers is None:
        wanted = "a tag for each word" if source.per_word else "a label for each text"
        raise LabError(f"{more.name} needs {wanted} to be scored against, as {source.name} has.")
    written = _cells(more.table.column(answers))
    if choice.entity and Scheme.of(sorted(set(written))).types == (UNTYPED,):
        written = [f"{p}-{choice.entity}" if type else p for p, type in map(parse, written)]
    cells = {choice.word_column: _cells(more.table.column(words)), choice.tag_column or "": written}
    joined = _extended(source, cells, more.words(words).lengths.tolist())
    table = replace(joined.table, notes=source.notes + more.notes)
    return replace(joined, table=table, test_from=source.rows)
