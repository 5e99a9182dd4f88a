"""Runs a trained network over a new file."""

from labapp.data.new_rows import encode_new_rows
from labapp.data.tables.table import Table
from labapp.data.targets import ClassTarget
from labapp.files import csv_text
from labapp.project.work import Work


def predictions_csv(work: Work, table: Table) -> tuple[str, list[str]]:
    """A row for each of the table's, in its order; and notes on cells that had to be made good."""
    inputs, notes = encode_new_rows(work.dataset, table)
    target = work.dataset.target
    values = target.decode(work.network().predict(inputs))
    if not isinstance(target, ClassTarget):
        return csv_text([["prediction"], *([float(f"{value:.7g}")] for value in values)]), notes
    header = ["prediction", *(f"P({name})" for name in target.classes)]
    guesses = [target.classes[index] for index in values.argmax(axis=1)]
    shares = values.astype(float).round(7).tolist()
    return csv_text([header, *([g, *row] for g, row in zip(guesses, shares, strict=True))]), notes
