"""Scores a new file that has the true answers, whatever its kind of data."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from labapp.data.dataset import Dataset, NewExamples, Piece, Source, in_pieces
from labapp.data.kinds import joined
from labapp.data.sources import table_of
from labapp.data.tables.table import Table, quoted
from labapp.data.targets import single_targets
from labapp.engine.arrays import Array
from labapp.errors import LabError
from labapp.project.naming import spelled_out
from labapp.project.work import Work
from labapp.tasks import Classification, Metric
from labapp.tasks.base import Predictions, Task
from labapp.tasks.class_scores import positive_tally
from labapp.tasks.intervals import Estimate
from labapp.words import counted


def score_lines(
    work: Work, source: Source, new: NewExamples, values: Array, examples: Array
) -> list[str]:
    """In words; none if it has no answers. `examples` has the new row of each of the `values`."""
    dataset, table = work.dataset, table_of(source)
    targets = {each.name.strip().casefold() for each in single_targets(dataset.target)}
    is_named = bool(table and any(c.name.strip().casefold() in targets for c in table.columns))
    # A plain table's columns are matched by name, and a formula may make its target from them.
    is_matched = isinstance(source, Table) and source.has_header
    if not (is_named or is_matched or _may_have_unnamed_answers(dataset, table, new)):
        return []
    try:
        both = _with_held_out(dataset, source)
    except LabError as error:
        return [f"Not scored: {error}"] if is_named else []

    answers = both.answers_of(both.split.held_out)
    is_scored = ~np.isin(examples, [*examples[~both.is_known(answers)], *new.unanswered])
    if not is_scored.any():
        return []
    if both.classes and (answers[is_scored] >= len(both.classes) - len(both.unmet_classes)).all():
        unmet = quoted([both.classes[each] for each in np.unique(answers[is_scored])])
        return [f"Not scored: training never met the classes {unmet}."] if is_named else []

    rows, task = (
        dataset.source.rows + np.unique(examples[is_scored]),
        replace(work, dataset=both).task,
    )
    predictions = task.predictions(rows, values[is_scored])
    some = f"{len(rows):,} of " if len(rows) < source.rows else ""
    lines = [score_line(predictions, some + counted(source.rows, dataset.noun))]
    lines += [f"{name}: {_figures(part)}." for name, part in task.by_target(predictions).items()]
    if isinstance(task, Classification) and task.positive is not None:
        right, called, truly = positive_tally(predictions)
        name = quoted([spelled_out(both, task.classes[task.positive])])
        lines.append(
            f"At a threshold of {task.policy.threshold:g}, it finds {right:,} of the {truly:,} cases "
            f"of {name}, with {counted(called - right, 'false alarm')}."
        )
    if both.choice.split.method == "random" != dataset.choice.split.method:
        lines.append("The ranges treat the rows as independent, so they may be too narrow.")
    if copies := _trained_on(dataset, both, rows, table):
        lines.append(_unfair(copies, dataset))
    return lines


def _unfair(copies: int, dataset: Dataset) -> str:
    return (
        f"The network was trained on {copies:,} of these {dataset.noun}s, or on ones just like "
        "them, so this score is not a fair test."
    )


def self_score_lines(task: Task, source: Source, values: Array) -> list[str]:
    """For new examples that are their own answers. They are no rows of the task's data."""
    if not len(values):
        return []
    rows, metric = np.arange(len(values)), task.metric
    terms = metric.terms(Predictions(task, rows, rows, values, values))
    with np.errstate(all="ignore"):
        figure = _figure(metric, metric.interval(metric.of_sums, terms, rows))
    dataset, train = task.dataset, task.dataset.split.train
    known = set(_hashes(in_pieces(len(train), lambda places: dataset.inputs(train[places]))))
    copies = sum(each in known for each in _hashes(dataset.new_examples(source).pieces))
    line = f"Scored on {counted(len(rows), dataset.noun)}, with a 95% range: {figure}."
    return [line, _unfair(copies, dataset)] if copies else [line]


def _hashes(pieces: Iterable[Piece]) -> Iterator[int]:
    return (hash(each.tobytes()) for _, X in pieces for each in X)


def score_line(predictions: Predictions, examples: str) -> str:
    return f"Scored on {examples}, with 95% ranges: {_figures(predictions)}."


def _figures(predictions: Predictions) -> str:
    return ", ".join(_figure(each, predictions.estimate(each)) for each in predictions.task.metrics)


def _figure(metric: Metric, score: Estimate) -> str:
    extent = f" ({metric.range_text(score)})" if score.has_range else ""
    return metric.named(score.value) + extent


def _may_have_unnamed_answers(dataset: Dataset, table: Table | None, new: NewExamples) -> bool:
    """Folders and tags need no heading. Without a header, the columns must be as in training."""
    if table is None or new.labels:
        return True
    known = table_of(dataset.source)
    return not table.has_header and known is not None and len(known.columns) == len(table.columns)


def _with_held_out(dataset: Dataset, source: Source) -> Dataset:
    """The same data and encoder, with the new examples as its held-out part."""
    whole = joined(dataset.source, source, dataset.choice)
    rows, how = np.arange(dataset.source.rows, whole.rows), dataset.choice.split
    # Joining leaves out a column that only orders or groups the rows.
    how = how.changed(method="order" if how.method == "order" else "random", column=None)
    split = replace(dataset.split, held_out=rows)
    return type(dataset)(whole, dataset.choice.changed(split=how), split, dataset.encoder)


def _trained_on(dataset: Dataset, both: Dataset, rows: Array, table: Table | None) -> int:
    """How many of these rows of `both` have the inputs of a training row."""
    train, known = dataset.split.train, table_of(dataset.source)
    old, new = [_fingerprints(both, train)], [_fingerprints(both, rows)]
    if table and known and dataset.copies() is None:
        # Equal inputs are natural in this data, so the other columns, such as an ID, must agree too.
        for name in {c.name for c in table.columns} & {c.name for c in known.columns}:
            old.append(_cells(known, name, train))
            new.append(_cells(table, name, rows - dataset.source.rows))
    return sum(map(set(zip(*old, strict=True)).__contains__, zip(*new, strict=True)))


def _fingerprints(dataset: Dataset, rows: Array) -> list[object]:
    prints = np.zeros(len(rows), np.int64)
    for places, X in dataset.pieces(rows):
        prints[places] = [hash(each.tobytes().rstrip(b"\0")) for each in X]  # without padding
    return [*prints.tolist()]


def _cells(table: Table, name: str, rows: Array) -> list[object]:
    """Numbers go by their value, as one file may write 3 where another writes 3.0."""
    column = table.column(name)
    pairs = zip(column.spellings.tolist(), column.values.tolist(), column.absent, strict=True)
    meanings = [None if gap else text if value != value else value for text, value, gap in pairs]
    return [meanings[cell] for cell in column.cells[rows].tolist()]
