"""The autoencoder templates' held-out MSE beside PCA's, and what the coach says of each run.

python -m tests.benchmarks.reconstruction [--samples mnist shapes] [--tables FILE ...]
"""

import argparse
import time
from pathlib import Path

from labapp.data.samples import SAMPLES
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.reading import read_table
from labapp.engine.halves import code_of
from labapp.project.work import Work
from labapp.tasks.reconstruction import PCA
from labapp.tasks.scoring import baselines, evaluate
from labapp.teaching.coach import fixes, judge
from labapp.training.threads import limit_blas_threads
from tests.teaching.planted import trained


def picture_runs(sample):
    pictures, choice = SAMPLES[sample].load()
    work = Work.start(pictures, choice.changed(task="reconstruction"), "autoencoder")
    yield "autoencoder", work
    yield "autoencoder", work.edited(fixes.layers([code_of(work.plan).id], units=32)(work.project))
    yield "conv-autoencoder", work.with_template("conv-autoencoder")


def report(template, work):
    start = time.process_time()
    work = trained(work)
    seconds, dataset, task = time.process_time() - start, work.dataset, work.task
    rows = dataset.split.held_out
    scores = evaluate(work.network(), task, rows).score, baselines(task, rows)[PCA].score
    cells = [dataset.name, f"{len(dataset.split.train):,} of {dataset.input_shape.label}", template]
    cells += [str(task.policy.code_size), *(f"{score:.3g}" for score in scores), f"{seconds:.0f}"]
    print("|", " | ".join([*cells, judge(work).headline]), "|", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--samples", nargs="*", default=["mnist", "shapes"], help="of pictures")
    parser.add_argument("--tables", nargs="*", type=Path, default=[])
    arguments = parser.parse_args()
    limit_blas_threads()
    print("| data | training | template | code | MSE | PCA | CPU s | coach |\n" + "|---" * 8 + "|")
    for path in arguments.tables:
        table = read_table(path)
        choice = TableChoice.proposed(table).reconstructing(table)
        report("autoencoder", Work.start(table, choice, "autoencoder"))
    for sample in arguments.samples:
        for run in picture_runs(sample):
            report(*run)
