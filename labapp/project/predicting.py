"""Runs a trained network over a new file."""

from labapp.data.dataset import Source
from labapp.errors import LabError
from labapp.files import csv_text
from labapp.project.work import Work
from labapp.tasks.scoring import run_over


def predictions_csv(work: Work, source: Source) -> tuple[str, list[str]]:
    """CSV with one row for each example, and notes on any inputs that had to be repaired."""
    dataset, task = work.dataset, work.task
    if type(source) is not type(dataset.source):
        raise LabError(
            f"This network reads {dataset.noun}s, and {source.name} holds something else."
        )
    new = dataset.new_examples(source)
    values, counts, _ = run_over(work.network(), task, new.pieces)
    answers = task.columns(values, task.guesses(values, counts))
    for cells in answers.values():
        for row in new.unanswered:
            cells[row] = ""
    if new.warnings:
        answers["note"] = [new.warnings.get(row, "") for row in range(len(values))]
    columns = new.labels | answers
    return csv_text([list(columns), *zip(*columns.values(), strict=True)]), new.notes
