"""Runs a trained network over a new file."""

import numpy as np

from labapp.data.dataset import Source
from labapp.data.pictures.dataset import PictureDataset, as_inputs
from labapp.data.pictures.pictures import Pictures
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.sentences.editing import columns_like
from labapp.data.sentences.sentences import Sentences
from labapp.data.tables.new_rows import NewRows, encode_new_rows
from labapp.data.tables.table import Table
from labapp.data.targets import ClassTarget
from labapp.engine.arrays import UNKNOWN, Array
from labapp.engine.network import Network
from labapp.errors import LabError
from labapp.files import csv_text
from labapp.project.work import Work
from labapp.training.metrics import sentence_scores
from labapp.words import counted

PICTURES_AT_ONCE = 1024
Columns = dict[str, list[object]]


def predictions_csv(work: Work, source: Source) -> tuple[str, list[str]]:
    """A row for each of the source's, in its order; and notes on what had to be made good."""
    new = None
    if work.is_tabular and isinstance(source, Table):
        new = encode_new_rows(work.tabular, source)
        columns, outputs, notes = Columns(), work.network().predict(new.inputs), new.notes
    else:
        columns, outputs, notes = _run(work, source)
    target = work.dataset.target
    values = target.decode(outputs)
    if isinstance(target, ClassTarget):
        positions = np.array(columns["position"], int) - 1 if "position" in columns else None
        guesses = work.dataset.guesses(values, positions)
        answers: Columns = {"prediction": [target.classes[index] for index in guesses]}
        shares = values.astype(float).round(7).T.tolist()
        answers |= {f"P({name})": each for name, each in zip(target.classes, shares, strict=True)}
    else:
        answers = {"prediction": [float(f"{value:.7g}") for value in values]}
    if new:
        _mark(answers, new)
    columns |= answers
    return csv_text([list(columns), *zip(*columns.values(), strict=True)]), notes


def _mark(answers: Columns, new: NewRows) -> None:
    if len(empty := np.flatnonzero(new.is_empty)):
        for cells in answers.values():
            for row in empty.tolist():
                cells[row] = ""
        new.notes.append(
            f"No prediction for {counted(len(empty), 'row')} with no value for any feature."
        )
    if new.far_out:
        answers["note"] = [""] * len(new.inputs)
        for row, names in new.far_out.items():
            answers["note"][row] = f"outside the training range: {', '.join(names)}"


def _run(work: Work, source: Source) -> tuple[Columns, Array, list[str]]:
    """Any columns that say which example is which, the network's outputs, and notes."""
    dataset, network = work.dataset, work.network()
    if isinstance(dataset, PictureDataset) and isinstance(source, Pictures):
        pieces = np.split(source.pixels, range(PICTURES_AT_ONCE, source.rows, PICTURES_AT_ONCE))
        outputs = [network.predict(as_inputs(dataset.encoder.sized(piece))) for piece in pieces]
        named: Columns = {"file": list(source.files)} if source.files else {}
        return named, np.concatenate(outputs), list(source.notes)
    if isinstance(dataset, SentenceDataset) and isinstance(source, Sentences):
        return _run_on_sentences(network, dataset, source)
    raise LabError(f"This network reads {dataset.noun}s, and {source.name} holds something else.")


def _run_on_sentences(
    network: Network, dataset: SentenceDataset, source: Sentences
) -> tuple[Columns, Array, list[str]]:
    words = source.words(columns_like(source, dataset.source, dataset.choice)[0])
    rows, encoded = np.arange(source.rows), dataset.encoder.encode(words.spellings)[words.cells]
    scores = sentence_scores(network, words, encoded, rows, dataset.per_word)
    named: Columns = {}
    if dataset.per_word:
        named["sentence"] = [int(row) + 1 for row in np.repeat(rows, words.lengths)]
        named["position"] = [int(position) + 1 for position in words.positions(rows)]
        named["word"] = [words.spellings[cell] for cell in words.cells.tolist()]
    notes = list(source.notes)
    if unknown := int((encoded[:, 0] == UNKNOWN).sum()):
        notes.append(f"Not in the vocabulary: {unknown:,} of {counted(len(encoded), 'word')}.")
    if empty := int((words.lengths == 0).sum()):
        notes.append(f"Without any words: {counted(empty, 'line')}.")
    return named, network.loss.predict(scores), notes
