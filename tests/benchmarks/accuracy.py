"""The lab's defaults against scikit-learn's default MLP, on a folder of tables.

python tests/benchmarks/accuracy.py FOLDER [NAME ...]

An expected.json in the folder can give each file's target (a name, or a position from 0) and
task: {"iris.csv": {"target": "species", "task": "classification"}}. Otherwise the lab proposes them.
"""

import argparse
import json
import warnings
from pathlib import Path

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from labapp.data.tables.choice import TableChoice
from labapp.data.tables.reading import TABLE_SUFFIXES, read_table
from labapp.errors import LabError
from labapp.project.work import Work
from labapp.tasks.scoring import evaluate
from labapp.training.threads import limit_blas_threads


def choice_for(table, expected):
    target = expected.get("target")
    target = table.columns[target].name if isinstance(target, int) else target
    choice = TableChoice.proposed(table, target)
    return choice.changed(task=expected.get("task", choice.task))


def lab_score(work):
    trainer = work.trainer()
    trainer.run()
    return evaluate(trainer.network, work.task, work.dataset.split.held_out).score


def peer_scores(dataset, seed):
    """On the lab's own inputs, then with the one-hot ones standardised as well."""
    train, held_out = dataset.split.train, dataset.split.held_out
    for scaler in (None, StandardScaler()):
        if dataset.classes:
            network = MLPClassifier(random_state=seed)
        else:
            network = TransformedTargetRegressor(
                MLPRegressor(random_state=seed), transformer=StandardScaler()
            )
        model = make_pipeline(scaler, network).fit(dataset.inputs(train), dataset.answers[train])
        yield model.score(dataset.inputs(held_out), dataset.answers[held_out])


def compare(path, expected, seeds):
    table = read_table(path)
    choice = choice_for(table, expected)
    works = {seed: Work.start(table, choice, seed=seed) for seed in range(seeds)}
    scores = [(lab_score(work), *peer_scores(work.dataset, seed)) for seed, work in works.items()]
    return np.mean(scores, axis=0)


def show(name, scores):
    lab, *peers = scores
    columns = "".join(f"{peer:15.3f} ({lab - peer:+.3f})" for peer in peers)
    print(f"{name:32}{lab:7.3f}{columns}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="only the files whose names start like these")
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    listing = arguments.folder / "expected.json"
    expected = json.loads(listing.read_text("utf-8")) if listing.exists() else {}
    limit_blas_threads()
    warnings.simplefilter("ignore", ConvergenceWarning)

    print(
        f"{'accuracy or R²':32}{'lab':>7}{'scikit-learn (lead)':>24}{'one-hot scaled (lead)':>24}"
    )
    results = []
    for path in sorted(arguments.folder.iterdir()):
        wanted = path.name.startswith(tuple(arguments.names or [""]))
        if wanted and path.suffix.lower() in TABLE_SUFFIXES:
            try:
                results.append(compare(path, expected.get(path.name, {}), arguments.seeds))
                show(path.name, results[-1])
            except LabError as error:
                print(f"{path.name:32}{error}")
    if results:
        show("mean", np.mean(results, axis=0))


if __name__ == "__main__":
    main()
