"""However a run is cut up, it ends the same."""

import math

import numpy as np
import pytest

from labapp.background import Job
from labapp.project import lab_file
from labapp.training.worker import Worker
from tests.training.runs import assert_same_run, short_run, trained, with_settings

# Each script says at which steps the student changes which settings.
SCRIPTS = {
    "untouched": {},
    "rate": {7: {"learning_rate": 0.1}, 30: {"schedule": "cosine", "l2": 0.01}},
    "optimizer": {7: {"optimizer": "momentum"}, 15: {"optimizer": "adamw"}, 16: {"clip": 0.1}},
    "batch": {7: {"batch_size": 50}, 9: {"batch_size": 23, "optimizer": "rmsprop"}},
    "epochs": {0: {"schedule": "cosine", "warm_up": 1}, 60: {"epochs": 5}},
    "best": {0: {"keep_best": True, "patience": 2, "learning_rate": 0.5}},
}


def in_one_go(work, script):
    trainer = with_settings(work, **script.get(0, {})).trainer()
    for step, settings in script.items():
        trainer.run(step - trainer.steps)
        work = with_settings(work, **settings)
        trainer.change(work.project.training)
    trainer.run()
    return work.at(trainer.checkpoint())


def by_checkpoints(work, steps, folder):
    return trained(work, steps=min(steps, 1))


def by_files(work, steps, folder):
    lab_file.save(trained(work, steps=min(steps, 13)), folder / "run.lab")
    return lab_file.load(folder / "run.lab")


def by_workers(work, steps, folder):
    worker = Worker(work.trainer, min(steps, 20))
    worker.steps_per_second = 5000
    Job(worker.run).result()
    return work.at(worker.newest)


@pytest.mark.parametrize("advance", [by_checkpoints, by_files, by_workers])
@pytest.mark.parametrize("script", SCRIPTS.values(), ids=SCRIPTS)
def test_a_run_in_pieces_is_the_run_in_one_go(script, advance, tmp_path):
    work = short_run()
    for step, settings in [*script.items(), (math.inf, {})]:
        while work.checkpoint.step < step and not work.checkpoint.is_over(work.project.training):
            work = advance(work, step - work.checkpoint.step, tmp_path)
        work = with_settings(work, **settings)
    assert_same_run(work, in_one_go(short_run(), script))


def test_another_seed_gives_another_run():
    work = short_run()
    other = work.edited(work.project.changed(seed=1))
    assert not np.allclose(*(trained(each).network().parameters for each in (work, other)))


def test_a_checkpoint_stays_as_it_was_while_training_goes_on():
    work = short_run()
    trainer = work.trainer()
    trainer.run(20)
    early = work.at(trainer.checkpoint())
    trainer.run()
    assert_same_run(early, trained(work, steps=20))
