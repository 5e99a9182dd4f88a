"""Runs a trained network over a new file."""

import numpy as np

from labapp.data.dataset import Source
from labapp.data.new_rows import encode_new_rows
from labapp.data.pictures.dataset import PictureDataset, as_inputs
from labapp.data.pictures.pictures import Pictures
from labapp.data.tables.table import Table
from labapp.data.targets import ClassTarget
from labapp.engine.arrays import Array
from labapp.errors import LabError
from labapp.files import csv_text
from labapp.project.work import Work

PICTURES_AT_ONCE = 1024
Columns = dict[str, list[object]]


def predictions_csv(work: Work, source: Source) -> tuple[str, list[str]]:
    """A row for each of the source's, in its order; and notes on what had to be made good."""
    columns, outputs, notes = _run(work, source)
    target = work.dataset.target
    values = target.decode(outputs)
    if isinstance(target, ClassTarget):
        columns["prediction"] = [target.classes[index] for index in values.argmax(axis=1)]
        shares = values.astype(float).round(7).T.tolist()
        columns |= {f"P({name})": each for name, each in zip(target.classes, shares, strict=True)}
    else:
        columns["prediction"] = [float(f"{value:.7g}") for value in values]
    return csv_text([list(columns), *zip(*columns.values(), strict=True)]), notes


def _run(work: Work, source: Source) -> tuple[Columns, Array, list[str]]:
    """Any columns that say which example is which, the network's outputs, and notes."""
    dataset, network = work.dataset, work.network()
    if work.is_tabular and isinstance(source, Table):
        inputs, notes = encode_new_rows(work.tabular, source)
        return {}, network.predict(inputs), notes
    if isinstance(dataset, PictureDataset) and isinstance(source, Pictures):
        pieces = np.split(source.pixels, range(PICTURES_AT_ONCE, source.rows, PICTURES_AT_ONCE))
        outputs = [network.predict(as_inputs(dataset.encoder.sized(piece))) for piece in pieces]
        named: Columns = {"file": list(source.files)} if source.files else {}
        return named, np.concatenate(outputs), list(source.notes)
    raise LabError(f"This network reads {dataset.noun}s, and {source.name} holds something else.")
