"""Runs with a known fault, runs with none, and what the coach makes of them."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from labapp.data.samples import SAMPLES
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.reading import read_table
from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import Graph
from labapp.engine.layers import Activation, Dense, Dropout
from labapp.project.work import Work
from labapp.tasks import task_of
from labapp.tasks.scoring import evaluate
from labapp.teaching.coach import judge


@cache
def loaded(sample, noise=None):
    table, choice = SAMPLES[sample].load()
    if noise is None:
        return table, choice
    recipe = choice.recipe.changed(noise=noise)
    return recipe.table(), choice.changed(recipe=recipe)


def run(
    sample, template=None, hidden=None, last=LAST_DENSE, data=None, rows=None, noise=None, **how
):
    """A function from a seed to an untrained Work."""

    def make(seed=0):
        table, choice = loaded(sample, noise)
        choice = choice.changed(split=choice.split.changed(training_rows=rows), **data or {})
        return altered(Work.start(table, choice, template, seed), hidden, last, **how)

    return make


def altered(work, hidden=None, last=LAST_DENSE, **how):
    graph = work.project.graph
    if hidden is not None:
        graph = Graph.chain(*hidden, last, output=graph.output)
    training = work.project.training.changed(**how)
    return work.edited(work.project.changed(graph=graph, training=training))


def from_arrays(X, y, template=None, seed=0, **split):
    """An untrained Work. Whole-number answers are classes."""
    are_classes = y.dtype.kind in "bi"
    answers = [f"class {int(each)}" if are_classes else f"{each:.6g}" for each in y]
    names = [f"x{place}" for place in range(X.shape[1])]
    lines = [
        [*names, "y"],
        *([*np.char.mod("%.5f", x), a] for x, a in zip(X, answers, strict=True)),
    ]
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        path.write_text("\n".join(map(",".join, lines)))
        table = read_table(path)
    task = "classification" if are_classes else "regression"
    choice = TableChoice(target="y", task=task, features=tuple(names))
    return Work.start(table, choice.changed(split=choice.split.changed(**split)), template, seed)


def drifting(template="linear"):
    """A line whose level jumps in the last, held-out, rows."""
    random = np.random.default_rng(0)
    X = random.normal(size=(500, 3))
    y = X.sum(axis=1) + 0.5 * random.normal(size=500) + 1.5 * (np.arange(500) >= 350)
    return from_arrays(X, y, template, method="order")


def leaking():
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 3))
    y = X[:, 0] + random.normal(size=200)
    return from_arrays(np.column_stack([X, 2 * y]), y, "linear")


def with_biases(make, value):
    def edited(seed=0):
        work = make(seed)
        work.checkpoint.weights["dense1"]["b"][:] = value
        return work

    return edited


def layers(count, units, activation="relu", initialisation="glorot"):
    return [Dense(units=units, activation=activation, initialisation=initialisation)] * count


RAW = {"scaling": "none"}
STEADY = {"schedule": "constant", "l2": 0, "epochs": 60}
EQUAL, ZEROS = (LAST_DENSE.changed(initialisation=each) for each in ("equal", "zeros"))

PLANTED = {
    "unscaled inputs": {
        "penguins, SGD": run("penguins", data=RAW, epochs=30),
        "penguin mass, Adam": run("penguin-mass", data=RAW),
        "pass or fail, SGD": run("pass-fail", "tiny", data=RAW),
    },
    "divergence": {
        "penguin mass, SGD at 3": run("penguin-mass", "tiny", learning_rate=3),
        "spirals, Adam at 1": run("spirals", learning_rate=1, **STEADY),
        "moons, tanh, SGD at 30": run("moons", optimizer="sgd", learning_rate=30, **STEADY),
        "curve, SGD at 2": run("curve", optimizer="sgd", learning_rate=2, **STEADY),
    },
    "identical weights": {
        "penguins, all zero": run(
            "penguins", None, layers(1, 8, "relu", "zeros"), ZEROS, epochs=30
        ),
        "circles, all 0.1": run("circles", None, layers(1, 8, "tanh", "equal"), EQUAL, **STEADY),
    },
    "no activation": {
        "XOR, two layers": run("xor", hidden=layers(2, 12, "none"), **STEADY),
        "circles, dropout between": run(
            "circles", None, [*layers(1, 16, "none"), Dropout()], **STEADY
        ),
    },
    "dead ReLUs": {
        "penguins, biases of −10": with_biases(run("penguins", epochs=30), -10),
        "circles, Adam at 1": run("circles", hidden=layers(3, 8), learning_rate=1, epochs=60),
        "curve, Adam at 1": run(
            "curve", None, [*layers(1, 8, "none"), Activation()] * 2, learning_rate=1, epochs=60
        ),
    },
    "vanishing gradients": {
        "penguins, six sigmoids": run("penguins", hidden=layers(6, 8, "sigmoid"), epochs=20),
        "moons, five sigmoids": run("moons", "tiny", layers(5, 8, "sigmoid"), epochs=20),
        "iris, tiny weights": run("iris", hidden=layers(4, 8, "tanh", "tiny"), epochs=30),
    },
    "small learning rate": {
        "penguins, SGD at 0.0001": run("penguins", learning_rate=1e-4, epochs=40),
        "circles, Adam at 0.0001": run("circles", learning_rate=1e-4, epochs=60),
        "penguin mass, Adam at 0.00001": run("penguin-mass", learning_rate=1e-5),
    },
    "overfitting": {
        "noisy moons, 48 rows": run("moons", None, layers(2, 32), rows=48, noise=1, epochs=200),
        "noisy circles, large network": run("circles", None, layers(3, 48), noise=1, epochs=100),
        "noisy curve, 24 rows": run("curve", None, layers(3, 32), rows=24, noise=1, epochs=600),
    },
    "underfitting": {
        "circles, no hidden layer": run("circles", "linear"),
        "XOR, one unit": run("xor", hidden=layers(1, 1, "tanh"), epochs=60),
        "spirals, the starter": run("spirals", "starter"),
        "curve, L2 of 0.1": run("curve", l2=0.1, epochs=60),
    },
    "baseline": {
        "penguins from sex alone": run("penguins", data={"features": ("sex",)}, epochs=30),
        "penguin mass from year": run("penguin-mass", data={"features": ("year",)}),
        "iris, L2 of 10": run("iris", l2=10, epochs=40),
    },
}

# The penalty of these two templates irons out the winding samples, which is underfitting.
WINDING = ("spirals", "curve")
HEALTHY = {
    f"{name}, {template}": run(name, template)
    for name, sample in SAMPLES.items()
    if sample.kind == "table"
    for template in dict.fromkeys([sample.template, "starter", "small-mlp"])
    if template == sample.template or name not in WINDING
}


def trained(work):
    trainer = work.trainer()
    trainer.run()
    return work.at(trainer.checkpoint())


def fault_of(work):
    verdict = judge(work)
    return verdict and verdict.fault


def alarms(work, looks):
    """The faults named before, during and after a run. The looks fall inside epochs too."""
    training, trainer = work.project.training, work.trainer()
    steps = training.epochs * training.steps_per_epoch(len(work.dataset.split.train))
    faults = {fault_of(work)}
    while not trainer.is_over:
        trainer.run(steps // looks + 1)
        faults.add(fault_of(work.at(trainer.checkpoint())))
    return faults - {None}


def outcome(work):
    """The fault named at the end of the run, and whether its fix then helps on held-out rows."""
    before = trained(work)
    verdict = judge(before)
    if verdict is None or verdict.fix is None:
        return verdict and verdict.fault, False
    after = trained(verdict.fix.applied_to(before).reset())
    old, new = (
        evaluate(w.network(), task_of(w.dataset), w.dataset.split.held_out) for w in (before, after)
    )
    # Scaling changes the units of a regression's loss, so only its score can be compared.
    is_surer = bool(work.dataset.classes) and new.loss < 0.9 * old.loss
    return verdict.fault, bool(is_surer or not new.score <= old.score)
