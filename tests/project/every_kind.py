"""A small project for each kind of data, with all that makes a run hard to resume.

`python -m tests.project.every_kind` keeps, in the current format, those that are not kept yet.
To add a kind, write a function that makes it, and list that in `TRAINABLE`.
"""

import hashlib
import json
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from labapp import pretrained_file
from labapp.data.kinds import proposed
from labapp.data.pictures.augment import Augmentation
from labapp.data.pictures.pictures import Pictures
from labapp.data.series.proposal import as_forecast
from labapp.data.sources import read_source
from labapp.data.tables.formula_edits import with_formula
from labapp.data.tables.formulas import Formula
from labapp.data.text.text import Text
from labapp.design.problems import LAST_DENSE
from labapp.engine import layers
from labapp.engine.graph import Graph
from labapp.project import lab_file
from labapp.project.borrowing import bring_in, usual_cut
from labapp.project.experiments.recording import record
from labapp.project.experiments.runs import RunLog
from labapp.project.journal import Journal, Record
from labapp.project.picture_edits import collection_of, with_collection
from labapp.project.work import Work
from labapp.tasks.scoring import evaluate
from labapp.teaching.lessons.lesson_file import read_lesson
from tests.data.pictures.collected import collected
from tests.photographs import photographs
from tests.project.experiments.test_sweeps import swept
from tests.random_mobilenet import random_file
from tests.training.runs import trained, with_settings

MORE_STEPS = 9
MOST_NUMBERS = 100


def folder_of(version):
    return Path(__file__).parent / f"format-{version}"


def _read(name, lines):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_text("\n".join(lines) + "\n", "utf-8")
        return read_source(Path(folder, name))


def _with_layers(source, *hidden, choice=None, **choices):
    work = Work.start(source, (choice or proposed(source)).changed(**choices), seed=3)
    return _given_layers(work, *hidden)


def _given_layers(work, *hidden):
    graph = Graph.chain(*hidden, LAST_DENSE, output=work.task.goal.usual_output)
    work = work.edited(work.project.changed(graph=graph))
    return with_settings(work, epochs=5, batch_size=4, optimizer="adamw", schedule="cosine")


def _plants():
    rows = [
        f"{'' if n % 7 == 3 else n * 37 % 23 + 0.5},{('clay', 'sand', 'löss', '')[n * n % 7 % 4]},"
        f"{('wilts', 'grows')[n * 37 % 23 > 10]}"
        for n in range(40)
    ]
    return _read("plants.csv", ["water,soil,result", *rows])


def table():
    hidden = layers.Dense(units=4), layers.BatchNormalisation(), layers.Dropout()
    return _with_layers(_plants(), *hidden)


def formula_and_logarithm():
    rows = [
        f"{n % 7 + 2},{n * 5 % 11 + 3},{(n % 7 + 2) * (n * 5 % 11 + 3) ** 2}" for n in range(40)
    ]
    source = _read("plots.csv", ["width,depth,price", *rows])
    choice = with_formula(source, proposed(source), Formula(name="area", text="width * depth"))
    choices = dict(choice) | {"task": "regression", "log_target": True}
    return _with_layers(source, layers.Dense(units=3), **choices)


def threshold_and_class_weights():
    return with_settings(_with_layers(_plants(), layers.Dense(units=3)), class_weights="balanced")


def pictures():
    labels = np.arange(30, dtype=np.int32) % 2
    pixels = np.random.default_rng(0).integers(0, 4, (30, 6, 6, 3), np.uint8) * 30
    pixels[labels == 0, 2, :] = pixels[labels == 1, :, 2] = 255
    return _with_layers(
        Pictures("bars", pixels, labels, ("across", "down")),
        *(layers.Convolution(filters=2), layers.BatchNormalisation(), layers.Pooling()),
        *(layers.Flatten(), layers.Dropout()),
        augmentation=Augmentation(shift=1, rotate=10, flip=True, noise=0.05),
    )


def _sentences():
    for n in range(36):
        who, does = ("Ada", "Bo", "rain", "it")[n % 4], ("came", "left", "fell")[n % 3]
        yield f"{'then ' * (n % 2)}{who} {does}{' again' * (n // 12)} on day {n}".split()


def tagged_sentences():
    lines = []
    for words in _sentences():
        lines += [f"{word} {'B-PER' if word.istitle() else 'O'}" for word in words] + [""]
    hidden = layers.Embedding(size=3), layers.Dropout(), layers.LSTM(units=2, bidirectional=True)
    return _with_layers(_read("people.conll", lines), *hidden)


def sentence_classes():
    rows = [f"{' '.join(w)},{'person' if {'Ada', 'Bo'} & {*w} else 'thing'}" for w in _sentences()]
    hidden = layers.Embedding(size=3), layers.Dropout(), layers.RNN(units=2), layers.MeanOverWords()
    return _with_layers(_read("notes.csv", ["text,label", *rows]), *hidden)


def running_text():
    source = Text("days", "".join(f"{' '.join(words)}.\n" for words in _sentences())[:199] + "\n")
    block = layers.TransformerBlock(heads=2, causal=True, widening=1, dropout=0.1, off=(1,))
    return _with_layers(source, layers.Embedding(size=4), layers.Positions(), block, context=6)


def list_of_words():
    source = Text("days", "".join(f"{' '.join(words[:-3])}\n" for words in _sentences()))
    return _with_layers(
        source,
        *(layers.Embedding(size=4), layers.Positions(encoding="sinusoidal")),
        *(layers.SelfAttention(heads=1, causal=True), layers.LayerNormalisation()),
        **dict(proposed(source).with_lines(True).changed(unit="word")),
    )


def denoised_pictures():
    hidden = layers.Flatten(), layers.Dense(units=2), layers.Dense(units=4), layers.Reshape()
    choices = {"task": "reconstruction", "noise": 0.2}
    return _with_layers(
        pictures().dataset.source, *hidden, layers.Upsample(), layers.Flatten(), **choices
    )


def reconstructed_rows():
    choice = proposed(source := _plants()).reconstructing(source).changed(target="")
    return _with_layers(source, layers.Dense(units=2, activation="tanh"), **dict(choice))


def several_numbers():
    choice = proposed(source := formula_and_logarithm().dataset.source)
    choice = choice.with_targets(source, ["price", "depth"])
    return _with_layers(source, layers.Dense(units=3), **dict(choice))


def forecast():
    days = [n for n in range(50) if n != 20]
    rows = [
        f"{np.datetime64('2024-01-01') + np.timedelta64(n, 'D')},{n * 3 % 5},{20 + n / 2 + n % 7}"
        for n in days
    ]
    source = _read("shop.csv", ["day,rain,sales", *rows])
    choice = as_forecast(source, proposed(source)).changed(window=7, horizon=2, features=("rain",))
    return _with_layers(source, layers.GRU(units=2, gives="last"), choice=choice)


def own_drawings():
    """The edits leave a split that no seed would give."""
    work = collected(each=5)
    work = with_collection(work, collection_of(work).without([0]).with_moved([5], 2))
    work = work.with_data(work.project.data.changed(size=8))
    return _given_layers(work, layers.Flatten())


def borrowed_layers():
    source = _plants()
    lender = trained(_with_layers(source, layers.Dense(units=3, activation="tanh")), steps=4)
    work = Work.start(source, proposed(source), seed=5)
    work = bring_in(work, lender, "Earlier plants", usual_cut(lender), frozen=False).work
    return with_settings(work, epochs=5, batch_size=4)


def standardised():
    return _with_layers(_plants(), layers.Standardise(), layers.Dense(units=3))


def people():
    work = Work.of_sample("people")
    choice = work.project.data
    work = work.with_data(
        choice.changed(vocabulary_size=40, split=choice.split.changed(training_rows=28))
    )
    return _given_layers(work, layers.Embedding(size=3), layers.GRU(units=2))


def pretrained():
    """It needs the tests' random weights, which its file leaves out."""
    return with_settings(photographs("pretrained"), epochs=12, batch_size=2, learning_rate=1e-4)


def by_hand():
    work = Work.of_sample("by-hand")
    typed = {"W": 1.5, "b": -2}
    work = work.set_by_hand(
        {
            id: {name: np.full_like(array, typed[name]) for name, array in arrays.items()}
            for id, arrays in work.checkpoint.weights.items()
        }
    )
    return replace(work, example=work.dataset.typed_example((3.0,), 1.0))


WITH_VECTORS = denoised_pictures, reconstructed_rows, several_numbers, forecast
TRAINABLE = (
    *(table, formula_and_logarithm, threshold_and_class_weights, pictures),
    *(tagged_sentences, sentence_classes, running_text, list_of_words),
    *WITH_VECTORS,
    *(own_drawings, borrowed_layers, standardised),
)
EVERY_KIND = (*TRAINABLE, people, pretrained, by_hand)  # the last three suit fewer tests


def part_trained(work):
    """It stops in the middle of an epoch, with moments to rewind to."""
    for steps in (2, 3, 6):
        work = trained(work, steps=steps)
    assert work.checkpoint.epoch and work.checkpoint.position
    return work


def predictions(work):
    dataset = work.dataset
    rows = dataset.split.held_out[:4]
    inputs = dataset.inputs(rows) if len(rows) else work.example.inputs[None]
    return work.network().predict(inputs).astype(float).ravel()[:MOST_NUMBERS].round(7).tolist()


def holdings(work):
    """What must come out of a file, in plain numbers and words."""
    return {
        "moments": [moment.step for moment in work.timeline.checkpoints],
        "runs": [[run.title, run.facts.step, bool(run.weights)] for run in work.runs.runs],
        "trials": [len(sweep.trials) for sweep in work.runs.sweeps],
        "student": work.journal.record.student,
        "answers": [entry.answer for entry in work.journal.record.entries.values()],
        "evidence": list(work.journal.evidence),
        "looks": work.runs.looks_at(work.dataset),
        "rows": work.dataset.source.rows,
        "classes": list(work.dataset.classes or ()),
    }


def decisions(work):
    """The answers in the target's own terms, after any threshold or logarithm."""
    return (
        evaluate(work.network(), work.task, work.dataset.split.held_out)
        .guesses[:12]
        .ravel()
        .tolist()
    )


def _hand_in(work, lesson):
    earlier = record(trained(with_settings(table(), learning_rate=0.1))).with_facts(name="Fast")
    runs = RunLog().with_latest(earlier).with_latest(record(work))
    runs = runs.with_sweep(swept(work, "Learning rate", (0.01, 0.1)))
    journal = Journal(
        Record(student="Student A", notes="Gaps are filled.", lesson=lesson.script.title)
    )
    journal = journal.with_entry(0, prediction=1, answer="It falls.", is_done=True)
    journal = journal.with_evidence(0, lab_file.as_bytes(work.as_evidence()))
    return replace(work, runs=runs.with_another_look(work.dataset), journal=journal)


def _finished(make, folder):
    if make is by_hand:
        return make()
    work = part_trained(make())
    if make is table:
        return _hand_in(work, read_lesson(folder / "plants.lesson"))
    if make is threshold_and_class_weights:
        work = work.edited(work.project.changed(threshold=0.37))
    return replace(work, runs=RunLog().with_latest(record(work)))


def file_name(make):
    return make.__name__.replace("_", "-") + lab_file.SUFFIX


def keep():
    pretrained_file.SHA256 = hashlib.sha256(random_file()).hexdigest()
    pretrained_file.hold(random_file())
    folder = folder_of(lab_file.FORMAT)
    listing = folder / "expected.json"
    expected = json.loads(listing.read_bytes()) if listing.exists() else {}
    for make in EVERY_KIND:
        if (name := file_name(make)) in expected:  # it must never be made again
            continue
        work = _finished(make, folder)
        (folder / name).write_bytes(lab_file.as_bytes(work))  # with no pretrained weights
        expected[name] = {"holds": holdings(work), "predictions": predictions(work)}
        if make is not by_hand:
            expected[name]["trained on"] = predictions(trained(work, steps=MORE_STEPS))
            expected[name]["decisions"] = decisions(work)
            expected[name]["afresh"] = predictions(trained(work.reset(), steps=MORE_STEPS))
    lines = (f"{json.dumps(name)}: {json.dumps(each)}" for name, each in expected.items())
    listing.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


if __name__ == "__main__":
    keep()
