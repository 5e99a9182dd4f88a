"""The window while each kind of task trains flat out."""

import csv
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from labapp import pretrained_file
from labapp.data.kinds import proposed
from labapp.data.sources import read_source
from labapp.data.tables.table import ReadOptions
from labapp.project.work import Work
from tests.benchmarks.watching import (
    Clicks,
    Redraws,
    idle,
    megabytes,
    milliseconds,
    report,
    train_flat_out,
    with_epochs,
)

SECONDS = 4
ENDLESS = 1_000_000  # epochs


def sample(name, template=None):
    work = Work.of_sample(name)
    return work.with_template(template) if template else work


def several_numbers():
    work = Work.of_sample("penguin-mass")
    choice, table = work.project.data, work.dataset.source
    second = next(name for name in choice.features if "flipper" in name.lower())
    return work.with_data(choice.with_targets(table, [choice.target, second]))


def reconstruction():
    work = Work.of_sample("mnist")
    return work.with_data(work.project.data.changed(task="reconstruction"))


def labelled_sentences():
    """The people sample, as the question whether a sentence has a name in it."""
    people = Work.of_sample("people").dataset
    examples = (people.example(row) for row in people.split.train.tolist())
    with TemporaryDirectory() as folder:
        with (path := Path(folder, "sentences.csv")).open(
            "w", encoding="utf-8", newline=""
        ) as file:
            rows = ((" ".join(each.raw), "yes" if any(each.tags) else "no") for each in examples)
            csv.writer(file).writerows([("text", "label"), *rows])
        source = read_source(path, ReadOptions())
    work = Work.start(source, proposed(source))
    assert work.dataset.task_name == "text-classification"
    return work


def open_endless(window, make):
    window.document.open(with_epochs(make(), ENDLESS), None)


def training(window, make, is_mnist=False):
    document = window.document
    opening = milliseconds(open_endless, window, make)
    report("opening the sample", opening, "ms", at_most=is_mnist and 1500)
    idle(0.5)
    alone, started = document.work.trainer(), time.perf_counter()
    while (elapsed := time.perf_counter() - started) < SECONDS:
        alone.run(steps=20)
    redraws = Redraws.of_build_page(window)
    with Clicks() as waits:
        used = time.thread_time()
        train_flat_out(window)
        idle(SECONDS)
        used, steps = time.thread_time() - used, document.work.checkpoint.step
    frames = Redraws.frames(redraws)
    report("redraws with newer weights", frames / SECONDS, "/s", at_least=28)
    print("    of which", ", ".join(f"{k} {v.count / SECONDS:.0f}" for k, v in redraws.items()))
    report("the window's processor time for each", 1000 * used / max(frames, 1), "ms")
    report("a click's wait, 99th percentile", np.percentile(waits, 99), "ms", at_most=50)
    ratio = steps / SECONDS / (alone.steps / elapsed)
    report("training speed, beside the same run with no window", 100 * ratio, "%", at_least=75)
    report("memory while training", megabytes(), "MB", at_most=is_mnist and 600)
    choices, pauses = [], []
    for row in document.work.dataset.split.train[:8].tolist():
        choices.append(milliseconds(document.choose_row, row))
        pauses.append(milliseconds(window.runner.pause))
        window.runner.train()
        idle(0.1)
    report("choosing an example, worst of 8", max(choices), "ms", at_most=100)
    report("Pause, worst of 8", max(pauses), "ms", at_most=100)


def pretrained(window):
    if reason := pretrained_file.why_absent():
        print(f"  Left out. {reason}")
    else:
        training(window, partial(sample, "groceries", "pretrained"))


def of_sample(name, template=None):
    return partial(training, make=partial(sample, name, template), is_mnist=name == "mnist")


ROWS = {
    "penguins": of_sample("penguins", "small-mlp"),
    "regression": of_sample("penguin-mass"),
    "several-numbers": partial(training, make=several_numbers),
    "forecast": of_sample("co2"),
    "mnist-mlp-window": of_sample("mnist", "mnist-mlp"),
    "lenet-window": of_sample("mnist", "lenet"),
    "reconstruction": partial(training, make=reconstruction, is_mnist=True),
    "pretrained": pretrained,
    "names": of_sample("names", "lstm-tagger"),
    "reverse-digits": of_sample("reverse-digits"),
    "labelled-sentences": partial(training, make=labelled_sentences),
    "shakespeare": of_sample("shakespeare", "transformer"),
}
