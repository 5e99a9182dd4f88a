"""A table, split and encoded for training."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from labapp import limits
from labapp.data.copies import first_row_copies
from labapp.data.dataset import Dataset, Example, NewExamples
from labapp.data.split import Split, split_rows, stretches
from labapp.data.tables.advice import propose_task
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.encoder import (
    CategoryFeature,
    Cell,
    NumberFeature,
    TableEncoder,
    fit_feature,
    fit_scale,
    labels_in,
    match_categories,
)
from labapp.data.tables.formulas import made_from
from labapp.data.tables.names import short_names
from labapp.data.tables.new_rows import encode_new_rows
from labapp.data.tables.outliers import unusable_answers
from labapp.data.tables.table import Column, Table, quoted
from labapp.data.targets import (
    ClassTarget,
    InputTarget,
    Logarithm,
    NumberTarget,
    NumberTargets,
    Target,
)
from labapp.engine.arrays import Array
from labapp.engine.shapes import Shape
from labapp.errors import LabError


class TableDataset(Dataset):
    encoder_type = TableEncoder
    choice: TableChoice
    encoder: TableEncoder

    def __init__(
        self, table: Table, choice: TableChoice, split: Split, encoder: TableEncoder
    ) -> None:
        self.table, self.choice, self.split, self.encoder = table, choice, split, encoder
        self.name, self.source = table.name, table
        self.extended = choice.extended(table)
        self.target, self.task_name = encoder.target, encoder.target.task
        self.columns = [choice.column(table, feature.name) for feature in encoder.features]
        self._inputs = encoder.encode(self.columns, table.rows)
        self.input_shape = Shape.flat(self._inputs.shape[1])
        self.extrapolates = (
            choice.split.method == "order" and choice.split.column in choice.features
        )
        self.feature_names = short_names([feature.name for feature in encoder.features])
        self.input_names = []
        for name, feature in zip(self.feature_names, encoder.features, strict=True):
            if isinstance(feature, CategoryFeature):
                self.input_names += [f"{name}: {each or 'missing'}" for each in feature.categories]
            else:
                self.input_names.append(name)

        self.noise = choice.noise * (choice.task == "reconstruction")
        self.varies_in_training = self.noise > 0
        answers = [choice.column(table, name) for name in choice.targets]
        if isinstance(self.target, NumberTargets):
            self.classes, self.answers = (), np.column_stack([each.numbers for each in answers])
        elif isinstance(self.target, NumberTarget):
            self.classes, self.answers = (), answers[0].numbers
        elif self.target.classes:
            places = match_categories(answers[0].labels, self.target.classes)
            self.set_classes(answers[0].labels, answers[0].codes, places)
        else:
            self.classes, self.answers = (), np.full(table.rows, -1)

    @classmethod
    def divide(cls, table: Table, choice: TableChoice, seed: int, validation: bool) -> Split:
        if choice.by_hand:
            if choice.task != choice.by_hand.target.task:
                raise LabError("With no data, the kind of answer decides the task.")
            return Split.empty()
        if not choice.features:
            aim = f"predict {quoted(choice.predicted)} from" if choice.predicted else "reconstruct"
            raise LabError(f"There is no feature to {aim}. Choose at least one.")
        if leaking := set(made_from(choice.extended(table), choice.predicted)) & {*choice.features}:
            raise LabError(
                f"{quoted(sorted(leaking))} is made from the target, {quoted(choice.predicted)}. "
                "As a feature it would give the answer away."
            )
        answers = [choice.column(table, name) for name in choice.targets]
        columns = [choice.column(table, name) for name in choice.features]
        is_regression = choice.task == "regression"
        rows = _usable_rows([] if choice.task == "reconstruction" else answers, columns, choice)
        # A label has no say in the split, so that choosing another leaves the rows in place.
        classes = answers[0].codes if choice.task == "classification" else None
        first = answers[0].numbers if is_regression else classes
        copies = _copies(columns, rows, np.zeros(table.rows) if first is None else first)
        split = split_rows(
            rows, choice.split, seed, validation, classes, _keys(table, choice), copies
        )
        for answer in answers if is_regression and choice.limit_outliers else ():
            split = _without_mistyped_answers(split, answer.numbers)
        return split

    @classmethod
    def fit_on(cls, table: Table, choice: TableChoice, split: Split) -> Self:
        if choice.by_hand:
            features = [
                NumberFeature(name=name, fill=0, centre=0, scale=1) for name in choice.features
            ]
            encoder = TableEncoder(features=tuple(features), target=choice.by_hand.target)
            return cls(choice.by_hand.table(), choice, split, encoder)
        columns = [choice.column(table, name) for name in choice.features]
        encoder = TableEncoder(
            features=tuple(fit_feature(each, split.train, choice) for each in columns),
            target=_fit_targets(table, split.train, choice),
        )
        return cls(table, choice, split, encoder)

    def copies(self) -> Array | None:
        return self._copies

    @cached_property
    def _copies(self) -> Array | None:
        first = self.answers[:, 0] if self.answers.ndim > 1 else self.answers
        first = first if self.choice.predicted else np.zeros(len(first))
        return _copies(self.columns, self.split.every_row, first)

    def is_known(self, answers: Array) -> Array:
        known = super().is_known(answers)
        return np.asarray(known.all(axis=-1)) if self.choice.more_targets else known

    def each_alone(self) -> list[Self]:
        """The same data for each target that is predicted, as if it were the only one."""
        if not isinstance(self.target, NumberTargets):
            return [self] if self.choice.predicted else []
        return list(map(self.with_answers, self.target.each, self.answers.T))

    def groups(self, rows: Array) -> Array:
        """In a series, each group is a stretch of time."""
        if self.choice.split.method == "random":
            return super().groups(rows)
        keys = _keys(self.table, self.choice)
        keys = rows if keys is None else keys[rows]
        if self.choice.split.method == "group":
            return keys
        return stretches(keys)

    def new_examples(self, source: Table) -> NewExamples:
        return encode_new_rows(self.table, self.choice, self.encoder, self.split.train, source)

    def inputs(self, rows: Array) -> Array:
        return self._inputs.take(rows, axis=0)

    def example(self, row: int) -> Example:
        cells: list[Cell] = []
        for feature, column in zip(self.encoder.features, self.columns, strict=True):
            if isinstance(feature, CategoryFeature):
                label = column.labels[column.codes[row]] if column.codes[row] >= 0 else None
                (place,) = match_categories([label], feature.categories)
                cells.append(feature.categories[place] if place >= 0 else label)
            else:
                cells.append(None if np.isnan(column.numbers[row]) else float(column.numbers[row]))
        answer = self.answers[row].tolist()
        known = np.all(
            self.answers[row] >= 0 if self.answers.dtype.kind == "i" else ~np.isnan(answer)
        )
        answer = tuple(answer) if isinstance(answer, list) else answer
        return self.with_noise(
            replace(self.typed_example(cells, answer if known else None), row=row)
        )

    def typed_example(self, cells: Sequence[Cell], answer: Any = None) -> Example:
        return self.with_noise(Example(tuple(cells), self.encoder.encode_cells(cells), answer))

    def first_example(self, like: Example | None = None) -> Example:
        """With no rows it is a typed one, which keeps what still fits of an earlier typed one."""
        if self.split.rows:
            return super().first_example()
        cells, answer = (like.raw, like.answer) if like and like.row is None else ((2.0,), 1)
        count = len(self.columns)
        numbers = [cell for cell in cells if not isinstance(cell, str)] + [1.0] * count
        if answer is None or (self.classes and answer not in range(len(self.classes))):
            answer = 0
        return self.typed_example(numbers[:count], int(answer) if self.classes else float(answer))


def _usable_rows(answers: list[Column], features: list[Column], choice: TableChoice) -> Array:
    """A row needs every answer, and at least one feature to tell it from."""
    usable = np.zeros(len(features[0].cells), bool)
    for column in features:
        usable |= column.is_filled
    for answer in answers:
        has_classes = choice.task == "classification"
        answered = answer.codes >= 0 if has_classes else ~np.isnan(answer.numbers)
        if not answered.any():
            holds = "no values" if has_classes else "no numbers"
            raise LabError(
                f"“{answer.name}” holds {holds} to predict. Choose another target or task."
            )
        usable &= answered
    if len(rows := np.flatnonzero(usable)) < 2:
        both = f"both {quoted(choice.targets)} and " if answers else ""
        raise LabError(f"Fewer than two rows have {both}a feature.")
    return rows


def _copies(features: list[Column], rows: Array, answers: Array) -> Array | None:
    """None if the rows that repeat are natural, or are coincidences."""
    are_categories = [each.type in ("category", "text") for each in features]
    codes = [
        (each.categories[0] + 1 if is_category else _ranks(each)).take(each.cells.take(rows))
        for each, is_category in zip(features, are_categories, strict=True)
    ]
    every_row = np.arange(len(answers))
    first = first_row_copies(codes, are_categories, answers[rows]) if len(rows) else rows
    if first is None:
        return None
    every_row[rows] = rows[first]
    return every_row


def _ranks(column: Column) -> Array:
    """For each spelling, the place of its number among the column's numbers."""
    ranks = np.unique(column.values, return_inverse=True)[1]
    return ranks.astype(np.min_scalar_type(len(ranks)))


def _without_mistyped_answers(split: Split, answers: Array) -> Split:
    """The training pool is judged by itself, so that no held-out row has a say in it."""
    pool = np.concatenate([split.train, split.validation, split.unused])
    is_unusable = unusable_answers(answers[pool])
    mistyped, marks = pool[is_unusable], np.isin(answers, answers[pool[is_unusable]])
    for part in (split.held_out, split.sealed):
        judged = np.concatenate([part, pool[~is_unusable]])
        is_wrong = marks[part] | unusable_answers(answers[judged])[: len(part)]
        mistyped = np.append(mistyped, part[is_wrong])
    return Split(*(rows[~np.isin(rows, mistyped)] for rows in vars(split).values()))


def _keys(table: Table, choice: TableChoice) -> Array | None:
    if choice.split.method == "random":
        return None
    if choice.split.column is None:
        if choice.split.method == "group":
            raise LabError("Choose the column that says which group a row is in.")
        return None
    column = choice.column(table, choice.split.column)
    if column.type in ("category", "text"):
        return column.codes
    return np.nan_to_num(column.numbers, nan=-np.finfo(float).max)  # undated rows count as earliest


def can_label(column: Column) -> bool:
    """Whether it has classes to colour a reconstruction's views by."""
    has_classes = column.type != "text" and propose_task(column) == "classification"
    return has_classes and 2 <= len(column.labels) <= limits.CLASSES


def _fit_targets(table: Table, train: Array, choice: TableChoice) -> Target:
    answers = [choice.column(table, name) for name in choice.targets]
    if choice.task == "reconstruction":
        return InputTarget(classes=tuple(answers[0].labels) if any(map(can_label, answers)) else ())
    if choice.task == "classification":
        if choice.more_targets:
            raise LabError("Several targets must all be numbers, and not classes.")
        return _fit_classes(answers[0], train)
    each = tuple(_fit_number(answer, train, choice) for answer in answers)
    return NumberTargets(each=each) if choice.more_targets else each[0]


def _fit_number(answer: Column, train: Array, choice: TableChoice) -> NumberTarget:
    values = answer.numbers[train]
    if len(values) > 1 and values.min() == values.max():
        raise LabError(f"“{answer.name}” is the same in every training row: nothing to learn.")
    log = Logarithm.fit(answer.name, values) if choice.log_target else None
    if log and choice.limit_outliers:
        log = log.limited(values, may_grow=choice.split.method == "order")
    values = log.of(values) if log else values
    centre, scale = fit_scale(values, "none" if choice.scaling == "none" else "standard")
    return NumberTarget(name=answer.name, centre=centre, scale=scale, log=log)


def _fit_classes(answer: Column, train: Array) -> ClassTarget:
    if len(answer.labels) > limits.CLASSES:
        raise LabError(
            f"“{answer.name}” has {len(answer.labels):,} classes, and the limit is "
            f"{limits.CLASSES:,}. Choose another target, or predict it as a number."
        )
    classes = tuple(labels_in(answer, train).values())
    if len(classes) < 2:
        raise LabError(
            f"“{answer.name}” has only one class in the training rows"
            f"{''.join(f' ({name})' for name in classes)}, so there is nothing to tell apart."
        )
    # Scoring keeps a few float32 probabilities for every row and class.
    what = f"Scoring {len(answer.cells):,} rows on {len(classes):,} classes"
    limits.require_memory(8 * len(answer.cells) * len(classes), what, "Use fewer rows or classes.")
    return ClassTarget(name=answer.name, classes=classes)
