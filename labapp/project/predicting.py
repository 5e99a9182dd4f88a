"""Runs a trained network over a new file, and lays its answers out to be saved or handed in."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np

from labapp.data.dataset import Source
from labapp.data.sources import table_of
from labapp.data.tables.identifier import id_column
from labapp.data.tables.table import quoted
from labapp.errors import LabError
from labapp.files import csv_text, looks_like_formula
from labapp.project.new_scores import score_line, score_lines, self_score_lines
from labapp.project.work import Work
from labapp.tasks.base import Columns
from labapp.tasks.scoring import evaluate, run_over
from labapp.words import counted

ROW = "row"  # every file can keep its row numbers, counted from 1


class Predicted:
    """The answers for a new file. `score` is empty unless the file has the true answers too."""

    def __init__(self, work: Work, source: Source) -> None:
        dataset, task = work.dataset, work.task
        if type(source) is not type(dataset.source):
            raise LabError(
                f"This network reads {dataset.noun}s, and {source.name} holds something else."
            )
        self.source, self._work, self._new = source, work, dataset.new_examples(source)
        table = table_of(source)
        if found := task.self_scored(work.network(), self._new.pieces):
            values, self._answers = found
            self._examples = np.arange(len(values))  # that each answer belongs to
            self.score = self_score_lines(
                task, source, np.delete(values, list(self._new.unanswered))
            )
        elif own := self._new.as_held_out:
            scored = evaluate(work.network(), replace(work, dataset=own).task, own.split.held_out)
            values, table = scored.values, None  # the answers are not about the file's rows
            self._answers = task.columns(values, task.guesses(values, np.ones(len(values), int)))
            self._examples = np.arange(len(next(iter(self._answers.values()))))
            is_ahead = np.isnan(scored.answers).any()  # of the file's last row
            count = counted(len(values), task.answered)
            self.score = [] if is_ahead else [score_line(scored, count)]
        else:
            values, counts, _ = run_over(work.network(), task, self._new.pieces)
            self._answers = task.columns(values, task.guesses(values, counts))
            self._examples = np.repeat(np.arange(len(counts)), counts)
            self.score = score_lines(work, source, self._new, values, self._examples)
        self._submitted = task.submitted(self._answers)
        self._table = table if table and table.rows in (source.rows, len(values)) else None

    def __len__(self) -> int:
        return len(self._examples)

    @property
    def labels(self) -> list[str]:
        """The columns that are always there, such as a picture's file."""
        return [*self._new.labels]

    @property
    def can_submit(self) -> bool:
        return bool(self._submitted)

    @cached_property
    def keepable(self) -> list[str]:
        own = [each.name for each in self._table.columns] if self._table else []
        return [*dict.fromkeys([*self.labels, *own, ROW])]

    @cached_property
    def id(self) -> str | None:
        dataset = self._work.dataset
        if len(self.labels) == 1:
            return self.labels[0]
        known = table_of(dataset.source)
        found = self._table and id_column(self._table, known, dataset.target.name)
        return found.name if found else None

    def _kept(self, name: str, most: int | None) -> tuple[str, list[object]]:
        """A column's own name, and its cells as the file wrote them."""
        table, examples = self._table, self._examples[:most]
        if name in self.labels:
            return name, self._new.labels[name][:most]
        if name == ROW and not (table and any(each.name == ROW for each in table.columns)):
            return name, (examples + 1).tolist()
        if table is None:
            raise LabError(
                f"{self.source.name} has no column {quoted([name])} for the rows of these "
                f"predictions. It can keep {quoted(self.keepable)}."
            )
        column = table.column(name)
        cells = column.cells[examples] if table.rows == self.source.rows else column.cells[:most]
        return column.name, column.spellings[cells].tolist()

    def columns(self, keep: Sequence[str] = (), most: int | None = None) -> Columns:
        """The kept columns, then all that the network says. `most` rows are enough for a preview."""
        answers = {name: cells[:most] for name, cells in self._answers.items()}
        rows = range(len(self._examples[:most]))
        for cells in answers.values():
            for row in filter(rows.__contains__, self._new.unanswered):
                cells[row] = ""
        if self._new.warnings:
            answers["note"] = [self._new.warnings.get(row, "") for row in rows]
        kept: Columns = {}
        for name, cells in dict(self._kept(each, most) for each in (*self.labels, *keep)).items():
            while name in answers or name in kept:
                name += " (kept)"
            kept[name] = cells
        return kept | answers

    def submission(self, id: str | None = None) -> Columns:
        """The ID and the answers. A competition refuses gaps, so every row is answered."""
        if not self.can_submit:
            raise LabError("This network gives no answers that a submission could hold.")
        if not (id := id or self.id):
            raise LabError(
                f"{self.source.name} has no ID column. Name one with --keep, "
                f"or number the rows with --keep {ROW}."
            )
        name, cells = self._kept(id, None)
        if name.casefold() in map(str.casefold, self._submitted):
            raise LabError(f"{quoted([name])} is the target, so it cannot also be the ID.")
        return {name: cells} | self._submitted

    def notes(self, submission: Columns | None = None) -> list[str]:
        """On inputs that had to be repaired, and on what a competition could refuse."""
        checkpoint, new = self._work.checkpoint, self._new
        notes = [*new.notes]
        if checkpoint and not checkpoint.step:
            notes.insert(0, "This network has not been trained.")
        if new.warnings and not submission:
            notes.append("The “note” column marks each row that is far outside the range.")
        if new.unanswered:
            given = "Only a guess" if submission else "No prediction"
            rows = counted(len(new.unanswered), "row")
            notes.append(f"{given} for {rows} with no value for any feature.")
        if count := not submission and sum(map(looks_like_formula, chain(*new.labels.values()))):
            notes.append(
                f"An apostrophe was put before {counted(count, 'cell')} that a spreadsheet "
                "would run as a formula."
            )
        if submission:
            name, ids = next(iter(submission.items()))
            if len(set(ids) - {""}) < len(ids):
                notes.append(f"{quoted([name])} has gaps or repeats, which an ID should not have.")
            if count := sum(map(looks_like_formula, chain(*submission.values()))):
                notes.append(
                    f"An apostrophe was put before {counted(count, 'cell')} that a spreadsheet "
                    "would run as a formula. A competition may want it taken off."
                )
        return notes


def as_csv(columns: Columns) -> str:
    return csv_text([list(columns), *zip(*columns.values(), strict=True)])


def predictions_csv(
    work: Work, source: Source, keep: Sequence[str] = (), submission: bool = False
) -> tuple[str, list[str]]:
    """CSV with one row for each answer, and then the notes and the score."""
    if submission and len(keep) > 1:
        raise LabError("A submission has one ID column, so --keep can name only one.")
    predicted = Predicted(work, source)
    id = keep[0] if keep else None
    columns = predicted.submission(id) if submission else predicted.columns(keep)
    return as_csv(columns), predicted.notes(columns if submission else None) + predicted.score
