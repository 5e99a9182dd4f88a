"""Exports a project, runs what was exported, and compares it with the lab."""

import runpy

import numpy as np

from labapp.export import bundle
from labapp.export.tasks import task_code
from labapp.tasks import ClassTask
from labapp.tasks.scoring import evaluate


def run_script(work, to, folder, afresh=False):
    """The script's variables, once it has ended."""
    path = folder / f"it's {{my}} {to}.py"
    bundle.write(bundle.bundle(work, to, path, afresh))
    return runpy.run_path(str(path))


def scored_rows(work):
    split = work.dataset.split
    return split.held_out if len(split.held_out) else split.train


def by_row(work, X, Y):
    return work.task.by_answer(Y, X)[0]


def lab_outputs(work):
    X = work.dataset.given(scored_rows(work))
    return by_row(work, X, work.network().predict(X))


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-4)


def assert_script_agrees(work, to, folder):
    script, expected = run_script(work, to, folder), lab_outputs(work)
    assert_close(script["predict"](script["X"]), expected)
    dataset = work.dataset
    answers, decoded = dataset.answers_of(scored_rows(work)), work.task.decode(expected)
    if isinstance(work.task, ClassTask):
        assert script["CLASSES"] == list(dataset.target.classes)
        assert script["accuracy"] == np.mean(decoded.argmax(axis=1) == answers)
    elif work.task.goal.predicts_next:
        assert_close(script["loss"], evaluate(work.network(), work.task, scored_rows(work)).loss)
    elif task_code(work).has_vectors:
        ours = evaluate(work.network(), work.task, scored_rows(work))
        found = script["errors" if task_code(work).reconstructs else "predictions"]
        np.testing.assert_allclose(found, ours.values, rtol=1e-4)
        by_output = script.get(work.task.metric.key, found)
        np.testing.assert_allclose(by_output.mean(), ours.score, rtol=1e-3)
    else:
        np.testing.assert_allclose(script["predictions"], decoded, rtol=1e-4)
        np.testing.assert_allclose(script["answers"] * script["SCALE"] + script["CENTRE"], answers)


def assert_trains_alike(work, to, folder):
    """With all rows in one batch, the order of the shuffle does not matter."""
    script, trainer = run_script(work, to, folder), work.trainer()
    script["train"]()
    trainer.run()
    trained = work.advanced(trainer.checkpoint())
    assert abs(lab_outputs(trained) - lab_outputs(work)).max() > 1e-3
    assert_close(script["predict"](script["X"]), lab_outputs(trained))


TRAININGS = [
    {"optimizer": "sgd", "learning_rate": 0.2, "l1": 0.01, "l2": 0.1},
    {"optimizer": "momentum", "learning_rate": 0.1, "clip": 0.1, "schedule": "constant"},
    {"optimizer": "rmsprop", "warm_up": 3, "schedule": "constant"},
    {"optimizer": "adam", "warm_up": 2.5},
    {"optimizer": "adamw", "weight_decay": 2, "l2": 0},
    {"optimizer": "adam", "learning_rate": 0.1, "epochs": 40, "patience": 2, "keep_best": True},
    {"optimizer": "adam", "learning_rate": 0.1, "epochs": 40, "patience": 2},
]
